//! The crate's front. Each call is carried out by the module of its subject.

use agentic_html_engine::NodeId;
use agentic_html_model::Verification;
use url::Url;

use crate::app::{self, AppPage, AppVisit};
use crate::backend::Backend;
use crate::error::Result;
use crate::live::{self, LivePage};
use crate::screenshot::{self, Screenshot, Subject};
use crate::styles::{self, Declaration, Properties};
use crate::survey::{self, Survey};
use crate::verify::{self, Comparison};
use crate::{AllowList, Clock, Image, Page, Settings, Usage, Viewport};

/// Renders and judges pages. It starts no browser until one is needed.
pub struct Renderer {
    backend: Backend,
}

impl Renderer {
    /// Must be called inside a Tokio runtime.
    pub fn new(settings: Settings) -> Self {
        Self { backend: Backend::new(settings) }
    }

    /// The viewport for a picture whose caller names none.
    pub fn default_viewport(&self) -> Viewport {
        self.backend.default_viewport()
    }

    /// Where every verification looks.
    pub fn viewports(&self) -> &[Viewport] {
        &self.backend.settings.viewports
    }

    pub fn usage(&self) -> Usage {
        self.backend.pool.usage()
    }

    /// Stops the browsers. Later calls fail as busy.
    pub async fn close(&self) {
        self.backend.pool.close().await;
    }

    /// Whatever goes wrong is said in the verdict.
    pub async fn verify(&self, tenant: &str, change: &Comparison) -> Verification<Image> {
        verify::judge(&self.backend, tenant, change, self.viewports()).await
    }

    /// [`Self::verify`] for pages that were captured at one viewport, and would be others at another.
    pub async fn verify_at(
        &self,
        tenant: &str,
        change: &Comparison,
        viewport: Viewport,
    ) -> Verification<Image> {
        verify::judge(&self.backend, tenant, change, &[viewport]).await
    }

    /// Loads a page of a running app, and has a script read it once it has settled.
    pub async fn read_app(&self, tenant: &str, visit: &AppVisit<'_>) -> Result<AppPage> {
        app::read(&self.backend, tenant, visit).await
    }

    /// A picture of the page as a verification sees it, one pixel to each CSS pixel.
    pub async fn screenshot(
        &self,
        tenant: &str,
        page: &Page,
        viewport: Viewport,
        subject: Subject,
    ) -> Result<Image> {
        Ok(self.capture(tenant, page, viewport, subject).await?.image)
    }

    /// The same picture, with what its reader should know about it.
    pub async fn capture(
        &self,
        tenant: &str,
        page: &Page,
        viewport: Viewport,
        subject: Subject,
    ) -> Result<Screenshot> {
        screenshot::take(&self.backend, tenant, page, viewport, subject).await
    }

    /// The winning declarations of each element, from one load of the page. An element that a script removed has
    /// none. A name that is no property is
    /// [`RenderError::NoSuchProperty`](crate::RenderError::NoSuchProperty).
    pub async fn styles(
        &self,
        tenant: &str,
        page: &Page,
        viewport: Viewport,
        elements: &[NodeId],
        properties: Properties,
    ) -> Result<Vec<Vec<Declaration>>> {
        styles::of_elements(&self.backend, tenant, page, viewport, elements, properties).await
    }

    /// The page's picture together with its parts.
    pub async fn survey(&self, tenant: &str, page: &Page, viewport: Viewport) -> Result<Survey> {
        survey::of_page(&self.backend, tenant, page, viewport).await
    }

    /// The page, and each redirect on the way to it, may reach `hosts` besides the allow list.
    pub async fn survey_url(
        &self,
        tenant: &str,
        url: &Url,
        hosts: &AllowList,
        viewport: Viewport,
    ) -> Result<Survey> {
        survey::of_url(&self.backend, tenant, url, hosts, viewport).await
    }

    /// Opens a URL. The page may reach that origin, wherever it is, and the allow list. So the URL must come
    /// from someone who could open it from this machine themselves.
    pub async fn visit(&self, tenant: &str, url: &Url, viewport: Viewport, clock: Clock) -> Result<LivePage> {
        live::visit(&self.backend, tenant, url, viewport, clock).await
    }
}
