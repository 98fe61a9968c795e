//! Loads a page of a running app, and has a script read it.

use std::collections::BTreeMap;

use chromiumoxide::cdp::browser_protocol::network::{CookieParam, SetCookiesParams};
use chromiumoxide::cdp::browser_protocol::page::AddScriptToEvaluateOnNewDocumentParams;
use serde_json::json;
use url::Url;

use crate::Viewport;
use crate::backend::Backend;
use crate::chromium::{Clock, Job, Outcome, Request, Resource, Tab};
use crate::error::Result;
use crate::network::Policy;
use crate::render::settle;

/// A route's code may load more code, which loads its data.
const MOST_SETTLINGS: usize = 4;
const ERRORS: &str = r#"globalThis[Symbol.for("agentic-html.errors")].map(({ message }) => message)"#;

/// What makes the app take our browser for the reviewer's.
#[derive(Clone, Default)]
pub struct SignIn {
    /// As in a `Cookie` header.
    pub cookies: String,
    pub local_storage: BTreeMap<String, String>,
}

pub struct AppVisit<'a> {
    /// The page may reach this origin besides the allow list.
    pub url: Url,
    pub viewport: Viewport,
    pub sign_in: SignIn,
    /// An expression: a function that gives a string, or a promise of one.
    pub script: &'a str,
}

#[derive(Default)]
pub struct AppPage {
    /// Of its URL, after any redirect.
    pub path: String,
    /// What the script gave.
    pub reading: String,
    /// What the page's scripts threw.
    pub errors: Vec<String>,
    /// The app's own URLs that did not load, from the path on.
    pub missing: Vec<String>,
}

pub(crate) async fn read(backend: &Backend, tenant: &str, visit: &AppVisit<'_>) -> Result<AppPage> {
    let network = Policy { site: None, allow: backend.settings.allow.clone().with_origin(&visit.url) };
    let job = Job { network, clock: Clock::Frozen, viewport: visit.viewport };
    let origin = &visit.url.origin().ascii_serialization();
    let load_and_read = |tab: Tab| async move {
        sign_in(&tab, origin, &visit.sign_in).await?;
        tab.navigate(&visit.url).await?;
        for _ in 0..MOST_SETTLINGS {
            let asked = tab.requests().len();
            settle(&tab).await?;
            let requests = tab.requests();
            let is_awaited = |(it, outcome): (&Request, &Outcome)| {
                *outcome == Outcome::Pending && it.resource != Resource::Data && it.url.starts_with(origin)
            };
            if requests.len() == asked && !requests.iter().any(is_awaited) {
                break;
            }
        }
        let failed = tab
            .requests()
            .into_iter()
            .filter(|(it, outcome)| *outcome == Outcome::Failed && it.resource != Resource::Data);
        let paths = failed.filter_map(|(it, _)| Some(it.path().strip_prefix(origin)?.to_owned()));
        let missing = paths.collect();
        let reading = tab.evaluate(&format!("({})()", visit.script)).await?;
        let path = tab.evaluate("location.pathname").await?;
        Ok(AppPage { path, reading, errors: tab.evaluate(ERRORS).await?, missing })
    };
    backend.admit(tenant, Box::pin(backend.pool.run(&job, load_and_read))).await
}

async fn sign_in(tab: &Tab, origin: &str, SignIn { cookies, local_storage }: &SignIn) -> Result<()> {
    for (name, value) in
        cookies.split(';').filter_map(|cookie| cookie.trim().split_once('=')).collect::<Vec<_>>()
    {
        let cookie = CookieParam { url: Some(format!("{origin}/")), ..CookieParam::new(name, value) };
        // One that the browser refuses is no reason to go without the page.
        let _ = tab.call(SetCookiesParams::new(vec![cookie])).await;
    }
    let (origin, entries) = (json!(origin), json!(Vec::from_iter(local_storage)));
    let fill = format!("if (origin === {origin}) for (const it of {entries}) localStorage.setItem(...it)");
    tab.call(AddScriptToEvaluateOnNewDocumentParams::new(fill)).await.map(drop)
}
