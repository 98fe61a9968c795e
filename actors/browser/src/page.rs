use std::sync::Arc;

use agentic_html_engine::Document;
use async_trait::async_trait;
use bytes::Bytes;

use crate::dev_server::Fetched;

/// The files that a page may load from its own origin.
#[async_trait]
pub trait Assets: Send + Sync {
    /// The file at a decoded URL path, which has no leading slash.
    async fn get(&self, path: &str) -> Option<Bytes>;

    /// What a server answers for a path with its query, where [`Self::get`] has no file.
    async fn fetch(&self, _target: &str) -> Option<Fetched> {
        None
    }

    /// Equal for two sets only if they hold the same files. Renders are cached under it.
    fn fingerprint(&self) -> String;
}

/// One version of a page, with all that it needs to be shown.
#[derive(Clone)]
pub struct Page {
    pub document: Arc<Document>,
    /// Where it stands among its assets, in the form that [`Assets::get`] takes.
    pub path: String,
    /// The URL's fragment without its `#`, or nothing. It may choose a slide or a tab.
    pub fragment: String,
    pub assets: Arc<dyn Assets>,
}

impl Page {
    /// Equal for pages that render alike.
    pub(crate) fn digest(&self) -> blake3::Hash {
        let mut hasher = blake3::Hasher::new();
        let assets = self.assets.fingerprint();
        for part in [self.document.bytes(), self.path.as_bytes(), self.fragment.as_bytes(), assets.as_bytes()]
        {
            hasher.update(&part.len().to_le_bytes()).update(part);
        }
        hasher.finalize()
    }
}
