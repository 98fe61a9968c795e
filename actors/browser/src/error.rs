use agentic_html_model::{Verdict, Verification};

use crate::user::UNPRIVILEGED_ID;

/// Why there is no render. Each message says what to do about it.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum RenderError {
    #[error("{0}; install Chromium or Chrome, or name its executable with --chromium")]
    NoBrowser(String),
    #[error(
        "the browser's sandbox cannot start, since this container or system denies it user namespaces; \
         allow them, as deploy/seccomp.json does, or pass --browser-no-sandbox"
    )]
    NoSandbox,
    #[error(
        "{0}; install Chromium or Chrome, or name its executable with --chromium. For the sake of its sandbox, \
         root runs it as user {UNPRIVILEGED_ID}, who must be able to reach it and the temporary folder. \
         --browser-no-sandbox runs it as root"
    )]
    AsRoot(String),
    #[error("the renderer is busy, or its machine is overloaded; try again in a few seconds")]
    Busy,
    /// The browser is at fault, so another may do better.
    #[error("the browser failed ({0}); try again, and run `agentic-html doctor` if it keeps failing")]
    Browser(String),
    /// The page is at fault.
    #[error("{0}")]
    Page(String),
    #[error("nothing is shown there at this viewport; it may be hidden, or on another slide or tab")]
    NotShown,
    #[error(
        "the note's element is gone; ask for the version that the note was made on, or for the whole page"
    )]
    Gone,
    #[error("`{0:.80}` is not a CSS property that the browser knows; check its spelling")]
    NoSuchProperty(String),
}

impl RenderError {
    pub(crate) fn browser(cause: impl ToString) -> Self {
        Self::Browser(cause.to_string())
    }

    /// For callers, who may be guests. Why a browser did not start names paths on this machine.
    pub(crate) fn without_paths(self) -> Self {
        let vague = || "no browser could be started, and `agentic-html doctor` says why".to_owned();
        match self {
            Self::NoBrowser(_) => Self::NoBrowser(vague()),
            Self::AsRoot(_) => Self::AsRoot(vague()),
            other => other,
        }
    }

    /// Whether the same call may succeed a little later.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Busy | Self::Browser(_))
    }
}

impl<I> From<RenderError> for Verification<I> {
    fn from(error: RenderError) -> Self {
        let verdict =
            if matches!(error, RenderError::Page(_)) { Verdict::Inconclusive } else { Verdict::Unavailable };
        Self { retryable: error.is_transient(), ..Self::new(verdict, format!("Not verified: {error}.")) }
    }
}

pub(crate) type Result<T, E = RenderError> = std::result::Result<T, E>;
