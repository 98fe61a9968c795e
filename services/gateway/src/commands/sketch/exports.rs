//! The commands that make something else of a sketch.

use agentic_html_model::{Grant, Id, VersionNo};
use agentic_html_proto::v1::*;
use agentic_html_session::{
    Address, Sessions,
    sketch::{self, Extent, MadePage},
};
use agentic_html_sketch::{Napkin, export};

use super::{Cx, Result, opening, review_url, sketch_session};
use crate::{CallError, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(export_sketch).with(make_page)
}

async fn export_sketch(cx: Cx, request: ExportSketchRequest) -> Result<ExportSketchResponse> {
    let version: Option<Id<VersionNo>> = cx.optional_id(request.version_id.as_deref())?;
    let session = match (version, request.session_id.as_deref()) {
        (Some(version), None) => version.session,
        (_, named) => sketch_session(&cx, named).await?,
    };
    if let Some(foreign) = version.filter(|version| version.session != session) {
        return Err(foreign.not_found().into());
    }
    let (version, napkin) =
        sketch::napkin(&cx.at(session), &cx.sessions().sketches, version.map(|it| it.part)).await?;
    let (mut reply, picture) = cx.sessions().cores().run(move || exported(&napkin, &request)).await??;
    if let Some(picture) = picture {
        reply.content_base64 =
            Some(Box::pin(sketch::rasterise(&cx.at(session), cx.renderer(), picture)).await?.into());
    }
    Ok(ExportSketchResponse { version_id: version.to_string(), ..reply })
}

/// The reply as far as it needs no browser, and for a PNG what a browser is to draw.
pub fn exported(
    napkin: &Napkin,
    request: &ExportSketchRequest,
) -> Result<(ExportSketchResponse, Option<export::Picture>)> {
    let frame = request.frame_id.as_deref().map(|id| napkin.sketch.frame(id)).transpose();
    let frame = frame.map_err(|fault| CallError::invalid("frame_id", format!("names no frame: {fault}")))?;
    let stem = export::file_stem(frame.map_or(&napkin.name, |frame| &frame.name));
    let named = |extension: &str, media_type: &str| ExportSketchResponse {
        name: format!("{stem}.{extension}"),
        media_type: media_type.into(),
        ..Default::default()
    };
    let picture = || {
        let message =
            format!("The picture would pass {} bytes. Export one frame.", export::MOST_PICTURE_BYTES);
        export::picture(napkin, frame).ok_or_else(|| CallError::limit("picture_bytes", message))
    };
    let (reply, text) = match (request.format(), frame) {
        (SketchFormat::Png, _) => {
            return Ok((named("png", "image/png"), Some(picture()?)));
        }
        (SketchFormat::Svg, _) => (named("svg", "image/svg+xml"), picture()?.svg),
        (SketchFormat::Markdown, _) => (named("md", "text/markdown"), export::brief(napkin, frame)),
        (SketchFormat::Html, Some(frame)) => {
            let (html, most) = (export::page(&napkin.sketch, frame).html, export::MOST_PAGE_BYTES);
            if html.len() > most {
                let message =
                    format!("The page would pass {most} bytes. Spread its blocks over more frames.");
                return Err(CallError::limit("page_bytes", message));
            }
            (named("html", "text/html"), html)
        }
        (SketchFormat::Html, None) => return Err(CallError::invalid("frame_id", "is required for `html`")),
        (_, Some(_)) => {
            return Err(CallError::invalid("frame_id", "cannot go with `napkin`, which is always whole"));
        }
        (_, None) => (named("napkin", "application/json"), napkin.write()),
    };
    let rest = usize::try_from(request.offset).ok().and_then(|offset| text.get(offset..));
    let rest =
        rest.ok_or_else(|| CallError::invalid("offset", "is not the `next_offset` of an earlier reply"))?;
    let end = request
        .max_length
        .and_then(|most| rest.char_indices().nth(most.try_into().ok()?))
        .map(|(end, _)| end);
    let content = Some(rest[..end.unwrap_or(rest.len())].to_owned());
    Ok((
        ExportSketchResponse { content, next_offset: end.map(|end| request.offset + end as u64), ..reply },
        None,
    ))
}

async fn make_page(cx: Cx, request: MakePageRequest) -> Result<MakePageResponse> {
    // The page becomes the session last used, so the sketch is read without that mark.
    let sketch = match request.session_id.as_deref() {
        Some(named) => cx.parse(named)?,
        None => sketch_session(&cx, None).await?,
    };
    // It would add a session to the team's, which a guest was not asked to do.
    if let Some(secret) = cx.caller.key
        && matches!(cx.gateway.authenticator.credential(secret).await?.1.grant, Grant::ShareLink { .. })
    {
        return Err(CallError::new(
            ErrorCode::Forbidden,
            "Only the team that shared this sketch can make a page of it.",
        ));
    }
    let call = opening(&cx).await?;
    let Sessions { sketches, wakeups, .. } = cx.sessions();
    let extent = if request.site { Extent::Flow } else { Extent::Frame };
    let sketch = cx.sessions().session(&call, sketch);
    let MadePage { opened, notes, paths } =
        sketch::make_page(&sketch, sketches, wakeups, request.frame_id, extent).await?;
    let session = opened.head.session;
    cx.mark_used(session);
    Ok(MakePageResponse {
        url: review_url(&cx, &call, &opened).await?,
        session_id: session.to_string(),
        version_id: opened.head.to_string(),
        annotation_ids: notes.iter().map(ToString::to_string).collect(),
        paths,
    })
}
