//! Where the links in a mail lead. Programs that scan mail follow links, so a GET only shows a button.

use std::sync::Arc;

use agentic_html_notifications::mail::subscriptions;
use axum::{
    Router,
    extract::{Path, State},
    http::{StatusCode, header},
    response::{Html, IntoResponse, Response},
    routing::get,
};

use crate::{CallError, registry::Gateway};

const POLICY: &str = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; \
                      frame-ancestors 'none'; base-uri 'none'";

/// The last part of the path that it posts to, and its words.
type Button = (&'static str, &'static str);

pub(super) fn router() -> Router<Arc<Gateway>> {
    let confirm = async || {
        let words = "You will be told of replies, questions and finished work.";
        page("Get e-mail about this review?", words, Some(("subscribe", "Confirm")))
    };
    let leave = async || {
        page("Stop these e-mails?", "You can still open the review.", Some(("unsubscribe", "Unsubscribe")))
    };
    Router::new()
        .route(
            "/mail/{token}/subscribe",
            get(confirm).post(async |gateway, token| set(gateway, token, true).await),
        )
        // Also the one click of RFC 8058, which comes with no cookie and must not be redirected.
        .route(
            "/mail/{token}/unsubscribe",
            get(leave).post(async |gateway, token| set(gateway, token, false).await),
        )
}

async fn set(
    State(gateway): State<Arc<Gateway>>,
    Path(token): Path<String>,
    is_on: bool,
) -> Result<Response, CallError> {
    Ok(match (subscriptions::set_by_token(&*gateway.store, &token, is_on).await?, is_on) {
        (true, true) => page("E-mail is on", "Each one has a link that stops them.", None),
        (true, false) => {
            page("E-mail is off", "No more will be sent.", Some(("subscribe", "Turn it on again")))
        }
        (false, true) => {
            let words = "Open the review, and ask for e-mail again in its menu.";
            (StatusCode::NOT_FOUND, page("This link has expired", words, None)).into_response()
        }
        (false, false) => page("E-mail is off", "No more will be sent.", None),
    })
}

/// All of its words are our own, so none needs escaping.
fn page(title: &'static str, words: &'static str, button: Option<Button>) -> Response {
    let form = button.map_or_else(String::new, |(action, verb)| {
        format!(r#"<form method="post" action="{action}"><button class="primary">{verb}</button></form>"#)
    });
    let html = format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{title}</title>
<link rel="icon" href="/studio/icon.svg">
<link rel="stylesheet" href="/studio/styles/base.css">
<link rel="stylesheet" href="/studio/team/team.css">
<main><div class="sign-in"><h1>{title}</h1><p>{words}</p>{form}</div></main>
</html>"#
    );
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::CACHE_CONTROL, "no-store"),
        (header::REFERRER_POLICY, "same-origin"),
    ];
    (headers, Html(html)).into_response()
}
