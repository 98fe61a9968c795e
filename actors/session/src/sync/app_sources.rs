//! A running app's versions hold all of the project's text files, so any save among them is a version.

use std::{
    collections::{BTreeMap, HashMap},
    mem,
    sync::Arc,
    time::Duration,
};

use agentic_html_files::{Scan, SourceList, read_sources};
use agentic_html_model::{FileMap, Origin, SessionRecord, Slot, VersionNo};

use super::author::outside_author;
use crate::{
    Result, Session,
    chain::{self, Change, Draft, Prepared, Text},
    cores::blocking,
    session::ChainLock,
    state::{State, Turn},
};

/// An editor may empty or remove a file before it writes it.
const PAUSE: Duration = Duration::from_millis(60);
const MOST_PAUSES: usize = 10;

/// How the project's text files differ from `known`.
pub(crate) async fn changed_sources(
    session: &Session,
    record: &SessionRecord,
    mut known: FileMap,
) -> Result<BTreeMap<String, Change>> {
    let site = session.site(record);
    let mut stamps = session.disk().memory(&session.key, |memory| mem::take(&mut memory.source_stamps));
    let read = move || {
        known.set(&site.entry, Slot::Absent);
        let mut new = HashMap::<_, Arc<[u8]>>::new();
        let now = read_sources(&SourceList::of(&site), &known, &mut stamps, &mut |hash, bytes| {
            new.insert(hash, bytes);
        });
        let change = |path: &str| match now.get(path).and_then(|file| Some((file, new.get(&file.digest())?)))
        {
            Some((file, bytes)) => {
                Change::Read(Text { file: file.clone(), bytes: bytes.clone(), parsed: None, edit: None })
            }
            None => Change::Listed(Slot::Absent),
        };
        let paths = known.differences(&now).into_iter().filter(|path| *path != site.entry && !is_log(path));
        (paths.map(|path| (path.clone(), change(&path))).collect(), stamps)
    };
    let (changes, stamps) = blocking(read).await?;
    session.disk().memory(&session.key, |memory| memory.source_stamps = stamps);
    Ok(changes)
}

/// A dev server writes to it at each request, even ours.
fn is_log(path: &str) -> bool {
    path.ends_with(".log") || path.ends_with("nohup.out")
}

/// Commits a new head if a file has changed. `lost` is a head whose change never reached the disk.
pub(super) async fn import(
    session: &Session,
    lock: &ChainLock,
    state: &State,
    lost: Option<VersionNo>,
    is_quiet: bool,
) -> Result<Scan> {
    let head = session.head(state).await?;
    let look = || changed_sources(session, &state.record, head.files.clone());
    let digests = |changes: &BTreeMap<_, Change>| changes.values().map(Change::digest).collect::<Vec<_>>();
    let mut changes = look().await?;
    for _ in 0..MOST_PAUSES {
        if changes.is_empty() {
            break;
        }
        tokio::time::sleep(PAUSE).await;
        let earlier = mem::replace(&mut changes, look().await?);
        if digests(&earlier) == digests(&changes) {
            break;
        }
    }
    let (author, takes_back) = (Some(outside_author()), Vec::from_iter(lost));
    let draft = Draft { changes, author, takes_back, ..Draft::new(head, Origin::OutsideEdit) };
    let mut scan = Scan::default();
    let paths = draft.parent.files.paths().chain(draft.changes.keys().map(String::as_str));
    scan.looked_at = paths.map(|path| session.disk().project.join(path)).collect();

    if state.record.review.is_some() && !draft.changes.is_empty() {
        session.disk().watcher.watch_also(&session.key, scan.looked_at.clone());
    }

    let give_up_writes = |turn: &mut Turn| {
        if let Some(file) = &mut turn.state.record.file {
            (file.pending_write, file.unwritten) = Default::default();
        }
        Ok(())
    };
    if !draft.changes.is_empty() {
        let also = move |turn: &mut Turn, prepared: &mut Prepared| {
            prepared.notes.is_quiet = is_quiet;
            give_up_writes(turn)
        };
        chain::append(session, lock, state, draft, also).await?;
    } else if lost.is_some() {
        session.decide(give_up_writes).await?;
    }
    Ok(scan)
}
