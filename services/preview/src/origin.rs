//! Which version a request is for, and who is asking.

use std::sync::Arc;

use agentic_html_model::{VersionNo, ViewerCredential};
use agentic_html_session::{Error, Result, Sessions, site::Requester};
use agentic_html_store::Store;
use axum::{
    body::Body,
    extract::Request,
    http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header, request::Parts},
    response::{AppendHeaders, IntoResponse, Response},
};
use cookie::{Cookie, SameSite, time::Duration};
use percent_encoding::percent_decode_str;

use crate::{
    Ports, Turns,
    content::{OVERLAY_PATH, Shown, not_found, serve},
    proxy::{Access, Proxied, Proxy, Visit},
};

#[derive(Clone)]
pub struct Previews {
    pub sessions: Sessions,
    pub store: Arc<dyn Store>,
    pub proxy: Arc<Proxy>,
    pub turns: Arc<Turns>,
    /// `None` where pages can only have host names of their own.
    pub ports: Option<Arc<Ports>>,
}

pub fn label_of_version(grant: &str, version: VersionNo) -> String {
    format!("{grant}-{}", version.0)
}

fn decoded_path(path: &str) -> String {
    percent_decode_str(path.strip_prefix('/').unwrap_or(path)).decode_utf8_lossy().into_owned()
}

impl Previews {
    pub async fn serve_on_host(&self, label: &str, request: Request) -> Response {
        let (request, body) = request.into_parts();
        let answer = async {
            let (shown, path) = (self.shown_by(label).await?, decoded_path(request.uri.path()));
            self.answer(shown, request, body, &path).await
        };
        isolated(answer.await)
    }

    pub async fn serve_on_port(&self, port: u16, request: Request) -> Response {
        let (request, body) = request.into_parts();
        let answer = isolated(self.answer_on_port(port, request, body).await);
        // A page on the next port is the same site, so the browser would send it this port's cookie.
        ([("cross-origin-resource-policy", "same-origin")], answer).into_response()
    }

    async fn answer_on_port(&self, port: u16, request: Parts, body: Body) -> Result<Response> {
        // Cookies do not tell ports apart.
        let name = format!("agentic_html_grant_{port}");
        let (path, last_shown) = (decoded_path(request.uri.path()), last_shown(&request.headers, &name));
        if let Some((label, path)) = path.split_once('/')
            && let Some(shown) = self.shown_on(port, label).await?
        {
            let session = shown.key.session.to_string();
            let has_changed_hands =
                last_shown.is_empty() || last_shown.iter().any(|(last, _)| *last != session);
            // Frames share the cookie, so an old version must not take it from the head.
            let cookie = shown.version.is_none().then(|| {
                let cookie = Cookie::build((name, format!("{session}.{label}"))).path("/").http_only(true);
                (
                    header::SET_COOKIE,
                    cookie.same_site(SameSite::Strict).max_age(Duration::days(30)).to_string(),
                )
            });
            let shown = Shown { has_changed_hands, is_under_label: true, ..shown };
            let answer = self.answer(Some(shown), request, body, path).await?;
            return Ok((AppendHeaders(cookie), answer).into_response());
        }
        let is_from_elsewhere =
            request.headers.get("sec-fetch-site").is_some_and(|site| site != "same-origin");
        let shown = match last_shown.first().filter(|_| !is_from_elsewhere) {
            Some((_, label)) => self.shown_on(port, label).await?,
            None => None,
        };
        self.answer(shown, request, body, &path).await
    }

    async fn answer(&self, shown: Option<Shown>, request: Parts, body: Body, path: &str) -> Result<Response> {
        let Some(shown) = shown.filter(|_| path != OVERLAY_PATH) else {
            return serve(&self.sessions, None, &request, path).await;
        };
        let session = self.sessions.internal(&shown.key);
        let turn = self.turns.take(&shown.key.tenant, matches!(shown.requester, Requester::Guest)).await?;
        match session.dev_server().await? {
            None => serve(&self.sessions, Some(shown), &request, path).await,
            // An app's versions hold its source, and no page.
            Some(_) if shown.version.is_some() => Ok(not_found()),
            Some(server) => {
                // A dev server may hold a request for as long as it likes.
                drop(turn);
                let access = Access::new(self.store.clone(), shown.grant.clone());
                Ok(self.proxy.serve(Visit { session, server, shown, access }, request, body).await)
            }
        }
    }

    async fn shown_on(&self, port: u16, label: &str) -> Result<Option<Shown>> {
        let is_here = |shown: &Shown| self.ports.as_ref().is_some_and(|ports| ports.serves(port, &shown.key));
        Ok(self.shown_by(label).await?.filter(is_here).map(|shown| Shown { is_on_port: true, ..shown }))
    }

    async fn shown_by(&self, label: &str) -> Result<Option<Shown>> {
        let (grant, version) = match label.split_once('-').map(|(grant, number)| (grant, number.parse())) {
            Some((grant, Ok(number))) => (grant, Some(VersionNo(number))),
            _ => (label, None),
        };
        let admission = self.store.viewer(ViewerCredential::Grant(grant.into())).await?;
        Ok(admission.map(|admission| {
            let requester = if admission.is_guest() { Requester::Guest } else { Requester::Owner };
            Shown {
                key: admission.key,
                grant: grant.into(),
                requester,
                version,
                has_changed_hands: false,
                is_under_label: false,
                is_on_port: false,
            }
        }))
    }
}

/// The session and label in each cookie of this name. A page can add more of them.
fn last_shown(headers: &HeaderMap, name: &str) -> Vec<(String, String)> {
    let lines = headers.get_all(header::COOKIE).into_iter().filter_map(|line| line.to_str().ok());
    let cookies = lines.flat_map(Cookie::split_parse).flatten().filter(|cookie| cookie.name() == name);
    cookies
        .filter_map(|it| it.value().split_once('.').map(|(session, label)| (session.into(), label.into())))
        .collect()
}

/// The page is hostile, so it is not told why a request failed.
fn isolated(answer: Result<Response>) -> Response {
    let mut response = answer.unwrap_or_else(|error| match error {
        Error::NotFound { .. } | Error::NotAPage(_) => not_found(),
        error => {
            tracing::warn!(%error, "a preview went without a file");
            (StatusCode::SERVICE_UNAVAILABLE, "This file cannot be shown just now.").into_response()
        }
    });
    if response.extensions().get::<Proxied>().is_some() {
        return response;
    }
    for (name, value) in [
        ("cache-control", "no-store"),
        ("permissions-policy", "tools=()"),
        // The URL holds the grant.
        ("referrer-policy", "no-referrer"),
        ("x-content-type-options", "nosniff"),
    ] {
        response.headers_mut().insert(HeaderName::from_static(name), HeaderValue::from_static(value));
    }
    response
}
