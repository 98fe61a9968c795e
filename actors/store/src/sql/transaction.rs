//! The unit of writing, and the one order in which locks are taken:
//!
//! 1. The blobs that are new, by hash. They may be large, so they are sent before anybody has to wait.
//! 2. The tenant's row.
//! 3. Any other row of that tenant, in any order, since no other writer gets this far meanwhile.
//!
//! The database takes the first two, so no statement can break the order. SQLite has one writer, and
//! needs no locks.

use std::{collections::BTreeMap, sync::Arc};

use super::statement::{Statement, sql};
use crate::{TenantId, hold::Hold};

/// It writes to one tenant, and takes effect wholly before or after each of that tenant's others.
pub(super) struct Transaction {
    pub(super) tenant: TenantId,
    /// By hash. Those that the tenant lacks are stored.
    pub(super) blobs: BTreeMap<String, Arc<[u8]>>,
    /// On the objects that its statements take up. They must outlive it.
    pub(super) holds: Vec<Arc<Hold>>,
    pub(super) statements: Vec<Statement>,
    /// It is refused if it leaves the tenant with more bytes than its quota.
    pub(super) is_limited: bool,
    /// Its first statement takes the lock on the tenant's row, so the database need not.
    pub(super) locks_tenant: bool,
}

impl Transaction {
    /// One that even a full tenant may make.
    pub(super) fn new(tenant: &TenantId, statements: impl Into<Vec<Statement>>) -> Self {
        Self {
            tenant: tenant.clone(),
            blobs: BTreeMap::new(),
            holds: Vec::new(),
            statements: statements.into(),
            is_limited: false,
            locks_tenant: false,
        }
    }

    pub(super) fn start_by_updating_tenant(&mut self, update: Statement) {
        self.statements.insert(0, update);
        self.locks_tenant = true;
    }
}

pub(super) fn insert_blob(tenant: &TenantId, hash: &str, content: &Arc<[u8]>) -> Statement {
    let insert = "INSERT INTO blobs (tenant, hash, content) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
    sql(insert).bind(tenant).bind(hash).bind(content.clone())
}
