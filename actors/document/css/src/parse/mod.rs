//! Finds rules and declarations, and recovers from errors as CSS Syntax does. Nothing here recurses.

mod item;
mod reader;
mod resume;

pub(crate) use self::item::{Body, Fault, Flaw, Item, Kind};
use self::reader::Reader;
pub(crate) use self::resume::resume;

/// Offsets are kept in 32 bits.
const MAX_TEXT_LEN: usize = u32::MAX as usize;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// Of rules within rules.
    pub max_depth: usize,
    /// Rules and declarations together.
    pub max_items: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_depth: 2048, max_items: 1_000_000 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    #[error("the CSS nests rules too deeply")]
    TooDeep,
    #[error("the CSS has too many rules and declarations")]
    TooLarge,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Parsed {
    pub items: Vec<Item>,
    /// In source order.
    pub faults: Vec<Fault>,
}

/// Parses text as what a sheet or a block holds.
pub(crate) fn parse(text: &str, body: Body, limits: Limits) -> Result<Parsed, ParseError> {
    Ok(Reader::new(text, 0, body, limits)?.read(|_| false)?.0)
}
