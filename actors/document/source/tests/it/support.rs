//! Captures made from HTML, with claims given by hand.

use std::collections::BTreeMap;

use agentic_html_engine::{Document, Limits, NodeId, NodeKind};
use agentic_html_source::{Captured, Position, Project, Served, Trace, trace};
use serde_json::{Value, json};

pub(crate) fn project(files: &[(&str, &str)]) -> Project {
    let files = files.iter().map(|(path, text)| (path.to_string(), text.as_bytes().into())).collect();
    Project { root: "/home/me/app".to_owned(), files }
}

/// In `claims`, a `node` is given as its place among the body's elements.
pub(crate) fn capture(html: &str, mut claims: Value) -> Captured {
    let page = Document::parse(
        format!("<!doctype html><meta charset=utf-8>{html}").into_bytes().into(),
        Limits::default(),
    )
    .unwrap();
    let tree = page.tree();
    let ids: Vec<NodeId> = tree.subtree(tree.root()).collect();
    let node = |&id: &NodeId| match tree.kind(id) {
        NodeKind::Element => {
            let attributes: Vec<_> = tree.attributes(id).map(|one| [one.name, one.value]).collect();
            json!({ "depth": tree.depth(id), "name": tree.name(id), "attributes": attributes })
        }
        _ => json!({ "depth": tree.depth(id), "text": tree.value(id) }),
    };
    let in_body: Vec<usize> = (0..ids.len())
        .filter(|&at| tree.is_element(ids[at]))
        .skip_while(|&at| tree.name(ids[at]) != "body")
        .skip(1)
        .collect();
    for claim in claims.as_object_mut().unwrap().values_mut().flat_map(|list| list.as_array_mut().unwrap()) {
        if let Some(place) = claim["node"].as_u64() {
            claim["node"] = in_body[place as usize].into();
        }
    }
    let nodes: Vec<_> = ids.iter().map(node).collect();
    Captured::read(&json!({ "nodes": nodes, "claims": claims }).to_string(), Limits::default()).unwrap()
}

/// The traces of the body's elements, in order.
pub(crate) fn traces(page: &Captured, served: &Served, files: &[(&str, &str)]) -> Vec<Trace> {
    let mut traces: BTreeMap<u32, Trace> = trace(page, served, &project(files));
    let tree = page.document.tree();
    let in_body = tree.elements().skip_while(|&element| tree.name(element) != "body").skip(1);
    in_body.map(|element| traces.remove(&page.document.node_number(element)).unwrap_or_default()).collect()
}

pub(crate) fn place(at: &Position) -> String {
    format!("{}:{}:{}", at.path, at.line, at.column)
}

/// A question mark stands for no source.
pub(crate) fn sources(traces: &[Trace]) -> Vec<String> {
    traces
        .iter()
        .map(|trace| trace.source.as_ref().map_or("?".to_owned(), |source| place(&source.at)))
        .collect()
}

pub(crate) fn words(trace: &Trace) -> Vec<String> {
    trace.literals.iter().map(|literal| format!("{} at {}", literal.text, place(&literal.at))).collect()
}
