//! Edits made with other tools.

use crate::support::*;

const PAGE: &str = "<link rel=stylesheet href=site.css><h1>Ship</h1><p>Total</p><script src=app.js></script>";
const SASS: &str = "$brand: red;\n\n\n\n$gap: 1px;\n";

async fn project() -> (Server, VersionId) {
    let server = Server::start().await;
    for (name, text) in [
        ("site.css", "h1{color:red}"),
        ("app.js", "one()\n"),
        ("src/site.scss", SASS),
        (".env", "a"),
        ("secret.txt", "a"),
        (".gitignore", "secret.txt"),
    ] {
        server.write(name, text);
    }
    let first = server.open_file(file(server.write("page.html", PAGE))).await;
    (server, first)
}

async fn record(server: &Server, notes: &[Id<NoteNo>], paths: &[&str]) -> Result<Made<Report>> {
    let paths = paths.iter().map(|path| path.to_string()).collect();
    let recording = Recording { notes: notes.into(), paths, summary: None, verify: None, resolve: true };
    edits::record(&server.session(&agent(), notes[0]), &server.renderer, recording).await
}

fn paths(made: &Made<Report>) -> Vec<&str> {
    made.report.files.iter().map(|file| &*file.path).collect()
}

fn build(server: &Server, colour: &str) {
    server.write("src/site.scss", server.read("src/site.scss").replace("red", colour));
    server.write("site.css", format!("h1{{color:{colour}}}"));
}

#[tokio::test]
async fn it_holds_what_changed_since_the_note_and_nothing_hidden_or_patched() {
    let (server, first) = project().await;
    server.write("app.js", "before()\n");
    let note = server.send(first, "h1").await;
    assert_refused!(record(&server, &[note], &[]).await, Error::NothingChanged { .. });

    build(&server, "blue");
    server.write(".env", "b");
    server.write("secret.txt", "b");
    server.edit(server.head(first).await, set_text("p", "Sum")).await;
    let server = server.restart().await;
    let made = record(&server, &[note], &[]).await.unwrap();
    assert_eq!(paths(&made), ["src/site.scss", "site.css"]);
    assert_eq!(server.note(note).await.note.state, NoteState::Resolved);
    assert_refused!(record(&server, &[note], &[]).await, Error::NothingChanged { .. });

    let after = server.snapshot(made.version).await;
    let before = server.snapshot(first.session.id(after.version.compared_with().unwrap())).await;
    assert_eq!(Vec::from_iter(before.files.differences(&after.files)), ["site.css"]);
    for (call, seen) in [(agent(), 2), (Call { is_guest: true, ..reviewer() }, 1)] {
        assert_eq!(
            compare(&server.session(&call, first), &before, &after, None).await.unwrap().files.len(),
            seen
        );
    }
}

#[tokio::test]
async fn two_edits_are_recorded_and_undone_apart() {
    let (server, first) = project().await;
    let (colour, total) = (server.send(first, "h1").await, server.send(first, "p").await);
    build(&server, "blue");
    server.write("app.js", "two()\n");
    assert_eq!(paths(&record(&server, &[total], &["app.js"]).await.unwrap()), ["app.js"]);
    assert_eq!(paths(&record(&server, &[colour], &[]).await.unwrap()), ["src/site.scss", "site.css"]);

    server.write("src/site.scss", server.read("src/site.scss").replace("1px", "2px"));
    server.revert(&reviewer(), colour).await.unwrap();
    assert_eq!(
        [server.read("src/site.scss"), server.read("site.css"), server.read("app.js")],
        [&SASS.replace("1px", "2px"), "h1{color:red}", "two()\n"]
    );
    assert_eq!(server.note(total).await.note.state, NoteState::Resolved);
}

#[tokio::test]
async fn a_later_edit_in_the_way_refuses_the_undo_and_changes_no_file() {
    let (server, first) = project().await;
    let note = server.send(first, "h1").await;
    build(&server, "blue");
    record(&server, &[note], &[]).await.unwrap();
    server.write("src/site.scss", SASS.replace("red", "green"));
    assert_refused!(server.revert(&agent(), note).await, Error::PatchesFailed(all) if all[0].reason.contains("src/site.scss"));
    assert_refused!(server.checkout(&agent(), first, true).await, Error::Invalid { fault, .. } if fault.contains("src/site.scss"));
    assert_eq!(server.read("site.css"), "h1{color:blue}");
}

#[tokio::test]
async fn undoing_one_note_of_an_edit_reopens_the_others() {
    let (server, first) = project().await;
    let notes = [server.send(first, "h1").await, server.send(first, "p").await];
    server.write("src/site.scss", SASS.replace("red", "blue"));
    record(&server, &notes, &[]).await.unwrap();
    server.revert(&reviewer(), notes[0]).await.unwrap();
    assert_eq!(server.note(notes[1]).await.note.state, NoteState::Open);
    assert_refused!(record(&server, &notes[1..], &[]).await, Error::NothingChanged { .. });
}

#[tokio::test]
async fn restore_takes_the_sources_back_and_forth_with_the_site() {
    let (server, first) = project().await;
    let note = server.send(first, "h1").await;
    build(&server, "blue");
    let recorded = record(&server, &[note], &[]).await.unwrap().version;
    for (target, colour, state) in [(first, "red", NoteState::Open), (recorded, "blue", NoteState::Resolved)]
    {
        server.checkout(&reviewer(), target, true).await.unwrap();
        assert_eq!(
            [server.read("src/site.scss"), server.read("site.css")],
            [SASS.replace("red", colour), format!("h1{{color:{colour}}}")]
        );
        assert_eq!(server.note(note).await.note.state, state);
    }
}

#[tokio::test]
async fn unlinking_a_patched_stylesheet_does_not_claim_the_patch() {
    let (server, first) = project().await;
    let (patched, unlinked) = (server.send(first, "h1").await, server.send(first, "p").await);
    server.edit(first, answering(patched, at("site.css", patch("", Action::Append, "p{top:0}")))).await;
    let sheet = server.read("site.css");
    server.write("page.html", PAGE.replace("<link rel=stylesheet href=site.css>", ""));
    assert_eq!(paths(&record(&server, &[unlinked], &[]).await.unwrap()), ["page.html"]);
    server.revert(&reviewer(), unlinked).await.unwrap();
    assert_eq!([server.read("page.html"), server.read("site.css")], [PAGE, &sheet]);
}

#[tokio::test]
async fn assets_named_by_their_content_outlast_later_builds_and_come_back_with_an_undo() {
    let server = Server::start().await;
    server.write(".gitignore", "dist");
    let page = |name: &str| format!("<h1>App</h1><script src={name}.js></script>");
    let build = |old: &str, new: &str| {
        server.write(&format!("dist/{new}.js"), new);
        let entry = server.write("dist/page.html", page(new));
        drop(std::fs::remove_file(entry.with_file_name(format!("{old}.js"))));
        entry
    };
    let first = server.open_file(file(build("", "aaa"))).await;
    let notes = [server.send(first, "h1").await, server.send(first, "h1").await];
    for (note, old, new) in [(notes[0], "aaa", "bbb"), (notes[1], "bbb", "ccc")] {
        build(old, new);
        record(&server, &[note], &[]).await.unwrap();
    }
    assert_eq!(server.note(notes[0]).await.note.state, NoteState::Resolved);
    for (note, name) in [(notes[1], "bbb"), (notes[0], "aaa")] {
        server.revert(&reviewer(), note).await.unwrap();
        assert_eq!(
            [server.read("dist/page.html"), server.read(&format!("dist/{name}.js"))],
            [&page(name), name]
        );
    }
}

#[tokio::test]
async fn a_page_that_joins_before_or_after_its_edit_is_recorded_goes_back() {
    for joins_first in [true, false] {
        let (server, first) = project().await;
        server.write("about.html", "<h1>Us</h1>\n\n\n<p>Old</p>");
        let note = server.send(first, "h1").await;
        server.write("about.html", "<h1>We</h1>\n\n\n<p>Old</p>");
        if joins_first {
            site::file(&server.session(&agent(), first), first, Some("about.html")).await.unwrap();
        }
        let made = record(&server, &[note], &[]).await.unwrap();
        assert_eq!(paths(&made), ["about.html"]);
        server.edit(made.version, at("about.html", set_text("p", "New"))).await;
        server.checkout(&reviewer(), first, true).await.unwrap();
        assert_eq!(server.read("about.html"), "<h1>Us</h1>\n\n\n<p>Old</p>", "{joins_first}");
    }
}

#[tokio::test]
async fn no_version_holds_what_a_file_was_before_a_page_used_it() {
    let (server, first) = project().await;
    server.write("config.js", "key = 'secret'");
    let note = server.send(first, "h1").await;
    server.write("config.js", "key = ''");
    server.write("page.html", format!("{PAGE}<script src=config.js></script>"));
    assert_eq!(paths(&record(&server, &[note], &[]).await.unwrap()), ["config.js", "page.html"]);
    let last = server.revert(&agent(), note).await.unwrap().version;
    assert_eq!(server.read("config.js"), "key = 'secret'");
    for number in 1..=last.part.0 {
        let held = server.snapshot(first.session.id(VersionNo(number))).await.files.get("config.js").cloned();
        assert!(held.is_none_or(|file| file.size == 8), "v{number}");
    }
}

#[tokio::test]
async fn restoring_the_build_that_was_recorded_keeps_its_source_and_a_fork_of_the_first_does_not() {
    let (server, first) = project().await;
    let note = server.send(first, "h1").await;
    build(&server, "blue");
    let built = server.snapshot(record(&server, &[note], &[]).await.unwrap().version).await.version.parent;
    server.checkout(&reviewer(), first.session.id(built.unwrap()), true).await.unwrap();
    assert_eq!(server.read("src/site.scss"), SASS.replace("red", "blue"));
    assert_eq!(server.note(note).await.note.state, NoteState::Resolved);

    let fork = server.apply(&agent(), Batch { fork: true, ..batch(first, [set_text("p", "Sum")]) }).await;
    server.checkout(&reviewer(), fork.unwrap().version, true).await.unwrap();
    assert_eq!(server.read("src/site.scss"), SASS);
}

#[tokio::test]
async fn an_edit_that_takes_the_place_of_a_patch_is_recorded() {
    let (server, first) = project().await;
    let note = server.send(first, "h1").await;
    server.edit(first, answering(note, set_text("h1", "Blue"))).await;
    server.write("page.html", PAGE);
    build(&server, "blue");
    assert_eq!(paths(&record(&server, &[note], &[]).await.unwrap()), ["src/site.scss", "site.css"]);
    server.revert(&reviewer(), note).await.unwrap();
    assert_eq!([server.read("page.html"), server.read("src/site.scss")], [PAGE, SASS]);
}

#[tokio::test]
async fn an_edit_to_sources_alone_counts_from_its_first_note_and_is_done_again_after_restore() {
    let (server, first) = project().await;
    let earlier = server.send(first, "h1").await;
    server.write("src/site.scss", "");
    let later = server.send(first, "p").await;
    assert_refused!(record(&server, &[earlier], &["src/*"]).await, Error::Invalid { .. });
    let made = record(&server, &[later, earlier], &["."]).await.unwrap();
    assert_eq!(paths(&made), ["src/site.scss"]);
    for (target, state) in [(first, NoteState::Open), (made.version, NoteState::Resolved)] {
        server.checkout(&reviewer(), target, true).await.unwrap();
        assert_eq!(server.note(earlier).await.note.state, state);
    }
}

#[tokio::test]
async fn a_reworded_element_keeps_its_note_and_a_later_builds_date_does_not_stop_the_undo() {
    let server = Server::start().await;
    server.write(".gitignore", "dist");
    let page = |words: &str, day: &str| format!("<p>{words}</p>\n<p>Other</p>\n<hr>\n<!-- {day} -->\n");
    let build = |words, day| {
        server.write("page.md", words);
        server.write("dist/page.html", page(words, day))
    };
    let first = server.open_file(file(build("Ship", "Monday"))).await;
    let note = server.send(first, "body > p:nth-of-type(1)").await;
    build("Sail", "Tuesday");
    server.write("new.md", "New");
    let recorded = record(&server, &[note], &[]).await.unwrap().version;
    let anchor = server.note(note).await.placement.main.current.clone();
    assert_eq!(anchor.map(|anchor| anchor.summary).as_deref(), Some("<p>Sail</p>"), "{recorded}");

    build("Sail", "Friday");
    let warnings = server.revert(&reviewer(), note).await.unwrap().report.warnings;
    assert_eq!([server.read("page.md"), server.read("dist/page.html")], ["Ship", &page("Ship", "Friday")]);
    assert!(warnings[0].contains("new.md"), "{warnings:?}");
}
