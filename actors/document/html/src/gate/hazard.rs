//! What in a parsed element can run script or send the reader elsewhere.

use crate::patch::Fragment;
use crate::text::abridge;
use crate::{Attribute, Limits, Namespace, NodeId, Tree};

/// Each level of `<noscript>` is parsed again, so deeper ones count as hazards unread.
const MAX_NOSCRIPT_DEPTH: usize = 3;

pub(super) struct Hazard {
    pub element: NodeId,
    /// The attribute at fault, when it is not the whole element.
    pub attribute: Option<String>,
    pub what: String,
    pub identity: Identity,
}

/// Everything that decides what a hazard does. Equal ones are the same hazard, however they are spelt.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Identity {
    /// Empty where the code runs alike on any element.
    tag: (Namespace, String),
    attributes: Vec<(String, String)>,
    body: String,
    in_template: bool,
    noscript_depth: usize,
}

pub(super) fn hazards(tree: &Tree, nodes: impl Iterator<Item = NodeId>) -> Vec<Hazard> {
    let mut found = Vec::new();
    nodes.filter(|&id| tree.is_element(id)).for_each(|element| inspect(tree, element, 0, &mut found));
    found
}

fn inspect(tree: &Tree, element: NodeId, noscript_depth: usize, found: &mut Vec<Hazard>) {
    let (name, in_template) = (tree.name(element), tree.in_template(element));
    let tag = || (tree.namespace(element), name.to_owned());
    let owned = |attribute: Attribute| (attribute.name.to_owned(), attribute.value.to_owned());
    let text = || tree.stored_children(element).map(|child| tree.value(child)).collect::<String>();
    let whole = |what: String, body| {
        let mut attributes: Vec<_> = tree.attributes(element).map(owned).collect();
        // A frame may be restyled. A script's attributes are all its own business.
        attributes.retain(|(attribute, _)| name == "script" || !is_cosmetic(attribute));
        attributes.sort();
        let identity = Identity { tag: tag(), attributes, body, in_template, noscript_depth };
        Hazard { element, attribute: None, what, identity }
    };

    match name {
        "script" => found.push(whole("a <script>".to_owned(), text())),
        "iframe" | "frame" | "object" | "embed" | "applet" | "base" => {
            found.push(whole(format!("a <{name}> element"), String::new()));
        }
        "meta" if has_directive(tree, element, "refresh") => {
            found.push(whole("a refresh <meta>".to_owned(), String::new()))
        }
        "noscript" if tree.namespace(element) == Namespace::Html => {
            // Without scripting its text is markup, which can still redirect or embed.
            let inside = (noscript_depth < MAX_NOSCRIPT_DEPTH)
                .then(|| Fragment::parse(&text(), tree, tree.root(), Limits::default()));
            let Some(Ok(inside)) = inside else {
                return found.push(whole("a <noscript> too tangled to check".to_owned(), text()));
            };
            let first = found.len();
            for inner in inside.nodes().filter(|&id| inside.tree.is_element(id)) {
                inspect(&inside.tree, inner, noscript_depth + 1, found);
            }
            for hazard in &mut found[first..] {
                (hazard.element, hazard.attribute) = (element, None);
                hazard.identity.in_template |= in_template;
            }
        }
        _ => {}
    }

    for attribute in tree.attributes(element) {
        let Some((what, needs_tag)) = classify(name, attribute) else { continue };
        let tag = if needs_tag { tag() } else { Default::default() };
        let identity = Identity {
            tag,
            attributes: vec![owned(attribute)],
            body: String::new(),
            in_template,
            noscript_depth,
        };
        let what = format!("{what} `{}`", abridge(attribute.name, 40));
        found.push(Hazard { element, attribute: Some(attribute.name.to_owned()), what, identity });
    }
}

/// What makes an attribute a hazard, and whether that depends on the element that has it.
fn classify(tag: &str, Attribute { name, value }: Attribute) -> Option<(&'static str, bool)> {
    if let Some(event) = name.strip_prefix("on") {
        // A click is a click on any element, but `onload` on a <div> is inert until that becomes an <svg>.
        let by_the_reader =
            ["click", "dblclick", "mouse", "pointer", "touch", "key", "change", "input", "submit"];
        return Some(("the event handler", !by_the_reader.iter().any(|kind| event.starts_with(kind))));
    }
    match name {
        "srcdoc" => Some(("the inline document", true)),
        "attributeName" if value.trim_ascii().starts_with("on") => Some(("a handler animated through", true)),
        _ if is_evaluated(name, value) => Some(("the framework directive", false)),
        _ => has_script_url(tag, name, value).then_some(("a script URL in", true)),
    }
}

pub(super) fn has_directive(tree: &Tree, element: NodeId, directive: &str) -> bool {
    tree.name(element) == "meta"
        && tree
            .attribute(element, "http-equiv")
            .is_some_and(|value| value.trim_ascii().eq_ignore_ascii_case(directive))
}

fn is_cosmetic(attribute: &str) -> bool {
    matches!(
        attribute,
        "style" | "class" | "id" | "width" | "height" | "title" | "loading" | "frameborder" | "hidden"
    ) || attribute.starts_with("aria-")
}

/// Whether Alpine, Vue, Angular, htmx, Knockout, Datastar or hyperscript runs the value as code.
fn is_evaluated(name: &str, value: &str) -> bool {
    let plain = name.strip_prefix("data-").unwrap_or(name);
    let directive = plain.split([':', '.']).next().unwrap_or_default();
    match directive.split_once('-') {
        Some(("x", rest)) => {
            matches!(
                rest,
                "on" | "init" | "data" | "effect" | "bind" | "text" | "html" | "show" | "if" | "for"
            ) || matches!(
                rest,
                "model" | "modelable" | "id" | "intersect" | "trap" | "mask" | "resize" | "spread"
            )
        }
        // `data-v-…` only marks the scope of a component's styles.
        Some(("v", rest)) => plain == name && !matches!(rest, "cloak" | "pre" | "once" | "else"),
        Some(("ng", rest)) => !matches!(rest, "cloak" | "non-bindable"),
        Some(("hx", "vals" | "headers" | "request")) => value.trim_ascii_start().starts_with("js:"),
        Some(("hx", "trigger")) => value.contains('['),
        Some(("hx", rest)) => matches!(rest, "on" | "vars") || rest.starts_with("on-"),
        _ => {
            name.starts_with(['@', ':', '(', '[', '*'])
                || name.starts_with("data-on:")
                || matches!(name, "_" | "data-bind" | "data-on-click" | "data-on-load")
        }
    }
}

fn has_script_url(tag: &str, name: &str, value: &str) -> bool {
    if !value.contains(':') {
        return false;
    }
    let runs =
        |url: &str| is_script_url(url, matches!(tag, "a" | "area" | "use") || name.ends_with("action"));
    match name {
        "href" | "xlink:href" | "src" | "action" | "formaction" | "data" | "to" | "from" | "by" => {
            runs(value)
        }
        "values" | "srcset" | "ping" => value.split([';', ',']).any(runs),
        "title" | "alt" | "placeholder" | "label" | "content" | "style" => false,
        _ if name.starts_with("aria-") => false,
        // Any attribute may reach a link through the page's scripts, but "JavaScript: a history" is prose.
        _ => runs(value) && (!value.contains(": ") || value.contains(['(', '`', '=', '%'])),
    }
}

/// An SVG image runs its scripts only where it is opened as a document.
fn is_script_url(url: &str, is_opened: bool) -> bool {
    // A browser ignores controls and spaces before a URL, and tabs and line ends anywhere in it.
    let read = url.trim_start_matches(|c| c <= ' ').chars().filter(|c| !matches!(c, '\t' | '\n' | '\r'));
    let start: String = read.take_while(|&c| c != ',' && c != ';').map(|c| c.to_ascii_lowercase()).collect();
    match start.split_once(':') {
        Some(("javascript" | "vbscript" | "livescript", _)) => true,
        Some(("data", media)) if media.contains("svg") => is_opened,
        Some(("data", media)) => ["html", "/xml", "+xml", "script"].iter().any(|kind| media.contains(kind)),
        _ => false,
    }
}
