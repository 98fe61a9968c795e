//! Puts a rendered page behind a frame. The rendering happens outside the mailbox.

use std::sync::Arc;

use agentic_html_browser::{AllowList, Survey, Viewport};
use agentic_html_sketch::{Applied, Capture, Frame, Images, Length, Sketch, Text};
use agentic_html_store::{Hash, Id, SessionId, VersionNo};
use url::Url;

use super::{DrawnBy, Edited, Reason, edit::refusal};
use crate::{Call, Result, Sessions};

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

impl Sessions {
    pub async fn capture_page(
        &self,
        call: &Call,
        session: SessionId,
        drawn_by: DrawnBy,
        of: CaptureOf,
    ) -> Result<Edited> {
        self.once(call, Box::pin(self.capture(call, session, drawn_by, of))).await
    }

    async fn capture(
        &self,
        call: &Call,
        session: SessionId,
        drawn_by: DrawnBy,
        of: CaptureOf,
    ) -> Result<Edited> {
        let (_, head) = self.drawing(call, session, None).await?;
        let frame = match of.frame.map(|id| head.sketch.frame(&id)).transpose() {
            Ok(frame) => frame,
            Err(fault) => return Ok(Edited::Refused(Reason::Invalid, refusal(fault))),
        };
        let usual = self.renderer.default_viewport();
        let width = of.width.or(frame.map(|frame| frame.width.get() as u32)).unwrap_or(usual.width());
        let (source, Survey { title, image, parts }) =
            self.survey(call, of.source, Viewport::nearest(width, usual.height())).await?;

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
        self.edit(call, session, drawn_by, Images::from([(hash, Arc::from(&image.png[..]))]), place).await
    }

    /// With words that say where the page came from.
    async fn survey(
        &self,
        call: &Call,
        source: CaptureSource,
        viewport: Viewport,
    ) -> Result<(String, Survey)> {
        let tenant = call.tenant.as_str();
        let (version, name, is_guest) = match source {
            CaptureSource::Url(url, hosts) => {
                // The sketch gets passed on, and the rest of a URL may hold a secret.
                let source = url.origin().ascii_serialization() + url.path();
                return Ok((source, self.renderer.survey_url(tenant, &url, &hosts, viewport).await?));
            }
            CaptureSource::Version(version) => {
                (version, self.record(call, version).await?.name, call.is_guest)
            }
            CaptureSource::Review { session, as_guest } => {
                let record = self.record(call, session).await?;
                (session.id(record.head), record.name, as_guest)
            }
        };
        let call = Call { is_guest, ..call.clone() };
        let page = self.staged(&call, &*self.page(&call, version).await?, "").await?;
        Ok((format!("{name}, v{}", version.part), self.renderer.survey(tenant, &page, viewport).await?))
    }
}
