//! `inspect`, the server's two commands, and what an edit says about agents.

use serde_json::json;

use crate::support::{Project, string};

const SHOP: &str = r#"<!doctype html>
<div data-agent="resource" data-agent-type="plant" data-agent-id="fern">
  <b data-agent-prop="price" data-agent-typehint="currency" data-agent-value="12">€12</b>
  <form data-agent="action" data-agent-name="buy" data-agent-endpoint="https://shop.example/cart">
    <input data-agent-param="count" data-agent-typehint="integer" data-agent-max="5">
  </form>
</div>
"#;
const ORIGIN: &str = "--origin=https://shop.example";

fn shop() -> Project {
    let project = Project::new();
    project.write("page.html", SHOP);
    project
}

#[test]
fn the_exit_status_tells_a_sound_page_from_a_faulty_and_an_unreadable_one() {
    let project = shop();
    project.write("blank.html", "");
    let cases: [(&[&str], _); 10] = [
        (&["page.html", ORIGIN], 0),
        (&["page.html"], 1),
        (&["page.html", "--graph"], 1),
        (&["page.html", "--validate"], 1),
        (&["page.html", "--graph", "--webmcp"], 0),
        (&["page.html", "--content"], 0),
        (&["blank.html"], 0),
        (&["gone.html"], 2),
        (&["page.html", "--origin", "shop"], 2),
        (&[], 2),
    ];
    for (words, status) in cases {
        let done = project.run(&[&["inspect"], words].concat());
        assert_eq!((done.status.code(), done.stdout.is_empty()), (Some(status), status == 2), "{words:?}");
    }
    assert!(project.text(&["inspect", "page.html", "--webmcp"]).contains("needs confirmation"));
    assert!(!project.root.join(".html-editor").exists(), "a file needs no server");
}

#[test]
fn a_file_a_version_and_the_server_give_the_same_views() {
    let project = shop();
    let version = project.open();
    for view in ["graph", "compact", "content", "webmcp", "validate", "openai", "anthropic", "mcp"] {
        let of = |target| project.data(&["inspect", target, &format!("--{view}"), ORIGIN]);
        let served = project.data(&["microformats", "inspect", &version, "--view", view, ORIGIN]);
        assert_eq!(of("page.html").to_string(), served["result"].to_string(), "{view}");
        assert_eq!(of(&version), served["result"], "{view}");
    }

    let prepare = ["microformats", "prepare", &version, "--tool", "buy", ORIGIN, "--args"];
    let prepared = project.data(&[&prepare[..], &[r#"{"count": 2}"#]].concat());
    assert_eq!((&prepared["body"], &prepared["confirmationRequired"]), (&json!({"count": 2}), &json!(true)));
    let refusal = project.error(&[&prepare[..], &[r#"{"count": 6}"#]].concat());
    assert!(string(&refusal["message"]).contains("at most 5"), "{refusal}");
}

#[test]
fn an_intent_narrows_a_tool_list_without_renaming_what_is_left() {
    let project = Project::new();
    project.write("page.html", ["fern", "ivy", "moss", "palm"].map(|id| SHOP.replace("fern", id)).concat());
    let ask = ["microformats", "inspect", "--html", "@page.html", "--view", "mcp", "--intent", "some moss"];
    let narrowed = project.data(&ask);
    assert_eq!(
        (&narrowed["result"][0]["name"], &narrowed["selection"]["shown"]),
        (&json!("buy_moss"), &json!(1))
    );
}

#[test]
fn previews_patches_and_comparisons_say_what_agents_lose() {
    let project = shop();
    let first = project.open();
    let patches = json!([
        { "selector": "b", "action": "set_text", "content": "€9" },
        { "selector": "input", "action": "delete" },
    ]);
    let patch =
        |verb| project.data(&["patch", verb, "--version-id", &first, "--patches", &patches.to_string()]);
    let wanted = json!([
        r#"The action "buy" of "fern" loses its parameter "count"."#,
        r#""price" of "plant#fern" shows "€9", but its data-agent-value is "12"."#,
    ]);
    assert_eq!(patch("preview")["warnings"], wanted);
    let applied = patch("apply");
    assert_eq!(applied["warnings"], wanted);

    let second = string(&applied["new_version_id"]);
    assert_eq!(project.data(&["versions", "diff", &first, &second])["warnings"], wanted);
    assert!(project.text(&["versions", "diff", &first, &second]).contains("loses its parameter"));
    assert_eq!(project.data(&["versions", "diff", &second, &first])["warnings"], json!([]));
}
