//! What a task's words say about the resources it needs.

use std::collections::HashSet;

use serde::Serialize;

use crate::text::is_space;

const STOP_WORDS: &str = "a also an and any are as at be but by can do does exactly for from get has have if \
    in into is it its me my no not of on onto or our out please single so than that the then there these \
    they this to up use want was were what when which who will with would you your";

/// Words that make a task range over resources it does not name.
const AGGREGATE_CUES: &str = "all any average best biggest both bottom cheapest compare comparison \
    costliest count each enumerate every first highest largest last list longest lowest many max maximum \
    min minimum much newest oldest priciest shortest smallest sum top total worst than except besides without";

/// A task, as it is matched against a page.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Intent {
    /// Its distinct stems, without stop words.
    pub tokens: Vec<String>,
    /// Whether it ranges over the whole collection, as "the cheapest" does.
    pub aggregate: bool,
    /// The words that show so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aggregate_cue: Option<String>,
}

impl Intent {
    pub(super) fn read(text: &str) -> Self {
        let is_among = |list: &str, token: &str| list.split(' ').any(|word| word == token);
        let raw = tokens(text);
        let cue = raw.iter().find(|token| is_among(AGGREGATE_CUES, token)).cloned();
        let aggregate_cue = cue.or_else(|| phrase_cue(&text.to_lowercase()));
        let mut seen = HashSet::new();
        let stems = raw.iter().filter(|token| !is_among(STOP_WORDS, token)).map(|token| stem(token));
        let tokens = stems.filter(|&stem| seen.insert(stem)).map(str::to_owned).collect();
        Self { tokens, aggregate: aggregate_cue.is_some(), aggregate_cue }
    }
}

fn phrase_cue(text: &str) -> Option<String> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let starts = |phrase: &'static str| {
        let found = text.match_indices(phrase).filter(move |&(at, _)| !text[..at].ends_with(is_word));
        found.map(move |(at, _)| (at, &text[at + phrase.len()..]))
    };
    let with_next_word = |first| {
        starts(first).find_map(|(at, rest)| {
            let next = rest.strip_prefix(is_space)?.trim_start_matches(is_space);
            let after = next.strip_prefix(is_word)?.trim_start_matches(is_word);
            Some(&text[at..text.len() - after.len()])
        })
    };
    let one_of = || starts("one of the").any(|(_, rest)| !rest.starts_with(is_word)).then_some("one of the");
    with_next_word("most").or_else(|| with_next_word("least")).or_else(one_of).map(str::to_owned)
}

/// Runs of ASCII letters and digits in lower case, with `camelCase` taken apart.
pub(super) fn tokens(text: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(text.len());
    let mut previous = ' ';
    for c in text.chars() {
        if previous.is_ascii_lowercase() && c.is_ascii_uppercase() {
            spaced.push(' ');
        }
        spaced.extend(c.to_lowercase());
        previous = c;
    }
    let runs = spaced.split(|c: char| !c.is_ascii_alphanumeric());
    runs.filter(|run| !run.is_empty()).map(str::to_owned).collect()
}

pub(super) fn stem(token: &str) -> &str {
    token.strip_suffix('s').filter(|rest| rest.len() >= 3 && !rest.ends_with('s')).unwrap_or(token)
}
