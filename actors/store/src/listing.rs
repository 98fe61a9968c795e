//! A tenant's sessions as an inbox lists them.

use std::{fmt, str::FromStr};

use crate::{Author, MalformedId, Need, Note, SessionId, SessionRecord, Timestamp};

#[derive(Clone, Debug, Default)]
pub struct SessionQuery {
    pub start: ListStart,
    pub limit: u32,
    /// Words that must all be in a session's name, path and label, or in those and one of its notes.
    pub search: String,
    /// Only open reviews with a note that waits for the person who has this id.
    pub needs_person: Option<String>,
    /// Only open reviews with a note that waits for an agent.
    pub needs_agent: bool,
    pub label: Option<String>,
    /// Only these, unless it is empty.
    pub ids: Vec<SessionId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ListStart {
    /// Begins a list, and skips so many.
    Offset(u32),
    After(Bookmark),
}

impl Default for ListStart {
    fn default() -> Self {
        Self::Offset(0)
    }
}

/// A place in the order that the sessions had when the list was begun.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bookmark {
    /// The tenant's latest event then.
    pub(crate) seq: u64,
    pub(crate) begun: Timestamp,
    pub(crate) place: Timestamp,
    pub(crate) session: SessionId,
}

impl fmt::Display for Bookmark {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seq, begun, place, session } = self;
        write!(formatter, "{session}.{seq}.{}.{}", begun.as_microsecond(), place.as_microsecond())
    }
}

/// A number, or a [`Bookmark`] as it is displayed.
impl FromStr for ListStart {
    type Err = MalformedId;

    fn from_str(text: &str) -> Result<Self, MalformedId> {
        let time = |micros: &str| Timestamp::from_microsecond(micros.parse().ok()?).ok();
        let read = || match text.splitn(4, '.').collect::<Vec<_>>()[..] {
            [offset] => offset.parse().ok().map(Self::Offset),
            [session, seq, begun, place] => Some(Self::After(Bookmark {
                seq: seq.parse().ok()?,
                begun: time(begun)?,
                place: time(place)?,
                session: session.parse().ok()?,
            })),
            _ => None,
        };
        read().ok_or(MalformedId)
    }
}

#[derive(Debug)]
pub struct SessionPage {
    pub sessions: Vec<ListedSession>,
    /// `None` after the last.
    pub next: Option<Bookmark>,
}

#[derive(Debug)]
pub struct ListedSession {
    pub id: SessionId,
    pub record: SessionRecord,
    pub waiting: Vec<WaitingNotes>,
    /// The first note that the search found, unless the session matched without one.
    pub matching_note: Option<Note>,
}

/// Those of a session's notes that have the same need of the same person.
#[derive(Debug, PartialEq)]
pub struct WaitingNotes {
    pub need: Need,
    /// `None` is an agent.
    pub person: Option<Author>,
    pub count: u64,
}
