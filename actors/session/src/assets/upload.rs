//! Assets that a caller sends, for a page that has no file.

use agentic_html_files::Upload;
use agentic_html_store::{Id, SessionId, VersionNo};
use futures_util::FutureExt;

use super::with_uploads;
use crate::{Call, Error, Made, Result, Sessions, actor::Turn, versions::Change};

impl Sessions {
    /// Makes a new head of the same page with these assets.
    pub async fn put_assets(
        &self,
        call: &Call,
        session: SessionId,
        uploads: Vec<Upload>,
    ) -> Result<Id<VersionNo>> {
        Ok(self.change(call, session, |turn| turn.put_assets(uploads).boxed()).await?.version)
    }
}

impl Turn<'_> {
    async fn put_assets(mut self, uploads: Vec<Upload>) -> Result<Made> {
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
        let (head, limit) = (self.head().await?, self.node().limits.of_assets());
        let bundle = head.bundle();
        let bundle = self.node().compute(move || with_uploads(bundle, uploads, limit)).await??;
        self.make(Change::of_assets(head, bundle), ()).await
    }
}
