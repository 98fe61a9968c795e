//! A running app: its server, its captured pages, and where their elements are written.

use std::{collections::BTreeMap, ops::Range};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Hash, Place, VersionNo, Viewport};

/// A server on loopback, which speaks plain HTTP.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DevServer {
    /// As a URL spells it.
    pub host: String,
    pub port: u16,
    /// The path and query that the session opened at.
    pub route: String,
    /// Of that URL, without its `#`. Some routers choose the page by it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fragment: Option<String>,
}

impl DevServer {
    pub fn authority(&self) -> String {
        format!("{}:{}", self.host, self.port)
    }

    pub fn origin(&self) -> String {
        format!("http://{}", self.authority())
    }
}

/// What a session remembers of a [`Capture`], to find it again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ListedCapture {
    pub blob: Hash,
    /// Of the files that made the page. An undo leads back to the same ones.
    pub files: Hash,
    pub route: String,
    pub viewport: Viewport,
    /// A reviewer's tab showed it, and not our own browser.
    pub is_from_tab: bool,
    pub at: Timestamp,
}

/// A rendered page, as a static document with its styles inside.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Capture {
    pub route: String,
    /// The version whose files `traces` point into.
    pub version: VersionNo,
    /// The id of the guest whose tab showed it. It may be made up, so it is not traced.
    pub guest: Option<String>,
    pub html: String,
    /// From the numbers that a tab gave its elements to those of the document.
    pub numbers: BTreeMap<u32, u32>,
    /// By the document's numbers.
    pub traces: BTreeMap<u32, Trace>,
    /// Why the app did not compile or start.
    pub build_error: Option<String>,
    /// What its scripts threw.
    pub errors: Vec<String>,
    /// The app's own URLs that did not load.
    pub missing: Vec<String>,
}

/// The page that a note on an app was made on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoteCapture {
    pub blob: Hash,
    /// The version whose files `trace` points into.
    pub version: VersionNo,
    /// Of the note's element.
    pub trace: Trace,
}

/// What is known of where an element comes from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// It has been checked against the file.
    pub source: Option<Source>,
    /// Guesses.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<Place>,
    /// Of the element's own text, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub literals: Vec<Literal>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub at: Position,
    pub kind: SourceKind,
    /// How many elements of the page come from there.
    pub instances: usize,
    /// The components around it, innermost first.
    pub used_from: Vec<Position>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SourceKind {
    Tag,
    /// A library wrote the tag, for this component of the project.
    Component,
}

/// Some words of a page, and the bytes that write them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Literal {
    pub at: Position,
    pub range: Range<usize>,
    pub text: String,
    /// How many elements of the page show it.
    pub instances: usize,
}

/// A character of a file, counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub path: String,
    pub line: usize,
    pub column: usize,
}

impl From<Position> for Place {
    fn from(Position { path, line, .. }: Position) -> Self {
        Self { path, line }
    }
}
