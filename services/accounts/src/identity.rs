//! Asks an OpenID Connect provider who someone is: the code flow, with PKCE.
//!
//! A sign-in's state, nonce and verifier all come from one secret in a cookie, so any node can finish
//! what another began.

use std::time::Duration;

use agentic_html_model::Hash;
use futures_util::{FutureExt, future::BoxFuture};
use openidconnect::{
    AsyncHttpClient, AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet,
    EndpointSet, HttpRequest, HttpResponse, IssuerUrl, Nonce, OAuth2TokenResponse, PkceCodeChallenge,
    PkceCodeVerifier, RedirectUrl, Scope, TokenResponse,
    core::{CoreAuthenticationFlow, CoreClient, CoreProviderMetadata, CoreUserInfoClaims},
};
use tokio::{sync::Mutex, time::Instant};
use url::Url;

use crate::Error;

/// The provider through which members sign in.
#[derive(Clone)]
pub struct OidcSettings {
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Option<String>,
}

const TIMEOUT: Duration = Duration::from_secs(10);
/// How long the provider's endpoints and keys are taken to stay the same.
const DISCOVERY_TTL: Duration = Duration::from_mins(1);

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;
pub type Fault = Box<dyn std::error::Error + Send + Sync>;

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

    fn nonce(&self) -> Nonce {
        Nonce::new(self.derive("nonce"))
    }

    fn verifier(&self) -> PkceCodeVerifier {
        PkceCodeVerifier::new(self.derive("verifier"))
    }
}

pub struct IdentityProvider {
    settings: OidcSettings,
    issuer: IssuerUrl,
    callback: RedirectUrl,
    http: Http,
    discovered: Mutex<Option<(Instant, Client)>>,
}

impl IdentityProvider {
    /// The provider is not asked yet, so that a node can start while it is away. The process must have
    /// a default TLS provider.
    pub fn new(settings: OidcSettings, callback: String) -> Result<Self, Error> {
        let not_a_url = |flag| move |error| Error::invalid(flag, format!("is not a URL: {error}"));
        let http =
            reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).timeout(TIMEOUT).build();
        Ok(Self {
            issuer: IssuerUrl::new(settings.issuer.clone()).map_err(not_a_url("--oidc-issuer"))?,
            callback: RedirectUrl::new(callback).map_err(not_a_url("--public-url"))?,
            http: Http(
                http.map_err(|error| Error::invalid("--oidc-issuer", format!("cannot be called: {error}")))?,
            ),
            settings,
            discovered: Mutex::default(),
        })
    }

    async fn client(&self) -> Result<Client, Fault> {
        let mut discovered = tokio::time::timeout(TIMEOUT, self.discovered.lock()).await?;
        if let Some((_, client)) = discovered.as_ref().filter(|(at, _)| at.elapsed() < DISCOVERY_TTL) {
            return Ok(client.clone());
        }
        let metadata = CoreProviderMetadata::discover_async(self.issuer.clone(), &self.http).await?;
        let OidcSettings { client_id, client_secret, .. } = self.settings.clone();
        let client = CoreClient::from_provider_metadata(
            metadata,
            ClientId::new(client_id),
            client_secret.map(ClientSecret::new),
        );
        Ok(discovered.insert((Instant::now(), client.set_redirect_uri(self.callback.clone()))).1.clone())
    }

    /// Where the person goes to sign in.
    pub async fn begin(&self, attempt: Attempt<'_>) -> Result<Url, Fault> {
        let (client, state, nonce) = (self.client().await?, CsrfToken::new(attempt.state()), attempt.nonce());
        let request = client.authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce);
        let request = request.add_scopes(["email", "profile"].map(|scope| Scope::new(scope.into())));
        Ok(request
            .set_pkce_challenge(PkceCodeChallenge::from_code_verifier_sha256(&attempt.verifier()))
            .url()
            .0)
    }

    /// Who came back with this code.
    pub async fn finish(&self, attempt: Attempt<'_>, code: &str) -> Result<Identity, Fault> {
        let client = self.client().await?;
        let exchange =
            client.exchange_code(AuthorizationCode::new(code.into()))?.set_pkce_verifier(attempt.verifier());
        let tokens = exchange.request_async(&self.http).await?;
        let id_token = tokens.id_token().ok_or("the provider sent no ID token")?;
        let claims = id_token.claims(&client.id_token_verifier(), &attempt.nonce())?.clone();

        // Some providers give the address only to those who ask again.
        let more: CoreUserInfoClaims;
        let (email, is_verified, name) = if claims.email().is_some() {
            (claims.email(), claims.email_verified(), claims.name())
        } else {
            let request = client.user_info(tokens.access_token().clone(), Some(claims.subject().clone()))?;
            more = request.request_async(&self.http).await?;
            (more.email(), more.email_verified(), more.name())
        };
        Ok(Identity {
            email: email.filter(|_| is_verified == Some(true)).map(|email| email.as_str().into()),
            name: name.and_then(|name| name.get(None)).map(|name| name.as_str().into()),
        })
    }
}

/// The library's own client would bring a second TLS stack.
struct Http(reqwest::Client);

impl<'a> AsyncHttpClient<'a> for Http {
    type Error = reqwest::Error;
    type Future = BoxFuture<'a, reqwest::Result<HttpResponse>>;

    fn call(&'a self, request: HttpRequest) -> Self::Future {
        async move {
            let answer = self.0.execute(request.try_into()?).await?;
            let mut response = HttpResponse::default();
            (*response.status_mut(), *response.headers_mut()) = (answer.status(), answer.headers().clone());
            *response.body_mut() = answer.bytes().await?.into();
            Ok(response)
        }
        .boxed()
    }
}
