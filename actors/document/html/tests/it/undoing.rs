//! Notes undone one by one, when one's patches lie inside what another moved or inserted.

use std::sync::Arc;

use agentic_html_engine::{Action, Candidate, Document, Edit, Patch, Position, Undo, UndoConflict};
use rand::prelude::*;

use crate::soup::page;

struct Version {
    before: Arc<[u8]>,
    edit: Edit,
    /// The note of each patch.
    notes: Vec<usize>,
}

struct History {
    head: Document,
    versions: Vec<Version>,
}

impl History {
    fn of(html: &str) -> Self {
        Self { head: page(html), versions: Vec::new() }
    }

    fn commit(&mut self, candidate: Candidate, notes: Vec<usize>) {
        assert!(candidate.gate.ok(), "{:?} on {}", candidate.gate, self.head.text());
        self.versions.push(Version { before: self.head.bytes().clone(), edit: candidate.edit, notes });
        self.head = candidate.document.unwrap();
    }

    fn patch(&mut self, batch: &[(usize, Patch)]) {
        let (notes, patches): (Vec<_>, Vec<_>) = batch.iter().cloned().unzip();
        let patched = self.head.patch(&patches);
        assert!(patched.failures.is_empty(), "{:?}", patched.failures);
        self.commit(patched.candidate.unwrap(), notes);
    }

    fn undo(&mut self, note: usize) -> Result<&str, UndoConflict> {
        let mut undo = Undo::default();
        for Version { before, edit, notes } in &self.versions {
            let undone: Vec<usize> = (0..notes.len()).filter(|&patch| notes[patch] == note).collect();
            undo.step(edit, &undone, Some(before))?;
        }
        self.commit(self.head.restore(&undo.finish(self.head.bytes())?), Vec::new());
        Ok(self.head.text())
    }
}

fn writing(selector: &str, action: Action, content: &str) -> Patch {
    Patch { content: Some(content.into()), ..Patch::new(selector, action) }
}

fn moving(selector: &str, destination: &str, position: Position) -> Patch {
    let (destination, position) = (Some(destination.into()), Some(position));
    Patch { destination, position, ..Patch::new(selector, Action::Move) }
}

/// Any change to the paragraph `#p{number}`.
fn any_edit(rng: &mut StdRng, number: usize) -> Patch {
    let (action, content) = *[
        (Action::SetText, "Other words"),
        (Action::SetText, ""),
        (Action::Delete, ""),
        (Action::Replace, "<h2>Heading</h2>"),
        (Action::InsertBefore, "<hr>"),
        (Action::InsertAfter, "<hr>"),
        (Action::Append, "<b>more</b>"),
        (Action::ModifyStyle, "color: red"),
    ]
    .choose(rng)
    .unwrap();
    writing(&format!("#p{number}"), action, content)
}

fn paragraphs(numbers: std::ops::Range<usize>) -> String {
    numbers.map(|number| format!("\n<p id=p{number}>Words {number}</p>")).collect()
}

fn site(section: &str) -> String {
    format!(
        "<header>{}\n</header>\n<main>\n{section}\n</main>\n<footer>{}\n</footer>",
        paragraphs(4..5),
        paragraphs(5..6)
    )
}

fn section() -> String {
    format!("<section>{}\n</section>", paragraphs(0..4))
}

#[test]
fn a_move_and_the_edits_inside_it_are_undone_in_any_order() {
    let (mut rng, html) = (StdRng::seed_from_u64(1), site(&section()));
    for _ in 0..agentic_html_scope::count(300, 3000) {
        let destination = ["header", "footer"].choose(&mut rng).unwrap();
        let position = *[Position::Prepend, Position::Append].choose(&mut rng).unwrap();
        // Note 0 moves, and may edit too.
        let mut patches = vec![(0, moving("section", destination, position))];
        patches.extend((0..6).map(|number| (rng.random_range(0..4), any_edit(&mut rng, number))));
        patches.shuffle(&mut rng);
        let mut history = History::of(&html);
        patches.chunks(rng.random_range(1..=9)).for_each(|batch| history.patch(batch));

        let (mut left, mut notes) = (patches.clone(), [0, 1, 2, 3]);
        notes.shuffle(&mut rng);
        for note in notes.into_iter().filter(|note| patches.iter().any(|(named, _)| named == note)) {
            left.retain(|(named, _)| *named != note);
            let mut without = History::of(&html);
            left.chunks(1).for_each(|batch| without.patch(batch));
            assert_eq!(history.undo(note), Ok(without.head.text()), "{note} of {notes:?} in {patches:?}");
        }
        assert_eq!(history.head.text(), html);
    }
}

#[test]
fn an_insertion_is_undone_once_the_edits_inside_it_are() {
    let (mut rng, html) = (StdRng::seed_from_u64(2), site(""));
    for _ in 0..agentic_html_scope::count(300, 3000) {
        let (mut history, mut without) = (History::of(&html), History::of(&html));
        history.patch(&[(0, writing("main", Action::Prepend, &section()))]);
        // Notes 0 to 3 edit inside it, and the others beside it.
        let mut patches: Vec<_> = (0..6).map(|note| (note, any_edit(&mut rng, note))).collect();
        patches.push((6, moving("main", "footer", Position::Append)));
        patches.shuffle(&mut rng);
        for patch in patches.chunks(1) {
            history.patch(patch);
            if patch[0].0 > 3 {
                without.patch(patch);
            }
        }
        let mut inside = [1, 2, 3];
        inside.shuffle(&mut rng);
        for note in inside {
            assert_eq!(history.undo(0), Err(UndoConflict), "{patches:?}");
            history.undo(note).unwrap();
        }
        assert_eq!(history.undo(0), Ok(without.head.text()), "{inside:?} in {patches:?}");
    }
}

#[test]
fn an_edit_at_the_very_end_of_what_moves_goes_with_it() {
    let html = "<ul><li id=a>One<hr><li>Two</ul><ol></ol>";
    for [first, second] in [[0, 1], [1, 0]] {
        let mut history = History::of(html);
        history.patch(&[(0, moving("#a", "ol", Position::Append)), (1, Patch::new("hr", Action::Delete))]);
        history.undo(first).unwrap();
        assert_eq!(history.undo(second), Ok(html));
    }
}

#[test]
fn a_later_move_or_deletion_of_the_same_element_is_in_the_way() {
    let html = site(&section());
    for later in [moving("section", "header", Position::Append), Patch::new("section", Action::Delete)] {
        let mut history = History::of(&html);
        history.patch(&[(0, moving("section", "footer", Position::Append))]);
        history.patch(&[(1, later)]);
        assert_eq!(history.undo(0), Err(UndoConflict));
        history.undo(1).unwrap();
        assert_eq!(history.undo(0), Ok(&*html));
    }
}
