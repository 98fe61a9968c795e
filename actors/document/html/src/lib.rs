//! Reads HTML as a browser does and edits it by splicing bytes.

mod document;
mod edit;
mod encoding;
mod names;
mod parse;
mod quote;
mod style;
mod tag;
mod tree;

pub use document::{Document, encode_page};
pub use edit::{Edit, EditKind, Restoration, Splice, Undo, UndoConflict};
pub use parse::{Limits, ParseError};
pub use quote::Quote;
pub use tree::{Attribute, Namespace, NodeId, NodeKind, Tree};
