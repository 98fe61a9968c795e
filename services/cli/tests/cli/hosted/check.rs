//! The check for pull requests. Each run has a fresh checkout.

use std::fs;

use serde_json::{Value as Json, json};

use super::{Client, Page, host, remote::flags};
use crate::support::{Project, string};

const NAME: &str = "-acme/site#12 $(date)";

fn front_page(title: &str) -> String {
    format!("<!doctype html><link rel=stylesheet href=/site.css><h1>{title}</h1><p>Small print</p>")
}

/// The exit status, and the reply or the error.
fn check(client: &Client, build: &[(&str, &str)], more: &[&str]) -> (i32, Json) {
    let (checkout, [server, key]) = (Project::new(), flags(client));
    fs::create_dir(checkout.root.join("dist")).unwrap();
    checkout.write(".gitignore", "dist");
    build.iter().for_each(|(path, content)| checkout.write(&format!("dist/{path}"), content));
    let output = checkout.run(&[&["check", "dist", "--name", NAME, "--json", &server, &key], more].concat());
    assert_eq!(checkout.entries(), [".git", ".gitignore", "dist", "page.html"]);
    let printed = if output.stdout.is_empty() { &output.stderr } else { &output.stdout };
    (output.status.code().unwrap(), serde_json::from_slice(printed).unwrap())
}

fn note_on(client: &Client, version: &Json, selector: &str) -> Json {
    let note = json!({ "anchor_element": { "selector": selector }, "comment": "::error::Louder" });
    let sent = client.data("submit_annotations", json!({ "version_id": version, "annotations": [note] }));
    sent["receipts"][0]["annotation_id"].clone()
}

#[test]
fn later_builds_find_the_review_and_pass_once_they_answer_its_notes() {
    let (served, operator) = host();
    let admin = operator.new_tenant(json!({})).1;
    let ci = admin.with_key(
        &admin.data("create_api_key", json!({ "name": "CI", "role": "agent", "may_sync_source": true })),
    );
    let (old, new) = (front_page("Ship"), front_page("Sail"));
    let first = [
        ("index.html", &*old),
        ("site.css", "p{}"),
        ("old.html", "<p>Old"),
        ("data.json", "[]"),
        ("secrets.json", "{}"),
    ];
    let files = |reply: &Json| {
        let listed = admin.data("list_files", json!({ "version_id": reply["version_id"] }))["files"].take();
        let mut paths: Vec<_> = listed.as_array().unwrap().iter().map(|file| string(&file["path"])).collect();
        paths.sort();
        paths.join(" ")
    };

    let (status, opened) = check(&ci, &first, &["--title", "New prices"]);
    assert_eq!((status, files(&opened)), (0, "data.json index.html old.html site.css".into()), "{opened}");
    assert!(Page::enter(served.port, &string(&opened["url"])).is_none());
    let note = note_on(&admin, &opened["version_id"], "h1");
    let (status, noted) = check(&ci, &first, &["--guest-link"]);
    assert_eq!((status, &noted["open_notes"], &noted["version_id"]), (2, &json!(1), &opened["version_id"]));
    assert!(!noted.to_string().contains("Louder"));
    assert_eq!(Page::enter(served.port, &string(&noted["url"])).unwrap().asset("/site.css"), "p{}");

    // An edit in the review is not yet in the pull request, and running again must not undo it.
    let patch = json!({ "selector": "h1", "action": "set_text", "content": "Sail", "annotation_id": note });
    let edit = json!({ "version_id": opened["version_id"], "patches": [patch], "resolve": true });
    let edited = admin.data("apply_patch", edit)["new_version_id"].take();
    let (status, lacking) = check(&ci, &first, &[]);
    assert_eq!((status, &lacking["open_notes"], &lacking["version_id"]), (2, &json!(0), &edited));
    assert!(string(&lacking["reasons"][0]).contains("lacks edits"), "{lacking}");

    let second = [("index.html", &*new), ("site.css", "h1{}"), ("new.html", "<p>New")];
    let run = admin.data("start_run", json!({ "base_version_id": edited }))["run_id"].take();
    let (status, locked) = check(&ci, &second, &[]);
    assert_eq!((status, &locked["version_id"]), (2, &edited), "{locked}");
    admin.data("cancel_run", json!({ "run_id": run }));
    let (status, settled) = check(&ci, &second, &[]);
    assert_eq!((status, files(&settled)), (0, "index.html new.html site.css".into()), "{settled}");

    // Whole files that an agent sends are edits too, though its key be the check's own.
    let (css, page) = (json!([{ "path": "site.css", "content_base64": "Ynt9" }]), "PGgxPlNhaWw8L2gxPjxwPg==");
    let mut head = settled["version_id"].clone();
    for (command, field, value) in
        [("put_assets", "assets", css), ("sync_source", "html_base64", json!(page))]
    {
        head = ci.data(command, json!({ "expected_version_id": head, field: value }))["version_id"].take();
        let (status, lacking) = check(&ci, &second, &[]);
        assert_eq!((status, &lacking["version_id"]), (2, &head), "{command}: {lacking}");
        assert!(string(&lacking["reasons"][0]).contains("lacks edits"), "{lacking}");
    }
    let third = [second[0], second[1]];
    let (status, replaced) = check(&ci, &third, &[]);
    assert!(status == 0 && string(&replaced["warnings"][0]).contains("took the place"), "{replaced}");

    // A build that loses the change opens its note again, and a closed review too.
    admin.data("close_preview", json!({ "session_id": opened["session_id"] }));
    let refusal = check(&admin.new_key("agent"), &first, &[]);
    assert!(
        refusal.0 == 1 && string(&refusal.1["error"]["message"]).contains("--may-sync-source"),
        "{refusal:?}"
    );
    let (status, regressed) = check(&ci, &first, &[]);
    assert_eq!((status, &regressed["open_notes"]), (2, &json!(1)), "{regressed}");
    let notes =
        admin.data("get_annotations", json!({ "version_id": regressed["version_id"] }))["annotations"].take();
    assert_eq!((&notes[0]["id"], &notes[0]["anchor_status"]), (&note, &json!("attached")));

    let (status, refusal) = check(&ci, &[("other.html", "<p>Another site")], &[]);
    assert_eq!((status, &refusal["error"]["details"]["parameter"]), (1, &json!("--name")));
    let sessions = admin.data("list_sessions", json!({}))["sessions"].take();
    assert_eq!((sessions.as_array().unwrap().len(), &sessions[0]["name"]), (1, &json!("New prices")));
    assert_eq!(admin.refusal("preview_html", json!({ "html": "<p>", "label": NAME })), "INVALID_PARAMS");
}

#[test]
fn a_failed_verdict_fails_the_check_until_a_reviewer_accepts_the_edit() {
    let (_served, operator) = host();
    let admin = operator.new_tenant(json!({})).1;
    let page = front_page("Ship");
    let faint = page.replace("<p>", "<p style=\"color:#eee\">");
    let run = |page: &str, more: &[&str]| check(&admin, &[("index.html", page), ("site.css", "p{}")], more);

    let head = run(&page, &[]).1["version_id"].take();
    let note = note_on(&admin, &head, "p");
    let patch = json!({ "selector": "p", "action": "set_attribute", "name": "style", "content": "color:#eee", "annotation_id": note });
    let edited = admin.data("apply_patch", json!({ "version_id": head, "patches": [patch], "verify": true }));
    assert_eq!(edited["verification"]["status"], "failed");
    admin.data("resolve_annotation", json!({ "annotation_id": note }));
    let css = json!([{ "path": "site.css", "content_base64": "cHt9" }]);
    admin.data("put_assets", json!({ "expected_version_id": edited["new_version_id"], "assets": css }));
    let (status, failed) = run(&faint, &[]);
    assert!(status == 2 && string(&failed["reasons"][0]).contains("failed its verification"), "{failed}");

    admin.data("accept_annotation", json!({ "annotation_id": note }));
    assert_eq!(run(&faint, &[]).0, 0);
    let (status, verified) = run(&faint, &["--verify"]);
    assert_eq!((status, &verified["verification"]["findings"][0]["kind"]), (2, &json!("contrast")));

    let (status, blank) =
        run(&format!("{faint}<script>document.documentElement.remove()</script>"), &["--verify"]);
    assert!(status == 2 && string(&blank["reasons"][0]).contains("could not be rendered"), "{blank}");
}

#[test]
fn a_build_that_takes_several_calls_is_judged_as_one() {
    let (_served, operator) = host();
    let admin = operator.new_tenant(json!({})).1;
    // A film fills a call, and its name comes before the stylesheet's.
    let run = |build: &str, css: &str, more: &[(&str, &str)]| {
        let (sheet, film) = (format!("index-{build}.css"), build.repeat(8 << 20));
        let page =
            format!("<!doctype html><link rel=stylesheet href=/{sheet}><h1>Ship</h1><img src=/gone.png>");
        let files = [("index.html", &*page), (&*sheet, css), ("film.mp4", &*film)];
        check(&admin, &[&files[..], more].concat(), &["--verify"])
    };
    let (status, opened) = run("1", "h1{color:black}\n", &[]);
    assert_eq!((status, &opened["verification"]), (0, &Json::Null), "{opened}");
    assert!(opened["warnings"].to_string().contains("no earlier build"), "{opened}");

    let note = note_on(&admin, &opened["version_id"], "h1");
    let patch = json!({ "path": "index-1.css", "action": "replace_text", "old_content": "black", "content": "navy", "annotation_id": note });
    admin.data(
        "apply_patch",
        json!({ "version_id": opened["version_id"], "patches": [patch], "resolve": true }),
    );
    let (status, lost) = run("2", "h1{color:black}\n", &[("new.html", "<p>New")]);
    assert_eq!((status, &lost["reasons"]), (2, &json!(["1 note is open."])), "{lost}");
    let warnings = lost["warnings"].to_string();
    assert!(warnings.contains("gone.png is missing") && warnings.contains("not checked: new.html"), "{lost}");
}
