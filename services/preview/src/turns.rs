//! Keeps one tenant's previews from taking the whole node.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use agentic_html_model::TenantId;
use agentic_html_session::{Error, Result};
use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

const AT_ONCE: usize = 32;
/// A browser asks for all of a page's files together, so the rest wait, and are not refused.
const LONGEST_QUEUE: usize = 2000;

/// Each tenant has a queue for its guests and one for everyone else. Whoever is in a queue holds it.
#[derive(Default)]
pub struct Turns(Mutex<HashMap<(TenantId, bool), Weak<Semaphore>>>);

impl Turns {
    pub(crate) async fn take(&self, tenant: &TenantId, is_guest: bool) -> Result<OwnedSemaphorePermit> {
        let queue = self.queue((tenant.clone(), is_guest));
        if Arc::strong_count(&queue) > LONGEST_QUEUE {
            return Err(Error::Busy);
        }
        queue.acquire_owned().await.map_err(|_| Error::Busy)
    }

    fn queue(&self, key: (TenantId, bool)) -> Arc<Semaphore> {
        let mut queues = self.0.lock();
        queues.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
            let queue = Arc::new(Semaphore::new(AT_ONCE));
            queues.retain(|_, queue| queue.strong_count() > 0);
            queues.insert(key, Arc::downgrade(&queue));
            queue
        })
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_flood_waits_and_is_then_refused_while_others_go_on() {
        let (turns, tenant, other) = (Turns::default(), TenantId::new("a"), TenantId::new("b"));
        let mut flood: Vec<_> = (0..LONGEST_QUEUE).map(|_| Box::pin(turns.take(&tenant, true))).collect();
        let working: Vec<_> = flood.iter_mut().filter_map(FutureExt::now_or_never).flatten().collect();
        assert_eq!(working.len(), AT_ONCE);

        let is_admitted = |tenant, is_guest| turns.take(tenant, is_guest).now_or_never().map(|it| it.is_ok());
        assert_eq!(is_admitted(&tenant, true), Some(false));
        assert_eq!([is_admitted(&tenant, false), is_admitted(&other, true)], [Some(true); 2]);
        drop(working);
        assert!(matches!((&mut flood[AT_ONCE]).now_or_never(), Some(Ok(_))));
    }
}
