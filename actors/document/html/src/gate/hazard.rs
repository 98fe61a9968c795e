//! What in a parsed element can run script or send the reader elsewhere.

use super::comments;
use super::spellings::{has_script_url, is_evaluated};
use crate::text::abridge;
use crate::tree_edit::Fragment;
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
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Identity {
    /// Empty where the code runs alike on any element.
    tag: (Namespace, String),
    attributes: Vec<(String, String)>,
    body: String,
    in_template: bool,
    noscript_depth: usize,
}

impl Identity {
    /// The same with no `sandbox`, which can only take powers away.
    pub(super) fn unconfined(&self) -> Self {
        let mut identity = self.clone();
        identity.attributes.retain(|(name, _)| name != "sandbox");
        identity
    }
}

pub(super) fn hazards(tree: &Tree, nodes: impl Iterator<Item = NodeId>) -> Vec<Hazard> {
    let mut found = Vec::new();
    for id in nodes {
        if tree.is_element(id) {
            inspect(tree, id, 0, &mut found);
        } else if tree.is_conditional_comment(id) {
            inspect_comment(tree, id, &mut found);
        }
    }
    found
}

/// Outlook and old browsers read a conditional comment as markup.
fn inspect_comment(tree: &Tree, comment: NodeId, found: &mut Vec<Hazard>) {
    for (tag, rest) in comments::tags_in(tree.value(comment)) {
        let attributes = || tag.attributes.iter().map(|(name, value)| Attribute { name, value });
        let is_refresh = attributes()
            .any(|it| it.name == "http-equiv" && it.value.trim_ascii().eq_ignore_ascii_case("refresh"));
        let is_code = is_refresh || matches!(&*tag.name, "script" | "param") || is_embedding(&tag.name);
        let suspects = attributes().filter(|&attribute| is_code || classify(&tag.name, attribute).is_some());
        let attributes: Vec<_> = suspects.map(|it| (it.name.to_owned(), it.value.to_owned())).collect();
        if is_code || !attributes.is_empty() {
            let what = format!("code in a conditional comment's <{}>", abridge(&tag.name, 40));
            // No element has this name, so code in a comment never excuses code outside one.
            let tag = (Namespace::Html, format!("!{}", tag.name));
            let identity =
                Identity { tag, attributes, body: rest.to_owned(), in_template: false, noscript_depth: 0 };
            found.push(Hazard { element: comment, attribute: None, what, identity });
        }
    }
}

fn is_embedding(name: &str) -> bool {
    matches!(name, "iframe" | "frame" | "object" | "embed" | "applet" | "fencedframe" | "base")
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
        _ if is_embedding(name) => {
            found.push(whole(format!("the element <{name}>"), String::new()));
        }
        "param" if tree.name(tree.node(element).parent) == "object" => {
            found.push(whole("an <object>'s <param>".to_owned(), String::new()));
        }
        "meta" if has_directive(tree, element, "refresh") => {
            found.push(whole("a refresh <meta>".to_owned(), String::new()));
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

    let mut suspects = tree
        .attributes(element)
        .filter_map(|attribute| Some((attribute, classify(name, attribute)?)))
        .peekable();
    if suspects.peek().is_none() {
        return;
    }
    // In `<p {% if online %}>` the words of the condition are attributes too, though none can hold code.
    let has_logic = tree.attributes(element).any(|attribute| attribute.name.starts_with('{'));
    // What an animation's value does depends on the attribute that it animates.
    let animated = abridge(tree.attribute(element, "attributeName").unwrap_or_default(), 40);
    for (attribute, (what, needs_tag)) in
        suspects.filter(|(attribute, _)| !(has_logic && matches!(attribute.value, "" | "=")))
    {
        let (tag, body) = if needs_tag { (tag(), animated.clone()) } else { Default::default() };
        let identity =
            Identity { tag, attributes: vec![owned(attribute)], body, in_template, noscript_depth };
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
    ) || attribute == "allowfullscreen"
        || attribute.starts_with("aria-")
}
