//! Warns of the copies that an edit leaves stale: in Outlook's markup, a `srcset`, the title or a `<meta>`.
//!
//! This runs after every patch, so it never walks the page. It reads the head, and searches the source's bytes.

use std::ops::Range;

use memchr::memmem;

use super::references::Decoded;
use crate::request::Patch;
use crate::text::{abridge, collapse, holds_code};
use crate::tree_edit::{Effect, TreeEdit};
use crate::{NodeId, NodeKind, Tree};

const ADDRESSES: [&str; 4] = ["href", "src", "background", "poster"];
/// A change to more nodes than this is a rewrite, of which only the start is followed.
const MAX_NODES: usize = 64;
const MAX_LOSSES: usize = 256;
/// Shorter words are everywhere, and longer ones are nobody's twin.
const LOSS_LEN: Range<usize> = 3..2048;
const MAX_SEARCHED_BYTES: usize = 256 << 10;
const MAX_WARNINGS: usize = 20;

/// Words or an address that a patch took away.
struct Loss {
    patch: usize,
    text: String,
    is_address: bool,
}

/// A place in the new page that may repeat them.
struct Twin {
    what: String,
    offset: usize,
    words: String,
    addresses: String,
}

pub(super) fn stale(old: &Tree, new: &Tree, changes: &[TreeEdit], patches: &[Patch]) -> Vec<String> {
    let changes = changes.iter().filter(|change| patches[change.patch].rule.is_none()).take(MAX_LOSSES);
    let losses: Vec<Loss> = changes.flat_map(|change| losses(old, change)).take(MAX_LOSSES).collect();
    if losses.is_empty() {
        return Vec::new();
    }
    let srcsets = losses.iter().any(|loss| loss.is_address).then(|| srcsets(new.source()));
    let mut room = MAX_SEARCHED_BYTES;
    let twins = in_head(new).chain(conditional_comments(new.source())).chain(srcsets.into_iter().flatten());
    let twins = twins.take_while(|twin| {
        room = room.saturating_sub(1 + twin.words.len() + twin.addresses.len());
        room > 0
    });
    let warn =
        |twin: Twin| {
            let mut held: Vec<&Loss> = losses.iter().filter(|loss| loss.is_in(&twin)).collect();
            held.dedup_by_key(|loss| loss.patch);
            held.into_iter().map(move |loss| format!(
            "{} leaves `{}` in {}, at line {} of the result; change it there too if the two should agree",
            patches[loss.patch].label(loss.patch),
            abridge(&loss.text, 80),
            twin.what,
            new.line_of(twin.offset),
        ))
        };
    twins.flat_map(warn).take(MAX_WARNINGS).collect()
}

impl Loss {
    fn is_in(&self, twin: &Twin) -> bool {
        let text = if self.is_address { &twin.addresses } else { &twin.words };
        let goes_on =
            |c: char| c.is_alphanumeric() && c < '\u{2e80}' || self.is_address && "-_.%".contains(c);
        let runs_into = |c: char| goes_on(c) || self.is_address && c == '/';
        text.len() >= self.text.len()
            && text.match_indices(&self.text).any(|(at, found)| {
                !text[..at].ends_with(goes_on) && !text[at + found.len()..].starts_with(runs_into)
            })
    }
}

fn losses(old: &Tree, change: &TreeEdit) -> Vec<Loss> {
    let held = || change.nodes.clone().take(MAX_NODES).filter_map(|index| old.node_at(index));
    let mut lost: Vec<(String, bool)> = Vec::new();
    match &change.effect {
        Effect::Attribute { name, value } => {
            let was = old.attribute(change.anchor, name).filter(|&was| Some(was) != value.as_deref());
            if ADDRESSES.contains(&name.as_str()) || name == "content" {
                lost.extend(was.map(|was| (collapse(was), name != "content")));
            }
            if name == "src" && was.is_some() {
                lost.extend(alternatives(old, change.anchor).map(|srcset| (collapse(srcset), true)));
            }
        }
        Effect::Delete => lost.extend(held().flat_map(|id| contents(old, id))),
        Effect::Write(fragment) => {
            lost.extend(held().flat_map(|id| contents(old, id)));
            // Words within a text node: the title has the brand's name, and not the sentence around it.
            if change.nodes.len() == 1 && !lost.is_empty() && change.anchor == change.parent {
                let cuts =
                    change.rewrites(old.source()).take(1).filter(|(_, range, _)| range.len() < LOSS_LEN.end);
                lost.extend(cuts.map(|(_, range, _)| (collapse(&old.source()[range.clone()]), false)));
            }
            if !lost.is_empty() {
                let nodes = fragment.nodes().take(4 * MAX_NODES);
                let kept: Vec<_> = nodes.flat_map(|id| contents(&fragment.tree, id)).collect();
                lost.retain(|was| !kept.contains(was));
            }
        }
        Effect::Lift | Effect::Carry(_) | Effect::Reword => {}
    }
    let lost = lost.into_iter().filter(|(text, _)| LOSS_LEN.contains(&text.len()));
    lost.map(|(text, is_address)| Loss { patch: change.patch, text, is_address }).collect()
}

/// A node's own words and addresses, each with whether it is an address.
fn contents(tree: &Tree, id: NodeId) -> impl Iterator<Item = (String, bool)> {
    let is_shown = tree.kind(id) == NodeKind::Text && !holds_code(tree, tree.node(id).parent);
    let words = is_shown.then(|| (tree.value(id), false));
    let addresses = tree.attributes(id).filter(|attribute| ADDRESSES.contains(&attribute.name));
    let all = words.into_iter().chain(addresses.map(|attribute| (attribute.value, true)));
    all.filter(|(text, _)| text.len() < LOSS_LEN.end).map(|(text, is_address)| (collapse(text), is_address))
}

/// The `srcset`s that a browser prefers to an image's `src`, whatever files they name.
fn alternatives(tree: &Tree, image: NodeId) -> impl Iterator<Item = &str> {
    let picture = tree.parent_element(image).filter(|&id| tree.html_name(id) == "picture");
    let elements = tree.subtree(picture.unwrap_or(image)).take(MAX_NODES);
    elements.filter_map(|id| tree.attribute(id, "srcset"))
}

fn in_head(tree: &Tree) -> impl Iterator<Item = Twin> {
    let head = tree.child_elements(tree.root()).take(1).flat_map(|head| tree.child_elements(head));
    head.filter_map(|id| {
        let (what, text) = match tree.html_name(id) {
            "title" => ("the <title>".to_owned(), tree.value(tree.children(id).next()?)),
            "meta" => {
                let name = ["name", "property", "itemprop"].iter().find_map(|key| tree.attribute(id, key));
                let name = name.filter(|name| !matches!(*name, "viewport" | "robots" | "generator"))?;
                (format!("the <meta> `{}`", abridge(name, 40)), tree.attribute(id, "content")?)
            }
            _ => return None,
        };
        Some(Twin { what, offset: tree.span(id).start, words: collapse(text), addresses: text.to_owned() })
    })
}

fn conditional_comments(source: &str) -> impl Iterator<Item = Twin> {
    enclosed(source, "<!--[if", |_| "-->").map(|(offset, markup)| {
        let texts: Vec<_> = markup.split('<').filter_map(|part| Some(part.split_once('>')?.1)).collect();
        let (words, addresses) = (collapse(&Decoded::new(&texts.join(" ")).text), Decoded::new(markup).text);
        Twin { what: "an Outlook conditional comment".to_owned(), offset, words, addresses }
    })
}

fn srcsets(source: &str) -> impl Iterator<Item = Twin> {
    let closer = |value: &str| ["\"", "'"].into_iter().find(|quote| value.starts_with(quote)).unwrap_or(">");
    enclosed(source, "srcset=", closer).map(|(offset, value)| {
        let addresses = collapse(&Decoded::new(value).text);
        Twin { what: "a `srcset`".to_owned(), offset, words: String::new(), addresses }
    })
}

/// What follows each opener, up to the closer that suits it, with the opener's offset.
fn enclosed<'a>(
    source: &'a str,
    opener: &'static str,
    closer: impl Fn(&str) -> &'static str,
) -> impl Iterator<Item = (usize, &'a str)> {
    memmem::find_iter(source.as_bytes(), opener).map_while(move |offset| {
        let rest = &source[offset + opener.len()..];
        let length = 1 + memmem::find(rest.as_bytes().get(1..)?, closer(rest).as_bytes())?;
        Some((offset, &rest[..length]))
    })
}
