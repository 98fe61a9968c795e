//! The command line and stdio MCP against a hosted server.

use std::fs;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value as Json, json};

use super::{Client, Page, host};
use crate::support::{Agent, PAGE, Project, eventually, set_text, string};

const FILE: &str = "docs/start.html";

/// A page below the top of its project, with assets beside it, above it and behind a stylesheet.
pub(super) fn site() -> Project {
    let project = Project::new();
    for folder in ["docs", "css"] {
        fs::create_dir(project.root.join(folder)).unwrap();
    }
    project.write(
        FILE,
        format!("{PAGE}<link rel=stylesheet href=../css/site.css><img src=logo.svg><img src=../.hidden.svg>"),
    );
    project.write("css/site.css", "@import 'more.css';");
    for name in ["css/more.css", "docs/logo.svg", "docs/unused.svg", ".hidden.svg"] {
        project.write(name, name);
    }
    project
}

pub(super) fn flags(client: &Client) -> [String; 2] {
    [format!("--server=http://127.0.0.1:{}", client.port), format!("--api-key={}", client.key)]
}

fn text_of(client: &Client, version: &Json) -> String {
    let exported = client.data("export_version", json!({ "version_id": version }));
    String::from_utf8(BASE64_STANDARD.decode(string(&exported["content_base64"])).unwrap()).unwrap()
}

#[test]
fn the_servers_warnings_follow_those_about_the_assets() {
    let ((_served, operator), project) = (host(), Project::new());
    let [server, key] = flags(&operator.new_tenant(json!({})).1);
    project.write("page.xhtml", format!("{PAGE}<img src=absent.png>"));
    let warnings = project.data(&["preview", "page.xhtml", &server, &key])["warnings"].take();
    assert!(
        string(&warnings[0]).contains("absent.png") && string(&warnings[1]).contains("XML"),
        "{warnings}"
    );
}

#[test]
fn the_command_line_uploads_a_site_and_writes_back_without_overwriting_an_outside_edit() {
    let ((served, operator), project) = (host(), site());
    let admin = operator.new_tenant(json!({})).1;
    let [server, key] = flags(&admin);
    let data = |words: &[&str]| project.data(&[words, &[&server, &key]].concat());
    let patch = |version: &Json, patches: &str| {
        [
            "patch".into(),
            "apply".into(),
            format!("--version-id={}", string(version)),
            format!("--patches={patches}"),
        ]
    };
    let apply = |version: &Json, patches: &str| data(&patch(version, patches).each_ref().map(String::as_str));
    let head = || data(&["branch", "status"])["branch"]["latestVersionId"].take();

    let (opened, original) = (data(&["preview", FILE]), project.read(FILE));
    let page = Page::enter(served.port, &string(&opened["url"])).unwrap();
    assert_eq!([page.asset("../css/more.css"), page.asset("logo.svg")], ["css/more.css", "docs/logo.svg"]);
    assert!(![page.asset("unused.svg"), page.asset("../.hidden.svg")].concat().contains(".svg"));

    let second = apply(&opened["version_id"], &set_text("h1", "Two"));
    assert_eq!(
        (&second["write_back"]["status"], project.read(FILE)),
        (&json!("written"), original.replace("Ship", "Two"))
    );

    // An edit here makes the agent's base stale, and stays.
    let edited = project.read(FILE).replace("Basic", "Free");
    project.write(FILE, &edited);
    let stale = patch(&second["new_version_id"], &set_text("h1", "Three"));
    let refusal = project.error(&[&stale.each_ref().map(String::as_str)[..], &[&server, &key]].concat());
    assert_eq!((&refusal["code"], project.read(FILE)), (&json!("BASE_VERSION_STALE"), edited.clone()));
    assert_eq!(text_of(&admin, &refusal["details"]["latestVersionId"]), edited);

    // The reply names the version that has the new asset, so the next edit can build on it.
    let third = apply(
        &head(),
        &json!([{ "selector": "h1", "action": "append", "content": "<img src=unused.svg>" }]).to_string(),
    );
    assert_eq!((&third["new_version_id"], &*page.asset("unused.svg")), (&head(), "docs/unused.svg"));
    project.write("css/more.css", "changed");
    head();
    assert_eq!(page.asset("../css/more.css"), "changed");

    let [_, other_key] = flags(&operator.new_tenant(json!({})).1);
    assert_ne!(project.data(&["preview", FILE, &server, &other_key])["session_id"], opened["session_id"]);
    assert_eq!(data(&["preview", FILE])["session_id"], opened["session_id"]);

    admin.data("delete_session", json!({ "session_id": opened["session_id"] }));
    assert_ne!(data(&["preview", FILE])["session_id"], opened["session_id"]);
    assert!(!project.is_served());
}

#[test]
fn stdio_mcp_follows_the_file_while_it_waits_and_a_key_without_the_right_sends_no_edit() {
    let ((_served, operator), project) = (host(), Project::new());
    let admin = operator.new_tenant(json!({})).1;
    let mut agent = Agent::connect(&project, &flags(&admin.new_key("agent")).each_ref().map(String::as_str));
    let first = agent.call("preview_html", json!({ "file_path": "page.html" }))["version_id"].take();
    let retitle = |version: &Json, text| json!({ "version_id": version, "patches": [{ "selector": "h1", "action": "set_text", "content": text }] });

    let waited = std::thread::scope(|scope| {
        let wait = scope.spawn(|| agent.call("wait_for_submission", json!({})));
        admin.data("apply_patch", retitle(&first, "Theirs"));
        eventually("their edit is in the file", || project.read("page.html").contains("Theirs"));
        admin.data(
            "submit_annotations",
            json!({ "version_id": first, "annotations": [{ "comment": "More" }] }),
        );
        wait.join().unwrap()
    });
    assert_eq!(waited["submitted"], true);

    project.write("page.html", "<h1>Mine</h1>");
    let refusal = agent.call("apply_patch", retitle(&waited["version_id"], "Again"))["error"].take();
    assert!(string(&refusal["message"]).contains("--may-sync-source"), "{refusal}");
    assert_eq!(project.read("page.html"), "<h1>Mine</h1>");
    assert_eq!(project.error(&["sessions", "list", &flags(&admin)[0]])["details"]["parameter"], "--server");
}
