//! The reviewer's notes.

use agentic_html_catalog::spelling;
use agentic_html_proto::v1::*;

use super::{
    source, styles,
    text::{CAUTION, FAINT, NAME, PLAIN, STRONG, Text},
    words::{counted, place},
};

/// As the studio has it. A note that was made in a narrower window may mean only that size.
const WIDEST_TABLET: u32 = 820;

pub(super) fn submission(text: &mut Text, reply: &WaitForSubmissionResponse) {
    each(text, &reply.annotations);
    if reply.finished {
        text.line("The review is over.");
    } else if !reply.submitted {
        text.line("No notes arrived.");
    }
    if reply.truncated {
        text.parts(&[(CAUTION, "More notes are open. `agentic-html annotations list` shows them all.")]);
    }
    text.warnings(&reply.warnings);
    text.field("session_id", &reply.session_id);
    text.field("version_id", &reply.version_id);
    text.field("last_seq", &reply.last_seq.to_string());
    text.field("viewers", &reply.viewers.to_string());
}

pub(super) fn list(text: &mut Text, reply: &GetAnnotationsResponse) {
    each(text, &reply.annotations);
    text.parts(&[(FAINT, &counted(reply.count, "note", "notes"))]);
    if reply.newer_pending > 0 {
        let (newer, latest) =
            (counted(reply.newer_pending, "newer note", "newer notes"), &reply.latest_version_id);
        text.parts(&[(CAUTION, &format!("{newer} pending on the latest version, {latest}"))]);
    }
}

pub(super) fn drafts(text: &mut Text, reply: &ListDraftsResponse) {
    each(text, &reply.drafts);
    text.parts(&[(FAINT, &counted(reply.drafts.len() as u64, "draft", "drafts"))]);
}

pub(super) fn changed(text: &mut Text, reply: &ResolveAnnotationResponse) {
    reply.annotation.iter().for_each(|changed| note(text, changed));
}

fn each(text: &mut Text, notes: &[Annotation]) {
    for listed in notes {
        note(text, listed);
        text.line("");
    }
}

fn note(text: &mut Text, note: &Annotation) {
    let state = [note.status().as_str_name(), note.disposition().as_str_name()].map(spelling).join(", ");
    let selector = note.anchor_element.as_ref().map_or("", |anchor| &anchor.selector);
    text.parts(&[(STRONG, &note.id), (FAINT, &state), (NAME, &note.path), (NAME, selector)]);
    text.indented(|text| {
        said(text, &note.comment);
        let narrow = note.viewport.filter(|window| window.width <= WIDEST_TABLET);
        text.fields(
            "seen at",
            narrow.map(|window| format!("{} px wide, on a phone or tablet", window.width)),
        );
        text.fields("fragment", note.fragment.iter().filter(|fragment| !fragment.is_empty()));
        for reply in &note.replies {
            let (side, verb) =
                (spelling(reply.from().as_str_name()), if reply.ask { "asks" } else { "replies" });
            text.parts(&[(FAINT, &format!("The {side} {verb}:"))]);
            said(text, &reply.message);
        }
        cautions(text, note);
        note.source.iter().for_each(|found| source::source(text, found));
        targets(text, note);
        // `styles` lists the rest: what it inherits, which is much the same for every note, and computed values.
        let mut own: Vec<_> =
            note.styles.iter().filter(|declaration| !declaration.inherited).cloned().collect();
        own.iter_mut().filter(|it| !it.value.is_empty()).for_each(|it| it.computed.clear());
        if !own.is_empty() {
            text.parts(&[(FAINT, "styles:")]);
            text.indented(|text| styles::declarations(text, &own));
        }
    });
}

fn cautions(text: &mut Text, note: &Annotation) {
    if let Some(why) = &note.taken_back {
        text.parts(&[(CAUTION, "It is open again."), (PLAIN, why)]);
    }
    if note.anchor_status() == AnchorStatus::Orphaned {
        text.parts(&[(CAUTION, "Its element is gone. It was"), (PLAIN, note.original_selector())]);
    }
    if note.script_made {
        text.parts(&[(CAUTION, "A script made what was pointed at. This is its nearest ancestor.")]);
    }
    if !note.source_candidates.is_empty() {
        text.parts(&[(
            CAUTION,
            "Its source is not certain. Edit the right file, build if need be, and run `edit record`.",
        )]);
        text.fields("source candidate", note.source_candidates.iter().map(place));
    }
    text.field("failure", note.failure());
}

fn targets(text: &mut Text, note: &Annotation) {
    if let Some(seen) = &note.rendered {
        text.parts(&[(FAINT, "rendered:"), (NAME, &seen.selector), (PLAIN, &seen.text)]);
    }
    let anchor = note.anchor_element.as_ref();
    text.fields("quote", anchor.and_then(|anchor| Some(&anchor.quote.as_ref()?.exact)));
    text.fields("also", note.more_anchors.iter().map(|anchor| &anchor.selector));
    text.fields("circled", note.hit_elements.iter().map(|element| &element.selector));
    text.fields("same on", note.same_on_pages.map(|pages| counted(pages, "other page", "other pages")));
    text.fields("image", note.attachments.iter().map(|image| &image.image_id));
    if let Some(source) = anchor.and_then(|anchor| anchor.outer_html.as_ref()) {
        text.parts(&[(FAINT, "source:")]);
        text.indented(|text| text.block(source));
    }
}

/// Every line is marked, so that a comment cannot pass for output of ours.
fn said(text: &mut Text, words: &str) {
    words.lines().for_each(|line| text.line(format!("> {line}")));
}
