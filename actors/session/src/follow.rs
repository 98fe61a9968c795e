//! From one page's review to that of a page which it links to.

use std::path::PathBuf;

use agentic_html_store::SessionId;

use crate::{Call, FileError, FileSource, Open, Opened, Result, Sessions, Site, Source, Terms};

impl Sessions {
    /// A reviewer gets only where the page's own source leads, and never into a review that was
    /// closed. A page that has no session yet gets one on the same terms.
    pub async fn follow_link(&self, call: &Call, from: SessionId, url_path: String) -> Result<Opened> {
        let record = self.record(call, from).await?;
        let missing = {
            let path = PathBuf::from(&url_path);
            move || FileError::Missing(path.clone())
        };
        let file = record.file.ok_or_else(&missing)?;
        let head = self.page(call, from.id(record.head)).await?;
        let site = Site::of(&self.node.project, &file);
        let linked = move || site.linked_page(&url_path).filter(|_| site.has_link(&head.document, &url_path));
        let path = self.compute(linked).await?.ok_or_else(&missing)?;

        let stored = path.strip_prefix(&self.node.project).unwrap_or(&path).to_string_lossy();
        if let Some(session) = self.node.store.session_of_file(&call.tenant, &stored).await? {
            let known = self.record(call, session).await?;
            let review = known.review.ok_or_else(missing)?;
            return Ok(Opened { head: session.id(known.head), review, warnings: Vec::new() });
        }
        let terms = Terms {
            root: file.root.map(Into::into),
            watch: Some(file.watch),
            write_back: Some(file.write_back),
        };
        // The site has confined it already.
        let source = Source::File(FileSource { path, terms, may_leave_project: true });
        self.open(call, Open { source, name: None, port: record.review.and_then(|review| review.port) }).await
    }
}
