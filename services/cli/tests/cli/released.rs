//! What a release stored opens whole in every later one, and its routes stay.
//!
//! `tests/released` has a database from each released schema and from the current one, and beside it the replies that its release gave.
//! With `AGENTIC_HTML_RECORD=1`, this adds the pair for the current schema if it is missing.

use std::{
    fs,
    path::{Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value as Json, json};

use crate::support::{PAGE, Project, Served, string};

const PIXEL: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const RELEASED_SCHEMAS: [u32; 2] = [1, 4];
/// These tell where the server runs, and not what it stored.
const OF_THE_MOMENT: [&str; 3] = ["source_path", "sourcePath", "screenshotPath"];

fn stored(schema: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../tests/released/store-{schema}.db"))
}

/// Stores one of everything, and gives the calls that read it back.
fn furnish(served: &Served) -> Vec<(&'static str, Json)> {
    let first = served.open("page.html");
    let notes = json!([
        { "anchor_element": { "selector": "h1" }, "comment": "Plus fort, s’il vous plaît", "attachments": [{ "content_base64": PIXEL }] },
        { "anchor_element": { "selector": "li:nth-of-type(2)" }, "comment": "Unclear" },
    ]);
    let sent = served.data("submit_annotations", json!({ "version_id": first, "annotations": notes }));
    let [done, asked] = [0, 1].map(|index| &sent["receipts"][index]["annotation_id"]);
    let run = served.data("start_run", json!({ "base_version_id": first }))["run_id"].take();
    served.data(
        "report_step",
        json!({ "run_id": run, "kind": "tool", "summary": "Patching", "detail": { "n": 1 } }),
    );
    let patch = |version: &Json, fork| {
        let patch = json!({ "selector": "h1", "action": "append", "content": "!", "annotation_id": done });
        served.data("apply_patch", json!({ "version_id": version, "patches": [patch], "fork": fork }))["new_version_id"].take()
    };
    let second = patch(&first.clone().into(), false);
    let fork = patch(&second, true);
    served.data("resolve_annotation", json!({ "annotation_id": done }));
    served.data("reply_to_annotation", json!({ "annotation_id": asked, "message": "Which?", "ask": true }));
    served.data("finish_run", json!({ "run_id": run, "status": "committed" }));
    let head = served.data("checkout_version", json!({ "version_id": first }))["working_version_id"].take();
    let listing = json!({ "version_id": head, "all": true });
    let image =
        served.data("get_annotations", listing.clone())["annotations"][0]["attachments"][0]["image_id"]
            .take();
    let page = served.data("get_version_history", json!({}))["session_id"].take();

    let sheet = json!({ "path": "site.css", "content_base64": BASE64_STANDARD.encode("p { color: teal }") });
    let latin =
        BASE64_STANDARD.encode(b"<meta charset=latin1><link rel=stylesheet href=site.css><p>caf\xe9\r\n");
    let upload = served.data("preview_html", json!({ "html_base64": latin, "assets": [sheet] }));
    let sketch = served.data("create_sketch", json!({ "name": "Shop" }))["session_id"].take();
    let frame = json!({ "type": "addFrame", "name": "Cart", "frameType": "phone", "x": 0, "y": 0 });
    assert_eq!(
        served.data("napkin_apply_operations", json!({ "session_id": sketch, "operations": [frame] }))["ok"],
        true
    );

    let versions = [first.into(), second, fork, head, upload["version_id"].clone()];
    let mut reads = Vec::from(versions.map(|version| ("export_version", json!({ "version_id": version }))));
    reads.extend([
        ("list_sessions", json!({})),
        ("get_activity", json!({})),
        ("get_version_history", json!({ "session_id": page })),
        ("get_annotations", listing),
        ("get_image", json!({ "image_id": image })),
        ("get_run", json!({ "run_id": run })),
        ("export_sketch", json!({ "session_id": sketch })),
    ]);
    reads
}

fn record(served: &Served, database: &rusqlite::Connection, to: &Path) {
    let read = |(command, arguments): (_, Json)| json!({ "command": command, "data": served.data(command, arguments.clone()), "arguments": arguments });
    let replies = format!("{:#}\n", furnish(served).into_iter().map(read).collect::<Json>());
    fs::write(to.with_extension("json"), replies.replace(served.project.root.to_str().unwrap(), "")).unwrap();
    database.execute("VACUUM INTO ?", [to.to_str()]).unwrap();
}

/// A later release may say more.
fn says_all_of(now: &Json, then: &Json) -> bool {
    match (now, then) {
        (_, Json::Object(then)) => then
            .iter()
            .all(|(key, then)| OF_THE_MOMENT.contains(&key.as_str()) || says_all_of(&now[key], then)),
        (Json::Array(now), Json::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| says_all_of(now, then))
        }
        _ => now == then,
    }
}

#[test]
fn the_database_of_every_schema_opens_whole_and_can_be_worked_on() {
    let fresh = Served::new();
    let database = rusqlite::Connection::open(fresh.project.service_file("sessions.db")).unwrap();
    let current = database.query_row("SELECT max(version) FROM migrations", [], |row| row.get(0)).unwrap();
    if std::env::var_os("AGENTIC_HTML_RECORD").is_some() && !stored(current).exists() {
        record(&fresh, &database, &stored(current));
    }

    for path in RELEASED_SCHEMAS.into_iter().chain([current]).map(stored) {
        let project = Project::new();
        fs::create_dir_all(project.service_file("")).unwrap();
        fs::copy(&path, project.service_file("sessions.db")).expect("each schema needs a stored database");
        let served = Served::start(project, &[]);
        for call in
            serde_json::from_slice::<Vec<Json>>(&fs::read(path.with_extension("json")).unwrap()).unwrap()
        {
            let now = served.data(&string(&call["command"]), call["arguments"].clone());
            assert!(says_all_of(&now, &call["data"]), "{}: {call:#}\nis now {now:#}", path.display());
        }
        let patches = json!([{ "selector": "h1", "action": "set_text", "content": "Sail" }]);
        served.data("apply_patch", json!({ "version_id": served.open("page.html"), "patches": patches }));
        assert_eq!(served.project.read("page.html"), PAGE.replace("Ship", "Sail"));
    }
}

#[test]
fn every_released_route_is_still_there() {
    let served = Served::start(Project::new(), &["--auth"]);
    let is_there = |route: &str| {
        let request = match route.split_once(' ').unwrap() {
            ("GET", path) => served.get(path),
            (_, path) => served.post(path),
        };
        let said = served.runtime.block_on(async { request.send().await.unwrap().text().await.unwrap() });
        !said.contains("There is no route")
    };
    assert!(!is_there("POST /v1/health") && !is_there("GET /v1/nothing"));
    let routes = include_str!("../../../../tests/released/routes.txt").lines();
    assert_eq!(routes.filter(|route| !is_there(route)).collect::<Vec<_>>(), [""; 0]);
}
