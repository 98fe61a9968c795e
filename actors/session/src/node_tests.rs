use std::{sync::Arc, time::Duration};

use agentic_html_browser::Renderer;
use agentic_html_model::{Id, SessionId, TenantId, VersionNo};
use agentic_html_store::{Epoch, InProcess, SqlStore, StoreError};
use futures_util::{FutureExt, future::join_all};
use tempfile::TempDir;

use crate::{
    actor::MAILBOX_SEATS,
    open::{Open, Source, Uploaded},
    runs::{self, NewRun},
    *,
};

async fn start() -> (Sessions, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let store = Arc::new(SqlStore::open_sqlite(&folder.path().join("test.db")).unwrap());
    let (leases, renderer) = (Arc::new(InProcess::default()), Arc::new(Renderer::new(Default::default())));
    let sessions = Sessions::start(
        store,
        leases,
        folder.path().into(),
        folder.path(),
        Limits::default(),
        renderer,
        None,
    );
    (sessions.await.unwrap(), folder)
}

fn call() -> Call {
    Call::internal(&TenantId::local())
}

async fn open(sessions: &Sessions) -> (Session, Id<VersionNo>) {
    let (session, source) =
        (sessions.new_session(&call()), Source::Upload(Uploaded::page(b"<p>Page"[..].into())));
    let head =
        open::open(&session, &sessions.wakeups, Open { source, name: None, port: None }).await.unwrap().head;
    (session, head)
}

fn new_run(base: Id<VersionNo>) -> NewRun {
    NewRun { base, ttl_seconds: 600, exclusive: false, label: None }
}

async fn until_no_actors(sessions: &Sessions) {
    while sessions.shared.directory.actors() > 0 {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

#[tokio::test]
async fn a_panicking_actor_comes_back_and_disturbs_no_other_session() {
    let (sessions, _folder) = start().await;
    let ((doomed, base), (bystander, head)) = (open(&sessions).await, open(&sessions).await);
    let run = runs::start(&doomed, new_run(base)).await.unwrap().run;
    runs::branch(&bystander).await.unwrap();
    let epoch = async || bystander.store().epoch(&bystander.key).await.unwrap();
    let epoch_before = epoch().await;

    for _ in 0..3 {
        let crash = doomed.decide::<()>(|turn| {
            turn.state.run = None;
            panic!("on purpose")
        });
        let (crashed, beside) = tokio::join!(crash, bystander.owned_state());
        assert!(matches!(crashed, Err(Error::Crashed)));
        assert_eq!(beside.unwrap().head(), head);
        assert_eq!(runs::branch(&doomed).await.unwrap().active_run, Some(run));
    }
    runs::cancel(&doomed, run).await.unwrap();
    assert_eq!(epoch().await, epoch_before, "the other session's actor was restarted");
}

#[tokio::test]
async fn the_only_node_owns_a_new_session_without_claiming_it() {
    let (sessions, _folder) = start().await;
    let (session, head) = open(&sessions).await;
    let published = sessions.shared.directory.published(&session.key).unwrap();
    assert_eq!(Some(&published.record), session.store().session(&session.key).await.unwrap().as_ref());
    runs::start(&session, new_run(head)).await.unwrap();
    assert_eq!(session.store().epoch(&session.key).await.unwrap(), Some(Epoch::CREATED));
}

#[tokio::test]
async fn an_idle_actor_stops_and_is_rebuilt_on_demand() {
    let (sessions, _folder) = start().await;
    let (session, head) = open(&sessions).await;
    let run = runs::start(&session, new_run(head)).await.unwrap().run;
    sessions.shared.directory.retire_idle(Duration::ZERO);
    until_no_actors(&sessions).await;

    assert_eq!(runs::branch(&session).await.unwrap().active_run, Some(run));
}

#[tokio::test(flavor = "multi_thread")]
async fn retiring_fails_no_call() {
    let (sessions, _folder) = start().await;
    let (session, head) = open(&sessions).await;
    for _ in 0..100 {
        sessions.shared.directory.retire_idle(Duration::ZERO);
        assert_eq!(session.owned_state().await.unwrap().head(), head);
    }
}

#[tokio::test]
async fn an_id_that_names_nothing_leaves_no_actor() {
    let (sessions, _folder) = start().await;
    let missing = runs::branch(&sessions.session(&call(), SessionId::random())).await;
    assert!(matches!(missing, Err(Error::NotFound { kind: Kind::Session, .. })));
    until_no_actors(&sessions).await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn a_full_mailbox_refuses_at_once_and_holds_up_no_read() {
    let (sessions, _folder) = start().await;
    let (session, head) = open(&sessions).await;
    session.owned_state().await.unwrap();
    let (release, released) = std::sync::mpsc::channel::<()>();
    let mut block =
        session.decide(move |_| tokio::task::block_in_place(|| released.recv()).or(Ok(()))).boxed();
    let mut queued = join_all((1..MAILBOX_SEATS).map(|_| Box::pin(session.decide(|_| Ok(()))))).boxed();
    assert!(futures_util::poll!(&mut block).is_pending());
    // `join_all` yields now and then, so one poll does not start them all.
    assert!(tokio::time::timeout(Duration::from_millis(200), &mut queued).await.is_err());

    assert!(matches!(session.decide(|_| Ok(())).await, Err(Error::Busy)));
    assert_eq!(runs::branch(&session).await.unwrap().head, head);
    assert!(notes::list(&session, head, true).await.unwrap().notes.is_empty());
    assert_eq!(site::page(&session, head, None, None).await.unwrap().document.text(), "<p>Page");
    release.send(()).unwrap();
    block.await.unwrap();
    assert!(queued.await.iter().all(Result::is_ok));
}

#[tokio::test]
async fn an_owner_that_was_fenced_off_writes_nothing_and_claims_again() {
    let (sessions, _folder) = start().await;
    let (session, head) = open(&sessions).await;
    runs::branch(&session).await.unwrap();
    session.store().claim(&session.key).await.unwrap();
    let fenced = runs::start(&session, new_run(head)).await;
    assert!(matches!(fenced, Err(Error::Store(StoreError::Fenced))));
    assert_eq!(runs::start(&session, new_run(head)).await.unwrap().run.part.0, 1);
}
