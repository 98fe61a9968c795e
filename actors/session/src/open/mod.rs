//! Starting a session, or resuming a file's.

mod app;
mod dropped;
mod local;

use std::{collections::BTreeMap, sync::Arc};

use agentic_html_engine::Document;
use agentic_html_files::{FileSource, Upload, base_url_of, is_single_page};
use agentic_html_model::{
    DevServer, DocumentKind, Event, EventKind, FileMap, Id, Origin, Review, SessionRecord, UploadedProject,
    Version, VersionNo, new_secret,
};
use agentic_html_store::{Commit, Write};
use serde::{Deserialize, Serialize};

pub use self::{
    app::dev_server_at,
    dropped::{Dropped, open_dropped},
};
use crate::{
    Result, Session, Wakeups,
    chain::{self, Change, Text},
    contents::Parsed,
    versions::take_uploads,
};

pub struct Open {
    pub source: Source,
    pub name: Option<String>,
    /// An extra port that the preview's URL names.
    pub port: Option<u16>,
}

pub enum Source {
    File(FileSource),
    App(DevServer),
    Upload(Uploaded),
}

pub struct Uploaded {
    pub page: Arc<[u8]>,
    pub assets: Vec<Upload>,
    /// Where the page lies among its assets, if not at `index.html`.
    pub page_path: Option<String>,
    pub project: Option<UploadedProject>,
    /// See [`SessionRecord::label`].
    pub label: Option<String>,
}

impl Uploaded {
    pub fn page(page: Arc<[u8]>) -> Self {
        Self { page, assets: Vec::new(), page_path: None, project: None, label: None }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Opened {
    pub head: Id<VersionNo>,
    pub review: Review,
    pub warnings: Vec<String>,
    /// Of the link that was stored with the session, if this call made both. No receipt keeps it.
    #[serde(skip)]
    pub token: Option<String>,
}

/// `new` is the handle of the session to make. A file that has a session already keeps that one.
pub async fn open(new: &Session, wakeups: &Wakeups, Open { source, name, port }: Open) -> Result<Opened> {
    new.limits().check_text(name.as_deref().unwrap_or_default())?;
    let open = async {
        match source {
            Source::File(file) => local::open(new, wakeups, file, name, port).await,
            Source::App(server) => Box::pin(app::open(new, wakeups, server, name, port)).await,
            Source::Upload(upload) => open_upload(new, wakeups, upload, name, port, Vec::new()).await,
        }
    };
    new.once(open).await
}

async fn open_upload(
    new: &Session,
    wakeups: &Wakeups,
    Uploaded { page, assets, page_path, project, label }: Uploaded,
    name: Option<String>,
    port: Option<u16>,
    warnings: Vec<String>,
) -> Result<Opened> {
    let page = new.contents().parse(page).await?;
    let document = page.clone();
    let base_url = new.cores().run_over(page.bytes().len(), move || base_url_of(&document)).await?;
    let record = SessionRecord {
        base_url,
        page_path,
        project,
        label,
        ..page_record(new, name.unwrap_or_else(|| "page.html".into()), port)
    };
    // Whoever opens a session chooses its page, scripts and all.
    let (files, blobs) =
        take_uploads(new, FileMap::default(), &new.site(&record).entry, assets, true).await?;
    create_site(new, wakeups, record, FirstFiles { page, files, blobs }, warnings).await
}

fn page_record(new: &Session, name: String, port: Option<u16>) -> SessionRecord {
    SessionRecord {
        review: Some(Review { finished: false, port }),
        ..SessionRecord::new(DocumentKind::Page, name, new.store().now())
    }
}

struct FirstFiles {
    page: Arc<Document>,
    files: BTreeMap<String, Change>,
    blobs: Vec<Write>,
}

async fn create_site(
    new: &Session,
    wakeups: &Wakeups,
    mut record: SessionRecord,
    first: FirstFiles,
    warnings: Vec<String>,
) -> Result<Opened> {
    let (FirstFiles { page, mut files, mut blobs }, entry) = (first, new.site(&record).entry);
    let (document, path) = (page.clone(), entry.clone());
    let text;
    (record.is_single_page, text) = new
        .cores()
        .run_in_place(page.bytes().len(), move || (is_single_page(&path, &document), Text::of_page(document)))
        .await?;
    files.insert(entry.clone(), Change::Read(text));
    let version = Version::new(
        VersionNo::FIRST,
        Origin::Opened,
        new.call.principal.author.clone(),
        record.created_at,
        &[],
    );
    let (snapshot, mut writes) = chain::first_version(new, version, &entry, &files).await?;
    writes.append(&mut blobs);

    let opened = create(new, wakeups, record, writes, warnings).await?;
    new.contents().keep_parsed(&new.key, snapshot.version.hash, Parsed::Page(page), None);
    new.contents().keep_snapshot(&new.key, 0, snapshot);
    Ok(opened)
}

/// Stores a new session of either kind. `writes` hold its first version.
pub(crate) async fn create(
    new: &Session,
    wakeups: &Wakeups,
    record: SessionRecord,
    mut writes: Vec<Write>,
    warnings: Vec<String>,
) -> Result<Opened> {
    let (Session { key, call, .. }, at) = (new, record.created_at);
    let link = call.url.as_ref().map(|url| url.link(key.session, new_secret(), at));
    let opened = Opened {
        head: key.session.id(VersionNo::FIRST),
        review: record.review.clone().unwrap_or_default(),
        warnings,
        token: link.as_ref().and_then(|link| link.token.clone()),
    };
    writes.extend(link.map(|link| Write::Link(link.into())));
    writes.extend(call.records(key.session, &opened, at)?);
    let summary = format!("Opened {}", record.name);
    let events = vec![Event {
        kind: EventKind::PreviewOpened,
        at,
        summary,
        version: Some(VersionNo::FIRST),
        run: None,
    }];
    new.create(record, Commit { writes, events }).await?;
    wakeups.announce(key);
    Ok(opened)
}
