//! Reads CSS as a browser does and edits it by splicing text.
//!
//! A [`Sheet`] has [`Rule`]s. Either gives a [`Change`], and a [`Batch`] of changes gives cuts and a [`Verdict`].
//! All offsets are into decoded text: files and their encodings are the caller's business.

mod batch;
mod change;
mod escape;
mod gate;
mod merge;
mod parse;
mod sheet;
mod source_map;
mod style;
mod tokens;
mod urls;

pub use batch::{Batch, Overlap};
pub use change::{Change, Cut};
pub use escape::with_escapes;
pub use gate::{Problem, Replacement, Verdict, judge_restoration};
pub use parse::{Limits, ParseError};
pub use sheet::{Declaration, Rule, Sheet};
pub use source_map::original_position;
pub use style::{StyleError, merge_inline};
pub use urls::urls;
