-- The step that numbers events and audit entries also counts their bytes.
DROP TRIGGER events_inserted;
DROP TRIGGER audit_inserted;

-- Every commit rewrites its session's row, so that changes the tenant's row once and not twice.
DROP TRIGGER sessions_updating;
DROP TRIGGER sessions_updated;
CREATE TRIGGER sessions_updated AFTER UPDATE OF record, head_reply ON sessions BEGIN
    UPDATE tenants SET bytes = bytes + octet_length(NEW.record) + coalesce(octet_length(NEW.head_reply), 0)
                                     - octet_length(OLD.record) - coalesce(octet_length(OLD.head_reply), 0)
    WHERE id = NEW.tenant;
END;

-- With one writer, nothing is ever left unsettled.
CREATE VIEW tenants_now AS
SELECT id, record, sessions, bytes, max_bytes, last_seq, expired_seq, 1 AS is_settled, 0 AS unsettled_events FROM tenants;
