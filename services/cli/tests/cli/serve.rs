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

#[test]
fn more_calls_than_a_node_can_work_on_are_refused_at_once_and_the_rest_are_kept() {
    use futures_util::{StreamExt, stream::FuturesUnordered};

    let served = crate::support::Served::new();
    // While this holds the database, no call can finish.
    let database = rusqlite::Connection::open(served.project.service_file("sessions.db")).unwrap();
    database.execute_batch("BEGIN IMMEDIATE").unwrap();
    let open = async |number: u32| {
        let request = served.post("/v1/tools/preview_html").json(&json!({ "html": format!("<p>{number}") }));
        request.send().await.unwrap().json::<serde_json::Value>().await.unwrap()
    };
    let replies = served.runtime.block_on(async {
        let mut calls: FuturesUnordered<_> = (0..300).map(open).collect();
        let first = calls.next().await.unwrap();
        assert_eq!(
            (&first["error"]["code"], &first["error"]["retryable"]),
            (&json!("UNAVAILABLE"), &json!(true))
        );
        database.execute_batch("ROLLBACK").unwrap();
        calls.chain(futures_util::stream::iter([first])).collect::<Vec<_>>().await
    });
    assert!(
        replies
            .iter()
            .any(|reply| reply["error"]["message"].as_str().is_some_and(|it| it.contains("too busy")))
    );
    let accepted = replies.iter().filter(|reply| reply["data"].is_object()).count();
    assert!(accepted > 0);
    assert_eq!(
        served.data("list_sessions", json!({ "limit": 1000 }))["sessions"].as_array().unwrap().len(),
        accepted
    );
}
