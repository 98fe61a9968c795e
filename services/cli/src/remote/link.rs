//! What is known of a file that has a session on a hosted server.

use std::{collections::BTreeMap, path::PathBuf};

use agentic_html_store::{Hash, SourceFile};
use serde::{Deserialize, Serialize};

/// Other releases read this, so a field may be added but never removed.
#[derive(Serialize, Deserialize)]
pub(super) struct Link {
    pub(super) file: SourceFile,
    /// The version whose page the file had, or was given, when it had its `disk_hash`.
    pub(super) version_id: String,
    /// What the server has been sent, by URL path.
    pub(super) assets: BTreeMap<String, Hash>,
    /// `None` until the assets of this page have all been sent.
    pub(super) scan: Option<Scanned>,
}

/// Spares reading every asset before every call.
#[derive(Serialize, Deserialize)]
pub(super) struct Scanned {
    files: Vec<PathBuf>,
    stamp: Hash,
}

impl Scanned {
    pub(super) fn of(mut files: Vec<PathBuf>) -> Self {
        files.retain(|file| file.to_str().is_some());
        Self { stamp: stamp(&files), files }
    }

    pub(super) fn still_holds(&self) -> bool {
        stamp(&self.files) == self.stamp
    }
}

fn stamp(files: &[PathBuf]) -> Hash {
    let seen =
        files.iter().map(|file| file.metadata().ok().map(|found| (found.len(), found.modified().ok())));
    Hash::of(format!("{:?}", seen.collect::<Vec<_>>()).as_bytes())
}
