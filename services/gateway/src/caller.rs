//! Who a request comes from.

use agentic_html_proto::v1::{ErrorCode, Role};
use agentic_html_session::{Principal, Standing};
use agentic_html_store::{Author, Hash, SessionId, SessionKey, TenantId, Viewer};
use axum::http::{HeaderMap, header::AUTHORIZATION};

use crate::{Access, ApiError, Settings};

/// Sent by a process that is a principal of its own, so that two agents cannot share a lock.
const CLIENT_HEADER: &str = "x-agentic-html-client";

#[derive(Clone, Debug)]
pub(crate) struct Caller {
    pub(crate) tenant: TenantId,
    pub(crate) principal: Principal,
    pub(crate) role: Role,
    /// The only session that exists, as far as this caller can tell.
    pub(crate) scope: Option<SessionId>,
    /// It has shown the local user's token.
    pub(crate) has_token: bool,
}

impl Caller {
    pub(crate) fn authenticate(settings: &Settings, headers: &HeaderMap) -> Result<Self, ApiError> {
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
        let credential = header(AUTHORIZATION.as_str()).and_then(|value| value.split_once(' '));
        // Hashes compare in constant time.
        let has_token = credential.is_some_and(|(scheme, token)| {
            scheme.eq_ignore_ascii_case("bearer")
                && Hash::of(token.as_bytes()) == Hash::of(settings.token.as_bytes())
        });
        if !has_token && settings.access == Access::TokenOnly {
            let message = "This server was started in the background, and admits only the command line and \
                           `agentic-html mcp`. Run `agentic-html serve` to call it yourself.";
            return Err(ApiError::new(ErrorCode::Unauthenticated, message));
        }

        let (id, name, standing) = match header(CLIENT_HEADER) {
            Some(client) => {
                (format!("client:{:.16}", Hash::of(client.as_bytes()).to_string()), "Agent", Standing::Agent)
            }
            None => ("local".into(), "Local user", Standing::Owner),
        };
        let principal = Principal { author: Author { id, name: name.into() }, standing };
        Ok(Self { tenant: TenantId::local(), principal, role: Role::Admin, scope: None, has_token })
    }

    /// The local user, as far as the home page's key vouches for them.
    pub(crate) fn at_home() -> Self {
        let author = Author { id: "local".into(), name: "Local user".into() };
        let principal = Principal { author, standing: Standing::Owner };
        Self { tenant: TenantId::local(), principal, role: Role::Agent, scope: None, has_token: false }
    }

    pub(crate) fn viewer(key: &SessionKey, viewer: &Viewer) -> Self {
        let principal = Principal { author: viewer.author.clone(), standing: Standing::Reviewer };
        Self {
            tenant: key.tenant.clone(),
            principal,
            role: Role::Reviewer,
            scope: Some(key.session),
            has_token: false,
        }
    }
}
