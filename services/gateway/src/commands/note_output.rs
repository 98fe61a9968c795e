//! Notes as callers read them.

use std::collections::BTreeMap;

use agentic_html_engine::Document;
use agentic_html_model::{Note, NoteKind, NoteState, Pin, Rendered, Reply, Side};
use agentic_html_proto::v1::{self, AnchorStatus, Annotation, AnnotationKind, AnnotationStatus, Disposition};
use agentic_html_session::{
    Session, Snapshot, app,
    notes::{self, PlacedNote},
    site,
};

use super::{Cx, Result, apps, files};
use crate::present;

const SOURCE_CHARS: usize = 1500;

/// `notes` are all placed in one version.
pub(super) async fn annotations(cx: &Cx, notes: Vec<PlacedNote>) -> Result<Vec<Annotation>> {
    describe(cx, notes, false).await
}

pub(super) async fn annotations_with_source(cx: &Cx, notes: Vec<PlacedNote>) -> Result<Vec<Annotation>> {
    describe(cx, notes, true).await
}

async fn describe(cx: &Cx, notes: Vec<PlacedNote>, with_source: bool) -> Result<Vec<Annotation>> {
    let Some(version) = notes.first().map(|first| first.version) else { return Ok(Vec::new()) };
    let session = cx.at(version);
    let (snapshot, mut by_page) = (session.snapshot(version).await?, BTreeMap::<String, Vec<_>>::new());
    let on_apps: Vec<_> =
        notes.iter().cloned().enumerate().filter(|(_, it)| it.note.body.capture.is_some()).collect();
    for (index, placed) in notes.into_iter().enumerate() {
        by_page.entry(snapshot.page_of(&placed.note).into()).or_default().push((index, placed));
    }

    let mut described = BTreeMap::new();
    for (path, notes) in by_page {
        let page = session.usable_document(&snapshot, &path).await?;
        let page_bytes = page.as_ref().map_or(0, |page| page.bytes().len());
        let bytes =
            notes.iter().map(|(_, placed)| bytes_read_for(placed, page_bytes)).fold(0, usize::saturating_add);
        let describe = move || {
            let describe = |(index, placed)| {
                (
                    index,
                    Annotation { path: path.clone(), ..annotation(page.as_deref(), &placed, with_source) },
                )
            };
            notes.into_iter().map(describe).collect::<Vec<_>>()
        };
        described.extend(session.cores().run_pass(bytes, describe).await?);
    }
    for (index, PlacedNote { note, .. }) in on_apps {
        let (Some(seen), Some(described)) = (&note.body.capture, described.get_mut(&index)) else { continue };
        let trace = app::trace_in(&session, seen.trace.clone(), seen.version, &snapshot).await?;
        (described.source, described.source_candidates) = apps::source(trace);
        if let Some(anchor) = described.anchor_element.as_mut().filter(|_| with_source) {
            anchor.outer_html = notes::source_html(&session, &note, &anchor.selector, SOURCE_CHARS).await?;
        }
    }
    for note in described.values_mut() {
        // A guest is not told the names of the project's other files.
        note.source_candidates.retain(|_| !cx.call.is_guest);
        let selector = note.anchor_element.as_ref().filter(|_| with_source).map(|anchor| &anchor.selector);
        let styles = selector
            .and_then(|selector| cx.sessions().style_hints.get(&session, version.part, &note.path, selector));
        note.styles =
            styles.iter().flat_map(|styles| styles.iter().cloned()).map(files::declaration).collect();
        note.styles
            .iter_mut()
            .filter(|_| cx.call.is_guest)
            .for_each(|declaration| declaration.built_from = None);
    }
    let mut described: Vec<_> = described.into_values().collect();
    if with_source {
        count_repeats(&session, &snapshot, &mut described).await?;
    }
    Ok(described)
}

/// At most: the page for each of its elements, and its own words and ink.
fn bytes_read_for(PlacedNote { note, placement, .. }: &PlacedNote, page_bytes: usize) -> usize {
    let words = note.replies.iter().map(|reply| &reply.message).chain([&note.body.comment]).map(String::len);
    let ink = note.body.ink.iter().map(|stroke| size_of_val(&stroke[..]));
    page_bytes
        .saturating_mul(1 + placement.more.len() + placement.hits.len())
        .saturating_add(words.chain(ink).sum())
}

/// It spares an agent searching the site before it changes a menu or a footer.
async fn count_repeats(session: &Session, snapshot: &Snapshot, notes: &mut [Annotation]) -> Result<()> {
    let is_on_an_element = |note: &&mut Annotation| note.kind() != AnnotationKind::Page;
    let mut notes: Vec<_> = notes.iter_mut().filter(is_on_an_element).collect();
    let element = |note: &&mut Annotation| {
        (note.path.clone(), note.anchor_element.as_ref().map(|it| it.selector.clone()).unwrap_or_default())
    };
    let counts = site::repeats(session, snapshot, notes.iter().map(element).collect()).await?;
    for (note, count) in notes.iter_mut().zip(counts) {
        note.same_on_pages = (count > 0).then(|| present::count(count));
    }
    Ok(())
}

pub(super) fn status(note: &Note) -> AnnotationStatus {
    let is_pending = note.state.is_pending() || note.state == NoteState::Draft;
    if is_pending { AnnotationStatus::Pending } else { AnnotationStatus::Resolved }
}

fn annotation(
    document: Option<&Document>,
    PlacedNote { version, note, placement }: &PlacedNote,
    with_source: bool,
) -> Annotation {
    let (session, body, Pin { original, current, .. }) = (version.session, &note.body, &placement.main);
    let words = |anchor: &agentic_html_engine::Anchor| anchor.quote.as_ref().map(|quote| quote.exact.clone());
    let text_changed = current.as_ref().is_some_and(|current| words(current) != words(original));
    let is_orphaned = current.is_none();
    let (disposition, failure) = match &note.state {
        NoteState::Draft => (Disposition::Draft, None),
        NoteState::Open => (Disposition::Open, None),
        NoteState::Asked => (Disposition::Asked, None),
        NoteState::Failed { reason } => (Disposition::Failed, Some(reason.clone())),
        NoteState::Patched | NoteState::Resolved => (Disposition::Addressed, None),
        NoteState::Accepted => (Disposition::Accepted, None),
        NoteState::Dropped => (Disposition::Dropped, None),
    };
    let kind = match body.kind {
        NoteKind::Element => AnnotationKind::Element,
        NoteKind::Text => AnnotationKind::Text,
        NoteKind::Region => AnnotationKind::Region,
        NoteKind::Page => AnnotationKind::Page,
    };
    let attachments = body.attachments.iter().map(|attachment| v1::Attachment {
        image_id: session.id(attachment.blob).to_string(),
        media_type: attachment.media_type.clone(),
        name: attachment.name.clone(),
    });
    let stroke = |points: &Vec<[f64; 2]>| v1::Stroke {
        points: points.iter().map(|&[x, y]| v1::Point { x, y }).collect(),
    };
    Annotation {
        id: session.id(note.number).to_string(),
        version_id: session.id(note.made_on).to_string(),
        comment: body.comment.clone(),
        status: status(note).into(),
        timestamp: present::time(note.created_at),
        anchor_element: Some(anchor(document, &placement.main, with_source)),
        hit_elements: placement.hits.iter().map(|pin| hit_element(document, pin)).collect(),
        author: present::author(&note.author),
        replies: note.replies.iter().map(reply).collect(),
        script_made: body.script_made,
        anchor_status: if is_orphaned { AnchorStatus::Orphaned } else { AnchorStatus::Attached }.into(),
        addressed_in: note.addressed_in.iter().map(|&made| session.id(made).to_string()).collect(),
        kind: kind.into(),
        more_anchors: placement.more.iter().map(|pin| anchor(document, pin, with_source)).collect(),
        viewport: body
            .viewport
            .map(|viewport| v1::Viewport { width: viewport.width, height: viewport.height }),
        region: body.region.map(present::rect),
        ink: body.ink.iter().map(stroke).collect(),
        fragment: body.fragment.clone(),
        attachments: attachments.collect(),
        disposition: disposition.into(),
        failure,
        held: note.held,
        reverted_in: note.reverted_in.map(|made| session.id(made).to_string()),
        text_changed,
        original_quote: original.quote.clone().filter(|_| text_changed || is_orphaned).map(present::quote),
        original_selector: is_orphaned.then(|| original.selector.clone()),
        rendered: body.rendered.clone().map(rendered),
        source_candidates: body.source_candidates.iter().cloned().map(present::place).collect(),
        taken_back: note.taken_back.as_ref().filter(|_| note.state.is_pending()).map(|it| it.reason.clone()),
        ..Annotation::default()
    }
}

fn rendered(Rendered { selector, text, html, rect, point }: Rendered) -> v1::Rendered {
    v1::Rendered {
        selector,
        text,
        html,
        rect: rect.map(present::rect),
        point: point.map(|[x, y]| v1::Point { x, y }),
    }
}

/// An orphan has no selector, and shows what it was about.
fn anchor(document: Option<&Document>, pin: &Pin, with_source: bool) -> v1::Anchor {
    let selector = pin.current.as_ref().map(|current| current.selector.clone());
    let element = document
        .zip(selector.as_ref())
        .and_then(|(page, selector)| Some((page, page.resolve(selector).ok()?)));
    let shown = pin.current.as_ref().unwrap_or(&pin.original);
    v1::Anchor {
        selector: selector.unwrap_or_default(),
        quote: shown.quote.clone().map(present::quote),
        node_preview: Some(v1::NodePreview {
            tag: shown.tag.clone(),
            outer_html_summary: shown.summary.clone(),
            bounding_rect: pin.seen_at.map(present::rect),
        }),
        node: element.map(|(page, element)| page.node_number(element)),
        outer_html: element
            .filter(|_| with_source)
            .map(|(page, element)| page.region(element, SOURCE_CHARS).outer_html),
    }
}

fn hit_element(document: Option<&Document>, pin: &Pin) -> v1::HitElement {
    let v1::Anchor { selector, node, node_preview, .. } = anchor(document, pin, false);
    let v1::NodePreview { tag, outer_html_summary, bounding_rect } = node_preview.unwrap_or_default();
    v1::HitElement { selector, tag, outer_html_summary, bounding_rect, node }
}

fn reply(reply: &Reply) -> v1::Reply {
    let from = match reply.from {
        Side::Agent => v1::Side::Agent,
        Side::Reviewer => v1::Side::Reviewer,
    };
    v1::Reply {
        author: present::author(&reply.author),
        from: from.into(),
        message: reply.message.clone(),
        ask: reply.ask,
        timestamp: present::time(reply.created_at),
    }
}
