//! Parsing with source spans.
//!
//! html5ever reports no offsets, so html5gum tokenizes and html5ever's own tree builder builds:
//! `emitter` joins the two, `sink` fills a `draft`, and `layout` puts that in document order.
//! After an edit, `resume` does all that for the changed part alone.

mod budget;
mod calm;
mod draft;
mod emitter;
mod layout;
mod reader;
mod resume;
mod sink;
mod strings;

use std::ops::Range;

use html5ever::LocalName;
use html5ever::tendril::StrTendril;
use html5ever::tree_builder::{TreeBuilder, TreeBuilderOpts};
use html5gum::{State, Tokenizer};

use self::emitter::Emitter;
use self::reader::Reader;
pub(crate) use self::resume::resume;
use self::sink::Sink;
use crate::names;
use crate::tree::{NodeId, Tree};

/// Offsets are kept in 32 bits, with room for the values that decoding adds.
const MAX_SOURCE_LEN: usize = u32::MAX as usize / 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    pub max_bytes: usize,
    pub max_depth: usize,
    pub max_nodes: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_bytes: 16 << 20, max_depth: 2048, max_nodes: 1_000_000 }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    #[error("the page is empty")]
    Empty,
    #[error("the file holds binary data, or UTF-16 with no byte-order mark, and not HTML")]
    Binary,
    #[error("the page is {size} bytes, over the limit of {limit}")]
    TooLarge { size: usize, limit: usize },
    /// Also a page that stays so deep for so long that parsing it would take many seconds.
    #[error("the page nests elements too deeply (the limit is {limit} levels); close the tags left open")]
    TooDeep { limit: usize },
    /// Also a page whose misnested tags have the parser copy as many attributes.
    #[error("the page has more than the limit of {limit} nodes")]
    TooManyNodes { limit: usize },
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Options<'a> {
    pub limits: Limits,
    pub start: Start<'a>,
    /// Leave what a table may not hold where it was written, where a browser moves it before the table.
    pub as_written: bool,
    /// Fill in [`Tokens`] and count the tokenizer's errors, at some cost in speed.
    pub inspect: bool,
}

/// Where the source is taken to stand.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) enum Start<'a> {
    #[default]
    Page,
    /// The content of this element, as for `innerHTML`. Its nodes are the children of the tree's root, or of the
    /// document if that is the context.
    Fragment(&'a Tree, NodeId),
    /// The middle of a page, with this element and its ancestors open. The tree has a stand-in for each.
    Within(&'a Tree, NodeId),
}

/// The tags as they were written, whatever the tree builder made of them.
#[derive(Debug, Default)]
pub(crate) struct Tokens {
    pub tags: Vec<WrittenTag>,
    /// What the source ends in the middle of, and where that began.
    pub unfinished: Option<(&'static str, usize)>,
}

#[derive(Debug)]
pub(crate) struct WrittenTag {
    pub name: LocalName,
    pub span: Range<usize>,
    pub is_end: bool,
}

pub(crate) fn parse(source: &str, options: Options) -> Result<(Tree, Tokens), ParseError> {
    if source.len() > MAX_SOURCE_LEN {
        return Err(ParseError::TooLarge { size: source.len(), limit: MAX_SOURCE_LEN });
    }
    let source = StrTendril::from_slice(source);
    let sink = Sink::new(&source, options);
    let (builder, state) = match options.start {
        Start::Page => (TreeBuilder::new(sink, TreeBuilderOpts::default()), State::Data),
        Start::Fragment(tree, NodeId::DOCUMENT) | Start::Within(tree, _) => {
            // Only in a `srcdoc` does the lack of a doctype leave the mode as it is.
            let opts =
                TreeBuilderOpts { quirks_mode: tree.quirks, iframe_srcdoc: true, ..Default::default() };
            (TreeBuilder::new(sink, opts), State::Data)
        }
        Start::Fragment(tree, element) => {
            let context = sink.context(tree, element);
            let opts = TreeBuilderOpts { quirks_mode: tree.quirks, ..TreeBuilderOpts::default() };
            (TreeBuilder::new_for_fragment(sink, context, None, opts), state_in(tree.html_name(element)))
        }
    };
    let mut tokens = Tokens::default();
    let mut emitter = Emitter::new(&source, &builder, options.inspect.then_some(&mut tokens));
    if let Start::Within(tree, element) = options.start {
        emitter.reopen(tree, element);
    }
    let mut tokenizer = Tokenizer::new_with_emitter(Reader::new(&source), emitter);
    tokenizer.set_state(state);
    // The only token that the emitter ever yields is a broken limit.
    if let Some(Ok(error)) = tokenizer.next() {
        return Err(error);
    }
    drop(tokenizer);
    Ok((layout::finish(builder.sink.into_draft(), options.limits)?, tokens))
}

fn state_in(element: &str) -> State {
    match element {
        "title" | "textarea" => State::RcData,
        // No end tag can close the context, so all the literal states read alike.
        _ if names::is_raw_text(element) => State::PlainText,
        _ => State::Data,
    }
}
