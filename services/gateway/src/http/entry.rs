//! Whom a review admits: holders of its own link or of a share link, and the members of its tenant.

use agentic_html_store::{Grant, Hash, KeyRole, SessionId, SessionKey, Viewer};

use crate::{ApiError, gateway::Gateway, hosting::Membership};

/// What a browser has to show at the door.
pub(super) struct Arrival<'a> {
    pub(super) token: Option<&'a str>,
    pub(super) memberships: Vec<Membership>,
    /// Who it already is in this review.
    pub(super) viewer: Option<Viewer>,
}

impl Arrival<'_> {
    /// The secret of a new viewer. Someone who comes back stays who they were, and so keeps their drafts.
    pub(super) async fn admit(
        self,
        gateway: &Gateway,
        session: SessionId,
    ) -> Result<Option<String>, ApiError> {
        let Self { token, memberships, viewer } = self;
        let Some(tenant) = gateway.store.tenant_of(session).await? else { return Ok(None) };
        let (key, sessions) = (SessionKey { tenant, session }, &gateway.sessions);
        if let Some(token) = token
            && let Some((_, link)) = gateway.store.credential(Hash::of(token.as_bytes())).await?
            && link.grant == (Grant::Link { session })
        {
            let is_known = viewer.is_some_and(|viewer| viewer.credential == Some(link.secret));
            return Ok(if is_known { None } else { sessions.admit_guest(&key, link, false).await? });
        }
        let member = memberships.into_iter().find(|membership| membership.tenant == key.tenant);
        Ok(match (viewer, member, token) {
            (Some(_), ..) | (None, None, None) => None,
            (None, None | Some(Membership { role: KeyRole::Viewer, .. }), Some(token)) => {
                sessions.admit_viewer(&key, token).await?
            }
            (None, Some(Membership { role, sign_in, .. }), _) => {
                sessions.admit_guest(&key, sign_in, role == KeyRole::Viewer).await?
            }
        })
    }
}
