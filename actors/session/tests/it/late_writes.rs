//! An editor that opened the file before we replaced it writes to the one that it opened.
#![cfg(unix)]

use std::{
    fs::File,
    io::{Seek, Write},
};

use crate::support::*;

fn hold(server: &Server, name: &str) -> File {
    File::options().append(true).open(server.project.join(name)).unwrap()
}

fn save_through(held: &mut File, text: &str) {
    held.set_len(0).and_then(|()| held.rewind()).and_then(|()| held.write_all(text.as_bytes())).unwrap();
}

async fn comes_to_hold(server: &Server, any: VersionId, text: &str) {
    eventually(async || server.text(server.head(any).await).await == text).await;
    assert_eq!(server.read("page.html"), text);
}

#[tokio::test]
async fn each_write_through_a_held_file_is_merged_even_after_more_patches_and_a_restart() {
    let server = Server::start().await;
    let first = server.open_file(file(server.write("page.html", PAGE))).await;
    let mut held = hold(&server, "page.html");
    let second = server.edit(first, set_text("h1", "Sail")).await;
    server.edit(second, set_text("li:nth-of-type(1)", "One")).await;
    let patched = server.read("page.html");

    held.write_all(b"<p>Late</p>\n").unwrap();
    comes_to_hold(&server, first, &format!("{patched}<p>Late</p>\n")).await;

    let server = server.restart().await;
    save_through(&mut held, &format!("{PAGE}<p>Later</p>\n"));
    drop(held);
    comes_to_hold(&server, first, &format!("{patched}<p>Later</p>\n")).await;
}

#[tokio::test]
async fn a_late_write_to_the_patched_place_is_the_later_save() {
    let server = Server::start().await;
    let first = server.open_file(file(server.write("page.html", PAGE))).await;
    let mut held = hold(&server, "page.html");
    let patched = server.edit(first, set_text("h1", "Sail")).await;
    review::close(&server.session(&agent(), first.session)).await.unwrap();
    save_through(&mut held, &PAGE.replace("Ship", "Row"));
    drop(held);
    comes_to_hold(&server, first, &PAGE.replace("Ship", "Row")).await;
    assert!(server.text(patched).await.contains("Sail"));
}

#[tokio::test]
async fn a_stylesheet_that_was_held_through_a_restore_keeps_its_late_write() {
    let server = Server::start().await;
    server.write("a.css", "h1 { color: red }\n");
    let first =
        server.open_file(file(server.write("page.html", "<link rel=stylesheet href=a.css><h1>x</h1>"))).await;
    server.write("a.css", "h1 { color: blue }\n");
    let mut held = hold(&server, "a.css");
    server.checkout(&agent(), first, true).await.unwrap();
    held.write_all(b"p { margin: 0 }\n").unwrap();
    drop(held);
    eventually(async || server.read("a.css") == "h1 { color: red }\np { margin: 0 }\n").await;
}
