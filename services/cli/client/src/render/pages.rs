//! Sessions, their files, and what is read from a page.

use agentic_html_catalog::spelling;
use agentic_html_proto::v1::*;

use super::{
    source::source,
    text::{FAINT, NAME, PLAIN, STRONG, Text},
    words::{counted, place, time},
};

pub(super) fn preview(text: &mut Text, reply: &PreviewHtmlResponse) {
    text.parts(&[(STRONG, &reply.url)]);
    text.field("session_id", &reply.session_id);
    text.field("version_id", &reply.version_id);
    text.field("path", &reply.path);
    text.warnings(&reply.warnings);
    text.parts(&[(FAINT, "Open the URL, click something and send a note. `agentic-html wait` receives it.")]);
}

pub(super) fn sessions(text: &mut Text, reply: &ListSessionsResponse) {
    if reply.sessions.is_empty() {
        text.line("No sessions. `agentic-html preview <file>` opens one.");
    }
    text.table(reply.sessions.iter().map(|session| {
        [
            session.session_id.clone(),
            if session.open { "open" } else { "closed" }.into(),
            spelling(session.kind().as_str_name()).into(),
            session.latest_version_id.clone(),
            time(session.updated_at),
            if session.open_notes > 0 {
                counted(session.open_notes, "open note", "open notes")
            } else {
                String::new()
            },
            session.source_path.as_ref().unwrap_or(&session.name).clone(),
            session
                .label
                .clone()
                .or(session
                    .path
                    .clone()
                    .filter(|path| session.source_path.is_none() && *path != session.name))
                .unwrap_or_default(),
        ]
    }));
}

pub(super) fn files(text: &mut Text, reply: &ListFilesResponse) {
    text.table(reply.files.iter().map(|file| {
        [file.path.clone(), spelling(file.kind().as_str_name()).into(), counted(file.bytes, "byte", "bytes")]
    }));
    text.parts(&[(FAINT, &counted(reply.files.len() as u64, "file", "files"))]);
}

pub(super) fn outline(text: &mut Text, reply: &GetDocumentOutlineResponse) {
    text.field("path", &reply.path);
    reply.outline.iter().for_each(|root| branch(text, root));
    if reply.truncated {
        text.parts(&[(FAINT, "Some elements are left out. Look inside one with --selector.")]);
    }
}

fn branch(text: &mut Text, node: &OutlineNode) {
    element(text, &node.tag, &node.selector, node.text());
    text.indented(|text| node.children.iter().for_each(|child| branch(text, child)));
}

fn element(text: &mut Text, tag: &str, selector: &str, words: &str) {
    text.parts(&[(FAINT, &format!("<{tag}>")), (NAME, selector), (PLAIN, words)]);
}

pub(super) fn region(text: &mut Text, reply: &GetRegionResponse) {
    text.field("path", &reply.path);
    text.field("selector", &reply.selector);
    reply.source.iter().for_each(|found| source(text, found));
    text.fields("source candidate", reply.source_candidates.iter().map(place));
    for (label, neighbour) in [
        ("parent", &reply.parent),
        ("previous_sibling", &reply.previous_sibling),
        ("next_sibling", &reply.next_sibling),
    ] {
        text.fields(label, neighbour.iter().map(|element| &element.selector));
    }
    text.line("");
    text.block(&reply.outer_html);
    if reply.truncated {
        text.parts(&[(FAINT, "This is cut short. Raise --max-chars to see more.")]);
    }
}

pub(super) fn snapshot(text: &mut Text, reply: &GetDomSnapshotResponse) {
    text.block(&reply.html);
}

pub(super) fn matches(text: &mut Text, reply: &FindElementsResponse) {
    for page in reply.matches.chunk_by(|a, b| a.path == b.path) {
        text.parts(&[(STRONG, page[0].path())]);
        text.indented(|text| {
            page.iter().for_each(|found| element(text, &found.tag, &found.selector, found.text()));
        });
    }
    text.parts(&[(FAINT, &counted(reply.total, "match", "matches"))]);
    if let Some(others) = reply.pages_not_searched {
        let others = counted(others, "other page was", "other pages were");
        text.parts(&[(
            FAINT,
            &format!("{others} not searched. Name pages with --path, as in '**' or 'blog/**'."),
        )]);
    }
    text.fields("elsewhere", reply.elsewhere.iter().map(place));
}

pub(super) fn image(text: &mut Text, reply: &GetImageResponse) {
    text.field("image_id", &reply.image_id);
    text.field("media_type", &reply.media_type);
    text.parts(&[(FAINT, "Save it with --out <file>.")]);
}

pub(super) fn note_image(text: &mut Text, reply: &GetAnnotationScreenshotResponse) {
    match reply.available {
        true => text.parts(&[(FAINT, &format!("Save {} with --out <file>.", reply.image_id()))]),
        false => text.parts(&[(PLAIN, "There is no picture."), (PLAIN, reply.reason())]),
    }
}
