//! Names a file that a working copy writes.

use agentic_html_model::{File, Hash};
use serde::{Deserialize, Serialize};

use crate::media;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileId {
    /// The page that the session opened at.
    Entry,
    /// Any other file of a version.
    Held(String),
    /// One of the project's files that no version holds, such as a template.
    Source(String),
}

impl FileId {
    /// The hash by which an upload of these bytes would be listed.
    pub fn digest(&self, bytes: &[u8]) -> Hash {
        match self {
            Self::Entry => Hash::of(bytes),
            Self::Held(_) | Self::Source(_) => File::of(bytes).digest(),
        }
    }

    fn media_type(&self) -> &'static str {
        match self {
            Self::Entry => "text/html",
            // Only a running app holds files that no page could load, and those are its sources.
            Self::Held(path) => media::type_of(path.as_ref()).unwrap_or("text/plain"),
            Self::Source(_) => "text/plain",
        }
    }

    pub fn can_be_merged(&self) -> bool {
        media::is_text(self.media_type())
    }

    /// No tool of a project would run it, or take orders from it.
    pub(crate) fn is_inert(&self) -> bool {
        [
            "text/css",
            "text/vtt",
            "image/",
            "font/",
            "audio/",
            "video/",
            "model/",
            "application/vnd.ms-fontobject",
        ]
        .iter()
        .any(|kind| self.media_type().starts_with(kind))
    }
}
