//! A move, and edits inside what it moves.

use agentic_html_engine::{Action, FailureCode, Patch, Position, Undo, UndoConflict};

use crate::soup::page;

const PAGE: &str = "<main><section id=a><p>One<hr>Two</section></main><footer></footer>";

fn moving(selector: &str, destination: &str) -> Patch {
    let (destination, position) = (Some(destination.to_owned()), Some(Position::Append));
    Patch { destination, position, ..Patch::new(selector, Action::Move) }
}

#[test]
fn edits_travel_with_a_move_and_can_be_undone_alone() {
    let old = page(PAGE);
    let patches = [
        Patch {
            name: Some("id".into()),
            content: Some("b".into()),
            ..Patch::new("section", Action::SetAttribute)
        },
        moving("section", "footer"),
        Patch::new("hr", Action::Delete),
    ];
    let candidate = old.patch(&patches).candidate.unwrap();
    assert!(candidate.gate.ok(), "{:?}", candidate.gate);
    let new = candidate.document.unwrap();
    assert_eq!(new.text(), "<main></main><footer><section id=b><p>One</p>Two</section></footer>");

    let without = |undone: &[usize]| {
        let mut undo = Undo::default();
        undo.step(&candidate.edit, undone, Some(old.bytes()))?;
        let restored = new.restore(&undo.finish(new.bytes())?);
        assert!(restored.gate.ok(), "{:?}", restored.gate);
        Ok::<_, UndoConflict>(restored.document.unwrap().text().to_owned())
    };
    assert_eq!(without(&[0]).unwrap(), "<main></main><footer><section id=a><p>One</p>Two</section></footer>");
    assert_eq!(without(&[2]).unwrap(), "<main></main><footer><section id=b><p>One<hr>Two</section></footer>");
    assert_eq!(without(&[0, 1, 2]).unwrap(), PAGE);
    assert_eq!(without(&[1]).unwrap(), "<main><section id=b><p>One</p>Two</section></main><footer></footer>");
}

#[test]
fn nothing_moves_into_or_out_of_what_moves() {
    for other in [moving("hr", "main"), moving("footer", "section")] {
        let patched = page(PAGE).patch(&[moving("section", "body"), other]);
        assert_eq!((patched.applied, patched.failures[0].code), (vec![0], FailureCode::ApplyError));
    }
}

#[test]
fn code_cannot_ride_along() {
    let handler = Patch {
        name: Some("onclick".into()),
        content: Some("a()".into()),
        ..Patch::new("p", Action::SetAttribute)
    };
    let gate = page(PAGE).patch(&[moving("section", "footer"), handler]).candidate.unwrap().gate;
    let failed: Vec<_> =
        gate.checks.iter().filter(|check| !check.ok).map(|check| check.code.as_str()).collect();
    assert_eq!(failed, ["NO_DANGEROUS_NODE"]);
}
