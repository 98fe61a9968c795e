//! The quotas that are rates. Those on what is stored are the store's to keep.

use std::{sync::Arc, time::Duration};

use agentic_html_model::{Quotas, TenantId, new_secret};
use agentic_html_store::{Meters, Store};
use quick_cache::sync::Cache;
use tokio::time::{Instant, sleep};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::{
    Error, Rate, Result,
    recent::{CAPACITY, Recent},
};

/// For each tenant, and for all callers without a key together.
const RELAYS_PER_HOUR: u64 = 60;
/// How long a dead node's streams go on counting.
const STREAM_LEASE: Duration = Duration::from_secs(30);

pub struct Metering {
    store: Arc<dyn Store>,
    meters: Arc<dyn Meters>,
    quotas: Recent<TenantId, Quotas>,
    /// The limit on calls that a tenant last ran into, and until when it holds.
    rate_limited: Cache<(TenantId, Rate), (u64, Instant)>,
}

/// Counts as one of a tenant's open streams, until it is dropped.
pub struct StreamLease {
    _release: DropGuard,
}

impl Metering {
    pub fn new(store: Arc<dyn Store>, meters: Arc<dyn Meters>) -> Self {
        Self { store, meters, quotas: Recent::new(), rate_limited: Cache::new(CAPACITY) }
    }

    async fn quotas(&self, tenant: &TenantId) -> Result<Quotas> {
        let read = async {
            Ok(self.store.tenant(tenant).await?.map(|(tenant, _)| tenant.quotas).unwrap_or_default())
        };
        self.quotas.get(tenant, read).await
    }

    async fn limit(&self, tenant: &TenantId, rate: Rate) -> Result<(Option<u64>, Duration)> {
        Ok(match rate {
            Rate::Calls | Rate::AccountCalls => {
                (self.quotas(tenant).await?.calls_per_minute, Duration::from_mins(1))
            }
            Rate::GuestCalls => (
                self.quotas(tenant).await?.calls_per_minute.map(|all| all.div_ceil(2)),
                Duration::from_mins(1),
            ),
            Rate::Renders => (self.quotas(tenant).await?.renders_per_hour, Duration::from_hours(1)),
            Rate::Relays => (Some(RELAYS_PER_HOUR), Duration::from_hours(1)),
        })
    }

    /// Counts one more, or refuses it.
    pub async fn count(&self, tenant: &TenantId, rate: Rate) -> Result<()> {
        self.take(tenant, rate).await?;
        if rate == Rate::GuestCalls { self.take(tenant, Rate::Calls).await } else { Ok(()) }
    }

    async fn take(&self, tenant: &TenantId, rate: Rate) -> Result<()> {
        let (Some(limit), window) = self.limit(tenant, rate).await? else { return Ok(()) };
        let Some(wait) = self.meters.take(tenant, rate.meter(), limit, window).await? else { return Ok(()) };
        if matches!(rate, Rate::Calls | Rate::GuestCalls) {
            self.rate_limited.insert((tenant.clone(), rate), (limit, Instant::now() + wait));
        }
        Err(over_rate(rate, limit, wait))
    }

    /// Repeats a refusal that still stands, so that a transport need not decode a request which may be huge.
    pub async fn check_known_rate_limit(&self, tenant: &TenantId, rate: Rate) -> Result<()> {
        let Some((limit, until)) = self.rate_limited.get(&(tenant.clone(), rate)) else { return Ok(()) };
        let wait = until.saturating_duration_since(Instant::now());
        if wait.is_zero() || self.limit(tenant, rate).await?.0 != Some(limit) {
            return Ok(());
        }
        Err(over_rate(rate, limit, wait))
    }

    /// `None` for a tenant whose streams are not counted.
    pub async fn lease_stream(&self, tenant: &TenantId) -> Result<Option<StreamLease>> {
        let Some(limit) = self.quotas(tenant).await?.open_streams else { return Ok(None) };
        let (meters, tenant, stream) = (self.meters.clone(), tenant.clone(), new_secret());
        if !meters.lease_stream(&tenant, &stream, limit, STREAM_LEASE).await? {
            return Err(Error::TooManyStreams(limit));
        }

        let release = CancellationToken::new();
        let released = release.clone();
        tokio::spawn(async move {
            // If either call fails, the lease lapses by itself.
            while released.run_until_cancelled(sleep(STREAM_LEASE / 3)).await.is_some() {
                let _ = meters.lease_stream(&tenant, &stream, u64::MAX, STREAM_LEASE).await;
            }
            let _ = meters.release_stream(&tenant, &stream).await;
        });
        Ok(Some(StreamLease { _release: release.drop_guard() }))
    }
}

fn over_rate(rate: Rate, limit: u64, wait: Duration) -> Error {
    Error::OverRate { rate, limit, wait_s: wait.as_secs_f64().ceil() as u32 }
}
