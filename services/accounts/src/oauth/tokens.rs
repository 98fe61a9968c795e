//! Codes, and the tokens that they are exchanged for.
//!
//! A code or a refresh token is stored as a hash of itself and of all that it is bound to. Shown by another
//! client, or with another verifier, it is simply not found.

use agentic_html_model::{
    Credential, Grant, Hash, KeyRole, SignedDuration, TenantId, Timestamp, TokenKind, new_secret,
};
use agentic_html_store::{AccountWrite, Store};
use serde::{Deserialize, Serialize};
use url::Url;

use super::{
    Client, Issuer, Refusal,
    connections::{self, Token},
    scope_of,
};
use crate::{Metering, Rate, links, pkce, sign_in::Membership};

const CODE_LIFE: SignedDuration = SignedDuration::from_mins(5);
const ACCESS_LIFE: SignedDuration = SignedDuration::from_hours(1);
/// Renewal does not lengthen it, so someone whom the identity provider no longer knows drops out.
const CONNECTION_LIFE: SignedDuration = SignedDuration::from_hours(30 * 24);
/// Calls that meet the end of an access token together each renew it, with the same refresh token.
const GRACE: SignedDuration = SignedDuration::from_secs(30);
/// For each member of a tenant. One more takes the place of the one longest unused.
const MOST_CONNECTIONS: usize = 20;
const MOST_TOKENS_OF_A_CONNECTION: usize = 32;

/// The form of the token endpoint.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Exchange {
    grant_type: String,
    client_id: String,
    code: String,
    code_verifier: String,
    redirect_uri: Option<String>,
    refresh_token: String,
    resource: Option<String>,
}

#[derive(Serialize)]
pub struct Tokens {
    access_token: String,
    token_type: &'static str,
    expires_in: i64,
    refresh_token: String,
    scope: &'static str,
}

pub(super) struct Binding<'a> {
    pub client_id: &'a str,
    pub redirect: &'a Url,
    pub challenge: &'a str,
}

impl Binding<'_> {
    fn secret_of(&self, code: &str) -> Hash {
        Hash::of_parts(&[code, self.client_id, self.redirect.as_str(), self.challenge].map(str::as_bytes))
    }
}

/// A code that has been used still leads to what it started.
fn connection_from(code: Hash) -> Hash {
    Hash::of_parts(&[b"connection", code.to_string().as_bytes()])
}

pub(super) async fn new_code(
    store: &dyn Store,
    member: &Membership,
    role: KeyRole,
    client_name: &str,
    binding: Binding<'_>,
) -> Result<String, Refusal> {
    let (Credential { id, name, .. }, now) = (&member.sign_in, store.now());
    let code = format!("{id}.{}", new_secret());
    let secret = binding.secret_of(&code);
    let grant = Grant::Connection { connection: connection_from(secret), role, token: TokenKind::Code };
    let credential = Credential {
        expires_at: Some(now + CODE_LIFE),
        source: Some(id.clone()),
        ..Credential::new(id.clone(), format!("{client_name} for {name}"), secret, grant, now)
    };

    let known = connections::tokens(store, &member.tenant, id).await?;
    let kept = connections::one_of_each(&known);
    let is_kept =
        |token: &Token| kept.iter().take(MOST_CONNECTIONS - 1).any(|it| it.connection == token.connection);
    // A change of role signs the member out, so the role that was read still holds.
    let mut writes = vec![AccountWrite::Require(member.sign_in.secret)];
    writes.extend(known.iter().filter(|token| !is_kept(token)).map(Token::revocation));
    let displaced: Vec<Hash> =
        known.iter().filter(|token| !is_kept(token)).map(|token| token.connection).collect();
    writes.extend(links::ending_with(store, &member.tenant, id, move |it| displaced.contains(&it)).await?);
    writes.extend([
        connections::audit(store, &credential, "connect_agent"),
        AccountWrite::Credential(credential),
    ]);
    store.administer(&member.tenant, writes).await?;
    Ok(code)
}

impl Exchange {
    pub async fn carry_out(
        &self,
        store: &dyn Store,
        metering: &Metering,
        issuer: &Issuer,
    ) -> Result<Tokens, Refusal> {
        let client = Client::with_id(&self.client_id)?;
        issuer.check_resource(self.resource.as_deref())?;
        match self.grant_type.as_str() {
            "authorization_code" => self.redeem(store, metering, &client).await,
            "refresh_token" => self.renew(store, metering).await,
            _ => Err(Refusal::new("unsupported_grant_type", "Use authorization_code or refresh_token.")),
        }
    }

    async fn redeem(
        &self,
        store: &dyn Store,
        metering: &Metering,
        client: &Client,
    ) -> Result<Tokens, Refusal> {
        if !(43..=128).contains(&self.code_verifier.len()) {
            return Err(Refusal::new("invalid_request", "The code_verifier must have 43 to 128 characters."));
        }
        let challenge = pkce::challenge(&self.code_verifier);
        let redirect =
            &client.redirect(self.redirect_uri.as_deref()).map_err(|_| Refusal::invalid_grant())?;
        let secret =
            Binding { client_id: &self.client_id, redirect, challenge: &challenge }.secret_of(&self.code);
        let Some((tenant, code)) = find(store, secret, TokenKind::Code).await? else {
            let member = self.code.split_once('.').unwrap_or_default().0;
            return Err(end_for_reuse(store, member, Some(connection_from(secret))).await);
        };
        count(metering, &tenant).await?;
        self.issue(store, &tenant, &code, store.now() + CONNECTION_LIFE, vec![code.revocation()]).await
    }

    async fn renew(&self, store: &dyn Store, metering: &Metering) -> Result<Tokens, Refusal> {
        let secret = self.secret_of(&self.refresh_token);
        let Some((tenant, shown)) = find(store, secret, TokenKind::Refresh).await? else {
            let mut parts = self.refresh_token.split('.').skip(1);
            let (member, connection) = (parts.next().unwrap_or_default(), parts.next());
            return Err(end_for_reuse(store, member, connection.and_then(|hash| hash.parse().ok())).await);
        };
        count(metering, &tenant).await?;
        let mut known = connections::tokens(store, &tenant, &shown.credential.id).await?;
        known.retain(|token| token.connection == shown.connection);
        let end = known
            .iter()
            .filter_map(|token| token.credential.expires_at)
            .max()
            .ok_or_else(Refusal::invalid_grant)?;
        let writes = match shown.credential.superseded {
            true if known.len() >= MOST_TOKENS_OF_A_CONNECTION => return Err(Refusal::invalid_grant()),
            true => Vec::new(),
            false => rotation(&shown, &known, end.min(store.now() + GRACE)),
        };
        self.issue(store, &tenant, &shown, end, writes).await
    }

    fn secret_of(&self, refresh_token: &str) -> Hash {
        Hash::of_parts(&[refresh_token.as_bytes(), self.client_id.as_bytes()])
    }

    /// Commits a new pair with `writes`, unless another call has used `shown` up meanwhile.
    async fn issue(
        &self,
        store: &dyn Store,
        tenant: &TenantId,
        shown: &Token,
        end: Timestamp,
        mut writes: Vec<AccountWrite>,
    ) -> Result<Tokens, Refusal> {
        let (&Token { connection, role, ref credential, .. }, now) = (shown, store.now());
        let new = |token, secret, expires_at| {
            AccountWrite::Credential(Credential {
                secret,
                grant: Grant::Connection { connection, role, token },
                created_at: now,
                expires_at: Some(expires_at),
                superseded: false,
                ..credential.clone()
            })
        };
        // The prefixes let a secret scanner know them.
        let access_token = format!("aha_{}", new_secret());
        let refresh_token = format!("ahr_{}.{}.{connection}", new_secret(), credential.id);
        let access_end = end.min(now + ACCESS_LIFE);
        writes.insert(0, AccountWrite::Require(credential.secret));
        writes.push(new(TokenKind::Access, Hash::of(access_token.as_bytes()), access_end));
        writes.push(new(TokenKind::Refresh, self.secret_of(&refresh_token), end));
        store.administer(tenant, writes).await?;
        let expires_in = access_end.duration_since(now).as_secs();
        Ok(Tokens { access_token, token_type: "Bearer", expires_in, refresh_token, scope: scope_of(role) })
    }
}

/// Leaves `shown` its grace, and the newest access token to the calls that are under way. The others go.
fn rotation(shown: &Token, known: &[Token], grace_end: Timestamp) -> Vec<AccountWrite> {
    let in_use =
        known.iter().find(|token| token.kind == TokenKind::Access).map(|token| token.credential.secret);
    let replaced = Credential { superseded: true, expires_at: Some(grace_end), ..shown.credential.clone() };
    let others = known.iter().filter(|token| Some(token.credential.secret) != in_use);
    others.map(Token::revocation).chain([AccountWrite::Credential(replaced)]).collect()
}

/// Before anything is used up, so that a client can show the same secret again later.
async fn count(metering: &Metering, tenant: &TenantId) -> Result<(), Refusal> {
    metering.count(tenant, Rate::Calls).await.map_err(|error| match error {
        crate::Error::Store(error) => error.into(),
        over_rate => Refusal::new(Refusal::TOO_OFTEN, over_rate.to_string()),
    })
}

async fn find(
    store: &dyn Store,
    secret: Hash,
    kind: TokenKind,
) -> Result<Option<(TenantId, Token)>, Refusal> {
    let found = store.credential(secret).await?;
    Ok(found
        .and_then(|(tenant, credential)| Some((tenant, Token::of(credential).filter(|it| it.kind == kind)?))))
}

/// A secret that comes back after its use has been copied. Nobody can tell who holds which copy, so both lose it.
async fn end_for_reuse(store: &dyn Store, member: &str, connection: Option<Hash>) -> Refusal {
    let end = async {
        // The id is a stranger's text, and a database refuses some letters.
        let is_an_id = member.bytes().all(|letter| letter.is_ascii_graphic());
        let Some(connection) = connection.filter(|_| is_an_id) else { return Ok(()) };
        let is_of_it =
            |grant| matches!(grant, Grant::Connection { connection: its, .. } if its == connection);
        match store.credentials_with_id(member).await?.into_iter().find(|(_, known)| is_of_it(known.grant)) {
            Some((tenant, _)) => connections::end(store, &tenant, member, connection).await,
            None => Ok(()),
        }
    };
    end.await.map_or_else(Refusal::from, |()| Refusal::invalid_grant())
}
