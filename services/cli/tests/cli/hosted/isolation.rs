//! Every command, by every door, with the wrong tenant, the wrong role and no key. The calls are
//! the four-doors test's, which no command can be missing from.

use agentic_html_gateway::catalog::{self, Command};
use agentic_html_proto::v1::{self, Role};
use prost::Message;
use serde_json::{Value as Json, json};

use super::{Client, host};
use crate::{
    doors::scenarios::{Expected, scenarios},
    output::PIXEL,
    support::{Outcome, Served, call_dynamically_with_key, string},
};

/// One of everything that has an id, by the names that the scenarios use.
fn furnish(owner: &Client, tenant: &str) -> Json {
    let (session, first) = owner.open();
    let note = json!({ "anchor_element": { "selector": "h1" }, "comment": "Secret", "attachments": [{ "content_base64": PIXEL }] });
    let sent = owner.data("submit_annotations", json!({ "version_id": first, "annotations": [note] }));
    let draft = owner.data("save_draft", json!({ "version_id": first, "annotation": note }));
    let listed = owner.data("get_annotations", json!({ "version_id": first }));
    let run = owner.data("start_run", json!({ "base_version_id": first }))["run_id"].take();
    let sketch =
        owner.data("create_sketch", json!({ "napkin": crate::sketches::sample() }))["session_id"].take();
    let note = &sent["receipts"][0]["annotation_id"];
    json!({
        "$session": session, "$upload": session, "$first": first, "$second": first, "$note": note, "$resolved": note,
        "$draft": draft["draft_id"], "$image": listed["annotations"][0]["attachments"][0]["image_id"],
        "$sketch": sketch, "$drawn": sketch, "$undone": sketch,
        "$relay": owner.data("send_relay", json!({ "session_id": sketch }))["url"],
        "$run": run, "$failed_run": run, "$tenant": tenant,
        "$key": owner.data("list_api_keys", json!({}))["keys"][0]["key_id"],
    })
}

/// Fills in the ids, and counts them.
fn fill(template: &Json, ids: &Json, filled: &mut usize) -> Json {
    match template {
        Json::String(name) if name.starts_with('$') => {
            *filled += 1;
            ids.get(name).unwrap_or_else(|| panic!("add {name} to `furnish`")).clone()
        }
        Json::Array(items) => items.iter().map(|item| fill(item, ids, filled)).collect(),
        Json::Object(fields) => {
            let sent = fields.iter().filter(|(key, _)| *key != "given");
            sent.map(|(key, value)| (key.clone(), fill(value, ids, filled))).collect()
        }
        other => other.clone(),
    }
}

fn by_every_door(served: &Served, key: &str, command: &Command, arguments: &Json) -> Vec<Outcome> {
    let http = Client { port: served.port, key: key.into() }.call(&command.name, arguments.clone());
    let request = catalog::from_json(&command.input(), arguments.clone()).unwrap().encode_to_vec();
    let grpc = served.runtime.block_on(call_dynamically_with_key(
        served.channel(),
        &command.method,
        request,
        Some(key),
    ));
    let grpc = grpc.map(|reply| catalog::to_json(&reply));
    let grpc = grpc.map_err(|status| catalog::typed_to_json(&v1::Error::from_status(&status).unwrap()));
    let mcp = command.profile.as_ref().map(|_| {
        let call = json!({ "name": command.tool_name(), "arguments": arguments });
        let message = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call });
        let (status, mut body) = served.send(served.post("/mcp?tools=all").bearer_auth(key).json(&message));
        if status == 200 {
            body = serde_json::from_str(&string(&body["result"]["content"][0]["text"])).unwrap();
        }
        body.get("error").cloned().map_or(Ok(body), Err)
    });
    [http, grpc].into_iter().chain(mcp).collect()
}

#[test]
fn no_command_reaches_past_its_callers_tenant_or_role() {
    let (served, operator) = host();
    let ((tenant, owner), (_, stranger)) = (operator.new_tenant(json!({})), operator.new_tenant(json!({})));
    let roles = [
        (Role::Viewer, "viewer"),
        (Role::Reviewer, "reviewer"),
        (Role::Agent, "agent"),
        (Role::Admin, "admin"),
    ];
    let members = roles.map(|(role, name)| (role, owner.new_key(name)));
    let ids = furnish(&owner, &tenant);
    let traces = || (owner.data("get_activity", json!({})), owner.data("get_audit_log", json!({})));
    let (before, token) = (traces(), string(&ids["$session"]).replace("ses-", ""));

    let mut tried = std::collections::HashSet::new();
    for scenario in
        scenarios().into_iter().filter(|scenario| !matches!(scenario.expected, Expected::Refusal(_)))
    {
        if scenario.arguments.to_string().contains("$file") {
            continue;
        }
        let (command, mut foreign_ids) = (scenario.command, 0);
        let arguments = fill(&scenario.arguments, &ids, &mut foreign_ids);
        let expect = |key: &str, ending: &str| {
            for outcome in by_every_door(&served, key, command, &arguments) {
                let code = outcome.as_ref().err().map(|error| string(&error["code"]));
                assert!(
                    code.is_some_and(|code| code.ends_with(ending)),
                    "{scenario}: wanted {ending}, got {outcome:?}"
                );
            }
        };
        expect("", "UNAUTHENTICATED");
        for (_, member) in members.iter().filter(|(role, _)| *role < command.role) {
            expect(&member.key, "FORBIDDEN");
        }
        match (command.role, foreign_ids) {
            (Role::Operator, _) => expect(&stranger.key, "FORBIDDEN"),
            (_, 1..) => expect(&stranger.key, "NOT_FOUND"),
            _ => {
                let seen = format!("{:?}", by_every_door(&served, &stranger.key, command, &arguments));
                assert!(!seen.contains(&token) && !seen.contains(&tenant), "{scenario}: {seen}");
            }
        }
        tried.insert(&command.name);
    }
    assert_eq!(tried.len(), catalog::commands().len());
    assert_eq!(traces(), before);

    for path in ["/v1/activity", "/v1/activity/stream"].map(|path| format!("{path}?session_id=ses-{token}")) {
        assert_eq!(
            [served.send(served.get(&path)).0, served.send(served.get(&path).bearer_auth(&stranger.key)).0],
            [401, 404]
        );
    }
    assert_eq!(served.send(served.get(&format!("/s/ses-{token}/viewer")).bearer_auth(&stranger.key)).0, 401);
}
