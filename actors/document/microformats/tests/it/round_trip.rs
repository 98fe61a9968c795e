//! Compacting and expanding any graph gives back its bytes.

use agentic_html_microformats::{expand, to_json};
use rand::prelude::*;
use rand::rngs::StdRng;

use crate::support::{graph, rounds};

fn pick(random: &mut StdRng, choices: &[&'static str]) -> &'static str {
    choices.choose(random).unwrap()
}

/// Actions drawn from few shapes, so that they often share a template, and differ in all that one may.
fn random_page(random: &mut StdRng) -> String {
    const SHAPES: [&str; 5] = [
        "",
        "@name=a @risk=low @cost=1e21",
        r#"@name=a @headers='{"b":1,"2":[1e-7,2.50,-0]}' @response={} @idempotent=false"#,
        r#"@name=$template @description=Go @on-success=Gone @cross-origin=true @response='{"actions":[{"$template":1}]}'"#,
        "@method=get @cost=ask",
    ];
    const PARAMS: [&[&str]; 5] =
        [&[], &["a"], &["a", "a"], &["b", "10", "2 required @min=1 disabled"], &["params", "__proto__"]];
    let (shapes, params) = (random.random_range(1..=SHAPES.len()), random.random_range(1..=PARAMS.len()));
    let mut html = String::new();
    for _ in 0..random.random_range(0..30) {
        html += pick(
            random,
            &["", "", "</div>", "<div @=resource>", "<div @=resource @id=r><b @prop=actions>1</b>"],
        );
        let shape = pick(random, &SHAPES[..shapes]);
        let (endpoint, target) =
            (pick(random, &["", "@endpoint=/a", "@endpoint=/a"]), pick(random, &["", "@target=t"]));
        html += &format!("<form @=action {shape} {endpoint} {target}>");
        for name in *PARAMS[..params].choose(random).unwrap() {
            html += &format!(
                "<input @param={name} {}>",
                pick(random, &["", "value=''", "value=1", "value=1", "value=1"])
            );
        }
        html += "</form>";
    }
    html
}

#[test]
fn expanding_a_compact_graph_restores_its_bytes() {
    let (pages, mut with_templates) = (rounds(1_000, 50_000), 0);
    for seed in 0..pages {
        let html = random_page(&mut StdRng::seed_from_u64(seed));
        let graph = graph(&html);
        let sent = to_json(&graph.compact()).unwrap();
        with_templates += u64::from(sent.contains("actionTemplates"));
        let expanded = expand(serde_json::from_str(&sent).unwrap()).unwrap();
        assert_eq!(to_json(&expanded).unwrap(), to_json(&graph).unwrap(), "seed {seed}: {html}");
    }
    assert!(with_templates > pages / 2, "only {with_templates} pages had a template");
}

#[test]
fn numbers_and_keys_are_written_as_javascript_writes_them() {
    let page = r#"<p @=resource><b @prop=z @typehint=json>{"b": [1e20, 1e21, 1e-6, 1e-7, -0, 2.0], "10": 0, "9": 0, "01": 0}</b>
        <b @prop=7>x</b>"#;
    assert_eq!(
        to_json(&graph(page).resources[0]).unwrap(),
        r#"{"properties":{"7":{"value":"x"},"z":{"value":{"9":0,"10":0,"b":[100000000000000000000,1e+21,0.000001,1e-7,0,2],"01":0},"typehint":"json"}}}"#
    );
}
