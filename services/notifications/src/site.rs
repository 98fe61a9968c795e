//! The addresses that messages lead to.

use agentic_html_model::SessionId;

/// The server's public origin.
#[derive(Clone)]
pub(crate) struct Site(pub(crate) String);

impl Site {
    /// Without a token it admits nobody by itself: a member signs in.
    pub(crate) fn review(&self, session: SessionId, token: Option<&str>) -> String {
        format!("{}/s/{session}/{}", self.0, token.map(|token| format!("?token={token}")).unwrap_or_default())
    }

    pub(crate) fn subscribe(&self, token: &str) -> String {
        format!("{}/mail/{token}/subscribe", self.0)
    }

    pub(crate) fn unsubscribe(&self, token: &str) -> String {
        format!("{}/mail/{token}/unsubscribe", self.0)
    }

    pub(crate) fn host(&self) -> String {
        let url = url::Url::parse(&self.0).ok();
        url.as_ref().and_then(|url| url.host_str()).unwrap_or("localhost").into()
    }
}
