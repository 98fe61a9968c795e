//! Changes that replace the whole page.

use std::sync::Arc;

use agentic_html_engine::{Document, Edit, ParseError};
use agentic_html_store::{Id, Metadata, Origin, VersionNo};
use futures_util::FutureExt;

use super::{Made, NextVersion, WriteBack};
use crate::{Call, Error, Page, Result, Sessions, actor::Turn, node::Node};

impl Sessions {
    /// An agent's rewrite, which the gate judges against its parent.
    pub async fn create_version(
        &self,
        call: &Call,
        parent: Id<VersionNo>,
        html: String,
        metadata: Option<Metadata>,
        fork: bool,
    ) -> Result<Made> {
        for text in metadata.iter().flat_map(|metadata| [&metadata.agent, &metadata.prompt_summary]).flatten()
        {
            self.limits().check_text(text)?;
        }
        let create = async {
            let page = self.page(call, parent).await?;
            let gate = tracing::debug_span!("gate");
            let change = self
                .compute_over(page.size().max(html.len()), move || gate.in_scope(|| rewrite(page, &html)))
                .await?;
            let change = change.map(|change| NextVersion { metadata, fork, ..change });
            self.turn(call, parent, move |turn| turn.create_version(parent, change, fork).boxed()).await
        };
        self.once(call, create).await
    }

    /// Makes a copy of `target` the head.
    pub async fn checkout(&self, call: &Call, target: Id<VersionNo>, keep_notes: bool) -> Result<Made> {
        let checkout = async {
            let page = self.page(call, target).await?;
            self.turn(call, target, move |turn| turn.checkout(page, keep_notes).boxed()).await
        };
        self.once(call, checkout).await
    }

    /// The author's own edit. Like a save of the file, it passes both the gate and the lock.
    pub async fn sync_source(&self, call: &Call, expected: Id<VersionNo>, bytes: Arc<[u8]>) -> Result<Made> {
        let sync = async {
            let document = self.node.parse(bytes).await?;
            self.turn(call, expected, move |turn| turn.sync_source(expected, document).boxed()).await
        };
        self.once(call, sync).await
    }
}

fn rewrite(parent: Arc<Page>, html: &str) -> Result<NextVersion> {
    if html.trim().is_empty() {
        return Err(ParseError::Empty.into());
    }
    let candidate = parent.document.rewrite(parent.document.encode_rewrite(html).into());
    match candidate.document {
        Ok(document) if candidate.gate.ok() => {
            Ok(NextVersion::new(parent, Arc::new(document), candidate.edit, Origin::Rewrite))
        }
        Err(limit @ ParseError::TooLarge { .. }) => Err(limit.into()),
        _ => Err(Error::GateFailed { gate: candidate.gate, failures: Vec::new() }),
    }
}

impl Node {
    /// The change from `parent` to a page that came with no account of what was done.
    pub(crate) async fn replacement(
        &self,
        parent: Arc<Page>,
        document: Arc<Document>,
        origin: Origin,
    ) -> Result<NextVersion> {
        self.cores
            .run(parent.size().max(document.bytes().len()), move || {
                let edit = Edit::between(parent.document.bytes(), document.bytes());
                NextVersion::new(parent, document, edit, origin)
            })
            .await
    }
}

impl Turn<'_> {
    async fn create_version(
        mut self,
        parent: Id<VersionNo>,
        change: Result<NextVersion>,
        fork: bool,
    ) -> Result<Made> {
        if let Some(earlier) = self.admit(parent, fork).await? {
            return Ok(earlier);
        }
        match change {
            Ok(change) => self.make(change, ()).await,
            Err(refusal) => Err(self.log_refusal(parent, refusal).await),
        }
    }

    async fn checkout(mut self, target: Arc<Page>, keep_notes: bool) -> Result<Made> {
        if let Some(earlier) = self.catch_up().await? {
            return Ok(earlier);
        }
        self.check_lock()?;
        let target = self.under_present_root(target);
        self.look_at_assets().await?;
        self.check_guest_may_bring_back("version_id", &target.document, &target.assets).await?;
        let (assets, asset_writes) = match self.state.record.file.clone() {
            None => (Some(target.bundle()), Vec::new()),
            // Nothing is written, so the page goes on with the assets that are on disk.
            Some(file) if !file.write_back => (None, Vec::new()),
            Some(file) => {
                let writes = self.writes_to_restore(&file, &target).await?;
                let scan = self.node().scan_additions(&file, target.document.clone(), target.assets.clone());
                (Some(scan.await?.bundle), writes)
            }
        };
        let change =
            self.node().replacement(self.head().await?, target.document.clone(), Origin::Checkout).await?;
        if keep_notes {
            self.reopen_notes_patched(|version| version > target.version.number);
        } else {
            self.drop_pending_notes();
        }
        self.make(NextVersion { assets, asset_writes, copy_of: Some(target.version.number), ..change }, ())
            .await
    }

    async fn sync_source(mut self, expected: Id<VersionNo>, document: Arc<Document>) -> Result<Made> {
        self.check_version(expected)?;
        if let Some(earlier) = self.catch_up().await? {
            return Ok(earlier);
        }
        self.check_head(expected)?;
        let head = self.head().await?;
        if head.document.bytes() == document.bytes() {
            return self.reply(Made { version: expected, write_back: WriteBack::Skipped, report: () }).await;
        }
        let change = self.outside_edit(head, document).await?;
        self.make(change, ()).await
    }
}
