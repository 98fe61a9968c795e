use agentic_html_engine::Quote;
use agentic_html_model::NoteKind;

use crate::support::*;

const SECOND_PLAN: &str = "li:nth-of-type(2)";

/// The text of each note's element in `version`, or `None` for an orphan.
async fn subjects(server: &Server, version: VersionId) -> Vec<Option<String>> {
    let document = &server.page(&agent(), version).await.unwrap().document;
    let notes = notes::list(&server.session(&agent(), version), version, false).await.unwrap().notes;
    let text = |placed: &PlacedNote| {
        let element = document.resolve(&placed.placement.main.current.as_ref()?.selector).unwrap();
        Some(document.region(element, 100).text)
    };
    notes.iter().map(text).collect()
}

fn plus() -> Option<String> {
    Some("Plus: 5 seats".into())
}

fn add_a_plan() -> NotedPatch {
    patch("ul", Action::Prepend, "<li>Free: 5 seats</li>")
}

#[tokio::test]
async fn each_version_keeps_where_its_notes_pointed() {
    let server = Server::start().await;
    let first = server.upload(PAGE).await;
    server.send(first, SECOND_PLAN).await;
    let second = server.edit(first, add_a_plan()).await;
    let fork = Batch { fork: true, ..batch(first, [patch("li:nth-of-type(1)", Action::Delete, "")]) };
    let fork = server.apply(&agent(), fork).await.unwrap().version;
    let third = server.edit(second, set_text("h1", "Elsewhere")).await;
    let gone = server.edit(third, patch("li:nth-of-type(3)", Action::Delete, "")).await;
    let back = server.checkout(&agent(), second, true).await.unwrap().version;

    let server = server.restart().await;
    for version in [first, second, fork, third, back] {
        assert_eq!(subjects(&server, version).await, [plus()], "{version}");
    }
    assert_eq!(subjects(&server, gone).await, [None]);
}

#[tokio::test]
async fn a_note_sent_from_an_older_version_or_a_fork_reaches_the_head() {
    let server = Server::start().await;
    let first = server.upload(PAGE).await;
    let fork = Batch { fork: true, ..batch(first, [set_text("h1", "Forked")]) };
    let fork = server.apply(&agent(), fork).await.unwrap().version;
    let second = server.edit(first, add_a_plan()).await;
    let head = server.edit(second, add_a_plan()).await;

    server.send(first, SECOND_PLAN).await;
    server.send(fork, SECOND_PLAN).await;
    assert_eq!(subjects(&server, head).await, [plus(), plus()]);
    assert_eq!(subjects(&server, second).await, [plus()]);
    let listing = notes::list(&server.session(&agent(), first), first, false).await.unwrap();
    assert_eq!((listing.notes.len(), listing.newer_pending, listing.head), (1, 1, head));
}

#[tokio::test]
async fn a_note_from_far_back_is_matched_and_is_placed_nowhere_in_between() {
    let server = Server::start().await;
    let first = server.upload(PAGE).await;
    let second = server.edit(first, add_a_plan()).await;
    let mut head = second;
    for number in 0..260 {
        head = server.edit(head, set_text("h1", &number.to_string())).await;
    }
    server.send(first, SECOND_PLAN).await;
    for (version, subject) in [(first, plus()), (second, None), (head, plus())] {
        assert_eq!(subjects(&server, version).await, [subject], "{version}");
    }
}

#[tokio::test]
async fn a_patch_addresses_a_note_and_a_resolved_one_stays_behind() {
    let server = Server::start().await;
    let first = server.upload(PAGE).await;
    let note = server.send(first, "h1").await;
    let unknown = NotedPatch { note: Some("ann-1".into()), ..add_a_plan() };
    let made = server
        .apply(&agent(), batch(first, [answering(note, set_text("h1", "Sail")), unknown]))
        .await
        .unwrap();
    assert!(made.report.warnings[0].contains("patches[1].annotation_id"));
    assert_eq!(server.note(note).await.note.state, NoteState::Patched);
    assert_eq!(subjects(&server, made.version).await, [Some("Sail".into())]);

    assert_eq!(server.act(&agent(), note, NoteAction::Resolve).await, NoteState::Resolved);
    assert_eq!((subjects(&server, first).await.len(), subjects(&server, made.version).await.len()), (1, 0));
    assert_eq!(server.act(&reviewer(), note, NoteAction::Accept).await, NoteState::Accepted);
    assert_eq!(server.act(&agent(), note, NoteAction::Resolve).await, NoteState::Accepted);
    assert_eq!(server.act(&reviewer(), note, NoteAction::Reopen).await, NoteState::Open);
    server.checkout(&agent(), first, false).await.unwrap();
    assert_eq!(server.note(note).await.note.state, NoteState::Dropped);
}

#[tokio::test]
async fn an_orphan_can_be_pinned_again_in_the_head_only() {
    let server = Server::start().await;
    let first = server.upload(PAGE).await;
    let note = server.send(first, "h1").await;
    let head = server.edit(first, patch("h1", Action::Delete, "")).await;
    let pin = |seen_in| NoteAction::Reanchor {
        anchor: note_on(SECOND_PLAN).anchor.unwrap(),
        seen_in: Some(seen_in),
    };
    assert_refused!(
        notes::act(&server.session(&reviewer(), note), note, pin(first)).await,
        Error::Stale { .. }
    );
    server.act(&reviewer(), note, pin(head)).await;
    assert_eq!(
        (subjects(&server, first).await, subjects(&server, head).await),
        (vec![Some("Ship".into())], vec![plus()])
    );
}

#[tokio::test]
async fn a_draft_is_private_follows_the_page_and_is_sent_once() {
    let server = Server::start().await;
    let first = server.upload(PAGE).await;
    let draft = notes::save_draft(&server.session(&reviewer(), first), None, first, note_on(SECOND_PLAN))
        .await
        .unwrap();
    let head = server.edit(first, add_a_plan()).await;
    let (_, drafts) = notes::drafts(&server.session(&reviewer(), first.session)).await.unwrap();
    assert!(drafts[0].placement.main.current.as_ref().unwrap().selector.ends_with("li:nth-of-type(3)"));

    let of_draft = || NoteInput { draft: Some(draft), ..note_on(SECOND_PLAN) };
    assert!(
        notes::drafts(&server.session(&agent(), first.session)).await.unwrap().1.is_empty()
            && subjects(&server, head).await.is_empty()
    );
    assert_refused!(
        notes::delete_draft(&server.session(&agent(), draft), draft).await,
        Error::NotFound { .. }
    );
    assert_refused!(server.submit(&agent(), first, vec![of_draft()]).await, Error::NotFound { .. });
    assert_refused!(
        notes::act(&server.session(&agent(), draft), draft, NoteAction::Resolve).await,
        Error::NotFound { .. }
    );

    for _ in 0..2 {
        assert_eq!(server.submit(&reviewer(), first, vec![of_draft()]).await.unwrap().notes, [draft]);
    }
    assert_eq!(subjects(&server, head).await, [plus()]);
    assert_refused!(
        notes::save_draft(&server.session(&reviewer(), first), None, first, of_draft()).await,
        Error::Sealed(_)
    );
    assert_refused!(notes::delete_draft(&server.session(&reviewer(), draft), draft).await, Error::Sealed(_));
}

#[tokio::test]
async fn one_bad_note_stores_none_of_its_submission() {
    let server = Server::start().await;
    let head = server.upload(PAGE).await;
    let with = async |bad| server.submit(&reviewer(), head, vec![note_on("h1"), bad]).await;
    let saying = |comment: &str| NoteInput { comment: comment.into(), ..note_on("h1") };
    let attaching = |bytes: &[u8]| NoteInput {
        attachments: vec![AttachmentInput::New { bytes: bytes.into(), name: None }],
        ..note_on("h1")
    };
    assert_refused!(with(note_on("li")).await, Error::Anchor { .. });
    assert_refused!(with(saying(" \n")).await, Error::NothingSaid(_));
    assert_refused!(with(saying(&"é".repeat(4001))).await, Error::Limit { limit, .. } if limit.name == "comment_chars");
    assert_refused!(with(attaching(b"<svg onload=go()>")).await, Error::Invalid { .. });
    assert!(subjects(&server, head).await.is_empty());

    let note = with(attaching(b"GIF89a...")).await.unwrap().notes[1];
    let image = head.session.id(server.note(note).await.note.body.attachments[0].blob);
    assert_eq!(images::get(&server.session(&agent(), image), image).await.unwrap().bytes, b"GIF89a...");
}

#[tokio::test]
async fn a_notes_kind_follows_from_what_it_points_at() {
    let server = Server::start().await;
    let head = server.upload(PAGE).await;
    let quote = Some(Quote { exact: "5 seats".into(), prefix: None, suffix: None });
    let words = AnchorInput { quote, ..note_on(SECOND_PLAN).anchor.unwrap() };
    for (input, kind, tag) in [
        (note_on("h1"), NoteKind::Element, "h1"),
        (NoteInput { anchor: Some(words), ..note_on("") }, NoteKind::Text, "li"),
        (
            NoteInput { anchor: None, hits: Vec::from_iter(note_on("ul").anchor), ..note_on("") },
            NoteKind::Region,
            "ul",
        ),
        (NoteInput { anchor: None, ..note_on("") }, NoteKind::Page, "body"),
    ] {
        let placed = server.note(server.submit(&reviewer(), head, vec![input]).await.unwrap().notes[0]).await;
        assert_eq!((placed.note.body.kind, &*placed.placement.main.original.tag), (kind, tag));
    }
}
