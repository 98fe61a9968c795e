//! Questions about style sheets that only a browser can answer.
//!
//! Chromium says which rules match an element, weakest first, which of their declarations it understood, and
//! what each sets. It does not say which one wins, so the last steps of the cascade are taken here.

mod candidate;
mod changes;
mod property;

use std::collections::{HashMap, HashSet};

use chromiumoxide::cdp::browser_protocol::css::{
    self, CssStyle, GetInlineStylesForNodeParams, GetMatchedStylesForNodeParams,
    GetMatchedStylesForNodeReturns,
};
use chromiumoxide::cdp::browser_protocol::dom::{
    self, GetDocumentParams, NodeId, QuerySelectorAllParams, QuerySelectorParams,
};
use futures_util::future::try_join_all;
use serde::Deserialize;
use serde_json::json;

use crate::chromium::Tab;
use crate::error::Result;
pub(crate) use candidate::{Candidate, Origin};
pub(crate) use changes::{ChangedRule, SheetChange};
use property::Flow;
pub(crate) use property::{is_custom, normal_name};

const PROPERTIES: &str = include_str!("../../page/properties.js");
const RELEASE: &str = include_str!("../../page/release.js");

/// A loaded page whose styles can be read.
pub(crate) struct Inspector<'a> {
    tab: &'a Tab,
    document: NodeId,
}

/// The declarations that bear on one element.
#[derive(Debug, Default)]
pub(crate) struct Cascade {
    /// Its own, then each ancestor's. Each list runs from the weakest to the strongest.
    generations: Vec<Vec<Candidate>>,
    /// Custom properties that are registered as not inherited.
    uninherited: HashSet<String>,
    reading: Reading,
}

/// What `page/properties.js` returns.
#[derive(Debug, Default, Deserialize)]
struct Reading {
    flow: Flow,
    properties: HashMap<String, Meaning>,
}

#[derive(Debug, Deserialize)]
struct Meaning {
    longhands: Vec<String>,
    computed: String,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Winner<'a> {
    pub declaration: &'a Candidate,
    /// 0 on the element itself, 1 on its parent, and so on.
    pub generation: usize,
}

impl PartialEq for Winner<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.declaration, other.declaration)
    }
}

impl<'a> Inspector<'a> {
    pub(crate) async fn open(tab: &'a Tab) -> Result<Self> {
        tab.run::<()>(RELEASE, json!(null)).await?;
        tab.call(dom::EnableParams::default()).await?;
        tab.call(css::EnableParams {}).await?;
        let document = tab.call(GetDocumentParams { depth: Some(0), pierce: None }).await?.root.node_id;
        Ok(Self { tab, document })
    }

    /// Of the first element that a selector matches. It knows the properties in `asked`, and all that are declared.
    pub(crate) async fn cascade(&self, selector: &str, asked: &[String]) -> Result<Option<Cascade>> {
        let element = self.tab.call(QuerySelectorParams::new(self.document, selector)).await?.node_id;
        if *element.inner() == 0 {
            return Ok(None);
        }
        let matched = self.tab.call(GetMatchedStylesForNodeParams::new(element)).await?;
        let uninherited = uninherited(&matched);
        let ancestors = matched.inherited.unwrap_or_default();
        let hints = self.hints_of_ancestors(selector, ancestors.len()).await?;
        let rules = matched.matched_css_rules.unwrap_or_default();
        let own = candidate::ranked(rules, matched.attributes_style, matched.inline_style);
        let inherited = ancestors
            .into_iter()
            .zip(hints)
            .map(|(entry, hints)| candidate::ranked(entry.matched_css_rules, hints, entry.inline_style));
        let generations: Vec<_> = [own].into_iter().chain(inherited).collect();

        let names: HashSet<_> = generations.iter().flatten().map(|it| &it.name).chain(asked).collect();
        let reading = self.tab.run(PROPERTIES, json!({ "selector": selector, "names": names })).await?;
        Ok(Some(Cascade { generations, uninherited, reading }))
    }

    /// What attributes such as `<font color>` set, innermost first. Chromium leaves them out of what is inherited.
    async fn hints_of_ancestors(&self, selector: &str, count: usize) -> Result<Vec<Option<CssStyle>>> {
        let around = QuerySelectorAllParams::new(self.document, format!(":has(:is({selector}))"));
        let ancestors = self.tab.call(around).await?.node_ids;
        // A slot puts other ancestors in between.
        if ancestors.len() != count {
            return Ok(vec![None; count]);
        }
        let styles =
            ancestors.into_iter().rev().map(|it| self.tab.call(GetInlineStylesForNodeParams::new(it)));
        Ok(try_join_all(styles).await?.into_iter().map(|styles| styles.attributes_style).collect())
    }
}

fn uninherited(matched: &GetMatchedStylesForNodeReturns) -> HashSet<String> {
    let forbids =
        |style: &CssStyle| style.css_properties.iter().any(|it| it.name == "inherits" && it.value == "false");
    let rules = matched.css_property_rules.iter().flatten().filter(|rule| forbids(&rule.style));
    let scripted = matched.css_property_registrations.iter().flatten().filter(|it| !it.inherits);
    rules.map(|rule| &rule.property_name.text).chain(scripted.map(|it| &it.property_name)).cloned().collect()
}

impl Cascade {
    /// Those that match the element itself, from the weakest to the strongest.
    pub(crate) fn own(&self) -> &[Candidate] {
        self.generations.first().map_or(&[], Vec::as_slice)
    }

    /// Its own declarations, then each ancestor's.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Candidate> {
        self.generations.iter().flatten()
    }

    /// What a property sets: itself, the name that it is an alias of, or a shorthand's parts. Empty if it is none.
    pub(crate) fn longhands(&self, property: &str) -> &[String] {
        self.reading.properties.get(property).map_or(&[], |meaning| &meaning.longhands)
    }

    pub(crate) fn computed(&self, property: &str) -> &str {
        self.reading.properties.get(property).map_or("", |meaning| &meaning.computed)
    }

    /// The declarations of one generation that set a longhand, from the strongest to the weakest.
    pub(crate) fn rivals(&self, longhand: &str, generation: usize) -> impl Iterator<Item = &Candidate> {
        let flow = &self.reading.flow;
        let wanted = flow.physical(longhand);
        let sets = move |candidate: &&Candidate| {
            self.longhands(&candidate.name).iter().any(|name| match name.as_str() {
                "all" => property::is_set_by_all(&wanted),
                name => flow.physical(name) == wanted,
            })
        };
        self.generations.get(generation).into_iter().flatten().rev().filter(sets)
    }

    /// The declaration that gives a longhand its value in one generation, be it there or further up.
    pub(crate) fn winner(&self, longhand: &str, generation: usize) -> Option<Winner<'_>> {
        let mut inherits = property::is_inherited(longhand) && !self.uninherited.contains(longhand);
        for generation in generation..self.generations.len() {
            match self.rivals(longhand, generation).next() {
                // Nobody can edit the browser's own `inherit`, so look further.
                Some(it) if matches!(it.origin, Origin::Browser) && it.value == "inherit" => inherits = true,
                Some(declaration) => return Some(Winner { declaration, generation }),
                None if inherits => {}
                None => break,
            }
        }
        None
    }
}
