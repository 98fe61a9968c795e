//! Names a file of a version, and says what kind it is.

use agentic_html_model::Hash;
use serde::{Deserialize, Serialize};

use crate::{Bundle, media};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FileId {
    Page,
    /// By its URL path.
    Asset(String),
}

impl FileId {
    /// The hash by which a version would name these bytes.
    pub fn digest(&self, bytes: &[u8]) -> Hash {
        match self {
            Self::Page => Hash::of(bytes),
            Self::Asset(_) => Bundle::asset_of(bytes).digest(),
        }
    }

    fn media_type(&self) -> &'static str {
        match self {
            Self::Page => "text/html",
            Self::Asset(path) => media::type_of(path.as_ref()).unwrap_or_default(),
        }
    }

    pub(crate) fn can_be_merged(&self) -> bool {
        let media_type = self.media_type();
        media_type.starts_with("text/") || media_type.ends_with("json") || media_type.ends_with("xml")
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
