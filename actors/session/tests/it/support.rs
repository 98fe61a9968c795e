use std::{
    fs,
    ops::Deref,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

pub(crate) use agentic_html_engine::{Action, Patch};
pub(crate) use agentic_html_model::{
    Author, Hash, Id, NoteNo, NoteState, Origin, Outcome, RunNo, SessionId, SessionKey, TenantId, VersionNo,
};
pub(crate) use agentic_html_session::{
    edits::*,
    notes::*,
    open::*,
    runs::{Finish, NewRun, NewStep, Started},
    site::*,
    versions::*,
    *,
};
use agentic_html_store::{InProcess, SqlStore, Store};
use tempfile::TempDir;

pub(crate) const PAGE: &str =
    "<!doctype html>\n<h1>Ship</h1>\n<ul><li>Basic: 5 seats</li><li>Plus: 5 seats</li></ul>\n";

pub(crate) type VersionId = Id<VersionNo>;

/// Passes if the result is this kind of refusal.
macro_rules! assert_refused {
    ($result:expr, $refusal:pat $(if $guard:expr)?) => {
        match $result {
            Err($refusal) $(if $guard)? => {}
            Err(other) => panic!("refused for another reason: {other:?}"),
            Ok(_) => panic!("accepted"),
        }
    };
}
pub(crate) use assert_refused;

/// A node on a real database, in a project of its own.
pub(crate) struct Server {
    sessions: Sessions,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) project: PathBuf,
    folder: TempDir,
}

impl Deref for Server {
    type Target = Sessions;

    fn deref(&self) -> &Sessions {
        &self.sessions
    }
}

pub(crate) fn call_by(id: &str, standing: Standing) -> Call {
    Call::new(TenantId::local(), Principal { author: Author { id: id.into(), name: id.into() }, standing })
}

pub(crate) fn agent() -> Call {
    call_by("agent", Standing::Agent)
}

pub(crate) fn reviewer() -> Call {
    call_by("reviewer", Standing::Reviewer)
}

pub(crate) fn key_of(version: VersionId) -> SessionKey {
    SessionKey { tenant: TenantId::local(), session: version.session }
}

pub(crate) fn patch(selector: &str, action: Action, content: &str) -> NotedPatch {
    NotedPatch::new(Patch { content: Some(content.into()), ..Patch::new(selector, action) })
}

pub(crate) fn at(path: &str, patch: NotedPatch) -> NotedPatch {
    NotedPatch { path: Some(path.into()), ..patch }
}

pub(crate) fn set_text(selector: &str, text: &str) -> NotedPatch {
    patch(selector, Action::SetText, text)
}

pub(crate) fn answering(note: Id<NoteNo>, patch: NotedPatch) -> NotedPatch {
    NotedPatch { note: Some(note.to_string()), ..patch }
}

pub(crate) fn batch(base: VersionId, patches: impl Into<Vec<NotedPatch>>) -> Batch {
    Batch::new(base, patches.into())
}

pub(crate) fn note_on(selector: &str) -> NoteInput {
    let anchor = Some(AnchorInput { selector: Some(selector.into()), ..Default::default() });
    NoteInput { anchor, comment: format!("About {selector}"), ..Default::default() }
}

pub(crate) fn new_run(base: VersionId) -> NewRun {
    NewRun { base, ttl_seconds: 600, exclusive: false, label: None }
}

pub(crate) fn ending(outcome: Outcome) -> Finish {
    Finish { outcome, output: None, failure: None }
}

pub(crate) fn file(path: impl AsRef<Path>) -> FileSource {
    FileSource {
        path: path.as_ref().into(),
        terms: Terms { watch: Some(false), ..Terms::default() },
        may_leave_project: false,
    }
}

pub(crate) fn on_terms(path: impl AsRef<Path>, terms: Terms) -> FileSource {
    FileSource { terms, ..file(path) }
}

pub(crate) async fn shown(resource: Resource) -> Option<String> {
    Some(match resource {
        Resource::Page(page) => page.path,
        Resource::Folder => "a folder".into(),
        Resource::File(file) => {
            let all = 0..file.size;
            String::from_utf8(file.read(all).await.unwrap()).unwrap()
        }
    })
}

/// Only a hang runs the time out.
pub(crate) async fn eventually(mut is_so: impl AsyncFnMut() -> bool) {
    let poll = async {
        while !is_so().await {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), poll).await.expect("it never came to be so");
}

impl Server {
    pub(crate) async fn start() -> Self {
        Self::start_in(tempfile::tempdir().unwrap(), Limits::default()).await
    }

    pub(crate) async fn start_in(folder: TempDir, limits: Limits) -> Self {
        let project = folder.path().canonicalize().unwrap().join("project");
        fs::create_dir_all(&project).unwrap();
        let store = Arc::new(SqlStore::open_sqlite(&folder.path().join("test.db")).unwrap());
        let leases = Arc::new(InProcess::default());
        let renderer = Arc::new(agentic_html_browser::Renderer::new(Default::default()));
        Self {
            sessions: Sessions::start(
                store.clone(),
                leases,
                project.clone(),
                folder.path(),
                limits,
                renderer,
                None,
            )
            .await
            .unwrap(),
            store,
            project,
            folder,
        }
    }

    /// Keeps nothing but the disk.
    pub(crate) async fn shut_down(self) -> TempDir {
        self.stop().await;
        self.folder
    }

    pub(crate) async fn restart(self) -> Self {
        Self::start_in(self.shut_down().await, Limits::default()).await
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.project.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.project.join(name)).unwrap()
    }

    pub(crate) async fn try_open(&self, source: Source) -> Result<Opened> {
        open::open(&self.new_session(&agent()), &self.wakeups, Open { source, name: None, port: None }).await
    }

    pub(crate) async fn upload(&self, html: impl AsRef<[u8]>) -> VersionId {
        self.try_open(Source::Upload(Uploaded::page(html.as_ref().into()))).await.unwrap().head
    }

    pub(crate) async fn open_file(&self, source: FileSource) -> VersionId {
        self.try_open(Source::File(source)).await.unwrap().head
    }

    pub(crate) async fn edit(&self, base: VersionId, patch: NotedPatch) -> VersionId {
        self.apply(&agent(), batch(base, [patch])).await.unwrap().version
    }

    pub(crate) async fn head(&self, any: VersionId) -> VersionId {
        runs::branch(&self.session(&agent(), any)).await.unwrap().head
    }

    pub(crate) async fn snapshot(&self, version: VersionId) -> Arc<Snapshot> {
        self.session(&agent(), version).snapshot(version).await.unwrap()
    }

    pub(crate) async fn page(&self, call: &Call, version: VersionId) -> Result<Page> {
        site::page(&self.session(call, version), version, None, None).await
    }

    pub(crate) async fn rewrite(&self, call: &Call, parent: VersionId, html: &str) -> Result<Made> {
        let rewrite = Rewrite { parent, path: None, html: html.into(), metadata: None, fork: false };
        versions::create(&self.session(call, parent), rewrite).await
    }

    pub(crate) async fn text(&self, version: VersionId) -> String {
        let snapshot = self.snapshot(version).await;
        String::from_utf8(
            self.session(&agent(), version).read(&snapshot, &snapshot.entry).await.unwrap().to_vec(),
        )
        .unwrap()
    }

    pub(crate) async fn apply(&self, call: &Call, batch: Batch) -> Result<Made<Report>> {
        edits::apply(&self.session(call, batch.base), &self.renderer, batch).await
    }

    pub(crate) async fn checkout(&self, call: &Call, target: VersionId, keep_notes: bool) -> Result<Made> {
        versions::checkout(&self.session(call, target), target, keep_notes).await
    }

    pub(crate) async fn revert(&self, call: &Call, note: Id<NoteNo>) -> Result<Made<Report>> {
        edits::revert(&self.session(call, note), note).await
    }

    pub(crate) async fn submit(
        &self,
        call: &Call,
        version: VersionId,
        inputs: Vec<NoteInput>,
    ) -> Result<Sent> {
        notes::submit(&self.session(call, version), None, version, inputs).await
    }

    pub(crate) async fn wait(
        &self,
        call: &Call,
        session: SessionId,
        after_seq: Option<u64>,
        timeout: Duration,
    ) -> Result<Waited> {
        notes::wait(&self.session(call, session), &self.wakeups, &self.audience, after_seq, timeout).await
    }

    /// What a frame that goes to `url` gets: a page's path, or a file's content.
    pub(crate) async fn visit(&self, any: VersionId, requester: Requester, url: &str) -> Option<String> {
        let asked = Asked { requester, version: None, url, is_navigation: true };
        shown(resource(&self.internal(&key_of(any)), asked).await.unwrap()?).await
    }

    pub(crate) async fn send(&self, version: VersionId, selector: &str) -> Id<NoteNo> {
        self.submit(&reviewer(), version, vec![note_on(selector)]).await.unwrap().notes[0]
    }

    /// A note as it stands in the head.
    pub(crate) async fn note(&self, id: Id<NoteNo>) -> PlacedNote {
        let head = runs::branch(&self.session(&agent(), id)).await.unwrap().head;
        let notes = notes::list(&self.session(&agent(), head), head, true).await.unwrap().notes;
        notes.into_iter().find(|placed| placed.note.number == id.part).unwrap()
    }

    pub(crate) async fn act(&self, call: &Call, id: Id<NoteNo>, action: NoteAction) -> NoteState {
        notes::act(&self.session(call, id), id, action).await.unwrap().note.state.clone()
    }

    pub(crate) async fn begin(&self, base: VersionId) -> Id<RunNo> {
        runs::start(&self.session(&agent(), base), new_run(base)).await.unwrap().run
    }

    pub(crate) async fn event_kinds(&self, session: SessionId) -> Vec<String> {
        let page = events::page(&*self.store, &TenantId::local(), Some(session), 0, 1000).await.unwrap();
        page.events.into_iter().map(|logged| logged.event.kind.spelled().0).collect()
    }
}
