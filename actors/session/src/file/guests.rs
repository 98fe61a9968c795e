//! Keeps a guest from reaching a file by bringing back a page that once used it.

use std::sync::Arc;

use agentic_html_engine::Document;
use agentic_html_files::{Bundle, OnDisk, References};
use agentic_html_store::Manifest;

use crate::{Error, Result, actor::Turn};

impl Turn<'_> {
    /// Refuses a guest if `document` uses a file whose bytes are neither the head's nor those in `earlier`.
    ///
    /// The file has left the review and changed since. It would be overwritten, or taken into a version
    /// for every guest to read. The head must have caught up with the assets on disk.
    pub(crate) async fn check_guest_may_bring_back(
        &self,
        parameter: &str,
        document: &Arc<Document>,
        earlier: &Manifest,
    ) -> Result<()> {
        let Some(file) = self.state.record.file.clone().filter(|_| self.call.is_guest) else { return Ok(()) };
        let (head, limits) = (self.head().await?, self.node().limits.of_files());
        let (copy, document) = (self.working_copy(&file), document.clone());
        let site = copy.clone();
        let mut references =
            self.node().compute(move || References::of(site.site(), &document, limits.page)).await?;
        while let Some(reference) = references.next() {
            let known = [earlier, &*head.assets].map(|manifest| manifest.assets.get(&reference.path));
            let stored = match known[0].filter(|_| reference.may_lead_on()) {
                Some(asset) => self.node().asset_content(self.key(), asset, 0..asset.size).await?,
                None => Vec::new(),
            };
            let (copy, is_shared) = (copy.clone(), self.state.record.runtime_files.contains(&reference.path));
            let follow = move || {
                references.follow(&reference, &stored);
                let on_disk = copy.asset(&reference.path, limits.asset_bytes).map(|found| {
                    let Some(OnDisk::Bytes(bytes)) = found else { return None };
                    references.follow(&reference, &bytes);
                    Some(Bundle::asset_of(&bytes))
                });
                (references, on_disk)
            };
            let on_disk;
            (references, on_disk) = self.node().compute(follow).await?;
            if on_disk?.is_some_and(|asset| !is_shared && !known.contains(&Some(&asset))) {
                let fault = "would bring back a file that has changed since it left this review. Ask the page's owner to do it";
                return Err(Error::invalid(parameter, fault));
            }
        }
        Ok(())
    }
}
