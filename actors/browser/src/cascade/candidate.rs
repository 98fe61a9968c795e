//! The declarations that match one element, in the order of the cascade.

use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::css::{
    CssLayer, CssRule, CssStyle, RuleMatch, SourceRange, StyleSheetOrigin,
};
use cssparser::Parser;

use super::property;

#[derive(Debug, Clone)]
pub(crate) enum Origin {
    Browser,
    /// An attribute such as `bgcolor` or `width`.
    Hint,
    /// The `style` attribute.
    Inline,
    Rule(Arc<CssRule>),
}

/// A declaration that the browser understood.
#[derive(Debug)]
pub(crate) struct Candidate {
    /// As written, so it may be a shorthand or an alias, but in lower case unless it is custom.
    pub name: String,
    /// Without `!important`.
    pub value: String,
    pub important: bool,
    pub origin: Origin,
    /// In its sheet, if the browser has that sheet's text.
    pub range: Option<SourceRange>,
}

impl Candidate {
    pub(crate) fn is_authored(&self) -> bool {
        !matches!(self.origin, Origin::Browser)
    }

    pub(crate) fn rule(&self) -> Option<&CssRule> {
        if let Origin::Rule(rule) = &self.origin { Some(rule) } else { None }
    }
}

/// From the weakest to the strongest. `rules` come in that order already, but for what `!important` changes.
pub(super) fn ranked(
    rules: Vec<RuleMatch>,
    hints: Option<CssStyle>,
    inline: Option<CssStyle>,
) -> Vec<Candidate> {
    let rules =
        rules.into_iter().map(|it| it.rule).filter(|rule| rule.starting_styles.iter().flatten().count() == 0);
    let (browser, author): (Vec<_>, Vec<_>) =
        rules.map(Arc::new).partition(|rule| rule.origin == StyleSheetOrigin::UserAgent);
    let of_rule = |rule: &Arc<CssRule>| declarations(&rule.style, Origin::Rule(rule.clone()));
    let of_attribute = |style: Option<CssStyle>, origin| style.map(|it| declarations(&it, origin));

    let mut tiers: Vec<Vec<_>> = Vec::new();
    tiers.push(browser.iter().flat_map(|rule| declarations(&rule.style, Origin::Browser)).collect());
    tiers.extend(of_attribute(hints, Origin::Hint));
    tiers.extend(author.chunk_by(|a, b| in_one_layer(a, b)).map(|it| it.iter().flat_map(of_rule).collect()));

    // Among important declarations the tiers run backwards, and the attribute yields only to the browser.
    let inline = of_attribute(inline, Origin::Inline).unwrap_or_default();
    let (inline_important, inline_normal): (Vec<_>, Vec<_>) = inline.into_iter().partition(|it| it.important);
    let (mut important, normal): (Vec<Vec<_>>, Vec<Vec<_>>) =
        tiers.into_iter().map(|tier| tier.into_iter().partition(|it| it.important)).unzip();
    important.insert(1, inline_important);
    normal.into_iter().chain([inline_normal]).chain(important.into_iter().rev()).flatten().collect()
}

fn in_one_layer(a: &CssRule, b: &CssRule) -> bool {
    // A layer without a name is known by where it is written.
    let name = |layer: &CssLayer| match layer.text.as_str() {
        "" => format!("{:?}", (&layer.style_sheet_id, &layer.range)),
        name => name.to_owned(),
    };
    let path = |rule: &CssRule| rule.layers.iter().flatten().map(name).collect::<Vec<_>>().join(".");
    a.origin_tree_scope_node_id == b.origin_tree_scope_node_id && path(a) == path(b)
}

/// Chromium lists what is written, each with its range, and then the longhands that it made of them.
fn declarations(style: &CssStyle, origin: Origin) -> Vec<Candidate> {
    let candidate = |name: &str, value: &str, important: Option<bool>, range| {
        let important = important == Some(true);
        let value = value.rsplit_once('!').filter(|_| important).map_or(value, |(value, _)| value).trim();
        // It is all that stands before the colon, with its escapes and comments.
        let name = property::normal_name(Parser::new(name).expect_ident().map_or(name, |name| name));
        let value = value.to_owned();
        Candidate { name, value, important, origin: origin.clone(), range }
    };
    let has_text = style.css_properties.iter().any(|it| it.range.is_some());
    let live = style.css_properties.iter().filter(|it| {
        it.range.is_some() == has_text && it.parsed_ok != Some(false) && it.disabled != Some(true)
    });
    let shorthands = style.shorthand_entries.iter().filter(|it| !has_text && !it.value.is_empty());
    live.map(|it| candidate(&it.name, &it.value, it.important, it.range.clone()))
        .chain(shorthands.map(|it| candidate(&it.name, &it.value, it.important, None)))
        .collect()
}
