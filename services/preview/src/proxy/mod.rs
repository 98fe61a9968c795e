//! Shows a running app on a preview's origin, by passing each request on to its dev server.
//!
//! A request only ever chooses the path. The connection always goes to the session's own server, and a
//! redirect is the browser's to follow.

mod body;
mod guest;
mod headers;
mod markup;
mod origins;
mod socket;
mod tags;
mod upstream;

use std::sync::{Arc, LazyLock};

use agentic_html_model::{DevServer, SessionKey};
use agentic_html_session::{Session, app, site::Requester};
use axum::{
    body::Body,
    http::{Method, Request, StatusCode, header, request::Parts},
    response::{Html, IntoResponse, Response},
};
use hyper::upgrade::OnUpgrade;
use quick_cache::sync::Cache;

pub(crate) use self::upstream::Access;
use self::{
    guest::{Needs, Target},
    headers::text,
    markup::Markup,
    origins::Origins,
};
use crate::content::Shown;

const OVERLAY_PATH: &str = "/__agentic-html/app.js";
/// Tells the overlay whether the dev server is running.
const STATUS_PATH: &str = "/__agentic-html/status";
const APPS_REMEMBERED: usize = 256;

static OVERLAY: LazyLock<String> =
    LazyLock::new(|| agentic_html_studio::app_overlay_script(agentic_html_source::capture_script()));

pub struct Proxy {
    needs: Cache<SessionKey, Arc<Needs>>,
}

impl Default for Proxy {
    fn default() -> Self {
        Self { needs: Cache::new(APPS_REMEMBERED) }
    }
}

/// One viewer's way to one app.
pub(crate) struct Visit {
    pub(crate) session: Session,
    pub(crate) server: DevServer,
    pub(crate) shown: Shown,
    pub(crate) access: Access,
}

/// Marks a response whose headers are an app's, and already as they should be.
#[derive(Clone)]
pub(crate) struct Proxied;

enum Refusal {
    NotAllowed,
    NotShared,
    Busy,
    /// The dev server did not answer.
    Down,
    /// It answered a guest with an error, whose page may quote the source.
    Failed,
}

impl Proxy {
    pub(crate) async fn serve(&self, visit: Visit, request: Parts, body: Body) -> Response {
        let Some((origins, target)) = Origins::of(&request, &visit.server, visit.shown.is_under_label) else {
            return StatusCode::BAD_REQUEST.into_response();
        };
        let script =
            headers::is_navigation(&request.headers).then(|| visit.script_attributes(&request.method));
        let clears = visit.shown.has_changed_hands.then_some([("clear-site-data", r#""storage""#)]);
        let answer = match target.as_str() {
            _ if !visit.allows(&request, &origins) => Err(Refusal::NotAllowed),
            OVERLAY_PATH => {
                Ok(([(header::CONTENT_TYPE, "text/javascript; charset=utf-8")], &**OVERLAY).into_response())
            }
            STATUS_PATH => {
                Ok(if app::connect(&visit.server).await.is_ok() { "up" } else { "down" }.into_response())
            }
            _ => {
                let needs = self.needs_of(&visit.shown.key);
                let exchange = Exchange { visit, origins, target, needs, script: script.clone() };
                exchange.forward(request, body).await
            }
        };
        (clears, answer.unwrap_or_else(|refusal| refusal.respond(script.as_deref()))).into_response()
    }

    fn needs_of(&self, key: &SessionKey) -> Arc<Needs> {
        let Ok(needs) =
            self.needs.get_or_insert_with(key, || Ok::<_, std::convert::Infallible>(Arc::default()));
        needs
    }
}

impl Visit {
    fn is_guest(&self) -> bool {
        matches!(self.shown.requester, Requester::Guest)
    }

    fn allows(&self, request: &Parts, origins: &Origins) -> bool {
        // A service worker would answer for whichever session has the port next.
        let outlives_session = self.shown.is_on_port && request.headers.contains_key("service-worker");
        let is_for_a_proxy = [Method::CONNECT, Method::TRACE].contains(&request.method);
        !(outlives_session || is_for_a_proxy || headers::is_from_elsewhere(request, origins))
    }

    fn script_attributes(&self, method: &Method) -> String {
        let flags = [
            (self.shown.has_changed_hands, " data-clear-storage"),
            (self.shown.is_under_label, " data-hide-label"),
            (method != Method::GET, " data-posted"),
        ];
        let flags: String = flags.into_iter().filter_map(|(is_set, flag)| is_set.then_some(flag)).collect();
        format!(r#"src="{OVERLAY_PATH}" data-version="head" data-port="{}"{flags}"#, self.server.port)
    }
}

/// One request and its response.
struct Exchange {
    visit: Visit,
    origins: Origins,
    /// The path and query, as the dev server gets them.
    target: String,
    needs: Arc<Needs>,
    /// The attributes of our script, if the browser is loading a page.
    script: Option<String>,
}

impl Exchange {
    async fn forward(mut self, mut request: Parts, body: Body) -> Result<Response, Refusal> {
        let (asked, is_guest) = (Target::read(&self.target), self.visit.is_guest());
        if is_guest {
            if !self.needs.may_ask(&asked) {
                return Err(Refusal::NotShared);
            }
            self.visit.access.hold(self.needs.connection().await.ok_or(Refusal::Busy)?);
        }
        let upgrade =
            request.extensions.remove::<OnUpgrade>().filter(|_| socket::is_asked_for(&request.headers));
        let partitions_cookies =
            !self.visit.shown.is_on_port && headers::is_secure(&request.headers, &self.origins);
        let outgoing = self.outgoing(request, body, upgrade.is_some())?;
        let guard = is_guest.then(|| guest::Socket::of(&asked, outgoing.headers()));

        let Visit { server, access, .. } = &self.visit;
        let mut reply = upstream::send(server, outgoing, access.clone()).await.ok_or(Refusal::Down)?;
        if reply.status() == StatusCode::SWITCHING_PROTOCOLS {
            let relay = socket::relay(upgrade.ok_or(Refusal::Down)?, hyper::upgrade::on(&mut reply), guard);
            access.clone().spawn(relay);
        } else if is_guest && reply.status().is_server_error() {
            return Err(Refusal::Failed);
        } else if is_guest && !self.needs.may_have(&asked, reply.status(), reply.headers()) {
            return Err(Refusal::NotShared);
        } else if !is_guest && reply.status().as_u16() < 400 {
            self.needs.add_loaded(asked);
        }
        Ok(self.incoming(reply, partitions_cookies))
    }

    fn outgoing(&self, request: Parts, body: Body, is_socket: bool) -> Result<Request<Body>, Refusal> {
        let mut headers = headers::for_app(request.headers, &self.origins, is_socket);
        if self.visit.is_guest() || self.script.is_some() {
            headers::ask_for_all(&mut headers);
        }
        if self.visit.is_guest() {
            // Compressed messages could not be read on their way.
            headers.remove(header::SEC_WEBSOCKET_EXTENSIONS);
        } else if headers.contains_key(header::COOKIE) || self.script.is_some() {
            app::remember_cookies(&self.visit.session, text(&headers, header::COOKIE));
        }
        let outgoing = Request::builder().method(request.method).uri(&self.target).body(body);
        let mut outgoing = outgoing.map_err(|_| Refusal::NotAllowed)?;
        *outgoing.headers_mut() = headers;
        Ok(outgoing)
    }

    fn incoming(self, reply: Response, partitions_cookies: bool) -> Response {
        let (reply, mut body) = reply.into_parts();
        let (media, is_guest) = (body::Media::of(&reply.headers), self.visit.is_guest());
        let mut headers =
            headers::for_browser(reply.headers, reply.status, &self.origins, partitions_cookies);
        let is_readable = body::is_readable(reply.status, &headers);
        let is_page = is_readable && media == body::Media::Page && self.script.is_some();
        let is_screened = is_readable && is_guest && media.is_code();
        if is_page || is_screened {
            headers::forget_size_and_age(&mut headers);
        }
        if let Some(script) = self.script.filter(|_| is_page) {
            let mut markup = Markup::new(format!("<script {script}></script>"), self.origins.clone());
            body = body::filtered(body, move |chunk| markup.rewrite(chunk));
        }
        if is_screened {
            body = guest::screened(body, media, self.needs, self.origins.url_of(&self.target));
        }
        let mut response = Response::new(body);
        (*response.status_mut(), *response.headers_mut()) = (reply.status, headers);
        response.extensions_mut().insert(Proxied);
        response
    }
}

impl Refusal {
    /// A page in the app's place has our script too, so that the studio can replace it when the app is back.
    fn respond(self, script: Option<&str>) -> Response {
        let (status, words) = match self {
            Self::NotAllowed => {
                return (StatusCode::FORBIDDEN, "A preview does not take this request.").into_response();
            }
            Self::NotShared => (
                StatusCode::FORBIDDEN,
                "A shared link gets only what the app's pages need. If this is one, its owner must open it first.",
            ),
            Self::Busy => (StatusCode::SERVICE_UNAVAILABLE, "The app has too many requests. Try again."),
            Self::Down => (StatusCode::BAD_GATEWAY, "The app's dev server is not running."),
            Self::Failed => (StatusCode::INTERNAL_SERVER_ERROR, "The app failed. Its owner can see why."),
        };
        let Some(script) = script else { return (status, words).into_response() };
        let down = if status == StatusCode::BAD_GATEWAY { " data-down" } else { "" };
        let style = "margin: 40vh 2em 0; color: GrayText; font: 15px system-ui; text-align: center";
        let page = format!(
            r#"<!doctype html><html lang="en"><script {script}{down}></script><meta name="color-scheme" content="light dark"><title>{status}</title><p style="{style}">{words}"#
        );
        (status, Html(page)).into_response()
    }
}
