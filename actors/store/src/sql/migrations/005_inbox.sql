-- What a list of sessions is searched and filtered by. These columns repeat parts of `record`, and so do not
-- count towards a tenant's bytes. SQL cannot fold case, so `listing/backfill.rs` fills the rows whose `words` are null.

ALTER TABLE sessions ADD COLUMN words TEXT;
ALTER TABLE sessions ADD COLUMN is_finished INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sessions ADD COLUMN label TEXT;
CREATE UNIQUE INDEX sessions_by_label ON sessions (tenant, label) WHERE label IS NOT NULL;
CREATE INDEX sessions_to_fill ON sessions (tenant, id) WHERE words IS NULL;

ALTER TABLE notes ADD COLUMN words TEXT; -- empty for a draft
ALTER TABLE notes ADD COLUMN need TEXT; -- null if it waits for nothing
ALTER TABLE notes ADD COLUMN person_id TEXT; -- null unless it waits for a person
ALTER TABLE notes ADD COLUMN person_name TEXT;
CREATE INDEX notes_in_need ON notes (tenant, session, person_id, need) WHERE need IS NOT NULL;
CREATE INDEX notes_to_fill ON notes (tenant, session, number) WHERE words IS NULL;
