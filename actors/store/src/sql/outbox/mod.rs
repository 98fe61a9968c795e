//! The outbox's tables.

mod deliveries;
mod notices;
mod writes;

pub(super) use self::writes::{of_telling, of_write};
