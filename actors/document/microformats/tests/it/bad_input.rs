//! Pages and graphs that are broken, or made to be costly.

use agentic_html_microformats::*;
use rand::prelude::*;
use rand::rngs::StdRng;
use serde_json::{Value, json};

use crate::support::{dom, graph, prepare, rounds};

#[test]
fn any_mix_of_annotations_gives_readable_json() {
    let names = "= = = prop param param name id target typehint value min max cost headers response endpoint \
                 method trust provenance version meta";
    let names: Vec<_> = names.split_whitespace().collect();
    let (deep, dots, digits) = ("[".repeat(200), ".".repeat(500), "9".repeat(400));
    let values = "resource resource action action action json currency number integer { null {\"a\":1e999} \
                  1e999 - −. 0x ,,1 1,😀 é.é a a.b a.b.c //[ untrusted";
    let values: Vec<_> = values.split_whitespace().chain(["", &deep, &dots, &digits]).collect();
    for seed in 0..rounds(300, 30_000) {
        let random = &mut StdRng::seed_from_u64(seed);
        let mut html = String::new();
        for _ in 0..30 {
            html += ["<div", "</div><div", "<input", "<h2", "<main", "<textarea></textarea><p"]
                .choose(random)
                .unwrap();
            for _ in 0..8 {
                let name = names.choose(random).unwrap().trim_start_matches('=');
                html += &format!(" @{name}='{}'", values.choose(random).unwrap());
            }
            html += &format!(">{}", values.choose(random).unwrap());
        }
        let dom = dom(&html);
        let Page { graph, content, .. } = Page::read("/", &dom).unwrap();
        let prepared: Vec<_> =
            graph.all_actions().map(|action| prepare_action(action, None, None).unwrap()).collect();
        let selection = select_tools(&graph, "a json", SelectOptions::default());
        let all = (
            selection.compact(),
            graph.sdk_tools(Sdk::Mcp),
            prepared,
            content,
            validate(&dom, None).unwrap(),
        );
        assert!(serde_json::from_str::<Value>(&to_json(&all).unwrap()).is_ok(), "seed {seed}");
        assert_eq!(compare(&dom, &dom).unwrap(), [], "seed {seed}");
    }
}

#[test]
fn deep_resources_are_all_kept_in_a_graph_that_parsers_accept() {
    let graph = graph(&"<div @=resource>".repeat(2_000));
    assert_eq!(graph.all_resources().count(), 2_000);
    assert!(graph.all_resources().is_sorted_by_key(|resource| resource.element));
    assert!(serde_json::from_str::<Value>(&to_json(&graph).unwrap()).is_ok());
}

#[test]
fn a_page_that_multiplies_its_text_is_refused() {
    let text = "word ".repeat(20_000);
    let nested = format!("{}{text}", "<div @=action>".repeat(500));
    let shared = format!("<p id=a>{text}</p>{}", "<a @=action aria-describedby=a></a>".repeat(500));
    let owned = format!("<div @=resource @id='{text}'>{}", "<a @=action></a>".repeat(500));
    assert!(validate(&dom(&owned), None).is_err());
    for page in [nested, shared, owned] {
        assert!(extract(&dom(&page)).is_err());
    }
    assert!(observe_content(&dom(&format!("<main><h1>{text}</h1>{}", "<h2>a</h2>".repeat(500)))).is_err());
}

#[test]
fn json_ld_references_may_go_round_in_a_circle() {
    let script = r##"[{"@id": "#a", "@type": "Article", "headline": "Loops", "author": {"@id": "#b"}, "wordCount": "9"},
        {"@id": "#b", "name": {"@id": "#a"}}]"##;
    let page = dom(&format!("<script type=application/ld+json>{script}</script>"));
    let fields = observe_content(&page).unwrap().document;
    assert_eq!(fields.iter().map(|field| field.name).collect::<Vec<_>>(), ["title"]);
}

#[test]
fn a_dotted_name_replaces_a_scalar_in_its_way_and_never_reaches_a_prototype() {
    let page = "<form @=action><input @param=a value=1><input @param=a.b value=2><input @param=x.constructor value=3>";
    assert_eq!(json!(prepare(page, Value::Null).unwrap().body), json!({"a": {"b": "2"}}));
}

#[test]
fn expanding_what_is_no_graph_does_not_panic() {
    for template in [json!(1), json!({"params": 1}), json!({"params": [1, {"name": 2}, []]})] {
        let actions = json!([7, {"$template": "t", "params": 3, "target": []}]);
        let graph = json!({"agentGraph": "0.3", "resources": [4], "actions": actions, "actionTemplates": {"t": template}});
        assert_eq!(expand(graph).is_ok(), template.is_object());
    }
    assert!(expand(json!([])).is_err());
}
