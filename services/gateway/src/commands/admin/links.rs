use agentic_html_proto::v1::*;
use agentic_html_store::{
    AccountWrite, Credential, CredentialQuery, Credentials, Grant, Timestamp, new_secret,
};

use super::{Account, Cx, Result, checked_name, present, seconds};
use crate::{ApiError, catalog::quoted, commands::bad_cursor, registry::Handlers};

const MOST_LINKS: usize = 10_000;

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
    let (account, session) = (Account::own(&cx), cx.session(request.session_id.as_deref()).await?);
    if let Some(link) = account.earlier_reply().await? {
        return Ok(CreateShareLinkResponse { link: share_link(link), url: None });
    }
    cx.sessions().branch(&cx.call, session).await?;
    if account.credentials(Credentials::ShareLinks).await?.len() >= MOST_LINKS {
        return Err(ApiError::limit(
            "share_links",
            format!("A tenant may have {MOST_LINKS} links. Revoke one first."),
        ));
    }
    let (token, now) = (new_secret(), account.store().now());
    let link = Credential::link(checked_name(&request.name)?, &token, Grant::ShareLink { session }, now);
    let expires_at = Some(now + seconds(request.expires_in_s()));
    let link = cx.link_source().await?.bind(Credential { expires_at, ..link });
    match account.commit(vec![AccountWrite::Credential(link.clone())], &link.id, &link).await {
        Err(error) if error.code() == ErrorCode::PreviewSessionNotFound => {
            Err(ApiError::invalid("session_id", "is closed. resume_preview opens it again"))
        }
        Err(error) => Err(error),
        Ok(()) => Ok(CreateShareLinkResponse {
            link: share_link(link),
            url: Some(cx.gateway.origins.entry_url(None, session, Some(&token))),
        }),
    }
}

async fn list_share_links(cx: Cx, request: ListShareLinksRequest) -> Result<ListShareLinksResponse> {
    let session = cx.optional_id(request.session_id.as_deref())?;
    if let Some(session) = session {
        cx.sessions().branch(&cx.call, session).await?;
    }
    let cursor = request.cursor.as_deref().filter(|text| !text.is_empty());
    let after = cursor.map(|text| place_of(text).ok_or_else(bad_cursor)).transpose()?;
    let (which, limit) = (Credentials::GuestLinks, request.limit());
    let mut links =
        Account::own(&cx).credentials(CredentialQuery { which, session, after, limit: limit + 1 }).await?;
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
    let (account, id) = (Account::own(&cx), request.link_id);
    if account.earlier_reply::<()>().await?.is_none() {
        let namesakes = account.store().credentials_with_id(&id).await?;
        if !namesakes.iter().any(|(tenant, link)| *tenant == account.tenant && link.grant.admits_guests()) {
            let message = format!("There is no link {}. list_share_links lists them.", quoted(&id));
            return Err(ApiError::new(ErrorCode::ShareLinkNotFound, message));
        }
        account.commit(vec![AccountWrite::Revoke(id.clone())], &id, &()).await?;
    }
    Ok(RevokeShareLinkResponse { success: true })
}
