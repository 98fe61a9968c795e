use agentic_html_store::StoreError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused. Each message says what to do next.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("There is no webhook `{0:.80}`. list_webhooks lists them.")]
    NoSuchWebhook(String),
    #[error("The webhook's log has no delivery `{0:.80}`. list_deliveries lists them.")]
    NoSuchDelivery(String),
    #[error(
        "Too many addresses have been asked to confirm today. Use the mail that was sent, or try tomorrow."
    )]
    TooManyInvitations,
    #[error("The mail could not be sent. Check the address, or try again later.")]
    NotSent,
    #[error(transparent)]
    Account(#[from] agentic_html_accounts::Error),
}

impl Error {
    pub(crate) fn invalid(parameter: &'static str, fault: impl Into<String>) -> Self {
        agentic_html_accounts::Error::Invalid { parameter, fault: fault.into() }.into()
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        Self::Account(error.into())
    }
}
