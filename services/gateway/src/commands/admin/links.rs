use agentic_html_accounts::{Issued, links};
use agentic_html_model::{Credential, Timestamp};
use agentic_html_proto::v1::*;
use agentic_html_store::{CredentialQuery, Credentials};

use super::{Cx, Result, seconds};
use crate::{commands::bad_cursor, present, registry::Handlers};

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(create_share_link).with(list_share_links).with(revoke_share_link)
}

fn share_link(link: Credential) -> Option<ShareLink> {
    Some(ShareLink {
        link_id: link.id,
        session_id: link.grant.session()?.to_string(),
        name: link.name,
        created_at: present::time(link.created_at),
        expires_at: link.expires_at.and_then(present::time),
        made_by: link.source,
    })
}

async fn create_share_link(cx: Cx, request: CreateShareLinkRequest) -> Result<CreateShareLinkResponse> {
    let (session, life) = (cx.session(request.session_id.as_deref()).await?, seconds(request.expires_in_s()));
    let Issued { credential, secret } = links::share(&cx.account(), session, &request.name, life).await?;
    let url = secret.map(|token| cx.gateway.origins.entry_url(None, session, Some(&token)));
    Ok(CreateShareLinkResponse { link: share_link(credential), url })
}

async fn list_share_links(cx: Cx, request: ListShareLinksRequest) -> Result<ListShareLinksResponse> {
    let session = cx.optional_id(request.session_id.as_deref())?;
    if let Some(session) = session {
        cx.at(session).record().await?;
    }
    let cursor = request.cursor.as_deref().filter(|text| !text.is_empty());
    let after = cursor.map(|text| place_of(text).ok_or_else(bad_cursor)).transpose()?;
    let (which, limit) = (Credentials::GuestLinks, request.limit());
    let mut links =
        cx.account().credentials(CredentialQuery { which, session, after, limit: limit + 1 }).await?;
    let has_more = links.len() > limit as usize;
    links.truncate(limit as usize);
    let next_cursor = links
        .last()
        .filter(|_| has_more)
        .map(|last| format!("{}.{}", last.created_at.as_microsecond(), last.id));
    Ok(ListShareLinksResponse { links: links.into_iter().filter_map(share_link).collect(), next_cursor })
}

fn place_of(cursor: &str) -> Option<(Timestamp, String)> {
    let (microseconds, id) = cursor.split_once('.')?;
    Some((Timestamp::from_microsecond(microseconds.parse().ok()?).ok()?, id.into()))
}

async fn revoke_share_link(cx: Cx, request: RevokeShareLinkRequest) -> Result<RevokeShareLinkResponse> {
    links::revoke(&cx.account(), &request.link_id).await?;
    Ok(RevokeShareLinkResponse { success: true })
}
