//! Whom a review admits: the holders of its links, and the members of its tenant.

use agentic_html_store::{
    AccountWrite, Admission, Author, Credential, Grant, Hash, KeyRole, SessionId, SessionKey, SignedDuration,
    StoreError, Viewer, ViewerCredential, new_secret,
};

use crate::{ApiError, gateway::Gateway, hosting::Membership};

const VIEWER_LIFE: SignedDuration = SignedDuration::from_hours(30 * 24);

/// What a browser shows when it comes to a review.
pub(crate) struct Arrival<'a> {
    pub(crate) token: Option<&'a str>,
    pub(crate) memberships: Vec<Membership>,
    /// Who it already is in this review.
    pub(crate) known: Option<Admission>,
    /// It came through a proxy or a tunnel.
    pub(crate) is_remote: bool,
}

impl Arrival<'_> {
    /// The secret for its cookie, if it is to have a new one. Someone who comes back stays who they
    /// were, and so keeps their drafts.
    pub(crate) async fn admit(
        self,
        gateway: &Gateway,
        session: SessionId,
    ) -> Result<Option<String>, ApiError> {
        let Self { token, memberships, known, is_remote } = self;
        let Some(tenant) = gateway.store.tenant_of(session).await? else { return Ok(None) };
        let key = SessionKey { tenant, session };
        let link = match token {
            Some(token) => match gateway.pass(session, token).await? {
                Some(Pass::Link(link)) => Some(*link),
                Some(Pass::Viewer(onward)) => {
                    let gains = known.is_none_or(|known| known.is_guest() && !onward.is_guest());
                    return Ok(gains.then(|| token.into()));
                }
                None => None,
            },
            None => None,
        };

        // A member has their own role and name, unless the link was made for someone by name.
        let member = memberships.into_iter().find(|membership| membership.tenant == key.tenant);
        let (credential, read_only) = match (link, member) {
            (Some(link @ Credential { grant: Grant::ShareLink { .. }, .. }), _) | (Some(link), None) => {
                (link, false)
            }
            (_, Some(Membership { role, sign_in, .. })) => (sign_in, role == KeyRole::Viewer),
            (None, None) => return Ok(None),
        };
        if known.as_ref().is_some_and(|known| stays(known, &credential, read_only)) {
            return Ok(None);
        }
        let author = match known.filter(|known| !known.credential.grant.names_its_holder()) {
            // The same in each of their browsers, so their drafts are too.
            _ if credential.grant.names_its_holder() => Author { id: credential.id, name: credential.name },
            Some(known) => known.viewer.author,
            None => Author { id: format!("viewer:{:.12}", new_secret()), name: "Reviewer".into() },
        };
        // People paste the owner's link to others. The owner may be far away too, but is the first to open it.
        let is_outsider = is_remote
            && matches!(credential.grant, Grant::OwnLink { .. })
            && gateway.store.has_viewers(&key.tenant, credential.secret).await?;
        gateway.add_viewer(&key, credential.secret, Newcomer { author, read_only, is_outsider }).await
    }
}

/// Whether a viewer stays as they are, although they could now come in by `credential`.
fn stays(known: &Admission, credential: &Credential, read_only: bool) -> bool {
    let is_named = known.credential.grant.names_its_holder();
    match credential.grant {
        _ if known.credential.secret == credential.secret => true,
        Grant::SignIn => is_named || !read_only,
        Grant::ReviewLink { .. } => is_named,
        _ => false,
    }
}

pub(super) struct Newcomer {
    pub(super) author: Author,
    pub(super) read_only: bool,
    pub(super) is_outsider: bool,
}

/// What the token in a review's URL stands for.
pub(crate) enum Pass {
    Link(Box<Credential>),
    /// One that was made for a browser on its way here from another review.
    Viewer(Box<Admission>),
}

impl Pass {
    pub(crate) fn is_a_guests(&self) -> bool {
        match self {
            Self::Link(link) => link.grant.admits_guests(),
            Self::Viewer(admission) => admission.is_guest(),
        }
    }
}

impl Gateway {
    /// `None` if the token admits nobody to this session.
    pub(crate) async fn pass(&self, session: SessionId, token: &str) -> Result<Option<Pass>, ApiError> {
        let secret = Hash::of(token.as_bytes());
        if let Some((_, link)) = self.store.credential(secret).await? {
            return Ok((link.grant.session() == Some(session)).then(|| Pass::Link(link.into())));
        }
        let onward = self.store.viewer(ViewerCredential::Secret(secret)).await?;
        Ok(onward.filter(|it| it.key.session == session).map(|it| Pass::Viewer(it.into())))
    }

    /// The new viewer's secret. `None` if the review was closed, or the credential revoked, meanwhile.
    pub(super) async fn add_viewer(
        &self,
        key: &SessionKey,
        credential: Hash,
        Newcomer { author, read_only, is_outsider }: Newcomer,
    ) -> Result<Option<String>, ApiError> {
        let (secret, expires_at) = (new_secret(), self.store.now() + VIEWER_LIFE);
        let viewer = Viewer {
            author,
            secret: Hash::of(secret.as_bytes()),
            grant: new_secret(),
            expires_at,
            read_only,
            is_outsider,
        };
        let admit = AccountWrite::Admit(key.session, credential, viewer);
        match self.store.administer(&key.tenant, vec![admit]).await {
            Ok(()) => Ok(Some(secret)),
            Err(StoreError::NoSession | StoreError::NoTenant | StoreError::Revoked) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}
