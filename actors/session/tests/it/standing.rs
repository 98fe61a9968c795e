//! A note is done only while its change stands.

use std::time::Duration;

use crate::support::*;

const BUILT: &str = "<h1>Ship</h1>\n<p>Built on Monday</p>\n<ul><li>One</li></ul>\n";

async fn done(server: &Server, head: VersionId, selector: &str, text: &str) -> (Id<NoteNo>, VersionId) {
    let note = server.send(head, selector).await;
    let batch = Batch { resolve: true, ..batch(head, [answering(note, set_text(selector, text))]) };
    (note, server.apply(&agent(), batch).await.unwrap().version)
}

async fn state(server: &Server, note: Id<NoteNo>) -> NoteState {
    server.note(note).await.note.state.clone()
}

async fn save(server: &Server, path: &str, text: &str) -> VersionId {
    server.open_file(file(server.write(path, text))).await
}

#[tokio::test]
async fn a_save_reopens_only_the_note_whose_change_it_takes_back_and_wakes_the_agent() {
    let server = Server::start().await;
    let first = save(&server, "page.html", BUILT).await;
    let (title, second) = done(&server, first, "h1", "Sail").await;
    let (item, _) = done(&server, second, "li", "Two").await;
    let wait = async |after| server.wait(&agent(), first.session, after, Duration::ZERO).await.unwrap();
    let seen = wait(None).await.last_seq;

    save(&server, "page.html", &BUILT.replace("Ship", "Sail away").replace("One", "Two")).await;
    assert!(!wait(Some(seen)).await.submitted, "an edit on top leaves it done");

    let with_both = BUILT.replace("Ship", "Sail").replace("One", "Two");
    save(&server, "page.html", &with_both.replace("Two", "One").replace("Monday", "Friday")).await;
    let [heard] = &wait(Some(seen)).await.notes[..] else { panic!("one note is open") };
    assert_eq!(heard.note.number, item.part);
    assert!(heard.note.taken_back.as_ref().unwrap().reason.contains("page.html"));
    assert_eq!(state(&server, title).await, NoteState::Resolved);

    save(&server, "page.html", &with_both).await;
    assert_eq!(state(&server, item).await, NoteState::Resolved, "its change is back");
}

#[tokio::test]
async fn restore_reopens_even_an_accepted_note() {
    let server = Server::start().await;
    let first = server.upload(BUILT).await;
    let (kept, second) = done(&server, first, "h1", "Sail").await;
    let (lost, third) = done(&server, second, "li", "Two").await;
    server.act(&reviewer(), lost, NoteAction::Accept).await;
    server.checkout(&reviewer(), second, true).await.unwrap();
    assert_eq!(
        [state(&server, kept).await, state(&server, lost).await],
        [NoteState::Resolved, NoteState::Open]
    );
    server.checkout(&reviewer(), third, true).await.unwrap();
    assert_eq!(state(&server, lost).await, NoteState::Accepted);
}

#[tokio::test]
async fn a_build_takes_back_notes_that_built_on_each_other_and_its_output_is_patched_no_more() {
    let server = Server::start().await;
    server.write(".gitignore", "dist\n");
    server.write("src/page.njk", "---\ntitle: Ship\n---\n");
    let first = save(&server, "dist/page.html", BUILT).await;
    let (earlier, second) = done(&server, first, "h1", "Sail").await;
    let (later, _) = done(&server, second, "h1", "Row").await;
    let [candidate] = &server.note(earlier).await.note.body.source_candidates[..] else {
        panic!("one file has the word")
    };
    assert_eq!((&*candidate.path, candidate.line), ("src/page.njk", 2));

    let rebuilt = save(&server, "dist/page.html", &BUILT.replace("Monday", "Friday")).await;
    assert_eq!(
        [state(&server, earlier).await, state(&server, later).await],
        [NoteState::Open, NoteState::Open]
    );
    assert_refused!(
        server.apply(&agent(), batch(rebuilt, [set_text("h1", "Row")])).await,
        Error::PatchesFailed(all) if all[0].reason.contains("src/page.njk") && all[0].reason.contains("record_edit")
    );
}

#[tokio::test]
async fn a_note_reopens_for_any_of_its_patches_and_an_ignored_page_can_be_patched_once_they_are_back() {
    let server = Server::start().await;
    server.write(".gitignore", "page.html");
    let (note, second) = done(&server, save(&server, "page.html", BUILT).await, "h1", "Sail").await;
    server.edit(second, answering(note, set_text("li", "Two"))).await;
    let both = server.read("page.html");
    save(&server, "page.html", &both.replace("Sail", "Ship")).await;
    assert_eq!(state(&server, note).await, NoteState::Open);
    let head = save(&server, "page.html", &both).await;
    assert!(state(&server, note).await.is_done());
    server.edit(head, set_text("p", "Mine")).await;
}

#[tokio::test]
async fn a_patch_to_a_stylesheet_is_looked_for_under_its_next_name() {
    let server = Server::start().await;
    let page = |name| format!("<link rel=stylesheet href=site-{name}.css><h1>Ship</h1>");
    server.write("site-1.css", "h1{top:0}");
    let first = save(&server, "page.html", &page(1)).await;
    let note = server.send(first, "h1").await;
    server.edit(first, answering(note, at("site-1.css", patch("", Action::Append, "p{top:0}")))).await;
    server.write("site-2.css", "h1{top:0}");
    save(&server, "page.html", &page(2)).await;
    assert_eq!(state(&server, note).await, NoteState::Open);
}
