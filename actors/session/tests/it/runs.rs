use agentic_html_model::{Failure, StepKind};
use futures_util::future::join_all;

use crate::support::*;

fn step() -> NewStep {
    NewStep { kind: StepKind::Thinking, summary: "Reading".into(), detail: None, ok: None }
}

#[tokio::test(flavor = "multi_thread")]
async fn of_racing_runs_one_wins_and_it_ends_once() {
    let server = Server::start().await;
    let head = server.upload(PAGE).await;
    for _ in 0..10 {
        let start = |racer: u32| {
            let (sessions, call) = (server.clone(), call_by(&(racer % 4).to_string(), Standing::Owner));
            tokio::spawn(async move { runs::start(&sessions.session(&call, head), new_run(head)).await })
        };
        let outcomes = join_all((0..16).map(start)).await.into_iter().map(Result::unwrap);
        let (won, lost): (Vec<_>, Vec<_>) = outcomes.partition(Result::is_ok);
        assert_eq!(won.len(), 1);
        let winner = won[0].as_ref().unwrap().run;
        for loss in lost {
            assert_refused!(loss, Error::Locked { run, .. } if run == winner);
        }
        let cancelled =
            join_all((0..4).map(async |_| runs::cancel(&server.session(&reviewer(), winner), winner).await))
                .await;
        assert_eq!(cancelled.iter().filter(|outcome| outcome.is_ok()).count(), 1);
    }
}

#[tokio::test]
async fn the_lock_keeps_out_every_other_writer_and_survives_a_restart() {
    let server = Server::start().await;
    let head = server.upload(PAGE).await;
    let (note, run) = (server.send(head, "h1").await, server.begin(head).await);
    let server = server.restart().await;

    let rival = || call_by("rival", Standing::Agent);
    let edit = || batch(head, [set_text("h1", "Mine")]);
    let naming_the_run = Call { run: Some(run), ..rival() };
    assert_refused!(server.apply(&naming_the_run, edit()).await, Error::Locked { .. });
    assert_refused!(server.apply(&rival(), Batch { fork: true, ..edit() }).await, Error::Locked { .. });
    assert_refused!(server.rewrite(&rival(), head, "<p>x").await, Error::Locked { .. });
    assert_refused!(server.checkout(&reviewer(), head, true).await, Error::Locked { .. });
    assert_refused!(server.revert(&reviewer(), note).await, Error::Locked { .. });
    assert_refused!(
        versions::put_assets(&server.session(&rival(), head.session), AssetChanges::default()).await,
        Error::Locked { .. }
    );
    assert_refused!(
        notes::act(&server.session(&rival(), note), note, NoteAction::Resolve).await,
        Error::Locked { .. }
    );
    assert_refused!(
        runs::report_step(&server.session(&rival(), run), run, step()).await,
        Error::Locked { .. }
    );
    assert_refused!(
        runs::finish(&server.session(&rival(), run), run, ending(Outcome::Failed)).await,
        Error::Locked { .. }
    );
    assert_refused!(runs::cancel(&server.session(&rival(), run), run).await, Error::Locked { .. });
    assert_refused!(review::delete(&server.session(&rival(), head.session)).await, Error::Locked { .. });

    let made = server.edit(head, set_text("h1", "Holder's")).await;
    assert_eq!(
        runs::finish(&server.session(&agent(), run), run, ending(Outcome::Committed)).await.unwrap(),
        Some(made)
    );
    assert_refused!(
        runs::report_step(&server.session(&agent(), run), run, step()).await,
        Error::RunFinished(_)
    );
    let late = server.apply(&Call { run: Some(run), ..agent() }, batch(made, [set_text("h1", "Late")])).await;
    assert_refused!(late, Error::RunFinished(_));
}

#[tokio::test]
async fn an_exclusive_run_needs_its_token() {
    let server = Server::start().await;
    let head = server.upload(PAGE).await;
    let Started { run, token } =
        runs::start(&server.session(&agent(), head), NewRun { exclusive: true, ..new_run(head) })
            .await
            .unwrap();
    let holding = |token: &str| Call { run_token: Some(Hash::of(token.as_bytes())), ..agent() };
    assert_refused!(
        runs::report_step(&server.session(&agent(), run), run, step()).await,
        Error::Locked { .. }
    );
    assert_refused!(
        runs::report_step(&server.session(&holding("a guess"), run), run, step()).await,
        Error::Locked { .. }
    );
    assert_eq!(
        runs::report_step(&server.session(&holding(&token.unwrap()), run), run, step()).await.unwrap(),
        1
    );
}

#[tokio::test]
async fn steps_patches_and_waits_renew_the_holders_lease() {
    let server = Server::start().await;
    let head = server.upload(PAGE).await;
    let run = server.begin(head).await;
    let deadline = async || runs::get(&server.session(&agent(), run), run, 0, 1).await.unwrap().0.deadline;
    let mut deadlines = vec![deadline().await];
    runs::report_step(&server.session(&agent(), run), run, step()).await.unwrap();
    deadlines.push(deadline().await);
    server.edit(head, set_text("h1", "New")).await;
    deadlines.push(deadline().await);
    server.wait(&agent(), head.session, None, Default::default()).await.unwrap();
    deadlines.push(deadline().await);
    assert!(deadlines.is_sorted_by(|earlier, later| earlier < later), "{deadlines:?}");
    server.wait(&reviewer(), head.session, None, Default::default()).await.unwrap();
    assert_eq!(deadline().await, deadlines[3]);
}

#[tokio::test]
async fn an_abandoned_run_fails_although_nobody_calls_its_session() {
    let server = Server::start().await;
    let head = server.upload(PAGE).await;
    let note = server.send(head, "h1").await;
    let run = runs::start(&server.session(&agent(), head), NewRun { ttl_seconds: 1, ..new_run(head) })
        .await
        .unwrap()
        .run;
    let server = server.restart().await;
    // Reading the log takes no turn, so only the sweeper can have ended it.
    eventually(async || {
        server.event_kinds(head.session).await.ends_with(&["run_failed".into(), "run_done".into()])
    })
    .await;

    let failure = runs::get(&server.session(&agent(), run), run, 0, 1)
        .await
        .unwrap()
        .0
        .ending
        .unwrap()
        .failure
        .unwrap();
    assert_eq!((&*failure.reason, failure.notes), ("timeout", vec![note.part]));
    assert!(matches!(server.note(note).await.note.state, NoteState::Failed { .. }));
    server.begin(head).await;
}

#[tokio::test]
async fn a_run_marks_the_notes_that_it_names_and_a_cancelled_one_none() {
    let server = Server::start().await;
    let head = server.upload(PAGE).await;
    let (named, other) = (server.send(head, "h1").await, server.send(head, "ul").await);
    runs::cancel(&server.session(&agent(), head), server.begin(head).await).await.unwrap();
    assert_eq!(server.note(named).await.note.state, NoteState::Open);

    let run = server.begin(head).await;
    let naming = |notes| Finish {
        failure: Some(Failure { reason: "gate".into(), message: "It needs a script".into(), notes }),
        ..ending(Outcome::Committed)
    };
    assert_refused!(
        runs::finish(&server.session(&agent(), run), run, naming(vec![NoteNo(9)])).await,
        Error::NotFound { .. }
    );
    runs::finish(&server.session(&agent(), run), run, naming(vec![named.part])).await.unwrap();
    assert_eq!(server.note(named).await.note.state, NoteState::Failed { reason: "It needs a script".into() });
    assert_eq!(server.note(other).await.note.state, NoteState::Open);
}
