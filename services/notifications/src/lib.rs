//! Webhooks and e-mail, on a hosted server.
//!
//! A commit puts what is to be told in the store's outbox. Every node claims from there and sends, so a crash
//! repeats a message but never loses one. This crate knows no protobuf, and serves no HTTP.

mod error;
pub mod mail;
mod metrics;
mod sender;
mod site;
pub mod webhooks;

pub use self::{
    error::{Error, Result},
    sender::{Notifier, Settings},
};
