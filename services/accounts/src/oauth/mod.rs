//! The authorization server through which a member connects an agent to `/mcp`: OAuth 2.1's code flow, with PKCE.
//!
//! Nothing is stored until a member agrees. From then on a *connection* is a few credentials under the
//! member's id, so whatever ends the member's access, or changes their role, ends those too.

mod client;
pub mod connections;
mod issuer;
mod refusal;
mod request;
mod scopes;
pub mod tokens;

pub use self::{
    client::Client,
    issuer::Issuer,
    refusal::Refusal,
    request::{Consent, Request},
    scopes::{SCOPES, scope_of},
};
