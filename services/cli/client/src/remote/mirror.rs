//! Carries out a working copy's plans, to keep it level with its hosted session.
//!
//! Each step is recorded after it is done and can be done again, so a process may end anywhere.

use std::time::SystemTime;

use agentic_html_catalog::{ApiError, typed_to_json};
use agentic_html_files::model::Hash;
use agentic_html_files::{Conflict, FileError, FileId, Outcome, Plan, Site, Upstream, WorkingCopy};
use agentic_html_proto::v1::{ErrorCode, WriteBack, WriteBackStatus};
use serde_json::Value as Json;

use super::{
    hosted::Hosted,
    link::{Link, Scanned},
    memory::Memory,
    sources::Ledger,
};
use crate::{failure::Failure, lock::Lock, project::Project};

/// Of meeting a save or a new head on the way, and planning again.
const ATTEMPTS: usize = 4;

pub(super) struct Mirror<'a> {
    pub(super) project: &'a Project,
    pub(super) memory: &'a Memory,
    pub(super) hosted: Hosted<'a>,
}

/// What makes it worth calling the server.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum When {
    Edited,
    EitherChanged,
}

/// How far it came.
#[derive(Default)]
pub(super) struct Levelled {
    /// The new head that the files were given.
    pulled: Option<String>,
    has_sent_edit: bool,
    /// The head to which the files' side was added.
    built_on: Option<String>,
    /// The head, if it is level with the files now and was not before.
    head: Option<String>,
    warnings: Vec<String>,
    pub(super) failure: Option<Failure>,
}

impl Levelled {
    pub(super) fn into_warnings(self) -> impl Iterator<Item = String> {
        self.warnings.into_iter().chain(self.failure.map(|failure| failure.message().to_owned()))
    }

    /// The head before and after, if the session gained files and none of its own was edited.
    pub(super) fn additions(&self) -> Option<(String, String)> {
        self.built_on.clone().zip(self.head.clone()).filter(|(old, new)| old != new && !self.has_sent_edit)
    }

    /// Corrects the reply to a change, since the server knows of no file.
    pub(super) fn amend(&mut self, data: &mut Json) {
        let Some(pulled) = &self.pulled else {
            if let Some(failure) = self.failure.take() {
                let status = if failure.code() == "SOURCE_CONFLICT" {
                    WriteBackStatus::Conflict
                } else {
                    WriteBackStatus::Pending
                };
                set_write_back(data, status, Some(failure.message()));
            }
            return;
        };
        if self.has_sent_edit {
            let message =
                "A file was saved at that moment. The files and the latest version hold both changes.";
            return set_write_back(data, WriteBackStatus::Merged, Some(message));
        }
        set_write_back(data, WriteBackStatus::Written, None);
        // The assets that the change brought in made a later version, on which the next change must build.
        if let (Some(head), Some(fields)) = (&self.head, data.as_object_mut()) {
            fields.values_mut().filter(|id| *id == pulled).for_each(|id| *id = head.as_str().into());
        }
    }
}

fn set_write_back(data: &mut Json, status: WriteBackStatus, message: Option<&str>) {
    data["write_back"] =
        typed_to_json(&WriteBack { status: status.into(), message: message.map(Into::into) });
}

impl Mirror<'_> {
    async fn lock(&self) -> Result<Lock, Failure> {
        self.memory.lock(&self.hosted.session.to_string()).await
    }

    pub(super) fn link(&self) -> Result<Link, Failure> {
        self.memory.link(self.hosted.session)
    }

    pub(super) fn keep(&self, link: &Link) -> Result<(), Failure> {
        self.memory.keep(self.hosted.session, link)
    }

    pub(super) async fn edit_link(&self, edit: impl FnOnce(&mut Link)) -> Result<Link, Failure> {
        let _alone = self.lock().await?;
        let mut link = self.link()?;
        edit(&mut link);
        self.keep(&link).map(|()| link)
    }

    pub(super) async fn with_ledger<T>(
        &self,
        work: impl FnOnce(Ledger, &Link, &Site) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let (_alone, link) = (self.lock().await?, self.link()?);
        work(self.memory.ledger(self.hosted.session), &link, &link.base.site(&self.project.root))
    }

    /// The session has moved on from the files, and the page is still there to be written.
    pub(super) async fn has_edits_to_write(&self) -> Result<bool, Failure> {
        // A link that cannot be read leads to no file.
        let Ok(Link { base, version_id, .. }) = self.link() else { return Ok(false) };
        let is_written = base.file.write_back && self.project.root.join(&base.file.path).exists();
        Ok(is_written && self.hosted.head().await? != version_id)
    }

    /// Gives the files what the session has gained, and the session what the files have.
    pub(super) async fn level(&self, when: When) -> Levelled {
        let mut levelled = Levelled::default();
        levelled.failure = self.try_level(when, &mut levelled).await.err();
        levelled
    }

    async fn try_level(&self, when: When, levelled: &mut Levelled) -> Result<(), Failure> {
        let (_alone, session) = (self.lock().await?, self.hosted.session);
        let (mut link, displaced) = (self.link()?, self.memory.displaced(session));
        let copy = link.base.working_copy(&self.project.root, session, displaced.clone());
        copy.roll_back()?;
        for late in displaced.sweep() {
            let recovered = copy.recover(late, |file, digest| link.base.get(file) == Some(digest));
            levelled
                .warnings
                .extend(recovered.err().map(|error| format!("An editor's late save is waiting. {error}")));
        }

        self.exchange(&copy, &mut link, when, levelled).await?;
        levelled.warnings.extend(self.memory.ledger(session).follow_undos(&link, &copy, &self.hosted).await?);
        Ok(())
    }

    async fn exchange(
        &self,
        copy: &WorkingCopy,
        link: &mut Link,
        when: When,
        levelled: &mut Levelled,
    ) -> Result<(), Failure> {
        let is_edited = !copy.page_has(link.base.file.disk_hash)
            || !link.scan.as_ref().is_some_and(|scan| scan.still_holds(copy.page().path()));
        if !is_edited && when == When::Edited {
            return Ok(());
        }
        for _ in 0..ATTEMPTS {
            let head = self.hosted.head().await?;
            if !is_edited && head == link.version_id && link.scan.is_some() {
                return Ok(());
            }
            match self.round(copy, link, head, levelled).await {
                Ok(true) => return Ok(()),
                Err(failure) if failure.code() != "BASE_VERSION_STALE" => return Err(failure),
                _ => {}
            }
        }
        Err(Failure::unavailable(
            "The files or the session kept changing while they were merged. Call again.",
        ))
    }

    /// `false` if it takes another.
    async fn round(
        &self,
        copy: &WorkingCopy,
        link: &mut Link,
        head: String,
        levelled: &mut Levelled,
    ) -> Result<bool, Failure> {
        let (listing, limits) = tokio::try_join!(self.hosted.list(&head), self.hosted.connection.limits())?;
        let (versions, read_at) =
            (Versions { mirror: self, base: &link.version_id, head: &head }, SystemTime::now());
        let plan =
            copy.reconcile(&link.base, self.memory.index(self.hosted.session), &listing, &versions, limits);
        let plan = plan.await.map_err(|fault| fault.at(&head))?;
        self.memory.keep_index(self.hosted.session, &plan.index);
        for (digest, bytes) in plan.unwritten() {
            self.memory.keep_base(self.hosted.session, digest, bytes)?;
        }
        // Nobody may come to finish it, so a write that fails is taken back.
        if copy.stage(plan.writes())?.apply().inspect_err(|_| drop(copy.roll_back()))? == Outcome::Declined {
            return Ok(false);
        }
        if link.base.file.write_back && head != link.version_id {
            levelled.pulled.get_or_insert(head.clone());
        }
        plan.record_writes(&mut link.base);
        link.scan = None;
        levelled.built_on = Some(head.clone());
        self.send(&plan, link, head).await?;
        levelled.has_sent_edit |= plan.sends_an_edit();
        if plan.makes_room() {
            return self.keep(link).map(|()| false);
        }
        levelled.head = Some(link.version_id.clone());
        levelled.warnings.extend(plan.warnings());
        link.scan = Scanned::of(copy.page().path(), plan.looked_at, read_at);
        self.keep(link)?;
        self.memory.drop_bases_except(self.hosted.session, link.base.digests());
        Ok(true)
    }

    async fn send(&self, plan: &Plan, link: &mut Link, mut head: String) -> Result<(), Failure> {
        // Files that are never written have their base in the older version until they are sent.
        if link.base.file.write_back {
            link.version_id.clone_from(&head);
        }
        if let Some(page) = plan.page_to_send() {
            self.keep(link)?;
            head = self.hosted.send_page(head, page).await.map_err(|refusal| match refusal.code() {
                "FORBIDDEN" => Failure::new(
                    ErrorCode::Forbidden,
                    format!("{} was edited here, and this key may not send that. Use a key made with --may-sync-source, or undo the edit.", link.base.file.path),
                ),
                _ => refusal,
            })?;
            plan.record_page_sent(&mut link.base);
            link.version_id.clone_from(&head);
        }
        let uploads = plan.assets_to_send();
        if !uploads.is_empty() || !plan.removals.is_empty() {
            self.keep(link)?;
            head = self.hosted.send_assets(head, &plan.removals, &uploads).await?;
        }
        plan.record_assets_sent(&mut link.base);
        link.version_id = head;
        Ok(())
    }
}

/// The two versions that a merge reads.
struct Versions<'a> {
    mirror: &'a Mirror<'a>,
    base: &'a str,
    head: &'a str,
}

impl Upstream for Versions<'_> {
    type Error = Fault;

    async fn head(&self, file: &FileId) -> Result<Vec<u8>, Fault> {
        self.mirror.hosted.download(self.head, file).await.map_err(Fault::Other)
    }

    async fn base(&self, file: &FileId, digest: Hash) -> Result<Option<Vec<u8>>, Fault> {
        let Mirror { memory, hosted, .. } = self.mirror;
        if let Some(kept) = memory.base(hosted.session, digest) {
            return Ok(Some(kept));
        }
        match hosted.download(self.base, file).await {
            Err(absent) if absent.details().parameter() == "asset" => Ok(None),
            downloaded => downloaded.map(Some).map_err(Fault::Other),
        }
    }
}

enum Fault {
    Conflict(Conflict),
    Other(Failure),
}

impl From<Conflict> for Fault {
    fn from(conflict: Conflict) -> Self {
        Self::Conflict(conflict)
    }
}

impl From<FileError> for Fault {
    fn from(error: FileError) -> Self {
        Self::Other(error.into())
    }
}

impl Fault {
    fn at(self, head: &str) -> Failure {
        let conflict = match self {
            Self::Conflict(conflict) => conflict,
            Self::Other(failure) => return failure,
        };
        let (read, overrule) = match &conflict.file {
            FileId::Entry => (String::new(), "sync_source"),
            FileId::Held(path) | FileId::Source(path) => (format!(" and the `asset` {path}"), "put_assets"),
        };
        let message = format!(
            "{conflict}, so neither was changed. Read the session's with export_version, giving {head}{read}. \
             Then make the file agree with it, or send the file as it should be with {overrule}."
        );
        let refusal = ApiError::new(ErrorCode::SourceConflict, message);
        refusal.with(|details| details.latest_version_id = Some(head.into())).into()
    }
}
