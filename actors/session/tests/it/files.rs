#![cfg(unix)]

use std::{
    fs::{self, File, Permissions},
    io::Write,
    os::unix::fs::{PermissionsExt, symlink},
    sync::atomic::{AtomicBool, Ordering},
};

use agentic_html_engine::ParseError;
use agentic_html_store::{Commit, SqlStore, Store};

use crate::support::*;

async fn open_page(watch: bool) -> (Server, VersionId) {
    let server = Server::start().await;
    let head = server
        .open_file(on_terms(
            server.write("page.html", PAGE),
            Terms { watch: Some(watch), ..Terms::default() },
        ))
        .await;
    (server, head)
}

fn writing(write_back: bool) -> Terms {
    Terms { write_back: Some(write_back), ..Terms::default() }
}

async fn try_edit(server: &Server, base: VersionId) -> Result<Made<Report>> {
    server.apply(&agent(), batch(base, [set_text("h1", "Ours")])).await
}

#[tokio::test]
async fn a_write_keeps_the_link_and_the_mode_and_leaves_nothing_behind() {
    let server = Server::start().await;
    let real = server.write("real/page.HTML", PAGE);
    fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
    symlink(&real, server.project.join("link.html")).unwrap();
    let head = server.open_file(file("link.html")).await;
    assert_eq!(try_edit(&server, head).await.unwrap().write_back, WriteBack::Written);

    assert!(server.project.join("link.html").is_symlink());
    assert_eq!(server.read("real/page.HTML"), PAGE.replace("Ship", "Ours"));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(real.parent().unwrap()).unwrap().count(), 1);
    assert_eq!(server.open_file(file("real/../real/page.HTML")).await.session, head.session);
}

#[tokio::test]
async fn an_unwatched_outside_edit_makes_a_change_stale_and_keeps_the_notes() {
    let (server, first) = open_page(false).await;
    let (note, _run) = (server.send(first, "h1").await, server.begin(first).await);
    let theirs = PAGE.replace("<h1>", "<h1>Theirs</h1><h1>");
    server.write("page.html", &theirs);
    assert_refused!(try_edit(&server, first).await, Error::Stale { .. });

    let branch = runs::branch(&server.session(&agent(), first)).await.unwrap();
    assert_eq!(
        (server.text(branch.head).await, server.read("page.html"), branch.base_stale),
        (theirs.clone(), theirs, true)
    );
    let version = &server.snapshot(branch.head).await.version;
    assert_eq!((version.origin, version.run), (Origin::OutsideEdit, None));
    assert!(
        server
            .note(note)
            .await
            .placement
            .main
            .current
            .as_ref()
            .unwrap()
            .selector
            .ends_with("h1:nth-of-type(2)")
    );
}

#[tokio::test]
async fn every_way_of_saving_is_followed_even_after_a_restart() {
    let (server, first) = open_page(true).await;
    let server = server.restart().await;
    let path = server.project.join("page.html");
    let arrives =
        async |text: &str| eventually(async || server.text(server.head(first).await).await == text).await;

    fs::rename(server.write("page.html~", "<p>By rename"), &path).unwrap();
    arrives("<p>By rename").await;
    fs::rename(&path, server.project.join("backup")).unwrap();
    fs::write(&path, "<p>After moving the old one away").unwrap();
    arrives("<p>After moving the old one away").await;

    let mut truncated = File::create(&path).unwrap();
    let emptied = try_edit(&server, server.head(first).await).await;
    assert_refused!(emptied, Error::File(FileError::Unusable(_, ParseError::Empty)));
    truncated.write_all(b"<p>Truncated, ").unwrap();
    if cfg!(target_os = "linux") {
        assert_refused!(
            try_edit(&server, server.head(first).await).await,
            Error::File(FileError::BeingWritten(_))
        );
    }
    truncated.write_all(b"then written").unwrap();
    drop(truncated);
    arrives("<p>Truncated, then written").await;

    fs::remove_dir_all(&server.project).unwrap();
    server.write("page.html", "<p>In a rebuilt folder");
    arrives("<p>In a rebuilt folder").await;
    assert_eq!(server.head(first).await.part, VersionNo(5), "a half-made save became a version");
}

#[tokio::test(flavor = "multi_thread")]
async fn no_save_is_lost_to_a_stream_of_patches() {
    let (server, first) = open_page(true).await;
    let (path, is_done) = (server.project.join("page.html"), AtomicBool::new(false));
    let patches = async {
        let mut accepted = 0;
        while !is_done.load(Ordering::Relaxed) {
            let edit = batch(server.head(first).await, [set_text("h1", &accepted.to_string())]);
            accepted += u32::from(server.apply(&agent(), edit).await.is_ok());
        }
        accepted
    };
    let saves = async {
        for save in 0..12 {
            let (mark, before) = (format!("<p>Save {save}</p>"), server.head(first).await);
            eventually(async || server.head(first).await != before).await;
            match save % 2 {
                0 => fs::write(&path, format!("{PAGE}{mark}")).unwrap(),
                _ => fs::rename(server.write("page.tmp", format!("{PAGE}{mark}")), &path).unwrap(),
            }
            eventually(async || server.text(server.head(first).await).await.ends_with(&mark)).await;
        }
        is_done.store(true, Ordering::Relaxed);
    };
    assert!(tokio::join!(patches, saves).0 >= 6);
    assert_eq!(server.read("page.html"), server.text(server.head(first).await).await);
}

#[tokio::test]
async fn a_file_that_cannot_be_written_refuses_the_whole_change() {
    let (server, head) = open_page(false).await;
    let path = server.project.join("page.html");
    fs::set_permissions(&path, Permissions::from_mode(0o444)).unwrap();
    assert_refused!(try_edit(&server, head).await, Error::File(FileError::ReadOnly(_)));
    assert!(server.try_open(Source::File(file(&path))).await.unwrap().warnings[0].contains("read-only"));
    fs::remove_file(&path).unwrap();
    assert_refused!(try_edit(&server, head).await, Error::File(FileError::Missing(_)));
    symlink(server.write("../secret.html", "<p>Secret"), &path).unwrap();
    assert_refused!(try_edit(&server, head).await, Error::File(FileError::OutsideProject(_)));
    fs::remove_file(&path).unwrap();

    server.write("page.html", PAGE);
    assert_eq!(try_edit(&server, head).await.unwrap().version.part, VersionNo(2));
}

#[tokio::test]
async fn a_write_that_a_crash_cut_off_is_finished_and_keeps_a_save_even_if_the_preview_is_closed() {
    let (ours, elsewhere) = (PAGE.replace("Ship", "Ours"), PAGE.replace("Plus", "Pro"));
    let both = ours.replace("Plus", "Pro");
    for (on_disk, expected, versions) in
        [(PAGE, &*ours, 2), (&ours, &ours, 2), ("<p>Theirs", "<p>Theirs", 3), (&elsewhere, &both, 4)]
    {
        let (server, first) = open_page(false).await;
        let note = server.send(first, "h1").await;
        server.edit(first, answering(note, set_text("h1", "Ours"))).await;
        review::close(&server.session(&agent(), first.session)).await.unwrap();
        server.write("page.html", on_disk);
        let folder = server.shut_down().await;

        let (store, key) = (SqlStore::open_sqlite(&folder.path().join("test.db")).unwrap(), key_of(first));
        let (epoch, mut record) = store.claim(&key).await.unwrap().unwrap();
        let source = record.file.as_mut().unwrap();
        (source.pending_write, source.disk_hash) = (true, Hash::of(PAGE.as_bytes()));
        let writes = vec![agentic_html_store::Write::Session(Box::new(record))];
        store.commit(&key, epoch, Commit { writes, events: Vec::new() }).await.unwrap();

        let server = Server::start_in(folder, Limits::default()).await;
        assert_eq!(server.read("page.html"), expected);
        let head = server.head(first).await;
        assert_eq!((head.part.0, &*server.text(head).await), (versions, expected));
        assert!(server.store.open_sessions().await.unwrap().is_empty());
        if expected.contains("Ours") {
            server.revert(&reviewer(), note).await.unwrap();
            assert_eq!(server.read("page.html"), expected.replace("Ours", "Ship"));
        } else {
            assert_eq!(server.note(note).await.note.state, NoteState::Open);
        }
    }
}

#[tokio::test]
async fn a_note_can_be_undone_after_its_change_was_stashed_and_popped() {
    let patches = [
        || set_text("li:nth-of-type(2)", "Pro"),
        || patch("li:nth-of-type(2)", Action::InsertAfter, "<li>Max</li>"),
        || patch("li:nth-of-type(2)", Action::Delete, ""),
    ];
    for (patch, meanwhile) in patches.iter().flat_map(|patch| [(patch, "Ship"), (patch, "Pulled")]) {
        let (server, first) = open_page(false).await;
        let note = server.send(first, "li:nth-of-type(2)").await;
        server.edit(first, answering(note, patch())).await;
        let patched = server.read("page.html");
        for saved in [PAGE.into(), PAGE.replace("Ship", meanwhile), patched.replace("Ship", meanwhile)] {
            server.open_file(file(server.write("page.html", saved))).await;
        }
        server.edit(server.head(first).await, set_text("li:nth-of-type(1)", "One")).await;

        server.revert(&reviewer(), note).await.unwrap();
        assert_eq!(
            server.read("page.html"),
            PAGE.replace("Ship", meanwhile).replace("Basic: 5 seats", "One")
        );
    }
}

#[tokio::test]
async fn a_change_that_a_save_took_away_for_good_cannot_be_undone() {
    let (server, first) = open_page(false).await;
    let note = server.send(first, "h1").await;
    server.edit(first, answering(note, set_text("h1", "Sail"))).await;
    for saved in [PAGE.into(), PAGE.replace("Ship", "Row"), PAGE.replace("Plus", "Sail")] {
        server.open_file(file(server.write("page.html", saved))).await;
    }
    assert_refused!(server.revert(&reviewer(), note).await, Error::PatchesFailed(_));
}

#[tokio::test]
async fn what_a_crash_left_staged_is_removed_even_if_the_preview_is_closed() {
    for is_closed in [false, true] {
        let (server, head) = open_page(false).await;
        if is_closed {
            review::close(&server.session(&agent(), head.session)).await.unwrap();
        }
        let staged = server.write(&format!(".agentic-html-{}.swap", head.session), "<p>Never committed");
        let server = server.restart().await;
        assert_eq!((staged.exists(), &*server.read("page.html")), (false, PAGE), "closed: {is_closed}");
    }
}

#[tokio::test]
async fn edits_kept_from_the_file_do_not_reach_it_later() {
    let server = Server::start().await;
    let first = server.open_file(on_terms(server.write("page.html", PAGE), writing(false))).await;
    let kept = try_edit(&server, first).await.unwrap();
    assert_eq!((kept.write_back, &*server.read("page.html")), (WriteBack::Skipped, PAGE));

    assert_eq!(server.open_file(file("page.html")).await, kept.version, "the terms were not kept");
    let reopened = server.try_open(Source::File(on_terms("page.html", writing(true)))).await.unwrap();
    assert!(reopened.warnings[0].contains(&kept.version.to_string()));
    server.edit(reopened.head, set_text("li:nth-of-type(1)", "One")).await;
    assert_eq!(server.read("page.html"), PAGE.replace("Basic: 5 seats", "One"));
}

#[tokio::test]
async fn only_html_files_in_the_project_open() {
    let server = Server::start().await;
    let open = async |path: &str| server.try_open(Source::File(file(path))).await;
    let outside = server.write("../outside.html", PAGE);
    symlink(&outside, server.project.join("escape.html")).unwrap();
    symlink(server.write("key.pem", PAGE), server.project.join("key.html")).unwrap();
    fs::create_dir(server.project.join("folder.html")).unwrap();
    for path in ["../outside.html", "../absent.html", "absent/../../outside.html", "escape.html"] {
        assert_refused!(open(path).await, Error::File(FileError::OutsideProject(_)));
    }
    for path in ["key.pem", "key.html", ""] {
        assert_refused!(open(path).await, Error::File(FileError::NotHtml(_)));
    }
    assert_refused!(open("folder.html").await, Error::File(FileError::NoPages(_)));
    assert_refused!(open("absent.html").await, Error::File(FileError::Missing(_)));
    assert!(server.store.sessions(&TenantId::local(), 0, 9).await.unwrap().is_empty());
    server.open_file(FileSource { may_leave_project: true, ..file(outside) }).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn racing_opens_of_one_file_share_a_session() {
    let server = Server::start().await;
    server.write("page.html", PAGE);
    let opened = futures_util::future::join_all((0..8).map(|_| server.open_file(file("page.html")))).await;
    assert!(opened.iter().all(|head| *head == opened[0]));
}

#[tokio::test]
async fn a_folder_replaced_from_above_is_watched_again() {
    let server = Server::start().await;
    let first = server.open_file(on_terms(server.write("out/dist/page.html", PAGE), Terms::default())).await;
    fs::rename(server.project.join("out"), server.project.join("old")).unwrap();
    server.write("out/dist/page.html", "<p>Rebuilt");
    eventually(async || server.head(first).await != first).await;
}

#[tokio::test]
async fn a_note_comes_back_with_its_element_and_not_with_a_newcomer() {
    let (server, first) = open_page(false).await;
    let note = server.send(first, "h1").await;
    let without = PAGE.replace("<h1>Ship</h1>", "");
    for (saved, is_attached) in
        [(without, false), (PAGE.replace("Ship", "Other"), false), (format!("{PAGE}<hr>"), true)]
    {
        server.open_file(file(server.write("page.html", &saved))).await;
        assert_eq!(server.note(note).await.placement.main.current.is_some(), is_attached, "{saved}");
    }
}
