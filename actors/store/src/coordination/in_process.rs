use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use async_trait::async_trait;
use parking_lot::Mutex;

use super::{Holder, Leases, Meters, Peer};
use crate::{Result, SessionKey, TenantId};

/// Its end and its count.
type Window = (Instant, u64);

/// For a node that is alone, and so holds every lease.
#[derive(Default)]
pub struct InProcess {
    windows: Mutex<HashMap<(TenantId, &'static str), Window>>,
    /// When each stream's lease ends.
    streams: Mutex<HashMap<TenantId, HashMap<String, Instant>>>,
}

#[async_trait]
impl Leases for InProcess {
    fn are_shared(&self) -> bool {
        false
    }

    fn are_reachable(&self) -> bool {
        true
    }

    async fn holder(&self, _: &SessionKey) -> Result<Holder> {
        Ok(Holder::ThisNode)
    }

    async fn acquire(&self, _: &SessionKey) -> Result<Option<Peer>> {
        Ok(None)
    }

    async fn release(&self, _: &SessionKey) -> Result<()> {
        Ok(())
    }
}

#[async_trait]
impl Meters for InProcess {
    async fn take(
        &self,
        tenant: &TenantId,
        meter: &'static str,
        limit: u64,
        window: Duration,
    ) -> Result<Option<Duration>> {
        let (mut windows, now) = (self.windows.lock(), Instant::now());
        let (end, count) = windows.entry((tenant.clone(), meter)).or_insert((now, 0));
        if *end <= now {
            (*end, *count) = (now + window, 0);
        }
        *count += 1;
        Ok((*count > limit).then(|| *end - now))
    }

    async fn lease_stream(
        &self,
        tenant: &TenantId,
        stream: &str,
        limit: u64,
        life: Duration,
    ) -> Result<bool> {
        let (mut tenants, now) = (self.streams.lock(), Instant::now());
        let streams = tenants.entry(tenant.clone()).or_default();
        streams.retain(|_, end| *end > now);
        let has_room = streams.contains_key(stream) || (streams.len() as u64) < limit;
        streams.extend(has_room.then(|| (stream.to_owned(), now + life)));
        Ok(has_room)
    }

    async fn release_stream(&self, tenant: &TenantId, stream: &str) -> Result<()> {
        self.streams.lock().get_mut(tenant).map(|streams| streams.remove(stream));
        Ok(())
    }
}
