//! The one server of a project, from outside: finding it, starting it in the background, stopping it.

pub mod copies;
mod launch;
pub mod log;
mod presence;

pub(crate) use self::launch::find_or_start;
pub use self::{
    launch::{CheckSettings, dismiss, stop, stop_quietly},
    presence::{Record, lock_to_own, lock_to_start},
};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
