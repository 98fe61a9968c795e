use std::{
    fs,
    os::unix::fs::{PermissionsExt, symlink},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::json;

use crate::support::{BINARY, PAGE, Project, Served, error, set_text, stdout, string};

#[test]
fn a_note_says_when_it_was_made_on_a_phone() {
    let project = Project::new();
    let version = project.open();
    let note = |width| json!({ "comment": "Too big", "anchor_element": { "selector": "h1" }, "viewport": { "width": width, "height": 800 } });
    project.text(&[
        "annotations",
        "submit",
        &version,
        "--annotations",
        &json!([note(390), note(1280)]).to_string(),
    ]);
    let waited = project.text(&["wait"]);
    assert!(waited.contains("390 px wide") && !waited.contains("1280"), "{waited}");
}

#[test]
fn the_loop_can_be_followed_by_eye() {
    let project = Project::new();
    assert!(project.text(&["preview", "page.html"]).starts_with("http://127.0.0.1:"));
    let version = project.open();
    let note = project.send_note(&version, "Say more");
    let patches = set_text("h1", "Ship faster");
    for (words, expected) in [
        (&["wait"][..], &[&note, "> Say more", "<h1>Ship</h1>", &version][..]),
        (&["annotations", "list", &version], &["> Say more", "1 note"]),
        (&["annotations", "export", &version], &["Say more"]),
        (&["outline", &version], &["    <li>  ", "Plus"]),
        (&["region", &version, "h1"], &["<h1>Ship</h1>", "next_sibling"]),
        (&["find", &version, "--css", "li"], &["Basic", "2 matches"]),
        (&["snapshot", &version, "ul"], &["<li>Plus</li>"]),
        (&["patch", "preview", "--version-id", &version, "--patches", &patches], &["would accept 1 patch"]),
        (
            &["patch", "apply", "--version-id", &version, "--patches", &patches],
            &["\n-<h1>Ship</h1>\n+<h1>Ship faster</h1>\n", "Applied 1 patch", "written"],
        ),
        (&["annotations", "resolve", &note], &["resolved"]),
        (&["versions", "list"], &[&version, "latest"]),
        (&["branch", "status"], &["state:  dev"]),
        (&["activity"], &["annotations_submitted", "version_committed"]),
        (&["sessions", "list"], &["open", "page.html"]),
    ] {
        let text = project.text(words);
        assert!(expected.iter().all(|part| text.contains(part)), "{words:?} printed:\n{text}");
    }
}

#[test]
fn a_site_can_be_followed_by_eye_from_any_of_its_folders() {
    let project = Project::new();
    fs::create_dir(project.root.join("site")).unwrap();
    let page = format!("{PAGE}<link rel=stylesheet href=a.css><script src=a.js></script>");
    ["site/index.html", "site/b.html"].iter().for_each(|name| project.write(name, &page));
    project.write("site/a.css", ":root { --ink: red }\nh1 { color: var(--ink) }\n");
    project.write("site/a.js", "const plan = 'Plus'\n");
    let shows = |words: &[&str], expected: &[&str]| {
        let output = project.command(words).current_dir(project.root.join("site")).output().unwrap();
        let text = stdout(&output);
        assert!(expected.iter().all(|part| text.contains(part)), "{words:?} printed:\n{text}");
    };
    let head = || string(&project.data(&["branch", "status"])["branch"]["latestVersionId"]);

    shows(&["preview", "."], &["path:  site/index.html"]);
    let (first, on_b) = (head(), "--path=site/b.html");
    shows(&["files", &first], &["site/a.css       stylesheet", "4 files"]);
    shows(
        &["find", &first, "--text=Plus", "--path=**/*.html"],
        &["site/b.html\n  <li>", "elsewhere:  site/a.js:1"],
    );
    shows(
        &["styles", &first, "h1", on_b, r#"--properties=["color"]"#],
        &[
            "h1  matches 2 elements\n  rule:  ",
            "color: var(--ink)  = rgb(255, 0, 0)  site/a.css:2",
            "--ink: red  site/a.css:1",
        ],
    );

    let notes = json!([{ "path": "site/b.html", "anchor_element": { "selector": "h1" }, "comment": "Sail" }]);
    let sent = project.data(&["annotations", "submit", &first, "--annotations", &notes.to_string()]);
    let note = string(&sent["receipts"][0]["annotation_id"]);
    let patches = json!([
        { "path": "site/*.html", "selector": "h1", "action": "set_text", "content": "Sail", "annotation_id": note },
        { "path": "site/b.html", "selector": "h2", "action": "delete" },
    ]);
    shows(
        &["patch", "apply", "--version-id", &first, "--resolve", "--patches", &patches.to_string()],
        &["site/b.html      +1 -1", "patch 1 ANCHOR_NOT_FOUND  site/b.html  h2", "files:  written"],
    );
    shows(&["versions", "diff", &first, &head()], &["site/index.html  +1 -1"]);
    shows(&["versions", "list"], &["site/b.html, site/index.html"]);
    shows(&["versions", "checkout", &first], &["written"]);
    shows(&["wait"], &["open  site/b.html  body > h1", "It is open again."]);

    project.write("site/a.js", "const plan = 'Sail'\n");
    shows(
        &["edit", "record", "--resolve", "--annotation-ids", &json!([note]).to_string()],
        &["+const plan = 'Sail'", "site/a.js  +1 -1", "Recorded an edit to 1 file"],
    );
    shows(&["export", &head(), "--out", "../site.zip"], &["Wrote"]);
    assert!(fs::read(project.root.join("site.zip")).unwrap().starts_with(b"PK"));
}

#[test]
fn a_refusal_lists_what_to_fix() {
    let project = Project::new();
    let refused =
        project.run(&["patch", "apply", "--version-id", &project.open(), "--patches", &set_text("li", "x")]);
    let report = String::from_utf8(refused.stderr).unwrap();
    assert_eq!((refused.status.code(), refused.stdout.len()), (Some(1), 0));
    for part in ["error PATCH_ALL_FAILED", "patch 0 ANCHOR_AMBIGUOUS", "li:nth-of-type(2)"] {
        assert!(report.contains(part), "{report}");
    }
}

#[test]
fn a_gate_refusal_is_said_once_and_a_slip_is_shown_the_usage() {
    let project = Project::new();
    let report = |words: &[&str]| String::from_utf8(project.run(words).stderr).unwrap();
    let script =
        json!([{ "selector": "h1", "action": "append", "content": "<script></script>" }]).to_string();
    let refusal = report(&["patch", "apply", "--version-id", &project.open(), "--patches", &script]);
    assert_eq!(refusal.matches("NO_DANGEROUS_NODE").count(), 1, "{refusal}");
    assert!(
        report(&["patch", "apply"]).contains("patch apply --version-id <version_id> --patches <patches>")
    );
    for group in ["patch", "skills"] {
        assert_eq!(project.text(&[group]), project.text(&[group, "--help"]));
    }
}

#[test]
fn diffs_are_coloured_only_when_that_is_wanted() {
    let project = Project::new();
    let (version, patches) = (project.open(), set_text("h1", "Go"));
    let diff = |variables: &[&str]| {
        let mut command =
            project.command(&["patch", "preview", "--version-id", &version, "--patches", &patches]);
        stdout(&command.envs(variables.iter().map(|name| (name, "1"))).output().unwrap())
    };
    assert!(diff(&["CLICOLOR_FORCE"]).contains("\x1b[31m-<h1>Ship</h1>\x1b[0m\n\x1b[32m+<h1>Go</h1>\x1b[0m"));
    assert!(!diff(&[]).contains('\x1b'));
    assert!(!diff(&["CLICOLOR_FORCE", "NO_COLOR"]).contains('\x1b'));
}

#[test]
fn pages_and_comments_cannot_drive_the_terminal() {
    let project = Project::new();
    let sequences = "a\x1b[2J\x07\u{9b}1m\u{202e}b";
    project.write("page.html", format!("<meta charset=utf-8><h1>{sequences}</h1>"));
    let version = project.open();
    project.send_note(&version, &format!("{sequences}\rover\nversion_id: forged"));
    for words in [&["wait"][..], &["outline", &version], &["region", &version, "h1"], &["wait", "--json"]] {
        let text = project.text(words);
        assert!(
            text.contains("[2J") && !text.contains(['\x1b', '\x07', '\r', '\u{9b}', '\u{202e}']),
            "{text:?}"
        );
        assert!(!text.contains("\nversion_id: forged"));
    }
    assert_eq!(project.data(&["region", &version, "h1"])["text"], sequences);
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let project = Project::new();
    let version = project.open();
    for words in [&["export", &version][..], &["outline", &version, "--json"], &["--help"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = project.command(words).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}

#[test]
fn out_keeps_the_files_mode_and_links() {
    let project = Project::new();
    let version = project.open();
    let real = project.root.join("real.html");
    fs::write(&real, "old").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.html", project.root.join("link.html")).unwrap();

    assert_eq!(project.data(&["export", &version, "--out", "link.html"])["path"], "link.html");
    assert_eq!(project.read("real.html"), PAGE);
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert!(project.root.join("link.html").is_symlink());
    assert_eq!(project.error(&["export", &version, "--out", "no/such.html"])["code"], "FILE_NOT_ACCESSIBLE");
}

#[test]
fn out_leaves_the_old_file_when_the_new_one_does_not_fit() {
    let project = Project::new();
    project.write("page.html", "<p>word</p>".repeat(2000));
    project.write("copy.html", "old");
    let version = project.open();
    let entries = || fs::read_dir(&project.root).unwrap().count();
    let before = entries();
    let script = r#"ulimit -f 4; exec "$0" export "$1" --out copy.html --json"#;
    let limited = project.program("/bin/sh").args(["-c", script, BINARY, &version]).output().unwrap();
    assert_eq!(error(&limited)["code"], "STORAGE_FULL");
    assert_eq!((project.read("copy.html"), entries()), ("old".to_owned(), before));
}

pub(crate) const PIXEL: &str = "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7";

/// Sends a note with an image, and returns the image's id.
pub(crate) fn attach_image(project: &Project) -> String {
    let version = project.open();
    let notes = json!([{ "comment": "Like this", "attachments": [{ "content_base64": PIXEL }] }]).to_string();
    project.data(&["annotations", "submit", &version, "--annotations", &notes]);
    string(&project.data(&["wait"])["annotations"][0]["attachments"][0]["image_id"])
}

#[test]
fn an_image_is_saved_and_a_failed_screenshot_leaves_no_file() {
    let project = Project::new();
    project.text(&["image", &attach_image(&project), "--out", "a.gif"]);
    assert_eq!(fs::read(project.root.join("a.gif")).unwrap(), BASE64_STANDARD.decode(PIXEL).unwrap());
    assert_eq!(
        project.error(&["screenshot", &project.open(), "title", "--out", "b.png"])["code"],
        "ANCHOR_NOT_FOUND"
    );
    assert!(!project.root.join("b.png").exists());
}

#[test]
fn an_export_of_many_notes_comes_in_pages_that_the_command_line_joins() {
    let served = Served::new();
    let version = served.open("page.html");
    let notes: Vec<_> =
        (0..100).map(|number| json!({ "comment": format!("{number} {}", "é".repeat(3000)) })).collect();
    served.data("submit_annotations", json!({ "version_id": version, "annotations": notes }));

    let first = served.data("export_annotations", json!({ "version_id": version }));
    let rest =
        served.data("export_annotations", json!({ "version_id": version, "cursor": first["next_cursor"] }));
    let counts = [&first, &rest].map(|page| page["annotationCount"].as_u64().unwrap());
    assert!(counts[0] < 100 && counts[0] + counts[1] == 100 && rest["next_cursor"].is_null(), "{counts:?}");

    let markdown = served.project.text(&["annotations", "export", &version]);
    assert_eq!((markdown.matches("# Notes on").count(), markdown.matches("\n## ").count()), (1, 100));
    assert!(markdown.contains("\n## 100. "));
    let joined =
        served.project.text(&["annotations", "export", &version, "--format", "json", "--limit", "30"]);
    let joined: serde_json::Value = serde_json::from_str(&joined).unwrap();
    let comments = joined["annotations"].as_array().unwrap().iter().map(|note| &note["comment"]);
    assert!(comments.eq(notes.iter().map(|note| &note["comment"])));
}
