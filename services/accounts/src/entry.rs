//! Whom a review admits: the holders of its links, and its tenant's members and keys.

use agentic_html_model::{
    Admission, Author, Credential, Grant, Hash, KeyRole, SessionId, SessionKey, SignedDuration, Timestamp,
    Viewer, ViewerCredential, new_secret,
};
use agentic_html_store::{AccountWrite, Store, StoreError};

use crate::{
    Result, new_teams,
    sign_in::{Membership, SIGN_IN_LIFE},
};

const VIEWER_LIFE: SignedDuration = SignedDuration::from_hours(30 * 24);
/// A link with too many viewers loses the one that ends first, which is then a mail's and not a browser's.
const MAILED_VIEWER_LIFE: SignedDuration = SignedDuration::from_hours(7 * 24);

/// What a browser shows when it comes to a review.
pub struct Arrival<'a> {
    pub token: Option<&'a str>,
    pub memberships: Vec<Membership>,
    /// Who it already is in this review.
    pub known: Option<Admission>,
    /// It came through a proxy or a tunnel.
    pub is_remote: bool,
}

impl Arrival<'_> {
    /// The secret for its cookie, if it is to have a new one. Someone who comes back stays who they
    /// were, and so keeps their drafts.
    pub async fn admit(self, store: &dyn Store, session: SessionId) -> Result<Option<String>> {
        let Self { token, memberships, known, is_remote } = self;
        let Some(tenant) = store.tenant_of(session).await? else { return Ok(None) };
        let key = SessionKey { tenant, session };
        let link = match token {
            Some(token) => match Pass::find(store, session, token).await? {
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
        let sign_in = (credential.grant == Grant::SignIn).then(|| credential.clone());
        let author = match known.filter(|known| !known.credential.grant.names_its_holder()) {
            // The same in each of their browsers, so their drafts are too.
            _ if credential.grant.names_its_holder() => Author { id: credential.id, name: credential.name },
            Some(known) => known.viewer.author,
            None => Author { id: format!("viewer:{:.12}", new_secret()), name: "Reviewer".into() },
        };
        // People paste the owner's link to others. The owner may be far away too, but is the first to open it.
        let is_outsider = is_remote
            && matches!(credential.grant, Grant::OwnLink { .. })
            && store.has_viewers(&key.tenant, credential.secret).await?;
        let newcomer = Newcomer { author, read_only, is_outsider };
        let secret = add_viewer(store, &key, credential.secret, newcomer, store.now() + VIEWER_LIFE).await?;
        if let Some(sign_in) = sign_in.filter(|_| secret.is_some()) {
            new_teams::note_use(store, &key.tenant, &sign_in).await?;
        }
        Ok(secret)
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

struct Newcomer {
    author: Author,
    read_only: bool,
    is_outsider: bool,
}

/// What the token in a review's URL stands for.
pub enum Pass {
    Link(Box<Credential>),
    /// One that was made for a browser on its way here from another review.
    Viewer(Box<Admission>),
}

impl Pass {
    pub fn is_a_guests(&self) -> bool {
        match self {
            Self::Link(link) => link.grant.admits_guests(),
            Self::Viewer(admission) => admission.is_guest(),
        }
    }

    /// `None` if the token admits nobody to this session.
    pub async fn find(store: &dyn Store, session: SessionId, token: &str) -> Result<Option<Self>> {
        let secret = Hash::of(token.as_bytes());
        if let Some((_, link)) = store.credential(secret).await? {
            return Ok((link.grant.session() == Some(session)).then(|| Self::Link(link.into())));
        }
        let onward = store.viewer(ViewerCredential::Secret(secret)).await?;
        Ok(onward.filter(|it| it.key.session == session).map(|it| Self::Viewer(it.into())))
    }
}

/// The token with which a viewer goes on to another review, as the same person and on the same credential.
/// It lasts no longer than they do here. A member needs none.
pub async fn onward_token(
    store: &dyn Store,
    admission: Admission,
    session: SessionId,
) -> Result<Option<String>> {
    let Admission { key, viewer: Viewer { author, read_only, is_outsider, expires_at, .. }, credential } =
        admission;
    if credential.grant == Grant::SignIn {
        return Ok(None);
    }
    let newcomer = Newcomer { author, read_only, is_outsider };
    add_viewer(store, &SessionKey { session, ..key }, credential.secret, newcomer, expires_at).await
}

/// The token with which a mail lets a guest back in, as the same person and on the same link.
pub async fn mailed_token(store: &dyn Store, admission: Admission) -> Result<Option<String>> {
    let Admission { key, viewer: Viewer { author, read_only, is_outsider, .. }, credential } = admission;
    let newcomer = Newcomer { author, read_only, is_outsider };
    add_viewer(store, &key, credential.secret, newcomer, store.now() + MAILED_VIEWER_LIFE).await
}

/// Admits the holder of an API key under its name, for as long as a sign-in, and while that secret works.
pub async fn admit_key(
    store: &dyn Store,
    review: &SessionKey,
    key: Credential,
    role: KeyRole,
) -> Result<Option<String>> {
    let author = Author { id: key.id, name: key.name };
    let newcomer = Newcomer { author, read_only: role == KeyRole::Viewer, is_outsider: false };
    add_viewer(store, review, key.secret, newcomer, store.now() + SIGN_IN_LIFE).await
}

/// The new viewer's secret. `None` if the review was closed, or the credential revoked, meanwhile.
async fn add_viewer(
    store: &dyn Store,
    key: &SessionKey,
    credential: Hash,
    Newcomer { author, read_only, is_outsider }: Newcomer,
    expires_at: Timestamp,
) -> Result<Option<String>> {
    let secret = new_secret();
    let viewer = Viewer {
        author,
        secret: Hash::of(secret.as_bytes()),
        grant: new_secret(),
        expires_at,
        read_only,
        is_outsider,
        unknown: Default::default(),
    };
    let admit = AccountWrite::Admit(key.session, credential, viewer);
    match store.administer(&key.tenant, vec![admit]).await {
        Ok(()) => Ok(Some(secret)),
        Err(StoreError::NoSession | StoreError::NoTenant | StoreError::Revoked) => Ok(None),
        Err(error) => Err(error.into()),
    }
}
