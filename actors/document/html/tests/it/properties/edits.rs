//! Random patches: those that a page's author might make, and those that nobody should.

use agentic_html_engine::{Action, Document, Namespace, NodeId, NodeKind, Patch, Position, Tree};
use rand::prelude::*;

const POSITIONS: [Position; 4] = [Position::Before, Position::After, Position::Prepend, Position::Append];
const VOID: &str = "area base br col embed hr img input link meta param source track wbr";
const RAW_TEXT: &str = "script style noscript iframe";
const CODE: &str = "script iframe object embed base";
const TABLE_PARTS: &str = "table thead tbody tfoot tr colgroup";

fn is_one_of(tree: &Tree, id: NodeId, names: &str) -> bool {
    names.split(' ').any(|name| name == tree.name(id))
}

/// A valid edit that adds no code, or None if the action makes no sense for the element.
pub(super) fn harmless(page: &Document, target: NodeId, action: Action, rng: &mut StdRng) -> Option<Patch> {
    let tree = page.tree();
    let parent = tree.parent(target)?;
    let is_frame = is_one_of(tree, target, "html head body");
    let is_code = is_one_of(tree, target, CODE) || tree.attribute(target, "http-equiv").is_some();
    let takes_content = !is_one_of(tree, target, VOID) && !is_one_of(tree, target, "script iframe");
    let mut patch = Patch::new(page.selector(target), action);
    match action {
        Action::Delete if !is_frame => {}
        Action::Replace if !is_frame => patch.content = Some(markup_for(tree, parent, rng)),
        Action::InsertBefore | Action::InsertAfter => patch.content = Some(markup_for(tree, parent, rng)),
        Action::Prepend | Action::Append if takes_content => {
            patch.content = Some(markup_for(tree, target, rng));
        }
        Action::SetText
            if takes_content && !is_frame && !is_one_of(tree, target, &[RAW_TEXT, TABLE_PARTS].join(" ")) =>
        {
            patch.content =
                Some(["New <words> & more", "Größe 日本", "\ntwo\nlines"].choose(rng)?.to_string());
        }
        Action::ReplaceText => {
            (patch.old_content, patch.content) = (Some(lone_word(tree, target, rng)?), Some("ré-x".into()));
        }
        Action::ModifyStyle if !is_code => patch.content = Some("outline-offset: 7px".into()),
        Action::SetAttribute if !is_code => {
            patch.name = Some(["title", "class", "data-note"].choose(rng)?.to_string());
            patch.content = Some(["fresh", "a \"b\" & 'c'"].choose(rng)?.to_string());
        }
        Action::RemoveAttribute if !is_code => {
            patch.name = Some(tree.attributes(target).choose(rng)?.name.into());
        }
        Action::Move if !is_frame => {
            // Past a sibling that reads differently, so that the page does change.
            let differs = |&id: &NodeId| tree.outer_source(id) != tree.outer_source(target);
            let sibling = tree.child_elements(parent).filter(differs).choose(rng)?;
            patch.destination = Some(page.selector(sibling));
            patch.position = Some(if sibling < target { Position::Before } else { Position::After });
        }
        _ => return None,
    }
    Some(patch)
}

/// Any action at any element, with markup that may not belong there.
pub(super) fn reckless(page: &Document, elements: &[NodeId], rng: &mut StdRng) -> Option<Patch> {
    const MARKUP: &str = "x|\ny| |<!--c-->|<div>d</div>|<p>p</p>|<b>b</b>|<a>a</a>|<li>l</li>|<td>t</td>|<hr>|\
        <tr><td></td></tr>|<style>s</style>|<svg><g/></svg>|<option>o</option>|<form></form>|<|&am|p;|</p>|<i>|<p>";
    let (target, action) = (*elements.choose(rng)?, *Action::ALL.choose(rng)?);
    let mut patch = Patch::new(page.selector(target), action);
    match action {
        Action::Move => {
            patch.destination = Some(page.selector(*elements.choose(rng)?));
            patch.position = POSITIONS.choose(rng).copied();
        }
        Action::ModifyStyle | Action::SetAttribute | Action::RemoveAttribute | Action::ReplaceText => {
            return harmless(page, target, action, rng);
        }
        _ => patch.content = Some(MARKUP.split('|').choose(rng)?.into()),
    }
    Some(patch)
}

/// Something that `parent` may hold.
fn markup_for(tree: &Tree, parent: NodeId, rng: &mut StdRng) -> String {
    let choices: &[&str] = match (tree.namespace(parent), tree.name(parent)) {
        (Namespace::Svg, _) => &["<g><circle r='2'/></g>", "<!--new-->"],
        (Namespace::MathMl, _) => &["<mspace width='2px'></mspace>", "<!--new-->"],
        (_, "" | "html") => &["<!--new-->"],
        (_, "head") => &["<meta name=new content=a>", "\n<style>.new{}</style>", "<!--new-->"],
        (_, "style" | "title" | "textarea" | "option" | "noscript") => &[" new "],
        (_, "table") => &["<tbody><tr><td>new</td></tr></tbody>", "<!--new-->"],
        (_, "thead" | "tbody" | "tfoot") => &["\n<tr><td>new</td></tr>", "<!--new-->"],
        (_, "tr") => &["<td>new</td>", "<!--new-->"],
        (_, "colgroup") => &["<col span=7>"],
        (_, "select" | "optgroup") => &["<option>new</option>"],
        (_, "ul" | "ol") => &["\n<li>new</li>", "<!--new-->"],
        (_, "body" | "div" | "section" | "td") => {
            &["<p>A <em>new</em> one</p>\n", "new &amp; text", "<hr class=new>"]
        }
        _ => &["<span lang=de>größer</span>", "new text", "<!--new-->"],
    };
    choices.choose(rng).unwrap().to_string()
}

/// A word of the element's own text that occurs once in its source and once in all its text.
fn lone_word(tree: &Tree, element: NodeId, rng: &mut StdRng) -> Option<String> {
    let texts = |nodes: Vec<NodeId>| {
        nodes.into_iter().filter(|&id| tree.kind(id) == NodeKind::Text).map(|id| tree.value(id))
    };
    let own = texts(tree.children(element).collect()).filter(|_| tree.name(element) != "script");
    let word = own
        .flat_map(|text| text.split(|c: char| !c.is_alphabetic()))
        .filter(|word| word.len() > 2)
        .choose(rng)?;
    let in_text: usize =
        texts(tree.stored_subtree(element).collect()).map(|text| text.matches(word).count()).sum();
    let in_source = tree.source()[tree.inner_span(element)].matches(word).count();
    (in_text == 1 && in_source == 1).then(|| word.to_owned())
}
