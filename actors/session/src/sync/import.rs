//! Makes what the disk holds the head.

use std::{mem, sync::Arc, time::Duration};

use agentic_html_engine::Document;
use agentic_html_files::{DiskFile, FileError, FileKind, Scan, Scanner, base_url_of, urls_in_page};
use agentic_html_model::{Hash, Mark, Origin, Slot, SourceFile, VersionNo};
use agentic_html_store::Write;

use super::{app_sources, author::outside_author};
use crate::{
    Error, Result, Session, Snapshot,
    chain::{self, Change, Draft, Prepared, Text},
    cores::in_place,
    session::ChainLock,
    state::{State, Turn},
};

/// A build writes its files one after another, and is to be one version.
const PAUSE: Duration = Duration::from_millis(60);
const MOST_PAUSES: usize = 15;

/// `None` if the page holds the bytes with the `known` hash.
pub(crate) async fn read_entry(
    session: &Session,
    path: &str,
    known: Option<Hash>,
) -> Result<Option<Arc<Document>>> {
    let disk = DiskFile::new(&session.disk().project, path);
    let (unchanged, limit) = (disk.clone(), session.limits().page_bytes);
    if let Some(known) = known
        && in_place(move || unchanged.holds(known, limit)).await?
    {
        return Ok(None);
    }
    let bytes = disk.read_settled(known, limit).await?;
    if Some(Hash::of(&bytes)) == known {
        return Ok(None);
    }
    match session.contents().parse(bytes.into()).await {
        Err(Error::Page(cause)) => Err(FileError::Unusable(disk.path().into(), cause).into()),
        page => page.map(Some),
    }
}

#[derive(Default)]
pub(crate) struct Import {
    /// What the entry holds, if not what it held when it was last read or written.
    pub(crate) saved: Option<Arc<Document>>,
    /// The head's changes that are not on disk are given up.
    pub(crate) drops_unwritten: bool,
    /// A head whose change never reached the disk.
    pub(crate) lost: Option<VersionNo>,
    /// The next version brings that change back.
    pub(crate) is_quiet: bool,
}

/// Commits a new head if a file has changed. The scan that it returns keeps the files that were not taken in.
pub(crate) async fn import(
    session: &Session,
    lock: &ChainLock,
    state: &State,
    import: Import,
) -> Result<Scan> {
    let Import { saved, drops_unwritten, lost, is_quiet } = import;
    let Some(mut file) = state.record.file.clone() else { return Ok(Scan::default()) };
    if file.dev_server.is_some() {
        return app_sources::import(session, lock, state, lost, is_quiet).await;
    }
    if drops_unwritten {
        (file.pending_write, file.unwritten) = Default::default();
    }
    let head = session.head(state).await?;
    let page = match &saved {
        Some(saved) => saved.clone(),
        None => session.document(&head, &head.entry).await?,
    };
    let entry = page.clone();
    file.base_url = session.cores().run_in_place(page.bytes().len(), move || base_url_of(&entry)).await?;
    let (mut scan, blobs) = scan_until_still(session, state, &file, &head, page).await?;
    if scan.unsettled.is_some() {
        session.disk().watcher.retry(&session.key);
        if saved.is_none() && !drops_unwritten {
            return Ok(scan);
        }
    }

    let mut draft = Draft {
        blobs,
        author: Some(outside_author()),
        takes_back: Vec::from_iter(lost),
        ..Draft::new(head, Origin::Assets)
    };
    if let Some(saved) = saved {
        let text = session.cores().run_over(saved.bytes().len(), || Text::of_page(saved)).await?;
        file.disk_hash = text.file.digest();
        draft.changes.insert(draft.parent.entry.clone(), Change::Read(text));
    }
    draft.changes.extend(mem::take(&mut scan.found).into_iter().map(|(path, found)| (path, found.into())));
    draft.changes.extend(scan.gone.drain(..).map(|path| (path, Change::Listed(Slot::Absent))));
    (file.unwritten, file.large_files) = (mem::take(&mut scan.unwritten), mem::take(&mut scan.large_files));

    let (has_changes, is_known) =
        (draft.differences().next().is_some(), state.record.file.as_ref() == Some(&file));
    // What only the head's unwritten edits refer to would look unused.
    let may_drop = file.unwritten.is_empty();
    let remember = move |turn: &mut Turn| {
        if let Some(known) = &mut turn.state.record.file {
            (known.disk_hash, known.pending_write) = (file.disk_hash, file.pending_write);
            (known.unwritten, known.large_files) = (file.unwritten, file.large_files);
            known.base_url = file.base_url;
        }
        Ok(())
    };
    if has_changes {
        if draft.differences().any(|(path, _)| draft.parent.kind_of(path) == FileKind::Page) {
            draft.origin = Origin::OutsideEdit;
        }
        // Merely dropping a file is not worth a version, which would make the agent's next patch stale.
        draft.changes.extend(
            scan.unused.drain(..).filter(|_| may_drop).map(|path| (path, Change::Listed(Slot::Absent))),
        );
        let also = move |turn: &mut Turn, prepared: &mut Prepared| {
            prepared.notes.is_quiet = is_quiet;
            remember(turn)
        };
        chain::append(session, lock, state, draft, also).await?;
    } else if !is_known {
        session.decide(remember).await?;
    }
    Ok(scan)
}

async fn scan_until_still(
    session: &Session,
    state: &State,
    file: &SourceFile,
    head: &Snapshot,
    page: Arc<Document>,
) -> Result<(Scan, Vec<Write>)> {
    let joined = session.contents().joined(&session.key, &state.record).await?;
    let asked_for = joined.iter().filter(|joined| joined.was_asked_for).map(|joined| joined.path.as_str());
    let added = head.files.iter().filter(|(_, file)| file.mark == Some(Mark::Added)).map(|(path, _)| path);
    let paths: Arc<[String]> =
        asked_for.chain(added).chain(file.unwritten.keys().map(String::as_str)).map(Into::into).collect();
    let mut pauses = 0;
    loop {
        let stamps = session.disk().memory(&session.key, |memory| mem::take(&mut memory.stamps));
        let (page, paths) = (page.clone(), paths.clone());
        let everything = move |scanner: Scanner| {
            let urls = urls_in_page(&scanner.site.entry_url(), &page);
            scanner.everything(&urls, &paths, stamps)
        };
        let (mut scan, blobs) = chain::scan(session, file, head.files.clone(), everything).await?;
        session.disk().memory(&session.key, |memory| memory.stamps = mem::take(&mut scan.stamps));
        // A file that is gone may be one that an editor is about to rename into place.
        let is_moving = scan.is_fresh || (pauses == 0 && !scan.gone.is_empty());
        if !is_moving || pauses == MOST_PAUSES {
            return Ok((scan, blobs));
        }
        pauses += 1;
        tokio::time::sleep(PAUSE).await;
    }
}
