//! What a provider says of a person, in an ID token or in its userinfo.

use serde::Deserialize;
use serde_json::Value as Json;

#[derive(Deserialize)]
pub(super) struct Claims {
    pub(super) sub: String,
    pub(super) name: Option<String>,
    pub(super) email: Option<String>,
    pub(super) email_verified: Option<Json>,
    /// Entra's "e-mail domain owner verified", which it sends in the place of `email_verified`.
    pub(super) xms_edov: Option<Json>,
}

impl Claims {
    fn verdict(&self) -> Option<&Json> {
        self.email_verified.as_ref().or(self.xms_edov.as_ref())
    }

    /// Whether they give an address, and say if it is verified.
    pub(super) fn judges_address(&self) -> bool {
        self.email.is_some() && self.verdict().is_some()
    }

    pub(super) fn verified_address(&self) -> Option<String> {
        self.email.clone().filter(|_| self.verdict().is_some_and(is_true))
    }
}

/// Some providers send booleans as strings.
fn is_true(claim: &Json) -> bool {
    *claim == true || claim.as_str().is_some_and(|text| text.eq_ignore_ascii_case("true") || text == "1")
}
