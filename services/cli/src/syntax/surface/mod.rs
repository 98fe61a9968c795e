//! Guards what the docs and the generated references promise. Each line of `tests/released/surface.txt`
//! is a fact that must stay true.

mod api;
mod command_line;
mod library;

use std::{collections::BTreeSet, fs};

const BASELINE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/released/surface.txt");

fn surface() -> BTreeSet<String> {
    api::facts().into_iter().chain(command_line::facts()).chain(library::facts()).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
}

/// A promise that no longer holds, or a new demand on a type that callers already use.
fn breaks<'a>(released: &BTreeSet<&'a str>, now: &BTreeSet<&'a str>) -> Vec<&'a str> {
    let known: BTreeSet<_> = released.iter().flat_map(|fact| words(fact)).collect();
    let is_demand = |fact: &str| fact.ends_with(" required");
    let is_old = |fact: &str| {
        fact.split_once(" field ").is_some_and(|(owner, _)| words(owner).all(|word| known.contains(word)))
    };
    let withdrawn = released.difference(now).filter(|fact| !is_demand(fact));
    withdrawn
        .chain(now.difference(released).filter(|fact| is_demand(fact) && is_old(fact)))
        .copied()
        .collect()
}

#[test]
fn what_was_released_still_holds_and_what_is_new_is_recorded() {
    let (baseline, surface) = (fs::read_to_string(BASELINE).unwrap(), surface());
    let (released, now) = (baseline.lines().collect(), surface.iter().map(String::as_str).collect());
    assert_eq!(breaks(&released, &now), [""; 0], "these would break programs written for an earlier release");
    if std::env::var_os("AGENTIC_HTML_RECORD").is_some() {
        return fs::write(BASELINE, now.iter().flat_map(|fact| [fact, "\n"]).collect::<String>()).unwrap();
    }
    let added: Vec<_> = now.difference(&released).collect();
    assert!(
        added.is_empty(),
        "if these are meant to be public for good, run with AGENTIC_HTML_RECORD=1: {added:#?}"
    );
}

#[test]
fn a_removal_and_a_new_demand_are_breaks_but_an_addition_is_not() {
    let released =
        BTreeSet::from(["rpc Do(A) B", "message A field x is B x = 1", "message A field x required"]);
    let now = BTreeSet::from(["rpc Do(A) B", "message A field y required", "message C field z required"]);
    assert_eq!(breaks(&released, &now), ["message A field x is B x = 1", "message A field y required"]);
}
