use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
};

use serde_json::json;

use super::{append, refused};
use crate::support::{PAGE, Served};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01\0\0\0\x01\x08\x06\0\0\0";

#[test]
fn what_is_not_a_page_is_not_opened() {
    let served = Served::new();
    served.project.write("empty.html", "");
    served.project.write("image.html", PNG);
    served.project.write("notes.txt", PAGE);
    fs::create_dir(served.project.root.join("folder.html")).unwrap();
    for (file, code, cause) in [
        ("empty.html", "PREVIEW_INVALID_FORMAT", "empty"),
        ("image.html", "PREVIEW_INVALID_FORMAT", "binary"),
        ("notes.txt", "PREVIEW_INVALID_FORMAT", "not an HTML file"),
        ("folder.html", "PREVIEW_INVALID_FORMAT", "no .html file"),
        ("absent.html", "PREVIEW_FILE_NOT_FOUND", "no file"),
        ("page.html/inner.html", "PREVIEW_FILE_NOT_FOUND", "no file"),
    ] {
        let error = refused(&served, "preview_html", json!({ "file_path": file }), code, cause);
        assert!(error["message"].as_str().unwrap().contains(file), "{error}");
    }
    let rewrite = json!({ "parent_id": served.open("page.html"), "html_content": "" });
    refused(&served, "create_version", rewrite, "VERSION_HTML_EMPTY", "empty");
}

#[test]
fn a_read_only_file_is_refused_until_it_is_writable() {
    let served = Served::new();
    let set_mode =
        |mode| fs::set_permissions(served.project.root.join("page.html"), Permissions::from_mode(mode));
    set_mode(0o444).unwrap();
    let edit = append(&served.open("page.html"), " it");
    refused(&served, "apply_patch", edit.clone(), "FILE_NOT_ACCESSIBLE", "read-only");

    set_mode(0o644).unwrap();
    served.data("apply_patch", edit);
    assert_eq!(served.project.read("page.html"), PAGE.replace("Ship", "Ship it"));
}

#[test]
fn a_file_that_vanishes_or_is_ruined_is_left_so_and_its_history_stays() {
    let served = Served::new();
    let version = served.open("page.html");
    let edit = append(&version, " it");
    fs::remove_file(served.project.root.join("page.html")).unwrap();
    refused(&served, "apply_patch", edit.clone(), "PREVIEW_FILE_NOT_FOUND", "page.html");
    for (bytes, cause) in [(&b""[..], "empty"), (PNG, "binary")] {
        served.project.write("page.html", bytes);
        refused(&served, "apply_patch", edit.clone(), "PREVIEW_INVALID_FORMAT", cause);
    }

    served.project.write("page.html", served.export(&version));
    served.data("apply_patch", edit);
    assert_eq!(served.project.read("page.html"), PAGE.replace("Ship", "Ship it"));
}
