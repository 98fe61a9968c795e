use std::net::TcpListener;

use rustix::process::Signal;
use serde_json::json;

use crate::support::{Project, post, signal, string};

#[test]
fn clients_use_it_and_a_signal_ends_it_cleanly() {
    for ending in [Signal::TERM, Signal::INT] {
        let project = Project::new();
        let (mut server, port) = project.serve(&["--port", "0"]);
        assert!(string(&project.data(&["preview", "page.html"])["url"]).contains(&format!(":{port}/")));
        signal(server.id().into(), ending);
        assert!(server.wait().unwrap().success());
        assert!(!project.is_served());
    }
}

#[test]
fn it_replaces_a_background_server_and_not_an_explicit_one() {
    let project = Project::new();
    let version = project.open();
    let (mut server, port) = project.serve(&["--port", &project.record()["port"].to_string()]);
    let (_, reply) = post(port, "/v1/tools/list_sessions", &[], &json!({}));
    assert_eq!(reply["data"]["sessions"][0]["latest_version_id"], version);

    let second = project.error(&["serve", "--port", "0"]);
    assert!(string(&second["message"]).contains(&format!("Process {}", server.id())));
    assert_eq!(project.data(&["stop"])["stopped"], true);
    assert!(server.wait().unwrap().success());
}

#[test]
fn a_port_in_use_is_named_and_costs_no_running_server() {
    let project = Project::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    assert_eq!(project.error(&["serve", "--port", &port])["code"], "PREVIEW_PORT_CONFLICT");
    project.open();
    assert_eq!(project.error(&["serve", "--port", &port])["code"], "PREVIEW_PORT_CONFLICT");
    assert!(project.is_served());
}

#[test]
fn bad_settings_are_refused_by_name() {
    let project = Project::new();
    for (flag, value) in [
        ("host", "nowhere"),
        ("port", "70000"),
        ("public-url", "example.test"),
        ("render-allow", "https://cdn.test/a"),
        ("render-allow", "none,cdn.test"),
        ("render-allow", "cdn.test:http"),
        ("max-page-bytes", "0"),
    ] {
        let refused = project.error(&["serve", &format!("--{flag}"), value]);
        assert_eq!(refused["details"]["parameter"], flag.replace('-', "_"), "{value}");
    }
}

#[test]
fn limits_reach_the_server() {
    let project = Project::new();
    let _server =
        project.serve(&["--port", "0", "--max-page-bytes", "20", "--render-allow", "127.0.0.1:9,[::1]:9"]);
    assert_eq!(project.error(&["preview", "page.html"])["code"], "PREVIEW_FILE_TOO_LARGE");
}
