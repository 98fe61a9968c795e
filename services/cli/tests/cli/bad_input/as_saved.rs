//! Files and arguments as people really have them: each works, or its message names the cause.

use std::fs;

use crate::support::{PAGE, Project, set_text, string};

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_page_that_is_not_read_as_its_author_meant_opens_with_a_warning() {
    let project = Project::new();
    let cases: [(&str, &[u8], &str); 9] = [
        ("mark.html", "<p>\u{fffd} is a character too".as_bytes(), ""),
        ("latin.html", b"<meta charset=latin1><p>caf\xe9", ""),
        ("not-utf8.html", b"<meta charset=utf-8>\n<p>caf\xe9", "bytes that are not, from line 2"),
        ("not-latin.html", "<meta charset=latin1><p>café".as_bytes(), "seems to be saved as UTF-8"),
        ("closed.html", b"<script src=a.js />\n<p>Hidden", "`<script/>` at line 1 closes nothing"),
        ("moved.html", b"<img src=moved_files/a.png>", "assets, such as moved_files/a.png"),
        ("page.XHTML", PAGE.as_bytes(), "well-formed XML"),
        ("rich.html", b"{\\rtf1 <p>Hello}", "rich text"),
        ("archive.html", b"MIME-Version: 1.0\r\n\r\n<p class=3D\"a\">", "web archive"),
    ];
    for (file, bytes, cause) in cases {
        project.write(file, bytes);
        let warnings = project.data(&["preview", file])["warnings"].to_string();
        assert!(warnings.contains(cause) && cause.is_empty() == (warnings == "[]"), "{file}: {warnings}");
    }
}

#[test]
fn a_mistyped_argument_changes_nothing_and_says_why() {
    let project = Project::new();
    let version = project.open();
    project.write("edit.json", set_text("h1", "Sail"));
    let (rewrite, patch) =
        (["versions", "create", "--parent-id", &version], ["patch", "apply", "--version-id", &version]);
    let cases: [(&[&str], &[&str], &str); 7] = [
        (&rewrite, &["--html-content", "page.html"], "write @page.html"),
        (&rewrite, &["--html-content", "absent.html"], "write @absent.html"),
        (&patch, &["--patches", "edit.json"], "write @edit.json"),
        (&patch, &["--patches", "'[{selector:h1,action:delete}]'"], "shell has changed its quotes"),
        (&patch, &["--patches", "[{selector:h1,action:delete}]"], "shell has changed its quotes"),
        (&["preview"], &["https://shop.example/page.html"], "must be on this machine"),
        (&["apply_patch"], &[], "agentic-html patch apply"),
    ];
    for (command, rest, cause) in cases {
        let message = string(&project.error(&[command, rest].concat())["message"]);
        assert!(message.contains(cause), "{rest:?}: {message}");
    }
    assert_eq!(project.read("page.html"), PAGE);
}

#[test]
fn a_file_url_and_what_powershell_writes_are_understood() {
    let project = Project::new();
    project.write("un café.html", PAGE);
    let url = format!("file://{}/un%20caf%C3%A9.html#top", project.root.display());
    let version = string(&project.data(&["preview", &url])["version_id"]);
    project.text(&["inspect", &url]);
    project.write("new.html", utf16("<h1>Café</h1>"));
    project.data(&["versions", "create", "--parent-id", &version, "--html-content", "@new.html"]);
    assert_eq!(project.read("un café.html"), "<h1>Café</h1>");
}

#[test]
fn a_sketch_is_exported_in_the_format_that_its_file_is_named_for() {
    let project = Project::new();
    project.data(&["sketch", "new"]);
    project.data(&["sketch", "export", "--out", "canvas.SVG"]);
    assert!(fs::read_to_string(project.root.join("canvas.SVG")).unwrap().starts_with("<svg"));
}
