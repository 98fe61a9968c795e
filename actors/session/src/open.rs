//! Starting a session, or resuming a file's.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use agentic_html_engine::Document;
use agentic_html_store::{
    Commit, Counts, DocumentKind, Event, Hash, Id, NewVersion, Origin, Review, SessionId, SessionRecord,
    SourceFile, Version, VersionNo, Write, new_secret,
};
use futures_util::FutureExt;
use serde::{Deserialize, Serialize};

use crate::{
    Address, Call, Page, Result, Sessions, Upload,
    actor::Turn,
    assets::{Bundle, Scan, Stamps},
    events::EventKind,
    file::{DiskFile, Located},
    node::blocking,
};

const FIRST: VersionNo = VersionNo(1);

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

#[derive(Clone)]
pub struct FileSource {
    /// Absolute, or from the project.
    pub path: PathBuf,
    pub terms: Terms,
    pub may_leave_project: bool,
}

/// How a session treats its file. What is not given stays as it was, and for a new session is on.
#[derive(Clone, Default)]
pub struct Terms {
    pub root: Option<PathBuf>,
    pub watch: Option<bool>,
    pub write_back: Option<bool>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Opened {
    pub head: Id<VersionNo>,
    pub review: Review,
    pub warnings: Vec<String>,
}

/// All that a new session starts with.
struct Seed {
    name: String,
    document: Arc<Document>,
    assets: Bundle,
    file: Option<SourceFile>,
    page_path: Option<String>,
    port: Option<u16>,
    warnings: Vec<String>,
}

impl Sessions {
    pub async fn open(&self, call: &Call, Open { source, name, port }: Open) -> Result<Opened> {
        self.limits().check_text(name.as_deref().unwrap_or_default())?;
        let open = async {
            match source {
                Source::File(file) => self.open_file(call, file, name, port).await,
                Source::Upload { bytes, assets, page_path } => {
                    let document = self.node.parse(bytes).await?;
                    let limit = self.limits().asset_bytes;
                    let assets =
                        self.compute(move || Bundle::default().with_uploads(assets, limit)).await??;
                    let name = name.unwrap_or_else(|| "page.html".into());
                    let seed =
                        Seed { name, document, assets, file: None, page_path, port, warnings: Vec::new() };
                    self.create(call, seed).await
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
            None => self.create(call, self.seed_of_file(located, source.terms, name, port).await?).await?,
        };
        // Starts watching, and takes in what changed before that.
        self.refresh(&call.key(opened.head.session)).await;
        Ok(opened)
    }

    async fn seed_of_file(
        &self,
        located: Located,
        terms: Terms,
        name: Option<String>,
        port: Option<u16>,
    ) -> Result<Seed> {
        let disk = DiskFile::new(&self.node.project, &located.path);
        let bytes = disk.read_settled(None, self.limits().page_bytes).await?;
        let document = self.node.parse_file(&disk, bytes).await?;
        let disk_hash = Hash::of(document.bytes());
        let file = SourceFile {
            path: located.path,
            root: located.root,
            watch: terms.watch.unwrap_or(true),
            write_back: terms.write_back.unwrap_or(true),
            disk_hash,
            pending_write: false,
        };
        let scan =
            Scan::of_everything(&self.node, &file, document.clone(), Arc::default(), Stamps::default())
                .await?;
        let warnings = scan.warnings().into_iter().chain(disk.warning(&file)).collect();
        Ok(Seed {
            name: name.unwrap_or(located.name),
            document,
            assets: scan.bundle,
            file: Some(file),
            page_path: None,
            port,
            warnings,
        })
    }

    async fn create(&self, call: &Call, seed: Seed) -> Result<Opened> {
        let key = call.key(SessionId::random());
        let now = self.node.store.now();
        let mut commit = Commit::default();
        let (assets, assets_hash) = seed.assets.store(None, |write| commit.writes.push(write))?;
        let bytes = seed.document.bytes().clone();
        let version = Version {
            number: FIRST,
            parent: None,
            generation: 0,
            fork: false,
            origin: Origin::Opened,
            author: call.principal.author.clone(),
            run: None,
            created_at: now,
            size: bytes.len() as u64,
            hash: Hash::of(&bytes),
            assets: assets_hash,
            notes: BTreeMap::new(),
            metadata: None,
        };
        let page =
            Page { id: key.session.id(FIRST), version: version.clone(), document: seed.document, assets };
        commit.writes.push(Write::Version(
            self.compute_over(bytes.len(), move || NewVersion::pack(version, &bytes, None)).await??,
        ));
        let event = EventKind::PreviewOpened.event(now, format!("Opened {}", seed.name));
        commit.events.push(Event { version: Some(FIRST), ..event });

        let review = Review { token: new_secret(), finished: false, port: seed.port };
        let opened = Opened { head: page.id, review: review.clone(), warnings: seed.warnings };
        commit.writes.extend(call.records(key.session, &opened, now)?);
        let record = SessionRecord {
            kind: DocumentKind::Page,
            name: seed.name,
            created_at: now,
            updated_at: now,
            head: FIRST,
            head_request: None,
            active_run: None,
            counts: Counts { versions: 1, ..Counts::default() },
            review: Some(review),
            file: seed.file,
            page_path: seed.page_path,
        };
        self.node.store.create(&key, record, commit).await?;
        self.node.pages.add(&key, Arc::new(page));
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
        let token = record.review.take().map_or_else(new_secret, |review| review.token);
        let review = record.review.insert(Review { token, finished: false, port }).clone();
        self.log(EventKind::PreviewOpened, format!("Opened {}", self.state.record.name));
        self.reply(Opened { head: self.id(self.state.record.head), review, warnings }).await
    }
}
