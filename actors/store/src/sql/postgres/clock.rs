//! The database's clock, as this node knows it.

use std::sync::atomic::{AtomicI64, Ordering};

use jiff::{SignedDuration, Timestamp};

#[derive(Default)]
pub(super) struct Clock {
    /// The database's clock less ours, in microseconds.
    skew: AtomicI64,
}

impl Clock {
    pub(super) fn now(&self) -> Timestamp {
        Timestamp::now() + SignedDuration::from_micros(self.skew.load(Ordering::Relaxed))
    }

    /// The clocks agree if its reading lies between ours when we asked, and ours now.
    pub(super) fn set(&self, theirs: Timestamp, asked_at: Timestamp) {
        let nearest = theirs.clamp(asked_at, Timestamp::now().max(asked_at));
        self.skew.store(theirs.as_microsecond() - nearest.as_microsecond(), Ordering::Relaxed);
    }
}
