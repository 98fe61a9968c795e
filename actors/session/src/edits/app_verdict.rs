//! The verdict on a patch to a running app, which comes after its version and not before.

use agentic_html_model::{DevServer, Id, NoteNo, Verdict, Verification, VersionNo};

use super::{
    batch::Batch,
    report::Report,
    resolving::{resolve, unless_failed},
    route::Routed,
};
use crate::{
    Error, Made, Result, Session, app,
    state::State,
    verify::{self, VerifyOptions},
};

/// A running app shows an edit only once it is on disk, so its pages are captured as they are beforehand.
pub(super) async fn ready_app(
    session: &Session,
    state: &State,
    server: &DevServer,
    batch: &Batch,
    routed: &Routed,
) -> Result<()> {
    let options = [("fork", batch.fork), ("require_verified", batch.require_verified)];
    if let Some((option, _)) = options.into_iter().find(|(_, is_set)| *is_set) {
        let fault = "cannot work on a running app, which shows an edit only once it is applied. Use `verify`, and revert_annotation if that fails";
        return Err(Error::invalid(option, fault));
    }
    if batch.verify.is_some() {
        let notes: Vec<_> = batch.patches.iter().filter_map(|patch| patch.note_in(state)).collect();
        for route in verify::routes(state, server, &notes, &named_routes(batch)) {
            app::prepare_verdicts(session, routed.base.clone(), route).await;
        }
    }
    Ok(())
}

pub(super) fn named_routes(batch: &Batch) -> Vec<String> {
    batch.patches.iter().filter_map(|patch| patch.path.clone()).filter(|path| path.starts_with('/')).collect()
}

/// The version stands whatever happens here.
pub(super) async fn verify_applied(
    session: &Session,
    base: Id<VersionNo>,
    mut made: Made<Report>,
    options: VerifyOptions,
    notes: Vec<NoteNo>,
) -> Result<Made<Report>> {
    let verification = verify::versions(session, session.renderer(), [base, made.version], options).await;
    made.report.verification = verification
        .unwrap_or_else(|error| Verification::new(Verdict::Unavailable, format!("Not verified. {error}")));
    let notes = unless_failed(&mut made.report, notes);
    if !notes.is_empty() {
        let resolving = session.decide(move |turn| {
            resolve(turn, &notes);
            Ok(())
        });
        made.report
            .warnings
            .extend(resolving.await.err().map(|error| format!("No note was resolved. {error}")));
    }
    Ok(made)
}
