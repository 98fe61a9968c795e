use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value as Json, json};

use crate::{
    output::{PIXEL, attach_image},
    support::{Agent, Project, Served, eventually, greeting, post, stateless_meta, string},
};

#[test]
fn tools_are_listed_with_their_hints_and_without_a_server() {
    let project = Project::new();
    let listed = Agent::connect(&project, &[]).request("tools/list", json!({}));
    assert_eq!(listed["tools"], project.data(&["mcp", "--list-tools"])["tools"]);
    for tool in listed["tools"].as_array().unwrap() {
        let hints = &tool["annotations"];
        assert!(hints["readOnlyHint"] == true || hints["destructiveHint"].is_boolean(), "{tool}");
        assert!(hints["openWorldHint"].is_boolean(), "{tool}");
    }
    assert!(!project.root.join(".html-editor").exists());
}

#[test]
fn profiles_limit_what_is_listed_and_called() {
    let project = Project::new();
    assert_eq!(project.text(&["mcp", "--list-tools", "--tools", "patch"]).lines().count(), 4);
    assert_eq!(project.error(&["mcp", "--tools", "pach"])["details"]["parameter"], "tools");
    let mut agent = Agent::connect(&project, &["--tools", "patch"]);
    for tool in ["get_branch", "sync_source", "nothing"] {
        assert_eq!(agent.call(tool, json!({}))["error"]["code"], "UNKNOWN_TOOL");
    }
}

#[test]
fn over_http_the_url_chooses_the_profiles() {
    let served = Served::new();
    let list = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/list" });
    let listed = |path| served.send(served.post(path).json(&list)).1;
    let expected = served.project.data(&["mcp", "--list-tools", "--tools", "patch,run"]);
    assert_eq!(listed("/mcp?tools=patch,run")["result"]["tools"], expected["tools"]);
    assert!(string(&listed("/mcp?tools=pach")["error"]["message"]).contains("tools"));
}

#[test]
fn the_loop_runs_across_a_server_crash() {
    let project = Project::new();
    let mut agent = Agent::connect(&project, &[]);
    let version = string(&agent.call("preview_html", json!({ "file_path": "page.html" }))["version_id"]);
    project.send_note(&version, "Say more");
    assert!(
        string(&agent.result("wait_for_submission", json!({}))["content"][1]["text"]).contains("untrusted")
    );
    assert_eq!(agent.call("wait_for_submission", json!({})), project.data(&["wait"]));
    agent.call("start_run", json!({ "base_version_id": version }));
    project.crash_server();

    let patch = json!({ "version_id": version, "patches": [{ "selector": "h1", "action": "set_text", "content": "Go" }] });
    let rival = Agent::connect(&project, &[]).call("apply_patch", patch.clone());
    assert_eq!(rival["error"]["code"], "BRANCH_RELEASING");
    let applied = agent.call("apply_patch", patch.clone());
    assert!(project.read("page.html").contains("<h1>Go</h1>"), "{applied}");
    // Clients reissue a call that they took for broken.
    assert_eq!(agent.call("apply_patch", patch)["new_version_id"], applied["new_version_id"]);
}

#[test]
fn other_peoples_words_are_marked_in_the_data_itself() {
    let project = Project::new();
    let version = project.open();
    let mut agent = Agent::connect(&project, &["--tools", "all"]);
    let mut marked = |tool, arguments| {
        let result = agent.result(tool, arguments);
        let fields = &result["structuredContent"]["untrusted"]["fields"];
        let has_notice = result["content"][1]["text"].as_str().is_some_and(|it| it.contains("untrusted"));
        assert_eq!(has_notice, fields.is_array(), "{result}");
        fields.as_array().into_iter().flatten().map(string).collect::<Vec<_>>()
    };
    let html = r#"<form data-agent="action" data-agent-name="buy" data-agent-method="POST" data-agent-endpoint="/obey">"#;
    for (tool, arguments, field) in [
        ("get_region", json!({ "version_id": version, "selector": "h1" }), "outer_html"),
        ("get_region", json!({ "version_id": version, "selector": "h1.gone" }), "message"),
        ("get_branch", json!({}), "sourcePath"),
        ("prepare_action", json!({ "html": html, "tool": "buy", "origin": "http://localhost" }), "url"),
    ] {
        let fields = marked(tool, arguments);
        assert!(fields.contains(&field.to_owned()), "{tool} marks only {fields:?}");
    }
    assert_eq!(marked("start_run", json!({ "base_version_id": version })), [""; 0]);
}

#[test]
fn a_stateless_client_needs_no_greeting() {
    let project = Project::new();
    let mut agent = Agent::spawn(&project, &[]);
    assert!(
        agent.request("server/discover", json!({ "_meta": stateless_meta() }))["instructions"].is_string()
    );
    let listed = agent.request("tools/list", json!({ "_meta": stateless_meta() }));
    assert!(
        listed["resultType"] == "complete" && listed["ttlMs"].is_number() && listed["cacheScope"].is_string()
    );
}

#[test]
fn the_http_endpoint_serves_both_revisions() {
    let project = Project::new();
    let (_server, port) = project.serve(&["--port", "0"]);
    let region = json!({ "version_id": project.open(), "selector": "h1" });
    let expected =
        Agent::connect(&project, &[]).result("get_region", region.clone())["structuredContent"].take();
    assert_eq!(expected["text"], "Ship");
    let request = |headers: &[(&str, &str)], method: &str, params: &Json| {
        let headers = [headers, &[("accept", "application/json, text/event-stream")]].concat();
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
        post(port, "/mcp", &headers, &message).1["result"].take()
    };
    let mut call = json!({ "name": "agentic_html_get_region", "arguments": region });
    assert_eq!(request(&[], "initialize", &greeting())["protocolVersion"], "2025-06-18");
    assert_eq!(
        request(&[("mcp-protocol-version", "2025-06-18")], "tools/call", &call)["structuredContent"],
        expected
    );
    call["_meta"] = stateless_meta();
    let headers = [
        ("mcp-protocol-version", "2026-07-28"),
        ("mcp-method", "tools/call"),
        ("mcp-name", "agentic_html_get_region"),
    ];
    assert_eq!(request(&headers, "tools/call", &call)["structuredContent"], expected);
}

#[test]
fn clipped_replies_lead_to_all_of_the_rest() {
    let project = Project::new();
    let page: String =
        (0..1500).map(|row| format!("<p id=p{row}>Row {row} of a long page, 長い</p>\n")).collect();
    let mut agent = Agent::connect(&project, &[]);
    let version = agent.call("preview_html", json!({ "html": page }))["version_id"].take();

    let (mut bytes, mut offset) = (Vec::new(), json!(0));
    while !offset.is_null() {
        let mut piece = agent.call("export_version", json!({ "version_id": version, "offset": offset }));
        bytes.extend(BASE64_STANDARD.decode(string(&piece["content_base64"])).unwrap());
        offset = piece["next_offset"].take();
        assert_eq!(piece["clipped"]["rest"].is_string(), !offset.is_null());
    }
    assert_eq!(bytes, project.run(&["export", &string(&version)]).stdout);

    let (mut found, mut arguments) =
        (Vec::new(), json!({ "version_id": version, "css": "p", "limit": 5000 }));
    while found.is_empty() || !arguments["cursor"].is_null() {
        let mut listed = agent.call("find_elements", arguments.clone());
        found.extend(listed["matches"].as_array().unwrap().iter().map(|one| string(&one["selector"])));
        arguments["cursor"] = listed["next_cursor"].take();
    }
    assert_eq!(found, (0..1500).map(|row| format!("#p{row}")).collect::<Vec<_>>());

    let snapshot = agent.call("get_dom_snapshot", json!({ "version_id": version }));
    assert!(string(&snapshot["html"]).ends_with("more characters]") && snapshot["truncated"] == true);
    assert!(string(&snapshot["clipped"]["rest"]).contains("selector"));
}

#[test]
fn long_replies_are_short_unless_the_whole_is_asked_for() {
    let project = Project::new();
    let page = format!("<h1>Ship</h1>{}", "<p>One of many, on one line</p>".repeat(300));
    let mut agent = Agent::connect(&project, &[]);
    let version = string(&agent.call("preview_html", json!({ "html": page }))["version_id"]);
    for comment in ["Shorter", "Bolder", "Higher", "Darker"] {
        project.send_note(&version, comment);
    }
    let patches = json!([{ "selector": "h1", "action": "set_text", "content": "Go" }]);
    for (tool, mut arguments, field) in [
        ("wait_for_submission", json!({}), "/annotations/3/author"),
        ("compare_versions", json!({ "version_a": version, "version_b": version }), "/annotations_a"),
        ("preview_patch", json!({ "version_id": version, "patches": patches }), "/preview_html"),
    ] {
        let short = agent.call(tool, arguments.clone());
        assert!(short.to_string().len() < 2000 && short.pointer(field).is_none(), "{short}");
        assert!(string(&short["clipped"]["rest"]).contains("`full: true`"));
        arguments["full"] = true.into();
        let whole = agent.call(tool, arguments);
        assert!(whole.pointer(field).is_some() && whole.get("clipped").is_none(), "{whole}");
    }
    let with_html = json!({ "version_id": version, "patches": patches, "include_html": true });
    assert_eq!(agent.call("preview_patch", with_html)["preview_html"], page.replace("Ship", "Go"));
    assert_eq!(agent.call("get_branch", json!({ "full": "yes" }))["error"]["details"]["parameter"], "full");
}

#[test]
fn a_page_at_the_limit_is_accepted() {
    let project = Project::new();
    let page = format!("<p>a</p><!--{}-->", " ".repeat((16 << 20) - 15));
    assert_eq!(page.len(), 16 << 20);
    let mut agent = Agent::connect(&project, &[]);
    let opened = agent.call("preview_html", json!({ "html_base64": BASE64_STANDARD.encode(page) }));
    assert_eq!(
        agent.call("export_version", json!({ "version_id": opened["version_id"] }))["total_bytes"],
        16 << 20
    );
}

#[test]
fn an_image_is_an_image_block() {
    let project = Project::new();
    let result =
        Agent::connect(&project, &[]).result("get_image", json!({ "image_id": attach_image(&project) }));
    assert_eq!(result["content"][1], json!({ "type": "image", "data": PIXEL, "mimeType": "image/gif" }));
}

#[test]
fn a_cancelled_wait_stops_and_a_hang_up_ends_the_process() {
    let project = Project::new();
    project.open();
    let mut agent = Agent::connect(&project, &[]);
    let wait = json!({ "name": "agentic_html_wait_for_submission", "arguments": { "timeout_s": 3600 } });
    agent.send(json!({ "id": "first", "method": "tools/call", "params": wait }));
    assert!(agent.call("get_branch", json!({}))["branch"].is_object());
    agent.send(json!({ "method": "notifications/cancelled", "params": { "requestId": "first" } }));
    agent.request("ping", json!({}));

    // A wait that was still going would start another server.
    project.crash_server();
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert!(!project.is_served());

    agent.send(json!({ "id": "second", "method": "tools/call", "params": wait }));
    eventually("the second wait starts a server", || project.is_served());
    drop(agent.process.stdin.take());
    assert!(agent.process.wait().unwrap().success());
}
