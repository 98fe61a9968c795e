//! What a provider publishes about itself.

use serde::Deserialize;

use super::http::{Fault, fetch};

#[derive(Deserialize)]
pub(super) struct Metadata {
    pub(super) issuer: String,
    pub(super) authorization_endpoint: String,
    pub(super) token_endpoint: String,
    pub(super) jwks_uri: String,
    pub(super) userinfo_endpoint: Option<String>,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

impl Metadata {
    pub(super) async fn discover(http: &reqwest::Client, issuer: &str) -> Result<Self, Fault> {
        // Auth0's issuer ends in a slash, which is easily left out.
        let issuer = issuer.trim_end_matches('/');
        let request = http.get(format!("{issuer}/.well-known/openid-configuration"));
        let this: Self = fetch("configuration", request).await?;
        if this.issuer.trim_end_matches('/') != issuer {
            return Err(format!("--oidc-issuer must be the provider's own name, {:.200}", this.issuer).into());
        }
        let is_secure = [&this.authorization_endpoint, &this.token_endpoint, &this.jwks_uri]
            .into_iter()
            .chain(&this.userinfo_endpoint)
            .all(|url| url.starts_with("https:"));
        if !is_secure && !issuer.starts_with("http:") {
            return Err("the provider names an endpoint that is not https".into());
        }
        Ok(this)
    }

    /// Otherwise the client's secret goes in the form.
    pub(super) fn takes_basic_auth(&self) -> bool {
        let methods = self.token_endpoint_auth_methods_supported.as_ref();
        methods.is_none_or(|methods| methods.iter().any(|method| method == "client_secret_basic"))
    }
}
