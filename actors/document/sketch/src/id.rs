//! Ids. Each says what kind of thing it names, so one kind is never taken for another.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::Fault;

/// An item refers only to kinds that come before its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    Frame,
    Element,
    Note,
    Flow,
    Shape,
    Backdrop,
}

impl Kind {
    pub const ALL: [Self; 6] =
        [Self::Frame, Self::Element, Self::Note, Self::Flow, Self::Shape, Self::Backdrop];

    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Frame => "frame",
            Self::Element => "block",
            Self::Note => "note",
            Self::Flow => "flow",
            Self::Shape => "shape",
            Self::Backdrop => "backdrop",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.noun())
    }
}

/// `<kind>-<number>`, such as `block-12`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct ItemId {
    pub kind: Kind,
    pub(crate) number: u32,
}

impl fmt::Display for ItemId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}-{}", self.kind, self.number)
    }
}

impl FromStr for ItemId {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        let read = || {
            let (noun, digits) = text.split_once('-')?;
            let kind = Kind::ALL.into_iter().find(|kind| kind.noun() == noun)?;
            // `+1` and `01` would be second spellings.
            Some(Self { kind, number: digits.parse().ok().filter(|_| !digits.starts_with(['+', '0']))? })
        };
        read().ok_or_else(|| Fault::new(format!("`{text:.40}` is not an id. Ids look like `frame-1`")))
    }
}

impl From<ItemId> for String {
    fn from(id: ItemId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for ItemId {
    type Error = Fault;

    fn try_from(text: String) -> Result<Self, Fault> {
        text.parse()
    }
}
