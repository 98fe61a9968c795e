//! A copy of a project gets a server and links of its own. One that is moved keeps those it has.

use std::fs;

use serde_json::Value as Json;
use url::Url;

use crate::support::{Project, http_client, stdout, string};

fn link(project: &Project) -> Url {
    string(&project.data(&["preview", "page.html"])["url"]).parse().unwrap()
}

fn admits(link: &Url) -> bool {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let entry = runtime.block_on(async { http_client().get(link.clone()).send().await });
    entry.is_ok_and(|entry| entry.headers().contains_key("set-cookie"))
}

fn notes(project: &Project) -> Json {
    project.data(&["annotations", "list", &project.open()])["count"].take()
}

/// What `cp` or `mv` makes of the project.
fn carried(from: &Project, words: &[&str]) -> Project {
    let to = Project::new();
    fs::remove_dir_all(&to.root).unwrap();
    stdout(
        &to.program(words[0])
            .current_dir("/")
            .args(&words[1..])
            .args([&from.root, &to.root])
            .output()
            .unwrap(),
    );
    to
}

fn reviewed() -> (Project, Url) {
    let project = Project::new();
    project.send_note(&project.open(), "Keep this");
    let link = link(&project);
    (project, link)
}

fn assert_apart(copy: &Project, original: &Url) {
    let own = link(copy);
    assert!(own.port() != original.port() && own.query() != original.query(), "{own} is like {original}");
    let mut borrowed = original.clone();
    borrowed.set_port(own.port()).unwrap();
    assert!(admits(&own) && !admits(&borrowed));
    assert_eq!(notes(copy), 1);
    copy.data(&["stop"]);
    assert_eq!(link(copy), own);
}

#[test]
fn a_copy_leaves_the_port_and_the_link_to_an_original_that_is_not_running() {
    let (original, its_link) = reviewed();
    original.data(&["stop"]);
    assert_apart(&carried(&original, &["cp", "-a"]), &its_link);
    assert_eq!(link(&original), its_link);
}

#[test]
fn a_copy_shares_nothing_with_a_running_original_even_through_hard_links() {
    let (original, its_link) = reviewed();
    let server = original.record();
    for flags in ["-a", "-al"] {
        let copy = carried(&original, &["cp", flags]);
        assert_eq!(copy.data(&["stop"])["stopped"], false);
        assert_apart(&copy, &its_link);
        copy.send_note(&copy.open(), "Only here");
    }
    assert!(admits(&its_link));
    assert_eq!((notes(&original), original.record()), (1.into(), server));
}

#[test]
fn a_project_that_is_moved_keeps_its_link_and_a_copy_made_before_does_not_get_it() {
    let (original, its_link) = reviewed();
    let (copy, moved) = (carried(&original, &["cp", "-a"]), carried(&original, &["mv"]));
    assert_eq!((link(&moved), notes(&moved)), (its_link.clone(), 1.into()));
    assert!(admits(&its_link));
    assert_apart(&copy, &its_link);
}

#[test]
fn a_backup_that_is_put_back_keeps_the_link() {
    let (project, its_link) = reviewed();
    project.data(&["stop"]);
    let backup = carried(&project, &["cp", "-a"]);
    fs::remove_dir_all(&project.root).unwrap();
    fs::rename(&backup.root, &project.root).unwrap();
    assert_eq!(link(&project), its_link);
}
