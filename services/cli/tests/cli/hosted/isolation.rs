//! Every command, by every transport, with the wrong tenant, the wrong role and no key. The calls are
//! those of `transports::scenarios`, which no command can be missing from.

use agentic_html_catalog::{self as catalog, Command};
use agentic_html_proto::v1::{self, Role};
use prost::Message;
use serde_json::{Value as Json, json};

use super::{Client, Page, fetch, host};
use crate::{
    output::PIXEL,
    support::{Outcome, Project, Served, call_dynamically_with_key, http_client, string},
    transports::scenarios::{Expected, scenarios},
};

/// One of everything that has an id, by the names that the scenarios use.
pub(super) fn furnish(owner: &Client, tenant: &str) -> Json {
    let (session, first) = owner.open();
    let note = json!({ "anchor_element": { "selector": "h1" }, "comment": "Secret", "attachments": [{ "content_base64": PIXEL }] });
    let sent = owner.data("submit_annotations", json!({ "version_id": first, "annotations": [note] }));
    let draft = owner.data("save_draft", json!({ "version_id": first, "annotation": note }));
    let listed = owner.data("get_annotations", json!({ "version_id": first }));
    let run = owner.data("start_run", json!({ "base_version_id": first }))["run_id"].take();
    let sketch =
        owner.data("create_sketch", json!({ "napkin": crate::sketches::sample() }))["session_id"].take();
    let relay = owner.data("send_relay", json!({ "session_id": sketch }))["url"].take();
    let note = &sent["receipts"][0]["annotation_id"];
    // A name is judged only when something is sent to it, and this one is then refused.
    let receiver = format!("https://localhost:{}/", owner.port);
    let webhook = owner.data("create_webhook", json!({ "url": receiver }))["webhook"].take();
    let delivery =
        owner.data("test_webhook", json!({ "webhook_id": webhook["webhook_id"] }))["delivery_id"].take();
    json!({
        "$session": session, "$upload": session, "$first": first, "$second": first, "$note": note, "$resolved": note,
        "$draft": draft["draft_id"], "$image": listed["annotations"][0]["attachments"][0]["image_id"],
        "$sketch": sketch, "$drawn": sketch, "$undone": sketch,
        "$relay": relay, "$blank_relay": relay,
        "$run": run, "$failed_run": run, "$tenant": tenant,
        "$link": owner.data("create_share_link", json!({ "session_id": session, "name": "Ada" }))["link"]["link_id"],
        "$member": owner.data("set_member", json!({ "email": "ada@example.com", "role": "viewer" }))["member"]["member_id"],
        "$receiver": receiver, "$webhook": webhook["webhook_id"], "$delivery": delivery,
        "$key": owner.data("list_api_keys", json!({}))["keys"][0]["key_id"],
    })
}

/// Fills in the ids, and counts them.
pub(super) fn fill(template: &Json, ids: &Json, filled: &mut usize) -> Json {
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

fn by_every_transport(served: &Served, key: &str, command: &Command, arguments: &Json) -> Vec<Outcome> {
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
    let outsider = Page::enter(served.port, &stranger.share(&stranger.open().0)).unwrap();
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
            for outcome in by_every_transport(&served, key, command, &arguments) {
                let code = outcome.as_ref().err().map(|error| string(&error["code"]));
                assert!(
                    code.is_some_and(|code| code.ends_with(ending)),
                    "{scenario}: wanted {ending}, got {outcome:?}"
                );
            }
        };
        expect("", "UNAUTHENTICATED");
        for route in [format!("/team/{tenant}"), "/home".into(), format!("/s/ses-{token}")] {
            let call = served.post(&format!("{route}/v1/tools/{}", command.name)).json(&arguments);
            assert_eq!(served.send(call).0, 401, "{scenario} at {route}");
        }
        if foreign_ids > 0 {
            let status = outsider.call(&command.name, arguments.clone()).status;
            assert_eq!(
                status,
                if command.role > Role::Reviewer { 403 } else { 404 },
                "{scenario} in a studio"
            );
        }
        for (_, member) in members.iter().filter(|(role, _)| *role < command.role) {
            expect(&member.key, "FORBIDDEN");
        }
        match (command.role, foreign_ids) {
            (Role::Operator, _) => expect(&stranger.key, "FORBIDDEN"),
            (_, 1..) => expect(&stranger.key, "NOT_FOUND"),
            _ => {
                let seen = format!("{:?}", by_every_transport(&served, &stranger.key, command, &arguments));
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
    assert_eq!(
        served.send(served.post(&format!("/s/ses-{token}/v1/tools/get_viewer")).bearer_auth(&stranger.key)).0,
        401
    );
}

#[test]
fn no_studio_preview_or_team_route_reaches_past_its_own_session() {
    let (served, operator) = host();
    let ((tenant, owner), (_, stranger)) = (operator.new_tenant(json!({})), operator.new_tenant(json!({})));
    let assets = json!([{ "path": "a.css", "content_base64": "U2VjcmV0" }]);
    let opened = owner.data("preview_html", json!({ "html": "<h1>Secret</h1>", "assets": assets }));
    let (session, version) = (string(&opened["session_id"]), string(&opened["version_id"]));
    let insider = Page::enter(served.port, &owner.share(&session)).unwrap();
    assert!(insider.preview().body.contains("Secret") && insider.asset("a.css") == "Secret");

    // The holder of a link to any other session, be it the same tenant's.
    for client in [&stranger, &owner] {
        let own_session = client.open().0;
        let link = client.share(&own_session);
        assert!(Page::enter(served.port, &link.replace(&own_session, &session)).is_none());
        let outsider = Page::enter(served.port, &link).unwrap();
        assert_eq!(outsider.call("get_frame", json!({ "version_id": version })).status, 404);
        let mut intruder = outsider.clone();
        intruder.path = insider.path.clone();
        assert_eq!(intruder.get("live").status, 401);
        for name in catalog::studio_commands().iter().map(|command| &*command.name).chain(["get_branch"]) {
            assert_eq!(intruder.call(name, json!({})).status, 401, "{name}");
        }

        let labels = [
            outsider.grant(),
            format!("{}-1", outsider.grant()),
            outsider.secret().into(),
            insider.secret().into(),
            "a".repeat(32),
        ];
        for (label, path) in labels
            .iter()
            .flat_map(|label| ["/", "/a.css", "/v1/activity", "/team/me"].map(|path| (label, path)))
        {
            let answer = outsider.on_origin(label, path);
            assert!(
                !answer.body.contains("Secret") && (answer.status == 404 || path == "/"),
                "{label}{path}"
            );
        }
    }

    // A grant is no key, a key is no sign-in, and a member's id is no pass.
    assert_eq!(
        Client { key: insider.grant(), ..owner.clone() }.refusal("list_sessions", json!({})),
        "UNAUTHENTICATED"
    );
    let member = owner.data("set_member", json!({ "email": "ada@example.com", "role": "admin" }));
    let pass = format!("agentic_html_member={}.", string(&member["member"]["member_id"]));
    let as_member =
        |request: reqwest::RequestBuilder| fetch(request.header("cookie", &pass).bearer_auth(&stranger.key));
    let url = |path: &str| served.origin() + path;
    assert_eq!(as_member(http_client().get(url("/team/me"))).json()["data"]["teams"], json!([]));
    assert_eq!(
        as_member(http_client().post(url(&format!("/team/{tenant}/v1/tools/list_sessions")))).status,
        401
    );
    for path in [&*insider.path, "/team/sign-in", "/team/callback?code=1&state=1"] {
        assert!(!as_member(http_client().get(url(path))).headers.contains_key("set-cookie"), "{path}");
    }
}

#[test]
fn no_sketch_or_relay_route_reaches_past_its_own_session_or_tenant() {
    let (served, operator) = host();
    let (owner, stranger) = (operator.new_tenant(json!({})).1, operator.new_tenant(json!({})).1);
    let napkin = crate::sketches::sample();
    let sketch = string(&owner.data("create_sketch", json!({ "napkin": napkin }))["session_id"]);
    let insider = Page::enter(served.port, &owner.share(&sketch)).unwrap();
    let backdrop = string(&serde_json::from_str::<Json>(&napkin).unwrap()["backdrops"][0]["image"]);
    let image = format!("images/{backdrop}");
    let report =
        json!({ "tab": 1, "seq": 1, "mode": "edit", "midGesture": false, "selection": { "ids": [] } });
    let statuses = |page: &Page| {
        let [kit, items] =
            ["get_sketch_kit", "get_sketch_items"].map(|name| page.call(name, json!({})).status);
        (
            [kit, items, page.get(&image).status],
            page.call("report_canvas", json!({ "report": report })).status,
        )
    };
    let is_canvas = |page: &Page| page.get("").body.contains("sketch/main.js");
    assert_eq!((statuses(&insider), is_canvas(&insider)), (([200; 3], 200), true));

    for client in [&stranger, &owner] {
        let own_sketch = string(&client.data("create_sketch", json!({}))["session_id"]);
        let outsider = Page::enter(served.port, &client.share(&own_sketch)).unwrap();
        assert_eq!(outsider.get(&image).status, 404);
        let mut intruder = outsider.clone();
        intruder.path = insider.path.clone();
        assert_eq!((statuses(&intruder), is_canvas(&intruder)), (([401; 3], 401), false));
    }

    let link = string(&owner.data("send_relay", json!({ "session_id": sketch }))["url"]);
    for url in [format!("{link}/file"), link] {
        let status = |key: &str| fetch(http_client().get(&url).bearer_auth(key)).status;
        let keys = [&*owner.key, &stranger.key, insider.secret(), ""];
        assert_eq!(keys.map(status), [200, 404, 401, 401], "{url}");
    }
    let send = |key: &str, body: Json| served.send(served.post("/relay").bearer_auth(key).json(&body)).0;
    assert_eq!(send(&owner.new_key("viewer").key, json!({ "napkin": napkin })), 403);
    assert_eq!(send(&stranger.key, json!({ "session_id": sketch })), 400);
}

#[test]
fn the_command_line_falls_back_to_its_own_projects_sketch() {
    let ((_served, operator), project) = (host(), Project::new());
    let admin = operator.new_tenant(json!({})).1;
    let [server, key] = super::remote::flags(&admin);
    let data = |words: &[&str]| project.data(&[words, &[&server, &key]].concat());
    let session = |words: &[&str]| data(words)["session_id"].take();

    let sketch = session(&["sketch", "new"]);
    data(&["sketch", "apply", r#"--operations=[{ "type": "addFrame" }]"#]);
    admin.data("create_sketch", json!({ "name": "A colleague's" }));
    // The second is made while the first page is the session last used.
    for _ in 0..2 {
        let page = session(&["sketch", "page", "frame-1"]);
        assert_eq!(session(&["sketch", "describe"]), sketch);
        assert_eq!(session(&["branch", "status"]), page);
    }
}
