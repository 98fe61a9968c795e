-- A tenant's commits no longer take turns. `transaction.rs` explains the two locks.

-- The step that numbers events and audit entries also counts their bytes.
DROP TRIGGER written ON events;
DROP TRIGGER written ON audit;

-- What committed transactions have yet to add to their tenant's row and logs. It has no foreign key, which
-- would lock that row. A transaction that deletes a tenant has settled it first.
CREATE TABLE unsettled (
    tenant   TEXT NOT NULL,
    place    BIGINT GENERATED ALWAYS AS IDENTITY,
    bytes    BIGINT NOT NULL,
    sessions TEXT[] NOT NULL,
    kinds    TEXT[] NOT NULL,
    times    BIGINT[] NOT NULL,
    events   TEXT[] NOT NULL,
    audits   TEXT[] NOT NULL,
    PRIMARY KEY (tenant, place)
) WITH (vacuum_truncate = false);

-- Null if nothing is unsettled. The table's statistics say that it is empty even while it is full of dead rows,
-- and only a plain index scan learns to skip those.
CREATE FUNCTION unsettled_bytes(tenant_id TEXT) RETURNS BIGINT LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off AS $$ BEGIN
    RETURN (SELECT sum(bytes) FROM unsettled WHERE tenant = tenant_id);
END $$;

CREATE FUNCTION unsettled_events(tenant_id TEXT) RETURNS BIGINT LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off AS $$ BEGIN
    RETURN (SELECT coalesce(sum(cardinality(events)), 0) FROM unsettled WHERE tenant = tenant_id);
END $$;

CREATE VIEW tenants_now AS
SELECT id, record, sessions, bytes + coalesce(unsettled_bytes(id), 0) AS bytes, max_bytes, last_seq, expired_seq,
       CASE WHEN unsettled_bytes(id) IS NULL THEN 1 ELSE 0 END AS is_settled, unsettled_events(id)
FROM tenants;

-- A transaction's last statement.
CREATE FUNCTION settle(
    tenant_id TEXT, new_bytes BIGINT, new_sessions BIGINT,
    event_sessions TEXT[], event_kinds TEXT[], event_times BIGINT[], event_records TEXT[], audit_records TEXT[],
    is_limited BOOLEAN, must_wait BOOLEAN, deadline TIMESTAMPTZ
) RETURNS VOID LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    log_lock CONSTANT BIGINT := hashtextextended(tenant_id, 2);
    -- Far more than all the commits that can be under way unseen, each of which is small.
    margin CONSTANT BIGINT := 64 << 20;
    earlier RECORD;
    seq_before BIGINT;
    audit_before BIGINT;
    has_too_many BOOLEAN;
    is_too_large BOOLEAN;
BEGIN
    IF clock_timestamp() > deadline THEN
        RAISE 'a transaction arrived after its node had given it up' USING ERRCODE = 'AH004';
    END IF;

    IF NOT pg_try_advisory_xact_lock(log_lock) THEN
        IF NOT must_wait AND new_sessions = 0 THEN
            INSERT INTO unsettled (tenant, bytes, sessions, kinds, times, events, audits)
            SELECT id, new_bytes, event_sessions, event_kinds, event_times, event_records, audit_records
            FROM tenants_now
            WHERE id = tenant_id AND (NOT is_limited OR max_bytes IS NULL OR bytes + new_bytes + margin <= max_bytes);
            IF FOUND THEN
                RETURN;
            END IF;
        END IF;
        PERFORM pg_advisory_xact_lock(log_lock);
    END IF;

    FOR earlier IN
        WITH taken AS (DELETE FROM unsettled WHERE tenant = tenant_id RETURNING *) SELECT * FROM taken ORDER BY place DESC
    LOOP
        new_bytes := earlier.bytes + new_bytes;
        event_sessions := earlier.sessions || event_sessions;
        event_kinds := earlier.kinds || event_kinds;
        event_times := earlier.times || event_times;
        event_records := earlier.events || event_records;
        audit_records := earlier.audits || audit_records;
    END LOOP;

    UPDATE tenants
    SET bytes = bytes + new_bytes, sessions = sessions + new_sessions,
        last_seq = last_seq + cardinality(event_records), last_entry = last_entry + cardinality(audit_records)
    WHERE id = tenant_id
    RETURNING last_seq - cardinality(event_records), last_entry - cardinality(audit_records),
              sessions > max_sessions, bytes > max_bytes
    INTO seq_before, audit_before, has_too_many, is_too_large;
    IF NOT FOUND THEN
        RETURN;
    ELSIF has_too_many AND new_sessions > 0 THEN
        RAISE 'the quota of sessions is used up' USING ERRCODE = 'AH002';
    ELSIF is_too_large AND is_limited THEN
        RAISE 'the quota of bytes is used up' USING ERRCODE = 'AH003';
    END IF;

    IF cardinality(event_records) > 0 THEN
        INSERT INTO events (tenant, seq, session, kind, at, record)
        SELECT tenant_id, seq_before + n, event_sessions[n], event_kinds[n], event_times[n], event_records[n]
        FROM generate_series(1, cardinality(event_records)) AS n;
    END IF;
    IF cardinality(audit_records) > 0 THEN
        INSERT INTO audit (tenant, seq, record)
        SELECT tenant_id, audit_before + n, audit_records[n] FROM generate_series(1, cardinality(audit_records)) AS n;
    END IF;
END $$;

-- Lets the transaction write one session's rows, beside others that do.
CREATE FUNCTION share_tenant(tenant_id TEXT) RETURNS VOID LANGUAGE sql AS $$
    SELECT pg_advisory_xact_lock_shared(hashtextextended(tenant_id, 1))
$$;

-- Gives the transaction the tenant to itself, with its counts and logs up to date.
CREATE FUNCTION lock_tenant(tenant_id TEXT) RETURNS VOID LANGUAGE plpgsql AS $$ BEGIN
    PERFORM pg_advisory_xact_lock(hashtextextended(tenant_id, 1));
    IF unsettled_bytes(tenant_id) IS NOT NULL THEN
        PERFORM settle(tenant_id, 0, 0, '{}', '{}', '{}', '{}', '{}', FALSE, TRUE, 'infinity');
    END IF;
END $$;

-- COMMIT is sent before any answer is read, so it is the server that must stop a transaction.
CREATE FUNCTION refuse() RETURNS BIGINT LANGUAGE plpgsql AS $$ BEGIN
    RAISE 'a condition of the transaction does not hold' USING ERRCODE = 'AH001';
END $$;
