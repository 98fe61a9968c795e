//! Two authors who draw and undo in one sketch.

use std::collections::BTreeSet;

use agentic_html_sketch::{Conflict, Element, Frame, MOST_OPERATIONS, Note, Sketch};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IteratorRandom};
use serde_json::{Value as Json, json};

use crate::{applied, json_of};

/// `frame-1` with `block-2` and `block-3`, and `frame-4`.
fn start() -> Sketch {
    let block =
        |y: u32| json!({ "type": "addElement", "frameId": "$0", "blockType": "button", "x": 40, "y": y });
    applied(
        &Sketch::default(),
        json!([{ "type": "addFrame" }, block(40), block(120), { "type": "addFrame" }]),
    )
}

fn moved(sketch: &Sketch, to: &str) -> Sketch {
    let from = sketch.all::<Element>().next().unwrap().frame_id;
    let step = json!({ "type": "moveElement", "frameId": from, "elementId": "block-2", "x": 200, "y": 200, "toFrameId": to });
    applied(sketch, json!([step]))
}

/// With `note-5` and `flow-6` on `block-2`.
fn annotated(sketch: &Sketch) -> Sketch {
    let Element { frame_id, x, y, width, height, .. } = sketch.all().next().unwrap();
    let bounds = json!({ "x": x, "y": y, "width": width, "height": height });
    let note = json!({ "type": "addNote", "frameId": frame_id, "elementId": "block-2", "bounds": bounds });
    let flow =
        json!({ "type": "addFlow", "fromFrameId": frame_id, "elementId": "block-2", "toFrameId": "frame-4" });
    applied(sketch, json!([note, flow]))
}

#[test]
fn moving_a_block_holds_up_no_undo_of_what_is_on_it() {
    let remove =
        json!([{ "type": "deleteNote", "noteId": "note-5" }, { "type": "deleteFlow", "flowId": "flow-6" }]);
    for frame in ["frame-1", "frame-4"] {
        let (bare, noted) = (start(), annotated(&start()));
        let (bare_there, noted_there) = (moved(&bare, frame), moved(&noted, frame));
        // The move is undone, and then the note that was added after it.
        let back = noted_there.revert(&bare, &bare_there).unwrap();
        assert_eq!(back.revert(&bare_there, &noted_there).as_ref(), Ok(&bare));
        assert_eq!(noted_there.revert(&bare, &noted).as_ref(), Ok(&bare_there));
        // A deleted note comes back where its block now is, and does not hold the block in place.
        let cleared = applied(&noted, remove.clone());
        assert_eq!(moved(&cleared, frame).revert(&noted, &cleared).as_ref(), Ok(&noted_there));
        assert_eq!(applied(&noted_there, remove.clone()).revert(&noted, &noted_there), Ok(bare));
    }
}

#[test]
fn what_was_deleted_since_stays_so_and_the_rest_of_the_step_goes_back() {
    let set = |block: &str| json!({ "type": "updateElement", "frameId": "frame-1", "elementId": block, "patch": { "x": 0 } });
    let delete = json!([{ "type": "deleteElement", "frameId": "frame-1", "elementId": "block-2" }]);
    let (both, one) = (json!([set("block-2"), set("block-3")]), json!([set("block-2")]));
    let gone = Err(Conflict::Deleted("block-2".parse().unwrap()));
    for (step, outcome) in [(both, Ok(applied(&start(), delete.clone()))), (one, gone)] {
        let mine = applied(&start(), step);
        assert_eq!(applied(&mine, delete.clone()).revert(&start(), &mine), outcome);
    }

    let (noted, no_target) = (annotated(&start()), json!([{ "type": "deleteFrame", "frameId": "frame-4" }]));
    let mine = applied(&noted, delete);
    assert_eq!(applied(&mine, no_target.clone()).revert(&noted, &mine), Ok(applied(&noted, no_target)));
}

#[test]
fn an_undone_deletion_leaves_out_what_has_lost_its_block_or_frame_since() {
    let noted = annotated(&start());
    let frame = |id: &str| json!({ "type": "deleteFrame", "frameId": id });
    let block = |id: &str| json!({ "type": "deleteElement", "frameId": "frame-1", "elementId": id });
    let note = json!({ "type": "deleteNote", "noteId": "note-5" });
    for (step, later) in [
        (json!([frame("frame-4")]), block("block-2")),
        (json!([frame("frame-4")]), frame("frame-1")),
        (json!([frame("frame-4"), note]), block("block-2")),
        (json!([frame("frame-4"), block("block-2")]), frame("frame-1")),
    ] {
        let mine = applied(&noted, step);
        assert_eq!(applied(&mine, json!([later])).revert(&noted, &mine), Ok(applied(&noted, json!([later]))));
    }
}

/// An operation that writes `words`, or moves or deletes something.
fn some_operation(random: &mut StdRng, sketch: &Sketch, words: String) -> Json {
    let frame = sketch.all::<Frame>().choose(random).unwrap().id;
    let (x, y) = (random.random_range(0..400), random.random_range(0..400));
    let add = json!({ "type": "addElement", "frameId": frame, "blockType": "text", "label": words, "x": x, "y": y });
    let Some(Element { id, frame_id, .. }) = sketch.all().choose(random) else { return add };
    let bounds = json!({ "x": x, "y": y, "width": 20, "height": 20 });
    match (random.random_range(0..12), sketch.all::<Note>().choose(random)) {
        (0 | 1, _) => {
            json!({ "type": "updateElement", "frameId": frame_id, "elementId": id, "patch": { "label": words } })
        }
        (2..=4, _) => {
            json!({ "type": "moveElement", "frameId": frame_id, "elementId": id, "x": x, "y": y, "toFrameId": frame })
        }
        (5 | 6, _) => {
            json!({ "type": "addNote", "frameId": frame_id, "elementId": id, "bounds": bounds, "note": words })
        }
        (7, _) => {
            json!({ "type": "addFlow", "fromFrameId": frame_id, "elementId": id, "toFrameId": frame, "intent": words })
        }
        (8, Some(note)) => json!({ "type": "updateNote", "noteId": note.id, "patch": { "note": words } }),
        (9, _) => json!({ "type": "deleteElement", "frameId": frame_id, "elementId": id }),
        _ => add,
    }
}

/// Every step writes words of its own, so they tell whose work is there.
fn words_in(sketch: &Sketch) -> BTreeSet<String> {
    json_of(sketch).to_string().split('"').filter(|it| it.starts_with("words ")).map(String::from).collect()
}

#[test]
fn an_undo_or_a_redo_takes_away_no_words_but_its_own_steps() {
    let (mut taken_back, mut refused) = (0, 0);
    for seed in 0..agentic_html_scope::count(20, 1000) {
        let (mut random, mut head) = (StdRng::seed_from_u64(seed), start());
        // For each author, what can be undone and what can be redone.
        let mut steps: [[Vec<[Sketch; 2]>; 2]; 2] = Default::default();
        for turn in 0..100 {
            let own = &mut steps[random.random_range(0..2)];
            let from = usize::from(random.random_bool(0.3));
            let Some([before, after]) = own[from].pop_if(|_| random.random_bool(0.5)) else {
                let batch = json!([some_operation(&mut random, &head, format!("words {turn}"))]);
                let next = head.apply(&batch, MOST_OPERATIONS).unwrap().sketch;
                own[0].push([std::mem::replace(&mut head, next.clone()), next]);
                own[1].clear();
                continue;
            };
            let (written, now) = (&words_in(&after) - &words_in(&before), words_in(&head));
            let Ok(next) = head.revert(&before, &after) else {
                let changes: Vec<_> = after.changes_since(&before).collect();
                let adds_a_rider = matches!(changes[..], [it] if it.before.is_none() && json!(it.after).get("elementId").is_some());
                assert!(
                    !(adds_a_rider && written.is_subset(&now)),
                    "seed {seed}: an untouched note or flow is stuck"
                );
                refused += 1;
                continue;
            };
            assert!((&now - &words_in(&next)).is_subset(&written), "seed {seed}, turn {turn}: work was lost");
            assert!(words_in(&next).is_disjoint(&written), "seed {seed}, turn {turn}: the step stayed");
            own[1 - from].push([std::mem::replace(&mut head, next.clone()), next]);
            taken_back += 1;
        }
    }
    assert!(taken_back > 300 && refused > 20, "{taken_back} were taken back, and {refused} refused");
}
