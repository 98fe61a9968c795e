//! One version of a page: its bytes, its text and its tree.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::encoding::{self, OffsetMap, sniff};
use crate::parse::{Limits, Options, ParseError, parse, resume};
use crate::tree::Tree;

/// An immutable, parsed page.
pub struct Document {
    bytes: Arc<[u8]>,
    encoding: &'static Encoding,
    bom_len: usize,
    limits: Limits,
    tree: Tree,
    written: Option<Tree>,
    offsets: OnceLock<OffsetMap>,
    has_errors: OnceLock<bool>,
    pub(crate) selectors: crate::selector::Cache,
    pub(crate) page_text: OnceLock<crate::text::Text>,
}

impl Document {
    /// Decodes and parses a page as a browser does, with scripting on. Later versions inherit the limits.
    pub fn parse(bytes: Arc<[u8]>, limits: Limits) -> Result<Self, ParseError> {
        Self::parse_after(None, bytes, limits)
    }

    /// What [`Self::parse`] gives for another version of this page. Mostly only the part that differs is parsed.
    pub fn reparse(&self, bytes: Arc<[u8]>) -> Result<Self, ParseError> {
        Self::parse_after(Some(&self.tree), bytes, self.limits)
    }

    fn parse_after(earlier: Option<&Tree>, bytes: Arc<[u8]>, limits: Limits) -> Result<Self, ParseError> {
        if bytes.len() > limits.max_bytes {
            return Err(ParseError::TooLarge { size: bytes.len(), limit: limits.max_bytes });
        }
        let (mut encoding, bom_len) = Encoding::for_bom(&bytes)
            .unwrap_or_else(|| (sniff::prescan(&bytes).unwrap_or_else(|| sniff::detect(&bytes)), 0));
        let read = |encoding: &'static Encoding| {
            let (text, _) = encoding.decode_without_bom_handling(&bytes[bom_len..]);
            if text.trim_ascii_start().is_empty() {
                return Err(ParseError::Empty);
            }
            if sniff::looks_binary(&text) {
                return Err(ParseError::Binary);
            }
            let whole = || Ok(parse(&text, Options { limits, ..Options::default() })?.0);
            let Some(tree) = earlier.and_then(|earlier| resume(earlier, &text, limits)) else {
                return whole();
            };
            // With this, every test that patches also checks the short cut.
            debug_assert!(
                whole().is_ok_and(|whole| whole == tree),
                "a resumed parse differs from the full one"
            );
            Ok(tree)
        };
        let mut tree = read(encoding)?;
        let is_certain = bom_len > 0 || encoding == UTF_16LE || encoding == UTF_16BE;
        if !is_certain && let Some(declared) = sniff::declared_in(&tree).filter(|&found| found != encoding) {
            (encoding, tree) = (declared, read(declared)?);
        }
        let as_written = Options { limits, as_written: true, ..Options::default() };
        let written =
            tree.has_fostered.then(|| parse(tree.source(), as_written)).transpose()?.map(|(tree, _)| tree);
        if let Some(written) = &written {
            tree.take_spans_from(written);
        }
        Ok(Self::new(bytes, encoding, bom_len, limits, tree, written))
    }

    fn new(
        bytes: Arc<[u8]>,
        encoding: &'static Encoding,
        bom_len: usize,
        limits: Limits,
        tree: Tree,
        written: Option<Tree>,
    ) -> Self {
        Self {
            bytes,
            encoding,
            bom_len,
            limits,
            tree,
            written,
            offsets: OnceLock::new(),
            has_errors: OnceLock::new(),
            selectors: Default::default(),
            page_text: OnceLock::new(),
        }
    }

    pub fn bytes(&self) -> &Arc<[u8]> {
        &self.bytes
    }

    /// The decoded source, without a byte-order mark. The tree's spans are offsets into it.
    pub fn text(&self) -> &str {
        self.tree.source()
    }

    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// The tree with whatever a table may not hold left where it was written, so that it follows the source's
    /// order. On most pages that is [`Self::tree`] itself.
    pub(crate) fn written(&self) -> &Tree {
        self.written.as_ref().unwrap_or(&self.tree)
    }

    /// The encoding's WHATWG name.
    pub fn encoding(&self) -> &'static str {
        self.encoding.name()
    }

    pub fn limits(&self) -> Limits {
        self.limits
    }

    /// Whether the page has any parse error. The first call may parse it again, more closely.
    pub fn has_errors(&self) -> bool {
        let inspect = Options { limits: self.limits, inspect: true, ..Options::default() };
        let has_errors = || !parse(self.text(), inspect).is_ok_and(|(tree, _)| !tree.has_errors);
        self.tree.has_errors || *self.has_errors.get_or_init(has_errors)
    }

    /// An estimate of the memory held, with an allowance for the indexes made on first use.
    pub fn heap_size(&self) -> usize {
        const INDEX_BYTES_PER_NODE: usize = 64;
        self.bytes.len()
            + self.tree.heap_size()
            + self.written.as_ref().map_or(0, Tree::heap_size)
            + self.tree.node_count() * INDEX_BYTES_PER_NODE
            + self.offsets.get().map_or(0, OffsetMap::heap_size)
    }

    fn offsets(&self) -> &OffsetMap {
        self.offsets.get_or_init(|| OffsetMap::new(&self.bytes, self.bom_len, self.encoding, self.text()))
    }

    /// Where the character at an offset of [`Self::text`] begins in [`Self::bytes`].
    pub fn byte_offset(&self, text_offset: usize) -> usize {
        self.offsets().to_byte(text_offset)
    }

    pub fn byte_range(&self, text: Range<usize>) -> Range<usize> {
        self.byte_offset(text.start)..self.byte_offset(text.end)
    }

    /// Where a character that holds this byte begins in [`Self::text`]; exact at character boundaries.
    pub fn text_offset(&self, byte_offset: usize) -> usize {
        self.text().floor_char_boundary(self.offsets().to_text(byte_offset))
    }

    pub fn text_range(&self, bytes: Range<usize>) -> Range<usize> {
        self.text_offset(bytes.start)..self.text_offset(bytes.end)
    }

    /// New markup in this page's encoding, with character references for what that lacks.
    pub fn encode(&self, markup: &str) -> Vec<u8> {
        encoding::encode(markup, self.encoding)
    }

    pub(crate) fn can_encode(&self, c: char) -> bool {
        encoding::can_encode(c, self.encoding)
    }

    /// As [`encode_page`], but in this page's encoding and with its byte-order mark, unless the new text
    /// declares another encoding.
    pub fn encode_rewrite(&self, html: &str) -> Vec<u8> {
        let text = html.trim_start_matches('\u{feff}');
        let declared = declared_encoding(text);
        if self.bom_len > 0 && (declared.is_none() || declared == declared_encoding(self.text())) {
            return [&self.bytes[..self.bom_len], &self.encode(text)].concat();
        }
        if declared.is_none() && self.encoding != UTF_8 {
            let bytes = self.encode(text);
            if sniff::detect(&bytes) == self.encoding {
                return bytes;
            }
        }
        encode_page(html)
    }
}

/// A copy builds its own indexes when it needs them.
impl Clone for Document {
    fn clone(&self) -> Self {
        Self::new(
            self.bytes.clone(),
            self.encoding,
            self.bom_len,
            self.limits,
            self.tree.clone(),
            self.written.clone(),
        )
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Document")
            .field("bytes", &self.bytes.len())
            .field("encoding", &self.encoding())
            .field("nodes", &self.tree.node_count())
            .finish_non_exhaustive()
    }
}

/// Bytes for a page given as a string, in the encoding that a browser will then read it in: the one it
/// declares, else UTF-8.
pub fn encode_page(html: &str) -> Vec<u8> {
    if html.starts_with('\u{feff}') {
        return html.into();
    }
    let declared = declared_encoding(html);
    let encoding = declared.unwrap_or(UTF_8);
    let bytes = encoding::encode(html, encoding);
    let found = declared.unwrap_or_else(|| sniff::detect(&bytes));
    if found == encoding.output_encoding() && references_suffice(html, encoding) {
        return bytes;
    }
    // A byte-order mark outranks both declaration and detection.
    ["\u{feff}", html].concat().into_bytes()
}

fn declared_encoding(html: &str) -> Option<&'static Encoding> {
    // Most pages say it at once, which spares parsing the rest.
    const START_BYTES: usize = 2048;
    let tree_of = |html| parse(html, Options::default()).ok().map(|(tree, _)| tree);
    tree_of(&html[..html.floor_char_boundary(START_BYTES)])
        .and_then(|start| sniff::declared_in_head(&start))
        .or_else(|| sniff::declared_in(&tree_of(html)?))
        .or_else(|| sniff::prescan(html.as_bytes()))
}

/// Scripts and styles do not decode character references, so they must fit the encoding as they are.
fn references_suffice(html: &str, encoding: &'static Encoding) -> bool {
    let fits = |text: &str| text.chars().all(|c| encoding::can_encode(c, encoding));
    encoding == UTF_8
        || fits(html)
        || parse(html, Options::default()).is_ok_and(|(tree, _)| {
            let mut literal = tree.elements().filter(|&id| matches!(tree.html_name(id), "script" | "style"));
            literal.all(|id| fits(tree.outer_source(id)))
        })
}
