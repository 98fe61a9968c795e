//! Local pages that a session does not hold. Guests see each page that joins, so a look takes none in.

use std::sync::Arc;

use agentic_html_engine::Document;
use agentic_html_files::read_source;

use crate::{Result, Session, Snapshot};

/// What any read from the disk counts for, so that a budget also bounds their number.
const LEAST_BYTES: u64 = 64 << 10;

/// The page as the version holds it, or else as the disk does, which is paid for from the bytes in `budget`.
///
/// `None` if it is no usable page of the site, or is too large for that.
pub async fn look_at(
    session: &Session,
    snapshot: &Snapshot,
    path: &str,
    budget: &mut u64,
) -> Result<Option<Arc<Document>>> {
    if snapshot.files.contains(path) || session.call.is_guest || *budget == 0 {
        return session.usable_document(snapshot, path).await;
    }
    let (site, limits) = (session.site(&session.record().await?), session.limits().of_page());
    let (path, most_bytes) = (path.to_owned(), u64::min(*budget, limits.max_bytes as u64));
    let read = move || {
        let bytes = site.url_of(&path).and_then(|_| read_source(&site, &path, most_bytes))?;
        Some((bytes.len() as u64, Document::parse(bytes.into(), limits).ok()))
    };
    let (size, page) = session.cores().run(read).await?.unwrap_or_default();
    *budget = budget.saturating_sub(size.max(LEAST_BYTES));
    Ok(page.map(Arc::new))
}

/// Those in and below the entry's folder, as the latest note found them. That spares a walk.
pub(super) fn around_entry(session: &Session, snapshot: &Snapshot, most: usize) -> Vec<String> {
    let sources = session.disk().memory(&session.key, |memory| memory.source_list.clone());
    let Some(sources) = sources.filter(|_| !session.call.is_guest) else { return Vec::new() };
    let folder = &snapshot.entry[..snapshot.entry.rfind('/').map_or(0, |slash| slash + 1)];
    let is_neighbour = |path: &&str| path.starts_with(folder) && !snapshot.files.contains(path);
    sources.pages().filter(is_neighbour).take(most).map(Into::into).collect()
}
