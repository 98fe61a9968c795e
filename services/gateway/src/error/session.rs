//! Gives each refusal from below its code and details.

use agentic_html_browser::RenderError;
use agentic_html_engine::{ParseError, ResolveError};
use agentic_html_model::Verdict;
use agentic_html_proto::v1::{self, ErrorCode as Code};
use agentic_html_session::{Error, FailedPatch, FileError, Kind};
use agentic_html_store::StoreError;

use super::CallError;
use crate::present;

impl From<Error> for CallError {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        let coded = |code| Self::new(code, &message);
        let names_a_path = matches!(error, Error::File(_));
        let refusal = match error {
            Error::NotFound { kind, .. } => coded(match kind {
                Kind::Session => Code::PreviewSessionNotFound,
                Kind::Version => Code::VersionNotFound,
                Kind::Note => Code::AnnotationNotFound,
                Kind::Run => Code::RunNotFound,
                Kind::Image => Code::ImageNotFound,
            }),
            Error::Invalid { parameter, fault } => Self::invalid(&parameter, fault),
            Error::Limit { limit, .. } => Self::limit(limit.name, message),
            Error::Stale { latest } => coded(Code::BaseVersionStale)
                .with(|details| details.latest_version_id = Some(latest.to_string())),
            Error::Locked { run, .. } => {
                coded(Code::BranchReleasing).with(|details| details.active_run_id = Some(run.to_string()))
            }
            Error::RunFinished(_) => coded(Code::RunAlreadyFinished),
            Error::Sealed(_) => coded(Code::AnnotationVersionSealed),
            Error::NothingSaid(parameter) => coded(Code::AnnotationEmpty).about(parameter),
            Error::NoPatches | Error::NothingChanged { .. } => coded(Code::PatchEmpty),
            Error::NoFile(_) => coded(Code::InvalidParams).about("path".into()),
            Error::Page(ParseError::Empty) => coded(Code::VersionHtmlEmpty),
            Error::Page(ParseError::TooLarge { .. }) => Self::limit("page_bytes", message),
            Error::Page(cause) => Self::unopenable(&cause, message),
            Error::Anchor { parameter, cause } => Self::unresolved(cause, message).about(parameter),
            Error::Quote { parameter, .. } => coded(Code::AnchorQuoteMismatch).about(parameter),
            Error::PatchesFailed(failures) => coded(Code::PatchAllFailed).with_failures(failures),
            Error::GateFailed { gate, failures } => coded(Code::PatchGateFailed)
                .with(|details| details.gate = Some(present::gate(gate)))
                .with_failures(failures),
            Error::Render(RenderError::NotShown | RenderError::Gone | RenderError::Page(_)) => {
                coded(Code::RenderFailed)
            }
            Error::Render(RenderError::NoSuchProperty(name)) => Self::invalid(
                "properties",
                format!("has {}, which is no CSS property", agentic_html_catalog::quoted(&name)),
            ),
            Error::Render(_) => coded(Code::Unavailable),
            Error::Unverified(verification) => coded(match verification.verdict {
                Verdict::Unavailable => Code::Unavailable,
                _ => Code::PatchVerificationFailed,
            })
            .with(|details| details.verification = Some(present::verification(*verification))),
            Error::File(FileError::Unusable(_, cause)) => Self::unopenable(&cause, message),
            Error::File(FileError::Missing(_)) => coded(Code::PreviewFileNotFound),
            Error::File(FileError::NotHtml(_) | FileError::NoPages(_)) => coded(Code::PreviewInvalidFormat),
            Error::File(FileError::OutsideProject(_)) => coded(Code::Forbidden),
            Error::File(FileError::ReadOnly(_) | FileError::Io(..)) => coded(Code::FileNotAccessible),
            Error::File(FileError::DiskFull(_)) => coded(Code::StorageFull),
            Error::Busy | Error::Elsewhere(_) | Error::File(FileError::BeingWritten(_)) => {
                coded(Code::Unavailable)
            }
            Error::AppIsDown(_) => coded(Code::Unavailable),
            Error::OwnerOnly => coded(Code::Forbidden),
            Error::NotAPage(_) | Error::NotASketch(_) | Error::IsAnApp => coded(Code::WrongDocumentKind),
            Error::Napkin(agentic_html_sketch::FileError::TooLarge) => Self::limit("napkin_bytes", message),
            Error::Napkin(_) => coded(Code::SketchInvalidFile),
            Error::Crashed => coded(Code::InternalError),
            Error::Store(error) => error.into(),
        };
        Self { names_a_path, ..refusal }
    }
}

impl From<StoreError> for CallError {
    fn from(error: StoreError) -> Self {
        let (code, remedy) = match error {
            StoreError::Full => (Code::StorageFull, "Nothing was changed. Free some space and call again."),
            StoreError::Fenced
            | StoreError::FileTaken
            | StoreError::DuplicateReceipt
            | StoreError::KeyChanged => (Code::Unavailable, "Nothing was changed. Call again."),
            StoreError::NoTenant => {
                return Self::new(Code::TenantNotFound, "There is no such tenant. list_tenants lists them.");
            }
            StoreError::NoSession => {
                return Self::new(
                    Code::PreviewSessionNotFound,
                    "There is no such session. list_sessions lists them.",
                );
            }
            StoreError::Revoked => {
                return Self::new(
                    Code::Unauthenticated,
                    "The key, link or sign-in was revoked. Use another, or sign in again.",
                );
            }
            StoreError::LastAdmin => {
                let message = "That would leave the team with no admin. First make another that lasts as long, or rotate the key.";
                return Self::new(Code::InvalidParams, message);
            }
            StoreError::CursorExpired(seq) => {
                let message = format!(
                    "The events up to {seq} have expired. Read the present state, and go on with `after_seq` {seq}."
                );
                return Self::new(Code::CursorExpired, message);
            }
            StoreError::Quota(name) => {
                let full = match name {
                    "sessions" => "Your team has as many reviews as its quota allows.",
                    _ => "Your team's storage is full.",
                };
                let message = format!(
                    "{full} An admin can delete old reviews, or ask whoever runs this server for more room."
                );
                return Self::new(Code::QuotaExceeded, message)
                    .with(|details| details.limit = Some(name.into()));
            }
            StoreError::Backend(_) | StoreError::Bucket(_) | StoreError::Coordination(_) => {
                (Code::Unavailable, "Call again with the same `idempotency_key`.")
            }
            StoreError::SchemaTooNew { .. } => (Code::InternalError, "Upgrade agentic-html."),
            StoreError::Corrupt(_) => (Code::InternalError, "Run `agentic-html doctor`."),
        };
        tracing::warn!(%error, "the store refused");
        Self::new(code, format!("Storage failed: {error}. {remedy}"))
    }
}

impl CallError {
    /// A refusal to open a session, where a bad page has other codes than in an edit.
    pub(crate) fn of_opening(error: Error) -> Self {
        match &error {
            Error::Page(cause) => Self::unopenable(cause, error.to_string()),
            _ => error.into(),
        }
    }

    fn unopenable(cause: &ParseError, message: String) -> Self {
        match cause {
            ParseError::Empty | ParseError::Binary => Self::new(Code::PreviewInvalidFormat, message),
            ParseError::TooLarge { .. } => {
                Self::limit("page_bytes", message).recode(Code::PreviewFileTooLarge)
            }
            ParseError::TooDeep { .. } => Self::limit("depth", message),
            ParseError::TooManyNodes { .. } => Self::limit("nodes", message),
        }
    }

    fn unresolved(cause: ResolveError, message: String) -> Self {
        let (code, total, candidates) = match cause {
            ResolveError::Invalid { .. } => (Code::AnchorNotFound, None, Vec::new()),
            ResolveError::NotFound { candidates, .. } => (Code::AnchorNotFound, None, candidates),
            ResolveError::Ambiguous { total, candidates } => (Code::AnchorAmbiguous, Some(total), candidates),
        };
        Self::new(code, message).with(|details| {
            (details.total, details.candidates) = (total.map(present::count), candidates);
        })
    }

    fn about(self, parameter: String) -> Self {
        self.with(|details| details.parameter = Some(parameter))
    }

    fn with_failures(self, failures: Vec<FailedPatch>) -> Self {
        self.with(|details: &mut v1::ErrorDetails| {
            details.total = (!failures.is_empty()).then(|| present::count(failures.len()));
            details.failed_patches = failures.into_iter().map(present::failed_patch).collect();
        })
    }
}
