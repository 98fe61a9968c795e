//! Finds the tags that made a tree of nodes, from its shape, attributes and text alone.
//!
//! From the leaves up, each node gets a score for each tag that it fits, and the fragments that fit a
//! run of siblings claim them. From the root down, each node's tag then says what its children are, and
//! the claims fill its holes. A node's tag is certain only if no other explains the page as well.

mod index;
mod likeness;
mod pattern;

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

pub(crate) use self::index::Index;
use self::likeness::likeness;
pub(crate) use self::likeness::{is_alike, name_key};
pub(crate) use self::pattern::{Item, Pattern, Reading};
use self::pattern::{STRAY_NODE, Score};
use crate::outline::{Part, Role, Tag, Value};
use crate::project::TagId;
use crate::spelling::essence;

/// The least evidence for a fragment, and for a tag whose surroundings say nothing.
const FRAGMENT_EVIDENCE: Score = 5;
const LONE_EVIDENCE: Score = 24;
/// A tag that fits in its place loses no more than this to a fragment that fits better.
const OUTBID: Score = -4;
const MAX_GUESSES: usize = 8;
/// In cells of alignment tables, for one and for all of a page's.
pub(crate) const MAX_TABLE: usize = 1 << 22;
pub(crate) const MAX_WORK: usize = 1 << 27;

/// An element, or a use of a component. Its children come after it in the list.
#[derive(Default)]
pub(crate) struct Node<'a> {
    /// As [`name_key`] gives them.
    pub names: Vec<String>,
    pub is_component: bool,
    pub classes: Vec<&'a str>,
    /// A value is `None` if it is not text.
    pub attributes: Vec<(&'a str, Option<&'a str>)>,
    pub items: Vec<Item>,
    pub known: Known,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Known {
    #[default]
    Nothing,
    File(usize),
    Tag(TagId),
    /// It comes from none of these files.
    Foreign,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Verdict {
    pub tags: Vec<TagId>,
    is_certain: bool,
    /// The files and offsets of expressions that may have made it.
    pub holes: Vec<(usize, usize)>,
}

impl<'a> Node<'a> {
    pub(crate) fn new(
        names: Vec<String>,
        attributes: impl Iterator<Item = (&'a str, Option<&'a str>)>,
    ) -> Self {
        let mut node = Self { names, ..Self::default() };
        // Compilers add marks to scope their styles.
        let is_scope = |name: &str| {
            ["svelte-", "astro-", "data-v-", "data-astro-cid"].iter().any(|start| name.starts_with(start))
        };
        for (name, value) in attributes.take(256) {
            match name {
                "class" => node.classes.extend(
                    value
                        .unwrap_or_default()
                        .split_ascii_whitespace()
                        .take(256)
                        .filter(|class| !is_scope(class)),
                ),
                _ if name == "style" || is_scope(name) => {}
                _ => node.attributes.push((name, value)),
            }
        }
        node
    }

    pub(crate) fn push_text(&mut self, text: &str) {
        self.items.extend(essence(text).map(|(_, c)| Item::Letter(c)));
    }

    /// Each with its place among the items.
    fn children(&self) -> impl Iterator<Item = (usize, usize)> {
        self.items
            .iter()
            .enumerate()
            .filter_map(|(at, item)| if let Item::Node(node) = *item { Some((at, node)) } else { None })
    }
}

impl Verdict {
    pub(crate) fn certain(&self) -> Option<TagId> {
        self.tags.first().copied().filter(|_| self.is_certain)
    }

    fn of(tag: TagId) -> Self {
        Self { tags: vec![tag], is_certain: true, holes: Vec::new() }
    }
}

/// `work` is what may still be spent. If it runs out, nothing that was not known is certain.
pub(crate) fn solve(index: &Index, nodes: &[Node], work: &Cell<usize>) -> Vec<Verdict> {
    let mut solver = Solver {
        index,
        nodes,
        work,
        fits: vec![Vec::new(); nodes.len()],
        claims: vec![Default::default(); nodes.len()],
    };
    for node in (0..nodes.len()).rev() {
        solver.claim_children(node);
        solver.fits[node] = solver.fits_of(node);
    }
    let mut verdicts = vec![Verdict::default(); nodes.len()];
    let mut parents = vec![None; nodes.len()];
    for (at, node) in nodes.iter().enumerate() {
        verdicts[at].is_certain &= work.get() > 0;
        if let Known::Tag(tag) = node.known {
            verdicts[at] = Verdict::of(tag);
        }
        let around = std::iter::successors(Some(at), |&inner| parents[inner]);
        let is_in_use = |file| {
            around.clone().any(|outer: usize| verdicts[outer].certain().is_some_and(|tag| tag.file == file))
        };
        for (child, verdict) in solver.judge_children(node, &verdicts[at], is_in_use) {
            (verdicts[child], parents[child]) = (verdict, Some(at));
        }
    }
    verdicts
}

struct Solver<'a> {
    index: &'a Index<'a>,
    nodes: &'a [Node<'a>],
    work: &'a Cell<usize>,
    /// For each node, the tags that it fits, in order.
    fits: Vec<Vec<(TagId, Score)>>,
    /// For each node, what fragments take it for, and how well that fits.
    claims: Vec<(Verdict, Score)>,
}

/// One fragment's reading of a node.
struct Claim {
    node: usize,
    tag: TagId,
    fit: Score,
    /// For the whole fragment.
    evidence: Score,
    is_sole_reading: bool,
}

impl Solver<'_> {
    fn spend(&self, work: usize) -> bool {
        self.work.set(self.work.get().saturating_sub(work.min(MAX_TABLE)));
        work <= MAX_TABLE && self.work.get() > 0
    }

    fn fit(&self, node: usize, tag: TagId) -> Option<Score> {
        let fits = &self.fits[node];
        fits.binary_search_by_key(&tag, |&(tag, _)| tag).ok().map(|found| fits[found].1)
    }

    /// A hole explains a child as well as its claim does, so a tag counts for what it explains beyond that.
    fn gain(&self, file: usize) -> impl Fn(usize, usize) -> Option<Score> {
        move |node, tag| {
            let fit = self.fit(node, TagId { file, tag })?;
            Some((fit - self.claims[node].1).max(fit.min(OUTBID)))
        }
    }

    fn fits_of(&self, at: usize) -> Vec<(TagId, Score)> {
        let node = &self.nodes[at];
        let mut candidates = match node.known {
            Known::Foreign => Vec::new(),
            Known::Tag(tag) => vec![tag],
            Known::Nothing | Known::File(_) => self.index.candidates(node),
        };
        candidates.retain(|tag| {
            self.index.has(tag.file) && !matches!(node.known, Known::File(file) if file != tag.file)
        });
        self.spend(candidates.len());
        let scored = |id| match node.known {
            Known::Tag(_) => Some((id, self.score(node, id).unwrap_or(0).max(0) + LONE_EVIDENCE)),
            _ => Some((id, self.score(node, id)?)),
        };
        candidates.into_iter().filter_map(scored).collect()
    }

    fn score(&self, node: &Node, id: TagId) -> Option<Score> {
        let tag = self.index.files.tag(id);
        let by_name = match (tag.role, node.is_component) {
            (Role::Component, false) if !tag.name.contains('-') => return None,
            // A template may call a component by a name that the page does not know.
            (Role::Component, true) if !node.names.contains(&name_key(&tag.name)) => STRAY_NODE - 1,
            (Role::Generator, _) if tag.name == "pre" => 2,
            (Role::Generator | Role::Implied, _) => 1,
            _ => 0,
        };
        let alike = likeness(tag, node)?;
        // Most tags that get this far have only their name in common with the node.
        let mut required = tag
            .parts
            .iter()
            .filter_map(|part| if let Part::Tag(tag) = *part { Some(TagId { tag, ..id }) } else { None })
            .peekable();
        let is_there = |tag| node.children().any(|(_, child)| self.fit(child, tag).is_some());
        if alike <= 0 && required.peek().is_some() && !required.take(MAX_GUESSES).any(is_there) {
            return None;
        }
        let pattern = self.index.tag_pattern(id);
        let content =
            self.spend(pattern.work(&node.items)).then(|| pattern.score(&node.items, &self.gain(id.file)))?;
        // A script may have filled it.
        let content = if tag.parts.is_empty() && alike > 0 { content.max(STRAY_NODE) } else { content };
        // Scripts and tools rewrite the head.
        Some(by_name + alike + if tag.name == "head" { content.max(0) } else { content })
    }

    fn claim_children(&mut self, parent: usize) {
        let node = &self.nodes[parent];
        let promising = node.children().flat_map(|(_, child)| &self.fits[child]).filter(|(_, fit)| *fit > 2);
        let fragments: BTreeSet<_> =
            promising.filter_map(|&(tag, _)| Some((tag.file, self.index.fragment_of(tag)?))).collect();
        let mut claims = BTreeMap::<usize, Vec<Claim>>::new();
        for (file, fragment) in fragments {
            for claim in self.claims_of(node, file, fragment) {
                claims.entry(claim.node).or_default().push(claim);
            }
        }
        for (child, claims) in claims {
            self.claims[child] = settle(&claims);
        }
    }

    /// What a fragment takes a node's children for, if it fits among them.
    fn claims_of(&self, node: &Node, file: usize, fragment: usize) -> Vec<Claim> {
        let pattern = self.index.fragment_pattern(file, fragment);
        let fit = |node, tag| self.fit(node, TagId { file, tag });
        if !self.spend(pattern.work(&node.items)) || pattern.score(&node.items, &fit) < FRAGMENT_EVIDENCE {
            return Vec::new();
        }
        let (_, readings) = pattern.readings(&node.items, &fit);
        let (mut claims, mut evidence) = (Vec::new(), self.index.title_evidence(file));
        for (at, node) in node.children() {
            let (mut best, is_sole_reading) = (0, readings[at].len() == 1);
            for &reading in &readings[at] {
                if let Reading::Tag(tag) = reading
                    && let Some(fit) = fit(node, tag).filter(|&fit| fit > STRAY_NODE / 2)
                {
                    best = best.max(fit);
                    claims.push(Claim { node, tag: TagId { file, tag }, fit, evidence: 0, is_sole_reading });
                }
            }
            evidence = evidence.saturating_add(best);
        }
        claims.into_iter().map(|claim| Claim { evidence, ..claim }).collect()
    }

    fn judge_children(
        &self,
        node: &Node,
        parent: &Verdict,
        is_in_use: impl Fn(usize) -> bool,
    ) -> Vec<(usize, Verdict)> {
        let align = |&tag: &TagId| {
            let pattern = self.index.has(tag.file).then(|| self.index.tag_pattern(tag))?;
            let is_worthwhile = node.children().next().is_some() && self.spend(pattern.work(&node.items));
            is_worthwhile.then(|| (tag.file, pattern.readings(&node.items, &self.gain(tag.file)).1))
        };
        let alignments: Vec<_> = parent.tags.iter().filter_map(align).collect();
        let judge = |(at, child): (usize, usize)| {
            let (mut verdict, mut is_open) =
                (Verdict::default(), !parent.is_certain || alignments.is_empty());
            for &(file, ref readings) in &alignments {
                for &reading in &readings[at] {
                    match reading {
                        Reading::Tag(tag) => verdict.tags.push(TagId { file, tag }),
                        Reading::Hole(offset) => verdict.holes.push((file, offset)),
                        _ => {}
                    }
                    is_open |= !matches!(reading, Reading::Tag(_));
                }
            }
            verdict.is_certain = true;
            if is_open {
                let (claim, _) = &self.claims[child];
                let is_unexplained = verdict.tags.is_empty() && claim.tags.is_empty();
                let other = if is_unexplained { &self.lone_tags(child, &is_in_use) } else { claim };
                verdict.tags.extend(&other.tags);
                verdict.is_certain = other.is_certain;
            }
            verdict.tags.sort_unstable();
            verdict.tags.dedup();
            verdict.is_certain &= verdict.tags.len() == 1;
            verdict.tags.truncate(MAX_GUESSES);
            (child, verdict)
        };
        node.children().map(judge).collect()
    }

    /// Out of its place, a tag is believed only if its file is known to have made what is around the node.
    fn lone_tags(&self, node: usize, is_in_use: impl Fn(usize) -> bool) -> Verdict {
        let best = self.fits[node].iter().map(|&(_, fit)| fit).max().unwrap_or(0).max(0);
        let tags: Vec<_> =
            self.fits[node].iter().filter(|&&(_, fit)| fit == best).map(|&(tag, _)| tag).collect();
        // A code block in any Markdown file would fit any `div`.
        let is_generator = |&tag: &TagId| self.index.files.tag(tag).role == Role::Generator;
        if best < FRAGMENT_EVIDENCE && (tags.len() > 1 || tags.iter().any(is_generator)) {
            return Verdict::default();
        }
        // Where an app is mounted, an id is all there is to go by.
        let is_mount =
            |tag: &Tag| tag.parts.is_empty() && matches!(tag.attribute("id"), Some(Value::Fixed(_)));
        let is_believed = |tag: TagId| {
            is_mount(self.index.files.tag(tag)) || (best >= LONE_EVIDENCE && is_in_use(tag.file))
        };
        Verdict { is_certain: matches!(tags[..], [tag] if is_believed(tag)), tags, holes: Vec::new() }
    }
}

/// A fragment beats another only by explaining more. What it gets wrong is no guide, since a tool may have
/// changed what the true one made.
fn settle(claims: &[Claim]) -> (Verdict, Score) {
    let Some(best) = claims.iter().max_by_key(|claim| (claim.evidence, claim.fit)) else {
        return Default::default();
    };
    let is_rival =
        |claim: &&Claim| best.evidence - claim.evidence < FRAGMENT_EVIDENCE || claim.fit > best.fit;
    let tags: Vec<_> = claims.iter().filter(is_rival).map(|claim| claim.tag).collect();
    let is_certain = tags.len() == 1 && best.is_sole_reading;
    (Verdict { tags, is_certain, holes: Vec::new() }, best.fit.max(0))
}
