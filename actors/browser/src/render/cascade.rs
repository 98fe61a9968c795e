//! Questions about style sheets that only a browser can answer.

use chromiumoxide::cdp::browser_protocol::css::{
    self, CssStyle, GetMatchedStylesForNodeParams, StyleSheetOrigin,
};
use chromiumoxide::cdp::browser_protocol::dom::{self, GetDocumentParams, QuerySelectorParams};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::STAMP;
use crate::Viewport;
use crate::chromium::Tab;
use crate::error::Result;

const RULES: &str = include_str!("../../page/rules.js");

/// One style sheet's text in two versions.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct SheetChange {
    pub before: String,
    pub after: String,
}

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct ChangedRule {
    pub selector: String,
    /// Longhands.
    pub properties: Vec<String>,
    /// The numbers of the source elements that it matches.
    pub nodes: Vec<u32>,
    /// It waits for a state or a medium that no render has, such as `:hover` or print.
    pub dormant: bool,
}

impl ChangedRule {
    /// A rule is dormant only if it is so at every viewport.
    pub(crate) async fn find(tab: &Tab, sheets: &[SheetChange], viewports: &[Viewport]) -> Result<Vec<Self>> {
        let mut found: Vec<Self> = Vec::new();
        for &viewport in viewports {
            tab.resize(viewport).await?;
            let mut rules: Vec<Self> = tab.run(RULES, json!(sheets)).await?;
            rules.iter_mut().zip(&found).for_each(|(rule, earlier)| rule.dormant &= earlier.dormant);
            found = rules;
        }
        Ok(found)
    }
}

#[derive(Debug)]
pub(crate) struct Declaration {
    /// `None` in a `style` attribute.
    pub selector: Option<String>,
    pub property: String,
    pub value: String,
    pub important: bool,
}

/// The author's declarations that apply to one element, from the weakest to the one that wins.
#[derive(Debug, Default)]
pub(crate) struct Cascade(pub Vec<Declaration>);

impl Cascade {
    pub(crate) async fn of(tab: &Tab, number: u32) -> Result<Self> {
        tab.call(dom::EnableParams::default()).await?;
        tab.call(css::EnableParams {}).await?;
        let root = tab.call(GetDocumentParams { depth: Some(0), pierce: None }).await?.root.node_id;
        let stamp = format!("[{STAMP}='{number}']");
        let element = tab.call(QuerySelectorParams::new(root, stamp)).await?.node_id;
        if *element.inner() == 0 {
            return Ok(Self::default());
        }
        let matched = tab.call(GetMatchedStylesForNodeParams::new(element)).await?;
        let rules = matched.matched_css_rules.into_iter().flatten().map(|matched| matched.rule);
        let rules = rules.filter(|rule| rule.origin == StyleSheetOrigin::Regular);
        let styles = rules.map(|rule| (Some(rule.selector_list.text), rule.style));
        let styles = styles.chain(matched.inline_style.map(|style| (None, style)));
        let mut declarations: Vec<_> =
            styles.flat_map(|(selector, style)| declarations(selector, style)).collect();
        declarations.sort_by_key(|declaration| declaration.important);
        Ok(Self(declarations))
    }

    pub(crate) fn winner(&self, property: &str) -> Option<&Declaration> {
        self.0.iter().rfind(|declaration| declaration.property == property)
    }
}

fn declarations(selector: Option<String>, style: CssStyle) -> impl Iterator<Item = Declaration> {
    let live = style
        .css_properties
        .into_iter()
        .filter(|it| it.parsed_ok != Some(false) && it.disabled != Some(true));
    live.map(move |property| Declaration {
        selector: selector.clone(),
        property: property.name,
        value: property.value.trim_end_matches("!important").trim().to_owned(),
        important: property.important == Some(true),
    })
}
