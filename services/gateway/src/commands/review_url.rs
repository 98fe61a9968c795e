//! The `url` with which several commands let a person into a review.

use agentic_html_accounts::{entry, links};
use agentic_html_session::Opened;

use super::{Cx, Result};

/// It has no token if the review has been closed since, as a repeated call may find.
pub(super) async fn review_url(cx: &Cx, opened: &Opened) -> Result<String> {
    let (gateway, session) = (&cx.gateway, opened.head.session);
    if let Some(visit) = &cx.caller.visit {
        let token = entry::onward_token(&*gateway.store, cx.admission().await?, session).await?;
        return Ok(visit.origin.entry_url(session, token.as_deref()));
    }
    let token = match gateway.settings.is_hosted() {
        true => links::review_token(&cx.account(), session).await?,
        false => links::own_token(&cx.account(), session).await?,
    };
    Ok(gateway.origins.entry_url(opened.review.port, session, token.as_deref()))
}
