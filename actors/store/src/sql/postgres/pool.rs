//! A node's connections, of which no tenant gets more than a share.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use deadpool_postgres::{Manager, Object, Runtime, tokio_postgres::Config};
use parking_lot::Mutex;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{error::Elapsed, timeout},
};

use super::{
    TIMEOUT,
    failure::{Failure, no_answer, no_connection},
    recent::RecentTenants,
    tls,
};
use crate::{Result, TenantId, metrics};

const CONNECTIONS: usize = 16;
/// A tenant's other calls wait outside the pool's queue, so they are not ahead of anybody else's.
const SHARE: usize = CONNECTIONS / 4;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);

pub(super) struct Pool {
    connections: deadpool_postgres::Pool,
    /// Housekeeping and the look-ups of secrets not seen before have one share between them.
    shares: Mutex<HashMap<Option<TenantId>, Weak<Semaphore>>>,
    recent: Mutex<RecentTenants>,
}

pub(super) struct Connection {
    pub(super) client: Object,
    _place: OwnedSemaphorePermit,
}

impl Pool {
    pub(super) fn new(config: Config) -> Self {
        let builder = deadpool_postgres::Pool::builder(Manager::new(config, tls::connector()));
        let builder =
            builder.max_size(CONNECTIONS).runtime(Runtime::Tokio1).create_timeout(Some(CONNECT_TIMEOUT));
        let connections = builder.build().expect("the pool has a runtime");
        let watched = connections.weak();
        metrics::watch_pool("postgresql", move || Some(watched.upgrade()?.status()));
        Self { connections, shares: Mutex::default(), recent: Mutex::default() }
    }

    pub(super) async fn get(&self, tenant: Option<&TenantId>) -> Result<Connection> {
        if let Some(tenant) = tenant {
            self.recent.lock().see(tenant, Instant::now());
        }
        let get = async {
            let place = self.share(tenant).acquire_owned().await.expect("a share is never closed");
            Ok(Connection { client: self.connections.get().await?, _place: place })
        };
        timeout(TIMEOUT, get).await.unwrap_or_else(|_| Err(no_connection()))
    }

    pub(super) fn serves_others_than(&self, tenant: &TenantId) -> bool {
        self.recent.lock().include_others_than(tenant, Instant::now())
    }

    /// It exists only while the tenant holds or awaits a connection.
    fn share(&self, tenant: Option<&TenantId>) -> Arc<Semaphore> {
        let mut shares = self.shares.lock();
        // Clearing out only when the table would grow keeps the cost of a call constant.
        if shares.len() == shares.capacity() {
            shares.retain(|_, share| share.strong_count() > 0);
        }
        let known = shares.entry(tenant.cloned()).or_default();
        known.upgrade().unwrap_or_else(|| {
            let share = Arc::new(Semaphore::new(SHARE));
            *known = Arc::downgrade(&share);
            share
        })
    }
}

impl Connection {
    /// A connection that has gone silent is not given to the next caller.
    pub(super) fn release<T>(self, answer: Result<Result<T, Failure>, Elapsed>) -> Result<T, Failure> {
        answer.unwrap_or_else(|_| {
            drop(Object::take(self.client));
            Err(Failure::Lost(no_answer()))
        })
    }
}
