//! The links to a review. Each opens no more than its maker can, and for no longer.

use agentic_html_model::{
    Credential, Grant, Hash, LinkSource, SessionId, SignedDuration, TenantId, UrlKind, new_secret,
};
use agentic_html_session::Address;
use agentic_html_store::{AccountWrite, CredentialQuery, Credentials, Store, StoreError};

use crate::{Account, Error, Issued, Result, account::checked_name};

const MOST_SHARE_LINKS: u32 = 10_000;

/// A link that admits one guest, under this name.
pub async fn share(
    account: &Account<'_>,
    session: SessionId,
    name: &str,
    life: SignedDuration,
) -> Result<Issued> {
    if let Some(link) = account.earlier_reply().await? {
        return Ok(Issued::before(link));
    }
    let closed = || Error::invalid("session_id", "is closed. resume_preview opens it again");
    let record =
        account.store.session(&account.call.key(session)).await?.ok_or_else(|| session.not_found())?;
    record.review.ok_or_else(closed)?;
    let (token, now) = (new_secret(), account.store.now());
    let link = Credential::link(checked_name(name)?, &token, Grant::ShareLink { session }, now);
    let link = Credential { expires_at: Some(now + life), ..link }.made_by(source(account).await?.as_ref());
    let room = AccountWrite::RoomForShareLink { most: MOST_SHARE_LINKS };
    match account.commit(vec![room, AccountWrite::Credential(link.clone())], &link.id, &link).await {
        Ok(()) => Ok(Issued { credential: link, secret: Some(token) }),
        Err(Error::Store(StoreError::NoSession)) => Err(closed()),
        Err(Error::Store(StoreError::Quota(limit @ "share_links"))) => {
            Err(Error::TooMany { limit, most: MOST_SHARE_LINKS as usize })
        }
        Err(error) => Err(error),
    }
}

pub async fn revoke(account: &Account<'_>, id: &str) -> Result<()> {
    if account.is_a_repeat().await? {
        return Ok(());
    }
    if !with_id(account, id).await?.any(|link| link.grant.admits_guests()) {
        return Err(Error::NoSuchLink(id.into()));
    }
    account.commit(vec![AccountWrite::Revoke(id.into())], id, &()).await
}

/// The token in a review's `url`. It stays the same for this caller until half of its life has gone.
/// `None` if the review is closed.
pub async fn url_token(account: &Account<'_>, kind: &UrlKind, session: SessionId) -> Result<Option<String>> {
    let new = kind.link(session, new_secret(), account.store.now());
    let which = if new.grant.admits_guests() { Credentials::GuestLinks } else { Credentials::OwnLinks };
    let half_way = new.created_at + UrlKind::HOSTED_LIFE / 2;
    let far_enough = new.expires_at.map(|end| end.min(half_way));
    let serves = |link: &Credential| {
        link.grant == new.grant
            && link.source == new.source
            && link.connection == new.connection
            && link.expires_at >= far_enough
    };
    let of_session = CredentialQuery { session: Some(session), ..which.into() };
    if let Some(link) = account.store.credentials(&account.tenant, of_session).await?.into_iter().find(serves)
    {
        return Ok(link.token);
    }
    let token = new.token.clone();
    match account.write(vec![AccountWrite::Credential(new)]).await {
        Ok(()) => Ok(token),
        Err(Error::Store(StoreError::NoSession)) => Ok(None),
        Err(error) => Err(error),
    }
}

/// The caller's key or membership. The local user and the operator have none.
pub async fn source(account: &Account<'_>) -> Result<Option<LinkSource>> {
    let Some(secret) = account.credential else { return Ok(None) };
    let (_, shown) = account.store.credential(secret).await?.ok_or(StoreError::Revoked)?;
    let connection = connection_of(&shown);
    // What was shown may be a sign-in, or a secret in its grace. The link outlasts those.
    let is_source =
        |it: &Credential| !it.superseded && matches!(it.grant, Grant::Key { .. } | Grant::Member { .. });
    let source = match is_source(&shown) {
        true => shown,
        false => with_id(account, &shown.id).await?.find(is_source).ok_or(StoreError::Revoked)?,
    };
    let mut expires_at = source.expires_at;
    if connection.is_some() {
        let tokens = with_id(account, &source.id).await?.filter(|it| connection_of(it) == connection);
        let end = tokens.filter_map(|token| token.expires_at).max().ok_or(StoreError::Revoked)?;
        expires_at = expires_at.into_iter().chain([end]).min();
    }
    Ok(Some(LinkSource { id: source.id, connection, expires_at }))
}

fn connection_of(token: &Credential) -> Option<Hash> {
    match token.grant {
        Grant::Connection { connection, .. } => Some(connection),
        _ => None,
    }
}

/// The writes that end the links made by those of a member's connections that are over.
pub(crate) async fn ending_with(
    store: &dyn Store,
    tenant: &TenantId,
    member: &str,
    is_over: impl Fn(Hash) -> bool,
) -> Result<Vec<AccountWrite>, StoreError> {
    let mut links = store.credentials_from(tenant, member).await?;
    links.retain(|link| link.grant.admits_guests() && link.connection.is_some_and(&is_over));
    Ok(links.into_iter().map(|link| AccountWrite::Revoke(link.id)).collect())
}

async fn with_id(account: &Account<'_>, id: &str) -> Result<impl Iterator<Item = Credential> + use<>> {
    Ok(account.store.own_credentials_with_id(&account.tenant, id).await?.into_iter())
}
