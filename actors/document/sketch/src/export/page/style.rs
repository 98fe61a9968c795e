//! A page's own rules, by the windows that they are for.

use std::collections::BTreeMap;

use super::lines::wrapped_in;

/// Below this share of the frame's width, rows wrap.
const NARROW: f64 = 0.7;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum When {
    Always,
    Narrow,
    Wide,
    /// At least as wide as the frame.
    AsDrawn,
    /// The browser can tie an overlay to another element.
    Anchoring,
}

/// Declarations for one element.
#[derive(Default)]
pub(super) struct Style(Vec<(When, String)>);

impl Style {
    pub(super) fn set(&mut self, when: When, declaration: impl Into<String>) {
        self.0.push((when, declaration.into()));
    }

    pub(super) fn always(&mut self, declaration: impl Into<String>) {
        self.set(When::Always, declaration);
    }
}

#[derive(Default)]
pub(super) struct Rules(BTreeMap<When, Vec<String>>);

impl Rules {
    pub(super) fn add(&mut self, selector: &str, Style(mut declarations): Style) {
        declarations.sort_by_key(|(when, _)| *when);
        for alike in declarations.chunk_by(|a, b| a.0 == b.0) {
            let body: String = alike.iter().map(|(_, declaration)| format!("{declaration}; ")).collect();
            self.0.entry(alike[0].0).or_default().push(format!("{selector} {{ {body}}}"));
        }
    }

    pub(super) fn lines(self, frame_width: f64) -> Vec<String> {
        let narrow = (frame_width * NARROW).round();
        let section = |(when, rules)| {
            let condition = match when {
                When::Always => return rules,
                When::Narrow => format!("@media (width < {narrow}px)"),
                When::Wide => format!("@media (width >= {narrow}px)"),
                When::AsDrawn => format!("@media (width >= {frame_width}px)"),
                When::Anchoring => "@supports (anchor-name: --a)".into(),
            };
            wrapped_in(format!("{condition} {{"), rules, "}".into())
        };
        self.0.into_iter().flat_map(section).collect()
    }
}
