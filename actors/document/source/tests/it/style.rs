use agentic_html_source::{Kind, Position, Source, style_position};
use serde_json::json;

use crate::support::{capture, place, project};

const FILES: [(&str, &str); 5] = [
    (
        "src/main.scss",
        ".nav {\n  // The links\n  a { color: red }\n}\n.twice { top: 0 }\n@media print { .twice { top: 1px } }\n.btn { @apply p-2; }",
    ),
    ("src/Card.vue", "<template><p/></template>\n<style scoped>\n.card > p::after { color: red }\n</style>"),
    ("src/Other.vue", "<style scoped>.card > p::after { color: blue }</style>"),
    ("src/Box.module.css", ".box:hover {\n  color: red }"),
    ("src/App.jsx", "<p className=\"md:p-4 p-4\">\n<b className=\"m-1\" /></p>"),
];

fn position(from: &str, selector: &str, property: &str) -> Option<String> {
    let page = capture(&format!("<style data-from='{from}'></style>"), json!({})).document;
    let style = page.tree().elements().find(|&element| page.tree().name(element) == "style").unwrap();
    let at = Position { path: "src/App.jsx".to_owned(), line: 1, column: 1 };
    let source = Source { at, kind: Kind::Tag, instances: 1, used_from: Vec::new() };
    style_position(&project(&FILES), &page, style, selector, property, Some(&source)).as_ref().map(place)
}

#[test]
fn a_declaration_is_found_however_its_selector_was_built() {
    let scoped = "/home/me/app/src/Card.vue?vue&type=style";
    for (from, selector, property, expected) in [
        ("/bundle.css", ".nav a", "color", "src/main.scss:3:7"),
        ("/bundle.css", ".btn", "padding", "src/main.scss:7:8"),
        (scoped, ".card > p[data-v-12ab]::after", "color", "src/Card.vue:3:20"),
        ("inline", "._box_1x2y3_1:hover", "color", "src/Box.module.css:2:3"),
        ("inline", ".Box-module__aB3__box:hover", "color", "src/Box.module.css:2:3"),
        ("inline", ".md\\:p-4", "padding", "src/App.jsx:1:15"),
        ("inline", ".p-4", "padding", "src/App.jsx:1:22"),
    ] {
        assert_eq!(position(from, selector, property).as_deref(), Some(expected), "{selector}");
    }
}

#[test]
fn there_is_no_position_in_doubt() {
    for (selector, property) in [(".twice", "top"), (".nav a", "top"), (".m-1", "margin")] {
        assert_eq!(position("inline", selector, property), None, "{selector}");
    }
}
