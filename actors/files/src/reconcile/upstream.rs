//! The session's side.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    path::PathBuf,
};

use agentic_html_model::Hash;

use crate::{FileError, FileId};

/// The files of the session's head.
pub struct Listing {
    pub page_hash: Hash,
    /// All but the page that it opened at, by path.
    pub assets: BTreeMap<String, Listed>,
    /// Files that somebody has deleted, and that are not to be sent again as they were.
    pub removed: BTreeSet<String>,
}

pub struct Listed {
    pub bytes: u64,
    pub hash: Hash,
    /// It came from someone who may change a page past the gate.
    pub authored: bool,
    /// A patch made it.
    pub added: bool,
    /// What someone else uploaded, from which gated edits have made it.
    pub uploaded_hash: Option<Hash>,
}

/// Where the session's bytes come from.
pub trait Upstream {
    type Error: From<FileError> + From<Conflict>;

    fn head(&self, file: &FileId) -> impl Future<Output = Result<Vec<u8>, Self::Error>> + Send;

    /// The bytes that the base names by `digest`, if they can still be had.
    fn base(
        &self,
        file: &FileId,
        digest: Hash,
    ) -> impl Future<Output = Result<Option<Vec<u8>>, Self::Error>> + Send;
}

/// Both sides changed a file, and the changes cannot be merged.
#[derive(Debug)]
pub struct Conflict {
    pub file: FileId,
    pub path: PathBuf,
    /// Where they overlap, as the file was before either.
    pub line: Option<usize>,
}

impl fmt::Display for Conflict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} and the session have both changed", self.path.display())?;
        self.line.map_or(Ok(()), |line| write!(formatter, ", in the same place near line {line}"))
    }
}
