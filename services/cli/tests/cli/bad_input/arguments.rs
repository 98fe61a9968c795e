use std::net::TcpListener;

use serde_json::json;

use super::{footprint, refused};
use crate::support::{Agent, Served, string};

#[test]
fn an_unknown_or_mistyped_parameter_is_named() {
    let served = Served::new();
    let version = served.open("page.html");
    let edit = json!({ "selector": "h1", "action": "delete" });
    for (arguments, parameter) in [
        (json!({ "version_id": version, "patches": [edit], "atomik": true }), "atomik"),
        (json!({ "version_id": version, "patches": [edit], "atomic": "yes" }), "atomic"),
        (json!({ "version_id": version, "patches": [edit, { "selecter": "ul" }] }), "patches[1].selecter"),
        (json!({ "version_id": version, "patches": [{ "action": "delete" }] }), "patches[0].selector"),
        (json!({ "version_id": version, "patches": [edit, 7] }), "patches[1]"),
        (json!({ "version_id": version, "patches": edit }), "patches"),
        (json!({ "version_id": 1, "patches": [edit] }), "version_id"),
        (json!({ "version_id": null, "patches": [edit] }), "version_id"),
        (json!([version]), "arguments"),
    ] {
        let error = refused(&served, "apply_patch", arguments, "INVALID_PARAMS", parameter);
        assert_eq!(error["details"]["parameter"], parameter);
    }
    for limit in [json!(-1), json!(1.5), json!(1e30), json!(u64::MAX), json!("5")] {
        refused(&served, "get_activity", json!({ "limit": limit }), "INVALID_PARAMS", "limit");
    }
    refused(&served, "preview_html", json!({ "html_base64": "<p>" }), "INVALID_PARAMS", "html_base64");
    refused(&served, "aply_patch", json!({}), "UNKNOWN_TOOL", "apply_patch");
}

#[test]
fn malformed_json_is_refused_at_every_transport_that_reads_it() {
    let served = Served::new();
    let mut agent = Agent::connect(&served.project, &[]);
    let (before, deep) = (footprint(&served), "[".repeat(100_000));
    for text in [
        &br#"{"html": "<p>"#[..],
        br#"{"html": "<p>"} more"#,
        b"{\"html\": \"\xff\"}",
        br#"{"html": "\ud800"}"#,
        deep.as_bytes(),
    ] {
        let (status, reply) = served.send(served.post("/v1/tools/preview_html").body(text.to_vec()));
        assert_eq!((status, reply["error"]["code"].as_str()), (400, Some("INVALID_PARAMS")));
        assert!(string(&reply["error"]["message"]).contains("not valid JSON"));

        let (status, reply) = served.send(served.post("/mcp").body(text.to_vec()));
        assert_eq!((status, reply["error"]["code"].as_i64()), (400, Some(-32700)), "{reply}");

        agent.send_line(text);
        assert_eq!(agent.call("list_sessions", json!({}))["sessions"], json!([]));
    }
    assert_eq!(footprint(&served), before);
}

#[test]
fn a_port_in_use_opens_no_session() {
    let served = Served::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port();
    let open = json!({ "file_path": "page.html", "port": port });
    refused(&served, "preview_html", open, "PREVIEW_PORT_CONFLICT", &format!("Port {port} is in use"));
}
