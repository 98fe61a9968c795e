//! Reads HTML as a browser does and edits it by splicing bytes.

mod edit;
mod quote;
mod style;

pub use edit::{Edit, EditKind, Restoration, Splice, Undo, UndoConflict};
pub use quote::Quote;
