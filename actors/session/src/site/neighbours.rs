//! Local pages that a session does not hold. Guests see each page that joins, so a look takes none in.

use std::sync::Arc;

use agentic_html_engine::Document;
use agentic_html_files::read_source;

use crate::{Result, Session, Snapshot};

/// The page as the version holds it, or else as the disk does. `None` if it is no usable page.
pub async fn look_at(session: &Session, snapshot: &Snapshot, path: &str) -> Result<Option<Arc<Document>>> {
    if snapshot.files.contains(path) || session.call.is_guest {
        return session.usable_document(snapshot, path).await;
    }
    let (site, limits) = (session.site(&session.record().await?), session.limits().of_page());
    let path = path.to_owned();
    let parse =
        move || Document::parse(read_source(&site, &path, limits.max_bytes as u64)?.into(), limits).ok();
    Ok(session.cores().run(parse).await?.map(Arc::new))
}

/// Those in and below the entry's folder, as the latest note found them. That spares a walk.
pub(super) fn around_entry(session: &Session, snapshot: &Snapshot, most: usize) -> Vec<String> {
    let sources = session.disk().memory(&session.key, |memory| memory.source_list.clone());
    let Some(sources) = sources.filter(|_| !session.call.is_guest) else { return Vec::new() };
    let folder = &snapshot.entry[..snapshot.entry.rfind('/').map_or(0, |slash| slash + 1)];
    let is_neighbour = |path: &&str| path.starts_with(folder) && !snapshot.files.contains(path);
    sources.pages().filter(is_neighbour).take(most).map(Into::into).collect()
}
