//! Writes a list of nodes as HTML that runs nothing, and that parses to as nearly the same tree as can be.

use std::collections::HashMap;

use agentic_html_engine::{NodeId, Tree};
use serde::Deserialize;

use crate::outline::{is_heading, is_void};

/// Keeps the parser from closing what is around it, and draws no box.
const SHIELD: (&str, &str) = ("<applet style=\"display:contents\">", "</applet>");
/// So far up is it looked for what a start tag would close.
const MAX_REACH: usize = 64;

/// An element if it has a name, and else text.
#[derive(Deserialize)]
pub(super) struct Node {
    depth: usize,
    name: Option<String>,
    #[serde(default)]
    attributes: Vec<(String, String)>,
    #[serde(default)]
    foreign: bool,
    pub number: Option<u32>,
    #[serde(default)]
    text: String,
}

struct Open<'a> {
    depth: usize,
    name: &'a str,
    is_foreign: bool,
    is_shielded: bool,
}

/// Also gives the index of the node whose start tag is at each offset.
pub(super) fn write(nodes: &[Node], is_quirks: bool) -> (String, HashMap<usize, usize>) {
    // The mark settles the encoding, whatever the page declares. Offsets count from after it.
    const MARK: &str = "\u{feff}";
    let mut html = format!("{MARK}{}", if is_quirks { "" } else { "<!doctype html>" });
    let (mut starts, mut open, mut skipped_depth) = (HashMap::new(), Vec::<Open>::new(), usize::MAX);
    for (index, node) in nodes.iter().enumerate() {
        if node.depth > skipped_depth {
            continue;
        }
        skipped_depth = usize::MAX;
        while let Some(closed) = open.pop_if(|element| element.depth >= node.depth) {
            close(&mut html, &closed);
        }
        let parent = open.last().filter(|parent| !parent.is_foreign).map_or("", |parent| parent.name);
        let Some(name) = &node.name else {
            match parent {
                "style" => html.push_str(&node.text.replace("</", "<\\/").replace('\0', "")),
                _ => escape(&mut html, &node.text),
            }
            continue;
        };
        if !is_name(name)
            || is_active(name, &node.attributes)
            || matches!(parent, "style" | "textarea" | "title")
        {
            skipped_depth = node.depth;
            continue;
        }
        let (name, display) = if node.foreign { (&**name, None) } else { stand_in(name, &open) };
        let is_shielded = !node.foreign && would_close(name, &open);
        html.push_str(if is_shielded { SHIELD.0 } else { "" });
        starts.insert(html.len() - MARK.len(), index);
        start_tag(&mut html, name, &node.attributes, display);
        open.push(Open { depth: node.depth, name, is_foreign: node.foreign, is_shielded });
        if !node.foreign && (is_void(name) || name == "iframe") {
            skipped_depth = node.depth;
        }
    }
    open.iter().rev().for_each(|element| close(&mut html, element));
    (html, starts)
}

fn start_tag(html: &mut String, name: &str, attributes: &[(String, String)], display: Option<&str>) {
    html.extend(["<", name]);
    let is_kept = |(name, value): &&(String, String)| is_attribute_name(name) && !runs_script(name, value);
    for (name, value) in attributes.iter().filter(is_kept) {
        html.extend([" ", name, "=\""]);
        escape(html, value);
        html.push('"');
    }
    // Of two attributes with one name, the first counts.
    html.extend(display.into_iter().flat_map(|display| [" style=\"display:", display, "\""]));
    // The parser drops a line break that comes first in these.
    html.push_str(if matches!(name, "pre" | "textarea" | "listing") { ">\n" } else { ">" });
}

fn close(html: &mut String, element: &Open) {
    if element.is_foreign || !is_void(element.name) {
        html.extend(["</", element.name, ">"]);
    }
    html.push_str(if element.is_shielded { SHIELD.1 } else { "" });
}

fn escape(html: &mut String, text: &str) {
    for c in text.chars() {
        match c {
            '&' => html.push_str("&amp;"),
            '<' => html.push_str("&lt;"),
            '>' => html.push_str("&gt;"),
            '"' => html.push_str("&quot;"),
            // Jinja's or Vue's marks on a page would make it read as a template.
            '{' => html.push_str("&#123;"),
            _ if c.is_control() && !c.is_ascii_whitespace() => {}
            _ => html.push(c),
        }
    }
}

/// A script can put an element where the parser would ignore its tag. Another is then written in its place.
fn stand_in<'a>(name: &'a str, open: &[Open]) -> (&'a str, Option<&'static str>) {
    let parent = open.last().map_or("", |parent| parent.name);
    let display = match name {
        "td" | "th" if parent != "tr" => "table-cell",
        "tr" if !matches!(parent, "table" | "tbody" | "thead" | "tfoot") => "table-row",
        "tbody" | "thead" | "tfoot" | "caption" | "colgroup" if parent != "table" => "table-row-group",
        "form" if open.iter().rev().take(MAX_REACH).any(|outer| outer.name == "form") => "block",
        "head" | "body" if parent != "html" => "block",
        "html" if !open.is_empty() => "block",
        "xmp" | "plaintext" => return ("pre", None),
        _ => return (name, None),
    };
    ("div", Some(display))
}

/// Whether this start tag would end an element that it is inside.
fn would_close(name: &str, open: &[Open]) -> bool {
    let is_inside = |outer: &[&str], barriers: &[&str]| {
        for element in open.iter().rev().take(MAX_REACH) {
            if outer.contains(&element.name) {
                return true;
            }
            if element.is_shielded
                || barriers.contains(&element.name)
                || ["td", "th", "template", "foreignObject"].contains(&element.name)
            {
                break;
            }
        }
        false
    };
    const BLOCKS: [&str; 30] = [
        "address",
        "article",
        "aside",
        "blockquote",
        "center",
        "dd",
        "details",
        "dialog",
        "div",
        "dl",
        "dt",
        "fieldset",
        "figcaption",
        "figure",
        "footer",
        "form",
        "header",
        "hgroup",
        "hr",
        "li",
        "main",
        "menu",
        "nav",
        "ol",
        "p",
        "pre",
        "section",
        "summary",
        "table",
        "ul",
    ];
    match name {
        "a" | "button" | "nobr" => is_inside(&[name], &[]),
        "li" if is_inside(&["li"], &["ul", "ol", "menu"]) => true,
        "dd" | "dt" if is_inside(&["dd", "dt"], &["dl"]) => true,
        _ if is_heading(name) && open.last().is_some_and(|parent| is_heading(parent.name)) => true,
        _ => (is_heading(name) || BLOCKS.contains(&name)) && is_inside(&["p"], &["button"]),
    }
}

fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic()) && is_attribute_name(name)
}

fn is_attribute_name(name: &str) -> bool {
    !name.is_empty() && !name.contains(|c: char| c.is_whitespace() || c.is_control() || "\"'<>/=".contains(c))
}

fn is_active(name: &str, attributes: &[(String, String)]) -> bool {
    let is_pragma = || attributes.iter().any(|(name, _)| name.eq_ignore_ascii_case("http-equiv"));
    let is = |other: &&str| name.eq_ignore_ascii_case(other);
    ["script", "noscript", "base", "noembed", "noframes", "frameset"].iter().any(is)
        || (is(&"meta") && is_pragma())
}

fn runs_script(name: &str, value: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let scheme = value.chars().filter(|&c| c > ' ').take("javascript:".len()).map(|c| c.to_ascii_lowercase());
    let is_url = matches!(
        &*name,
        "href" | "xlink:href" | "src" | "data" | "action" | "formaction" | "to" | "from" | "values"
    );
    name.starts_with("on") || name == "srcdoc" || (is_url && scheme.eq("javascript:".chars()))
}

/// A forged list could have the parser read a stylesheet's text as markup, so the result is checked too.
pub(super) fn is_static(tree: &Tree) -> bool {
    tree.stored_subtree(NodeId::DOCUMENT).filter(|&node| tree.is_element(node)).all(|element| {
        let is_inert = |attribute: agentic_html_engine::Attribute| {
            !runs_script(attribute.name, attribute.value)
                && (attribute.name != "http-equiv" || tree.name(element) != "meta")
        };
        !matches!(tree.name(element), "script" | "base") && tree.attributes(element).all(is_inert)
    })
}
