//! Sketches: the other kind of document. They share the actor, the version chain, the lock and the log.

mod capture;
mod edit;
mod page;
mod relay;
mod studios;
mod undo;

use std::sync::Arc;

use agentic_html_sketch::{Backdrop, Images, Napkin, Sketch, Text};
use agentic_html_store::{
    DocumentKind, Hash, Id, NewVersion, Origin, SessionId, SessionKey, SessionRecord, SketchRecord,
    StoreError, VersionNo, Write,
};
use futures_util::FutureExt;
use quick_cache::{OptionsBuilder, Weighter, sync::Cache};

use self::studios::Studios;
pub use self::{
    capture::{CaptureOf, CaptureSource},
    edit::{DrawnBy, Edited, Reason},
    page::MadePage,
    relay::{Parcel, RELAY_BYTES, Relayed},
    studios::{Selection, StudioMode, StudioReport},
    undo::{Direction, WhichStep},
};
use crate::{
    Call, Error, Limit, Opened, Result, Sessions,
    events::EventKind,
    node::Node,
    open::NewSession,
    versions::{FIRST, linear_version},
};

const NAME: Limit = Limit::new("name_chars", 200, "characters in a sketch's name");
const UNTITLED: &str = "Untitled sketch";

/// One version of a sketch. It never changes.
pub struct Drawing {
    pub id: Id<VersionNo>,
    pub sketch: Sketch,
    bytes: Vec<u8>,
}

#[derive(Clone)]
struct ByBytes;

impl Weighter<(SessionKey, VersionNo), Arc<Drawing>> for ByBytes {
    fn weight(&self, _: &(SessionKey, VersionNo), drawing: &Arc<Drawing>) -> u64 {
        (drawing.bytes.len() + 2 * drawing.sketch.weight()) as u64
    }
}

/// What a node holds in memory of its sketches.
pub(crate) struct Sketches {
    drawings: Cache<(SessionKey, VersionNo), Arc<Drawing>, ByBytes>,
    pub(crate) studios: Studios,
}

impl Sketches {
    pub(crate) fn new(cache_bytes: u64) -> Self {
        // A drawing must fit in its shard, so there is only one.
        let mut options = OptionsBuilder::new();
        options.shards(1).estimated_items_capacity(256).weight_capacity(cache_bytes);
        let options = options.build().expect("both capacities are set");
        let drawings = Cache::with_options(options, ByBytes, Default::default(), Default::default());
        Self { drawings, studios: Studios::default() }
    }
}

impl Node {
    /// The session must be known to exist, and to be a sketch.
    async fn drawing(&self, key: &SessionKey, number: VersionNo) -> Result<Arc<Drawing>> {
        let load = async {
            let (id, bytes) = (key.session.id(number), self.content(key, number).await?);
            let read =
                move || Sketch::from_bytes(&bytes).map(|sketch| Arc::new(Drawing { id, sketch, bytes }));
            let damaged = |error| StoreError::Corrupt(format!("{id} cannot be read: {error}"));
            Ok::<_, Error>(self.compute(read).await?.map_err(damaged)?)
        };
        self.sketches.drawings.get_or_insert_async(&(key.clone(), number), load).await
    }
}

/// Refuses a sketch where a page is needed.
pub(crate) fn expect_page(record: &SessionRecord, session: SessionId) -> Result<()> {
    match record.kind {
        DocumentKind::Page => Ok(()),
        DocumentKind::Sketch(_) => Err(Error::NotAPage(session)),
    }
}

fn expect_sketch(record: &SessionRecord, session: SessionId) -> Result<&SketchRecord> {
    match &record.kind {
        DocumentKind::Sketch(sketch) => Ok(sketch),
        DocumentKind::Page => Err(Error::NotASketch(session)),
    }
}

impl Sessions {
    /// The sketch's name, and one of its versions: by default the latest.
    pub async fn drawing(
        &self,
        call: &Call,
        session: SessionId,
        version: Option<VersionNo>,
    ) -> Result<(String, Arc<Drawing>)> {
        let record = self.record(call, session).await?;
        expect_sketch(&record, session)?;
        Ok((record.name, self.node.drawing(&call.key(session), version.unwrap_or(record.head)).await?))
    }

    /// A version with all that its file holds.
    pub async fn napkin(
        &self,
        call: &Call,
        session: SessionId,
        version: Option<VersionNo>,
    ) -> Result<(Id<VersionNo>, Napkin)> {
        let (name, drawing) = self.drawing(call, session, version).await?;
        let mut images = Images::new();
        for hash in
            drawing.sketch.all::<Backdrop>().filter_map(|backdrop| backdrop.image.parse::<Hash>().ok())
        {
            images.insert(hash.to_string(), self.image(call, session.id(hash)).await?.bytes.into());
        }
        Ok((drawing.id, Napkin { name: Text::clipped(&name), sketch: drawing.sketch.clone(), images }))
    }

    pub async fn read_napkin(&self, text: String) -> Result<Napkin> {
        Ok(self.compute_over(text.len(), move || Napkin::read(text.as_bytes())).await??)
    }

    /// Without a `name`, it takes the file's.
    pub async fn create_sketch(&self, call: &Call, name: Option<String>, napkin: Napkin) -> Result<Opened> {
        let name = checked_name(&name.unwrap_or_else(|| napkin.name.chars().take(NAME.most).collect()))?;
        let create = async {
            let Napkin { sketch, images, .. } = napkin;
            let (author, now) = (call.principal.author.clone(), self.node.store.now());
            let kind =
                DocumentKind::Sketch(SketchRecord { last_id: sketch.last_id(), ..SketchRecord::default() });
            let pack = move || {
                let bytes = sketch.to_bytes();
                NewVersion::pack(linear_version(FIRST, Origin::Opened, author, now, &bytes), &bytes, None)
            };
            let mut writes = vec![Write::Version(self.compute(pack).await??)];
            writes.extend(blobs(images));
            self.create(call, NewSession::new(kind, name), writes, now).await
        };
        self.once(call, create).await
    }

    /// Returns the name as it was stored.
    pub async fn rename_sketch(&self, call: &Call, session: SessionId, name: &str) -> Result<String> {
        let name = checked_name(name)?;
        self.change(call, session, move |mut turn| {
            async move {
                expect_sketch(&turn.state.record, session)?;
                turn.state.record.name.clone_from(&name);
                turn.log(EventKind::SketchRenamed, format!("Renamed to {name}"));
                turn.reply(name).await
            }
            .boxed()
        })
        .await
    }
}

fn checked_name(name: &str) -> Result<String> {
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
    NAME.check(name.chars().count())?;
    Ok(if name.is_empty() { UNTITLED.into() } else { name })
}

fn blobs(images: Images) -> impl Iterator<Item = Write> {
    images.into_values().map(|png| Write::Blob(Hash::of(&png), png))
}
