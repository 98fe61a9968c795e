mod failed_patch;
mod limit;

use std::fmt;

use agentic_html_browser::RenderError;
use agentic_html_engine::{Gate, ParseError, QuoteMismatch, ResolveError};
use agentic_html_files::FileError;
use agentic_html_model::{Hash, Id, NoteNo, RunNo, SessionId, Verification, VersionNo};
use agentic_html_store::{Peer, StoreError};

pub use self::{failed_patch::FailedPatch, limit::Limit};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call was refused. Each message says what to do next.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("There is no {kind} `{id}`. {}", kind.where_to_look())]
    NotFound { kind: Kind, id: String },
    #[error("`{parameter}` {fault}.")]
    Invalid { parameter: String, fault: String },
    #[error("The limit `{}` is {} {}, and this call needs {count}.", limit.name, limit.most, limit.of_what)]
    Limit { limit: Limit, count: usize },
    #[error("The page has changed. Read {latest} and work from that version.")]
    Stale { latest: Id<VersionNo> },
    #[error("Run {run} holds this session's lock. {remedy}")]
    Locked { run: Id<RunNo>, remedy: &'static str },
    #[error("Run {0} is over. Read it with get_run, and start another to go on.")]
    RunFinished(Id<RunNo>),
    #[error("Note {0} was sent and can no longer be edited. Reply to it instead.")]
    Sealed(Id<NoteNo>),
    #[error("`{0}` is empty. Say what should change.")]
    NothingSaid(String),
    #[error("`patches` is empty. Give at least one.")]
    NoPatches,
    #[error(
        "No file{} has changed since those notes were sent, or since the last edit that was recorded. Make the edit first.",
        if *is_narrowed { " in `paths`" } else { "" }
    )]
    NothingChanged { is_narrowed: bool },
    #[error("This version has no file `{0}`. list_files has the paths.")]
    NoFile(String),
    #[error("The page cannot be used: {0}.")]
    Page(#[from] ParseError),
    #[error("`{parameter}`: {cause}")]
    Anchor { parameter: String, cause: ResolveError },
    #[error("`{parameter}`: {cause}")]
    Quote { parameter: String, cause: QuoteMismatch },
    #[error("Nothing was changed. {}", first_failure(.0))]
    PatchesFailed(Vec<FailedPatch>),
    #[error("The gate refused the edit, and nothing was changed. {}", first_refusal(gate))]
    GateFailed { gate: Gate, failures: Vec<FailedPatch> },
    #[error("No version was made, because `require_verified` is set. {}", .0.summary)]
    Unverified(Box<Verification>),
    #[error("There is no picture: {0}.")]
    Render(#[from] RenderError),
    #[error(transparent)]
    File(#[from] FileError),
    #[error(
        "{0} is a sketch, and this command is for pages. Read it with napkin_describe, or use make_page."
    )]
    NotAPage(SessionId),
    #[error("{0} is a page, and this command is for sketches. create_sketch starts one.")]
    NotASketch(SessionId),
    #[error(
        "This session is of a running app, whose pages are no files. Use apply_patch for wording, or edit the source and call record_edit."
    )]
    IsAnApp,
    #[error("Nothing answers at {0}. Start the app's dev server, and check its port.")]
    AppIsDown(String),
    #[error("A share link does not reach a running app's source. Leave a note instead.")]
    OwnerOnly,
    #[error("The sketch file cannot be opened: {0}. Nothing was changed.")]
    Napkin(#[from] agentic_html_sketch::FileError),
    #[error("The server is too busy for this call. Try again in a moment.")]
    Busy,
    #[error("The session has moved to another node. Call again.")]
    Elsewhere(Peer),
    #[error("The call hit a fault in the server, which has recovered. Its log has the cause.")]
    Crashed,
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl Error {
    pub(crate) fn no_file(path: &str) -> Self {
        Self::NoFile(path.chars().take(1024).collect())
    }

    pub(crate) fn invalid(parameter: impl Into<String>, fault: impl Into<String>) -> Self {
        Self::Invalid { parameter: parameter.into(), fault: fault.into() }
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Store(error.into())
    }
}

fn first_failure(failures: &[FailedPatch]) -> String {
    failures.first().map(|first| format!("patches[{}]: {}", first.index, first.reason)).unwrap_or_default()
}

fn first_refusal(gate: &Gate) -> String {
    let first = gate.checks.iter().find(|check| !check.ok);
    first.map(|check| format!("{}: {}", check.code.as_str(), check.message)).unwrap_or_default()
}

/// What an id names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Session,
    Version,
    Note,
    Run,
    Image,
}

impl Kind {
    fn where_to_look(self) -> &'static str {
        match self {
            Self::Session => "list_sessions lists them, and preview_html opens one.",
            Self::Version => "get_branch gives a session's latest, and get_version_history the others.",
            Self::Note => "get_annotations lists them.",
            Self::Run => "start_run begins one.",
            Self::Image => "Take the id from a reply that names an image.",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Session => "session",
            Self::Version => "version",
            Self::Note => "note",
            Self::Run => "run",
            Self::Image => "image",
        })
    }
}

/// An id that a call can be routed by.
pub trait Address: Copy + fmt::Display + std::str::FromStr + Send + 'static {
    const KIND: Kind;

    fn session(self) -> SessionId;

    fn kind(self) -> Kind {
        Self::KIND
    }

    fn not_found(self) -> Error {
        Error::NotFound { kind: Self::KIND, id: self.to_string() }
    }
}

impl Address for SessionId {
    const KIND: Kind = Kind::Session;

    fn session(self) -> SessionId {
        self
    }
}

macro_rules! addresses {
    ($($part:ty => $kind:ident),*) => {$(
        impl Address for Id<$part> {
            const KIND: Kind = Kind::$kind;

            fn session(self) -> SessionId {
                self.session
            }
        }
    )*};
}

addresses!(VersionNo => Version, NoteNo => Note, RunNo => Run, Hash => Image);
