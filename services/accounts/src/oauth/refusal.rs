use agentic_html_store::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    /// With one of OAuth's error codes.
    #[error("{description}")]
    Protocol { code: &'static str, description: String },
    #[error(transparent)]
    Store(StoreError),
}

impl Refusal {
    /// The code for a tenant that is over its rate.
    pub const TOO_OFTEN: &str = "temporarily_unavailable";

    pub fn new(code: &'static str, description: impl Into<String>) -> Self {
        Self::Protocol { code, description: description.into() }
    }

    pub(super) fn invalid_grant() -> Self {
        Self::new("invalid_grant", "That is unknown, used, expired or revoked. Connect the agent again.")
    }
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Revoked | StoreError::NoTenant => Self::invalid_grant(),
            error => Self::Store(error),
        }
    }
}
