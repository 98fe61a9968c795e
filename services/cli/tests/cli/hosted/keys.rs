use serde_json::json;

use super::{Client, host};
use crate::support::{PAGE, Project, Served, eventually, string};

fn is_admitted(client: &Client) -> bool {
    client.call("list_sessions", json!({})).is_ok()
}

/// The stream's status, and the stream.
fn follow(served: &Served, client: &Client) -> (u16, reqwest::Response) {
    let response =
        served.runtime.block_on(served.get("/v1/activity/stream").bearer_auth(&client.key).send()).unwrap();
    (response.status().as_u16(), response)
}

#[test]
fn a_key_is_shown_once_and_stored_only_as_a_hash() {
    let (served, operator) = host();
    let create = json!({ "name": "CI", "role": "agent", "idempotency_key": "once" });
    let admin = operator.new_tenant(json!({})).1;
    let (first, again) = (admin.data("create_api_key", create.clone()), admin.data("create_api_key", create));
    assert_eq!((&again["key"], again.get("api_key")), (&first["key"], None));
    assert!(is_admitted(&admin.with_key(&first)));

    let secret = string(&first["api_key"]);
    let entries = std::fs::read_dir(served.project.service_file("")).unwrap();
    for file in entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
        let bytes = std::fs::read(file).unwrap();
        assert!(!bytes.windows(secret.len()).any(|window| window == secret.as_bytes()));
    }
}

#[test]
fn revoking_a_key_ends_its_calls_waits_and_streams() {
    let (served, operator) = host();
    let admin = operator.new_tenant(json!({})).1;
    let made = admin.data("create_api_key", json!({ "name": "CI", "role": "agent" }));
    let (agent, key_id) = (admin.with_key(&made), &made["key"]["key_id"]);
    let (session, head) = agent.open();
    let run = agent.data("start_run", json!({ "base_version_id": head }))["run_id"].take();

    let rotated = admin.with_key(&admin.data("rotate_api_key", json!({ "key_id": key_id, "grace_s": 0 })));
    eventually("the old secret has lapsed", || !is_admitted(&agent));
    rotated.data("finish_run", json!({ "run_id": run, "status": "cancelled" }));

    let (_, stream) = follow(&served, &rotated);
    // A key's calls share one watch, which must outlast the first of them to end.
    rotated.data("wait_for_submission", json!({ "session_id": session, "timeout_s": 2 }));
    std::thread::scope(|scope| {
        let wait = scope.spawn(|| {
            rotated.refusal("wait_for_submission", json!({ "session_id": session, "timeout_s": 600 }))
        });
        admin.data("revoke_api_key", json!({ "key_id": key_id }));
        assert_eq!(wait.join().unwrap(), "UNAUTHENTICATED");
    });
    assert!(served.runtime.block_on(stream.text()).unwrap().contains("run_done"));

    let log = admin.data("get_audit_log", json!({}));
    let entries = log["entries"].as_array().unwrap().iter();
    let told: Vec<_> = entries
        .map(|entry| format!("{} {}", string(&entry["actor"]["name"]), string(&entry["command"])))
        .collect();
    assert_eq!(
        told[1..],
        [
            "Admin create_api_key",
            "CI preview_html",
            "CI start_run",
            "Admin rotate_api_key",
            "CI finish_run",
            "Admin revoke_api_key"
        ]
    );
}

#[test]
fn each_quota_refuses_by_name_and_spares_other_tenants() {
    let (served, operator) = host();
    let limit_hit = |client: &Client, command, arguments| {
        let error = client.call(command, arguments).unwrap_err();
        (
            string(&error["code"]),
            string(&error["details"]["limit"]),
            error["details"]["retry_after_s"].is_u64(),
        )
    };
    let exceeded = |name: &str, says_when| ("QUOTA_EXCEEDED".to_owned(), name.to_owned(), says_when);
    let page = || json!({ "html": PAGE });

    let (tenant, team) =
        operator.new_tenant(json!({ "sessions": 1, "renders_per_hour": 0, "open_streams": 1 }));
    let (session, head) = team.open();
    assert_eq!(limit_hit(&team, "preview_html", page()), exceeded("sessions", false));
    assert_eq!(
        limit_hit(&team, "screenshot", json!({ "version_id": head })),
        exceeded("renders_per_hour", true)
    );
    let open = follow(&served, &team);
    assert_eq!((open.0, follow(&served, &team).0), (200, 429));
    served.runtime.block_on(async { drop(open) });
    eventually("another stream is allowed", || follow(&served, &team).0 == 200);

    team.data("delete_session", json!({ "session_id": session }));
    assert_eq!(team.refusal("set_quotas", json!({ "tenant_id": tenant, "quotas": {} })), "FORBIDDEN");
    operator.data("set_quotas", json!({ "tenant_id": tenant, "quotas": { "bytes": 10 } }));
    assert_eq!(limit_hit(&team, "preview_html", page()), exceeded("bytes", false));

    let slow = operator.new_tenant(json!({ "calls_per_minute": 1 })).1;
    slow.open();
    assert_eq!(
        limit_hit(&slow, "preview_html", page()),
        ("RATE_LIMITED".into(), "calls_per_minute".into(), true)
    );
    operator.new_tenant(json!({})).1.open();
}

#[test]
fn a_hosted_server_offers_no_files_ports_or_last_session() {
    let (served, operator) = host();
    let agent = operator.new_tenant(json!({})).1.new_key("agent");
    let head = agent.open().1;
    assert_eq!(
        agent.refusal("preview_html", json!({ "file_path": served.project.root.join("page.html") })),
        "FORBIDDEN"
    );
    assert_eq!(agent.refusal("preview_html", json!({ "html": PAGE, "port": 0 })), "FORBIDDEN");
    assert_eq!(agent.refusal("get_branch", json!({})), "INVALID_PARAMS");
    assert_eq!(
        agent.refusal("sync_source", json!({ "expected_version_id": head, "html_base64": "PHA+" })),
        "FORBIDDEN"
    );
}

#[test]
fn a_local_server_takes_no_keyless_call_from_beyond_a_tunnel() {
    let served = Served::start(Project::new(), &["--public-url", "http://review.test"]);
    let list = |header, value| served.send(served.post("/v1/tools/list_sessions").header(header, value)).0;
    assert_eq!(
        [list("host", "review.test"), list("x-forwarded-for", "192.0.2.1"), list("host", "localhost")],
        [401, 401, 200]
    );
}

#[test]
fn a_bad_setting_stops_the_start_and_is_named_without_its_value() {
    let project = Project::new();
    for (flags, named) in [
        (&["--auth", "--operator-key", "hunter2"][..], "--operator-key"),
        (&["--auth", "--database-url", "mysql://u:hunter2@localhost"], "--database-url"),
        (&["--database-url", "postgres://u:hunter2@localhost"], "--database-url"),
        (&["--auth", "--redis-url", "redis://:hunter2@localhost"], "--redis-url"),
        (
            &["--auth", "--oidc-issuer", "https://localhost", "--oidc-client-secret", "hunter2"],
            "--oidc-issuer",
        ),
        (&["--tls-cert", "cert.pem", "--tls-key", "key.pem"], "--tls-cert"),
    ] {
        let error = project.error(&[&["serve", "--port", "0"], flags].concat());
        assert_eq!(error["details"]["parameter"], named);
        assert!(!error.to_string().contains("hunter2"));
    }
}

#[test]
fn an_empty_list_says_so() {
    let (served, operator) = host();
    let (tenant, _) = operator.new_tenant(json!({}));
    let listed = served.project.text(&["admin", "member", "list", "--tenant-id", &tenant]);
    assert_eq!(listed, "There are none.\n");
}

#[test]
fn doctor_tries_the_key_on_a_hosted_server() {
    let (served, operator) = host();
    let server_is_ok = |key: &str| {
        let said = Project::new().run(&["doctor", "--json", "--server", &served.origin(), "--api-key", key]);
        let report: serde_json::Value = serde_json::from_slice(&said.stdout).unwrap();
        report["checks"]
            .as_array()
            .unwrap()
            .iter()
            .any(|check| check["name"] == "server" && check["ok"] == true)
    };
    assert!(server_is_ok(&operator.new_tenant(json!({})).1.key) && !server_is_ok("ahk_wrong"));
}
