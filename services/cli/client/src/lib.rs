//! The client half of the command line: it calls a server, keeps a working copy level, and prints replies.
//!
//! It links no part of a server. The binary adds that half, and this one starts it as a process.

pub mod call;
pub mod check;
mod client;
pub mod desktop;
mod endpoint;
mod failure;
pub mod files;
pub mod hosted_server;
pub mod http;
pub mod local;
mod lock;
mod notes_export;
pub mod output;
pub mod platform;
mod project;
mod remote;
pub mod render;
mod sandbox;
pub mod skills;
pub mod spelling;
mod wait;

pub use self::{
    client::Client, endpoint::content, failure::Failure, lock::Lock, output::Output, project::Project,
};
