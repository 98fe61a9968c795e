//! The checks on an ID token, from section 3.1.3.7 of OpenID Connect Core.

use jsonwebtoken::{
    Algorithm, DecodingKey, Header, Validation,
    errors::ErrorKind,
    jwk::{Jwk, PublicKeyUse},
};
use serde::Deserialize;
use serde_json::Value as Json;

use super::{claims::Claims, http::Fault};

/// Each is read alone, so that one of an unknown kind spoils no other.
#[derive(Deserialize)]
pub(super) struct Keys {
    keys: Vec<Json>,
}

#[derive(Deserialize)]
struct IdToken {
    aud: Json,
    azp: Option<String>,
    nonce: String,
    #[serde(flatten)]
    claims: Claims,
}

pub(super) struct Expected<'a> {
    pub(super) issuer: &'a str,
    pub(super) client_id: &'a str,
    pub(super) client_secret: Option<&'a str>,
    pub(super) nonce: &'a str,
}

impl Expected<'_> {
    pub(super) fn verify(&self, token: &str, keys: Keys) -> Result<Claims, Fault> {
        let token = self.decode(token, keys).map_err(|error| format!("the ID token is refused: {error}"))?;
        if token.nonce != self.nonce {
            return Err("the ID token is from another sign-in".into());
        }
        // Zitadel lists every client of a project as an audience, and names the one that asked in `azp`.
        let is_shared = token.aud.as_array().is_some_and(|audiences| audiences.len() > 1);
        if token.azp.map_or(is_shared, |party| party != self.client_id) {
            return Err("the ID token was not issued to this client".into());
        }
        Ok(token.claims)
    }

    fn decode(&self, token: &str, keys: Keys) -> jsonwebtoken::errors::Result<IdToken> {
        let header = jsonwebtoken::decode_header(token)?;
        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[self.issuer]);
        validation.set_audience(&[self.client_id]);
        validation.set_required_spec_claims(&["iss", "aud", "exp", "sub"]);
        validation.validate_nbf = true;
        for key in self.candidates(&header, keys) {
            match jsonwebtoken::decode(token, &key, &validation) {
                Err(error) if *error.kind() == ErrorKind::InvalidSignature => {}
                outcome => return outcome.map(|token| token.claims),
            }
        }
        Err(ErrorKind::InvalidSignature.into())
    }

    /// The keys that may have signed it. A published key is never taken for a shared secret.
    fn candidates(&self, header: &Header, Keys { keys }: Keys) -> Vec<DecodingKey> {
        if header.alg == Algorithm::HS256 {
            let secret =
                self.client_secret.and_then(|secret| DecodingKey::from_secret(secret.as_bytes()).ok());
            return secret.into_iter().collect();
        }
        keys.into_iter()
            .filter_map(|key| serde_json::from_value::<Jwk>(key).ok())
            .filter(|key| header.kid.is_none() || key.common.key_id == header.kid)
            .filter(|key| matches!(key.common.public_key_use, None | Some(PublicKeyUse::Signature)))
            .filter_map(|key| DecodingKey::from_jwk(&key).ok())
            .filter(|key| key.family() == header.alg.family())
            .collect()
    }
}
