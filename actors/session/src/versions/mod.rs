//! The version chain, and the one way onto it.

mod assets;
mod fork;
mod history;
mod patch;
mod revert;
mod whole;

use std::{collections::BTreeMap, mem, sync::Arc};

use agentic_html_engine::{Document, Edit, EditKind};
use agentic_html_files::{Bundle, FileWrite};
use agentic_html_store::{
    Author, Hash, Id, Metadata, NewVersion, NoteNo, Origin, Run, Timestamp, Version, VersionNo, Write,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::json;

pub use self::{
    history::History,
    patch::{Batch, FailedPatch, NotedPatch, Preview, Report},
};
use crate::{Address, Error, Page, Result, actor::Turn, assets::store_bundle, events::EventKind};

pub(crate) const FIRST: VersionNo = VersionNo(1);

/// A committed version, with what its command has to say about it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Made<T = ()> {
    pub version: Id<VersionNo>,
    pub write_back: WriteBack,
    pub report: T,
}

/// What became of the session's file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WriteBack {
    Written,
    Skipped,
    /// Someone saved the file at that moment, and their edit was kept.
    Conflict,
    /// Someone saved the file at that moment, and a later head has both changes.
    Merged,
    /// It failed for this reason, and will be tried again.
    Pending(String),
}

/// A version of a chain without forks, so that its parent is the one before it.
pub(crate) fn linear_version(
    number: VersionNo,
    origin: Origin,
    author: Author,
    now: Timestamp,
    bytes: &[u8],
) -> Version {
    Version {
        number,
        parent: (number > FIRST).then(|| VersionNo(number.0 - 1)),
        generation: number.0 - 1,
        fork: false,
        origin,
        author,
        run: None,
        created_at: now,
        size: bytes.len() as u64,
        hash: Hash::of(bytes),
        assets: None,
        notes: BTreeMap::new(),
        metadata: None,
    }
}

/// A version in the making.
pub(crate) struct NextVersion {
    pub(crate) parent: Arc<Page>,
    pub(crate) document: Arc<Document>,
    pub(crate) edit: Edit,
    pub(crate) origin: Origin,
    pub(crate) fork: bool,
    /// The note that each patch named.
    pub(crate) notes: BTreeMap<usize, NoteNo>,
    pub(crate) metadata: Option<Metadata>,
    /// By default the parent's, with whatever local files the new page adds.
    pub(crate) assets: Option<Bundle>,
    /// What gives the assets on disk the bytes that `assets` lists.
    pub(crate) asset_writes: Vec<FileWrite>,
    /// By default the caller.
    pub(crate) author: Option<Author>,
    /// An earlier version with these very bytes, whose placements hold again.
    pub(crate) copy_of: Option<VersionNo>,
}

impl NextVersion {
    pub(crate) fn new(parent: Arc<Page>, document: Arc<Document>, edit: Edit, origin: Origin) -> Self {
        Self {
            parent,
            document,
            edit,
            origin,
            fork: false,
            notes: BTreeMap::new(),
            metadata: None,
            assets: None,
            asset_writes: Vec::new(),
            author: None,
            copy_of: None,
        }
    }

    /// The same page with other assets.
    pub(crate) fn of_assets(head: Arc<Page>, assets: Bundle) -> Self {
        let (document, edit) = (head.document.clone(), Edit { kind: EditKind::Patched, splices: Vec::new() });
        Self { assets: Some(assets), ..Self::new(head, document, edit, Origin::Assets) }
    }
}

impl Turn<'_> {
    pub(crate) fn check_version(&self, id: Id<VersionNo>) -> Result<()> {
        let exists = id.session == self.key().session && self.state.has_version(id.part);
        if exists { Ok(()) } else { Err(id.not_found()) }
    }

    fn next_version(&self) -> VersionNo {
        VersionNo(self.state.record.counts.versions + 1)
    }

    pub(crate) fn check_head(&self, id: Id<VersionNo>) -> Result<()> {
        let latest = self.id(self.state.record.head);
        if id == latest { Ok(()) } else { Err(Error::Stale { latest }) }
    }

    /// Catches up with the file. Then, if this very call made the head, returns the reply it had.
    pub(crate) async fn catch_up<T: DeserializeOwned>(&mut self) -> Result<Option<Made<T>>> {
        self.look_at_file().await?;
        if self.call.idempotency_key.is_some()
            || self.state.record.head_request != Some(self.call.fingerprint)
        {
            return Ok(None);
        }
        let reply = self.node().store.head_reply(self.key()).await?;
        // A reply in another release's shape is only a repeat that goes unrecognised.
        Ok(reply.and_then(|reply| serde_json::from_str(&reply).ok()))
    }

    /// Checks that the caller may build on `base` now. `Some` is the reply to a repeated call.
    pub(crate) async fn admit<T: DeserializeOwned>(
        &mut self,
        base: Id<VersionNo>,
        fork: bool,
    ) -> Result<Option<Made<T>>> {
        if fork {
            return self.check_lock().map(|()| None);
        }
        let earlier = self.catch_up().await?;
        if earlier.is_none() {
            self.check_lock()?;
            self.check_head(base)?;
        }
        Ok(earlier)
    }

    /// Commits the caller's change and writes it to the files.
    ///
    /// The new files are staged first, so a read-only file or a full disk refuses the whole change.
    pub(crate) async fn make<T: Serialize>(&mut self, mut change: NextVersion, report: T) -> Result<Made<T>> {
        let asset_writes = mem::take(&mut change.asset_writes);
        let page = self.stage_version(change).await?;
        let is_head = !page.version.fork;
        let staged = if is_head { self.stage_files(&page, asset_writes).await? } else { None };
        let write_back = if staged.is_some() { WriteBack::Written } else { WriteBack::Skipped };
        let made = Made { version: page.id, write_back, report };
        if is_head {
            self.state.record.head_request = Some(self.call.fingerprint);
            self.write(Write::HeadReply(serde_json::to_string(&made)?));
        }
        self.renew_run();

        let mut made = self.reply(made).await?;
        if let Some(staged) = staged {
            made.write_back = self.write_back(page, staged).await;
            if made.write_back != WriteBack::Written
                && let Err(error) = self.amend_reply(&made).await
            {
                tracing::warn!(%error, "a retry of this call will be told that the file was written");
            }
        }
        Ok(made)
    }

    async fn amend_reply(&mut self, reply: &impl Serialize) -> Result<()> {
        // What the failed write had staged is not ours to commit.
        self.start_afresh();
        self.write(Write::HeadReply(serde_json::to_string(reply)?));
        if let Some((key, receipt)) = self.call.receipt(reply, self.now)? {
            self.write(Write::AmendReceipt(key, receipt));
        }
        self.commit().await
    }

    /// Stages a version with its assets, its notes' new places and its event.
    pub(crate) async fn stage_version(&mut self, mut change: NextVersion) -> Result<Arc<Page>> {
        let bundle = match change.assets.take() {
            Some(bundle) => bundle,
            None => self.assets_for(&change).await?,
        };
        let (assets, assets_hash) = store_bundle(bundle, Some(&change.parent), |write| self.write(write))?;
        let is_authors_own = change.origin == Origin::OutsideEdit || change.author.is_some();
        let run = self.own_run().filter(|_| !is_authors_own).map(|run| run.number);
        let may_bring_back = !change.fork && !matches!(change.origin, Origin::Patch | Origin::Assets);
        let revived = if may_bring_back { self.revive_orphans(&change.document).await? } else { Vec::new() };
        let author = change.author.take().unwrap_or_else(|| self.call.principal.author.clone());

        let (number, created_at) = (self.next_version(), self.now);
        let (state, document) = (self.state.clone(), change.document.clone());
        let seal = move || {
            let version = Version {
                number,
                parent: Some(change.parent.version.number),
                generation: change.parent.version.generation + 1,
                fork: change.fork,
                origin: change.origin,
                author,
                run,
                created_at,
                size: change.document.bytes().len() as u64,
                hash: Hash::of(change.document.bytes()),
                assets: assets_hash,
                notes: change.notes.clone(),
                metadata: change.metadata.take(),
            };
            let (before, after) = (change.parent.document.bytes(), change.document.bytes());
            let packed = NewVersion::pack(version.clone(), after, Some((before, &change.edit)));
            packed.map(|packed| (version, packed, crate::notes::carry_all(&state, &change)))
        };
        let (version, packed, placements) = self.node().cores.run(document.bytes().len(), seal).await??;
        self.write(Write::Version(packed));
        // What was carried is surer than what was found again, so it is placed last.
        for (note, placement) in revived.into_iter().chain(placements) {
            self.place_note(note, version.number, placement);
        }
        self.state.record.counts.versions = version.number.0;
        self.link(&version);

        let page = Arc::new(Page { id: self.id(version.number), version, document, assets });
        self.cache_on_commit(page.clone());
        Ok(page)
    }

    fn link(&mut self, version: &Version) {
        let (kind, what) = match version.origin {
            Origin::Patch => (EventKind::VersionCommitted, "a patch"),
            Origin::Rewrite => (EventKind::VersionCommitted, "a rewrite"),
            Origin::Revert => (EventKind::VersionCommitted, "undoing a note"),
            Origin::Checkout => (EventKind::VersionChanged, "going back"),
            Origin::Opened | Origin::OutsideEdit => (EventKind::VersionChanged, "the author's own edit"),
            Origin::Assets => (EventKind::VersionChanged, "changed assets"),
            Origin::Drawing | Origin::Undo | Origin::Redo => (EventKind::VersionCommitted, "drawing"),
        };
        let event = self.log(kind, format!("v{} was made by {what}", version.number));
        (event.version, event.run) = (Some(version.number), version.run);
        event.detail = Some(json!({ "head": !version.fork, "origin": version.origin }));

        if version.fork {
            Arc::make_mut(&mut self.state.forks).insert(version.number);
            return;
        }
        self.state.record.head = version.number;
        self.state.record.head_request = None;
        self.mark_patched(version);
        match self.state.run.clone() {
            Some(run) if version.run.is_some() => {
                self.put_run(Run { last_version: Some(version.number), ..run });
            }
            Some(run) => self.put_run(Run { base_stale: true, ..run }),
            None => {}
        }
    }
}
