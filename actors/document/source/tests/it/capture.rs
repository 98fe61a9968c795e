use agentic_html_engine::Limits;
use agentic_html_source::{CaptureError, Captured, Served, capture_script};
use serde_json::{Value, json};

use crate::support::{capture, traces};

fn read(body: &[Value]) -> Result<Captured, CaptureError> {
    let mut nodes = vec![json!({ "depth": 0, "name": "html" }), json!({ "depth": 1, "name": "body" })];
    nodes.extend_from_slice(body);
    Captured::read(&json!({ "nodes": nodes }).to_string(), Limits::default())
}

#[test]
fn the_script_parses_and_is_ascii() {
    let allocator = oxc_allocator::Allocator::default();
    let parsed = oxc_parser::Parser::new(&allocator, capture_script(), oxc_span::SourceType::cjs()).parse();
    assert!(parsed.diagnostics.is_empty(), "{:?}", parsed.diagnostics.first());
    assert!(capture_script().is_ascii());
}

#[test]
fn elements_stay_inside_what_html_would_close() {
    let nestings: [&[&str]; 7] = [
        &["p", "div"],
        &["p", "span", "ul", "li", "li"],
        &["a", "b", "a"],
        &["button", "button"],
        &["table", "tr", "td"],
        &["form", "form"],
        &["div", "td", "h1", "h2"],
    ];
    for names in nestings {
        let nodes: Vec<_> = names
            .iter()
            .zip(2..)
            .map(|(name, depth)| json!({ "depth": depth, "name": name, "number": depth }))
            .collect();
        let page = read(&nodes).unwrap();
        let elements: Vec<_> =
            page.numbers.values().map(|&number| page.document.element_numbered(number).unwrap()).collect();
        assert_eq!(elements.len(), names.len(), "{}", page.document.text());
        assert!(
            elements.windows(2).all(|pair| page.document.tree().contains(pair[0], pair[1])),
            "{}",
            page.document.text()
        );
    }
}

#[test]
fn nothing_that_runs_is_kept() {
    let page = read(&[
        json!({ "depth": 2, "name": "SCRIPT" }),
        json!({ "depth": 3, "text": "alert(1)" }),
        json!({ "depth": 2, "name": "a", "attributes": [["onclick", "alert(1)"], ["href", " Java\tScript:alert(1)"], ["x><img", ""]] }),
        json!({ "depth": 3, "text": "<script>é" }),
        json!({ "depth": 2, "name": "style" }),
        json!({ "depth": 3, "text": "</style><b>" }),
    ]);
    let expected =
        "<!doctype html><html><body><a>&lt;script&gt;é</a><style><\\/style><b></style></body></html>";
    assert_eq!(page.unwrap().document.text(), expected);
}

#[test]
fn markup_smuggled_in_a_stylesheet_is_refused() {
    let forged = [
        json!({ "depth": 2, "name": "svg" }),
        json!({ "depth": 3, "name": "style" }),
        json!({ "depth": 4, "text": "<img src onerror=alert(1)>" }),
    ];
    assert!(matches!(read(&forged), Err(CaptureError::Malformed(_))));
    assert!(matches!(Captured::read("[1]", Limits::default()), Err(CaptureError::Malformed(_))));
}

#[test]
fn only_scripts_and_their_maps_are_wanted() {
    let modules = [
        "/src/App.jsx?t=1",
        "/chunk.js",
        "//elsewhere/a.js",
        "/__open-in-editor?file=a.js",
        "/.env",
        "/logout",
    ];
    let claims = modules.map(|module| json!({ "frame": { "module": module, "line": 1, "column": 1 } }));
    let (page, mut served) = (capture("<p>", json!({ "react": claims })), Served::new());
    assert_eq!(page.wants(&served), ["/chunk.js", "/src/App.jsx?t=1"]);
    served.insert("/chunk.js".to_owned(), Some(b"//# sourceMappingURL=maps/chunk.js.map\n".into()));
    served.insert("/src/App.jsx?t=1".to_owned(), None);
    assert_eq!(page.wants(&served), ["/maps/chunk.js.map"]);
    served.insert("/maps/chunk.js.map".to_owned(), None);
    assert!(page.wants(&served).is_empty());
}

#[test]
fn claims_that_lead_in_circles_or_nowhere_locate_nothing() {
    let claims = json!({
        "react": [{ "name": "p", "node": 0, "owner": 0, "props": [], "children": [0, 99] }, { "node": 0, "owner": 7 }],
        "vue": [{ "file": "/home/me/app/A.vue", "owner": 0, "template": [0, 0, 9], "children": [0], "node": 0 }],
        "stamps": [{ "node": 0, "at": { "file": "A.vue", "line": 0, "column": 1_u64 << 60 }, "users": [] }],
    });
    let traces = traces(&capture("<p>", claims), &Served::new(), &[("A.vue", "<template><b/></template>")]);
    assert_eq!(traces[0].source, None);
}
