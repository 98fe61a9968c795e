//! One page in a browser context of its own.

use std::collections::BTreeMap;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chromiumoxide::Command;
use chromiumoxide::cdp::browser_protocol::browser::{
    BrowserContextId, SetDownloadBehaviorBehavior, SetDownloadBehaviorParams,
};
use chromiumoxide::cdp::browser_protocol::css::CssStyleSheetHeader;
use chromiumoxide::cdp::browser_protocol::dom::StyleSheetId;
use chromiumoxide::cdp::browser_protocol::emulation::{
    SetDeviceMetricsOverrideParams, SetFocusEmulationEnabledParams,
};
use chromiumoxide::cdp::browser_protocol::page::{
    AddScriptToEvaluateOnNewDocumentParams, CaptureScreenshotParams, NavigateParams,
};
use chromiumoxide::cdp::browser_protocol::target::{
    AttachToTargetParams, CreateBrowserContextParams, CreateTargetParams, DisposeBrowserContextParams,
    SessionId,
};
use chromiumoxide::cdp::browser_protocol::{network, page};
use chromiumoxide::cdp::js_protocol::runtime::EvaluateParams;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::watch;
use tokio::time::timeout;
use url::Url;

use super::connection::Connection;
use super::traffic::{self, Outcome, Traffic};
use super::{Request, arrivals, login};
use crate::error::{RenderError, Result};
use crate::network::{Policy, Proxy};
use crate::{Image, Rect, Viewport};

const STAMPS: &str = include_str!("../../page/stamps.js");
const FREEZE: &str = include_str!("../../page/freeze.js");
/// How long a page may keep us waiting for the network. What has not come by then counts as missing.
const NETWORK_TIMEOUT: Duration = Duration::from_secs(4);
/// The page's own files are sure to come, so a slow machine gets this many such waits.
const LOCAL_WAITS: usize = 4;
/// For an event that has been sent already, and may have been dropped in a flood of others.
const EVENT_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Clock {
    /// Time and chance are the same in every render, and timers stop once the page has settled.
    Frozen,
    Running,
}

/// The world that a tab lives in.
#[derive(Clone)]
pub(crate) struct Job {
    pub network: Policy,
    pub clock: Clock,
    pub viewport: Viewport,
}

/// Dropping it discards its context, with the page's processes, cookies and storage.
pub(crate) struct Tab {
    context: Context,
    session: SessionId,
    traffic: watch::Receiver<Traffic>,
    proxy: Proxy,
}

struct Context {
    connection: Connection,
    id: BrowserContextId,
}

impl Drop for Context {
    fn drop(&mut self) {
        drop(self.connection.call(None, DisposeBrowserContextParams::new(self.id.clone())));
    }
}

/// A tab that has shown nothing and can reach nothing. Making one is a quarter of a render, and needs no job.
pub(super) struct Blank(Tab);

impl Blank {
    pub(super) async fn open(connection: Connection) -> Result<Self> {
        let proxy = Proxy::start().await.map_err(RenderError::browser)?;
        let isolated = CreateBrowserContextParams {
            proxy_server: Some(format!("http://{}", proxy.address)),
            // Without this, loopback is reached directly.
            proxy_bypass_list: Some("<-loopback>".to_owned()),
            ..Default::default()
        };
        let id = connection.call(None, isolated).await?.browser_context_id;
        let context = Context { connection: connection.clone(), id: id.clone() };
        let no_downloads = SetDownloadBehaviorParams {
            browser_context_id: Some(id.clone()),
            ..SetDownloadBehaviorParams::new(SetDownloadBehaviorBehavior::Deny)
        };
        let blank =
            CreateTargetParams { browser_context_id: Some(id), ..CreateTargetParams::new("about:blank") };
        let (_, target) =
            tokio::try_join!(connection.call(None, no_downloads), connection.call(None, blank))?;
        let attach = AttachToTargetParams { target_id: target.target_id, flatten: Some(true) };
        let session = connection.call(None, attach).await?.session_id;

        let (recorder, traffic) = watch::channel(Traffic::default());
        tokio::spawn(traffic::follow(
            connection.listen(&session),
            recorder,
            connection.clone(),
            session.clone(),
            proxy.credentials.clone(),
        ));
        let tab = Tab { context, session, traffic, proxy };
        let no_bodies = network::EnableParams { max_total_buffer_size: Some(0), ..Default::default() };
        // Otherwise the newest window takes the focus, and with it the look of a field that has `autofocus`.
        let focused = SetFocusEmulationEnabledParams::new(true);
        tokio::try_join!(tab.call(page::EnableParams::default()), tab.call(no_bodies), tab.call(focused))?;
        Ok(Self(tab))
    }

    pub(super) async fn assign(self, job: &Job) -> Result<Tab> {
        let (Self(tab), is_frozen) = (self, job.clock == Clock::Frozen);
        tab.proxy.admit(&job.network);
        let mut pauses = login::pause_documents();
        if is_frozen {
            pauses.patterns.get_or_insert_default().extend(arrivals::patterns());
        }
        let freeze = async {
            if is_frozen {
                let script = [STAMPS, FREEZE].map(|module| invocation(module, &Value::Null)).join(";");
                tab.call(AddScriptToEvaluateOnNewDocumentParams::new(script)).await?;
            }
            Ok(())
        };
        tokio::try_join!(tab.call(pauses), tab.resize(job.viewport), freeze)?;
        Ok(tab)
    }
}

impl Tab {
    pub(crate) async fn call<C: Command>(&self, command: C) -> Result<C::Response> {
        tokio::select! {
            reply = self.context.connection.call(Some(&self.session), command) => reply,
            Err(crash) = self.until(|_| false) => Err(crash),
        }
    }

    async fn until(&self, reached: impl Fn(&Traffic) -> bool) -> Result<()> {
        match self.traffic.clone().wait_for(|traffic| traffic.crashed || reached(traffic)).await {
            Ok(traffic) if traffic.crashed => Err(RenderError::browser("the page's process crashed")),
            Ok(_) => Ok(()),
            Err(_) => Err(RenderError::browser("it exited")),
        }
    }

    pub(crate) async fn resize(&self, viewport: Viewport) -> Result<()> {
        let (width, height) = (viewport.width().into(), viewport.height().into());
        let metrics = SetDeviceMetricsOverrideParams {
            screen_width: Some(width),
            screen_height: Some(height),
            ..SetDeviceMetricsOverrideParams::new(width, height, 1.0, false)
        };
        self.call(metrics).await.map(drop)
    }

    /// Returns once the page has loaded, or has been parsed and waited for long enough.
    pub(crate) async fn navigate(&self, url: &Url) -> Result<()> {
        let (parsed, loaded) = {
            let traffic = self.traffic.borrow();
            (traffic.parsed, traffic.loaded)
        };
        let navigation = self.call(NavigateParams::new(url.as_str())).await?;
        if let Some(error) = navigation.error_text {
            return Err(RenderError::Page(format!("the page did not load: {error}")));
        }
        // Only the fragment changed.
        if navigation.loader_id.is_none() {
            return Ok(());
        }
        self.until(|traffic| traffic.parsed > parsed).await?;
        self.await_network(|traffic| traffic.loaded > loaded).await
    }

    /// Waits, but not for ever, until nothing is being loaded.
    pub(crate) async fn quiet(&self) -> Result<()> {
        self.await_network(Traffic::is_quiet).await
    }

    async fn await_network(&self, reached: impl Fn(&Traffic) -> bool) -> Result<()> {
        for _ in 0..LOCAL_WAITS {
            match timeout(NETWORK_TIMEOUT, self.until(&reached)).await {
                Ok(outcome) => return outcome,
                Err(_) if self.traffic.borrow().awaits_only_others() => break,
                Err(_) => {}
            }
        }
        Ok(())
    }

    /// What the page asked for, and the best that came of asking.
    pub(crate) fn requests(&self) -> BTreeMap<Request, Outcome> {
        let mut requests = BTreeMap::new();
        for (request, outcome) in self.traffic.borrow().requests() {
            let best = requests.entry(request.clone()).or_insert(*outcome);
            *best = (*best).max(*outcome);
        }
        requests
    }

    /// Where a sheet came from. The event that says so may be read after the reply that names the sheet.
    pub(crate) async fn style_sheet(&self, id: &StyleSheetId) -> Result<Option<CssStyleSheetHeader>> {
        let announced = self.until(|traffic| traffic.sheets.contains_key(id));
        timeout(EVENT_TIMEOUT, announced).await.unwrap_or(Ok(()))?;
        Ok(self.traffic.borrow().sheets.get(id).cloned())
    }

    /// The value of an expression, or of the promise that it gives.
    pub(crate) async fn evaluate<T: DeserializeOwned>(&self, expression: &str) -> Result<T> {
        let evaluate = EvaluateParams {
            await_promise: Some(true),
            return_by_value: Some(true),
            ..EvaluateParams::new(expression)
        };
        let outcome = self.call(evaluate).await?;
        let failed = |why: &str| RenderError::Page(format!("a script failed in the page: {why:.200}"));
        if let Some(thrown) = outcome.exception_details {
            let description = thrown.exception.and_then(|exception| exception.description);
            return Err(failed(description.unwrap_or(thrown.text).lines().next().unwrap_or_default()));
        }
        serde_json::from_value(outcome.result.value.unwrap_or_default())
            .map_err(|error| failed(&error.to_string()))
    }

    /// Calls the function in one of the files under `page/`.
    pub(crate) async fn run<T: DeserializeOwned>(&self, module: &str, argument: Value) -> Result<T> {
        self.evaluate(&invocation(module, &argument)).await
    }

    /// A part of the page, wherever it lies. `captureBeyondViewport` would shrink the window to 1×1 for a moment.
    pub(crate) async fn capture(&self, part: Rect) -> Result<Image> {
        let [x, y, width, height] = [part.x, part.y, part.width, part.height].map(f64::from);
        // A wide page that is written from right to left begins to the left of its window.
        let x = x + self.call(page::GetLayoutMetricsParams {}).await?.css_layout_viewport.page_x as f64;
        let capture = CaptureScreenshotParams {
            optimize_for_speed: Some(true),
            clip: Some(page::Viewport { x, y, width, height, scale: 1.0 }),
            ..Default::default()
        };
        let png = BASE64_STANDARD.decode(self.call(capture).await?.data).map_err(RenderError::browser)?;
        Image::from_png(png.into()).ok_or_else(|| RenderError::browser("its screenshot is not a PNG"))
    }
}

fn invocation(module: &str, argument: &Value) -> String {
    format!("({})({argument})", module.replacen("export default ", "", 1))
}
