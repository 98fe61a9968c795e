//! How the byte quota bears on a tenant's account. A full tenant must be able to get in and make room, and
//! each time it does, its audit log grows.

use super::statement::{Statement, sql};
use crate::{AccountWrite, Grant, Hash, OutboxWrite, StoreError, TenantId, TokenKind};

const MOST_OVERDRAFTS: u32 = 1000;
/// Each visit to a link by a browser without its cookie adds a viewer.
const MOST_VIEWERS: u32 = 1000;
const MOST_VIEWERS_WHEN_FULL: u32 = 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Charge {
    /// It needs room.
    Limited,
    /// A full tenant may do so [`MOST_OVERDRAFTS`] times.
    Overdraft,
    /// It is the operator's, ends something, or has a bound of its own.
    Free,
}

impl Charge {
    pub(super) fn of(writes: &[AccountWrite]) -> Self {
        use AccountWrite::*;
        let has = |is_so: fn(&AccountWrite) -> bool| writes.iter().any(is_so);
        // A receipt that is kept for its own sake is a relayed sketch.
        if matches!(writes, [Receipt(..)]) {
            return Self::Limited;
        }
        let outbox =
            writes.iter().find_map(|write| if let Outbox(write) = write { Some(&**write) } else { None });
        match outbox {
            Some(OutboxWrite::AddWebhook { .. } | OutboxWrite::Announce { .. }) => return Self::Limited,
            // No guest may use up the overdrafts, with which the team signs in.
            Some(OutboxWrite::RemoveWebhook(_) | OutboxWrite::Invite(..)) => return Self::Free,
            _ => {}
        }
        let added =
            writes.iter().find_map(|write| if let Credential(new) = write { Some(new) } else { None });
        match added.map(|new| new.grant) {
            _ if has(|write| matches!(write, CreateTenant(_) | UpdateTenant(_) | DeleteTenant)) => Self::Free,
            _ if has(|write| matches!(write, Supersede(_))) => Self::Overdraft,
            Some(Grant::Key { .. } | Grant::ShareLink { .. }) => Self::Limited,
            Some(Grant::Connection { token: TokenKind::Code, .. }) => Self::Limited,
            Some(Grant::Connection { .. }) => Self::Free,
            None if matches!(outbox, Some(OutboxWrite::Enrol(_))) => Self::Free,
            None if has(|write| matches!(write, Revoke(_) | RevokeSecret(_) | Admit(..) | Viewer(_))) => {
                Self::Free
            }
            _ => Self::Overdraft,
        }
    }
}

/// The count starts again whenever the tenant is found to have room.
pub(super) fn count_overdraft(tenant: &TenantId) -> Statement {
    let count = "UPDATE tenants SET overdrafts = CASE WHEN bytes > max_bytes THEN overdrafts + 1 ELSE 0 END
                 WHERE id = $1 AND (max_bytes IS NULL OR bytes <= max_bytes OR overdrafts < $2) RETURNING 1";
    sql(count).bind(tenant).bind(MOST_OVERDRAFTS).or_refuse(StoreError::Quota("bytes"))
}

/// Lets a credential's `new` viewer take the place of the one that ends first, if it has too many. A subscriber
/// would go with their viewer, so that stays. The limits on invitations bound those.
pub(super) fn trim_viewers(tenant: &TenantId, credential: Hash, new: Hash) -> Statement {
    let trim = "DELETE FROM viewers
                WHERE secret = (
                    SELECT secret FROM viewers AS v WHERE credential = $2 AND secret <> $5
                    AND NOT EXISTS (SELECT 1 FROM subscribers WHERE viewer = v.secret) ORDER BY expires_at LIMIT 1)
                AND (SELECT count(*) FROM viewers WHERE credential = $2) > (
                    SELECT CASE WHEN bytes > max_bytes THEN CAST($3 AS BIGINT) ELSE $4 END FROM tenants WHERE id = $1)";
    sql(trim).bind(tenant).bind(credential).bind(MOST_VIEWERS_WHEN_FULL).bind(MOST_VIEWERS).bind(new)
}
