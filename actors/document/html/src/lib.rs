//! Reads HTML as a browser does and edits it by splicing bytes.

mod anchor;
mod annotations;
mod assets;
mod cautions;
mod compare;
mod diff;
mod document;
mod edit;
mod encoding;
mod gate;
mod logic;
mod names;
mod parse;
mod patch;
mod quote;
mod selector;
mod stamp;
mod style;
mod tag;
mod text;
mod tree;
mod views;
mod wording;

pub use anchor::Anchor;
pub use assets::{AssetUrls, imported_urls, stylesheet_urls};
pub use diff::{Diff, Hunk};
pub use document::{Document, encode_page};
pub use edit::{Edit, EditKind, Restoration, Splice, Undo, UndoConflict};
pub use gate::{Candidate, Check, CheckCode, Gate};
pub use parse::{Limits, ParseError};
pub use patch::{Action, FailureCode, Patch, PatchFailure, Patched, Position};
pub use quote::{Quote, QuoteMismatch};
pub use selector::ResolveError;
pub use tree::{Attribute, Namespace, NodeId, NodeKind, Tree};
pub use views::{Found, Outline, OutlineNode, Region, Snapshot, SnapshotNode, Summary};
pub use wording::WordingError;
