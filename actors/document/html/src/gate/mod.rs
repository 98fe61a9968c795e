//! The six checks that a change must pass to become a version.
//!
//! The gate judges the edit, never the page: each check compares what is there now with what was there.

mod balance;
mod batch;
mod bounds;
mod comments;
mod danger;
mod hazard;
mod patched;
mod server_code;
mod spellings;
mod styles;
mod unique;
mod whole;

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

pub(crate) use self::batch::{Attempt, Batch};
pub(crate) use self::patched::judge;
pub(crate) use self::styles::StyleProblems;
pub(crate) use self::whole::{restore, rewrite};
use crate::{Document, Edit, ParseError};

/// A check's message lists this many problems at most.
const MAX_PROBLEMS: usize = 3;

/// A proposed version, and the gate's verdict on it.
#[derive(Debug, Clone)]
pub struct Candidate<D = Document> {
    pub bytes: Arc<[u8]>,
    pub document: Result<D, ParseError>,
    pub edit: Edit,
    pub gate: Gate,
    pub warnings: Vec<String>,
    /// How many nodes are not as the edit intended.
    pub unexpected_changes: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Gate {
    /// Always all six.
    pub checks: Vec<Check>,
}

impl Gate {
    pub fn ok(&self) -> bool {
        self.checks.iter().all(|check| check.ok)
    }

    /// One gate for a change to several files, each given with its path.
    pub fn of_files(mut gates: Vec<(String, Gate)>) -> Gate {
        if gates.len() == 1 {
            return gates.remove(0).1;
        }
        let join = |code: CheckCode| {
            let checks = || {
                gates.iter().filter_map(|(path, gate)| {
                    Some((path, gate.checks.iter().find(|check| check.code == code)?))
                })
            };
            let is_met = code == CheckCode::HasChange && checks().any(|(_, check)| check.ok);
            let failed = checks().filter(|(_, check)| !check.ok && !is_met);
            code.finds(failed.map(|(path, check)| format!("{path}: {}", check.message)))
        };
        Gate { checks: CheckCode::ALL.map(join).into() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Check {
    pub code: CheckCode,
    pub ok: bool,
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum CheckCode {
    ParseOk,
    HasChange,
    TagBalanced,
    NoDangerousNode,
    NoOutOfBounds,
    SelectorUnique,
}

impl CheckCode {
    const ALL: [Self; 6] = [
        Self::ParseOk,
        Self::HasChange,
        Self::TagBalanced,
        Self::NoDangerousNode,
        Self::NoOutOfBounds,
        Self::SelectorUnique,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::ParseOk => "PARSE_OK",
            Self::HasChange => "HAS_CHANGE",
            Self::TagBalanced => "TAG_BALANCED",
            Self::NoDangerousNode => "NO_DANGEROUS_NODE",
            Self::NoOutOfBounds => "NO_OUT_OF_BOUNDS",
            Self::SelectorUnique => "SELECTOR_UNIQUE",
        }
    }

    /// The check's outcome. Problems are drawn only as far as the message needs, so wording them may be costly.
    fn finds(self, problems: impl IntoIterator<Item = String>) -> Check {
        let mut problems: Vec<String> = problems.into_iter().take(MAX_PROBLEMS + 1).collect();
        if let Some(unlisted) = problems.get_mut(MAX_PROBLEMS) {
            *unlisted = "There are more problems of this kind.".to_owned();
        }
        let all_clear = match self {
            Self::ParseOk => "the result parses",
            Self::HasChange => "the source changes",
            Self::TagBalanced => "the new source is balanced",
            Self::NoDangerousNode => "nothing new runs script or redirects",
            Self::NoOutOfBounds => "nothing changes outside the targets",
            Self::SelectorUnique => "the selectors still name one element each",
        };
        let message = if problems.is_empty() { all_clear.to_owned() } else { problems.join("\n") };
        Check { code: self, ok: problems.is_empty(), message }
    }

    /// The outcome of a check that reads the new page, and so cannot pass if there is none.
    fn finds_in<'a, D, Problems: IntoIterator<Item = String>>(
        self,
        page: &'a Result<D, ParseError>,
        problems: impl FnOnce(&'a D) -> Problems,
    ) -> Check {
        match page {
            Ok(page) => self.finds(problems(page)),
            Err(_) => self.finds(["not checked, as the result does not parse; see PARSE_OK".to_owned()]),
        }
    }

    fn does_not_apply(self, to: &str) -> Check {
        Check { code: self, ok: true, message: format!("does not apply to {to}") }
    }
}

fn parse_ok<D>(page: &Result<D, ParseError>) -> Check {
    let problem = |error| format!("the result cannot be opened: {error}. Change the edit so that it can.");
    CheckCode::ParseOk.finds(page.as_ref().err().map(problem))
}

fn has_change(old: &[u8], new: &[u8]) -> Check {
    let problem = "the file is that way already. Read it again: the edit may have been made before.";
    CheckCode::HasChange.finds((old == new).then(|| problem.to_owned()))
}

/// What the old page had. Each thing in it excuses one like it in the new page.
struct Allowance<Key>(HashMap<Key, usize>);

impl<Key: Hash + Eq> Allowance<Key> {
    fn of(keys: impl IntoIterator<Item = Key>) -> Self {
        let mut counts = HashMap::new();
        keys.into_iter().for_each(|key| *counts.entry(key).or_default() += 1);
        Self(counts)
    }

    fn ever_had(&self, key: &Key) -> bool {
        self.0.contains_key(key)
    }

    fn excuses(&mut self, key: &Key) -> bool {
        self.0.get_mut(key).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
    }
}
