//! Every file of the conformance set, key order included.

use std::fs;
use std::path::{Path, PathBuf};

use agentic_html_engine::{Document, Limits};
use agentic_html_microformats::*;
use serde_json::{Value, json};

use crate::support::ORIGIN;

fn conformance_set() -> Option<PathBuf> {
    agentic_html_scope::outside_data("microformats/conformance")
}

fn page(folder: &Path) -> Document {
    Document::parse(fs::read(folder.join("input.html")).unwrap().into(), Limits::default()).unwrap()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

fn each(list: &mut Value) -> impl Iterator<Item = &mut Value> {
    list.as_array_mut().unwrap().iter_mut()
}

fn ours(file: &str, dom: &Document, expected: &Value) -> Value {
    let graph = extract(dom).unwrap();
    match file {
        "graph" => json!(graph),
        "compact" => {
            assert_eq!(to_json(&expand(expected.clone()).unwrap()).unwrap(), to_json(&graph).unwrap());
            graph.compact()
        }
        "webmcp" => json!(graph.tools()),
        "validate" => json!(validate(dom, Some(ORIGIN)).unwrap()),
        "content" => json!(observe_content(dom).unwrap()),
        "content-nocss" => {
            let mut content = observe_content(dom).unwrap();
            for field in &mut content.document {
                field.selectors.retain(|selector| !matches!(selector, Selector::Css { .. }));
            }
            json!(content)
        }
        "prepare" => graph.all_actions().map(prepared).collect(),
        "select" => {
            expected.as_array().unwrap().iter().map(|case| selected(&graph, &case["query"])).collect()
        }
        unknown => panic!("nothing compares {unknown}.json"),
    }
}

fn prepared(action: &Action) -> Value {
    let mut entry = json!({"name": action.name});
    if let Some(target) = &action.target {
        entry["target"] = json!(target);
    }
    entry["prepared"] = json!(prepare_action(action, None, Some(ORIGIN)).unwrap());
    entry
}

fn selected(graph: &Graph, query: &Value) -> Value {
    let selection = select_tools(graph, query.as_str().unwrap(), SelectOptions::default());
    let mut entry = json!({"query": query});
    let members = json!(selection).as_object().unwrap().clone();
    entry.as_object_mut().unwrap().extend(members.into_iter().filter(|(key, _)| key != "result"));
    entry["compact"] = selection.compact();
    entry
}

/// Prose may be worded freely, but must be there, and there must be a warning for each cause.
fn without_prose(file: &str, mut data: Value) -> Value {
    let blank = |prose: &mut Value| *prose = json!(!prose.as_str().unwrap().is_empty());
    match file {
        "validate" => each(&mut data).for_each(|issue| blank(&mut issue["message"])),
        "prepare" => {
            each(&mut data).for_each(|entry| each(&mut entry["prepared"]["warnings"]).for_each(blank));
        }
        "select" => each(&mut data).for_each(|case| {
            blank(&mut case["reason"]);
            case.pointer_mut("/compact/selection/note").into_iter().for_each(blank);
            for ranked in each(&mut case["trace"]) {
                ranked["score"] = json!(format!("{:.9}", ranked["score"].as_f64().unwrap()));
            }
        }),
        _ => {}
    }
    data
}

#[test]
fn every_file_matches() {
    let Some(set) = conformance_set() else { return };
    let (mut compared, mut failures) = (0, Vec::new());
    for folder in entries(&set).filter(|path| path.is_dir()) {
        let dom = page(&folder);
        for path in entries(&folder).filter(|path| !path.ends_with("input.html")) {
            let file = path.file_stem().unwrap().to_str().unwrap();
            let text = fs::read_to_string(&path).unwrap();
            let expected: Value = serde_json::from_str(&text).unwrap();
            let print = |data| to_json_pretty(&without_prose(file, data)).unwrap() + "\n";
            let got = print(ours(file, &dom, &expected));
            let wanted =
                if matches!(file, "validate" | "prepare" | "select") { print(expected) } else { text };
            if got != wanted {
                let difference = got.lines().zip(wanted.lines()).find(|(got, wanted)| got != wanted);
                failures.push(format!("{}: got and wanted {difference:#?}", path.display()));
            }
            compared += 1;
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(compared >= 150, "only {compared} files were compared");
}

#[test]
fn a_named_product_makes_the_demo_catalogue_two_thirds_smaller_and_the_cheapest_keeps_it_whole() {
    let Some(set) = conformance_set() else { return };
    let graph = extract(&page(&set.join("demo-catalog"))).unwrap();
    let select = |intent| select_tools(&graph, intent, SelectOptions::default());

    let charger = select("Add 3 units of the USB-C Charger 65W to the cart");
    let (narrow, full) = (to_json(&charger.compact()).unwrap().len(), to_json(&graph).unwrap().len());
    println!("{narrow} of {full} bytes");
    assert!((64..=68).contains(&(100 - 100 * narrow / full)), "{narrow} of {full} bytes");
    assert_eq!(select("Add the cheapest product to the cart").result, graph);
}
