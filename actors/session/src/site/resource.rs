//! What a URL on a preview's origin leads to, which depends on who is asking.

use std::{ops::Range, path::PathBuf, sync::Arc};

use agentic_html_files::{FileError, FileKind, Site, links_in, media, with_index};
use agentic_html_model::{File, SessionRecord, VersionNo};
use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt, stream, stream::BoxStream};
use tokio::io::{AsyncReadExt, AsyncSeekExt, SeekFrom};
use tokio_util::io::ReaderStream;

use super::Page;
use crate::{Result, Session, Snapshot, cores::blocking, sync};

/// Past this many, a file that a script asks for is still the owner's to see, but no guest's.
const MOST_RUNTIME_FILES: usize = 1000;
/// How many of a session's pages are searched for the link that a guest may have followed.
const PAGES_SEARCHED: usize = 200;
const READ_BYTES: usize = 256 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Requester {
    /// Gets any file of the site, and so lets guests have those that a page asks for at run time.
    Owner,
    /// Gets what the version holds, what the owner's preview has loaded, and the pages that links lead to.
    Guest,
}

pub struct Asked<'a> {
    pub requester: Requester,
    /// By default, the head.
    pub version: Option<VersionNo>,
    pub url: &'a str,
    /// A window or a frame is going there, as opposed to a page loading it.
    pub is_navigation: bool,
}

pub enum Resource {
    Page(Page),
    File(OpenFile),
    /// The URL names a folder with a page in it, whose relative URLs need the trailing slash.
    Folder,
}

/// A file whose bytes are read only as they are needed.
pub struct OpenFile {
    pub media_type: &'static str,
    pub size: u64,
    content: Content,
}

enum Content {
    Disk(std::fs::File, PathBuf),
    Stored(Box<Session>, File),
    Read(Arc<[u8]>),
}

pub async fn resource(session: &Session, asked: Asked<'_>) -> Result<Option<Resource>> {
    let record = session.record().await?;
    let (snapshot, site) =
        (session.snapshot_in(&record, asked.version.unwrap_or(record.head)).await?, session.site(&record));
    let url = with_index(asked.url);
    let held = site.paths_at(&url).into_iter().find(|path| snapshot.files.contains(path));
    if held.as_ref() == Some(&snapshot.entry) {
        return show(session, snapshot.clone(), &snapshot.entry).await;
    }
    if asked.is_navigation
        && let Some(found) = Box::pin(navigate(session, &record, &snapshot, &asked)).await?
    {
        return Ok(Some(found));
    }
    let Some(media_type) = media::type_of(url.as_ref()) else { return Ok(None) };

    // The owner's live preview shows the disk as it is, watched or not.
    let is_live = asked.requester == Requester::Owner && asked.version.is_none();
    let shows_disk = |path: &String| {
        is_live && record.file.as_ref().is_some_and(|file| !file.unwritten.contains_key(path))
    };
    if let Some(path) = held.as_ref().filter(|path| !shows_disk(path)) {
        return Ok(Some(Resource::File(open_file(session, &snapshot, path).await?)));
    }
    let limit = session.limits().asset_bytes;
    let open = move || {
        let (path, place) = site.find(&url)?;
        let file = std::fs::File::open(&place).ok()?;
        let size = file.metadata().ok()?.len();
        (size <= limit).then_some((path, OpenFile { media_type, size, content: Content::Disk(file, place) }))
    };
    let Some((path, file)) = (if record.file.is_some() { blocking(open).await? } else { None }) else {
        return Ok(None);
    };
    if held.is_none() && !record.runtime_files.contains(&path) {
        match asked.requester {
            // A document that a page links to is as much published as the page.
            Requester::Guest
                if media_type == "application/pdf"
                    && is_linked(session, &session.site(&record), &snapshot, asked.url).await? => {}
            Requester::Guest => return Ok(None),
            Requester::Owner if record.runtime_files.len() < MOST_RUNTIME_FILES => share(session, path).await,
            Requester::Owner => {}
        }
    }
    Ok(Some(Resource::File(file)))
}

async fn show(session: &Session, snapshot: Arc<Snapshot>, path: &str) -> Result<Option<Resource>> {
    let document = match path == snapshot.entry {
        true => Some(session.document(&snapshot, path).await?),
        false => session.usable_document(&snapshot, path).await?,
    };
    Ok(document.map(|document| Resource::Page(Page { snapshot, path: path.into(), document, capture: None })))
}

/// Static hosts take `/docs` for `docs.html` or `docs/index.html`, and an app's host answers every route with its page.
async fn navigate(
    session: &Session,
    record: &SessionRecord,
    snapshot: &Arc<Snapshot>,
    asked: &Asked<'_>,
) -> Result<Option<Resource>> {
    let (site, url) = (session.site(record), asked.url);
    let spellings = [with_index(url), format!("{url}.html"), format!("{url}/index.html")];
    let is_folder = |spelling: &String| *spelling == spellings[2];
    for spelling in spellings.iter().filter(|spelling| FileKind::of(spelling) == FileKind::Page) {
        let mut found = site
            .paths_at(spelling)
            .into_iter()
            .find(|path| snapshot.files.contains(path))
            .map(|path| (snapshot.clone(), path));
        if found.is_none() && asked.version.is_none() && record.file.is_some() {
            found = take_in(session, &site, snapshot, spelling, asked).await?;
        }
        match found {
            Some(_) if is_folder(spelling) => return Ok(Some(Resource::Folder)),
            Some((snapshot, path)) => return show(session, snapshot, &path).await,
            None => {}
        }
    }
    let is_route = record.is_single_page && (media::type_of(url.as_ref()).is_none() || url.ends_with('/'));
    if is_route { show(session, snapshot.clone(), &snapshot.entry).await } else { Ok(None) }
}

/// A guest gets only where a page's own source leads.
async fn take_in(
    session: &Session,
    site: &Site,
    head: &Snapshot,
    spelling: &str,
    asked: &Asked<'_>,
) -> Result<Option<(Arc<Snapshot>, String)>> {
    let (on_disk, spelling) = (site.clone(), spelling.to_owned());
    let Some((path, _)) = blocking(move || on_disk.find(&spelling)).await? else { return Ok(None) };
    if asked.requester == Requester::Guest && !is_linked(session, site, head, asked.url).await? {
        return Ok(None);
    }
    sync::join(session, vec![path.clone()]).await?;
    let head = session.snapshot(head.id).await?;
    Ok(head.files.contains(&path).then_some((head, path)))
}

async fn is_linked(session: &Session, site: &Site, snapshot: &Snapshot, url: &str) -> Result<bool> {
    // The link to a folder may lack the slash that we then added.
    let spellings = [url.to_owned(), url.trim_end_matches('/').to_owned()];
    for path in snapshot.pages().take(PAGES_SEARCHED).collect::<Vec<_>>() {
        let (Some(from), Some(page)) = (site.url_of(path), session.usable_document(snapshot, path).await?)
        else {
            continue;
        };
        if session
            .cores()
            .run(move || links_in(&from, &page))
            .await?
            .iter()
            .any(|link| spellings.contains(link))
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// It makes no version, which would leave an agent's base stale whenever someone looked at the page.
async fn share(session: &Session, path: String) {
    // No reading of the source finds a worker, or a module whose name is computed. Joining gets it watched.
    if FileKind::of(&path) == FileKind::Script
        && let Err(error) = Box::pin(sync::join(session, vec![path.clone()])).await
    {
        tracing::warn!(%error, "a script that the page loads is not watched");
    }
    let shared = session.decide(|turn| {
        let files = &mut turn.state.record.runtime_files;
        Ok(files.len() < MOST_RUNTIME_FILES && files.insert(path))
    });
    if let Err(error) = shared.await {
        tracing::warn!(%error, "guests will lack a file until the page loads it again");
    }
}

/// A file that the version holds.
pub async fn open_file(session: &Session, snapshot: &Snapshot, path: &str) -> Result<OpenFile> {
    let (media_type, file) =
        (media::type_of(path.as_ref()).unwrap_or("text/html"), snapshot.files.get(path).cloned());
    let (size, content) = match file.filter(|_| !snapshot.kind_of(path).is_editable()) {
        Some(file) => (file.size, Content::Stored(session.clone().into(), file)),
        None => session.read(snapshot, path).await.map(|bytes| (bytes.len() as u64, Content::Read(bytes)))?,
    };
    Ok(OpenFile { media_type, size, content })
}

impl OpenFile {
    /// The bytes in `range`, a piece at a time. It must lie within the file.
    pub fn stream(self, range: Range<u64>) -> BoxStream<'static, Result<Bytes>> {
        match self.content {
            Content::Read(bytes) => {
                stream::iter([Ok(Bytes::from_owner(bytes).slice(range.start as usize..range.end as usize))])
                    .boxed()
            }
            Content::Stored(session, file) => session.contents().stream(&session.key, &file, range),
            Content::Disk(file, place) => {
                let pieces = stream::once(async move {
                    let mut file = tokio::fs::File::from(file);
                    file.seek(SeekFrom::Start(range.start)).await?;
                    Ok::<_, std::io::Error>(ReaderStream::with_capacity(
                        file.take(range.end - range.start),
                        READ_BYTES,
                    ))
                });
                pieces.try_flatten().map_err(move |error| FileError::Io(place.clone(), error).into()).boxed()
            }
        }
    }

    pub async fn read(self, range: Range<u64>) -> Result<Vec<u8>> {
        self.stream(range).map_ok(Vec::from).try_concat().await
    }
}
