//! Leads from a rule in the browser to its place in the version's files.

use std::collections::HashMap;

use chromiumoxide::cdp::browser_protocol::css::{CssRule, GetStyleSheetTextParams, SourceRange};
use chromiumoxide::cdp::browser_protocol::dom::{BackendNodeId, DescribeNodeParams, StyleSheetId};

use super::{DeclaredIn, Position, RuleSource, Sheet, matching};
use crate::Page;
use crate::cascade::{Candidate, Origin};
use crate::chromium::Tab;
use crate::error::Result;
use crate::network::{asset_path, decode_sheet};
use crate::render::STAMP;

pub(super) struct Sources<'a> {
    tab: &'a Tab,
    page: &'a Page,
    /// `None` for a sheet that is not in the version.
    sheets: HashMap<StyleSheetId, Option<Source>>,
}

struct Source {
    sheet: Sheet,
    /// As the browser has it now.
    text: String,
    /// As the version has it, if a script may have changed it since.
    original: Option<String>,
}

impl<'a> Sources<'a> {
    pub(super) fn new(tab: &'a Tab, page: &'a Page) -> Self {
        Self { tab, page, sheets: HashMap::new() }
    }

    pub(super) async fn origin(&mut self, declaration: &Candidate) -> Result<DeclaredIn> {
        let rule = match &declaration.origin {
            Origin::Browser => return Ok(DeclaredIn::Browser),
            Origin::Hint => return Ok(DeclaredIn::Hint),
            Origin::Inline => return Ok(DeclaredIn::Attribute),
            Origin::Rule(rule) => rule,
        };
        let elsewhere = || DeclaredIn::Script { selector: rule.selector_list.text.clone() };
        let (Some(id), Some(range)) = (&rule.style_sheet_id, &declaration.range) else {
            return Ok(elsewhere());
        };
        if !self.sheets.contains_key(id) {
            let source = self.read(id).await?;
            self.sheets.insert(id.clone(), source);
        }
        let located = self.sheets[id].as_ref().and_then(|source| source.locate(rule, range));
        Ok(located.map_or_else(elsewhere, DeclaredIn::Rule))
    }

    async fn read(&self, id: &StyleSheetId) -> Result<Option<Source>> {
        let Some(header) = self.tab.style_sheet(id).await? else { return Ok(None) };
        let found = match (header.owner_node, asset_path(&header.source_url)) {
            (Some(owner), _) if header.is_inline => self.element(owner).await?,
            (_, Some(path)) if !header.is_constructed && header.has_source_url != Some(true) => {
                let bytes = self.page.assets.get(&path).await;
                bytes.map(|bytes| {
                    (Sheet::File(path), header.is_mutable.then(|| decode_sheet(&bytes).1.to_string()))
                })
            }
            _ => None,
        };
        let Some((sheet, original)) = found else { return Ok(None) };
        let text = self.tab.call(GetStyleSheetTextParams::new(id.clone())).await?.text;
        Ok(Some(Source { sheet, original: original.filter(|original| *original != text), text }))
    }

    /// A `<style>` and its text, unless a script made it.
    async fn element(&self, node: BackendNodeId) -> Result<Option<(Sheet, Option<String>)>> {
        let describe = DescribeNodeParams { backend_node_id: Some(node), ..Default::default() };
        let attributes = self.tab.call(describe).await?.node.attributes.unwrap_or_default();
        let stamp = attributes.as_chunks().0.iter().find(|[name, _]| name == STAMP);
        let element = stamp.and_then(|[_, number]| self.page.document.element_numbered(number.parse().ok()?));
        let tree = self.page.document.tree();
        Ok(element
            .map(|it| (Sheet::Element(it), Some(tree.children(it).map(|text| tree.value(text)).collect()))))
    }
}

impl Source {
    fn locate(&self, rule: &CssRule, declaration: &SourceRange) -> Option<RuleSource> {
        let (declared, _) = self.span(declaration)?;
        let selectors = &rule.selector_list.selectors;
        let [first, last] = [selectors.first(), selectors.last()].map(|it| self.span(it?.range.as_ref()?));
        let (start, selector) = match first.zip(last) {
            Some(((start, _), (_, end))) => (start, self.text.get(start..end)?),
            None => (declared, rule.selector_list.text.as_str()),
        };
        let (text, moved_to) = match &self.original {
            None => (&self.text, start),
            // A rule that the script left alone reads as it did.
            Some(original) => {
                let (_, end) = self.span(rule.style.range.as_ref()?)?;
                (original, find_only(original, self.text.get(start..end)?)?)
            }
        };
        Some(RuleSource {
            sheet: self.sheet.clone(),
            rule: position(text, moved_to)?,
            declaration: position(text, moved_to + declared.checked_sub(start)?)?,
            selector: selector.to_owned(),
            matching: matching_selector(rule),
        })
    }

    /// In bytes.
    fn span(&self, range: &SourceRange) -> Option<(usize, usize)> {
        let offset = |line: i64, column: i64| {
            let start: usize = self.text.split_inclusive('\n').take(line as usize).map(str::len).sum();
            let mut units = 0;
            let mut rest = self.text[start..].chars();
            while units < column as usize {
                units += rest.next()?.len_utf16();
            }
            Some(self.text.len() - rest.as_str().len())
        };
        offset(range.start_line, range.start_column).zip(offset(range.end_line, range.end_column))
    }
}

fn matching_selector(rule: &CssRule) -> String {
    // Of `(.card) to (.content)`, where it starts.
    let roots = rule.scopes.iter().flatten().rev().filter_map(|scope| {
        let start = scope.text.split(") to (").next()?.strip_prefix('(')?;
        if scope.text.contains(") to (") { Some(start) } else { start.strip_suffix(')') }
    });
    let mut around: Vec<_> = rule.nesting_selectors.iter().flatten().rev().map(String::as_str).collect();
    // Bare declarations come as a copy of the rule around them.
    if rule.selector_list.selectors.iter().all(|it| it.range.is_none()) {
        around.pop();
    }
    matching::resolve(roots.chain(around).chain([rule.selector_list.text.as_str()]))
}

fn find_only(text: &str, part: &str) -> Option<usize> {
    text.find(part).filter(|&first| text.rfind(part) == Some(first))
}

fn position(text: &str, offset: usize) -> Option<Position> {
    let before = text.get(..offset)?;
    let column = before.rsplit('\n').next()?.encode_utf16().count();
    Some(Position { line: before.matches('\n').count(), column })
}
