//! A page on a real site, driven step by step.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::network::{CookieParam, SetCookiesParams};
use serde_json::Value;
use tokio::time::{sleep, timeout};
use url::Url;

use crate::backend::Backend;
use crate::chromium::{Job, Tab};
use crate::error::{RenderError, Result};
use crate::network::{Policy, check_scheme};
use crate::pool::{Lease, Turn};
use crate::{Clock, Viewport};

const REACTION_TIME: Duration = Duration::from_millis(150);

/// Keeps its cookies and storage, and one of the pool's workers, until it is dropped.
pub struct LivePage {
    tab: Tab,
    step_timeout: Duration,
    // Never given back, so that no other job gets a browser which has been to a user's site.
    _lease: Lease,
    _turn: Turn,
}

pub(crate) async fn visit(
    backend: &Backend,
    tenant: &str,
    url: &Url,
    viewport: Viewport,
    clock: Clock,
) -> Result<LivePage> {
    let network = Policy { site: None, allow: backend.settings.allow.clone().with_origin(url) };
    let place = timeout(backend.settings.call_timeout, backend.pool.queue.join(tenant)?);
    let turn = place.await.map_err(|_| RenderError::Busy)??;
    let (tab, lease) =
        backend.pool.attempt(&Job { network, clock, viewport }, |tab| async { Ok(tab) }).await?;
    let page = LivePage { tab, step_timeout: backend.settings.job_timeout, _lease: lease, _turn: turn };
    page.navigate(url).await?;
    Ok(page)
}

impl LivePage {
    pub async fn navigate(&self, url: &Url) -> Result<()> {
        check_scheme(url)?;
        self.step(self.tab.navigate(url)).await
    }

    /// Sets cookies, by name and value, for the whole of a URL's host.
    pub async fn set_cookies(&self, url: &Url, cookies: &[(String, String)]) -> Result<()> {
        let cookies = cookies.iter().map(|(name, value)| CookieParam {
            url: Some(url.to_string()),
            path: Some("/".to_owned()),
            ..CookieParam::new(name, value)
        });
        self.step(self.tab.call(SetCookiesParams::new(cookies.collect()))).await.map(drop)
    }

    /// Waits for what a click or a script has begun to load.
    pub async fn settle(&self) -> Result<()> {
        // A form is submitted in a later task, and a reply may set off the next request.
        for _ in 0..2 {
            sleep(REACTION_TIME).await;
            self.tab.quiet().await?;
        }
        Ok(())
    }

    /// The value of a JavaScript expression, or of the promise that it gives.
    pub async fn evaluate(&self, expression: &str) -> Result<Value> {
        self.step(self.tab.evaluate(expression)).await
    }

    async fn step<T>(&self, step: impl Future<Output = Result<T>>) -> Result<T> {
        let late =
            |_| RenderError::Page(format!("the page did not answer in {} s", self.step_timeout.as_secs()));
        timeout(self.step_timeout, step).await.map_err(late)?
    }
}
