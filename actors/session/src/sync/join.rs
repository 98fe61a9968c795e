//! Takes local pages and scripts into a session when somebody first asks for them.

use agentic_html_files::{FileKind, Scanner};
use agentic_html_model::{EventKind, JoinedFile, VersionNo};
use agentic_html_store::Write;

use crate::{
    Result, Session,
    chain::{self, Change},
    state::counted,
};

/// Takes in those of `paths` that exist and that the head lacks, with their assets. See [`JoinedFile`].
pub(crate) async fn join(session: &Session, paths: Vec<String>) -> Result<()> {
    let _lock = session.lock_chain().await?;
    let state = session.likely_state().await?;
    let (Some(file), head) = (&state.record.file, session.head(&state).await?) else { return Ok(()) };
    let is_new = |path: &String| FileKind::of(path).leads_on() && !head.files.contains(path);
    let paths: Vec<_> = paths.into_iter().filter(is_new).collect();
    let asked_for = paths.clone();
    let additions = move |scanner: Scanner| scanner.additions(&[], &asked_for);
    let (scan, mut writes) = chain::scan(session, file, head.files.clone(), additions).await?;
    let is_new_page = |path: &&String| FileKind::of(path) == FileKind::Page && scan.found.contains_key(*path);
    let count = paths.iter().filter(is_new_page).count();
    if paths.iter().all(|path| !scan.found.contains_key(path)) {
        return Ok(());
    }
    let found: Vec<_> = scan.found.into_iter().map(|(path, found)| (path, Change::from(found))).collect();
    let texts: Vec<_> = found.iter().filter_map(|(_, change)| change.text()).collect();
    writes.extend(chain::store_files(session, texts).await?);

    session
        .decide(move |turn| {
            turn.write_all(writes);
            for (path, file) in
                found.into_iter().filter_map(|(path, change)| Some((path, change.file()?.clone())))
            {
                let counts = &mut turn.state.record.counts;
                counts.joined += 1;
                let (number, until) = (counts.joined, VersionNo(counts.versions));
                turn.write(Write::Joined(JoinedFile {
                    number,
                    was_asked_for: paths.contains(&path),
                    path,
                    file,
                    until,
                }));
            }
            if count > 0 {
                let summary = format!("{} joined the review", counted(count, "page"));
                turn.log(EventKind::PagesJoined { count }, summary);
            }
            Ok(())
        })
        .await?;
    // That look starts watching them.
    session.disk().watcher.retry(&session.key);
    Ok(())
}
