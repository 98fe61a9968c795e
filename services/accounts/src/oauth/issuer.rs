use super::{Refusal, client::is_private};

/// The server's origin, and the one resource that its tokens are for.
pub struct Issuer(String);

impl Issuer {
    /// `None` where tokens would cross a network in the clear.
    pub fn at(origin: String) -> Option<Self> {
        origin.parse().is_ok_and(|url| is_private(&url)).then_some(Self(origin))
    }

    pub fn origin(&self) -> &str {
        &self.0
    }

    pub fn resource(&self) -> String {
        format!("{}/mcp", self.0)
    }

    /// Clients name it with or without its path and query. Those of MCP's first revisions name none.
    pub(super) fn check_resource(&self, named: Option<&str>) -> Result<(), Refusal> {
        let is_ours = |url: url::Url| {
            url.origin().ascii_serialization() == self.0
                && matches!(url.path(), "/" | "/mcp" | "/mcp/")
                && url.fragment().is_none()
        };
        match named.is_none_or(|named| named.parse().is_ok_and(is_ours)) {
            true => Ok(()),
            false => {
                Err(Refusal::new("invalid_target", format!("The resource must be {}.", self.resource())))
            }
        }
    }
}
