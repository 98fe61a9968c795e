//! A gated patch and its peers, taking turns.

use std::{hint::black_box, time::Instant};

use agentic_html_engine::{Document, Patch};
use anyhow::{Result, ensure};

use super::{by_contender, edits};
use crate::{
    pages,
    peers::{cheerio::Cheerio, html5ever, lol_html},
    report::{Report, ms_since},
    rig::Rig,
};

pub(super) fn run(rig: &Rig) -> Result<Report> {
    let (mut report, mut cheerio) = (Report::default(), Cheerio::start()?);
    for saved in rig.size(&[pages::SMALL][..], &[pages::SMALL, pages::MEDIUM, pages::LARGE]) {
        let (name, page) = (saved.0, pages::parse(&saved.read()?)?);
        let patches = edits::chain(&page, rig.size(7, 21))?;
        cheerio.warm_up(rig, page.text(), &patches)?;
        let rounds = (0..rig.size(1, 7)).map(|_| round(&page, &patches, &mut cheerio));
        let [patch, whole, cheerio, lol_html, html5ever] = by_contender(&rounds.collect::<Result<Vec<_>>>()?);

        let least = if name == pages::LARGE.0 { 500.0 } else { 15.0 };
        report.add_median(format!("{name}: a gated patch"), &patch, "ms");
        report.add_ratio(format!("{name}: cheerio ÷ patch"), &cheerio, &patch).at_least(least);
        report.add_ratio(format!("{name}: html5ever ÷ patch"), &html5ever, &patch).at_least(1.0);
        report.add_ratio(format!("{name}: lol_html ÷ patch"), &lol_html, &patch);
        report.add_ratio(format!("{name}: our full parse ÷ patch"), &whole, &patch);
    }
    let [small, large] = small_and_large(rig)?;
    report.add_ratio("The patch to bench-large ÷ to bench-small", &large, &small).at_most(2.0);
    Ok(report)
}

/// Milliseconds for one edit in each round. The two pages take turns, with the same kinds of edit.
fn small_and_large(rig: &Rig) -> Result<[Vec<f64>; 2]> {
    let prepare = |saved: pages::Saved| {
        let page = pages::parse(&saved.read()?)?;
        let patches = edits::chain(&page, rig.size(7, 21))?;
        anyhow::Ok((page, patches))
    };
    let (small, large) = (prepare(pages::SMALL)?, prepare(rig.size(pages::SMALL, pages::LARGE))?);
    let each = |(page, patches): &(Document, Vec<Patch>)| {
        patch_all(page, patches).map(|(_, ms)| ms / patches.len() as f64)
    };
    let rounds = (0..rig.size(1, 21)).map(|_| Ok([each(&small)?, each(&large)?]));
    Ok(by_contender(&rounds.collect::<Result<Vec<_>>>()?))
}

/// The last version, and the milliseconds that all of them took.
fn patch_all(first: &Document, patches: &[Patch]) -> Result<(Document, f64)> {
    // A copy has no selector index, as no later version has either.
    let (copy, start) = (first.clone(), Instant::now());
    let last = patches.iter().try_fold(copy, |page, patch| edits::apply(&page, patch))?;
    Ok((last, ms_since(start)))
}

/// Milliseconds for one edit, or one parse.
fn round(first: &Document, patches: &[Patch], cheerio: &mut Cheerio) -> Result<[f64; 5]> {
    let (ours, patching) = patch_all(first, patches)?;

    let start = Instant::now();
    patches.iter().try_for_each(|_| pages::parse(first.text()).map(|page| drop(black_box(page))))?;
    let parsing = ms_since(start);

    let (theirs, in_cheerio) = cheerio.edit(first.text(), patches)?;
    let is_alike = edits::substance(&pages::parse(&theirs)?) == edits::substance(&ours);
    ensure!(is_alike, "cheerio and the engine made different pages");

    let start = Instant::now();
    let streamed =
        patches.iter().try_fold(first.text().to_owned(), |html, patch| lol_html::edit(&html, patch))?;
    let in_lol_html = ms_since(start);
    // It knows no implied elements, so it may miss some targets.
    ensure!(streamed != first.text(), "lol_html made no edit");

    let in_html5ever = patches.iter().map(|_| html5ever::time_parse(first.text())).sum();
    Ok([patching, parsing, in_cheerio, in_lol_html, in_html5ever].map(|total| total / patches.len() as f64))
}
