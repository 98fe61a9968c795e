//! What is stored. Each record is kept as JSON in this shape, for as long as users keep their data:
//! add fields with `#[serde(default)]`, and rename or remove one only in a migration.

mod access;
mod account;
mod event;
mod note;
mod run;
mod session;
mod sketch;
mod version;

pub use self::{access::*, account::*, event::*, note::*, run::*, session::*, sketch::*, version::*};
