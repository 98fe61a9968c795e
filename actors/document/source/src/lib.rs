//! Traces a running app's page to the project's files, and rewords their literals.
//!
//! [`capture_script`] runs in the page, and [`Captured::read`] makes a static document of its answer.
//! [`trace`] checks what the page's framework claims against the [`Project`], and matches the rest by its
//! structure. Nothing here does I/O: the caller fetches what [`Captured::wants`].

mod capture;
mod languages;
mod outline;
mod project;
mod reword;
mod served;
mod spelling;
mod structure;
mod style;
mod trace;

pub use capture::{CaptureError, Captured, capture_script};
pub use project::{Position, Project};
pub use reword::{WordingError, check_writable, reword};
pub use served::Served;
pub use style::style_position;
pub use trace::{Kind, Literal, Source, Trace, trace};
