//! The unit of writing, and the one order in which PostgreSQL's locks are taken:
//!
//! 1. The blobs that are new, by hash. They may be large, so they are sent before anybody has to wait.
//! 2. The tenant's lock, which those with a narrow [`Scope`] share. Any other transaction has it alone.
//! 3. Rows. Those who share the lock take their sessions' rows first, by id, and then the outbox's, by recipient.
//! 4. The lock on the tenant's [`Log`]. A commit that finds it taken leaves its entries *unsettled*, and
//!    whoever has that lock next numbers them before its own. Readers see to it that somebody does.
//!
//! The database takes all but the rows, so no statement can break the order. SQLite has one writer, and
//! needs no locks.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    log::Log,
    statement::{Statement, sql},
};
use crate::{SessionId, TenantId, hold::Hold};

/// It writes to one tenant, and takes effect wholly before or after each of that tenant's others.
pub(super) struct Transaction {
    pub(super) tenant: TenantId,
    pub(super) scope: Scope,
    /// By hash. Those that the tenant lacks are stored.
    pub(super) blobs: BTreeMap<String, Arc<[u8]>>,
    /// On the objects that its statements take up. They must outlive it.
    pub(super) holds: Vec<Arc<Hold>>,
    pub(super) statements: Vec<Statement>,
    /// Added after the statements.
    pub(super) log: Log,
    /// It is refused if it leaves the tenant with more bytes than its quota.
    pub(super) is_limited: bool,
}

/// Which rows a transaction changes. It may add rows anywhere. A group runs in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scope {
    /// Only this session's.
    Session(SessionId),
    /// Only one webhook's deliveries, or one subscriber and their notices. See [`Self::recipient`].
    Outbox(u64),
    /// None. It settles what others have left.
    Log,
    /// Any of the tenant's.
    Tenant,
}

impl Scope {
    /// For the webhook or subscriber with this id. The number only has to sort alike on every node.
    pub(super) fn recipient(id: &str) -> Self {
        Self::Outbox(id.bytes().fold(0, |sum: u64, byte| sum.wrapping_mul(31).wrapping_add(byte.into())))
    }
}

impl Transaction {
    /// One that has the tenant to itself, and that even a full tenant may make.
    pub(super) fn new(tenant: &TenantId, statements: impl Into<Vec<Statement>>) -> Self {
        Self {
            tenant: tenant.clone(),
            scope: Scope::Tenant,
            blobs: BTreeMap::new(),
            holds: Vec::new(),
            statements: statements.into(),
            log: Log::default(),
            is_limited: false,
        }
    }

    pub(super) fn within(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }

    /// About how many bytes it sends.
    pub(super) fn size(&self) -> usize {
        let blobs = self.blobs.values().map(|blob| blob.len());
        blobs.chain(self.statements.iter().map(Statement::size)).sum::<usize>() + self.log.bytes()
    }
}

pub(super) fn insert_blob(tenant: &TenantId, hash: &str, content: &Arc<[u8]>) -> Statement {
    let insert = "INSERT INTO blobs (tenant, hash, content) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
    sql(insert).bind(tenant).bind(hash).bind(content.clone())
}
