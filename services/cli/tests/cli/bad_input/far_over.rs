//! The default limits, just under and far over, on a server that the system ends if it takes too much.

use base64::{Engine, prelude::BASE64_STANDARD};
use rustix::process::{Pid, Resource, Rlimit, prlimit};
use serde_json::{Value as Json, json};

use super::append;
use crate::support::{PAGE, Served, string};

const MIB: usize = 1 << 20;

fn capped() -> Served {
    let served = Served::new();
    for (resource, most) in [(Resource::Data, 2 << 30), (Resource::Cpu, 120)] {
        let limit = Rlimit { current: Some(most), maximum: Some(most) };
        prlimit(Pid::from_raw(served.process.id() as i32), resource, limit).unwrap();
    }
    served
}

#[test]
fn pages_just_under_the_limits_are_patched_and_those_far_over_are_refused() {
    let served = capped();
    let misnested = (0..700).map(|n| format!("<b id={n}>")).collect::<String>();
    let cases = [
        ("page_bytes", "x".repeat(16 * MIB - 100), "x".repeat(160 * MIB)),
        ("depth", "<div>".repeat(2040), "<div>".repeat(2_000_000)),
        ("nodes", "<br>".repeat(999_900), format!("<p>{misnested}{}", "<p>x".repeat(100_000))),
    ];
    for (limit, under, over) in cases {
        let file = format!("{limit}.html");
        served.project.write(&file, [PAGE, &over].concat());
        let error = served.call("preview_html", json!({ "file_path": file })).unwrap_err();
        assert_eq!(error["details"]["limit"], limit, "{error}");

        served.project.write(&file, [PAGE, &under].concat());
        served.data("apply_patch", append(&served.open(&file), "!"));
        assert!(served.project.read(&file) == [&PAGE.replace("Ship", "Ship!"), &*under].concat(), "{limit}");
    }
}

#[test]
fn requests_far_over_the_limits_are_refused() {
    let served = capped();
    let sketch = served.data("create_sketch", json!({}))["session_id"].take();
    let version = served.open("page.html");
    let run = served.data("start_run", json!({ "base_version_id": version }))["run_id"].take();
    let (edit, anchor) = (&append(&version, "!")["patches"][0], json!({ "selector": "h1" }));
    let notes = |count, note: Json| {
        ("submit_annotations", json!({ "version_id": version, "annotations": vec![note; count] }))
    };
    let image = |bytes| json!({ "content_base64": BASE64_STANDARD.encode([&b"\x89PNG\r\n\x1a\n"[..], &vec![0; bytes]].concat()) });
    let asset = |path: String| json!({ "path": path + ".css", "content_base64": "" });
    let cases = [
        ("patches", ("apply_patch", json!({ "version_id": version, "patches": vec![edit; 50_000] }))),
        ("notes", notes(50_000, json!({ "comment": "Look" }))),
        ("comment_chars", notes(1, json!({ "comment": "x".repeat(10 * MIB) }))),
        (
            "anchors",
            notes(
                1,
                json!({ "comment": "Look", "anchor_element": anchor, "more_anchors": vec![&anchor; 50_000] }),
            ),
        ),
        (
            "ink_points",
            notes(1, json!({ "comment": "Look", "ink": [{ "points": vec![json!({ "x": 1 }); 100_000] }] })),
        ),
        ("attachments", notes(1, json!({ "comment": "Look", "attachments": vec![image(1); 10_000] }))),
        ("attachment_bytes", notes(1, json!({ "comment": "Look", "attachments": [image(30 * MIB)] }))),
        (
            "assets",
            (
                "preview_html",
                json!({ "html": PAGE, "assets": (0..100_000).map(|n| asset(n.to_string())).collect::<Json>() }),
            ),
        ),
        ("asset_path_bytes", ("preview_html", json!({ "html": PAGE, "assets": [asset("a".repeat(MIB))] }))),
        (
            "step_detail_bytes",
            (
                "report_step",
                json!({ "run_id": run, "kind": "note", "summary": "On", "detail": "x".repeat(10 * MIB) }),
            ),
        ),
        ("json_values", ("list_sessions", json!({ "limit": vec![0; 2_000_000] }))),
    ];
    for (limit, (command, arguments)) in cases {
        let error = served.call(command, arguments).unwrap_err();
        assert_eq!(error["details"]["limit"], limit, "{error}");
    }

    let frame = |name: String, width: f64| json!({ "type": "addFrame", "name": name, "width": width });
    for operations in [
        vec![frame("A".into(), 9.0); 50_000],
        vec![frame("x".repeat(MIB), 9.0)],
        vec![frame("A".into(), 1e300)],
    ] {
        let batch = json!({ "session_id": sketch, "operations": operations });
        assert_eq!(served.data("napkin_apply_operations", batch)["ok"], false);
    }
    let error = served.call("create_sketch", json!({ "napkin": "x".repeat(64 * MIB) })).unwrap_err();
    assert!(string(&error["message"]).contains("32 MiB"), "{error}");
    assert_eq!(served.export(&version), PAGE);
}
