use std::{sync::Arc, time::Duration};

use agentic_html_browser::Renderer;
use agentic_html_store::{Id, InProcess, SessionId, SqlStore, StoreError, TenantId, VersionNo};
use futures_util::{FutureExt, future::join_all};
use tempfile::TempDir;
use tokio::sync::oneshot;

use super::directory::MAILBOX_SEATS;
use crate::*;

async fn start() -> (Sessions, Call, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let store = Arc::new(SqlStore::open_sqlite(&folder.path().join("test.db")).unwrap());
    let leases = Arc::new(InProcess::default());
    let renderer = Arc::new(Renderer::new(Default::default()));
    let sessions =
        Sessions::start(store, leases, folder.path().into(), folder.path(), Limits::default(), renderer)
            .await
            .unwrap();
    (sessions, Call::internal(&TenantId::local()), folder)
}

async fn open(sessions: &Sessions, call: &Call) -> Id<VersionNo> {
    let source = Source::Upload { bytes: b"<p>Page"[..].into(), assets: Vec::new(), page_path: None };
    sessions.open(call, Open { source, name: None, port: None }).await.unwrap().head
}

fn new_run(base: Id<VersionNo>) -> NewRun {
    NewRun { base, ttl_seconds: 600, exclusive: false, label: None }
}

async fn until_no_actors(sessions: &Sessions) {
    while sessions.directory.actors() > 0 {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

#[tokio::test]
async fn a_panicking_actor_comes_back_and_disturbs_no_other_session() {
    let (sessions, call, _folder) = start().await;
    let (doomed, bystander) = (open(&sessions, &call).await, open(&sessions, &call).await);
    let run = sessions.start_run(&call, new_run(doomed)).await.unwrap().run;
    sessions.branch(&call, bystander).await.unwrap();
    let epoch = async || sessions.node.store.epoch(&call.key(bystander.session)).await.unwrap();
    let epoch_before = epoch().await;

    for _ in 0..3 {
        let crash = sessions.turn::<()>(&call, doomed, |mut turn| {
            turn.state.run = None;
            panic!("on purpose")
        });
        let (crashed, beside) = tokio::join!(crash, sessions.branch(&call, bystander));
        assert!(matches!(crashed, Err(Error::Crashed)));
        assert_eq!(beside.unwrap().head, bystander);
        assert_eq!(sessions.branch(&call, doomed).await.unwrap().active_run, Some(run));
    }
    sessions.cancel_run(&call, run).await.unwrap();
    assert_eq!(epoch().await, epoch_before, "the other session's actor was restarted");
}

#[tokio::test]
async fn an_idle_actor_stops_and_is_rebuilt_on_demand() {
    let (sessions, call, _folder) = start().await;
    let head = open(&sessions, &call).await;
    let run = sessions.start_run(&call, new_run(head)).await.unwrap().run;
    sessions.directory.retire_idle(Duration::ZERO);
    until_no_actors(&sessions).await;

    assert_eq!(sessions.branch(&call, head).await.unwrap().active_run, Some(run));
}

#[tokio::test(flavor = "multi_thread")]
async fn retiring_fails_no_call() {
    let (sessions, call, _folder) = start().await;
    let head = open(&sessions, &call).await;
    for _ in 0..100 {
        sessions.directory.retire_idle(Duration::ZERO);
        assert_eq!(sessions.branch(&call, head).await.unwrap().head, head);
    }
}

#[tokio::test]
async fn an_id_that_names_nothing_leaves_no_actor() {
    let (sessions, call, _folder) = start().await;
    let missing = sessions.branch(&call, SessionId::random()).await;
    assert!(matches!(missing, Err(Error::NotFound { kind: Kind::Session, .. })));
    until_no_actors(&sessions).await;
}

#[tokio::test]
async fn a_full_mailbox_refuses_at_once_and_blocks_no_read_of_a_page() {
    let (sessions, call, _folder) = start().await;
    let head = open(&sessions, &call).await;
    let (release, released) = oneshot::channel::<()>();
    let block = sessions.turn(&call, head, |_| released.map(|_| Ok(())).boxed());
    let mut queued = join_all((1..MAILBOX_SEATS).map(|_| Box::pin(sessions.branch(&call, head)))).boxed();
    let mut block = block.boxed();
    assert!(futures_util::poll!(&mut block).is_pending());
    // `join_all` yields now and then, so one poll does not start them all.
    assert!(tokio::time::timeout(Duration::from_millis(200), &mut queued).await.is_err());

    assert!(matches!(sessions.branch(&call, head).await, Err(Error::Busy)));
    assert_eq!(sessions.page(&call, head).await.unwrap().document.text(), "<p>Page");
    release.send(()).unwrap();
    block.await.unwrap();
    assert!(queued.await.iter().all(Result::is_ok));
}

#[tokio::test]
async fn an_owner_that_was_fenced_off_writes_nothing_and_claims_again() {
    let (sessions, call, _folder) = start().await;
    let head = open(&sessions, &call).await;
    sessions.branch(&call, head).await.unwrap();
    sessions.node.store.claim(&call.key(head.session)).await.unwrap();
    let fenced = sessions.start_run(&call, new_run(head)).await;
    assert!(matches!(fenced, Err(Error::Store(StoreError::Fenced))));
    assert_eq!(sessions.start_run(&call, new_run(head)).await.unwrap().run.part.0, 1);
}
