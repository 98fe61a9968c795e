use agentic_html_proto::v1::*;
use agentic_html_store::{AccountWrite, Credential, Grant, Hash, new_secret};

use super::{Account, Cx, Result, checked_name, present, seconds};
use crate::{ApiError, catalog::quoted, registry::Handlers};

const MOST_LINKS: usize = 10_000;

pub(super) fn register(handlers: Handlers) -> Handlers {
    handlers.with(create_share_link).with(list_share_links).with(revoke_share_link)
}

fn share_link(link: Credential) -> Option<ShareLink> {
    let Grant::Link { session } = link.grant else { return None };
    Some(ShareLink {
        link_id: link.id,
        session_id: session.to_string(),
        name: link.name,
        created_at: present::time(link.created_at),
        expires_at: link.expires_at.and_then(present::time),
    })
}

impl Account<'_> {
    async fn links(&self) -> Result<Vec<ShareLink>> {
        Ok(self.credentials().await?.into_iter().filter_map(share_link).collect())
    }
}

async fn create_share_link(cx: Cx, request: CreateShareLinkRequest) -> Result<CreateShareLinkResponse> {
    let (account, session) = (Account::own(&cx), cx.session(request.session_id.as_deref()).await?);
    if let Some(link) = account.earlier_reply().await? {
        return Ok(CreateShareLinkResponse { link: share_link(link), url: None });
    }
    cx.sessions().branch(&cx.call, session).await?;
    if account.links().await?.len() >= MOST_LINKS {
        return Err(ApiError::limit(
            "share_links",
            format!("A tenant may have {MOST_LINKS} links. Revoke one first."),
        ));
    }
    let (token, now) = (new_secret(), account.store().now());
    let link = Credential {
        id: format!("link-{}", new_secret()),
        name: checked_name(&request.name)?,
        secret: Hash::of(token.as_bytes()),
        grant: Grant::Link { session },
        created_at: now,
        expires_at: Some(now + seconds(request.expires_in_s())),
        superseded: false,
    };
    match account.commit(vec![AccountWrite::Credential(link.clone())], &link.id, &link).await {
        Err(error) if error.code() == ErrorCode::PreviewSessionNotFound => {
            Err(ApiError::invalid("session_id", "is closed. resume_preview opens it again"))
        }
        Err(error) => Err(error),
        Ok(()) => Ok(CreateShareLinkResponse {
            link: share_link(link),
            url: Some(cx.gateway.origins.link_url(session, &token)),
        }),
    }
}

async fn list_share_links(cx: Cx, request: ListShareLinksRequest) -> Result<ListShareLinksResponse> {
    let mut links = Account::own(&cx).links().await?;
    if let Some(id) = request.session_id {
        cx.sessions().branch(&cx.call, cx.session(Some(&id)).await?).await?;
        links.retain(|link| link.session_id == id);
    }
    Ok(ListShareLinksResponse { links })
}

async fn revoke_share_link(cx: Cx, request: RevokeShareLinkRequest) -> Result<RevokeShareLinkResponse> {
    let (account, id) = (Account::own(&cx), request.link_id);
    if account.earlier_reply::<()>().await?.is_none() {
        if account.links().await?.iter().all(|link| link.link_id != id) {
            let message = format!("There is no link {}. list_share_links lists them.", quoted(&id));
            return Err(ApiError::new(ErrorCode::ShareLinkNotFound, message));
        }
        account.commit(vec![AccountWrite::Revoke(id.clone())], &id, &()).await?;
    }
    Ok(RevokeShareLinkResponse { success: true })
}
