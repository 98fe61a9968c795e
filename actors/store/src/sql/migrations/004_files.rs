//! A session holds many files, and large ones are kept outside the database.

use super::{Dialect, triggers};

const TABLES: &str = "
    CREATE TABLE joined_files (
        tenant  TEXT NOT NULL,
        session TEXT NOT NULL,
        number  INTEGER NOT NULL,
        record  TEXT NOT NULL,
        PRIMARY KEY (tenant, session, number),
        FOREIGN KEY (tenant, session) REFERENCES sessions ON DELETE CASCADE
    ) STRICT;

    CREATE TABLE deltas (
        tenant  TEXT NOT NULL,
        session TEXT NOT NULL,
        hash    TEXT NOT NULL,
        base    TEXT NOT NULL, -- an asset or an earlier delta of the session
        size    INTEGER NOT NULL, -- of the blob that it stands for
        content BLOB NOT NULL,
        PRIMARY KEY (tenant, session, hash),
        FOREIGN KEY (tenant, session) REFERENCES sessions ON DELETE CASCADE
    ) STRICT;

    -- Both are null for a blob that is in its row. Any other has no `content`.
    ALTER TABLE blobs ADD COLUMN object TEXT;
    ALTER TABLE blobs ADD COLUMN size INTEGER;

    -- The objects that may be unused. Its rows outlive their tenant, and do not count towards its bytes.
    CREATE TABLE loose_objects (
        tenant     TEXT NOT NULL,
        object     TEXT NOT NULL,
        hold       TEXT NOT NULL, -- empty in the row of a deleted blob
        hash       TEXT NOT NULL,
        size       INTEGER NOT NULL,
        held_until INTEGER, -- null once no commit can take it up
        PRIMARY KEY (tenant, object, hold)
    ) STRICT;";

/// An object counts for as long as it has a blob, and is loose afterwards. A blob is never updated.
const SQLITE_OBJECT_TRIGGERS: &str = "
    CREATE TRIGGER object_added AFTER INSERT ON blobs WHEN NEW.object IS NOT NULL BEGIN
        UPDATE tenants SET bytes = bytes + NEW.size WHERE id = NEW.tenant;
    END;
    CREATE TRIGGER object_dropped AFTER DELETE ON blobs WHEN OLD.object IS NOT NULL BEGIN
        UPDATE tenants SET bytes = bytes - OLD.size WHERE id = OLD.tenant;
        INSERT INTO loose_objects VALUES (OLD.tenant, OLD.object, '', OLD.hash, OLD.size, NULL) ON CONFLICT DO NOTHING;
    END;";

const POSTGRES_OBJECT_TRIGGERS: &str = "
    CREATE FUNCTION object_added() RETURNS TRIGGER LANGUAGE plpgsql AS $$ BEGIN
        PERFORM grow(NEW.size);
        RETURN NULL;
    END $$;
    CREATE FUNCTION object_dropped() RETURNS TRIGGER LANGUAGE plpgsql AS $$ BEGIN
        PERFORM grow(-OLD.size);
        INSERT INTO loose_objects VALUES (OLD.tenant, OLD.object, '', OLD.hash, OLD.size, NULL) ON CONFLICT DO NOTHING;
        RETURN NULL;
    END $$;
    CREATE TRIGGER object_added AFTER INSERT ON blobs
        FOR EACH ROW WHEN (NEW.object IS NOT NULL) EXECUTE FUNCTION object_added();
    CREATE TRIGGER object_dropped AFTER DELETE ON blobs
        FOR EACH ROW WHEN (OLD.object IS NOT NULL) EXECUTE FUNCTION object_dropped();";

pub(super) fn script(dialect: Dialect) -> String {
    let object_triggers = match dialect {
        Dialect::Sqlite => SQLITE_OBJECT_TRIGGERS,
        Dialect::Postgres => POSTGRES_OBJECT_TRIGGERS,
    };
    [
        dialect.spell(TABLES),
        object_triggers.into(),
        triggers::counting(dialect, "joined_files", &["record"]),
        triggers::counting(dialect, "deltas", &["content"]),
    ]
    .concat()
}
