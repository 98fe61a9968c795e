//! Notes as callers write them.

use agentic_html_engine::Quote;
use agentic_html_model::{NoteKind, Rect, Rendered, Viewport};
use agentic_html_proto::v1::{self, AnnotationKind};
use agentic_html_session::notes::{AnchorInput, AttachmentInput, NoteInput};

use super::{Cx, Result};
use crate::CallError;

pub(super) fn note(cx: &Cx, given: v1::AnnotationInput, parameter: String) -> Result<NoteInput> {
    let kind = match given.kind() {
        AnnotationKind::Element => Some(NoteKind::Element),
        AnnotationKind::Text => Some(NoteKind::Text),
        AnnotationKind::Region => Some(NoteKind::Region),
        AnnotationKind::Page => Some(NoteKind::Page),
        _ => None,
    };
    let attachments = given.attachments.into_iter().enumerate();
    let attachments =
        attachments.map(|(index, given)| attachment(cx, given, &format!("{parameter}.attachments[{index}]")));
    let stroke = |stroke: v1::Stroke| stroke.points.into_iter().map(|point| [point.x, point.y]).collect();
    Ok(NoteInput {
        attachments: attachments.collect::<Result<_>>()?,
        parameter,
        path: given.path.filter(|path| !path.is_empty()),
        rendered: given.rendered.map(rendered),
        anchor: given.anchor_element.map(anchor),
        more: given.more_anchors.into_iter().map(anchor).collect(),
        hits: given.hit_elements.into_iter().map(anchor).collect(),
        comment: given.comment,
        kind,
        script_made: given.script_made,
        viewport: given.viewport.map(viewport),
        region: given.region.map(rect),
        ink: given.ink.into_iter().map(stroke).collect(),
        fragment: given.fragment,
        draft: cx.optional_id(given.draft_id.as_deref())?,
    })
}

pub(super) fn anchor(given: v1::AnchorInput) -> AnchorInput {
    let seen_at = given.bounding_rect.or_else(|| given.node_preview?.bounding_rect).map(rect);
    // It is looked for in the call's own session alone.
    let capture = given.capture_id.and_then(|id| id.parse().ok());
    AnchorInput {
        selector: given.selector,
        node: given.node,
        quote: given.quote.map(quote),
        seen_at,
        capture,
    }
}

pub(super) fn quote(v1::Quote { exact, prefix, suffix }: v1::Quote) -> Quote {
    Quote { exact, prefix, suffix }
}

pub(super) fn viewport(v1::Viewport { width, height }: v1::Viewport) -> Viewport {
    Viewport { width, height }
}

fn rendered(v1::Rendered { selector, text, html, rect: seen_at, point }: v1::Rendered) -> Rendered {
    Rendered { selector, text, html, rect: seen_at.map(rect), point: point.map(|point| [point.x, point.y]) }
}

fn rect(v1::Rect { x, y, width, height }: v1::Rect) -> Rect {
    Rect { x, y, width, height }
}

fn attachment(cx: &Cx, given: v1::AttachmentInput, parameter: &str) -> Result<AttachmentInput> {
    match (given.content_base64, given.image_id) {
        (Some(bytes), None) => Ok(AttachmentInput::New { bytes, name: given.name }),
        (None, Some(id)) => Ok(AttachmentInput::Held { image: cx.id(&id)?, name: given.name }),
        _ => Err(CallError::invalid(parameter, "needs `content_base64` or `image_id`, and not both")),
    }
}
