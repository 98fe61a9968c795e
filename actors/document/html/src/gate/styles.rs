//! Gives the verdict on an edit to CSS as the gate's own checks.

use std::sync::Arc;

use agentic_html_css::{Problem, Verdict};

use super::{Candidate, CheckCode, Gate, has_change, parse_ok};
use crate::{Edit, ParseError};

#[derive(Default)]
pub(crate) struct StyleProblems {
    pub unbalanced: Vec<String>,
    pub dangerous: Vec<String>,
    pub out_of_bounds: Vec<String>,
    disturbed: usize,
}

impl StyleProblems {
    /// `line` is the line of the file for an offset of the old CSS.
    pub(crate) fn add(
        &mut self,
        verdict: Verdict,
        label: impl Fn(usize) -> String,
        line: impl Fn(usize) -> usize,
    ) {
        let word = |Problem { patch, offset, message }| {
            format!("{}, at line {}: {message}", label(patch), line(offset))
        };
        self.unbalanced.extend(verdict.unbalanced.into_iter().map(word));
        self.dangerous.extend(verdict.dangerous.into_iter().map(word));
        self.out_of_bounds.extend(verdict.out_of_bounds.into_iter().map(word));
        self.disturbed += verdict.disturbed;
    }

    /// The candidate for a file that is all CSS.
    pub(crate) fn into_candidate<D>(
        self,
        old: &[u8],
        bytes: Arc<[u8]>,
        document: Result<D, ParseError>,
        edit: Edit,
        warnings: Vec<String>,
    ) -> Candidate<D> {
        let checks = vec![
            parse_ok(&document),
            has_change(old, &bytes),
            CheckCode::TagBalanced.finds_in(&document, |_| self.unbalanced),
            CheckCode::NoDangerousNode.finds_in(&document, |_| self.dangerous),
            CheckCode::NoOutOfBounds.finds_in(&document, |_| self.out_of_bounds),
            CheckCode::SelectorUnique.does_not_apply("a stylesheet"),
        ];
        Candidate {
            bytes,
            document,
            edit,
            gate: Gate { checks },
            warnings,
            unexpected_changes: self.disturbed,
        }
    }
}
