//! Shows the tree to the `selectors` crate as a browser would have it.

use html5ever::{LocalName, local_name};
use selectors::attr::{AttrSelectorOperation, CaseSensitivity, NamespaceConstraint};
use selectors::bloom::BloomFilter;
use selectors::context::{
    MatchingContext, MatchingForInvalidation, MatchingMode, NeedsSelectorFlags, QuirksMode, SelectorCaches,
};
use selectors::matching::{ElementSelectorFlags, matches_selector_list};
use selectors::{Element, OpaqueElement};

use super::grammar::{Css, Name, PseudoClass, PseudoElement, SelectorList};
use super::work::Budget;
use crate::{Namespace, NodeId, NodeKind, Tree};

/// Those of `elements` that match, or `None` if finding out takes too many steps.
pub(super) fn matching(
    tree: &Tree,
    list: &SelectorList,
    elements: impl Iterator<Item = NodeId>,
) -> Option<Vec<NodeId>> {
    let page = Page { tree, budget: Budget::for_page(tree.node_count()) };
    let mut caches = SelectorCaches::default();
    let mut context = MatchingContext::new(
        MatchingMode::Normal,
        None,
        &mut caches,
        if tree.is_quirks() { QuirksMode::Quirks } else { QuirksMode::NoQuirks },
        NeedsSelectorFlags::No,
        MatchingForInvalidation::No,
    );
    let found = elements
        .take_while(|_| page.budget.spend(list.slice().len()))
        .filter(|&id| matches_selector_list(list, Cursor { page: &page, id }, &mut context))
        .collect();
    (!page.budget.is_spent()).then_some(found)
}

/// Whether a browser turns this `<template shadowrootmode>` into a shadow root. It then leaves the tree,
/// and its siblings count their positions without it.
pub(crate) fn is_shadow_root(tree: &Tree, id: NodeId) -> bool {
    const HOSTS: [&str; 18] = [
        "article",
        "aside",
        "blockquote",
        "body",
        "div",
        "footer",
        "h1",
        "h2",
        "h3",
        "h4",
        "h5",
        "h6",
        "header",
        "main",
        "nav",
        "p",
        "section",
        "span",
    ];
    let is_mode = |mode: &str| mode.eq_ignore_ascii_case("open") || mode.eq_ignore_ascii_case("closed");
    let asks = |id| tree.is_template(id) && tree.attribute(id, "shadowrootmode").is_some_and(is_mode);
    let can_host = |name: &str| HOSTS.contains(&name) || name.contains('-');
    asks(id)
        && tree.parent_element(id).is_some_and(|host| can_host(tree.html_name(host)))
        && !std::iter::successors(tree.previous_element(id), |&id| tree.previous_element(id)).any(asks)
}

#[derive(Debug)]
struct Page<'a> {
    tree: &'a Tree,
    budget: Budget,
}

/// Once the budget is spent every element looks alone in its tree, which ends any search at once.
#[derive(Debug, Clone, Copy)]
struct Cursor<'a> {
    page: &'a Page<'a>,
    id: NodeId,
}

impl<'a> Cursor<'a> {
    fn tree(&self) -> &'a Tree {
        self.page.tree
    }

    /// The first element that a browser has, going from `first` by `step`.
    fn seek(&self, first: Option<NodeId>, step: impl Fn(&Tree, NodeId) -> Option<NodeId>) -> Option<Self> {
        std::iter::successors(first, |&id| step(self.tree(), id))
            .take_while(|_| self.page.budget.spend(1))
            .find(|&id| self.tree().is_element(id) && !is_shadow_root(self.tree(), id))
            .map(|id| Self { id, ..*self })
    }

    fn attribute(&self, name: &LocalName) -> Option<&'a str> {
        let tree = self.tree();
        let stored = tree.stored_attributes(tree.node(self.id));
        self.page.budget.spend(1 + stored.len() / 4).then_some(())?;
        let value = &tree.strings[stored.iter().find(|stored| stored.name == *name)?.value.range()];
        self.page.budget.spend(value.len() / 32).then_some(value)
    }

    fn has(&self, name: &LocalName) -> bool {
        self.attribute(name).is_some()
    }

    fn is(&self, names: &[&str]) -> bool {
        names.contains(&self.tree().html_name(self.id))
    }

    fn is_in_language(&self, wanted: &str) -> bool {
        let mut outwards = std::iter::successors(Some(*self), Self::parent_element);
        outwards.find_map(|element| element.attribute(&local_name!("lang"))).is_some_and(|language| {
            language.split_at_checked(wanted.len()).is_some_and(|(start, rest)| {
                start.eq_ignore_ascii_case(wanted) && (rest.is_empty() || rest.starts_with('-'))
            })
        })
    }
}

impl Element for Cursor<'_> {
    type Impl = Css;

    fn opaque(&self) -> OpaqueElement {
        OpaqueElement::new(self.tree().node(self.id))
    }

    fn parent_element(&self) -> Option<Self> {
        let id = self.tree().parent_element(self.id)?;
        self.page.budget.spend(1).then_some(Self { id, ..*self })
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        self.seek(self.tree().previous_sibling(self.id), Tree::previous_sibling)
    }

    fn next_sibling_element(&self) -> Option<Self> {
        self.seek(self.tree().next_sibling(self.id), Tree::next_sibling)
    }

    fn first_element_child(&self) -> Option<Self> {
        self.seek(self.tree().children(self.id).next(), Tree::next_sibling)
    }

    fn is_html_element_in_html_document(&self) -> bool {
        self.tree().namespace(self.id) == Namespace::Html
    }

    fn has_local_name(&self, name: &Name) -> bool {
        self.page.budget.spend(1) && self.tree().node(self.id).name == name.0
    }

    /// A query declares no prefixes, so this is only ever asked about "no namespace".
    fn has_namespace(&self, _: &html5ever::Namespace) -> bool {
        false
    }

    fn is_same_type(&self, other: &Self) -> bool {
        let (this, other) = (self.tree().node(self.id), self.tree().node(other.id));
        this.name == other.name && this.namespace == other.namespace
    }

    fn attr_matches(
        &self,
        namespace: &NamespaceConstraint<&html5ever::Namespace>,
        name: &Name,
        operation: &AttrSelectorOperation<&Name>,
    ) -> bool {
        let matches = |name: &LocalName| self.attribute(name).is_some_and(|value| operation.eval_str(value));
        let may_have_prefix =
            matches!(namespace, NamespaceConstraint::Any) && !self.is_html_element_in_html_document();
        let matches_with = |prefix: &&str| matches(&format!("{prefix}:{}", name.as_ref()).into());
        matches(&name.0) || may_have_prefix && ["xlink", "xml"].iter().any(matches_with)
    }

    fn has_id(&self, id: &Name, case: CaseSensitivity) -> bool {
        self.attribute(&local_name!("id")).is_some_and(|own| case.eq(own.as_bytes(), id.0.as_bytes()))
    }

    fn has_class(&self, class: &Name, case: CaseSensitivity) -> bool {
        let mut classes = self.attribute(&local_name!("class")).unwrap_or_default().split_ascii_whitespace();
        classes.any(|own| case.eq(own.as_bytes(), class.0.as_bytes()))
    }

    /// By the element's own markup: what a form inherits or a user does is not known here.
    fn match_non_ts_pseudo_class(&self, class: &PseudoClass, _: &mut MatchingContext<Css>) -> bool {
        const FIELDS: &[&str] = &["input", "select", "textarea"];
        let is_control = || self.is(FIELDS) || self.is(&["button", "fieldset", "optgroup", "option"]);
        match class {
            PseudoClass::Link => self.is(&["a", "area"]) && self.has(&local_name!("href")),
            PseudoClass::Checked if self.is(&["option"]) => self.has(&local_name!("selected")),
            PseudoClass::Checked => self.is(&["input"]) && self.has(&local_name!("checked")),
            PseudoClass::Disabled => is_control() && self.has(&local_name!("disabled")),
            PseudoClass::Enabled => is_control() && !self.has(&local_name!("disabled")),
            PseudoClass::Required => self.is(FIELDS) && self.has(&local_name!("required")),
            PseudoClass::Optional => self.is(FIELDS) && !self.has(&local_name!("required")),
            PseudoClass::Lang(language) => self.is_in_language(language.as_ref()),
            PseudoClass::Live(_) => false,
        }
    }

    fn is_empty(&self) -> bool {
        let is_comment = |child| self.page.budget.spend(1) && self.tree().kind(child) == NodeKind::Comment;
        self.tree().children(self.id).all(is_comment)
    }

    fn is_root(&self) -> bool {
        self.page.budget.spend(1) && self.tree().depth(self.id) == 1
    }

    fn ignores_nth_child_selectors(&self) -> bool {
        is_shadow_root(self.tree(), self.id)
    }

    // The rest concerns styling a live page.

    fn is_link(&self) -> bool {
        false
    }

    fn parent_node_is_shadow_root(&self) -> bool {
        false
    }

    fn containing_shadow_host(&self) -> Option<Self> {
        None
    }

    fn is_pseudo_element(&self) -> bool {
        false
    }

    fn match_pseudo_element(&self, _: &PseudoElement, _: &mut MatchingContext<Css>) -> bool {
        false
    }

    fn apply_selector_flags(&self, _: ElementSelectorFlags) {}

    fn is_html_slot_element(&self) -> bool {
        false
    }

    fn has_custom_state(&self, _: &Name) -> bool {
        false
    }

    fn imported_part(&self, _: &Name) -> Option<Name> {
        None
    }

    fn is_part(&self, _: &Name) -> bool {
        false
    }

    fn add_element_unique_hashes(&self, _: &mut BloomFilter) -> bool {
        false
    }
}
