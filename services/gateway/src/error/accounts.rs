//! Gives each refusal about an account its code and details.

use agentic_html_accounts::{Error, Rate, oauth::Refusal};
use agentic_html_proto::v1::ErrorCode as Code;

use super::CallError;

impl From<Error> for CallError {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        let coded = |code| Self::new(code, &message);
        match error {
            Error::UnknownKey => coded(Code::Unauthenticated),
            Error::NoSuchKey(_) => coded(Code::ApiKeyNotFound),
            Error::NoSuchLink(_) => coded(Code::ShareLinkNotFound),
            Error::NoSuchMember(_) => coded(Code::MemberNotFound),
            Error::Invalid { parameter, fault } => Self::invalid(parameter, fault),
            Error::TooMany { limit, .. } => Self::limit(limit, message),
            Error::OverRate { rate, wait_s, .. } => {
                let code = if rate == Rate::Renders { Code::QuotaExceeded } else { Code::RateLimited };
                coded(code).with(|details| {
                    (details.limit, details.retry_after_s) = (Some(rate.to_string()), Some(wait_s));
                })
            }
            Error::TooManyStreams(_) => {
                coded(Code::QuotaExceeded).with(|details| details.limit = Some("open_streams".into()))
            }
            Error::Session(error) => error.into(),
            Error::Store(error) => error.into(),
        }
    }
}

impl From<Refusal> for CallError {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::Protocol { description, .. } => Self::new(Code::InvalidParams, description),
            Refusal::Store(error) => error.into(),
        }
    }
}
