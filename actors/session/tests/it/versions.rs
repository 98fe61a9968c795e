use std::fs;

use futures_util::future::join_all;
use rand::{SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::support::*;

#[tokio::test]
async fn only_the_head_can_be_changed_and_a_fork_leaves_it() {
    let server = Server::start().await;
    let first = server.upload(PAGE).await;
    let second = server.edit(first, set_text("h1", "Two")).await;
    let again = || batch(first, [set_text("h1", "Other")]);
    assert_refused!(server.apply(&agent(), again()).await, Error::Stale { latest } if latest == second);
    // Staleness is the cause to report, even where the patch would have failed too.
    assert_refused!(server.apply(&agent(), batch(first, [set_text("h9", "")])).await, Error::Stale { .. });

    let fork = server.apply(&agent(), Batch { fork: true, ..again() }).await.unwrap().version;
    assert_eq!((server.head(first).await, server.text(fork).await), (second, PAGE.replace("Ship", "Other")));
    assert_refused!(server.apply(&agent(), batch(fork, [set_text("h1", "x")])).await, Error::Stale { .. });

    let copy = server.checkout(&agent(), fork, true).await.unwrap().version;
    assert_eq!((server.head(first).await, server.text(copy).await), (copy, server.text(fork).await));
    let history = versions::history(&server.session(&agent(), first.session), VersionNo(1), 3).await.unwrap();
    let parents: Vec<_> = history.versions.iter().map(|(version, _)| version.parent).collect();
    assert_eq!((parents, history.next), (vec![None, Some(first.part), Some(first.part)], Some(copy.part)));
}

#[tokio::test(flavor = "multi_thread")]
async fn of_racing_patches_one_wins() {
    let server = Server::start().await;
    let mut head = server.upload(PAGE).await;
    for round in 0..10 {
        let attempt = async |racer| {
            server.apply(&agent(), batch(head, [set_text("h1", &format!("{round}.{racer}"))])).await
        };
        let (won, lost): (Vec<_>, Vec<_>) =
            join_all((0..8).map(attempt)).await.into_iter().partition(Result::is_ok);
        assert_eq!(won.len(), 1);
        head = won[0].as_ref().unwrap().version;
        for loss in lost {
            assert_refused!(loss, Error::Stale { latest } if latest == head);
        }
    }
}

#[tokio::test]
async fn a_refusal_makes_no_version_and_is_logged() {
    let server = Server::start().await;
    let head = server.upload(PAGE).await;
    let mixed = || batch(head, [set_text("h1", "New"), set_text("h9", "x")]);
    let atomic = server.apply(&agent(), Batch { atomic: true, ..mixed() }).await;
    assert_refused!(atomic, Error::PatchesFailed(failed) if failed[0].index == 1 && failed[0].selector == "h9");
    let script = batch(head, [patch("h1", Action::Append, "<script>go()</script>")]);
    assert_refused!(server.apply(&agent(), script).await, Error::GateFailed { .. });
    let rewrite = server.rewrite(&agent(), head, "<p onclick=go()>").await;
    assert_refused!(rewrite, Error::GateFailed { .. });
    assert_eq!(
        server.event_kinds(head.session).await,
        ["preview_opened", "anchor_failed", "gate_failed", "gate_failed"]
    );

    let report = server.apply(&agent(), mixed()).await.unwrap().report;
    assert_eq!((report.applied, report.failures.len()), (1, 1));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_key_makes_a_change_happen_once_even_across_a_restart() {
    let server = Server::start().await;
    let first = server.upload(PAGE).await;
    let call = Call { idempotency_key: Some(Hash::of(b"key")), ..agent() };
    let fork = |text| Batch { fork: true, ..batch(first, [set_text("h1", text)]) };
    assert_refused!(server.apply(&call, fork("Ship")).await, Error::GateFailed { .. });

    let made = join_all((0..8).map(|_| server.apply(&call, fork("New")))).await;
    assert!(made.iter().all(|made| made.as_ref().unwrap().version.part == VersionNo(2)));
    let server = server.restart().await;
    assert_eq!(server.apply(&call, fork("New")).await.unwrap().version.part, VersionNo(2));
    let other_arguments = Call { fingerprint: Hash::random(), ..call };
    assert_refused!(server.apply(&other_arguments, fork("Else")).await, Error::Invalid { .. });
}

#[tokio::test]
async fn without_a_key_only_the_call_that_made_the_head_is_replayed() {
    let server = Server::start().await;
    let (first, call) = (server.upload(PAGE).await, agent());
    let repeat = async |server: &Server| server.apply(&call, batch(first, [set_text("h1", "New")])).await;
    let made = repeat(&server).await.unwrap();
    let server = server.restart().await;
    let again = repeat(&server).await.unwrap();
    assert_eq!((again.version, again.report.diff), (made.version, made.report.diff));
    server.edit(made.version, set_text("h1", "Newer")).await;
    assert_refused!(repeat(&server).await, Error::Stale { .. });
}

#[tokio::test]
async fn reverting_a_note_undoes_its_edits_alone() {
    let server = Server::start().await;
    let mut head = server.upload(PAGE).await;
    let (title, plan) = (server.send(head, "h1").await, server.send(head, "li:nth-of-type(2)").await);
    assert_refused!(server.revert(&reviewer(), title).await, Error::PatchesFailed(_));
    let both =
        [answering(title, set_text("h1", "Sail")), answering(plan, set_text("li:nth-of-type(2)", "Pro"))];
    head = server.apply(&agent(), batch(head, both)).await.unwrap().version;
    head = server.edit(head, patch("h1", Action::InsertBefore, "<nav></nav>")).await;
    head = server.edit(head, answering(title, patch("h1", Action::ModifyStyle, "color: red"))).await;

    let reverted = server.revert(&reviewer(), title).await.unwrap();
    let expected = PAGE.replace("<h1>", "<nav></nav><h1>").replace("Plus: 5 seats", "Pro");
    assert_eq!((server.text(reverted.version).await, reverted.report.applied), (expected, 2));
    let note = server.note(title).await.note;
    assert_eq!((&note.state, note.reverted_in), (&NoteState::Dropped, Some(reverted.version.part)));
    assert_eq!(note.addressed_in, [VersionNo(2), head.part]);
    assert_refused!(server.revert(&reviewer(), title).await, Error::PatchesFailed(_));

    let in_the_way = server.edit(reverted.version, set_text("li:nth-of-type(2)", "Max")).await.to_string();
    let conflict = server.revert(&reviewer(), plan).await;
    assert_refused!(conflict, Error::PatchesFailed(failed) if failed[0].reason.contains(&in_the_way));
}

#[tokio::test]
async fn the_author_may_sync_what_the_gate_would_refuse_even_during_a_run() {
    let server = Server::start().await;
    let (first, owner) = (server.upload(PAGE).await, call_by("local", Standing::Owner));
    server.begin(first).await;
    let same = versions::sync_source(&server.session(&owner, first), first, None, PAGE.as_bytes().into())
        .await
        .unwrap();
    let made = versions::sync_source(
        &server.session(&owner, first),
        first,
        None,
        b"<script>go()</script>"[..].into(),
    )
    .await
    .unwrap();
    assert_eq!((same.version, server.head(first).await), (first, made.version));
    assert!(runs::branch(&server.session(&owner, first)).await.unwrap().base_stale);
    let late = versions::sync_source(
        &server.session(&call_by("local", Standing::Owner), first),
        first,
        None,
        b"<p>"[..].into(),
    )
    .await;
    assert_refused!(late, Error::Stale { .. });
}

#[tokio::test]
async fn a_deleted_or_foreign_session_does_not_exist() {
    let server = Server::start().await;
    let head = server.upload(PAGE).await;
    let foreign = Call { tenant: TenantId::new("other"), ..agent() };
    let is_hidden_from = async |call: &Call| {
        assert_refused!(server.page(call, head).await, Error::NotFound { kind: Kind::Version, .. });
        assert_refused!(
            runs::branch(&server.session(call, head.session)).await,
            Error::NotFound { kind: Kind::Session, .. }
        );
        assert_refused!(
            runs::start(&server.session(call, head), new_run(head)).await,
            Error::NotFound { .. }
        );
    };
    is_hidden_from(&foreign).await;
    review::delete(&server.session(&agent(), head.session)).await.unwrap();
    is_hidden_from(&agent()).await;
    assert_eq!(server.event_kinds(head.session).await, ["session_deleted"]);
}

#[tokio::test]
async fn every_version_of_real_pages_reads_back_exactly() {
    let Some(corpus) = agentic_html_scope::outside_data("corpus/pages") else { return };
    let mut pages: Vec<_> = fs::read_dir(corpus).unwrap().map(|entry| entry.unwrap().path()).collect();
    pages.retain(|path| path.extension().is_some_and(|extension| extension == "html"));
    pages.sort();
    let (stride, edits) = agentic_html_scope::count((6, 8), (1, 70));

    let (server, mut random, mut made) = (Server::start().await, StdRng::seed_from_u64(3), Vec::new());
    for path in pages.iter().step_by(stride) {
        let bytes = fs::read(path).unwrap();
        let mut head = server.upload(&bytes).await;
        made.push((head, Hash::of(&bytes)));
        for number in 0..edits {
            let document = &server.page(&agent(), head).await.unwrap().document;
            let target = document
                .selector(*document.select("a, li, h1, h2, td").unwrap().choose(&mut random).unwrap());
            let comment =
                || batch(head, [patch(&target, Action::InsertBefore, &format!("<!-- é {number} -->"))]);
            let preview =
                preview(&server.session(&agent(), head), &server.renderer, comment(), true).await.unwrap();
            if let Ok(version) = server.apply(&agent(), comment()).await {
                head = version.version;
                let page = server.page(&agent(), head).await.unwrap().document;
                assert!(preview.html.as_deref() == Some(page.text()), "the preview was not the version");
                made.push((head, Hash::of(page.bytes())));
            }
        }
    }
    assert!(made.len() * 10 > pages.len() / stride * edits * 9, "only {} versions were made", made.len());
    let server = server.restart().await;
    for (version, hash) in made {
        assert_eq!(
            Hash::of(server.page(&agent(), version).await.unwrap().document.bytes()),
            hash,
            "{version}"
        );
    }
}
