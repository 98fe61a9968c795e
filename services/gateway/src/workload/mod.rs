//! Bounds what a node's calls can hold, so that overload is a quick refusal and not a long queue.

mod shares;

use std::time::Duration;

use agentic_html_session::Error;
use parking_lot::Mutex;
use tokio::time::Instant;

pub(crate) use self::shares::Payer;
use self::shares::{Claim, Shares};

/// Uploads, calls, waits and streams together.
const SLOTS: usize = 20_000;
/// A fraction of a second's work for a small node, and enough to keep a large one busy.
const PLACES: usize = 512;
const MEMORY: usize = 512 << 20;
/// A slot covers this much of a request, so large uploads never keep out a small call.
const SLOT_BYTES: usize = 16 << 10;

pub(crate) struct Workload {
    slots: Shares,
    places: Shares,
    memory: Shares,
    last_call: Mutex<Instant>,
}

impl Workload {
    pub(crate) fn new(request_bytes: usize) -> Self {
        Self {
            slots: Shares::new(SLOTS),
            places: Shares::new(PLACES),
            // A guest's share is a quarter, and the largest request must fit in it.
            memory: Shares::new(MEMORY.max(request_bytes.saturating_mul(4))),
            last_call: Mutex::new(Instant::now()),
        }
    }

    /// An upload, a call or a stream holds a slot for as long as it lasts.
    pub(crate) fn take_slot(&self, payer: &Payer) -> Result<Claim, Error> {
        *self.last_call.lock() = Instant::now();
        self.slots.claim(payer, 1)
    }

    /// A call that is being worked on, and is not just waiting, holds a place.
    pub(crate) fn take_place(&self, payer: &Payer) -> Result<Claim, Error> {
        self.places.claim(payer, 1)
    }

    pub(crate) fn take_memory(&self, payer: &Payer, bytes: usize) -> Result<Memory, Error> {
        self.memory.claim(payer, bytes.saturating_sub(SLOT_BYTES)).map(Memory)
    }

    pub(crate) fn is_quiet_for(&self, period: Duration) -> bool {
        self.slots.is_unused() && self.last_call.lock().elapsed() >= period
    }
}

/// Pays for the bytes of one request, until it is dropped.
pub(crate) struct Memory(Claim);

impl Memory {
    pub(crate) fn grow_to(&mut self, bytes: usize) -> Result<(), Error> {
        self.0.grow_to(bytes.saturating_sub(SLOT_BYTES))
    }

    pub(crate) fn shrink_to(&mut self, bytes: usize) {
        self.0.shrink_to(bytes.saturating_sub(SLOT_BYTES));
    }
}
