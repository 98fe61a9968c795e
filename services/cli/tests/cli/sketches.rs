//! Sketches as agents use them. The canvas has its tests in `tests/browser`.

use std::fs;

use agentic_html_model::Hash;
use agentic_html_sketch::MOST_IMAGE_BYTES;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value as Json, json};

use crate::support::{Agent, PAGE, Project, Served, greeting, string};

pub(crate) fn sample() -> String {
    fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/sketches/shop.napkin"))
        .unwrap()
}

fn add_frame(name: &str) -> Json {
    json!([{ "type": "addFrame", "name": name }])
}

fn names(reply: &Json) -> Vec<String> {
    reply["description"]["frames"].as_array().unwrap().iter().map(|frame| string(&frame["name"])).collect()
}

/// The data or error of a call by an agent that is a principal of its own.
fn as_agent(served: &Served, agent: &str, command: &str, arguments: Json) -> Json {
    let request = served.post(&format!("/v1/tools/{command}")).header("x-agentic-html-client", agent);
    let mut reply = served.send(request.json(&arguments)).1;
    reply.get_mut("data").map(Json::take).unwrap_or_else(|| reply["error"].take())
}

#[test]
fn a_batch_is_one_version_and_a_key_makes_it_apply_once() {
    let served = Served::new();
    served.data("create_sketch", json!({}));
    let keyed = json!({ "operations": add_frame("A"), "idempotency_key": "k" });
    let first = served.data("napkin_apply_operations", keyed.clone());
    served.data("napkin_apply_operations", json!({ "operations": add_frame("B") }));
    let served = served.restart();
    assert_eq!(served.data("napkin_apply_operations", keyed), first);

    let refused =
        served.data("napkin_apply_operations", json!({ "operations": [{ "type": "addFrame" }, {}] }));
    assert_eq!((&refused["ok"], &refused["failedIndex"]), (&json!(false), &json!(1)));
    assert_eq!(served.data("get_version_history", json!({}))["versions"].as_array().unwrap().len(), 3);

    // The id of what was undone is not given out again.
    served.data("napkin_undo", json!({}));
    let served = served.restart();
    let added = served.data("napkin_apply_operations", json!({ "operations": add_frame("C") }));
    assert_eq!(
        (names(&added), &added["results"][0]["id"]),
        (vec!["A".into(), "C".into()], &json!("frame-3"))
    );
    assert_eq!(served.data("napkin_redo", json!({}))["reason"], "no_step");
}

#[test]
fn undo_takes_ones_own_step_and_never_loses_anothers_work() {
    let served = Served::new();
    served.data("create_sketch", json!({}));
    let call = |agent, command, arguments| as_agent(&served, agent, command, arguments);
    call("ann", "napkin_apply_operations", json!({ "operations": add_frame("A") }));
    call("ann", "napkin_apply_operations", json!({ "operations": add_frame("B") }));
    let block = json!([{ "type": "addElement", "frameId": "frame-2", "blockType": "text", "x": 0, "y": 0 }]);
    call("bob", "napkin_apply_operations", json!({ "operations": block }));

    assert_eq!(call("ann", "napkin_undo", json!({}))["reason"], "conflict");
    assert_eq!(names(&call("ann", "napkin_undo", json!({ "skip": 1 }))), ["B"]);
    assert_eq!(call("bob", "napkin_redo", json!({}))["reason"], "no_step");
    assert_eq!(names(&call("ann", "napkin_redo", json!({}))), ["A", "B"]);
    assert_eq!(call("cy", "napkin_undo", json!({}))["reason"], "no_step");
    assert_eq!(
        call("cy", "napkin_undo", json!({ "any_author": true, "skip": 1 }))["summary"],
        "Undid: added 1 block"
    );
}

#[test]
fn a_step_is_taken_back_by_the_version_that_it_made() {
    let served = Served::new();
    let other = served.data("create_sketch", json!({}))["session_id"].take();
    served.data("create_sketch", json!({}));
    let add = |name| served.data("napkin_apply_operations", json!({ "operations": add_frame(name) }));
    let first = json!({ "version_id": add("A")["version_id"] });
    add("B");
    let undone = as_agent(&served, "bob", "napkin_undo", first.clone());
    assert_eq!(names(&undone), ["B"]);
    assert_eq!(served.data("napkin_undo", first.clone())["reason"], "no_step");
    let redone = served.data("napkin_redo", json!({ "version_id": undone["version_id"] }));
    assert_eq!((names(&redone).len(), &redone["summary"]), (2, &json!("Redid: added 1 frame")));

    let elsewhere = json!({ "session_id": other, "version_id": first["version_id"] });
    assert_eq!(served.call("napkin_undo", elsewhere).unwrap_err()["code"], "PREVIEW_SESSION_NOT_FOUND");
}

#[test]
fn a_run_locks_a_sketch() {
    let served = Served::new();
    let version = served.data("create_sketch", json!({}))["version_id"].take();
    let run = as_agent(&served, "ann", "start_run", json!({ "base_version_id": version }))["run_id"].take();
    let batch = json!({ "operations": add_frame("A") });
    assert_eq!(
        as_agent(&served, "bob", "napkin_apply_operations", batch.clone())["code"],
        "BRANCH_RELEASING"
    );
    let made = as_agent(&served, "ann", "napkin_apply_operations", batch);
    let finished = as_agent(&served, "ann", "finish_run", json!({ "run_id": run, "status": "committed" }));
    assert_eq!(finished["output_version_id"], made["version_id"]);
}

#[test]
fn pages_and_sketches_refuse_each_others_commands() {
    let served = Served::new();
    let sketch = served.data("create_sketch", json!({ "name": "Mine" }));
    let page = served.data("preview_html", json!({ "html": PAGE }))["session_id"].take();
    let (session, version) = (&sketch["session_id"], &sketch["version_id"]);
    let patches = json!([{ "selector": "h1", "action": "delete" }]);
    for (command, arguments) in [
        ("get_document_outline", json!({ "version_id": version })),
        ("apply_patch", json!({ "version_id": version, "patches": patches })),
        ("create_version", json!({ "parent_id": version, "html_content": "<p>" })),
        ("sync_source", json!({ "expected_version_id": version, "html_base64": "PHA+" })),
        ("checkout_version", json!({ "version_id": version })),
        ("fork_version", json!({ "version_id": version })),
        ("export_version", json!({ "version_id": version })),
        ("screenshot", json!({ "version_id": version })),
        ("get_annotations", json!({ "version_id": version })),
        ("submit_annotations", json!({ "version_id": version, "annotations": [{ "comment": "Hm" }] })),
        ("put_assets", json!({ "session_id": session, "assets": [{ "path": "a.css" }] })),
        ("wait_for_submission", json!({ "session_id": session })),
        ("napkin_describe", json!({ "session_id": page })),
        ("napkin_apply_operations", json!({ "session_id": page, "operations": add_frame("A") })),
        ("napkin_undo", json!({ "session_id": page })),
        ("export_sketch", json!({ "session_id": page })),
    ] {
        assert_eq!(served.call(command, arguments).unwrap_err()["code"], "WRONG_DOCUMENT_KIND", "{command}");
    }
    // The page was used last, and is no sketch.
    assert_eq!(served.data("napkin_describe", json!({}))["description"]["name"], "Mine");
}

#[test]
fn a_file_goes_in_and_out_whole_and_a_bad_one_changes_nothing() {
    let (project, sample) = (Project::new(), sample());
    project.write("in.napkin", &sample);
    project.write("cut.napkin", &sample[..500]);
    project.data(&["sketch", "new", "--napkin", "@in.napkin"]);
    assert_eq!(
        project.error(&["sketch", "import", "--napkin", "@cut.napkin"])["code"],
        "SKETCH_INVALID_FILE"
    );
    project.data(&["sketch", "export", "--out", "out.napkin"]);
    assert_eq!(project.read("out.napkin"), sample);

    let first = project.data(&["sketch", "export", "--max-length", "100"]);
    let rest = project.text(&["sketch", "export", "--offset", &first["next_offset"].to_string()]);
    assert_eq!(string(&first["content"]) + &rest, sample);
    assert!(project.text(&["sketch", "describe", "--frame-id", "frame-1"]).contains("Basil"));
    assert_eq!(project.run(&["sketch", "apply", "--operations", "[{}]"]).status.code(), Some(1));
    let site = project.data(&["sketch", "page", "frame-1", "--site"]);
    assert_eq!(site["paths"], json!(["index.html", "checkout.html", "thank-you.html"]));
}

#[test]
fn an_mcp_session_works_on_a_file_alone() {
    let project = Project::new();
    project.write("shop.napkin", sample());
    let mut agent = Agent::spawn(&project, &["--napkin", "shop.napkin"]);
    agent.request("initialize", greeting());
    agent.send(json!({ "method": "notifications/initialized" }));
    assert_eq!(agent.request("tools/list", json!({}))["tools"][0]["name"], "napkin_describe");
    let mut call = |name: &str, arguments: Json| {
        let mut result = agent.request("tools/call", json!({ "name": name, "arguments": arguments }));
        let warns = result["content"][1]["text"].as_str().is_some_and(|text| text.contains("untrusted"));
        assert!(warns && result["structuredContent"]["untrusted"].is_object(), "{result}");
        result["structuredContent"].take()
    };

    let keyed = json!({ "operations": add_frame("Mine"), "idempotency_key": "k" });
    assert_eq!(call("napkin_apply_operations", keyed.clone()), call("napkin_apply_operations", keyed));
    assert_eq!(project.read("shop.napkin").matches("\"Mine\"").count(), 1);
    project.write("shop.napkin", project.read("shop.napkin").replace("Pay now", "Buy"));
    assert_eq!(call("napkin_undo", json!({}))["ok"], true);
    assert_eq!(project.read("shop.napkin"), sample().replace("Pay now", "Buy"));
    assert_eq!(names(&call("napkin_redo", json!({}))).last().unwrap(), "Mine");

    project.write("shop.napkin", "{");
    let refused = call("napkin_apply_operations", json!({ "operations": add_frame("Lost") }));
    assert_eq!(
        (&refused["error"]["code"], project.read("shop.napkin")),
        (&json!("SKETCH_INVALID_FILE"), "{".into())
    );
    assert!(!project.root.join(".html-editor").exists());
}

#[test]
fn the_relay_passes_a_file_until_it_expires_and_within_its_limits() {
    let served = Served::new();
    let send = |body: Json| served.send(served.post("/relay").json(&body));
    let path = |reply: &Json| string(&reply["data"]["url"]).replace(&served.origin(), "");
    let (_, sent) = send(json!({ "napkin": sample(), "summary": "Added checkout" }));
    let read = served.send(served.get(&path(&sent))).1["data"].take();
    assert_eq!((&read["napkin"], &read["summary"]), (&json!(sample()), &json!("Added checkout")));
    assert!(string(&read["notice"]).contains("not private storage"));
    assert_eq!(served.send(served.get(&(path(&sent) + "/file"))).1["name"], "Plant shop");
    served.data("create_sketch", json!({ "relay": sent["data"]["url"] }));
    assert_eq!(names(&served.data("napkin_describe", json!({})))[1], "Checkout");

    let empty = json!({ "format": "agentic-html/napkin", "version": 1 });
    let (_, brief) = send(json!({ "napkin": empty, "ttl_s": 1 }));
    crate::support::eventually("the link expires", || served.send(served.get(&path(&brief))).0 == 404);
    assert_eq!(send(json!({ "napkin": "{}" })).1["error"]["code"], "SKETCH_INVALID_FILE");
    assert_eq!(send(json!({ "summary": "The sketch last used" })).0, 400);
    let shapes = (1..=750).map(|number| {
        json!({ "id": format!("shape-{number}"), "kind": "text", "text": "\"".repeat(2100), "x": 0, "y": 0, "width": 1, "height": 1 })
    });
    let large = json!({ "format": "agentic-html/napkin", "version": 1, "shapes": shapes.collect::<Json>() });
    assert_eq!(send(json!({ "napkin": large })).1["error"]["details"]["limit"], "relay_bytes");
    let statuses: Vec<_> = (0..60).map(|_| send(json!({ "napkin": empty })).0).collect();
    assert_eq!((statuses[0], statuses[59]), (200, 429));
}

#[test]
fn a_hosted_server_relays_for_strangers_and_captures_hosts_only_when_told_to() {
    const KEY: &str = "the-operators-own-secret";
    for (flags, status) in [(&[][..], 401), (&["--anonymous-relay"][..], 200)] {
        let served = Served::start(Project::new(), &[&["--auth", "--operator-key", KEY], flags].concat());
        let body = json!({ "napkin": sample() });
        assert_eq!(served.send(served.post("/relay").json(&body)).0, status);
        let sent = served.send(served.post("/relay").bearer_auth(KEY).json(&body)).1;
        let path = string(&sent["data"]["url"]).replace(&served.origin(), "");
        assert_eq!(
            [served.send(served.get(&path)).0, served.send(served.get(&path).bearer_auth(KEY)).0],
            [status, 200]
        );

        let call = |name: &str, body: Json| {
            served.send(served.post(&format!("/v1/tools/{name}")).bearer_auth(KEY).json(&body))
        };
        let session = call("create_sketch", json!({})).1["data"]["session_id"].take();
        assert_eq!(call("capture_page", json!({ "session_id": session, "url": served.origin() })).0, 403);
    }
}

#[test]
fn no_change_leaves_more_pictures_than_a_file_may_hold() {
    let mut png = b"\x89PNG\r\n\x1a\n".to_vec();
    png.resize(MOST_IMAGE_BYTES - 1, 0);
    let (hash, mut napkin) = (Hash::of(&png).to_string(), serde_json::from_str::<Json>(&sample()).unwrap());
    napkin["backdrops"][0]["image"] = json!(hash);
    napkin["images"] = json!({ hash: BASE64_STANDARD.encode(png) });
    let served = Served::new();
    let page = served.open("page.html");
    let sketch = served.data("create_sketch", json!({ "napkin": napkin.to_string() }))["session_id"].take();
    let call = |command, mut arguments: Json| {
        arguments["session_id"] = sketch.clone();
        as_agent(&served, "ann", command, arguments)
    };
    let capture_behind = |frame| call("capture_page", json!({ "version_id": page, "frame_id": frame }));

    assert_eq!(capture_behind("frame-1")["details"]["limit"], "backdrop_bytes");
    assert_eq!(capture_behind("frame-52")["ok"], true, "the picture that it replaces does not count");
    assert_eq!(capture_behind("frame-1")["ok"], true);
    assert_eq!(call("napkin_undo", json!({ "skip": 1 }))["details"]["limit"], "backdrop_bytes");
}
