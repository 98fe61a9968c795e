//! Seeded properties of edits to generated sheets.

use agentic_html_css::{Batch, Change, Rule, Sheet};
use agentic_html_scope::count;
use rand::prelude::*;

use crate::{outline, sheet};

const WHOLE: &[&str] = &[
    "a{b:c}",
    ".é { top: 0; margin: 0 !important; }\n",
    "@media x{d{e:f;g:hover{}}}",
    "/* h{} */",
    "@layer i;",
    " ",
];
const SCRAPS: &[&str] = &[
    "{", "}", "(", ")", "[", "]", ";", ":", "'", "\\", "/*", "*/", "url(", "\n", "a", "--b:", "@import",
    "@media", "<!", "--", "top:0",
];

fn css(rng: &mut StdRng, most: usize) -> String {
    let (length, scraps) = (rng.random_range(0..=most), *[0.0, 0.2, 0.8].choose(rng).unwrap());
    (0..length).map(|_| *if rng.random_bool(scraps) { SCRAPS } else { WHOLE }.choose(rng).unwrap()).collect()
}

fn range_in(text: &str, rng: &mut StdRng) -> std::ops::Range<usize> {
    let start = text.floor_char_boundary(rng.random_range(0..=text.len()));
    start..text.ceil_char_boundary(start + rng.random_range(1..6))
}

/// The new sheet, if the gate accepts the change.
fn accepted(old: &Sheet, change: Change) -> Option<Sheet> {
    let mut batch = Batch::default();
    batch.admit(0, vec![change]).unwrap();
    let new = old.reparse(batch.apply(old)).unwrap();
    (batch.judge(old, &new) == Default::default()).then_some(new)
}

#[test]
fn a_resumed_parse_is_the_full_one() {
    let mut rng = StdRng::seed_from_u64(1);
    for _ in 0..count(10_000, 300_000) {
        let mut text = css(&mut rng, 40);
        let old = sheet(&text);
        text.replace_range(range_in(&text, &mut rng), &css(&mut rng, 2));
        assert_eq!(outline(&old.reparse(text.clone()).unwrap()), outline(&sheet(&text)), "{text}");
    }
}

#[test]
fn an_accepted_change_leaves_every_other_rule_as_it_was() {
    let (mut rng, rounds, mut judged) = (StdRng::seed_from_u64(2), count(20_000, 500_000), 0);
    for _ in 0..rounds {
        let (old, new_css) = (sheet(&css(&mut rng, 8)), css(&mut rng, 2));
        let Some(rule) = old.rules().choose(&mut rng) else { continue };
        let change = match rng.random_range(0..7) {
            0 => rule.replace(&new_css),
            1 => rule.insert_before(&new_css),
            2 => rule.insert_after(&new_css),
            3 => old.append(&new_css),
            4 => old.prepend(&new_css),
            _ => old.reword(range_in(old.text(), &mut rng), &new_css),
        };
        let cut = change.cuts()[0].clone();
        let Some(new) = accepted(&old, change) else { continue };
        judged += 1;
        let is_apart = |rule: &Rule| rule.span().end <= cut.range.start || cut.range.end <= rule.span().start;
        for rule in old.rules().filter(is_apart) {
            let start = rule.span().start;
            let moved =
                if start < cut.range.start { start } else { start + cut.text.len() - cut.range.len() };
            let now = new.rule_starting_at(moved).filter(|now| now.depth() == rule.depth());
            // A rule that nothing ends runs on over whatever comes next.
            let is_ended = rule.span().end < cut.range.start && rule.source().ends_with([';', '}'])
                || start >= cut.range.end;
            assert!(
                now.is_some_and(|now| !is_ended || now.source() == rule.source()),
                "{:?} {cut:?}",
                old.text()
            );
        }
    }
    assert!(judged > rounds / 5, "only {judged} were accepted");
}

#[test]
fn a_merged_declaration_wins_and_the_others_stay() {
    let (mut rng, rounds, mut merged) = (StdRng::seed_from_u64(3), count(10_000, 300_000), 0);
    for _ in 0..rounds {
        let old = sheet(&format!(
            "z{{{}{}}}",
            css(&mut rng, 4),
            ["", "top:0", "inset:0;"].choose(&mut rng).unwrap()
        ));
        let rule = old.rules().choose(&mut rng).unwrap();
        let Some(new) = rule.merge("top:1px").ok().and_then(|change| accepted(&old, change)) else {
            continue;
        };
        merged += 1;
        let now = new.rule_starting_at(rule.span().start).unwrap();
        let others = |rule: Rule| {
            rule.declarations().filter(|it| it.property != "top").map(|it| it.property).collect::<Vec<_>>()
        };
        let last = now.declarations().filter(|it| matches!(&*it.property, "top" | "inset")).last();
        assert!(
            last.is_some_and(|last| last.value.contains("1px")),
            "{:?} gave {:?}",
            old.text(),
            new.text()
        );
        assert_eq!(
            (others(now), new.rules().count()),
            (others(rule), old.rules().count()),
            "{:?}",
            old.text()
        );
    }
    assert!(merged > rounds / 3, "only {merged} were merged");
}
