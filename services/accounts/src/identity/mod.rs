//! Asks an OpenID Connect provider who someone is: the code flow, with PKCE.
//!
//! A sign-in's state, nonce and verifier all come from one secret in a cookie, so any node can finish
//! what another began. Providers bend the standard, so only the fields that we use are read.

mod claims;
mod discovery;
mod http;
mod id_token;
mod signature;

use std::{sync::Arc, time::Duration};

use agentic_html_model::Hash;
use reqwest::header::CONTENT_TYPE;
use serde::Deserialize;
use tokio::{sync::Mutex, time::Instant};
use url::{Url, form_urlencoded};

pub use self::http::Fault;
use self::{claims::Claims, discovery::Metadata, http::fetch, id_token::Expected};
use crate::{Error, pkce};

/// The provider through which members sign in.
#[derive(Clone)]
pub struct OidcSettings {
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Option<String>,
}

const TIMEOUT: Duration = Duration::from_secs(10);
/// How long the provider's endpoints are taken to stay the same.
const DISCOVERY_TTL: Duration = Duration::from_mins(1);

pub struct Identity {
    /// `None` unless the provider has verified it.
    pub email: Option<String>,
    pub name: Option<String>,
}

/// The secret of one attempt to sign in.
pub struct Attempt<'a>(pub &'a str);

impl Attempt<'_> {
    fn derive(&self, purpose: &str) -> String {
        Hash::of_parts(&[purpose.as_bytes(), self.0.as_bytes()]).to_string()
    }

    pub fn state(&self) -> String {
        self.derive("state")
    }

    fn nonce(&self) -> String {
        self.derive("nonce")
    }

    fn verifier(&self) -> String {
        self.derive("verifier")
    }
}

#[derive(Deserialize)]
struct Tokens {
    id_token: String,
    access_token: String,
}

pub struct IdentityProvider {
    settings: OidcSettings,
    callback: String,
    http: reqwest::Client,
    discovered: Mutex<Option<(Instant, Arc<Metadata>)>>,
}

impl IdentityProvider {
    /// The provider is not asked yet, so that a node can start while it is away. The process must have
    /// a default TLS provider.
    pub fn new(settings: OidcSettings, callback: String) -> Result<Self, Error> {
        signature::install();
        let http = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).timeout(TIMEOUT);
        let unusable = |error| Error::invalid("--oidc-issuer", format!("cannot be called: {error}"));
        Ok(Self { settings, callback, http: http.build().map_err(unusable)?, discovered: Mutex::default() })
    }

    async fn metadata(&self) -> Result<Arc<Metadata>, Fault> {
        let mut discovered = tokio::time::timeout(TIMEOUT, self.discovered.lock()).await?;
        if let Some((_, metadata)) = discovered.as_ref().filter(|(at, _)| at.elapsed() < DISCOVERY_TTL) {
            return Ok(metadata.clone());
        }
        let metadata = Metadata::discover(&self.http, &self.settings.issuer).await?;
        Ok(discovered.insert((Instant::now(), metadata.into())).1.clone())
    }

    /// Where the person goes to sign in.
    pub async fn begin(&self, attempt: Attempt<'_>) -> Result<Url, Fault> {
        let mut url = Url::parse(&self.metadata().await?.authorization_endpoint)?;
        url.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("scope", "openid email profile"),
            ("client_id", &self.settings.client_id),
            ("redirect_uri", &self.callback),
            ("state", &attempt.state()),
            ("nonce", &attempt.nonce()),
            ("code_challenge", &pkce::challenge(&attempt.verifier())),
            ("code_challenge_method", "S256"),
        ]);
        Ok(url)
    }

    /// Who came back with this code.
    pub async fn finish(&self, attempt: Attempt<'_>, code: &str) -> Result<Identity, Fault> {
        let metadata = self.metadata().await?;
        let tokens: Tokens = fetch("tokens", self.token_request(&metadata, &attempt, code)).await?;
        // Only a real sign-in gets this far, so the keys need no cache, and a new one works at once.
        let keys = fetch("keys", self.http.get(&metadata.jwks_uri)).await?;
        let expected = Expected {
            issuer: &metadata.issuer,
            client_id: &self.settings.client_id,
            client_secret: self.settings.client_secret.as_deref(),
            nonce: &attempt.nonce(),
        };
        let mut claims = expected.verify(&tokens.id_token, keys)?;

        // Okta's ID token has the address, but only its userinfo says whether that is verified.
        if let Some(endpoint) = metadata.userinfo_endpoint.as_ref().filter(|_| !claims.judges_address()) {
            let request = self.http.get(endpoint).bearer_auth(&tokens.access_token);
            let more: Claims = fetch("userinfo", request).await?;
            if more.sub != claims.sub {
                return Err("the provider's userinfo is about someone else".into());
            }
            claims = Claims { name: more.name.or(claims.name), ..more };
        }
        Ok(Identity { email: claims.verified_address(), name: claims.name })
    }

    fn token_request(&self, metadata: &Metadata, attempt: &Attempt, code: &str) -> reqwest::RequestBuilder {
        let OidcSettings { client_id, client_secret, .. } = &self.settings;
        let mut request = self.http.post(&metadata.token_endpoint);
        let mut form = form_urlencoded::Serializer::new(String::new());
        form.extend_pairs([
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", &self.callback),
            ("code_verifier", &attempt.verifier()),
        ]);
        match client_secret {
            Some(secret) if metadata.takes_basic_auth() => {
                let encode =
                    |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
                request = request.basic_auth(encode(client_id), Some(encode(secret)));
            }
            secret => {
                form.append_pair("client_id", client_id);
                form.extend_pairs(secret.iter().map(|secret| ("client_secret", secret)));
            }
        }
        request.header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(form.finish())
    }
}
