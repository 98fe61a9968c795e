//! A node's connections, of which no tenant gets more than a share.

use std::{
    collections::HashMap,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use deadpool_postgres::{
    ClientWrapper, Hook, HookError, Manager, Object, Runtime,
    tokio_postgres::{self, Config, types::Type},
};
use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore},
    time::{error::Elapsed, timeout},
};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{
    TIMEOUT,
    failure::{Failure, no_answer, no_connection},
    recent::RecentTenants,
};
use crate::{Result, TenantId, metrics};

const CONNECTIONS: usize = 16;
/// A tenant's other calls wait outside the pool's queue, so they are not ahead of anybody else's.
pub(super) const SHARE: usize = CONNECTIONS / 4;
/// How many connections all tenants together may have beyond their shares, so that a busy one can read while it commits.
const SPARE: usize = SHARE;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
/// A plan that was made while a table was nearly empty may read all of a tenant's rows, and PostgreSQL keeps it
/// until it next analyses that table.
const USES_OF_A_PLAN: usize = 256;
const APPLICATION_NAME: &str = "agentic-html";

pub(super) struct Pool {
    connections: deadpool_postgres::Pool,
    /// Housekeeping and the look-ups of secrets not seen before have one share between them.
    shares: Mutex<HashMap<Option<TenantId>, Weak<Semaphore>>>,
    spare: Arc<Semaphore>,
    recent: Mutex<RecentTenants>,
    /// No connection has yet been found to lead through a pooler.
    is_direct: Arc<AtomicBool>,
}

pub(super) struct Connection {
    pub(super) client: Object,
    /// Whether the same server process takes its next query, and so knows what it has prepared.
    pub(super) keeps_statements: bool,
    _place: OwnedSemaphorePermit,
}

impl Pool {
    pub(super) fn new(mut config: Config, tls: MakeRustlsConnect) -> Self {
        config.application_name(APPLICATION_NAME);
        let is_direct = Arc::new(AtomicBool::new(true));
        let all_so_far = is_direct.clone();
        let look_for_a_pooler = Hook::async_fn(move |client, _| {
            let all_so_far = all_so_far.clone();
            Box::pin(async move {
                all_so_far.fetch_and(
                    reaches_the_server(client).await.map_err(HookError::Backend)?,
                    Ordering::AcqRel,
                );
                Ok(())
            })
        });
        let builder =
            deadpool_postgres::Pool::builder(Manager::new(config, tls)).post_create(look_for_a_pooler);
        let builder =
            builder.max_size(CONNECTIONS).runtime(Runtime::Tokio1).create_timeout(Some(CONNECT_TIMEOUT));
        let connections = builder.build().expect("the pool has a runtime");
        let watched = connections.weak();
        metrics::watch_pool("postgresql", move || Some(watched.upgrade()?.status()));
        Self {
            connections,
            shares: Mutex::default(),
            spare: Arc::new(Semaphore::new(SPARE)),
            recent: Mutex::default(),
            is_direct,
        }
    }

    pub(super) async fn get(&self, tenant: Option<&TenantId>) -> Result<Connection> {
        if let Some(tenant) = tenant {
            self.recent.lock().see(tenant, Instant::now());
        }
        let get = async {
            let place = tokio::select! {
                biased;
                place = self.share(tenant).acquire_owned() => place,
                place = self.spare.clone().acquire_owned(), if tenant.is_some() => place,
            };
            let place = place.expect("neither is ever closed");
            let client = self.connections.get().await?;
            let keeps_statements = self.is_direct.load(Ordering::Acquire);
            if keeps_statements && (Object::metrics(&client).recycle_count + 1).is_multiple_of(USES_OF_A_PLAN)
            {
                // It is sent ahead of the caller's queries, and nobody waits for its answer.
                client.batch_execute("DISCARD PLANS").now_or_never();
            }
            Ok(Connection { client, keeps_statements, _place: place })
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

/// A pooler opens its own connections to the server, so it can pass our name on only with `SET`.
async fn reaches_the_server(client: &ClientWrapper) -> Result<bool, tokio_postgres::Error> {
    let query =
        "SELECT FROM pg_settings WHERE name = 'application_name' AND setting = $1 AND source = 'client'";
    Ok(!client.query_typed(query, &[(&APPLICATION_NAME, Type::TEXT)]).await?.is_empty())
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
