//! Going back brings back the assets with the page.

use std::fs;

use crate::support::*;

const STYLED: &str = "<link rel=stylesheet href=site.css><h1>Ship</h1><img src=art/logo.svg>";
const FIRST: [(&str, &str); 4] = [
    ("page.html", STYLED),
    ("site.css", "@import 'more.css';"),
    ("more.css", "old"),
    ("art/logo.svg", "<svg/>"),
];

async fn open_styled(limits: Limits) -> (Server, VersionId) {
    let server = Server::start_in(tempfile::tempdir().unwrap(), limits).await;
    FIRST.iter().for_each(|(name, text)| drop(server.write(name, text)));
    let first = server.open_file(file("page.html")).await;
    (server, first)
}

async fn some_version_holds(server: &Server, any: VersionId, path: &str, text: &str) -> bool {
    let mut found = false;
    for number in 1..=server.head(any).await.part.0 {
        found |= server.snapshot(any.session.id(VersionNo(number))).await.files.digest(path)
            == Some(Hash::of(text.as_bytes()));
    }
    found
}

#[tokio::test]
async fn a_checkout_writes_every_asset_that_differs_and_keeps_what_it_replaces() {
    let (server, first) = open_styled(Limits::default()).await;
    server.edit(first, set_text("h1", "Sail")).await;
    // No version has seen these, and the page no longer uses `more.css`.
    server.write("site.css", "@import 'new.css';");
    server.write("new.css", "new");
    server.write("more.css", "unseen");
    fs::remove_dir_all(server.project.join("art")).unwrap();

    let back = server.checkout(&agent(), first, true).await.unwrap();
    assert_eq!(back.write_back, WriteBack::Written);
    assert_eq!(FIRST.map(|(name, _)| server.read(name)), FIRST.map(|(_, text)| text));
    assert_eq!(server.read("new.css"), "new");
    assert!(some_version_holds(&server, first, "site.css", "@import 'new.css';").await);
    assert!(some_version_holds(&server, first, "more.css", "unseen").await);
    assert_eq!(server.open_file(file("page.html")).await, back.version, "the disk is not the head");
}

#[tokio::test]
async fn a_file_that_the_version_had_stopped_using_is_left_alone() {
    let (server, first) = open_styled(Limits::default()).await;
    let without = server.edit(first, patch("img", Action::Delete, "")).await;
    server.write("art/logo.svg", "for another page");
    server.write("more.css", "new");
    server.checkout(&agent(), without, true).await.unwrap();
    assert_eq!([server.read("art/logo.svg"), server.read("more.css")], ["for another page", "old"]);
}

#[tokio::test]
async fn a_checkout_that_cannot_be_whole_changes_no_file() {
    let (server, first) = open_styled(Limits { asset_bytes: 100, ..Limits::default() }).await;
    server.edit(first, set_text("h1", "Sail")).await;
    server.write("art/logo.svg", "<svg>new</svg>");
    let sheet = server.write("more.css", "too large for any version ".repeat(9));
    let files = || FIRST.map(|(name, _)| server.read(name));
    let before = files();
    assert_refused!(server.checkout(&agent(), first, true).await, Error::Limit { limit, .. } if limit.name == "asset_bytes");
    assert_eq!(files(), before);

    fs::write(&sheet, "new").unwrap();
    let (before, mut permissions) = (files(), sheet.metadata().unwrap().permissions());
    permissions.set_readonly(true);
    fs::set_permissions(&sheet, permissions).unwrap();
    assert_refused!(server.checkout(&agent(), first, true).await, Error::File(FileError::ReadOnly(_)));
    assert_eq!(files(), before);
    assert!(server.text(server.head(first).await).await.contains("Sail"));
}

#[cfg(unix)]
#[tokio::test]
async fn a_checkout_writes_nothing_through_a_link_that_leads_outside() {
    let (server, first) = open_styled(Limits::default()).await;
    let outside = server.write("../outside/other.svg", "other");
    fs::remove_dir_all(server.project.join("art")).unwrap();
    std::os::unix::fs::symlink(outside.parent().unwrap(), server.project.join("art")).unwrap();
    server.checkout(&agent(), first, true).await.unwrap();
    assert!(!outside.with_file_name("logo.svg").exists());
}

#[tokio::test]
async fn with_write_back_off_a_checkout_writes_no_asset() {
    let (server, first) = open_styled(Limits::default()).await;
    server.write("more.css", "new");
    server.open_file(on_terms("page.html", Terms { write_back: Some(false), ..Terms::default() })).await;
    assert_eq!(server.checkout(&agent(), first, true).await.unwrap().write_back, WriteBack::Skipped);
    assert_eq!(server.read("more.css"), "new");
}

fn guest() -> Call {
    Call { is_guest: true, ..reviewer() }
}

#[tokio::test]
async fn a_guest_goes_back_but_not_to_a_file_that_has_changed_since_it_left_the_review() {
    for write_back in [true, false] {
        let (server, first) = open_styled(Limits::default()).await;
        server.write("art/logo.svg", "<svg>new</svg>");
        server.checkout(&guest(), first, true).await.unwrap();
        assert_eq!(server.read("art/logo.svg"), "<svg/>");

        server.write("page.html", "<h1>Plain</h1>");
        server
            .open_file(on_terms("page.html", Terms { write_back: Some(write_back), ..Terms::default() }))
            .await;
        server.write("more.css", "private");
        assert_refused!(server.checkout(&guest(), first, true).await, Error::Invalid { .. });
        assert_eq!([server.read("page.html"), server.read("more.css")], ["<h1>Plain</h1>", "private"]);
        assert!(!some_version_holds(&server, first, "more.css", "private").await);

        server.write("more.css", "old");
        server.checkout(&guest(), first, true).await.unwrap();
    }
}

#[tokio::test]
async fn a_guest_undoes_a_note_but_not_to_a_file_that_has_changed_since() {
    let (server, first) = open_styled(Limits::default()).await;
    let note = server.send(first, "img").await;
    server.edit(first, answering(note, patch("img", Action::Delete, ""))).await;
    server.write("art/logo.svg", "private");
    assert_refused!(server.revert(&guest(), note).await, Error::Invalid { .. });
    assert!(!some_version_holds(&server, first, "art/logo.svg", "private").await);

    server.write("art/logo.svg", "<svg/>");
    server.revert(&guest(), note).await.unwrap();
    assert_eq!(server.read("page.html"), STYLED);
}

#[tokio::test]
async fn a_version_from_before_the_page_had_a_root_is_written_to_the_files_that_it_came_from() {
    let server = Server::start().await;
    server.write(
        "site/page.html",
        "<link rel=stylesheet href=a.css><link rel=stylesheet href=/b.css><h1>x</h1>",
    );
    server.write("site/a.css", "old");
    server.write("b.css", "the project's");
    let first = server.open_file(file("site/page.html")).await;
    server.write("site/a.css", "new");
    server.write("site/b.css", "the site's");
    server
        .open_file(on_terms("site/page.html", Terms { root: Some("site".into()), ..Terms::default() }))
        .await;

    server.checkout(&agent(), first, true).await.unwrap();
    assert_eq!([server.read("site/a.css"), server.read("site/b.css")], ["old", "the site's"]);
}
