//! A gated patch to a rule of Bootstrap's stylesheet, and PostCSS making the same edit.

use std::{fs, hint::black_box, time::Instant};

use agentic_html_engine::{Action, Limits, Patch, Stylesheet};
use anyhow::{Context, Result, ensure};
use rand::prelude::*;

use super::by_contender;
use crate::{
    peers::postcss::Postcss,
    report::{Report, ms_since},
    rig::Rig,
};

const BOOTSTRAP: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/node_modules/bootstrap/dist/css/bootstrap.css");
/// No rule has it yet, so both sides add it.
const DECLARATION: [&str; 2] = ["caret-color", "#1a73e8"];

pub(super) fn run(rig: &Rig) -> Result<Report> {
    let css =
        fs::read_to_string(BOOTSTRAP).context("Bootstrap is missing; run `npm ci --prefix loadtest`")?;
    let parse = || Stylesheet::parse(css.as_bytes().into(), Limits::default());
    let (first, selectors, mut postcss) = (parse()?, selectors(&css, rig.size(3, 21)), Postcss::start()?);
    let patches = chain(&first, &selectors)?;

    let (warm_up, mut rounds) = (rig.size(0, 4), Vec::new());
    for _ in 0..warm_up + rig.size(1, 7) {
        let (copy, start) = (first.clone(), Instant::now());
        let ours = patches.iter().try_fold(copy, |sheet, patch| apply(&sheet, patch))?;
        let (patching, start) = (ms_since(start), Instant::now());
        patches.iter().try_for_each(|_| parse().map(|sheet| drop(black_box(sheet))))?;
        let parsing = ms_since(start);

        let (theirs, in_postcss) = postcss.declare(&css, &selectors, DECLARATION)?;
        let is_alike = theirs.split_whitespace().eq(ours.text().split_whitespace());
        ensure!(is_alike, "PostCSS and the engine made different stylesheets");
        rounds.push([patching, parsing + patching, in_postcss].map(|total| total / patches.len() as f64));
    }
    let ([patch, from_bytes, postcss], mut report) = (by_contender(&rounds[warm_up..]), Report::default());
    report.add_median(format!("A gated rule patch in {} KB", css.len() / 1000), &patch, "ms");
    report.add_ratio("PostCSS's parse, edit and print ÷ patch", &postcss, &patch).at_least(10.0);
    report.add_ratio("The same ÷ our full parse and patch", &postcss, &from_bytes);
    Ok(report)
}

/// Of outermost rules all over the sheet, each of which is the only one to have its selector.
fn selectors(css: &str, count: usize) -> Vec<&str> {
    let mut all: Vec<&str> = css
        .split("}\n")
        .filter_map(|rule| rule.trim_start_matches('\n').lines().next()?.strip_suffix(" {"))
        .collect();
    all.shuffle(&mut StdRng::seed_from_u64(1));
    let is_plain = |it: &&str| it.starts_with('.') && css.matches(&format!("\n{it} {{")).count() == 1;
    all.into_iter().filter(is_plain).take(count).collect()
}

/// A patch to each rule, each addressed to the version before it.
fn chain(first: &Stylesheet, selectors: &[&str]) -> Result<Vec<Patch>> {
    let (mut sheet, mut patches) = (first.clone(), Vec::new());
    for selector in selectors {
        let rule = sheet.text().find(&format!("\n{selector} {{")).map(|line_end| line_end + 1);
        let patch =
            Patch { rule, content: Some(DECLARATION.join(": ")), ..Patch::new("", Action::ModifyStyle) };
        sheet = apply(&sheet, &patch)?;
        patches.push(patch);
    }
    Ok(patches)
}

fn apply(sheet: &Stylesheet, patch: &Patch) -> Result<Stylesheet> {
    super::edits::accepted(patch, sheet.patch(std::slice::from_ref(patch)))
}
