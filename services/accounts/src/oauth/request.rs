//! What a client asks for, and the member's answer.

use agentic_html_model::KeyRole;
use agentic_html_store::Store;
use serde::Deserialize;
use url::Url;

use super::{Client, Issuer, Refusal, SCOPES, client::is_loopback, tokens};
use crate::sign_in::Membership;

/// A SHA-256 hash in base64.
const CHALLENGE_LENGTH: usize = 43;
const LONGEST_STATE: usize = 2000;

/// The query of the authorization endpoint.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Request {
    response_type: String,
    client_id: String,
    redirect_uri: Option<String>,
    code_challenge: String,
    code_challenge_method: String,
    scope: String,
    state: Option<String>,
    resource: Option<String>,
}

/// A request that is fit to put to a member.
pub struct Consent<'a> {
    issuer: &'a Issuer,
    request: Request,
    pub client: Client,
    pub redirect: Url,
}

impl Request {
    /// A refusal is for the member to read. Anyone can register a redirect, so none is followed unasked.
    pub fn check(self, issuer: &Issuer) -> Result<Consent<'_>, Refusal> {
        let client = Client::with_id(&self.client_id)?;
        let redirect = client.redirect(self.redirect_uri.as_deref())?;
        if self.response_type != "code" {
            return Err(Refusal::new("unsupported_response_type", "The response_type must be code."));
        }
        if self.code_challenge_method != "S256" || self.code_challenge.len() != CHALLENGE_LENGTH {
            return Err(Refusal::new(
                "invalid_request",
                "The client must send a code_challenge, made with S256.",
            ));
        }
        if self.state.as_ref().is_some_and(|state| state.len() > LONGEST_STATE) {
            return Err(Refusal::new("invalid_request", format!("The state is over {LONGEST_STATE} bytes.")));
        }
        issuer.check_resource(self.resource.as_deref())?;
        Ok(Consent { issuer, request: self, client, redirect })
    }
}

impl Consent<'_> {
    /// The highest role that it asks for, up to the member's own. Scopes that are not ours are passed over.
    pub fn role_under(&self, member: KeyRole) -> KeyRole {
        let asked =
            SCOPES.iter().rfind(|(scope, _)| self.request.scope.split(' ').any(|word| word == *scope));
        asked.map_or(KeyRole::Agent, |(_, role)| *role).min(member)
    }

    /// Any program on the member's computer could be listening there.
    pub fn is_local(&self) -> bool {
        is_loopback(&self.redirect)
    }

    /// Where the browser goes, with a code.
    pub async fn give(&self, store: &dyn Store, member: &Membership) -> Result<Url, Refusal> {
        let Request { client_id, code_challenge, .. } = &self.request;
        let binding = tokens::Binding { client_id, redirect: &self.redirect, challenge: code_challenge };
        let (role, name) = (self.role_under(member.role), self.client.name());
        Ok(self.answer("code", &tokens::new_code(store, member, role, &name, binding).await?))
    }

    pub fn refuse(&self) -> Url {
        self.answer("error", "access_denied")
    }

    fn answer(&self, name: &str, value: &str) -> Url {
        let (mut url, state) =
            (self.redirect.clone(), self.request.state.iter().map(|state| ("state", state)));
        url.query_pairs_mut()
            .append_pair(name, value)
            .extend_pairs(state)
            .append_pair("iss", self.issuer.origin());
        url
    }
}
