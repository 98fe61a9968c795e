-- Every way in becomes a credential, and says which key or member it came from.

ALTER TABLE credentials ADD COLUMN kind TEXT NOT NULL DEFAULT 'share_link';
ALTER TABLE credentials ADD COLUMN source TEXT;
ALTER TABLE credentials ADD COLUMN is_admin INTEGER NOT NULL DEFAULT 0;
CREATE INDEX credentials_by_kind ON credentials (tenant, kind, created_at, id);
CREATE INDEX credentials_by_source ON credentials (tenant, source);

-- A name cannot match these patterns, since its quotes are escaped.
UPDATE credentials SET kind = 'key' WHERE record LIKE '%"grant":{"key":%';
UPDATE credentials SET kind = 'old_key' WHERE record LIKE '%"superseded":true%';
UPDATE credentials SET kind = 'member' WHERE record LIKE '%"grant":{"member":%';
UPDATE credentials SET kind = 'sign_in', source = id WHERE record LIKE '%"grant":"sign_in"%';
UPDATE credentials SET is_admin = 1 WHERE record LIKE '%"role":"admin"%';

-- A review's token was a field of its session. SQL cannot hash it, so `review_tokens.rs` finishes these rows.
INSERT INTO credentials (secret, tenant, id, session, kind, created_at, record)
SELECT id, tenant, id, id, 'review_token', 0, record FROM sessions WHERE record LIKE '%"review":{"token":%';
