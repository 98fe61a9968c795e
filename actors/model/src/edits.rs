//! What is kept of how a version was made from its parent.

use std::{collections::BTreeMap, ops::Range};

use agentic_html_engine::{Edit, EditKind, Splice};
use serde::{Deserialize, Serialize};

use crate::File;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredEdits", into = "StoredEdits")]
pub struct Edits {
    /// Of the sketch, or of the page that the session opened at.
    pub entry: Edit,
    /// Of the other files that were patched, by path. A file that changed in another way has none.
    pub files: BTreeMap<String, Edit>,
    /// The project's other files that changed with it, by path. Only the project's owner sees them.
    pub sources: BTreeMap<String, SourceChange>,
}

/// A side is `None` where the file did not exist.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceChange {
    pub before: Option<File>,
    pub after: Option<File>,
}

impl Edits {
    pub fn of_entry(entry: Edit) -> Self {
        Self { entry, files: BTreeMap::new(), sources: BTreeMap::new() }
    }
}

// The engine's types are free to change. These are not.

#[derive(Serialize, Deserialize)]
struct StoredEdits {
    kind: StoredKind,
    splices: Vec<StoredSplice>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    files: BTreeMap<String, StoredEdit>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    sources: BTreeMap<String, SourceChange>,
}

#[derive(Serialize, Deserialize)]
struct StoredEdit {
    kind: StoredKind,
    splices: Vec<StoredSplice>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredKind {
    Patched,
    Rewritten,
}

#[derive(Serialize, Deserialize)]
struct StoredSplice {
    old: Range<usize>,
    new: Range<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    patch: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    moved_from: Option<usize>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    replaces_element: bool,
}

impl From<StoredEdits> for Edits {
    fn from(StoredEdits { kind, splices, files, sources }: StoredEdits) -> Self {
        let files = files.into_iter().map(|(path, edit)| (path, edit.into())).collect();
        Self { entry: StoredEdit { kind, splices }.into(), files, sources }
    }
}

impl From<Edits> for StoredEdits {
    fn from(Edits { entry, files, sources }: Edits) -> Self {
        let StoredEdit { kind, splices } = entry.into();
        let files = files.into_iter().map(|(path, edit)| (path, edit.into())).collect();
        Self { kind, splices, files, sources }
    }
}

impl From<StoredEdit> for Edit {
    fn from(StoredEdit { kind, splices }: StoredEdit) -> Self {
        let kind = match kind {
            StoredKind::Patched => EditKind::Patched,
            StoredKind::Rewritten => EditKind::Rewritten,
        };
        let splice = |StoredSplice { old, new, patch, moved_from, replaces_element }| Splice {
            old,
            new,
            patch,
            moved_from,
            replaces_element,
        };
        Self { kind, splices: splices.into_iter().map(splice).collect() }
    }
}

impl From<Edit> for StoredEdit {
    fn from(Edit { kind, splices }: Edit) -> Self {
        let kind = match kind {
            EditKind::Patched => StoredKind::Patched,
            EditKind::Rewritten => StoredKind::Rewritten,
        };
        let splice = |Splice { old, new, patch, moved_from, replaces_element }| StoredSplice {
            old,
            new,
            patch,
            moved_from,
            replaces_element,
        };
        Self { kind, splices: splices.into_iter().map(splice).collect() }
    }
}
