//! What a tenant can and cannot do at its limits.

use serde_json::json;

use super::{Backends, Page, host};
use crate::support::string;

#[test]
fn notes_fill_the_byte_quota_and_a_full_tenant_can_still_look_end_revoke_and_delete() {
    let (served, operator) = host();
    let (tenant, admin) = operator.new_tenant(json!({ "bytes": 100_000 }));
    let (session, head) = admin.open();
    let (of_session, link) = (json!({ "session_id": session }), admin.share(&session));
    let key = admin.data("create_api_key", json!({ "name": "CI", "role": "agent" }))["key"]["key_id"].take();
    let note = json!({ "comment": "word ".repeat(700) });
    let draft =
        admin.data("save_draft", json!({ "version_id": head, "annotation": note }))["draft_id"].take();
    let sketch = admin.data("create_sketch", json!({}))["session_id"].take();
    let run = admin.data("start_run", json!({ "base_version_id": head }))["run_id"].take();

    let notes = json!({ "version_id": head, "annotations": [note] });
    let refusal = (0..30).find_map(|_| admin.call("submit_annotations", notes.clone()).err());
    assert_eq!(refusal.expect("105 KB of notes were stored")["details"]["limit"], "bytes");

    operator.data("set_quotas", json!({ "tenant_id": tenant, "quotas": { "bytes": 50_000 } }));
    let patch = json!({ "selector": "h1", "action": "set_text", "content": "More" });
    for (command, arguments) in [
        ("apply_patch", json!({ "version_id": head, "patches": [patch] })),
        ("report_step", json!({ "run_id": run, "kind": "tool", "summary": "More" })),
        ("create_api_key", json!({ "name": "More", "role": "agent" })),
        ("create_share_link", json!({ "session_id": session, "name": "More" })),
        ("send_relay", json!({ "session_id": sketch })),
    ] {
        assert_eq!(admin.refusal(command, arguments), "QUOTA_EXCEEDED", "{command}");
    }

    assert!(Page::enter(served.port, &link).is_some());
    let links = admin.data("list_share_links", of_session.clone())["links"].take();
    for (command, arguments) in [
        ("export_tenant", json!({})),
        ("delete_draft", json!({ "draft_id": draft })),
        ("finish_run", json!({ "run_id": run, "status": "failed" })),
        ("finish_review", of_session.clone()),
        ("revoke_share_link", json!({ "link_id": links[0]["link_id"] })),
        ("rotate_api_key", json!({ "key_id": key })),
        ("revoke_api_key", json!({ "key_id": key })),
        ("set_retention", json!({ "retention": { "events_s": 86_400 } })),
        ("close_preview", of_session.clone()),
        ("delete_session", of_session),
    ] {
        admin.data(command, arguments);
    }
    admin.open();
}

#[test]
fn a_guest_who_floods_leaves_the_team_half_its_calls_and_can_be_revoked() {
    let (served, operator) = host();
    let admin = operator.new_tenant(json!({ "calls_per_minute": 6 })).1;
    let (session, _) = admin.open();
    let guest = Page::enter(served.port, &admin.share(&session)).unwrap();
    // Entering was the first of the guest's three, and opening the session the first of the team's.
    assert_eq!((0..12).filter(|_| guest.call("get_branch", json!({})).status != 429).count(), 2);
    assert_eq!((0..12).filter(|_| admin.call("list_sessions", json!({})).is_ok()).count(), 2);

    let links = admin.data("list_share_links", json!({ "session_id": session }))["links"].take();
    admin.data("revoke_share_link", json!({ "link_id": links[1]["link_id"] }));
    assert_eq!(guest.call("get_branch", json!({})).status, 401);
    assert!((0..12).any(|_| admin.call("list_api_keys", json!({})).is_err()));
}

#[test]
fn without_redis_a_node_keeps_to_calls_per_minute_alone() {
    let mut backends = Backends::start();
    let node = backends.node();
    let team = node.operator().new_tenant(json!({ "calls_per_minute": 3 })).1;
    let list = || team.call("list_sessions", json!({})).map(drop).map_err(|error| string(&error["code"]));
    assert_eq!(list(), Ok(()));
    backends.redis.crash();
    assert_eq!([list(), list(), list()], [Ok(()), Ok(()), Err("RATE_LIMITED".into())]);
}
