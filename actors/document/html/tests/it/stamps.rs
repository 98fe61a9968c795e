//! The page that a preview serves.

use agentic_html_engine::{Document, NodeId, Tree};

use crate::soup::{corpus, count, generated, page};

const STAMP: &str = "data-agentic-node";
const OVERLAY: &str = "<script src=/overlay.js></script>";

fn describe(tree: &Tree, id: NodeId) -> String {
    let attributes: Vec<_> = tree.attributes(id).filter(|attribute| attribute.name != STAMP).collect();
    format!(
        "{} {:?} {} {attributes:?} {:?}",
        tree.depth(id),
        tree.namespace(id),
        tree.name(id),
        tree.value(id)
    )
}

/// Checks that only the overlay and true stamps were added, and counts the start tags left without one.
fn unstamped(original: &Document) -> usize {
    // The mark stands in for the `charset` that the page is served with.
    let served = page(&format!("\u{feff}{}", original.stamped(OVERLAY)));
    let (old, new, source) = (original.tree(), served.tree(), original.text());
    assert_eq!(new.is_quirks(), old.is_quirks(), "{source:.2000}");
    let overlay = new.elements().nth(2).unwrap();
    assert_eq!(new.outer_source(overlay), OVERLAY, "{source:.2000}");
    assert_eq!(new.previous_sibling(overlay), None, "{source:.2000}");
    assert_eq!(new.node_count(), old.node_count() + 1, "{source:.2000}");

    let mut missing = 0;
    let new_nodes = new.stored_subtree(NodeId::DOCUMENT).filter(|&id| id != overlay);
    for (before, after) in old.stored_subtree(NodeId::DOCUMENT).zip(new_nodes) {
        assert_eq!(describe(new, after), describe(old, before), "{source:.2000}");
        if old.start_tag(before).is_some() && !old.in_template(before) {
            match new.attribute(after, STAMP) {
                Some(stamp) => assert_eq!(original.element_numbered(stamp.parse().unwrap()), Some(before)),
                None => missing += 1,
            }
        }
    }
    missing
}

#[test]
fn generated_pages_keep_their_trees() {
    let total = count(3000, 100_000);
    let lacking = generated(2, total).filter(|page| unstamped(page) > 0).count();
    assert!(lacking > 0 && lacking < total / 4, "{lacking} pages lack some stamps");
}

#[test]
fn real_pages_keep_their_trees_and_lack_no_stamp() {
    for (name, page) in corpus() {
        assert_eq!(unstamped(&page), 0, "{name}");
    }
}

#[test]
fn the_overlay_comes_first_whatever_the_page_begins_with() {
    let pages = [
        "words",
        " \n words",
        "<!doctype html>",
        "<?xml version='1.0'?>\n<!DOCTYPE html>\n<!-- <head> -->\n<html lang=fa>\n<head id=h>\n<title>t</title>",
        "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'\"><base href=/b/><script>a()</script>",
        "<meta charset=utf-8><!doctype html><html><head><title>late head</title>",
        "<html></span><body><header>not a head</header>",
        "</head><p>a",
        "<frameset><frame src=a></frameset>",
        "<!doctype html><div class='cut off",
        "<p data-agentic-node=1>forged</p><a/href=x>a</a><image src=a><svg><g/></svg>",
        "<b>1</b><b>2</b><b>3</b><b>4</b>",
    ];
    for html in pages {
        assert_eq!(unstamped(&page(html)), 0, "{html}");
    }
    assert!(page("<!-- never closed").stamped(OVERLAY).starts_with(OVERLAY));
}

#[test]
fn twins_that_the_parser_would_forget_go_unstamped() {
    assert_eq!(unstamped(&page("<p><b><b><b><b><i>a<p>b")), 4);
}

#[test]
fn only_reachable_elements_have_numbers() {
    let page = page("<p>text</p><template><b></b></template>");
    let numbered = (0..100).chain([u32::MAX]).filter_map(|number| page.element_numbered(number));
    let names: Vec<_> = numbered.map(|id| page.tree().name(id)).collect();
    assert_eq!(names, ["html", "head", "body", "p", "template"]);
}
