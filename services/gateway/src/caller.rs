//! Who a request comes from.

use agentic_html_accounts::{Authenticator, Error, Rate, oauth::connections::Token, sign_in::Membership};
use agentic_html_catalog::CLIENT_HEADER;
use agentic_html_catalog::Command;
use agentic_html_model::{
    Admission, Author, Credential, Grant, Hash, KeyRole, SessionId, TenantId, TokenKind,
};
use agentic_html_proto::v1::{ErrorCode, Role};
use agentic_html_session::{Principal, Standing};
use axum::http::{HeaderMap, header::AUTHORIZATION};
use serde::{Deserialize, Serialize};

use crate::{Access, CallError, Settings, origins::StudioOrigin};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Caller {
    pub(crate) tenant: TenantId,
    pub(crate) principal: Principal,
    #[serde(with = "role_by_number")]
    pub(crate) role: Role,
    pub(crate) may_sync_source: bool,
    /// The hash of its API key, link or sign-in.
    pub(crate) key: Option<Hash>,
    /// The only session that exists, as far as this caller can tell.
    pub(crate) scope: Option<SessionId>,
    /// It has shown the local user's token.
    pub(crate) has_token: bool,
    pub(crate) visit: Option<Visit>,
}

/// A call that a studio makes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Visit {
    /// The hash of the secret in its cookie.
    pub(crate) viewer: Hash,
    pub(crate) origin: StudioOrigin,
    pub(crate) is_guest: bool,
}

/// The tenant of callers without a key. It stores nothing, and only counts their calls.
const ANONYMOUS: &str = "anonymous";

/// A request that has one of these came through a proxy, and so perhaps from anywhere.
pub(crate) const PROXY_HEADERS: [&str; 3] = ["x-forwarded-host", "x-forwarded-for", "forwarded"];

pub(crate) fn came_through_a_proxy(headers: &HeaderMap) -> bool {
    PROXY_HEADERS.iter().any(|name| headers.contains_key(*name))
}

impl Caller {
    pub(crate) async fn authenticate(
        settings: &Settings,
        keys: &Authenticator,
        headers: &HeaderMap,
    ) -> Result<Self, CallError> {
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
        let shown = bearer(headers);
        let is_shown = |secret: &String| shown == Some(Hash::of(secret.as_bytes()));
        let refusal = |message| Err(CallError::new(ErrorCode::Unauthenticated, message));

        let has_token = is_shown(&settings.token);
        if has_token || settings.operator_key.as_ref().is_some_and(is_shown) {
            return Ok(Self { has_token, ..Self::local(header(CLIENT_HEADER)) });
        }
        match (settings.access, shown) {
            (Access::Keys, Some(secret)) => {
                let (tenant, key) = keys.credential(secret).await?;
                let Grant::Key { role, may_sync_source } = key.grant else {
                    return Err(Error::UnknownKey.into());
                };
                Ok(Self { may_sync_source, ..Self::holder(tenant, key, role, header(CLIENT_HEADER)) })
            }
            (Access::Keys, None) => refusal("Send your API key as `Authorization: Bearer <key>`."),
            (Access::Loopback, _) if came_through_a_proxy(headers) => refusal(
                "From other machines this server admits only review links. Serve with --auth to give out keys.",
            ),
            (Access::Loopback, _) => Ok(Self::local(header(CLIENT_HEADER))),
            (Access::TokenOnly, _) => refusal(
                "This server was started in the background, and admits only the command line and \
                 `agentic-html mcp`. Run `agentic-html serve` to call it yourself.",
            ),
        }
    }

    /// Also admits an agent that a member has connected. Its token is for `/mcp` alone.
    pub(crate) async fn authenticate_for_mcp(
        settings: &Settings,
        keys: &Authenticator,
        headers: &HeaderMap,
    ) -> Result<Self, CallError> {
        let by_key = Self::authenticate(settings, keys, headers).await;
        let (Err(refusal), Some(secret), Access::Keys) = (&by_key, bearer(headers), settings.access) else {
            return by_key;
        };
        if refusal.code() != ErrorCode::Unauthenticated {
            return by_key;
        }
        let (tenant, shown) = keys.credential(secret).await?;
        let token =
            Token::of(shown).filter(|token| token.kind == TokenKind::Access).ok_or(Error::UnknownKey)?;
        // Each connection is an editor of its own, apart from the member's browser.
        Ok(Self::holder(tenant, token.credential, token.role, Some(&token.connection.to_string())))
    }

    pub(crate) fn local(client: Option<&str>) -> Self {
        let (id, name, standing) = match client {
            Some(client) => (client_id(client), "Agent", Standing::Agent),
            None => (Author::LOCAL.into(), "Local user", Standing::Owner),
        };
        let principal = Principal { author: Author { id, name: name.into() }, standing };
        Self {
            tenant: TenantId::local(),
            principal,
            role: Role::Operator,
            may_sync_source: true,
            key: None,
            scope: None,
            has_token: false,
            visit: None,
        }
    }

    pub(crate) fn member(Membership { tenant, role, sign_in }: Membership) -> Self {
        Self::holder(tenant, sign_in, role, None)
    }

    fn holder(tenant: TenantId, key: Credential, role: KeyRole, client: Option<&str>) -> Self {
        let (role, standing) = match role {
            KeyRole::Viewer => (Role::Viewer, Standing::Reviewer),
            KeyRole::Reviewer => (Role::Reviewer, Standing::Reviewer),
            KeyRole::Agent => (Role::Agent, Standing::Agent),
            KeyRole::Admin => (Role::Admin, Standing::Owner),
        };
        let id = client.map_or_else(|| key.id.clone(), |client| format!("{}/{}", key.id, client_id(client)));
        let principal = Principal { author: Author { id, name: key.name }, standing };
        Self {
            tenant,
            principal,
            role,
            may_sync_source: false,
            key: Some(key.secret),
            scope: None,
            has_token: false,
            visit: None,
        }
    }

    pub(crate) fn authorise(&self, command: &Command) -> Result<(), CallError> {
        if self.is_anonymous() && !command.for_anyone {
            return Err(Error::UnknownKey.into());
        }
        if self.role >= command.role {
            return Ok(());
        }
        let message = match command.role {
            Role::Operator => "Only whoever runs this server can do that. Ask them.".into(),
            needed => format!(
                "Only {} can do that, and you are {}. Ask an admin of your team to do it, or to give you that role.",
                if needed == Role::Admin {
                    "an admin".into()
                } else {
                    format!("{} or above", holder_of(needed))
                },
                holder_of(self.role)
            ),
        };
        Err(CallError::new(ErrorCode::Forbidden, message))
    }

    /// The meter that counts this call.
    pub(crate) fn rate_of(&self, command: &Command) -> Rate {
        let is_about_access = command.is_admin() || command.words.first().is_some_and(|word| word == "share");
        match self.role >= Role::Admin && is_about_access {
            true => Rate::AccountCalls,
            false if self.is_guest() => Rate::GuestCalls,
            false => Rate::Calls,
        }
    }

    /// The local user, as far as the home page's key vouches for them.
    pub(crate) fn at_home() -> Self {
        Self { role: Role::Agent, ..Self::local(None) }
    }

    /// Whoever comes to a relay that is open to all.
    pub(crate) fn anonymous() -> Self {
        let author = Author { id: ANONYMOUS.into(), name: "Anonymous".into() };
        Self {
            tenant: TenantId::new(ANONYMOUS),
            principal: Principal { author, standing: Standing::Reviewer },
            role: Role::Reviewer,
            may_sync_source: false,
            ..Self::local(None)
        }
    }

    pub(crate) fn is_anonymous(&self) -> bool {
        self.tenant.as_str() == ANONYMOUS
    }

    pub(crate) fn viewer(admission: Admission, origin: StudioOrigin) -> Self {
        let (is_guest, Admission { key, viewer, credential }) = (admission.is_guest(), admission);
        Self {
            tenant: key.tenant,
            principal: Principal { author: viewer.author, standing: Standing::Reviewer },
            role: if viewer.read_only { Role::Viewer } else { Role::Reviewer },
            may_sync_source: false,
            key: Some(credential.secret),
            scope: Some(key.session),
            has_token: false,
            visit: Some(Visit { viewer: viewer.secret, origin, is_guest }),
        }
    }

    pub(crate) fn is_guest(&self) -> bool {
        self.visit.as_ref().is_some_and(|visit| visit.is_guest)
    }
}

/// The hash of the secret that a request shows. Hashes compare in constant time.
fn bearer(headers: &HeaderMap) -> Option<Hash> {
    let (scheme, secret) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| Hash::of(secret.trim().as_bytes()))
}

fn holder_of(role: Role) -> &'static str {
    match role {
        Role::Reviewer => "a reviewer",
        Role::Agent => "an agent",
        Role::Admin => "an admin",
        _ => "a viewer",
    }
}

fn client_id(client: &str) -> String {
    format!("client:{:.16}", Hash::of(client.as_bytes()).to_string())
}

mod role_by_number {
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    use super::Role;

    pub(super) fn serialize<S: Serializer>(role: &Role, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_i32((*role).into())
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Role, D::Error> {
        i32::deserialize(from)?.try_into().map_err(D::Error::custom)
    }
}
