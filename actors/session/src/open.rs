//! Starting a session, or resuming a file's.

use std::{collections::BTreeSet, sync::Arc};

use agentic_html_engine::Document;
use agentic_html_files::{Bundle, DiskFile, FileSource, Located, Stamps, Terms};
use agentic_html_store::{
    Commit, Counts, DocumentKind, Event, Hash, Id, NewVersion, Origin, Review, SessionId, SessionRecord,
    SourceFile, Timestamp, Version, VersionNo, Write, new_secret,
};
use futures_util::FutureExt;
use serde::{Deserialize, Serialize};

use crate::{
    Address, Call, Page, Result, Sessions, Upload,
    actor::Turn,
    assets::{store_bundle, with_uploads},
    events::EventKind,
    node::blocking,
    versions::{FIRST, linear_version},
};

pub struct Open {
    pub source: Source,
    pub name: Option<String>,
    /// An extra port that the preview's URL names.
    pub port: Option<u16>,
}

pub enum Source {
    File(FileSource),
    /// `page_path` is where it lies among its assets, if not at `index.html`.
    Upload {
        bytes: Arc<[u8]>,
        assets: Vec<Upload>,
        page_path: Option<String>,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Opened {
    pub head: Id<VersionNo>,
    pub review: Review,
    pub warnings: Vec<String>,
}

/// What a session of either kind starts with, besides its first version.
pub(crate) struct NewSession {
    kind: DocumentKind,
    name: String,
    file: Option<SourceFile>,
    page_path: Option<String>,
    port: Option<u16>,
    warnings: Vec<String>,
}

impl NewSession {
    pub(crate) fn new(kind: DocumentKind, name: String) -> Self {
        Self { kind, name, file: None, page_path: None, port: None, warnings: Vec::new() }
    }
}

impl Sessions {
    pub async fn open(&self, call: &Call, Open { source, name, port }: Open) -> Result<Opened> {
        self.limits().check_text(name.as_deref().unwrap_or_default())?;
        let open = async {
            match source {
                Source::File(file) => self.open_file(call, file, name, port).await,
                Source::Upload { bytes, assets, page_path } => {
                    let document = self.node.parse(bytes).await?;
                    let limit = self.limits().of_assets();
                    let assets =
                        self.compute(move || with_uploads(Bundle::default(), assets, limit)).await??;
                    let name = name.unwrap_or_else(|| "page.html".into());
                    let new = NewSession { page_path, port, ..NewSession::new(DocumentKind::Page, name) };
                    self.create_page(call, new, document, assets).await
                }
            }
        };
        self.once(call, open).await
    }

    /// Most recently changed first.
    pub async fn list(
        &self,
        call: &Call,
        offset: u32,
        limit: u32,
    ) -> Result<Vec<(SessionId, SessionRecord)>> {
        Ok(self.node.store.sessions(&call.tenant, offset, limit).await?)
    }

    /// The local tenant's reviews that are open.
    pub async fn open_reviews(&self) -> Result<Vec<Review>> {
        Ok(self
            .node
            .store
            .open_sessions()
            .await?
            .into_iter()
            .filter_map(|(_, record)| record.review)
            .collect())
    }

    /// No review is open, and no version is still to be written to its file.
    pub async fn are_at_rest(&self) -> Result<bool> {
        Ok(self.node.store.open_sessions().await?.is_empty())
    }

    pub fn source_path(&self, record: &SessionRecord) -> Option<String> {
        record.file.as_ref().map(|file| self.node.project.join(&file.path).display().to_string())
    }

    async fn open_file(
        &self,
        call: &Call,
        source: FileSource,
        name: Option<String>,
        port: Option<u16>,
    ) -> Result<Opened> {
        let (project, asked) = (self.node.project.clone(), source.clone());
        let located = blocking(move || Located::find(&project, &asked)).await??;
        let _alone = self.one_at_a_time.lock((call.tenant.clone(), Hash::of(located.path.as_bytes()))).await;

        let opened = match self.node.store.session_of_file(&call.tenant, &located.path).await? {
            Some(session) => {
                let Located { root, .. } = located;
                self.turn(call, session, move |turn| turn.reopen(root, source.terms, name, port).boxed())
                    .await?
            }
            None => self.create_from_file(call, located, &source.terms, name, port).await?,
        };
        // Starts watching, and takes in what changed before that.
        self.refresh(&call.key(opened.head.session)).await;
        Ok(opened)
    }

    async fn create_from_file(
        &self,
        call: &Call,
        located: Located,
        terms: &Terms,
        name: Option<String>,
        port: Option<u16>,
    ) -> Result<Opened> {
        let disk = DiskFile::new(&self.node.project, &located.path);
        let bytes = disk.read_settled(None, self.limits().page_bytes).await?;
        let document = self.node.parse_file(&disk, bytes).await?;
        let file = located.source_file(terms, document.bytes());
        let scan = self.node.scan(&file, document.clone(), Arc::default(), Stamps::default()).await?;
        let warnings = scan.warnings().into_iter().chain(disk.warning(&file)).collect();
        let name = name.unwrap_or(located.name);
        let new =
            NewSession { file: Some(file), port, warnings, ..NewSession::new(DocumentKind::Page, name) };
        self.create_page(call, new, document, scan.bundle).await
    }

    async fn create_page(
        &self,
        call: &Call,
        new: NewSession,
        document: Arc<Document>,
        assets: Bundle,
    ) -> Result<Opened> {
        let (author, now) = (call.principal.author.clone(), self.node.store.now());
        let (bytes, mut writes) = (document.bytes().clone(), Vec::new());
        let (assets, assets_hash) = store_bundle(assets, None, |write| writes.push(write))?;
        let seal = move || {
            let version =
                Version { assets: assets_hash, ..linear_version(FIRST, Origin::Opened, author, now, &bytes) };
            NewVersion::pack(version.clone(), &bytes, None).map(|packed| (version, packed))
        };
        let (version, packed) = self.compute_over(document.bytes().len(), seal).await??;
        writes.push(Write::Version(packed));

        let opened = self.create(call, new, writes, now).await?;
        let page = Page { id: opened.head, version, document, assets };
        self.node.pages.add(&call.key(opened.head.session), Arc::new(page));
        Ok(opened)
    }

    /// Stores a new session with its review open. `writes` hold its first version.
    pub(crate) async fn create(
        &self,
        call: &Call,
        new: NewSession,
        mut writes: Vec<Write>,
        now: Timestamp,
    ) -> Result<Opened> {
        let NewSession { kind, name, file, page_path, port, warnings } = new;
        let key = call.key(SessionId::random());
        let review = Review { finished: false, port };
        let opened = Opened { head: key.session.id(FIRST), review: review.clone(), warnings };
        writes.extend(
            call.url.as_ref().map(|url| Write::Link(url.link(key.session, new_secret(), now).into())),
        );
        writes.extend(call.records(key.session, &opened, now)?);
        let event = EventKind::PreviewOpened.event(now, format!("Opened {name}"));
        let events = vec![Event { version: Some(FIRST), ..event }];
        let record = SessionRecord {
            kind,
            name,
            created_at: now,
            updated_at: now,
            head: FIRST,
            head_request: None,
            active_run: None,
            counts: Counts { versions: 1, ..Counts::default() },
            review: Some(review),
            file,
            page_path,
            runtime_files: BTreeSet::new(),
        };
        self.node.store.create(&key, record, Commit { writes, events }).await?;
        self.node.announce_events(&key);
        Ok(opened)
    }
}

impl Turn<'_> {
    async fn reopen(
        mut self,
        root: Option<String>,
        terms: Terms,
        name: Option<String>,
        port: Option<u16>,
    ) -> Result<Opened> {
        self.look_at_file().await?;
        let head = self.head().await?;
        let file = self.state.record.file.as_mut().ok_or_else(|| head.id.session.not_found())?;
        file.root = root.or(file.root.take());
        file.watch = terms.watch.unwrap_or(file.watch);
        file.write_back = terms.write_back.unwrap_or(file.write_back);

        let file = file.clone();
        let mut warnings = Vec::from_iter(self.disk_file(&file).warning(&file));
        // Edits that were kept from the file must not reach it with the next one.
        if file.write_back && file.disk_hash != head.version.hash {
            self.import_file().await?;
            warnings.push(format!(
                "The file lacks the edits made while `write_back` was off. Check out {} to write them.",
                head.id
            ));
        }
        warnings.extend(self.look_at_assets().await?.warnings());

        let record = &mut self.state.record;
        record.name = name.unwrap_or_else(|| record.name.clone());
        let review = record.review.insert(Review { finished: false, port }).clone();
        self.log(EventKind::PreviewOpened, format!("Opened {}", self.state.record.name));
        self.reply(Opened { head: self.id(self.state.record.head), review, warnings }).await
    }
}
