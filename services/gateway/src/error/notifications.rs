//! Gives each refusal about webhooks and mail its code.

use agentic_html_notifications::Error;
use agentic_html_proto::v1::ErrorCode as Code;

use super::CallError;

impl From<Error> for CallError {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        match error {
            Error::NoSuchWebhook(_) => Self::new(Code::WebhookNotFound, message),
            Error::NoSuchDelivery(_) => Self::new(Code::DeliveryNotFound, message),
            Error::TooManyInvitations => Self::new(Code::RateLimited, message)
                .with(|details| details.limit = Some("invitations".into())),
            Error::NotSent => Self::new(Code::Unavailable, message),
            Error::Account(error) => error.into(),
        }
    }
}
