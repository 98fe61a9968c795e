//! Seeded properties of patching, over generated and real pages.

mod edits;
mod oracle;

use agentic_html_engine::{Action, Candidate, Document, NodeId, Patch, Undo};
use rand::prelude::*;

use self::oracle::Oracle;
use crate::soup;
use crate::support::replay;

/// Whether text is only what a seam may write: bare tags, or a line end.
fn is_implied(text: &str) -> bool {
    text.trim_ascii()
        .split_inclusive('>')
        .all(|tag| tag.starts_with('<') && tag.ends_with('>') && !tag.contains(' '))
}

/// Every byte that differs lies in a target, or is the patch's content or an implied tag at a target's edge.
fn check_bytes(page: &Document, patches: &[Patch], candidate: &Candidate) -> Result<(), String> {
    assert_eq!(replay(page.bytes(), &candidate.bytes, &candidate.edit), *candidate.bytes);
    let tree = page.tree();
    let splices = &candidate.edit.splices;
    for (index, splice) in splices.iter().enumerate() {
        // A change inside something that moves stands between two pieces of it, for the bytes that they skip.
        let skipped = || {
            let (before, after) = (&splices[index.checked_sub(1)?], splices.get(index + 1)?);
            let is_inside =
                before.patch == after.patch && before.patch != splice.patch && before.old == after.old;
            Some(before.moved_from? + before.new.len()..after.moved_from?).filter(|_| is_inside)
        };
        let Some(patch) = splice.patch.map(|index| &patches[index]) else {
            // Part of a tag that several patches need.
            assert!(splice.old.len() <= 1 && !candidate.bytes[splice.new.clone()].contains(&b' '));
            continue;
        };
        let (old, new) = (
            page.text_range(skipped().unwrap_or(splice.old.clone())),
            String::from_utf8_lossy(&candidate.bytes[splice.new.clone()]),
        );
        let target = page.resolve(&patch.selector).unwrap();
        let (outer, inner) = (tree.span(target), tree.inner_span(target));
        let within = |range: std::ops::Range<usize>| range.start <= old.start && old.end <= range.end;
        let is_content = || new.replace('\r', "") == *patch.content.as_ref().unwrap() || is_implied(&new);
        let is_in_bounds = match patch.action {
            Action::Delete => old == outer && new.is_empty() || within(outer) && is_implied(&new),
            Action::Replace => within(outer) && is_content(),
            Action::InsertBefore => within(outer.start..outer.start) && is_content(),
            Action::InsertAfter => within(outer.end..outer.end) && is_content(),
            // Opening a self-closed shape takes its slash.
            Action::Prepend | Action::Append | Action::SetText if &page.text()[old.clone()] == "/" => {
                within(outer)
            }
            Action::Prepend | Action::Append => within(inner) && old.is_empty() && is_content(),
            Action::SetText | Action::ReplaceText => within(inner),
            // Later `<html>` and `<body>` tags hold attributes of the first.
            _ if matches!(tree.name(target), "html" | "body") && patch.action != Action::Move => {
                !page.text()[old.clone()].contains(['<', '>'])
            }
            Action::ModifyStyle | Action::SetAttribute | Action::RemoveAttribute => {
                within(outer.start..inner.start)
            }
            Action::Move => {
                let destination = tree.span(page.resolve(patch.destination.as_ref().unwrap()).unwrap());
                let is_a_piece = splice.moved_from.is_some_and(|from| {
                    let piece = from..from + splice.new.len();
                    let whole = page.byte_range(outer.clone());
                    whole.start <= piece.start
                        && piece.end <= whole.end
                        && page.bytes()[piece] == candidate.bytes[splice.new.clone()]
                });
                (within(outer) || within(destination)) && (is_implied(&new) || is_a_piece)
            }
        };
        if !is_in_bounds {
            return Err(format!("{new:?} was written at {old:?}"));
        }
    }
    Ok(())
}

/// Undoing every patch gives the old bytes, and the gate lets it.
fn check_undo(page: &Document, applied: &[usize], candidate: &Candidate) -> Result<(), String> {
    let mut undo = Undo::default();
    undo.step(&candidate.edit, applied, Some(page.bytes())).unwrap();
    let restored = candidate.document.as_ref().unwrap().restore(&undo.finish(&candidate.bytes).unwrap());
    let leaves_a_tag = candidate.edit.splices.iter().any(|splice| splice.patch.is_none());
    // A known false alarm: a `<select>` ends an open one, so moving either can swap which tag is the element.
    let is_allowed = restored.gate.ok() || page.text().contains("<select><select>");
    let is_undone = (leaves_a_tag || restored.bytes == *page.bytes()) && is_allowed;
    if is_undone { Ok(()) } else { Err(format!("it cannot be undone: {:?}", restored.gate)) }
}

/// Applies a batch, and holds what the gate accepts to every property. The error is why it was not accepted.
fn try_batch(name: &str, page: &Document, oracle: &Oracle, patches: &[Patch]) -> Result<(), String> {
    let patched = page.patch(patches);
    let candidate = patched.candidate.ok_or_else(|| patched.failures[0].reason.clone())?;
    if let Some(check) = candidate.gate.checks.iter().find(|check| !check.ok) {
        return Err(check.message.clone());
    }
    let result = candidate.document.as_ref().unwrap().text();
    let applied: Vec<&Patch> = patched.applied.iter().map(|&index| &patches[index]).collect();
    let mut wrong = check_bytes(page, patches, &candidate)
        .and_then(|()| check_undo(page, &patched.applied, &candidate))
        .err();
    if oracle.can_judge() {
        wrong = wrong.or_else(|| oracle.difference(&applied, result));
    }
    let shown = if result.len() < 2000 { result } else { "" };
    assert!(wrong.is_none(), "{}\nin {name:?}\nto {shown:?}\nby {applied:?}", wrong.unwrap_or_default());
    Ok(())
}

#[test]
fn harmless_edits_to_real_pages_are_accepted() {
    let corpus = soup::corpus();
    let mut rng = StdRng::seed_from_u64(20);
    let mut actions = Action::ALL.into_iter().cycle();
    let (mut tried, mut refused) = (0, Vec::new());
    for (name, page) in &corpus {
        let (oracle, elements) = (Oracle::new(page), page.tree().elements().collect::<Vec<NodeId>>());
        assert!(oracle.can_judge(), "{name}");
        for action in actions.by_ref().take(soup::count::<usize>(360, 10_000).div_ceil(corpus.len())) {
            let mut attempts = (0..10_000)
                .filter_map(|_| edits::harmless(page, *elements.choose(&mut rng).unwrap(), action, &mut rng));
            let patch = attempts.next().unwrap_or_else(|| panic!("{name} has no place for {action:?}"));
            tried += 1;
            refused
                .extend(try_batch(name, page, &oracle, &[patch]).err().map(|why| format!("{name}: {why}")));
        }
    }
    println!("{} of {tried} refused\n{}", refused.len(), refused.join("\n"));
    assert!(refused.len() * 1000 <= tried);
}

/// Tries reckless batches, and counts those that were accepted with the oracle watching.
fn try_recklessly(name: &str, page: &Document, batches: usize, rng: &mut StdRng) -> usize {
    let (oracle, elements) = (Oracle::new(page), page.tree().elements().collect::<Vec<NodeId>>());
    let mut accepted = 0;
    for _ in 0..batches {
        let size = rng.random_range(1..=4);
        let patches: Vec<Patch> =
            std::iter::repeat_with(|| edits::reckless(page, &elements, rng)).flatten().take(size).collect();
        accepted += usize::from(try_batch(name, page, &oracle, &patches).is_ok() && oracle.can_judge());
    }
    accepted
}

#[test]
fn what_the_gate_accepts_on_generated_pages_is_what_was_meant() {
    let mut rng = StdRng::seed_from_u64(21);
    let pages = soup::count(1000, 25_000);
    let accepted: usize =
        soup::generated(22, pages).map(|page| try_recklessly(page.text(), &page, 8, &mut rng)).sum();
    println!("{accepted} of {} batches accepted and judged", pages * 8);
    assert!(accepted > pages, "too few were accepted to show anything");
}

#[test]
fn what_the_gate_accepts_on_real_pages_is_what_was_meant() {
    let mut rng = StdRng::seed_from_u64(23);
    let (corpus, batches) = (soup::corpus(), soup::count(6, 100));
    let accepted: usize =
        corpus.iter().map(|(name, page)| try_recklessly(name, page, batches, &mut rng)).sum();
    println!("{accepted} of {} batches accepted and judged", corpus.len() * batches);
    assert!(accepted >= corpus.len() * batches / 4, "too few were accepted to show anything");
}

#[test]
fn a_patch_to_every_match_is_that_patch_to_each() {
    let actions =
        [Action::Delete, Action::SetText, Action::InsertAfter, Action::Prepend, Action::SetAttribute];
    let (mut rng, pages, mut compared) = (StdRng::seed_from_u64(24), soup::count(1000, 25_000), 0);
    for page in soup::generated(25, pages) {
        let (selector, action) = (
            *["div, li, p", "body :not(a, b, i, font, nobr)"].choose(&mut rng).unwrap(),
            *actions.choose(&mut rng).unwrap(),
        );
        let patch = |selector| Patch {
            content: Some("x".into()),
            name: Some("lang".into()),
            ..Patch::new(selector, action)
        };
        let matches = page.select(selector).unwrap();
        // In a batch, a patch inside what an earlier one removes is the one that fails.
        let each = page.patch(&matches.iter().map(|&id| patch(page.selector(id))).collect::<Vec<_>>());
        let all =
            page.patch(&[Patch { all: true, count: Some(matches.len()), ..patch(selector.to_owned()) }]);
        if let Some((each, all)) =
            each.candidate.zip(all.candidate).filter(|_| Oracle::new(&page).can_judge())
        {
            compared += usize::from(matches.len() > 1);
            assert_eq!(
                String::from_utf8_lossy(&all.bytes),
                String::from_utf8_lossy(&each.bytes),
                "{}",
                page.text()
            );
            assert!(all.gate.ok() || !each.gate.ok(), "{}\n{:?}", page.text(), all.gate);
        }
    }
    assert!(compared > pages / 10, "too few were compared to show anything");
}
