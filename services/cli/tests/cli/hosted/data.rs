//! A tenant's data as a whole: moving in, exporting and expiring.

use agentic_html_backends::Postgres;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value as Json, json};

use super::{Client, OPERATOR, Page, host, remote::site};
use crate::support::{Project, Served, eventually, set_text, string};

#[test]
fn a_project_moves_into_a_tenant_whose_export_holds_every_version() {
    let (postgres, project) = (Postgres::start(None), site());
    let opened = project.data(&["preview", "docs/start.html"]);
    let (session, first, original) =
        (&opened["session_id"], string(&opened["version_id"]), project.read("docs/start.html"));
    let note = project.send_note(&first, "Say more");
    let second =
        project.data(&["patch", "apply", "--version-id", &first, "--patches", &set_text("h1", "Two")]);

    let url = postgres.create_database("shared");
    let served =
        Served::start(Project::new(), &["--auth", "--operator-key", OPERATOR, "--database-url", &url]);
    let operator = Client { port: served.port, key: OPERATOR.into() };
    let (tenant, admin) = operator.new_tenant(json!({ "bytes": 10 }));
    let relocate = ["move-to-tenant", &tenant, "--database-url", &url];
    assert_eq!(project.error(&relocate)["code"], "QUOTA_EXCEEDED");
    operator.data("set_quotas", json!({ "tenant_id": tenant, "quotas": {} }));
    assert_eq!(project.data(&relocate), json!({ "copied": 1, "already_there": 0 }));
    assert_eq!(project.data(&relocate), json!({ "copied": 0, "already_there": 1 }));
    let elsewhere = operator.new_tenant(json!({})).0;
    assert_eq!(
        project.error(&["move-to-tenant", &elsewhere, "--database-url", &url])["code"],
        "INVALID_PARAMS"
    );

    let link = admin.data("resume_preview", json!({ "session_id": session }))["url"].take();
    assert_eq!(Page::enter(served.port, &string(&link)).unwrap().asset("../css/more.css"), "css/more.css");
    let head = &second["new_version_id"];
    assert_eq!(admin.data("get_annotations", json!({ "version_id": head }))["annotations"][0]["id"], note);
    let edit = json!({ "version_id": head, "patches": [{ "selector": "h1", "action": "set_text", "content": "Three" }] });
    assert_eq!(admin.data("apply_patch", edit)["write_back"]["status"], "skipped");

    operator.new_tenant(json!({})).1.open();
    let export =
        project.text(&["admin", "tenant", "export", "--server", &served.origin(), "--api-key", &admin.key]);
    let rows: Vec<Json> = export.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let content = |row: &Json| {
        String::from_utf8(BASE64_STANDARD.decode(string(&row["content_base64"])).unwrap()).unwrap()
    };
    let of = |table: &'static str| rows.iter().filter(move |row| row["table"] == table);
    assert_eq!(
        of("versions").map(content).collect::<Vec<_>>(),
        ["Ship", "Two", "Three"].map(|title| original.replace("Ship", title))
    );
    assert!(of("blobs").map(content).any(|asset| asset == "docs/logo.svg") && export.contains("Say more"));
    assert!(of("credentials").all(|key| key["columns"]["record"]["secret"].is_null()));
    assert!(!export.contains(string(&link).rsplit('=').next().unwrap()));
}

#[test]
fn what_a_tenant_does_not_retain_expires_and_other_tenants_keep_theirs() {
    let (_served, operator) = host();
    let (admin, other) = (operator.new_tenant(json!({})).1, operator.new_tenant(json!({})).1);
    let (idle, (busy, head), kept) = (admin.open().0, admin.open(), other.open().0);
    admin.data("start_run", json!({ "base_version_id": head }));
    let exists =
        |client: &Client, session: &str| client.call("get_branch", json!({ "session_id": session })).is_ok();
    // Each setting of it starts a sweep.
    let sweep = |retention: Json| admin.data("set_retention", json!({ "retention": retention }));

    eventually("the log has expired", || {
        sweep(json!({ "events_s": 1 }));
        admin.data("get_activity", json!({}))["events"] == json!([])
    });
    assert_eq!(admin.refusal("get_activity", json!({ "after_seq": 1 })), "CURSOR_EXPIRED");
    assert!(exists(&admin, &idle));
    assert_eq!(admin.refusal("set_retention", json!({ "retention": { "audit_s": 1 } })), "INVALID_PARAMS");

    eventually("the idle session has expired", || {
        sweep(json!({ "idle_sessions_s": 1 }));
        !exists(&admin, &idle)
    });
    assert!(exists(&admin, &busy) && exists(&other, &kept));
    assert_eq!(admin.data("get_tenant", json!({}))["retention"], json!({ "idle_sessions_s": 1 }));
    assert!(admin.data("get_audit_log", json!({ "limit": 1000 })).to_string().contains("expire_session"));
}

#[test]
fn a_draft_keeps_its_session_from_being_idle() {
    let (_served, operator) = host();
    let admin = operator.new_tenant(json!({})).1;
    let head = admin.open().1;
    let updated = || admin.data("list_sessions", json!({}))["sessions"][0]["updated_at"].take();
    let before = updated();
    eventually("the session counts as used", || {
        admin.data("save_draft", json!({ "version_id": head, "annotation": { "comment": "Half a thou" } }));
        updated() != before
    });
}
