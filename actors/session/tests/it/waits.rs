use std::time::Duration;

use crate::support::*;

/// Long enough that only a wake-up ends it before the test's own timeout does.
const FOR_EVER: Duration = Duration::from_secs(3600);

async fn look(server: &Server, session: SessionId, after_seq: Option<u64>) -> Waited {
    server.wait(&agent(), session, after_seq, Duration::ZERO).await.unwrap()
}

/// Waits from now on, and does `meanwhile` once the wait has begun.
async fn wait_during<T>(server: &Server, session: SessionId, meanwhile: impl Future<Output = T>) -> Waited {
    let (call, after_seq) = (
        agent(),
        Some(events::page(&*server.store, &TenantId::local(), None, u64::MAX, 1).await.unwrap().latest_seq),
    );
    let mut wait = std::pin::pin!(server.wait(&call, session, after_seq, FOR_EVER));
    assert!(tokio::time::timeout(Duration::from_millis(50), &mut wait).await.is_err(), "it did not wait");
    meanwhile.await;
    tokio::time::timeout(Duration::from_secs(60), wait).await.expect("nothing ended the wait").unwrap()
}

fn numbers(waited: &Waited) -> Vec<u32> {
    waited.notes.iter().map(|placed| placed.note.number.0).collect()
}

#[tokio::test]
async fn a_wait_consumes_nothing_and_a_cursor_asks_for_what_is_newer() {
    let server = Server::start().await;
    let head = server.upload(PAGE).await;
    let woken = wait_during(&server, head.session, server.send(head, "h1")).await;
    assert_eq!((woken.submitted, numbers(&woken)), (true, vec![1]));
    assert_eq!(numbers(&look(&server, head.session, None).await), [1]);
    assert_eq!(numbers(&look(&server, head.session, Some(0)).await), [1]);

    server.send(server.upload(PAGE).await, "h1").await;
    assert!(!look(&server, head.session, Some(woken.last_seq)).await.submitted);
}

#[tokio::test]
async fn notes_sent_during_a_run_are_held_until_it_ends_but_answers_are_not() {
    let server = Server::start().await;
    let head = server.upload(PAGE).await;
    let unclear = server.send(head, "h1").await;
    let run = server.begin(head).await;
    let say = |ask| NoteAction::Reply { message: "Which?".into(), ask, from: None };
    assert_eq!(server.act(&agent(), unclear, say(true)).await, NoteState::Asked);
    assert!(server.submit(&reviewer(), head, vec![note_on("ul")]).await.unwrap().held);
    assert!(!look(&server, head.session, None).await.submitted);

    let answered = wait_during(&server, head.session, server.act(&reviewer(), unclear, say(false))).await;
    assert_eq!(numbers(&answered), [1]);
    server.act(&agent(), unclear, NoteAction::Resolve).await;
    let released = wait_during(
        &server,
        head.session,
        runs::finish(&server.session(&agent(), run), run, ending(Outcome::Failed)),
    )
    .await;
    assert_eq!(numbers(&released), [2], "a run must not fail a note that it never saw");
}

#[tokio::test]
async fn retrying_and_dropping_to_retry_are_submissions() {
    let server = Server::start().await;
    let head = server.upload(PAGE).await;
    let (first, second) = (server.send(head, "h1").await, server.send(head, "ul").await);
    let fail = async || {
        runs::finish(&server.session(&agent(), head), server.begin(head).await, ending(Outcome::Failed))
            .await
            .unwrap()
    };
    fail().await;
    let retried =
        wait_during(&server, head.session, server.act(&reviewer(), first, NoteAction::Reopen)).await;
    assert_eq!(numbers(&retried), [1]);
    fail().await;
    let (call, drop) = (reviewer(), NoteAction::Drop { retry_others: true });
    assert_eq!(
        numbers(&wait_during(&server, head.session, server.act(&call, first, drop)).await),
        [second.part.0]
    );
}

#[tokio::test]
async fn every_end_of_a_review_ends_its_waits() {
    let server = Server::start().await;
    let (call, [done, closed, deleted]) =
        (agent(), [server.upload(PAGE).await, server.upload(PAGE).await, server.upload(PAGE).await]);
    assert!(
        wait_during(&server, done.session, review::finish(&server.session(&call, done.session)))
            .await
            .finished
    );
    assert!(
        wait_during(&server, closed.session, review::close(&server.session(&call, closed.session)))
            .await
            .finished
    );
    assert!(
        wait_during(&server, deleted.session, review::delete(&server.session(&call, deleted.session)))
            .await
            .finished
    );

    server.send(done, "h1").await;
    assert!(!look(&server, done.session, None).await.finished, "a new note starts the review again");
    let stopped = wait_during(&server, done.session, server.stop()).await;
    assert!(!stopped.finished && !stopped.submitted);
}

#[tokio::test]
async fn a_feed_gives_each_event_once_and_in_order() {
    let server = Server::start().await;
    let mut head = server.upload(PAGE).await;
    let mut feed =
        events::Feed::start(server.store.clone(), &server.wakeups, TenantId::local(), Some(head.session), 1)
            .await
            .unwrap();
    let write = async {
        for number in 0..20 {
            head = server.edit(head, set_text("h1", &number.to_string())).await;
            server.upload(PAGE).await;
        }
    };
    let read = async {
        for number in 2..=21 {
            assert_eq!(feed.next().await.unwrap().unwrap().event.version, Some(VersionNo(number)));
        }
    };
    tokio::join!(write, read);
    server.stop().await;
    assert!(feed.next().await.unwrap().is_none());
}

#[tokio::test]
async fn a_run_cannot_settle_a_note_that_the_reviewer_has_added_to_since() {
    let server = Server::start().await;
    let objections =
        [NoteAction::Reopen, NoteAction::Reply { message: "No, blue".into(), ask: false, from: None }];
    for objection in objections {
        let first = server.upload(PAGE).await;
        let (note, run) = (server.send(first, "h1").await, server.begin(first).await);
        let head = server.edit(first, answering(note, set_text("h1", "Red"))).await;
        server.act(&reviewer(), note, objection).await;
        assert_eq!(server.act(&agent(), note, NoteAction::Resolve).await, NoteState::Open);

        let (call, finish) = (agent(), ending(Outcome::Committed));
        assert_eq!(
            numbers(
                &wait_during(&server, head.session, runs::finish(&server.session(&call, run), run, finish))
                    .await
            ),
            [1]
        );
        server.begin(head).await;
        assert_eq!(server.act(&agent(), note, NoteAction::Resolve).await, NoteState::Resolved);
    }
}

#[tokio::test]
async fn going_back_past_a_patch_opens_its_note_again() {
    let server = Server::start().await;
    let first = server.upload(PAGE).await;
    let note = server.send(first, "h1").await;
    server.edit(first, answering(note, set_text("h1", "Red"))).await;
    assert!(!look(&server, first.session, None).await.submitted);
    server.checkout(&reviewer(), first, true).await.unwrap();
    assert_eq!(numbers(&look(&server, first.session, None).await), [1]);
}
