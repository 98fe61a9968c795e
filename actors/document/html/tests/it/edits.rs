//! Splices found between two versions, and undoing patches.

use agentic_html_engine::{Edit, EditKind, Restoration, Splice, Undo, UndoConflict};
use rand::prelude::*;

use crate::support::replay;

fn restore(bytes: &[u8], restorations: &[Restoration]) -> Vec<u8> {
    assert!(restorations.is_sorted_by(|a, b| a.range.end <= b.range.start));
    let mut bytes = bytes.to_vec();
    for restoration in restorations.iter().rev() {
        bytes.splice(restoration.range.clone(), restoration.bytes.iter().copied());
    }
    bytes
}

fn noise(rng: &mut StdRng, most: usize) -> Vec<u8> {
    (0..rng.random_range(0..=most)).map(|_| *b"ab<> \n;\xff".choose(rng).unwrap()).collect()
}

/// A few disjoint replacements, each a patch of its own.
fn random_edit(rng: &mut StdRng, old: &[u8]) -> (Vec<u8>, Edit) {
    let mut starts: Vec<usize> =
        (0..rng.random_range(1..5)).map(|_| rng.random_range(0..=old.len())).collect();
    starts.sort_unstable();
    let (mut new, mut splices, mut at) = (Vec::new(), Vec::new(), 0);
    for (patch, start) in starts.into_iter().enumerate() {
        let start = start.max(at);
        new.extend(&old[at..start]);
        at = (start + rng.random_range(0..8)).min(old.len());
        let new_start = new.len();
        new.extend(noise(rng, 8));
        splices.push(Splice {
            old: start..at,
            new: new_start..new.len(),
            patch: Some(patch),
            ..Splice::default()
        });
    }
    new.extend(&old[at..]);
    (new, Edit { kind: EditKind::Patched, splices })
}

#[test]
fn between_reproduces_the_new_bytes() {
    let mut rng = StdRng::seed_from_u64(1);
    for _ in 0..5000 {
        let old = noise(&mut rng, 80);
        let new = if rng.random() { random_edit(&mut rng, &old).0 } else { noise(&mut rng, 80) };
        assert_eq!(replay(&old, &new, &Edit::between(&old, &new)), new);
    }
}

#[test]
fn between_pairs_lines_by_their_content_when_a_file_is_indented_anew() {
    let old = "<div>\n  <div>\n    <div>\n      a\n    </div>\n  </div>\n  <div>\n    <div>\n      b\n    </div>\n  </div>\n</div>\n";
    let new = old.replace("\n  ", "\n");
    let edit = Edit::between(old.as_bytes(), new.as_bytes());
    let removed: Vec<_> = edit.splices.iter().map(|it| (&old[it.old.clone()], it.new.len())).collect();
    assert_eq!(removed, [("  ", 0); 10]);
}

#[test]
fn between_is_tight_on_one_line_and_in_utf16() {
    let old: String = (0..5000).map(|row| format!("<p>row {row} 日本</p>")).collect();
    let new = old.replace("row 17 ", "line 17 ").replace("row 4900 日", "row 4900 旦");
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (old, new, unit) in
        [(old.clone().into_bytes(), new.clone().into_bytes(), 1), (utf16(&old), utf16(&new), 2)]
    {
        let edit = Edit::between(&old, &new);
        assert_eq!(replay(&old, &new, &edit), new);
        assert_eq!(edit.splices.iter().map(|splice| splice.old.len()).collect::<Vec<_>>(), [3 * unit, unit]);
        assert!(edit.splices.iter().all(|splice| splice.old.start % unit == 0 && splice.new.end % unit == 0));
    }
}

#[test]
fn unrelated_pages_give_a_bounded_edit() {
    let mut rng = StdRng::seed_from_u64(2);
    let (old, new) = (noise(&mut rng, 300_000), noise(&mut rng, 300_000));
    let edit = Edit::between(&old, &new);
    assert_eq!(replay(&old, &new, &edit), new);
    assert!(edit.splices.len() <= 4096);
}

#[test]
fn undoing_every_patch_gives_the_first_version() {
    let mut rng = StdRng::seed_from_u64(3);
    for _ in 0..5000 {
        let first = noise(&mut rng, 40);
        let (mut head, mut undo) = (first.clone(), Undo::default());
        for _ in 0..rng.random_range(1..6) {
            let (new, edit) = random_edit(&mut rng, &head);
            undo.step(&edit, &[0, 1, 2, 3], Some(&head)).unwrap();
            head = new;
        }
        assert_eq!(restore(&head, &undo.finish(&head).unwrap()), first);
    }
}

/// Plays versions of `(old words, new words, undone)` patches over `page`, and undoes the marked ones.
fn undo_history(page: &str, versions: &[&[(&str, &str, bool)]]) -> Result<String, UndoConflict> {
    let (mut head, mut undo) = (page.to_owned(), Undo::default());
    for patches in versions {
        let (mut new, mut splices, mut at) = (String::new(), Vec::new(), 0);
        for (patch, (from, to, _)) in patches.iter().enumerate() {
            let start = at + head[at..].find(from).unwrap();
            new += &head[at..start];
            at = start + from.len();
            // New words in brackets are moved from where they stood.
            let moved = to.strip_prefix('[').and_then(|to| to.strip_suffix(']'));
            let to = moved.unwrap_or(to);
            let (old, new_range) = (start..at, new.len()..new.len() + to.len());
            let moved_from = moved.and_then(|words| head.find(words));
            splices.push(Splice {
                old,
                new: new_range,
                patch: Some(patch),
                moved_from,
                replaces_element: false,
            });
            new += to;
        }
        new += &head[at..];
        let undone: Vec<usize> = (0..patches.len()).filter(|patch| patches[*patch].2).collect();
        let before = (!undone.is_empty()).then_some(head.as_bytes());
        undo.step(&Edit { kind: EditKind::Patched, splices }, &undone, before)?;
        head = new;
    }
    Ok(String::from_utf8(restore(head.as_bytes(), &undo.finish(head.as_bytes())?)).unwrap())
}

#[test]
fn undo_keeps_other_changes() {
    let undone = |versions| undo_history("one two three", versions);
    let same_batch: &[&[_]] = &[&[("one", "1", false), ("two", "2", true), ("three", "3", false)]];
    assert_eq!(undone(same_batch).unwrap(), "1 two 3");
    let touching: &[&[_]] = &[&[("two", "2", true)], &[("one ", "first-", false), (" three", "", false)]];
    assert_eq!(undone(touching).unwrap(), "first-two");
    let twice: &[&[_]] = &[&[("two", "TWO", true)], &[("one", "1", false)], &[("O th", "", true)]];
    assert_eq!(undone(twice).unwrap(), "1 two three");
    let moved_later: &[&[_]] = &[&[("re", "RE", true)], &[("", "[thREe]", false), ("thREe", "", false)]];
    assert_eq!(undone(moved_later).unwrap(), "threeone two ");
}

#[test]
fn undo_refuses_to_lose_a_later_change() {
    let undone = |versions| undo_history("one two three", versions);
    assert_eq!(undone(&[&[("two", "TWO", true)], &[("W", "w", false)]]), Err(UndoConflict));
    assert_eq!(undone(&[&[("two", "", true)], &[("e  t", "-", false)]]), Err(UndoConflict));
}
