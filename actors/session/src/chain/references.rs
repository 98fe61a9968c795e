//! Takes the local files that a page uses into its version.

use agentic_html_files::{Scan, Scanner, Site};
use agentic_html_model::{FileMap, SessionRecord, SourceFile};
use agentic_html_store::{BlobUse, Write};

use super::{Change, Draft};
use crate::{Error, Result, Session, Snapshot, disk::read_into_store};

/// What `run` finds that `known` lacks, with its blobs staged.
pub(crate) async fn scan(
    session: &Session,
    file: &SourceFile,
    known: FileMap,
    run: impl FnOnce(Scanner) -> Scan + Send + 'static,
) -> Result<(Scan, Vec<Write>)> {
    let (site, file, limits) =
        (Site::of(&session.disk().project, file), file.clone(), session.limits().of_files());
    read_into_store(&session.contents().store, &session.key.tenant, BlobUse::Asset, move |keep| {
        run(Scanner { site: &site, file: &file, limits, known: &known, keep })
    })
    .await
}

/// Adds what the draft's new bytes refer to. The parent's files stay as they were, so that only the edit differs.
pub(crate) async fn add_references(
    session: &Session,
    record: &SessionRecord,
    draft: &mut Draft,
) -> Result<()> {
    // A running app's versions hold every source already.
    let Some(file) = record.file.as_ref().filter(|file| file.dev_server.is_none()) else { return Ok(()) };
    let texts =
        draft.changes.iter().filter_map(|(path, change)| Some((path.clone(), change.text()?.clone())));
    let texts: Vec<_> = texts.collect();
    let additions = move |scanner: Scanner| {
        let urls: Vec<_> = texts.iter().flat_map(|(path, text)| text.urls(scanner.site, path)).collect();
        scanner.additions(&urls, &[])
    };
    let (scan, blobs) = scan(session, file, draft.files(), additions).await?;
    if file.watch && record.review.is_some() {
        session.disk().watcher.watch_also(&session.key, scan.looked_at);
    }
    for (path, found) in scan.found {
        // One that the draft deletes is still on disk.
        if !draft.changes.get(&path).is_some_and(Change::is_for_disk) {
            draft.changes.insert(path, found.into());
        }
    }
    draft.blobs.extend(blobs);
    Ok(())
}

/// Refuses a guest a draft that takes a file from disk, unless one of the `earlier` versions had just those bytes.
///
/// Such a file has left the review and changed since. It would be overwritten, or be there for every guest to read.
pub(crate) fn check_guest_may_bring_back(
    session: &Session,
    record: &SessionRecord,
    draft: &Draft,
    earlier: &[&Snapshot],
    parameter: &str,
) -> Result<()> {
    let is_unseen = |(path, change): (&str, &Change)| {
        let was_seen = earlier.iter().any(|earlier| earlier.files.digest(path) == change.digest());
        !change.is_for_disk() && change.file().is_some() && !was_seen && !record.runtime_files.contains(path)
    };
    if session.call.is_guest && draft.differences().any(is_unseen) {
        let fault = "would bring back a file that has changed since it left this review. Ask the page's owner to do it";
        return Err(Error::invalid(parameter, fault));
    }
    Ok(())
}
