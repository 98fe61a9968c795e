//! The app must believe that it was opened directly, and the browser must accept it in the studio's frame.

use axum::http::{
    HeaderMap, HeaderName, HeaderValue, Method, StatusCode,
    header::{self, AsHeaderName},
    request::Parts,
};

use super::origins::Origins;

/// On a port, the browser also sends the studio's cookies.
const OUR_COOKIES: &str = "agentic_html_";
/// Without these, a frame on another site than the studio keeps no cookie.
const IN_A_FRAME: [&str; 3] = ["SameSite=None", "Secure", "Partitioned"];

const OF_ONE_HOP: [&str; 8] = [
    "connection",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];
/// By their starts. An app that obeys these would serve another URL than the one that was judged.
const OF_PROXIES: [&str; 6] =
    ["forwarded", "x-forwarded-", "x-original-", "x-rewrite-", "x-real-ip", "x-middleware-"];
/// By their starts. They would stop the review, let other sites in, or reach beyond the preview's origin.
const WITHHELD: [&str; 8] = [
    "content-security-policy",
    "x-frame-options",
    "access-control-",
    "alt-svc",
    "clear-site-data",
    "strict-transport-security",
    "sourcemap",
    "x-sourcemap",
];
const REDIRECTS: [&str; 4] = ["location", "hx-redirect", "hx-location", "x-inertia-location"];

/// Empty if it is absent.
pub(super) fn text(headers: &HeaderMap, name: impl AsHeaderName) -> &str {
    headers.get(name).and_then(|value| str::from_utf8(value.as_bytes()).ok()).unwrap_or_default()
}

/// `Sec-Fetch-*` is not sent over plain HTTP, except to loopback.
pub(super) fn is_navigation(request: &HeaderMap) -> bool {
    match (text(request, "sec-fetch-mode"), text(request, header::ACCEPT)) {
        ("", "") => !request.contains_key(header::UPGRADE),
        ("", accepted) => accepted.contains("text/html"),
        (mode, _) => mode == "navigate",
    }
}

/// Whether the browser accepts a `Secure` cookie from the preview.
pub(super) fn is_secure(request: &HeaderMap, origins: &Origins) -> bool {
    request.contains_key("sec-fetch-site") || origins.preview.host().ends_with(".localhost")
}

/// Another site may open a page, as the studio does, and nothing else. The app cannot tell, since it sees its own origin.
pub(super) fn is_from_elsewhere(request: &Parts, origins: &Origins) -> bool {
    let opens_a_page = request.method == Method::GET && is_navigation(&request.headers);
    match (text(&request.headers, header::ORIGIN), text(&request.headers, "sec-fetch-site")) {
        // A page's own `no-referrer` hides its origin.
        ("null", "same-origin") | ("", "" | "none" | "same-origin") => false,
        ("", _) => !opens_a_page,
        (origin, _) => origins.in_preview(origin) != Some(""),
    }
}

pub(super) fn for_app(mut headers: HeaderMap, origins: &Origins, is_socket: bool) -> HeaderMap {
    let own = origins.server.origin();
    let referer = origins.in_preview(text(&headers, header::REFERER)).map(|rest| format!("{own}{rest}"));
    let origin = headers.contains_key(header::ORIGIN).then_some(own);
    // HTTP/2 sends each cookie on a line of its own.
    let cookies: Vec<_> = lines(&headers, header::COOKIE)
        .flat_map(|line| line.split(';').map(str::trim))
        .filter(|cookie| !cookie.starts_with(OUR_COOKIES))
        .collect();
    let cookies = (!cookies.is_empty()).then(|| cookies.join("; "));

    remove_hop(&mut headers, is_socket);
    remove_starting(&mut headers, &OF_PROXIES);
    set(&mut headers, "host", Some(origins.server.authority()));
    set(&mut headers, "origin", origin);
    set(&mut headers, "referer", referer);
    set(&mut headers, "cookie", cookies);
    // Pages are rewritten on their way, and loopback gains nothing from compression.
    set(&mut headers, "accept-encoding", Some("identity"));
    if !matches!(text(&headers, "sec-fetch-site"), "" | "same-origin") {
        set(&mut headers, "sec-fetch-site", Some("none"));
    }
    if text(&headers, "sec-fetch-dest") == "iframe" {
        set(&mut headers, "sec-fetch-dest", Some("document"));
    }
    headers
}

/// For a response that must be read, which "not modified" cannot be.
pub(super) fn ask_for_all(request: &mut HeaderMap) {
    request.remove(header::IF_NONE_MATCH);
    request.remove(header::IF_MODIFIED_SINCE);
}

pub(super) fn for_browser(
    mut headers: HeaderMap,
    status: StatusCode,
    origins: &Origins,
    partitions_cookies: bool,
) -> HeaderMap {
    remove_hop(&mut headers, status == StatusCode::SWITCHING_PROTOCOLS);
    remove_starting(&mut headers, &WITHHELD);
    for name in REDIRECTS {
        if let Some(location) = origins.redirect(text(&headers, name)) {
            set(&mut headers, name, Some(location));
        }
    }
    let cookies: Vec<_> = lines(&headers, header::SET_COOKIE)
        .filter(|line| !line.trim_start_matches([' ', '=']).starts_with(OUR_COOKIES))
        .filter_map(|line| HeaderValue::try_from(cookie_for_preview(line, partitions_cookies)).ok())
        .collect();
    headers.remove(header::SET_COOKIE);
    headers.extend(cookies.into_iter().map(|cookie| (header::SET_COOKIE, cookie)));

    // The browser must ask each time, since access may have ended.
    if !text(&headers, header::CACHE_CONTROL).contains("no-store") {
        set(&mut headers, "cache-control", Some("private, no-cache"));
    }
    // The URL holds the grant. `no-referrer` would fail the app's own checks of its forms.
    set(&mut headers, "referrer-policy", Some("same-origin"));
    set(&mut headers, "permissions-policy", Some("tools=()"));
    headers
}

/// For a response whose body is rewritten.
pub(super) fn forget_size_and_age(headers: &mut HeaderMap) {
    remove_starting(headers, &["content-length", "accept-ranges", "etag", "last-modified"]);
    set(headers, "cache-control", Some("no-store"));
}

fn cookie_for_preview(line: &str, is_partitioned: bool) -> String {
    let is_replaced = |attribute: &str| {
        let name = attribute.split('=').next().unwrap_or_default().trim().to_ascii_lowercase();
        name == "domain" || is_partitioned && ["samesite", "secure", "partitioned"].contains(&&*name)
    };
    let mut parts = line.split(';').map(str::trim);
    let mut kept: Vec<_> = parts.next().into_iter().chain(parts.filter(|it| !is_replaced(it))).collect();
    if is_partitioned {
        kept.extend(IN_A_FRAME);
    }
    kept.join("; ")
}

fn remove_hop(headers: &mut HeaderMap, is_socket: bool) {
    for name in OF_ONE_HOP {
        headers.remove(name);
    }
    if is_socket {
        set(headers, "connection", Some("Upgrade"));
        set(headers, "upgrade", Some("websocket"));
    }
}

fn remove_starting(headers: &mut HeaderMap, starts: &[&str]) {
    let is_meant = |name: &&HeaderName| starts.iter().any(|start| name.as_str().starts_with(start));
    for name in headers.keys().filter(is_meant).cloned().collect::<Vec<_>>() {
        headers.remove(name);
    }
}

fn lines(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = &str> {
    headers.get_all(name).into_iter().filter_map(|line| str::from_utf8(line.as_bytes()).ok())
}

fn set(headers: &mut HeaderMap, name: &'static str, value: Option<impl TryInto<HeaderValue>>) {
    match value.and_then(|value| value.try_into().ok()) {
        Some(value) => headers.insert(name, value),
        None => headers.remove(name),
    };
}
