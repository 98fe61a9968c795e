//! How many deliveries a node has in flight. Slow receivers can use up only the seats that are spare, so a
//! webhook with none always gets one, up to a number that many tenants together would have to reach.

use std::{collections::HashMap, sync::Arc};

use agentic_html_model::TenantId;
use parking_lot::Mutex;

pub(super) const MOST_WEBHOOKS: usize = 512;
const MOST_FOR_A_WEBHOOK: usize = 8;
/// For the deliveries beyond each webhook's first.
const SPARE: usize = 128;

pub(super) type WebhookKey = (TenantId, String);

#[derive(Clone, Default)]
pub(super) struct Seats(Arc<Mutex<HashMap<WebhookKey, usize>>>);

/// It is free again when it is dropped.
pub(super) struct Seat {
    seats: Seats,
    pub(super) webhook: WebhookKey,
}

impl Seats {
    pub(super) fn take(&self, webhook: WebhookKey) -> Option<Seat> {
        let mut taken = self.0.lock();
        let has_room = match taken.get(&webhook) {
            None => taken.len() < MOST_WEBHOOKS,
            Some(&own) => own < MOST_FOR_A_WEBHOOK && taken.values().sum::<usize>() - taken.len() < SPARE,
        };
        has_room.then(|| {
            *taken.entry(webhook.clone()).or_default() += 1;
            Seat { seats: self.clone(), webhook }
        })
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut taken = self.seats.0.lock();
        match taken.get_mut(&self.webhook) {
            Some(own @ 2..) => *own -= 1,
            _ => drop(taken.remove(&self.webhook)),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::iter;

    use super::*;

    #[test]
    fn stalled_webhooks_leave_a_seat_for_any_other() {
        let seats = Seats::default();
        let all_of = |number: usize| -> Vec<_> {
            iter::from_fn(|| seats.take((TenantId::new("ten-a"), number.to_string()))).collect()
        };
        let stalled: Vec<_> = (0..100).map(all_of).collect();
        assert_eq!((stalled[0].len(), stalled[99].len()), (MOST_FOR_A_WEBHOOK, 1));
        assert_eq!(stalled.iter().flatten().count(), 100 + SPARE);
        drop(stalled);
        assert!(seats.0.lock().is_empty());
    }
}
