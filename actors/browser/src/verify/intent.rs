//! What an edit meant, read from the two sources: which elements it was for, and whether it should show.

use std::collections::BTreeSet;
use std::sync::Arc;

use agentic_html_engine::{Document, Edit, EditKind, NodeId, NodeKind, Tree};

use super::Comparison;
use super::matching::{Matching, start_tags};
use crate::cascade::{ChangedRule, SheetChange};

/// Attributes that change what is drawn, besides `style` and `class`.
const VISUAL_ATTRIBUTES: [&str; 14] = [
    "align",
    "bgcolor",
    "border",
    "color",
    "colspan",
    "d",
    "fill",
    "height",
    "placeholder",
    "rowspan",
    "src",
    "srcset",
    "stroke",
    "width",
];
/// Those of them that any rule outranks, with the property that each sets.
const HINTS: [(&str, &str); 6] = [
    ("bgcolor", "background-color"),
    ("color", "color"),
    ("fill", "fill"),
    ("height", "height"),
    ("stroke", "stroke"),
    ("width", "width"),
];
/// Properties that a still picture does not show, by how their names start.
const UNSEEN_PROPERTIES: [&str; 13] = [
    "animation",
    "break-",
    "caret",
    "cursor",
    "overscroll",
    "pointer-events",
    "print-",
    "scroll",
    "touch-action",
    "transition",
    "user-select",
    "view-transition",
    "will-change",
];

/// An element in the earlier version, the later one, or both.
#[derive(Debug, Clone, Copy)]
pub(super) struct Element {
    pub before: Option<NodeId>,
    pub after: Option<NodeId>,
}

#[derive(Debug, Clone)]
pub(super) enum Aim {
    /// The element's own text. Its children are not part of this target.
    Text,
    /// Its `style` attribute, written as a rule.
    Inline(SheetChange),
    /// The classes that it gained.
    Classes(Vec<String>),
    Rules(Vec<ChangedRule>),
    /// An image's `src`.
    Picture,
    /// The properties that its attributes, such as `width`, ask for.
    Hints(Vec<String>),
    /// It was added or removed, or changed in some other way that may show.
    Structure,
    /// It may change, but need not.
    Unseen,
    /// The same, because it has another parent.
    Moved,
    /// The same, and only because a rule, a script or a file reaches it.
    Reached,
    /// The caller said that it would change.
    Expected,
}

impl Aim {
    /// Whether its elements' own markup is as it was.
    pub(super) fn is_indirect(&self) -> bool {
        matches!(self, Self::Rules(_) | Self::Reached)
    }
}

#[derive(Debug, Clone)]
pub(super) struct Target {
    pub elements: Vec<Element>,
    pub aim: Aim,
}

impl Target {
    pub(super) fn should_show(&self) -> bool {
        !matches!(self.aim, Aim::Unseen | Aim::Moved | Aim::Reached | Aim::Expected)
    }

    pub(super) fn is_text_or_style(&self) -> bool {
        self.should_show() && !matches!(self.aim, Aim::Structure)
    }
}

pub(super) struct Intent {
    pub before: Arc<Document>,
    pub after: Arc<Document>,
    pub edit: Edit,
    pub matching: Matching,
    pub targets: Vec<Target>,
    /// Style sheets that were edited. Their targets wait for [`Self::add_rules`].
    pub sheets: Vec<SheetChange>,
    /// The first `style` element among them.
    pub edited_style: Option<NodeId>,
    /// Style sheets that came inside new markup, and what they match. No other rule's change excuses that.
    pub strays: Vec<SheetChange>,
    pub strayed_on: Vec<Element>,
    /// The old elements that they match by tag alone. Nor does an edit to an element around one of these.
    pub swept: Vec<Element>,
    /// The URL paths of pictures whose files changed. Whatever shows one is a target.
    pub pictures: Vec<String>,
    /// A script changed, or a file that could do as much, such as a font or what a script reads.
    pub has_new_code: bool,
    /// What a script throws in the later version alone.
    pub new_error: Option<String>,
    /// The later version alone needs a script or data that no render may reach, which excuses its errors.
    pub is_cut_off: bool,
    /// Why this page is no witness to the change, should it look the same.
    pub silence: Option<String>,
    pub warnings: Vec<String>,
}

impl Intent {
    pub(super) fn of(change: &Comparison) -> Self {
        let (before, after) = (change.before.document.clone(), change.after.document.clone());
        let edit = change.edit.clone().unwrap_or_else(|| Edit::between(before.bytes(), after.bytes()));
        let matching = Matching::new(&before, &after, &edit);
        let (targets, sheets, pictures, has_new_code, new_error, silence, warnings) = Default::default();
        let mut intent = Self {
            before,
            after,
            edit: edit.clone(),
            matching,
            targets,
            sheets,
            edited_style: None,
            strays: Vec::new(),
            strayed_on: Vec::new(),
            swept: Vec::new(),
            pictures,
            has_new_code,
            new_error,
            is_cut_off: false,
            silence,
            warnings,
        };
        intent.compare_trees();
        intent.add_written(&edit);
        change.expect.iter().for_each(|selector| intent.expect(selector));
        intent
    }

    pub(super) fn element(&self, after: NodeId) -> Element {
        Element { before: self.matching.earlier(after), after: Some(after) }
    }

    /// Lets anything on the page change.
    pub(super) fn add_whole_page(&mut self) {
        self.add(self.element(self.after.tree().root()), Aim::Reached);
    }

    /// `path` is that of a file of its own.
    pub(super) fn add_sheet(&mut self, path: Option<&str>, before: &str, after: &str) {
        let (path, before, after) = (path.map(str::to_owned), before.to_owned(), after.to_owned());
        self.sheets.push(SheetChange { path, before, after });
    }

    /// Takes the rules in which [`Self::sheets`] differ.
    pub(super) fn add_rules(&mut self, rules: Vec<ChangedRule>) {
        // The browser made nothing of an edit to more than comments, and that is worth saying.
        if rules.is_empty() && self.sheets.iter().any(|it| bare_css(&it.before) != bare_css(&it.after)) {
            return self.targets.push(Target { elements: Vec::new(), aim: Aim::Rules(rules) });
        }
        self.silence = silence(&rules).or(self.silence.take());
        let (live, idle): (Vec<_>, Vec<_>) = rules.into_iter().partition(should_show);
        let (linked, own): (Vec<_>, Vec<_>) = live.into_iter().partition(|rule| rule.is_linked);
        for rules in [own, linked].into_iter().filter(|rules| !rules.is_empty()) {
            self.targets.push(self.rules_target(rules));
        }
        self.targets.push(Target { elements: self.matched_by(&idle), aim: Aim::Reached });
    }

    /// Takes the rules of [`Self::strays`].
    pub(super) fn add_stray_rules(&mut self, mut rules: Vec<ChangedRule>) {
        self.strayed_on = self.matched_by(&rules);
        rules.retain(|rule| should_show(rule) && !rule.selector.contains(['.', '#', '[', '*']));
        self.swept = self.matched_by(&rules).into_iter().filter(|it| it.before.is_some()).collect();
    }

    /// Whether an element is one of [`Self::swept`], or lies in one.
    pub(super) fn is_swept(&self, element: &Element) -> bool {
        let holds = |page: &Document, outer: Option<NodeId>, inner: Option<NodeId>| {
            outer.zip(inner).is_some_and(|(outer, inner)| page.tree().contains(outer, inner))
        };
        self.swept.iter().any(|swept| {
            holds(&self.before, swept.before, element.before)
                || holds(&self.after, swept.after, element.after)
        })
    }

    pub(super) fn rules_target(&self, rules: Vec<ChangedRule>) -> Target {
        Target { elements: self.matched_by(&rules), aim: Aim::Rules(rules) }
    }

    pub(super) fn matched_by(&self, rules: &[ChangedRule]) -> Vec<Element> {
        let numbers: BTreeSet<_> = rules.iter().flat_map(|rule| &rule.nodes).collect();
        let element = |&number| self.after.element_numbered(number).unwrap_or(self.after.tree().root());
        numbers.into_iter().map(|number| self.element(element(number))).collect()
    }

    fn add(&mut self, element: Element, aim: Aim) {
        self.targets.push(Target { elements: vec![element], aim });
    }

    fn compare_trees(&mut self) {
        let (before, after) = (self.before.clone(), self.after.clone());
        let (old_tree, new_tree) = (before.tree(), after.tree());
        for new in new_tree.elements() {
            let old_parent = new_tree.parent(new).and_then(|parent| self.matching.earlier(parent));
            match self.matching.earlier(new) {
                Some(old) => {
                    if old_tree.parent(old) != old_parent {
                        self.add(self.element(new), Aim::Moved);
                    }
                    self.compare_attributes(old_tree, old, new_tree, new);
                    self.compare_content(old_tree, old, new_tree, new);
                }
                None if self.add_code(new_tree, new) => {}
                None if old_parent.is_some() => {
                    self.add_or_remove(new_tree, new, self.element(new), old_parent);
                }
                None => {}
            }
        }
        for old in old_tree.elements() {
            let new_parent = old_tree.parent(old).and_then(|parent| self.matching.later(parent));
            if self.matching.later(old).is_some() || new_parent.is_none() {
                continue;
            }
            if old_tree.name(old) == "style" {
                self.add_sheet(None, &own_text(old_tree, old), "");
            }
            self.add_or_remove(
                old_tree,
                old,
                Element { before: Some(old), after: None },
                old_tree.parent(old),
            );
        }
    }

    /// Takes a new element that is a script or a style sheet. Returns whether it was one.
    fn add_code(&mut self, tree: &Tree, new: NodeId) -> bool {
        let is_in_head = || tree.parent(new).is_some_and(|parent| tree.name(parent) == "head");
        match tree.name(new) {
            "script" => self.has_new_code = true,
            "link" if is_linked_sheet(tree, new) && is_in_head() => self.add_whole_page(),
            "style" if is_in_head() => {
                self.edited_style.get_or_insert(new);
                self.add_sheet(None, "", &own_text(tree, new));
            }
            "style" => self.strays.push(SheetChange {
                path: None,
                before: String::new(),
                after: own_text(tree, new),
            }),
            _ => return false,
        }
        true
    }

    fn add_or_remove(&mut self, tree: &Tree, node: NodeId, element: Element, old_parent: Option<NodeId>) {
        match old_parent
            .and_then(|parent| self.matching.later(parent))
            .filter(|_| shows_through_parent(tree, node))
        {
            Some(parent) => self.add_host(parent),
            None => self.add(element, if has_content(tree, node) { Aim::Structure } else { Aim::Unseen }),
        }
    }

    fn add_host(&mut self, element: NodeId) {
        let tree = self.after.tree();
        let host =
            [element].into_iter().chain(tree.ancestors(element)).find(|&it| !shows_through_parent(tree, it));
        self.add(self.element(host.unwrap_or(element)), Aim::Unseen);
    }

    fn compare_attributes(&mut self, old_tree: &Tree, old: NodeId, new_tree: &Tree, new: NodeId) {
        if old_tree.attributes(old).eq(new_tree.attributes(new)) {
            return;
        }
        self.has_new_code |= new_tree.name(new) == "script";
        if is_linked_sheet(new_tree, new) || new_tree.name(new) == "style" {
            return self.add_whole_page();
        }
        if shows_through_parent(new_tree, new) {
            return self.add_host(new);
        }
        let value = |name| {
            [old_tree.attribute(old, name), new_tree.attribute(new, name)].map(Option::unwrap_or_default)
        };
        let [old_style, new_style] = value("style");
        let [old_classes, new_classes] =
            value("class").map(|list| list.split_whitespace().filter(styles_at_rest));
        let [old_classes, new_classes]: [BTreeSet<_>; 2] = [old_classes.collect(), new_classes.collect()];
        let mut aims = Vec::new();
        if bare_css(old_style) != bare_css(new_style) {
            let [before, after] = [old_style, new_style].map(|style| format!(":root{{{style}"));
            aims.push(Aim::Inline(SheetChange { path: None, before, after }));
        }
        if old_classes != new_classes {
            aims.push(Aim::Classes(
                new_classes.difference(&old_classes).map(|&class| class.to_owned()).collect(),
            ));
        }
        let changed: Vec<_> =
            VISUAL_ATTRIBUTES.into_iter().filter(|name| value(name)[0] != value(name)[1]).collect();
        // A first `width` only reserves room, and is meant to lose to the style sheet.
        let hint = |name: &&'static str| {
            let (_, property) = HINTS.iter().find(|(hint, _)| hint == name)?;
            value(name).iter().all(|it| !it.is_empty()).then(|| (*property).to_owned())
        };
        if new_tree.name(new) == "img" && changed.contains(&"src") && !changed.contains(&"srcset") {
            aims.push(Aim::Picture);
        } else if !changed.is_empty() {
            aims.push(changed.iter().map(hint).collect::<Option<_>>().map_or(Aim::Structure, Aim::Hints));
        } else if aims.is_empty() {
            aims.push(Aim::Unseen);
        }
        aims.into_iter().for_each(|aim| self.add(self.element(new), aim));
    }

    fn compare_content(&mut self, old_tree: &Tree, old: NodeId, new_tree: &Tree, new: NodeId) {
        if new_tree.is_template(new) && old_tree.outer_source(old) != new_tree.outer_source(new) {
            return self.add_host(new);
        }
        let (was, is) = (own_text(old_tree, old), own_text(new_tree, new));
        if was.split_ascii_whitespace().eq(is.split_ascii_whitespace()) {
            return;
        }
        match new_tree.name(new) {
            "style" => {
                self.edited_style.get_or_insert(new);
                self.add_sheet(None, &was, &is);
            }
            "script" => self.has_new_code = true,
            _ if shows_through_parent(new_tree, new) => self.add_host(new),
            _ if is_never_shown(new_tree, new) => {}
            _ => self.add(self.element(new), Aim::Text),
        }
    }

    /// All that a patch wrote or moved is its target, changed or not.
    fn add_written(&mut self, edit: &Edit) {
        if edit.kind == EditKind::Patched {
            let splice_at =
                |start| edit.splices.get(edit.splices.partition_point(|splice| splice.new.end <= start));
            let written = start_tags(&self.after)
                .filter(|&(start, _)| splice_at(start).is_some_and(|it| it.new.start <= start));
            let elements = written.map(|(_, element)| self.element(element)).collect();
            self.targets.push(Target { elements, aim: Aim::Unseen });
        }
    }

    fn expect(&mut self, selector: &str) {
        let [old, new] =
            [&self.before, &self.after].map(|document| document.select(selector).unwrap_or_default());
        let old = old.into_iter().map(|old| Element { before: Some(old), after: self.matching.later(old) });
        let elements: Vec<_> = old.chain(new.into_iter().map(|new| self.element(new))).collect();
        if elements.is_empty() {
            self.warnings.push(format!("`{selector}` in expect matches nothing in either version."));
        }
        self.targets.push(Target { elements, aim: Aim::Expected });
    }
}

pub(super) fn should_show(rule: &ChangedRule) -> bool {
    let shows = |name: &String| !UNSEEN_PROPERTIES.iter().any(|unseen| name.starts_with(unseen));
    !rule.dormant && rule.properties.iter().any(shows)
}

/// `None` if the linked rules are for this page and are not meant to show, as one for `:hover` is not.
fn silence(rules: &[ChangedRule]) -> Option<String> {
    let mut linked = rules.iter().filter(|rule| rule.is_linked);
    let first = linked.clone().next()?;
    if linked.clone().all(|rule| !rule.is_relevant) {
        let others = if linked.count() > 1 { " or any other changed rule" } else { "" };
        return Some(format!("nothing on this page matches `{:.120}`{others}", first.selector));
    }
    linked.any(should_show).then(|| "nothing on this page shows what changed in its style sheets".to_owned())
}

fn is_linked_sheet(tree: &Tree, element: NodeId) -> bool {
    tree.attribute(element, "rel").is_some_and(|rel| rel.contains("stylesheet"))
}

fn own_text(tree: &Tree, element: NodeId) -> String {
    tree.children(element)
        .filter(|&child| tree.kind(child) == NodeKind::Text)
        .map(|text| tree.value(text))
        .collect()
}

/// Without comments and white space.
fn bare_css(css: &str) -> String {
    let mut parts = css.split("/*");
    let first = parts.next();
    let code = first.into_iter().chain(parts.filter_map(|part| Some(part.split_once("*/")?.1)));
    code.flat_map(str::split_whitespace).collect()
}

/// Not a script's hook, nor a utility for some state, such as `hover:underline`.
fn styles_at_rest(class: &&str) -> bool {
    !(class.starts_with("js-") || class.contains(':'))
}

/// It has no box of its own: a `select` draws its options, and scripts copy a template to its side.
fn shows_through_parent(tree: &Tree, element: NodeId) -> bool {
    matches!(tree.name(element), "option" | "optgroup" | "source" | "template" | "stop")
}

fn is_never_shown(tree: &Tree, element: NodeId) -> bool {
    let names =
        ["title", "desc", "script", "style", "noscript", "iframe", "canvas", "video", "audio", "object"];
    names.contains(&tree.name(element))
}

fn has_content(tree: &Tree, element: NodeId) -> bool {
    tree.subtree(element).any(|node| match tree.kind(node) {
        NodeKind::Text => {
            !tree.value(node).trim().is_empty()
                && tree.parent(node).is_some_and(|it| !is_never_shown(tree, it))
        }
        _ => matches!(tree.name(node), "img" | "svg"),
    })
}
