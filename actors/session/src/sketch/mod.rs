//! Sketches: the other kind of document. They share the actor, the version chain, the lock and the log.

mod capture;
mod edit;
mod page;
pub mod relay;
mod studios;
mod undo;

use std::sync::Arc;

use agentic_html_model::{
    DocumentKind, EventKind, Hash, Id, Origin, SessionId, SessionRecord, SketchRecord, Version, VersionNo,
};
use agentic_html_sketch::{Backdrop, Images, Napkin, Sketch, Text};
use agentic_html_store::{BlobUse, NewVersion, StoreError, Write};

pub use self::{
    capture::{Cancellations, CaptureOf, CaptureSource, capture_page},
    edit::{DrawnBy, Edited, Reason, apply_operations, import, trace_frame},
    page::{Extent, MadePage, make_page, rasterise},
    studios::{Selection, StudioMode, StudioReport, Studios},
    undo::{Direction, WhichStep, step_back},
};
use crate::{
    Cores, Error, Limit, Result, Session, Wakeups,
    contents::Cache,
    images,
    open::{self, Opened},
};

const NAME: Limit = Limit::new("name_chars", 200, "characters in a sketch's name");
const UNTITLED: &str = "Untitled sketch";

/// One version of a sketch. It never changes.
pub struct Drawing {
    pub id: Id<VersionNo>,
    pub sketch: Sketch,
    bytes: Vec<u8>,
}

impl Drawing {
    fn weight(&self) -> usize {
        self.bytes.len() + 2 * self.sketch.weight()
    }
}

/// What a node holds in memory of its sketches.
pub struct Sketches {
    drawings: Cache<VersionNo, Arc<Drawing>>,
    pub studios: Studios,
    pub cancellations: Cancellations,
}

impl Sketches {
    pub(crate) fn new(cache_bytes: u64) -> Self {
        Self {
            drawings: Cache::new(cache_bytes),
            studios: Studios::default(),
            cancellations: Cancellations::default(),
        }
    }

    /// The session must be known to exist, and to be a sketch.
    async fn drawing(&self, session: &Session, number: VersionNo) -> Result<Arc<Drawing>> {
        let load = async {
            let (id, bytes) =
                (session.id().id(number), session.contents().entry(&session.key, number).await?);
            let read = move || Sketch::from_bytes(&bytes).map(|sketch| Drawing { id, sketch, bytes });
            let damaged = |error| StoreError::Corrupt(format!("{id} cannot be read: {error}"));
            let drawing = session.cores().run(read).await?.map_err(damaged)?;
            let weight = drawing.weight();
            Ok((Arc::new(drawing), weight))
        };
        self.drawings.get_or_load(&session.key, number, load).await
    }

    fn keep(&self, session: &Session, drawing: Arc<Drawing>) {
        self.drawings.insert(&session.key, drawing.id.part, drawing.clone(), drawing.weight());
    }
}

fn expect_sketch(record: &SessionRecord, session: SessionId) -> Result<&SketchRecord> {
    match &record.kind {
        DocumentKind::Sketch(sketch) => Ok(sketch),
        DocumentKind::Page => Err(Error::NotASketch(session)),
    }
}

/// The sketch's name, and one of its versions: by default the latest.
pub async fn drawing(
    session: &Session,
    sketches: &Sketches,
    version: Option<VersionNo>,
) -> Result<(String, Arc<Drawing>)> {
    let record = session.record().await?;
    expect_sketch(&record, session.id())?;
    Ok((record.name, sketches.drawing(session, version.unwrap_or(record.head)).await?))
}

/// A version with all that its file holds.
pub async fn napkin(
    session: &Session,
    sketches: &Sketches,
    version: Option<VersionNo>,
) -> Result<(Id<VersionNo>, Napkin)> {
    let (record, mut images) = (session.record().await?, Images::new());
    expect_sketch(&record, session.id())?;
    let drawing = sketches.drawing(session, version.unwrap_or(record.head)).await?;
    for hash in drawing.sketch.all::<Backdrop>().filter_map(|backdrop| backdrop.image.parse::<Hash>().ok()) {
        images.insert(hash.to_string(), images::get(session, session.id().id(hash)).await?.bytes.into());
    }
    Ok((drawing.id, Napkin { name: Text::clipped(&record.name), sketch: drawing.sketch.clone(), images }))
}

pub async fn read_napkin(cores: &Cores, text: String) -> Result<Napkin> {
    Ok(cores.run_over(text.len(), move || Napkin::read(text.as_bytes())).await??)
}

/// Without a `name`, it takes the file's.
pub async fn create(
    new: &Session,
    wakeups: &Wakeups,
    drawn_by: DrawnBy,
    name: Option<String>,
    napkin: Napkin,
) -> Result<Opened> {
    let name = checked_name(&name.unwrap_or_else(|| napkin.name.chars().take(NAME.most).collect()))?;
    let create = async {
        let Napkin { sketch, images, .. } = napkin;
        let (author, now) = (drawn_by.signature(&new.call.principal.author), new.store().now());
        let kind =
            DocumentKind::Sketch(SketchRecord { last_id: sketch.last_id(), ..SketchRecord::default() });
        let pack = move || {
            let bytes = sketch.to_bytes();
            NewVersion::pack(
                Version::new(VersionNo::FIRST, Origin::Opened, author, now, &bytes),
                &bytes,
                None,
            )
        };
        let mut writes = stage_images(new, images).await?;
        writes.push(Write::Version(new.cores().run(pack).await??));
        open::create(new, wakeups, SessionRecord::new(kind, name, now), writes, Vec::new()).await
    };
    new.once(create).await
}

/// Returns the name as it was stored.
pub async fn rename(session: &Session, name: &str) -> Result<String> {
    let name = checked_name(name)?;
    let renamed = session.change(move |turn| {
        expect_sketch(&turn.state.record, turn.state.session)?;
        turn.state.record.name.clone_from(&name);
        turn.log(EventKind::SketchRenamed, format!("Renamed to {name}"));
        Ok(name)
    });
    renamed.await
}

fn checked_name(name: &str) -> Result<String> {
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
    NAME.check(name.chars().count())?;
    Ok(if name.is_empty() { UNTITLED.into() } else { name })
}

async fn stage_images(session: &Session, images: Images) -> Result<Vec<Write>> {
    let mut writes = Vec::new();
    for png in images.into_values() {
        writes.push(session.stage(BlobUse::Asset, Hash::of(&png), png).await?);
    }
    Ok(writes)
}
