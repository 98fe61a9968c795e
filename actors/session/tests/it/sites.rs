//! One session for many pages and stylesheets.

use std::{fs, io::Cursor};

use agentic_html_engine::FailureCode;

use crate::support::*;

const HOME: &str = "<link rel=stylesheet href=css/a.css><nav><a href=about.html>About</a> <a href=docs>Docs</a></nav><h1>Home</h1>";
const ABOUT: &str = "<link rel=stylesheet href=css/a.css><nav></nav><h1>About</h1><img src=team.svg>";
const SHEET: &str = "h1 { color: red }\n";
const FILES: [(&str, &str); 6] = [
    ("site/index.html", HOME),
    ("site/about.html", ABOUT),
    ("site/docs/index.html", "<link rel=stylesheet href=../css/a.css><nav></nav><h1>Docs</h1>"),
    ("site/css/a.css", SHEET),
    ("site/team.svg", "<svg/>"),
    ("site/private.html", "<h1>Private</h1>"),
];
const DOT: &[u8] = b"\x89PNG\r\n\x1a\nnot much of a picture";

async fn open_site(source: FileSource) -> (Server, VersionId) {
    let server = Server::start().await;
    FILES.iter().for_each(|(name, text)| drop(server.write(name, text)));
    server.write("site/config.js", "secret");
    server.write("site/node_modules/lib/demo.html", PAGE);
    let first = server.open_file(source).await;
    (server, first)
}

fn recolour(from: &str, to: &str) -> NotedPatch {
    let patch = Patch {
        old_content: Some(from.into()),
        content: Some(to.into()),
        ..Patch::new("", Action::ReplaceText)
    };
    at("site/css/a.css", NotedPatch::new(patch))
}

async fn paths(server: &Server, version: VersionId) -> Vec<String> {
    server.snapshot(version).await.files.paths().map(Into::into).collect()
}

#[track_caller]
fn assert_as_it_began(server: &Server) {
    assert_eq!(FILES.map(|(name, _)| server.read(name)), FILES.map(|(_, text)| text));
}

#[tokio::test]
async fn a_folder_holds_its_pages_and_what_they_use_and_nothing_else() {
    let (server, first) = open_site(on_terms("site", Terms::default())).await;
    let mut expected = FILES.map(|(name, _)| name);
    expected.sort_unstable();
    assert_eq!(paths(&server, first).await, expected);
    assert_eq!(server.visit(first, Requester::Guest, "config.js").await, None);

    server.write("site/new/page.html", PAGE);
    fs::remove_file(server.project.join("site/private.html")).unwrap();
    eventually(async || {
        let now = paths(&server, server.head(first).await).await;
        now.contains(&"site/new/page.html".into()) && !now.contains(&"site/private.html".into())
    })
    .await;
    server.checkout(&agent(), first, true).await.unwrap();
    assert_as_it_began(&server);
    assert_eq!(server.read("site/new/page.html"), PAGE);
}

#[tokio::test]
async fn a_page_joins_without_a_version_and_a_guest_gets_only_where_links_lead() {
    let (server, first) = open_site(file("site/index.html")).await;
    let visit =
        async |requester, url: &str| server.visit(first, requester, &format!("~site/site/{url}")).await;
    assert_eq!(visit(Requester::Guest, "private.html").await, None);
    assert_eq!(visit(Requester::Guest, "team.svg").await, None);
    let guest = server.session(&Call { is_guest: true, ..reviewer() }, first);
    assert_refused!(site::page(&guest, first, Some("site/private.html"), None).await, Error::NoFile(_));

    assert_eq!(visit(Requester::Guest, "about.html").await.as_deref(), Some("site/about.html"));
    assert_eq!(visit(Requester::Guest, "team.svg").await.as_deref(), Some("<svg/>"));
    assert_eq!(visit(Requester::Guest, "docs").await.as_deref(), Some("a folder"));
    assert_eq!(visit(Requester::Guest, "docs/").await.as_deref(), Some("site/docs/index.html"));
    assert_eq!(server.head(first).await, first);

    let server = server.restart().await;
    let second = server.edit(first, at("site/private.html", set_text("h1", "Open"))).await;
    assert_eq!((second.part.0, server.read("site/private.html")), (2, "<h1>Open</h1>".into()));
    server.checkout(&agent(), first, true).await.unwrap();
    assert_as_it_began(&server);
}

#[tokio::test]
async fn a_glob_is_one_version_that_lists_each_failure_and_is_undone_whole() {
    let (server, first) = open_site(file("site/index.html")).await;
    let note = server.send(first, "nav").await;
    let everywhere = answering(note, at("site/**/*.html", patch("nav", Action::Append, "<a>New</a>")));
    let patches = [everywhere, answering(note, recolour("red", "blue"))];
    let made = server.apply(&agent(), Batch { resolve: true, ..batch(first, patches) }).await.unwrap();
    let [failure] = &made.report.failures[..] else { panic!("{:?}", made.report.failures) };
    assert_eq!((made.version.part.0, made.report.applied, &*failure.path), (2, 4, "site/private.html"));
    assert_eq!(server.note(note).await.note.state, NoteState::Resolved, "that page has no menu to change");
    assert!(server.read("site/docs/index.html").contains("<a>New</a>"));

    let server = server.restart().await;
    server.write("site/css/a.css", "p { margin: 0 }\nh1 { color: blue }\n");
    server.revert(&reviewer(), note).await.unwrap();
    assert_eq!(server.read("site/css/a.css"), format!("p {{ margin: 0 }}\n{SHEET}"));
    server.write("site/css/a.css", SHEET);
    assert_as_it_began(&server);
}

#[tokio::test]
async fn a_glob_leaves_its_note_open_if_it_misses_the_notes_page_or_finds_other_words() {
    let other_words = Patch {
        old_content: Some("Home".into()),
        content: Some("Start".into()),
        ..Patch::new("h1", Action::ReplaceText)
    };
    // The page that is still only on disk has one match, and the note's own has three.
    let too_few = Patch { all: true, count: Some(3), ..Patch::new("h1, nav a", Action::Delete) };
    for missing in [patch("img", Action::Delete, ""), NotedPatch::new(other_words), NotedPatch::new(too_few)]
    {
        let (server, first) = open_site(file("site/index.html")).await;
        let note = server.send(first, "h1").await;
        let everywhere = answering(note, at("site/**/*.html", missing));
        let made =
            server.apply(&agent(), Batch { resolve: true, ..batch(first, [everywhere]) }).await.unwrap();
        assert_eq!(
            (made.report.applied, server.note(note).await.note.state.clone()),
            (1, NoteState::Patched)
        );
        assert!(made.report.warnings.iter().any(|it| it.starts_with(&format!("{note} stays open"))));
    }
}

#[tokio::test]
async fn an_element_is_repeated_where_its_selector_finds_the_same_source() {
    let (server, first) = open_site(file("site")).await;
    let (session, snapshot) = (server.session(&agent(), first), server.snapshot(first).await);
    let asked = [
        ("site/about.html", "nav"),
        ("site/about.html", "h1"),
        ("site/index.html", "nav"),
        ("site/about.html", "p"),
    ];
    let asked = asked.map(|(path, selector)| (path.to_owned(), selector.to_owned()));
    assert_eq!(site::repeats(&session, &snapshot, asked.into()).await.unwrap(), [1, 0, 0, 0]);
}

#[tokio::test]
async fn a_lone_pages_element_is_repeated_on_the_pages_around_it() {
    let (server, first) = open_site(file("site/index.html")).await;
    server.write("site/docs/copy.html", HOME);
    server.write("other/copy.html", HOME);
    server.send(first, "nav").await;
    let snapshot = server.snapshot(first).await;
    for (call, expected) in [(agent(), 1), (Call { is_guest: true, ..reviewer() }, 0)] {
        let asked = vec![("site/index.html".into(), "nav".into())];
        assert_eq!(site::repeats(&server.session(&call, first), &snapshot, asked).await.unwrap(), [expected]);
    }
    assert!(!server.snapshot(first).await.files.contains("site/docs/copy.html"));
}

#[tokio::test]
async fn a_change_to_several_files_is_refused_whole() {
    let (server, first) = open_site(file("site")).await;
    let both = |sheet| batch(first, [at("site/about.html", set_text("h1", "Us")), sheet]);
    assert_refused!(server.apply(&agent(), both(recolour("red }", "red"))).await, Error::GateFailed { .. });
    assert_as_it_began(&server);

    server.write("site/css/a.css", "h1 { color: red; margin: 0 }\n");
    assert_refused!(server.apply(&agent(), both(recolour("red", "blue"))).await, Error::Stale { .. });
    assert_eq!(server.read("site/about.html"), ABOUT);
}

#[tokio::test]
async fn a_note_follows_its_own_page_and_its_selector_never_means_another() {
    let (server, first) = open_site(file("site")).await;
    let input = NoteInput { path: Some("./site/about.html".into()), ..note_on("h1") };
    let note = server.submit(&reviewer(), first, vec![input]).await.unwrap().notes[0];
    assert_refused!(server.apply(&agent(), batch(first, [set_text("h1", "x")])).await, Error::Invalid { fault, .. } if fault.contains("site/about.html"));

    let second = server.edit(first, at("site/index.html", patch("h1", Action::Delete, ""))).await;
    assert!(server.note(note).await.placement.main.current.is_some());
    server.edit(second, answering(note, patch("h1", Action::Delete, ""))).await;
    assert!(server.note(note).await.placement.main.current.is_none());
    assert!(!server.read("site/about.html").contains("<h1>"));
}

#[tokio::test]
async fn with_write_back_off_a_patched_stylesheet_outlives_a_look_at_the_disk() {
    let terms = |write_back| Terms { write_back: Some(write_back), watch: Some(false), root: None };
    let (server, first) = open_site(on_terms("site", terms(false))).await;
    let second = server.edit(first, recolour("red", "blue")).await;
    assert_eq!(server.open_file(on_terms("site", terms(false))).await, second);
    assert_eq!(
        server.visit(first, Requester::Owner, "css/a.css").await.unwrap(),
        SHEET.replace("red", "blue")
    );

    let third = server.open_file(on_terms("site", terms(true))).await;
    server.edit(third, set_text("h1", "Hello")).await;
    assert_eq!(server.read("site/css/a.css"), SHEET);
}

#[tokio::test]
async fn an_added_picture_never_overwrites_and_is_deleted_only_while_unchanged() {
    for is_changed in [false, true] {
        let (server, first) = open_site(file("site")).await;
        let attachments = vec![AttachmentInput::New { bytes: DOT.into(), name: None }];
        let note = server
            .submit(&reviewer(), first, vec![NoteInput { attachments, ..note_on("h1") }])
            .await
            .unwrap()
            .notes[0];
        let add = |path: &str| {
            let operation = Operation::AddFile(Some(first.session.id(Hash::of(DOT))));
            NotedPatch { operation, path: Some(path.into()), note: Some(note.to_string()), capture: None }
        };
        server.write("site/unused.png", "mine");
        let unusable = ["site/unused.png", "site/a.jpg", "site/.hidden/a.png", "../a.png", "outside.png"];
        for path in unusable.into_iter().chain(["site/nul.png", "site/img./a.png", "site/a?.png"]) {
            assert_refused!(server.apply(&agent(), batch(first, [add(path)])).await, Error::PatchesFailed(all) if all[0].code == FailureCode::ApplyError);
        }
        let shown = answering(note, patch("h1", Action::Append, "<img src=img/new.png>"));
        server.apply(&agent(), batch(first, [add("site/img/new.png"), shown])).await.unwrap();
        let added = server.project.join("site/img/new.png");
        assert_eq!(fs::read(&added).unwrap(), DOT);
        let twin = batch(server.head(first).await, [add("site/IMG/New.png")]);
        assert_refused!(server.apply(&agent(), twin).await, Error::PatchesFailed(all) if all[0].code == FailureCode::ApplyError);

        if is_changed {
            fs::write(&added, "retouched").unwrap();
        }
        server.revert(&reviewer(), note).await.unwrap();
        assert_eq!(added.exists(), is_changed);
        assert_as_it_began(&server);
    }
}

#[tokio::test]
async fn a_built_app_lies_at_the_top_and_answers_every_route() {
    let server = Server::start().await;
    server.write("dist/assets/app.js", "start()");
    let shell = server
        .write("dist/index.html", "<script type=module src=/assets/app.js></script><div id=root></div>");
    let first = server.open_file(file(shell)).await;
    assert_eq!(site::url_of(&server.internal(&key_of(first)), None).await.unwrap(), "");
    for (url, found) in [
        ("", Some("dist/index.html")),
        ("users/7", Some("dist/index.html")),
        ("assets/app.js", Some("start()")),
        ("gone.js", None),
    ] {
        assert_eq!(server.visit(first, Requester::Guest, url).await.as_deref(), found, "{url}");
    }
}

#[tokio::test]
async fn an_upload_keeps_its_folders_says_what_it_lacks_and_comes_back_as_a_zip() {
    let server = Server::start().await;
    let files = [
        (
            "Shop/index.html",
            "<a href=docs/a.html></a><script src=node_modules/lib/used.js></script><img src=lost.png>",
        ),
        ("Shop/docs/a.html", "<link rel=stylesheet href=../css/a.css><link rel=stylesheet href=css/a.css>"),
        ("Shop/css/a.css", "top"),
        ("Shop/docs/css/a.css", "docs"),
        ("Shop/node_modules/lib/used.js", "used"),
        ("Shop/node_modules/lib/demo.html", PAGE),
    ];
    let uploads = files.map(|(path, text)| Upload { path: path.into(), bytes: text.into(), offset: 0 });
    let dropped =
        open_dropped(&server.new_session(&agent()), &server.wakeups, uploads.into(), None).await.unwrap();
    let Dropped::Opened(Opened { head, warnings, .. }) = dropped else { panic!("it has a front page") };
    assert!(matches!(&warnings[..], [only] if only.ends_with(": lost.png")), "{warnings:?}");
    for (url, found) in [("docs/a.html", "docs/a.html"), ("css/a.css", "top"), ("docs/css/a.css", "docs")] {
        assert_eq!(server.visit(head, Requester::Guest, url).await.as_deref(), Some(found));
    }

    let bytes = site::zip(&server.session(&agent(), head), &*server.snapshot(head).await).await.unwrap();
    let archive = ::zip::ZipArchive::new(Cursor::new(bytes)).unwrap();
    let names: Vec<_> = archive.file_names().map(|name| name.unwrap().into_owned()).collect();
    assert_eq!(
        names,
        ["css/a.css", "docs/a.html", "docs/css/a.css", "index.html", "node_modules/lib/used.js"]
    );
}

#[tokio::test]
async fn a_save_of_a_page_with_many_assets_stores_little() {
    let server = Server::start().await;
    let pictures = (0..2000).map(|number| {
        server.write(&format!("img/{number}.svg"), format!("<svg id='{number}'/>"));
        format!("<img src=img/{number}.svg>\n")
    });
    let first = server
        .open_file(file(server.write("page.html", format!("<h1>x</h1>{}", pictures.collect::<String>()))))
        .await;
    let used = async || server.store.tenant(&TenantId::local()).await.unwrap().unwrap().1.bytes;
    let before = used().await;
    server.write("img/7.svg", "<svg/>");
    assert_ne!(server.open_file(file("page.html")).await, first);
    assert!(used().await - before < 4000, "{}", used().await - before);
}

#[tokio::test]
async fn a_glob_takes_in_only_the_pages_that_it_changes() {
    let (server, first) = open_site(file("site/index.html")).await;
    let session = server.session(&agent(), first);
    let (snapshot, found) = site::pages_matching(&session, first, "**/*.html").await.unwrap().unwrap();
    assert_eq!(found, ["site/index.html", "site/about.html", "site/private.html", "site/docs/index.html"]);
    let guest = server.session(&Call { is_guest: true, ..reviewer() }, first);
    assert_eq!(site::pages_matching(&guest, first, "**").await.unwrap().unwrap().1, ["site/index.html"]);
    for (caller, mut budget, is_read) in [(&session, 1000, true), (&session, 5, false), (&guest, 1000, false)]
    {
        let page = site::look_at(caller, &snapshot, "site/private.html", &mut budget).await.unwrap();
        assert_eq!(page.is_some(), is_read);
    }
    let head = server.edit(first, at("**/*.html", patch("nav", Action::Append, "<a>New</a>"))).await;
    assert!(!server.snapshot(head).await.files.contains("site/private.html"));
    assert_refused!(
        site::pages_matching(&session, first, &"?".repeat(200_000)).await.map(drop),
        Error::Limit { .. }
    );
}

#[tokio::test]
async fn no_page_outside_the_root_is_looked_at() {
    let terms = Terms { root: Some("site/docs".into()), ..Terms::default() };
    let (server, first) = open_site(on_terms("site/docs/index.html", terms)).await;
    let session = server.session(&agent(), first);
    let (snapshot, found) = site::pages_matching(&session, first, "**").await.unwrap().unwrap();
    assert_eq!(found, ["site/docs/index.html"]);
    assert!(site::look_at(&session, &snapshot, "site/private.html", &mut 1000).await.unwrap().is_none());
}

#[tokio::test]
async fn a_guests_preview_loads_no_file_that_it_names() {
    let (server, first) = open_site(file("site/index.html")).await;
    server.write("site/private.css", "h1{top:0}");
    let link = batch(first, [patch("nav", Action::InsertAfter, "<link rel=stylesheet href=private.css>")]);
    let head = server.apply(&Call { is_guest: true, ..reviewer() }, link).await.unwrap().version;
    assert!(!server.snapshot(head).await.files.contains("site/private.css"));
}

#[tokio::test]
async fn a_folder_goes_on_without_the_page_that_it_opened_at() {
    let (server, first) = open_site(file("site")).await;
    let entry = server.write("site/index.html", server.read("site/index.html"));
    std::fs::remove_file(&entry).unwrap();
    let second = server.edit(first, at("site/about.html", set_text("h1", "Us"))).await;
    assert!(server.apply(&agent(), batch(second, [set_text("nav", "Gone")])).await.is_err());
    server.checkout(&agent(), first, true).await.unwrap();
    assert_eq!((server.read("site/about.html"), entry.exists()), (ABOUT.into(), false));
}
