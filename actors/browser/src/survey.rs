//! A page's picture together with its parts, for tracing it as a wireframe.

use hyper::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::backend::Backend;
use crate::chromium::{Clock, Job, Tab};
use crate::error::{RenderError, Result};
use crate::network::{Policy, check_scheme};
use crate::render::{Stage, settle};
use crate::{AllowList, Image, Page, Rect, Viewport};

const SURVEY: &str = include_str!("../page/survey.js");
const STATUS: &str = "performance.getEntriesByType('navigation')[0]?.responseStatus ?? 0";
/// Of a longer page, this much is taken.
const MAX_HEIGHT: f32 = 8000.0;
const MAX_PARTS: usize = 800;

pub struct Survey {
    pub title: String,
    pub image: Image,
    /// As `page/survey.js` lists them. The page's own scripts may have had a hand in it.
    pub parts: Vec<Value>,
}

#[derive(Deserialize)]
struct Found {
    title: String,
    height: f32,
    parts: Vec<Value>,
}

pub(crate) async fn of_page(
    backend: &Backend,
    tenant: &str,
    page: &Page,
    viewport: Viewport,
) -> Result<Survey> {
    let look = async {
        let stage = &Stage::new(page, viewport, &backend.settings.allow).await?;
        let load_and_survey = |tab| async move {
            stage.load(&tab).await?;
            survey(&tab, viewport).await
        };
        backend.pool.run(&stage.job, load_and_survey).await
    };
    backend.admit(tenant, Box::pin(look)).await
}

pub(crate) async fn of_url(
    backend: &Backend,
    tenant: &str,
    url: &Url,
    hosts: &AllowList,
    viewport: Viewport,
) -> Result<Survey> {
    check_scheme(url)?;
    let network = Policy { site: None, allow: backend.settings.allow.clone().with(hosts) };
    let job = Job { network, clock: Clock::Frozen, viewport };
    let load_and_survey = |tab: Tab| async move {
        tab.navigate(url).await?;
        check_status(&tab).await?;
        settle(&tab).await?;
        // A script may have led on to another page meanwhile.
        check_status(&tab).await?;
        survey(&tab, viewport).await
    };
    backend.admit(tenant, Box::pin(backend.pool.run(&job, load_and_survey))).await
}

/// An error page renders like any other, and is not what was asked for.
async fn check_status(tab: &Tab) -> Result<()> {
    let status: u16 = tab.evaluate(STATUS).await?;
    if status < 400 {
        return Ok(());
    }
    let reason = StatusCode::from_u16(status).ok().and_then(|it| it.canonical_reason()).unwrap_or("Error");
    let advice =
        if status < 500 { "check the address, and that it needs no sign-in" } else { "try again later" };
    Err(RenderError::Page(format!("the site answered {status} {reason}; {advice}")))
}

async fn survey(tab: &Tab, viewport: Viewport) -> Result<Survey> {
    let Found { title, height, mut parts } =
        tab.run(SURVEY, json!({ "maxHeight": MAX_HEIGHT, "maxParts": MAX_PARTS })).await?;
    parts.truncate(MAX_PARTS);
    let height = height.clamp(viewport.height() as f32, MAX_HEIGHT).ceil();
    let image = tab.capture(Rect::new(0.0, 0.0, viewport.width() as f32, height)).await?;
    Ok(Survey { title, image, parts })
}
