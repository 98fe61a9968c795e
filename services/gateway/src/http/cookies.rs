//! The cookies of the studio and of the team's page. No script can read one.

use axum::http::{HeaderMap, HeaderName, header};
use cookie::{Cookie, SameSite, time::Duration};

use crate::origins::StudioOrigin;

/// A few of a request's cookies whose names start so, as names and values. A page can add more of them.
pub(super) fn named(headers: &HeaderMap, start: &str) -> Vec<(String, String)> {
    let lines = headers.get_all(header::COOKIE).into_iter().filter_map(|line| line.to_str().ok());
    let cookies = lines.flat_map(Cookie::split_parse).flatten().filter(|it| it.name().starts_with(start));
    cookies.map(|cookie| (cookie.name().into(), cookie.value().into())).take(8).collect()
}

pub(super) fn set(
    origin: &StudioOrigin,
    name: &str,
    value: &str,
    path: &str,
    seconds: i64,
) -> (HeaderName, String) {
    let cookie = Cookie::build((name, value)).path(path).max_age(Duration::seconds(seconds));
    (
        header::SET_COOKIE,
        cookie.http_only(true).same_site(SameSite::Lax).secure(origin.is_secure()).to_string(),
    )
}
