use std::fmt;

use agentic_html_store::StoreError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused. Each message says what to do next.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "The key or token is unknown, expired or revoked. If you were connected by signing in, call again, which \
         renews it. Otherwise use another key, which an admin makes with `admin key create`."
    )]
    UnknownKey,
    #[error("There is no key `{0:.80}`. list_api_keys lists them.")]
    NoSuchKey(String),
    #[error("There is no link `{0:.80}`. list_share_links lists them.")]
    NoSuchLink(String),
    #[error("There is no member `{0:.80}`. list_members lists them.")]
    NoSuchMember(String),
    #[error("`{parameter}` {fault}.")]
    Invalid { parameter: &'static str, fault: String },
    #[error("A team can have at most {most} {}. Remove one first.", .limit.replace("api_", "API ").replace('_', " "))]
    TooMany { limit: &'static str, most: usize },
    #[error("Your team has used up its quota of {limit} {}. Try again in {}.", .rate.unit(), in_words(*.wait_s))]
    OverRate { rate: Rate, limit: u64, wait_s: u32 },
    #[error(
        "Your team has used up its quota of {0} open reviews and streams. Close one, or poll get_activity."
    )]
    TooManyStreams(u64),
    #[error(transparent)]
    Session(#[from] agentic_html_session::Error),
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl Error {
    pub(crate) fn invalid(parameter: &'static str, fault: impl Into<String>) -> Self {
        Self::Invalid { parameter, fault: fault.into() }
    }
}

fn in_words(seconds: u32) -> String {
    match seconds {
        0..=1 => "a second".into(),
        2..=90 => format!("{seconds} seconds"),
        _ => format!("{} minutes", seconds.div_ceil(60)),
    }
}

/// Something that a tenant may do only so often.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rate {
    Calls,
    /// An admin's calls about the account. They count apart, so that whoever uses up the others can be revoked.
    AccountCalls,
    /// They count as `Calls` too, but may use only half, so that no link can stop the team's own work.
    GuestCalls,
    Renders,
    Relays,
}

impl Rate {
    pub(crate) fn meter(self) -> &'static str {
        if self == Self::AccountCalls { "account_calls_per_minute" } else { self.name() }
    }

    fn unit(self) -> &'static str {
        match self {
            Self::Calls | Self::AccountCalls => "requests a minute",
            Self::GuestCalls => "requests a minute from guests",
            Self::Renders => "pictures and checks an hour",
            Self::Relays => "relayed sketches an hour",
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Calls | Self::AccountCalls => "calls_per_minute",
            Self::GuestCalls => "guest_calls_per_minute",
            Self::Renders => "renders_per_hour",
            Self::Relays => "relays_per_hour",
        }
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
