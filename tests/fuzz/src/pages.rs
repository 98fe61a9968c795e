//! The engine's targets.

#[expect(dead_code, reason = "the engine's own tests also parse fragments")]
#[path = "../../../actors/document/html/tests/it/support/dom.rs"]
mod dom;

use std::ops::Range;

use agentic_html_engine::{Action, Diff, Document, Limits, NodeId, Patch, Position, Stylesheet, Undo};
use encoding_rs::{Encoding, ISO_2022_JP};

use crate::input::{parts, texts};

fn open(bytes: &[u8]) -> Option<Document> {
    Document::parse(bytes.into(), Limits { max_nodes: 20_000, ..Limits::default() }).ok()
}

fn accepted(page: &Document, patch: Patch) -> Option<Document> {
    page.patch(&[patch]).candidate.filter(|candidate| candidate.gate.ok())?.document.ok()
}

/// A page: its tree is html5ever's, and each span holds the tag that it claims.
pub(crate) fn spans(input: &[u8]) {
    let Some(page) = open(input) else { return };
    let (tree, text) = (page.tree(), page.text());
    assert_eq!(dom::difference(&dom::ours(tree), &dom::nodes(&dom::parse(text).document)), None);
    for node in tree.stored_subtree(NodeId::DOCUMENT) {
        assert!(text.get(tree.inner_span(node)).is_some());
        for (tag, opening) in [(tree.start_tag(node), "<"), (tree.end_tag(node), "</")] {
            assert!(tag.is_none_or(|tag| text[tag.clone()].starts_with(opening) && text[tag].ends_with('>')));
        }
    }
    assert!(page.stamped("<meta>").len() > text.len());
}

/// `choices|content|page`: the resumed parse is the full one, and undoing an edit gives the same bytes again.
pub(crate) fn edits(input: &[u8]) {
    let [choices, content, page] = parts(input);
    let (Some(page), &[action, target, destination]) = (open(page), choices) else { return };
    let elements: Vec<_> = page.tree().elements().collect();
    let selector = |choice: u8| page.selector(elements[usize::from(choice) % elements.len()]);
    let edges = [Position::Before, Position::After, Position::Prepend, Position::Append];
    let action = Action::ALL[usize::from(action) % Action::ALL.len()];
    let patch = Patch {
        content: Some(String::from_utf8_lossy(content).into_owned()),
        old_content: (action == Action::ReplaceText).then(|| char::from(destination).into()),
        name: Some("title".into()),
        destination: Some(selector(destination)),
        position: Some(edges[content.len() % edges.len()]),
        ..Patch::new(selector(target), action)
    };
    let Some(candidate) = page.patch(&[patch]).candidate else { return };
    let Ok(edited) = &candidate.document else { return };
    assert!(open(&candidate.bytes).is_some_and(|whole| whole.tree() == edited.tree()));
    assert_eq!(Diff::of_edit(&page, edited, &candidate.edit).raw.is_empty(), page.text() == edited.text());

    let (mut undo, mut bytes) = (Undo::default(), candidate.bytes.to_vec());
    undo.step(&candidate.edit, &[0], Some(page.bytes())).expect("nothing came after the edit");
    for restoration in undo.finish(&bytes).expect("nothing is in the way").into_iter().rev() {
        bytes.splice(restoration.range, restoration.bytes);
    }
    assert_eq!(bytes, **page.bytes());
}

/// `css|page`: walking and the index find the same, and each element's own selector finds it alone.
pub(crate) fn selectors(input: &[u8]) {
    let [css, page] = texts(input);
    let Some(page) = open(page.as_bytes()) else { return };
    let walked = page.select(&css);
    for element in page.tree().elements() {
        assert_eq!(page.resolve(&page.selector(element)), Ok(element));
    }
    if let (Ok(walked), Ok(indexed)) = (walked, page.select(&css)) {
        assert_eq!(walked, indexed);
    }
}

/// `existing|new`: a merge changes only the attribute, and doing it again does not make it grow.
pub(crate) fn styles(input: &[u8]) {
    let [existing, new] = texts(input);
    let existing = existing.replace('&', "&amp;").replace('"', "&quot;");
    let Some(page) = open(format!("<p style=\"{existing}\" lang=en>Text</p>").as_bytes()) else { return };
    let merge = Patch { content: Some(new), ..Patch::new("p", Action::ModifyStyle) };
    let Some(once) = accepted(&page, merge.clone()) else { return };
    assert!(once.text().starts_with("<p ") && once.text().ends_with(" lang=en>Text</p>"));
    let Some(twice) = accepted(&once, merge.clone()) else { return };
    let is_template = ["{{", "{%", "{#", "<?", "<%", "${"].iter().any(|opener| twice.text().contains(opener));
    assert!(
        is_template || accepted(&twice, merge).is_none_or(|again| again.text().len() <= twice.text().len())
    );
}

/// `old|new|sheet`: the resumed parse of a stylesheet is the full one, as debug builds assert, and an accepted
/// edit can be undone.
pub(crate) fn rules(input: &[u8]) {
    let ([old, new, _], [.., bytes]) = (texts(input), parts::<3>(input));
    let Ok(sheet) = Stylesheet::parse(bytes.into(), Limits::default()) else { return };
    let rule = sheet.rule_at(0, old.len()).map(|rule| rule.offset);
    for (action, rule) in Action::ALL.into_iter().flat_map(|action| [(action, rule), (action, None)]) {
        let old_content = (action == Action::ReplaceText).then(|| old.clone());
        let patch = Patch { rule, old_content, content: Some(new.clone()), ..Patch::new("", action) };
        let Some(edited) = sheet.patch(&[patch]).candidate.filter(|edited| edited.gate.ok()) else {
            continue;
        };
        let mut undo = Undo::default();
        undo.step(&edited.edit, &[0], Some(bytes)).expect("nothing came after the edit");
        let restorations = undo.finish(&edited.bytes).expect("nothing is in the way");
        assert_eq!(*edited.document.expect("the gate passed it").restore(&restorations).bytes, *bytes);
    }
}

/// `charset|bytes`: the bytes that an element's span maps to decode to that span's text.
pub(crate) fn offsets(input: &[u8]) {
    let [charset, body] = parts(input);
    let bytes = match charset {
        [] => body.to_vec(),
        _ => [b"<meta charset=", charset, b">", body].concat(),
    };
    let Some(page) = open(&bytes) else { return };
    let encoding = Encoding::for_label(page.encoding().as_bytes()).expect("a name is also a label");
    let offsets: Vec<_> = page.text().char_indices().map(|(offset, _)| page.byte_offset(offset)).collect();
    assert!(offsets.is_sorted() && page.byte_offset(page.text().len()) == bytes.len());
    assert!((0..=bytes.len()).map(|byte| page.text_offset(byte)).is_sorted());
    for tag in page.tree().elements().filter_map(|element| page.tree().start_tag(element)) {
        let mapped = page.byte_range(tag.clone());
        let decode = |range: Range<usize>| encoding.decode_without_bom_handling(&bytes[range]).0;
        match encoding == ISO_2022_JP {
            // What its bytes mean depends on the escapes before them.
            true => assert_eq!(decode(0..mapped.end), &page.text()[..tag.end]),
            false => assert_eq!(decode(mapped.clone()), &page.text()[tag.clone()]),
        }
        assert_eq!(page.text_range(mapped), tag);
    }
}
