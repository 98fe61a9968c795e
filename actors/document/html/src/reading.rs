//! What callers can ask of a page. The work is done in the module of each subject, which the crate calls directly.

use crate::{
    Anchor, AssetUrls, Document, Found, NodeId, Outline, Quote, QuoteMismatch, Region, ResolveError,
    RuleInfo, Snapshot,
};
use crate::{anchor, assets, cautions, lookup, quote, rules, shell, stamp, views};

impl Document {
    /// The one element that a selector in the dialect matches.
    pub fn resolve(&self, selector: &str) -> Result<NodeId, ResolveError> {
        lookup::resolve(self, selector)
    }

    /// A selector that matches this element alone, here and in a browser.
    pub fn selector(&self, element: NodeId) -> String {
        lookup::selector(self, element)
    }

    /// Every element that any CSS selector matches, in document order.
    pub fn select(&self, css: &str) -> Result<Vec<NodeId>, ResolveError> {
        lookup::select(self, css)
    }

    /// The element, or else the body, if a region or an outline of it takes no search and builds no index.
    pub fn indexed_element(&self, selector: Option<&str>) -> Option<NodeId> {
        match selector {
            Some(selector) => lookup::indexed_element(self, selector),
            None => lookup::has_indexes(self).then(|| self.body()),
        }
    }

    /// The `body` element, or the `frameset` that stands in its place.
    pub fn body(&self) -> NodeId {
        views::body(self)
    }

    /// Among the elements that match `css`, the innermost one around each occurrence of `text`.
    ///
    /// Whitespace is collapsed, and case is ignored if nothing is found otherwise. Scripts and styles are
    /// searched only when `css` matches them.
    pub fn find(
        &self,
        text: Option<&str>,
        css: Option<&str>,
        offset: usize,
        limit: usize,
    ) -> Result<Found, ResolveError> {
        views::find(self, text, css, offset, limit)
    }

    /// An element and those up to `max_depth` levels below it.
    pub fn outline(&self, from: NodeId, max_depth: usize) -> Outline {
        views::outline(self, from, max_depth)
    }

    /// An element with all that it holds, or the whole page.
    pub fn snapshot(&self, element: Option<NodeId>) -> Snapshot {
        views::snapshot(self, element)
    }

    /// Nothing marks a cut, so what is shown can be copied into `old_content` or a quote.
    pub fn region(&self, element: NodeId, max_chars: usize) -> Region {
        views::region(self, element, max_chars)
    }

    /// Whether the element still holds the quoted words. Context that reaches outside it is not compared.
    pub fn check_quote(&self, element: NodeId, quote: &Quote) -> Result<(), QuoteMismatch> {
        quote::check_quote(self, element, quote)
    }

    /// Anchors a note to an element, or to the quoted words in it. The anchor's quote is taken from the
    /// source. Quoting all of the text, or copying the element's own quote, means the element.
    pub fn anchor(&self, element: NodeId, quote: Option<&Quote>) -> Result<Anchor, QuoteMismatch> {
        anchor::anchor(self, element, quote)
    }

    /// The byte at which an element's start tag begins. `None` if the parser implied it.
    pub fn offset_of(&self, element: NodeId) -> Option<usize> {
        anchor::offsets::offset_of(self, element)
    }

    /// The inverse of [`Self::offset_of`], for the elements that a selector can reach.
    pub fn element_at(&self, offset: usize) -> Option<NodeId> {
        anchor::offsets::element_at(self, offset)
    }

    /// What an anchor of an earlier version is here, given the offset that [`Self::slide`] has brought it to.
    pub fn anchor_at(&self, offset: usize, earlier: &Anchor) -> Option<Anchor> {
        anchor::offsets::anchor_at(self, offset, earlier)
    }

    /// The innermost rule at a position in the text of a `<style>`: a line from 0, and a UTF-16 column.
    pub fn rule_at(&self, style: NodeId, line: usize, column: usize) -> Option<RuleInfo> {
        rules::rule_at(self, style, line, column)
    }

    /// What the page's markup, styles and modules load, templates included. Links to other pages do not count.
    pub fn asset_urls(&self) -> AssetUrls {
        assets::asset_urls(self)
    }

    /// Whether the page loads a script, and its body has no content but a placeholder where the app will go.
    pub fn is_app_shell(&self) -> bool {
        shell::is_app_shell(self)
    }

    /// Each names a cause and its remedy.
    pub fn cautions(&self) -> Vec<String> {
        cautions::cautions(self)
    }

    /// The decoded source with a stamp in each start tag, and `head_markup` first in the head. There it
    /// precedes the page's scripts, its `<base>` and its CSP, which governs only what follows.
    ///
    /// `head_markup` must be whole elements that belong in a head. Serve the result with `charset=utf-8`
    /// in its `Content-Type`, which outranks whatever the page declares.
    pub fn stamped(&self, head_markup: &str) -> String {
        stamp::stamped(self, head_markup)
    }

    /// The number in an element's stamp. It holds for this version alone.
    pub fn node_number(&self, element: NodeId) -> u32 {
        stamp::node_number(element)
    }

    /// `None` unless the number is that of an element which a selector can reach.
    pub fn element_numbered(&self, number: u32) -> Option<NodeId> {
        stamp::element_numbered(self, number)
    }
}
