//! The rules in which two versions of a style sheet differ, as the browser reads them.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Viewport;
use crate::chromium::Tab;
use crate::error::Result;

const RULES: &str = include_str!("../../page/rules.js");

/// One style sheet's text in two versions.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct SheetChange {
    /// The path in its URL, if it is a file of its own.
    pub path: Option<String>,
    pub before: String,
    pub after: String,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ChangedRule {
    pub selector: String,
    /// Finds the elements whose cascade it takes part in. `None` if it is for a pseudo-element.
    pub query: Option<String>,
    /// Longhands.
    pub properties: Vec<String>,
    /// The numbers of the source elements that it matches.
    pub nodes: Vec<u32>,
    /// It matches an element of this page, or would in some state.
    pub is_relevant: bool,
    /// It waits for a state or a medium that no render has, such as `:hover` or print.
    pub dormant: bool,
    /// It is in a file that other pages may load.
    pub is_linked: bool,
    /// The first viewport at which it applies.
    #[serde(skip)]
    pub viewport: Option<Viewport>,
}

impl ChangedRule {
    /// A rule is dormant only if it is so at every viewport.
    pub(crate) async fn find(tab: &Tab, sheets: &[SheetChange], viewports: &[Viewport]) -> Result<Vec<Self>> {
        let mut found: Vec<Self> = Vec::new();
        for &viewport in viewports {
            tab.resize(viewport).await?;
            let mut rules: Vec<Self> = tab.run(RULES, json!(sheets)).await?;
            let mut earlier = found.iter().map(|rule| rule.viewport);
            for rule in &mut rules {
                rule.viewport = earlier.next().flatten().or((!rule.dormant).then_some(viewport));
                rule.dormant = rule.viewport.is_none();
            }
            found = rules;
        }
        Ok(found)
    }
}
