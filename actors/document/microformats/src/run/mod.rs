//! Carrying actions out, one at a time or until a task is done.

mod execute;
mod operate;

pub use execute::{Control, Executor, Mode, Outcome, Request, execute_tool};
pub use operate::{Episode, Operator, Page, State, Step, Task, operate};

/// A failure of the caller's own transport, browser or model.
pub type HostError = Box<dyn std::error::Error + Send + Sync>;
