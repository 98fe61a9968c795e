//! The cookies of the studio and of the team's page. No script can read one.

use axum::http::{HeaderMap, HeaderName, header};
use cookie::{Cookie, SameSite, time::Duration};

use crate::origins::StudioOrigin;

/// A few of the values that a request has for one cookie. A page can add more of the same name.
pub(super) fn values(headers: &HeaderMap, name: &str) -> Vec<String> {
    let lines = headers.get_all(header::COOKIE).into_iter().filter_map(|line| line.to_str().ok());
    let cookies = lines.flat_map(Cookie::split_parse).flatten().filter(|cookie| cookie.name() == name);
    cookies.map(|cookie| cookie.value().to_owned()).take(4).collect()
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
