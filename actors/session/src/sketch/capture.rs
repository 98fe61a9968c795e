//! Puts a rendered page behind a frame. The rendering happens outside the mailbox.

use std::sync::Arc;

use agentic_html_browser::{AllowList, Renderer, Survey, Viewport};
use agentic_html_model::{Hash, Id, SessionId, SessionKey, VersionNo};
use agentic_html_sketch::{Applied, Capture, Frame, Images, Length, Sketch, Text};
use tokio::sync::broadcast::{self, error::RecvError};
use url::Url;

use super::{
    DrawnBy, Edited, Reason, Sketches, drawing,
    edit::{edit, refusal},
};
use crate::{Call, Result, Session, render::Rendition};

pub enum CaptureSource {
    Version(Id<VersionNo>),
    /// The latest version of a page, as the holder of a link to its review sees it.
    Review {
        session: SessionId,
        as_guest: bool,
    },
    /// With the hosts that the page may reach.
    Url(Url, AllowList),
}

pub struct CaptureOf {
    pub source: CaptureSource,
    /// Without one, a frame is added.
    pub frame: Option<String>,
    /// Of the window. By default the frame's.
    pub width: Option<u32>,
    pub trace: bool,
}

/// Tells the captures under way which of them are to stop, by their idempotency keys.
pub struct Cancellations(broadcast::Sender<(SessionKey, Hash)>);

impl Default for Cancellations {
    fn default() -> Self {
        Self(broadcast::Sender::new(64))
    }
}

impl Cancellations {
    /// It is lost on a capture that has not begun, so the caller repeats it until that has been answered.
    pub fn cancel(&self, sketch: SessionKey, key: Hash) {
        drop(self.0.send((sketch, key)));
    }

    async fn of(&self, session: &Session) {
        let mut news = self.0.subscribe();
        loop {
            match news.recv().await {
                Ok((sketch, key)) if sketch == session.key && Some(key) == session.call.idempotency_key => {
                    return;
                }
                Ok(_) | Err(RecvError::Lagged(_)) => {}
                Err(RecvError::Closed) => return,
            }
        }
    }
}

pub async fn capture_page(
    session: &Session,
    sketches: &Sketches,
    renderer: &Renderer,
    drawn_by: DrawnBy,
    of: CaptureOf,
) -> Result<Edited> {
    session.once(capture(session, sketches, renderer, drawn_by, of)).await
}

async fn capture(
    session: &Session,
    sketches: &Sketches,
    renderer: &Renderer,
    drawn_by: DrawnBy,
    of: CaptureOf,
) -> Result<Edited> {
    let (_, head) = drawing(session, sketches, None).await?;
    let frame = match of.frame.map(|id| head.sketch.frame(&id)).transpose() {
        Ok(frame) => frame,
        Err(fault) => return Ok(Edited::Refused(Reason::Invalid, refusal(fault))),
    };
    let usual = renderer.default_viewport();
    let width = of.width.or(frame.map(|frame| frame.width.get() as u32)).unwrap_or(usual.width());
    let rendering = Box::pin(survey(session, renderer, of.source, Viewport::nearest(width, usual.height())));
    let (source, Survey { title, image, parts }) = tokio::select! {
        rendered = rendering => rendered?,
        () = sketches.cancellations.of(session) => {
            return Ok(Edited::refused(Reason::Invalid, "The capture was cancelled."));
        }
    };

    let hash = Hash::of(&image.png).to_string();
    let capture = Capture {
        title: Text::clipped(if title.is_empty() { &source } else { &title }),
        source: Text::clipped(&source),
        image: Text::clipped(&hash),
        width: Length::nearest(image.width.into()),
        height: Length::nearest(image.height.into()),
        layout: parts.into_iter().filter_map(|part| serde_json::from_value(part).ok()).collect(),
    };
    let frame = frame.map(|Frame { id, .. }| *id);
    let place = move |head: Sketch| {
        let captured = head.capture(frame, capture).map_err(refusal)?;
        let (true, [Some(frame)]) = (of.trace, &captured.ids[..]) else { return Ok(captured) };
        let Applied { sketch, ids } = captured.sketch.trace(*frame).map_err(refusal)?;
        Ok(Applied { sketch, ids: [captured.ids, ids].concat() })
    };
    edit(session, sketches, drawn_by, Images::from([(hash, Arc::from(&image.png[..]))]), place).await
}

/// With words that say where the page came from.
async fn survey(
    sketch: &Session,
    renderer: &Renderer,
    source: CaptureSource,
    viewport: Viewport,
) -> Result<(String, Survey)> {
    let tenant = sketch.key.tenant.as_str();
    let (session, version) = match source {
        CaptureSource::Url(url, hosts) => {
            // The sketch gets passed on, and the rest of a URL may hold a secret.
            let source = url.origin().ascii_serialization() + url.path();
            return Ok((source, renderer.survey_url(tenant, &url, &hosts, viewport).await?));
        }
        CaptureSource::Version(version) => (sketch.at(version), Some(version.part)),
        CaptureSource::Review { session, as_guest } => {
            (sketch.at(session).with_call(Call { is_guest: as_guest, ..sketch.call.clone() }), None)
        }
    };
    let record = session.record().await?;
    let snapshot = session.snapshot_in(&record, version.unwrap_or(record.head)).await?;
    let page = Rendition::of(&session, snapshot.clone()).await?.page(&snapshot.entry, "").await?;
    Ok((format!("{}, v{}", record.name, snapshot.id.part), renderer.survey(tenant, &page, viewport).await?))
}
