//! Carrying actions out, one at a time or until a task is done.

mod error;
mod execute;
mod operate;

pub use error::{ActionError, ErrorKind};
pub use execute::{Control, Executor, Mode, Outcome, Request, Response, execute_tool};
pub use operate::{Episode, Operator, Page, State, Step, Task, operate};

/// A failure of the caller's own transport, browser or model.
pub type HostError = Box<dyn std::error::Error + Send + Sync>;
