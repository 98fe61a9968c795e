//! What planning any patch needs: the page, the batch's limits, and new markup as the page would hold it.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};

use super::budget::Budget;
use super::spelling::LineEnds;
use crate::request::Refusal;
use crate::tree_edit::Fragment;
use crate::{Document, Limits, NodeId, NodeKind, ParseError, Tree, encoding, names};

pub(super) struct Planner<'a> {
    pub page: &'a Document,
    pub tree: &'a Tree,
    pub line_ends: LineEnds<'a>,
    pub budget: Budget,
    /// The elements of `tree` by serial number, for a page that a browser reads in another order.
    pub by_serial: OnceCell<Vec<NodeId>>,
    /// The batch's fragments share one limit, as they are all held at once.
    nodes_left: Cell<usize>,
}

impl<'a> Planner<'a> {
    pub(super) fn new(page: &'a Document) -> Self {
        let (tree, limits) = (page.written(), page.limits());
        Self {
            page,
            tree,
            line_ends: LineEnds::of(tree.source()),
            budget: Budget::new(limits),
            by_serial: OnceCell::new(),
            nodes_left: Cell::new(limits.max_nodes),
        }
    }

    /// Parses new markup as the content of `parent`.
    pub(super) fn fragment(&self, markup: &str, parent: NodeId) -> Result<Box<Fragment>, Refusal> {
        let limits = self.page.limits();
        let fragment =
            Fragment::parse(markup, self.tree, parent, Limits { max_nodes: self.nodes_left.get(), ..limits });
        let fragment = fragment.map_err(|error| {
            let why = match error {
                ParseError::TooManyNodes { .. } => "it makes too many nodes".to_owned(),
                error => error.to_string(),
            };
            Refusal::cannot_apply(format!("`content` cannot be parsed: {why}; send less, properly nested"))
        })?;
        self.nodes_left.update(|left| left.saturating_sub(fragment.nodes().count()));
        Ok(Box::new(fragment))
    }

    /// Markup for the inside of `parent`, with the file's line ends and only characters that it can hold.
    pub(super) fn spell(&self, markup: &str, parent: NodeId) -> Result<String, Refusal> {
        let markup = self.line_ends.apply(markup);
        let spelt = encoding::with_references(&markup, |c| self.page.can_encode(c));
        if let Cow::Owned(_) = spelt {
            self.check_references(&markup, parent)?;
        }
        Ok(spelt.into_owned())
    }

    /// Refuses a character that needs a reference where references are not decoded.
    fn check_references(&self, markup: &str, parent: NodeId) -> Result<(), Refusal> {
        let fragment = self.fragment(markup, parent)?;
        let tree = &fragment.tree;
        for text in fragment.nodes().filter(|&id| tree.kind(id) == NodeKind::Text) {
            let holder = tree.node(text).parent;
            let holder =
                if holder == fragment.top { self.tree.html_name(parent) } else { tree.html_name(holder) };
            // The content of a `<noscript>` is markup again wherever it is shown.
            if names::is_raw_text(holder)
                && holder != "noscript"
                && let Some(c) = tree.value(text).chars().find(|&c| !self.page.can_encode(c))
            {
                return Err(Refusal::cannot_apply(format!(
                    "the page's encoding, {}, has no `{c}`, and <{holder}> does not decode character references; \
                     write an escape, as `\\{:06X}` in CSS",
                    self.page.encoding(),
                    u32::from(c),
                )));
            }
        }
        Ok(())
    }
}
