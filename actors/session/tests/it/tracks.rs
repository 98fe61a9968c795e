//! Notes that go by offsets are where the engine's long way would have taken them.

use std::{collections::BTreeMap, sync::Arc};

use agentic_html_engine::{Position, Quote};
use agentic_html_model::Placement;
use agentic_html_scope::count;
use rand::prelude::*;

use crate::support::*;

type Placements = BTreeMap<NoteNo, Arc<Placement>>;

const SHOP: &str = "<!doctype html><h1>Tea é</h1>
<ul><li>One <b>bold</b> cup<li class=only>Two cups<li>Three <i>thin</i> cups</ul>
<table><tr><td>Cell one<td>Cell two</table>
<section><p id=lead>Some words here</p><p>More words there</p><div><span>Deep words</span></div></section>";

async fn placements(server: &Server, version: VersionId) -> Placements {
    let notes = notes::list(&server.session(&agent(), version), version, true).await.unwrap().notes;
    notes.into_iter().map(|placed| (placed.note.number, placed.placement)).collect()
}

/// An element of the body, or half of the time the last word of one.
async fn any_anchor(server: &Server, version: VersionId, rng: &mut StdRng) -> AnchorInput {
    let page = server.page(&agent(), version).await.unwrap().document;
    let element = page.select("body *").unwrap().choose(rng).copied().unwrap_or(page.body());
    let words = page.region(element, 1000).text;
    let quote = words.rsplit(' ').next().map(|word| Quote { exact: word.into(), ..Quote::default() });
    let quote = quote.filter(|quote| rng.random() && page.anchor(element, Some(quote)).is_ok());
    AnchorInput { selector: Some(page.selector(element)), quote, ..Default::default() }
}

async fn any_patch(server: &Server, version: VersionId, rng: &mut StdRng) -> NotedPatch {
    let selector = any_anchor(server, version, rng).await.selector.unwrap();
    let markup =
        *["<p>New words</p>", "<li class=only>New</li>", "<span id=lead>é</span>"].choose(rng).unwrap();
    let (action, content) = match rng.random_range(0..9) {
        0 => (Action::SetText, "Other words"),
        1 => (Action::Delete, ""),
        2 => (Action::Replace, markup),
        3 => (Action::ModifyStyle, "color: red"),
        4 => (Action::InsertAfter, markup),
        5 => (Action::Append, markup),
        6 => {
            let (destination, position) =
                (any_anchor(server, version, rng).await.selector, Some(Position::After));
            return NotedPatch::new(Patch { destination, position, ..Patch::new(selector, Action::Move) });
        }
        _ => (Action::InsertBefore, markup),
    };
    patch(&selector, action, content)
}

/// Each note that had its element in the parent must be where `reanchor` takes it.
async fn assert_followed(server: &Server, [parent, child]: [VersionId; 2], seed: usize) {
    let page = async |version| server.page(&agent(), version).await.unwrap().document;
    let (old, new, now) = (page(parent).await, page(child).await, placements(server, child).await);
    let edit = server.store.edits(&key_of(child), child.part).await.unwrap().unwrap().entry;
    for (note, before) in placements(server, parent).await {
        if before.main.current.is_some() {
            let expected = before.with_anchors(|anchor| old.reanchor(anchor, &edit, &new));
            assert_eq!(*now[&note], expected, "seed {seed}, note {note}, {child}");
        }
    }
}

#[tokio::test]
async fn every_version_has_the_anchors_that_following_each_edit_gives() {
    let (mut server, mut seen) = (Server::start().await, Vec::new());
    for seed in 0..count(4, 100) {
        let (mut rng, mut head) = (StdRng::seed_from_u64(seed as u64), server.upload(SHOP).await);
        let (mut versions, mut sent) = (vec![head], Vec::new());
        for step in 0..40 {
            let (parent, rng) = (head, &mut rng);
            let made = match if step < 6 { 0 } else { rng.random_range(0..14) } {
                0 | 1 => {
                    let (on, more) = (*versions.choose(rng).unwrap(), rng.random_range(0..2));
                    let mut note =
                        NoteInput { anchor: Some(any_anchor(&server, on, rng).await), ..note_on("") };
                    for _ in 0..more {
                        note.more.push(any_anchor(&server, on, rng).await);
                    }
                    sent.extend(server.submit(&reviewer(), on, vec![note]).await.unwrap().notes);
                    continue;
                }
                2 => {
                    let anchor = any_anchor(&server, head, rng).await;
                    let again = NoteAction::Reanchor { anchor, seen_in: None };
                    server.act(&reviewer(), *sent.choose(rng).unwrap(), again).await;
                    continue;
                }
                3 => {
                    let html = server.text(head).await.replacen("<", &format!("<!--{step}--><"), 1);
                    let html = html.replacen(" cup", " mug", 1) + "<p>The end</p>";
                    server.rewrite(&agent(), head, &html).await.map(|made| made.version)
                }
                kind => {
                    let patches = [any_patch(&server, head, rng).await, any_patch(&server, head, rng).await];
                    let batch = Batch { fork: kind == 4, ..batch(head, patches) };
                    server.apply(&agent(), batch).await.map(|made| made.version)
                }
            };
            // The gate refuses some of what chance makes up.
            let Ok(child) = made else { continue };
            assert_followed(&server, [parent, child], seed).await;
            seen.push((parent, placements(&server, parent).await));
            head = server.head(head).await;
            // The parent of a fork is still the head, where a note may yet be pointed elsewhere.
            seen.pop_if(|_| head != child);
            versions.push(child);
        }
        assert!(versions.len() > 5, "seed {seed} made too few versions");
    }

    // The past reads as it did when it was the head, also from the store.
    for _ in 0..2 {
        for (version, then) in &seen {
            let now = placements(&server, *version).await;
            then.iter().for_each(|(note, then)| assert_eq!(&now[note], then, "note {note}, {version}"));
        }
        server = server.restart().await;
    }
}

#[tokio::test]
async fn notes_that_an_edit_only_moves_are_not_stored_again() {
    const NOTES: usize = 30;
    let server = Server::start().await;
    let rows: String = (0..NOTES).map(|row| format!("<li>Row {row}</li>")).collect();
    let first = server.upload(format!("<ul id=rows>{rows}</ul>")).await;
    let notes = (1..=NOTES).map(|row| note_on(&format!("li:nth-of-type({row})"))).chain([note_on("ul")]);
    server.submit(&reviewer(), first, notes.collect()).await.unwrap();
    let mut head = first;
    for _ in 0..10 {
        head = server.edit(head, patch("ul", Action::Prepend, "<li>New</li>")).await;
    }
    server.rewrite(&agent(), head, &format!("<h1>Rows</h1><ul id=rows>{rows}</ul>")).await.unwrap();
    head = server.checkout(&agent(), first.session.id(VersionNo(6)), true).await.unwrap().version;
    let last = &placements(&server, head).await[&NoteNo(NOTES as u32)];
    assert!(last.main.current.as_ref().unwrap().selector.ends_with(&format!("({})", NOTES + 5)));

    assert_eq!(server.store.placements(&key_of(head)).await.unwrap().len(), NOTES + 1);
    for (version, shifts) in &server.store.shifts(&key_of(head)).await.unwrap()[1..] {
        assert!(shifts[0].runs.len() <= 2 && shifts[0].joined.is_empty(), "v{version}: {shifts:?}");
    }
}
