use agentic_html_source::{Kind, Served, Trace};
use oxc_sourcemap::SourceMapBuilder;
use serde_json::{Value, json};

use crate::support::{capture, place, sources, traces, words};

const APP: &str = "export function App() {
  return <main>
    <Plan name=\"Basic\" />
    <Icon />
  </main>;
}
function Plan({ name, sold }) {
  if (sold) return <p className=\"plan\">Sold out</p>;
  return <p className=\"plan\">{name}</p>;
}";
const TAGS: [(u32, u32); 5] = [(2, 10), (3, 5), (4, 5), (8, 20), (9, 10)];

/// `position` is given the index in [`TAGS`] of each claim's tag.
fn react(position: impl Fn(usize) -> Value, served: &Served) -> Vec<Trace> {
    let defined = |name, compiled| json!({ "name": name, "compiled": compiled });
    let at = |tag, mut claim: Value| {
        claim.as_object_mut().unwrap().extend(position(tag).as_object().unwrap().clone());
        claim
    };
    let claims = json!([
        { "name": "App", "component": true, "library": true, "definition": defined("App", true) },
        at(0, json!({ "name": "main", "node": 0, "owner": 0, "props": [], "children": [2, 3] })),
        at(1, json!({ "name": "Plan", "component": true, "owner": 0, "props": [["name", "Basic"]], "definition": defined("Plan", true) })),
        at(2, json!({ "name": "Icon", "component": true, "owner": 0, "props": [], "definition": defined("Icon", false) })),
        at(4, json!({ "name": "p", "node": 1, "owner": 2, "props": [["className", "plan"]], "children": ["Basic"] })),
        { "name": "svg", "node": 2, "owner": 3, "props": [] },
    ]);
    let page = capture("<main><p class=plan>Basic</p><svg><g/></svg></main>", json!({ "react": claims }));
    traces(&page, served, &[("web/src/App.jsx", APP), ("web/src/other.js", "export const tier = 'Basic';")])
}

fn assert_all_found(traces: &[Trace]) {
    assert_eq!(
        sources(traces),
        ["2:10", "9:10", "4:5", "4:5"].map(|place| format!("web/src/App.jsx:{place}"))
    );
    assert_eq!(traces[2].source.as_ref().unwrap().kind, Kind::Component);
    assert_eq!(place(&traces[1].source.as_ref().unwrap().used_from[0]), "web/src/App.jsx:3:5");
    assert_eq!(words(&traces[1]), ["Basic at web/src/App.jsx:3:17"]);
}

/// A module with a line for each tag.
fn served() -> Served {
    let mut map = SourceMapBuilder::default();
    let source = map.add_source_and_content("App.jsx", APP);
    for (served_line, (line, column)) in (0..).zip(TAGS) {
        map.add_token(served_line, 0, line - 1, column - 1, Some(source), None);
    }
    let module = format!("//# sourceMappingURL={}", map.into_sourcemap().to_data_url());
    Served::from([("/src/App.jsx".to_owned(), Some(module.into_bytes()))])
}

fn frame(tag: usize) -> Value {
    json!({ "frame": { "module": "/src/App.jsx", "line": tag + 1, "column": 1 } })
}

#[test]
fn react_is_traced_by_its_stacks() {
    assert_all_found(&react(frame, &served()));
}

#[test]
fn a_stack_kept_from_an_earlier_render_is_not_believed() {
    assert_all_found(&react(|tag| frame(if tag == 4 { 3 } else { tag }), &served()));
}

#[test]
fn react_18_is_traced_though_a_preamble_shifts_its_lines() {
    for shift in [0, 1, 19] {
        let at = |tag: usize| json!({ "at": { "file": "/home/me/app/web/src/App.jsx", "line": TAGS[tag].0 + shift, "column": TAGS[tag].1 } });
        assert_all_found(&react(at, &Served::new()));
    }
}

#[test]
fn react_19_0_is_traced_by_owners_alone() {
    assert_all_found(&react(|_| json!({}), &Served::new()));
}

#[test]
fn vue_is_traced_through_slots_and_branches() {
    let app = "<template>\n<Card>\n<i v-if=\"old\">Old</i>\n<i v-else>New</i>\n<i v-for=\"n in 2\">{{ n }}</i>\n</Card>\n</template>";
    let card = "<script setup>const less = 1 < 2</script>\n<template>\n<div class=\"card\" :id=\"id\"><slot /></div>\n</template>";
    let element = |node, text| json!({ "names": ["i"], "node": node, "owner": 0, "children": [text] });
    let claims = json!([
        { "component": true, "file": "/home/me/app/App.vue", "template": [1] },
        { "component": true, "names": ["Card"], "owner": 0, "file": "/home/me/app/Card.vue", "template": [2], "children": [3, 4, 5] },
        { "names": ["div"], "node": 0, "owner": 1, "props": [["class", "card"], ["id", null]] },
        element(1, "New"), element(2, "1"), element(3, "2"),
    ]);
    let page = capture("<div class=card><i>New</i><i>1</i><i>2</i></div>", json!({ "vue": claims }));
    let traces = traces(&page, &Served::new(), &[("App.vue", app), ("Card.vue", card)]);
    assert_eq!(sources(&traces), ["Card.vue:3:1", "App.vue:4:1", "App.vue:5:1", "App.vue:5:1"]);
    assert_eq!(place(&traces[0].source.as_ref().unwrap().used_from[0]), "App.vue:2:1");
    assert_eq!((words(&traces[1]), words(&traces[2])), (vec!["New at App.vue:4:11".to_owned()], vec![]));
}

#[test]
fn sveltes_stamps_count_only_where_the_file_bears_them_out() {
    let stamp = |node, file, line| json!({ "node": node, "at": { "file": file, "line": line, "column": 1 }, "users": [] });
    let claims = json!({ "stamps": [stamp(0, "A.svelte", 2), stamp(1, "post.md", 1), stamp(2, "post.md", 3), stamp(3, "A.svelte", 1)] });
    let page = capture("<b>1</b><p>The second one.</p><p>The third one.</p><u>?</u>", claims);
    let files = [
        ("A.svelte", "{#if a}\n<b>{a}</b>{:else}\n<b>{b}</b>{/if}"),
        ("post.md", "---\na: b\n---\nThe second one.\n\nThe third one."),
    ];
    let traces = traces(&page, &Served::new(), &files);
    assert_eq!(sources(&traces)[1..], ["post.md:4:1", "post.md:6:1", "?"]);
}
