//! Assets that a caller sends, for a page that has no file.

use std::sync::Arc;

use agentic_html_files::{Bundle, MOST_ASSETS, Upload};
use agentic_html_store::{Id, SessionId, VersionNo};
use futures_util::FutureExt;

use super::{bundle::plain_path, with_uploads};
use crate::{Call, Error, Limit, Made, Result, Sessions, actor::Turn, versions::NextVersion};

#[derive(Default)]
pub struct AssetChanges {
    pub uploads: Vec<Upload>,
    pub removals: Vec<String>,
    /// The head that they were worked out against, if it matters.
    pub expected: Option<Id<VersionNo>>,
    /// The caller may change the page past the gate.
    pub by_author: bool,
}

impl AssetChanges {
    fn apply(self, mut bundle: Bundle, limit: Limit) -> Result<Bundle> {
        let manifest = Arc::make_mut(&mut bundle.manifest);
        for path in self.removals.iter().map(|path| plain_path(path)) {
            manifest.authored.remove(path);
            if manifest.assets.remove(path).is_some() {
                manifest.removed.insert(path.to_owned());
            }
        }
        while manifest.removed.len() > MOST_ASSETS {
            manifest.removed.pop_first();
        }
        for Upload { path, offset, .. } in &self.uploads {
            let path = plain_path(path);
            manifest.removed.remove(path);
            if !self.by_author {
                manifest.authored.remove(path);
            } else if *offset == 0 {
                manifest.authored.insert(path.to_owned());
            }
        }
        with_uploads(bundle, self.uploads, limit)
    }
}

impl Sessions {
    /// Makes a new head of the same page with these assets.
    pub async fn put_assets(
        &self,
        call: &Call,
        session: SessionId,
        changes: AssetChanges,
    ) -> Result<Id<VersionNo>> {
        Ok(self.change(call, session, |turn| turn.put_assets(changes).boxed()).await?.version)
    }
}

impl Turn<'_> {
    async fn put_assets(mut self, changes: AssetChanges) -> Result<Made> {
        if self.state.record.file.is_some() {
            return Err(Error::invalid(
                "session_id",
                "follows a file, whose assets are read from its folder",
            ));
        }
        if let Some(earlier) = self.catch_up().await? {
            return Ok(earlier);
        }
        self.check_lock()?;
        if let Some(expected) = changes.expected {
            self.check_version(expected)?;
            self.check_head(expected)?;
        }
        let (head, limit) = (self.head().await?, self.node().limits.of_assets());
        let bundle = head.bundle();
        let bundle = self.node().compute(move || changes.apply(bundle, limit)).await??;
        self.make(NextVersion::of_assets(head, bundle), ()).await
    }
}
