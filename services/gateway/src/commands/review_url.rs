//! The `url` with which several commands let a person into a review.

use agentic_html_accounts::{entry, links};
use agentic_html_model::UrlKind;
use agentic_html_session::{Call, open::Opened};

use super::{Cx, Result};

/// The call of a command that opens a review. A studio's viewer gets no link, only a way onward.
pub(super) async fn opening(cx: &Cx) -> Result<Call> {
    let url = match (&cx.caller.visit, cx.gateway.settings.is_hosted()) {
        (Some(_), _) => None,
        (None, true) => Some(UrlKind::Hosted(links::source(&cx.account()).await?)),
        (None, false) => Some(UrlKind::Local),
    };
    Ok(Call { url, ..cx.call.clone() })
}

/// It has no token if the review has been closed since, as a repeated call may find.
pub(super) async fn review_url(cx: &Cx, opening: &Call, opened: &Opened) -> Result<String> {
    let (gateway, session) = (&cx.gateway, opened.head.session);
    let token = match &opening.url {
        Some(_) if opened.token.is_some() => opened.token.clone(),
        Some(kind) => links::url_token(&cx.account(), kind, session).await?,
        None => entry::onward_token(&*gateway.store, cx.admission().await?, session).await?,
    };
    Ok(match &cx.caller.visit {
        Some(visit) => visit.origin.entry_url(session, token.as_deref()),
        None => gateway.origins.entry_url(opened.review.port, session, token.as_deref()),
    })
}
