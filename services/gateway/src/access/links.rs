//! The `url` of a review, which opens no more than its caller can, and for no longer.

use agentic_html_session::Opened;
use agentic_html_store::{
    AccountWrite, Admission, Credential, CredentialQuery, Credentials, Grant, SessionId, SessionKey,
    StoreError, Timestamp, Viewer, ViewerCredential, new_secret,
};

use super::entry::Newcomer;
use crate::{ApiError, registry::Context};

/// The key or member that a link comes from.
#[derive(Default)]
pub(crate) struct LinkSource {
    id: Option<String>,
    expires_at: Option<Timestamp>,
}

impl LinkSource {
    /// Ties a link to this source, so that it is listed with the end that it really has.
    pub(crate) fn bind(self, link: Credential) -> Credential {
        let expires_at = link.expires_at.into_iter().chain(self.expires_at).min();
        Credential { source: self.id, expires_at, ..link }
    }
}

impl Context {
    /// Without a token if the review has been closed since, as a repeated call may find.
    pub(crate) async fn review_url(&self, opened: &Opened) -> Result<String, ApiError> {
        let (session, origins) = (opened.head.session, &self.gateway.origins);
        match &self.caller.visit {
            Some(visit) => Ok(visit.origin.entry_url(session, self.onward_token(session).await?.as_deref())),
            None => {
                Ok(origins.entry_url(opened.review.port, session, self.link_token(session).await?.as_deref()))
            }
        }
    }

    /// The caller's viewer, as it is now.
    pub(crate) async fn admission(&self) -> Result<Admission, ApiError> {
        let visit = self.caller.visit.as_ref().ok_or(StoreError::Revoked)?;
        Ok(self
            .gateway
            .store
            .viewer(ViewerCredential::Secret(visit.viewer))
            .await?
            .ok_or(StoreError::Revoked)?)
    }

    /// The local user and the operator have no credential, and so their links have no source.
    pub(crate) async fn link_source(&self) -> Result<LinkSource, ApiError> {
        let Some(secret) = self.caller.key else { return Ok(LinkSource::default()) };
        let (tenant, shown) = self.gateway.admissions.credential(secret).await?;
        // What was shown may be a sign-in, or a secret in its grace. The link outlasts those.
        let namesakes = self.gateway.store.credentials_with_id(&shown.id).await?.into_iter();
        let mut sources = namesakes.filter(|(its_tenant, it)| {
            *its_tenant == tenant
                && !it.superseded
                && matches!(it.grant, Grant::Key { .. } | Grant::Member { .. })
        });
        let (_, source) = sources.next().ok_or(StoreError::Revoked)?;
        Ok(LinkSource { id: Some(source.id), expires_at: source.expires_at })
    }

    /// A viewer goes on to another review as the same person, on the same credential.
    async fn onward_token(&self, session: SessionId) -> Result<Option<String>, ApiError> {
        let Admission { key, viewer, credential } = self.admission().await?;
        if credential.grant == Grant::SignIn {
            return Ok(None);
        }
        let Viewer { author, read_only, is_outsider, .. } = viewer;
        let newcomer = Newcomer { author, read_only, is_outsider };
        self.gateway.add_viewer(&SessionKey { session, ..key }, credential.secret, newcomer).await
    }

    /// Opening a review again gives the same link, until half of its life has gone.
    async fn link_token(&self, session: SessionId) -> Result<Option<String>, ApiError> {
        let (store, tenant) = (&self.gateway.store, &self.caller.tenant);
        let (which, new) = match self.gateway.settings.is_hosted() {
            true => {
                let link = Credential::review_link(session, new_secret(), store.now());
                (Credentials::GuestLinks, self.link_source().await?.bind(link))
            }
            false => (Credentials::OwnLinks, Credential::own_link(session, new_secret(), store.now())),
        };
        let far_enough = new.expires_at.map(|end| end.min(store.now() + Credential::REVIEW_LINK_LIFE / 2));
        let serves = |link: &Credential| {
            link.grant == new.grant && link.source == new.source && link.expires_at >= far_enough
        };
        let known =
            store.credentials(tenant, CredentialQuery { session: Some(session), ..which.into() }).await?;
        if let Some(link) = known.into_iter().find(serves) {
            return Ok(link.token);
        }
        let token = new.token.clone();
        let writes =
            self.caller.key.map(AccountWrite::Require).into_iter().chain([AccountWrite::Credential(new)]);
        match store.administer(tenant, writes.collect()).await {
            Ok(()) => Ok(token),
            Err(StoreError::NoSession) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}
