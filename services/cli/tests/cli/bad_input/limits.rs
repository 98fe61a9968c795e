use std::net::TcpListener;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value as Json, json};

use super::{append, refused};
use crate::{
    output::PIXEL,
    support::{PAGE, Project, Served, is_full_run, string},
};

#[track_caller]
fn passes_limit(served: &Served, command: &str, arguments: Json, limit: &str, most: usize) {
    let code = if (command, limit) == ("preview_html", "page_bytes") {
        "PREVIEW_FILE_TOO_LARGE"
    } else {
        "LIMIT_EXCEEDED"
    };
    assert_eq!(refused(served, command, arguments, code, &most.to_string())["details"]["limit"], limit);
}

/// `most` is accepted, and one more is not.
#[track_caller]
fn holds_at(served: &Served, command: &str, limit: &str, most: usize, arguments: impl Fn(usize) -> Json) {
    passes_limit(served, command, arguments(most + 1), limit, most);
    served.data(command, arguments(most));
}

fn notes(version: &str, count: usize, mut note: Json) -> Json {
    note["comment"] = note.get("comment").cloned().unwrap_or("Look".into());
    json!({ "version_id": version, "annotations": vec![note; count] })
}

fn with_assets(count: usize, name: &str, bytes: usize) -> Json {
    let content = BASE64_STANDARD.encode(vec![b' '; bytes]);
    let asset = |index| json!({ "path": format!("{index}{name}.css"), "content_base64": content });
    json!({ "html": PAGE, "assets": (0..count).map(asset).collect::<Json>() })
}

#[test]
fn a_page_cannot_pass_its_limits_by_any_route() {
    let served =
        Served::start(Project::new(), &["--max-page-bytes=1000", "--max-depth=20", "--max-nodes=100"]);
    let version = served.open("page.html");
    let nested = "<b>".repeat(21) + &"</b>".repeat(21);
    for (limit, most, excess) in
        [("page_bytes", 1000, "x".repeat(1000)), ("depth", 20, nested), ("nodes", 100, "<br>".repeat(101))]
    {
        let page = format!("{PAGE}{excess}");
        served.project.write("excess.html", &page);
        for (command, arguments) in [
            ("preview_html", json!({ "file_path": "excess.html" })),
            ("preview_html", json!({ "html": page })),
            (
                "sync_source",
                json!({ "expected_version_id": version, "html_base64": BASE64_STANDARD.encode(&page) }),
            ),
        ] {
            passes_limit(&served, command, arguments, limit, most);
        }
        let rewrite = json!({ "parent_id": version, "html_content": page });
        // The gate judges only what could be read: a page within its size, or a fragment that parses.
        let (of_rewrite, of_patch) = match limit {
            "page_bytes" => ("LIMIT_EXCEEDED", "PATCH_GATE_FAILED"),
            "depth" => ("PATCH_GATE_FAILED", "PATCH_ALL_FAILED"),
            _ => ("PATCH_GATE_FAILED", "PATCH_GATE_FAILED"),
        };
        refused(&served, "create_version", rewrite, of_rewrite, &most.to_string());
        refused(&served, "apply_patch", append(&version, &excess), of_patch, &most.to_string());
    }
    holds_at(&served, "preview_html", "page_bytes", 1000, |bytes| json!({ "html": "x".repeat(bytes) }));
}

#[test]
fn the_other_settable_limits_hold() {
    let flags = ["--max-patches=3", "--max-notes=4", "--max-comment-chars=50", "--max-asset-bytes=600"];
    let served = Served::start(Project::new(), &flags);
    let version = served.open("page.html");
    let edit = &append(&version, "!")["patches"][0];
    holds_at(&served, "submit_annotations", "notes", 4, |count| notes(&version, count, json!({})));
    holds_at(&served, "submit_annotations", "comment_chars", 50, |length| {
        notes(&version, 1, json!({ "comment": "é".repeat(length) }))
    });
    holds_at(
        &served,
        "apply_patch",
        "patches",
        3,
        |count| json!({ "version_id": version, "patches": vec![edit; count] }),
    );
    holds_at(&served, "preview_html", "asset_bytes", 600, |bytes| with_assets(1, "", bytes));
}

#[test]
fn the_fixed_limits_of_notes_hold() {
    let served = Served::start(Project::new(), &["--max-notes=20000"]);
    let version = served.open("page.html");
    passes_limit(&served, "submit_annotations", notes(&version, 10_001, json!({})), "session_notes", 10_000);

    let note_holds_at = |limit, most, note: &dyn Fn(usize) -> Json| {
        holds_at(&served, "submit_annotations", limit, most, |count| notes(&version, 1, note(count)));
    };
    let (anchor, point) = (json!({ "selector": "h1" }), json!({ "x": 1, "y": 1 }));
    let image_of = |bytes| {
        let mut image = BASE64_STANDARD.decode(PIXEL).unwrap();
        image.resize(bytes, 0);
        json!({ "content_base64": BASE64_STANDARD.encode(image) })
    };
    note_holds_at("attachment_bytes", 10 << 20, &|bytes| json!({ "attachments": [image_of(bytes)] }));
    let large = served.data("get_annotations", json!({ "version_id": version }))["annotations"][0].take();
    let large_image = json!({ "image_id": large["attachments"][0]["image_id"] });
    note_holds_at("attachments", 8, &|count| json!({ "attachments": vec![&large_image; count] }));
    let export = json!({ "version_id": version, "include_screenshots": true });
    passes_limit(&served, "export_annotations", export, "export_image_bytes", 64 << 20);

    let reply = json!({ "annotation_id": large["id"], "message": "Again" });
    (0..200).for_each(|_| drop(served.data("reply_to_annotation", reply.clone())));
    passes_limit(&served, "reply_to_annotation", reply, "replies", 200);
    note_holds_at(
        "anchors",
        100,
        &|count| json!({ "anchor_element": anchor, "more_anchors": vec![&anchor; count] }),
    );
    note_holds_at("ink_points", 10_000, &|count| json!({ "ink": [{ "points": vec![&point; count] }] }));
}

#[test]
fn the_fixed_limits_of_assets_and_runs_hold() {
    let served = Served::new();
    holds_at(&served, "preview_html", "asset_path_bytes", 1024, |length| {
        with_assets(1, &"a".repeat(length - 5), 1)
    });
    passes_limit(&served, "preview_html", with_assets(50_001, "", 1), "assets", 50_000);

    let run =
        served.data("start_run", json!({ "base_version_id": served.open("page.html") }))["run_id"].take();
    let step = |bytes: usize| json!({ "run_id": run, "kind": "note", "summary": "On", "detail": "x".repeat(bytes - 2) });
    holds_at(&served, "report_step", "step_detail_bytes", 64 << 10, step);
    // Each step is a commit of its own.
    if is_full_run() {
        (1..10_000).for_each(|_| drop(served.data("report_step", step(2))));
        passes_limit(&served, "report_step", step(2), "steps", 10_000);
    }
}

#[test]
fn listeners_are_limited() {
    let served = Served::new();
    let open = || {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        json!({ "html": PAGE, "port": port })
    };
    // Another test may take a port between our look and the server's.
    let mut errors = (0..100).filter_map(|_| served.call("preview_html", open()).err());
    assert!(errors.any(|error| error["code"] != "PREVIEW_PORT_CONFLICT"));
    passes_limit(&served, "preview_html", open(), "ports", 64);
}

#[test]
fn a_request_too_large_to_read_is_refused_by_name() {
    let served = Served::start(Project::new(), &["--max-page-bytes=1000"]);
    for path in ["/v1/tools/preview_html", "/mcp"] {
        let (status, reply) = served.send(served.post(path).body(vec![b' '; (65 << 20) + 1]));
        assert_eq!((status, string(&reply["error"]["details"]["limit"])), (413, "request_bytes".into()));
    }
    served.open("page.html");
}
