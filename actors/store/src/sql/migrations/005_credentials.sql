-- Adding a member or a link no longer reads all the others.

CREATE INDEX credentials_by_own_id ON credentials (tenant, id, kind);

-- The tenant has no more than this many. Each that is added raises it, and it is counted afresh at the limit.
ALTER TABLE tenants ADD COLUMN members_at_most INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tenants ADD COLUMN share_links_at_most INTEGER NOT NULL DEFAULT 0;
UPDATE tenants SET
    members_at_most = (SELECT count(*) FROM credentials WHERE tenant = tenants.id AND kind = 'member'),
    share_links_at_most = (SELECT count(*) FROM credentials WHERE tenant = tenants.id AND kind = 'share_link');
