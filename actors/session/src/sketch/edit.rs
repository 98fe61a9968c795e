//! Changes to a sketch. Each is one version and one undo step.
//!
//! They name no base version, so they are worked out in the mailbox, on whatever is the head by then.

use std::{collections::HashSet, sync::Arc};

use agentic_html_engine::Edit;
use agentic_html_sketch::{
    Applied, Backdrop, Fault, Images, ItemId, MOST_IMAGE_BYTES, MOST_OPERATIONS, Napkin, Refusal, Sketch,
};
use agentic_html_store::{
    DocumentKind, Hash, Id, NewVersion, Origin, Run, SessionId, SketchRecord, Version, VersionNo, Write,
};
use futures_util::FutureExt;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::{Drawing, blobs, expect_sketch, undo};
use crate::{Call, Error, Limit, Result, Sessions, actor::Turn, events::EventKind, versions::linear_version};

/// A person can move or paste a great deal with one gesture.
const MOST_OPERATIONS_BY_HAND: usize = 5000;
const BACKDROP_BYTES: Limit =
    Limit::new("backdrop_bytes", MOST_IMAGE_BYTES, "bytes of backdrops in a sketch");

/// Who makes a change. People do not wait for each other's gestures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DrawnBy {
    Person,
    Agent,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Edited {
    Made {
        version: Id<VersionNo>,
        ids: Vec<Option<ItemId>>,
        summary: String,
    },
    /// Nothing was stored, so a retry is judged afresh.
    Refused(Reason, Refusal),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reason {
    Invalid,
    MidGesture,
    NoStep,
    Conflict,
}

impl Edited {
    pub(super) fn refused(reason: Reason, error: impl Into<String>) -> Self {
        Self::Refused(reason, Refusal { error: error.into(), failed_index: None })
    }

    pub(super) fn mid_gesture() -> Self {
        Self::refused(Reason::MidGesture, "User is mid-gesture — retry in a moment.")
    }
}

pub(super) fn refusal(fault: Fault) -> Refusal {
    Refusal { error: format!("Nothing was changed: {fault}."), failed_index: None }
}

impl Sessions {
    pub async fn apply_operations(
        &self,
        call: &Call,
        session: SessionId,
        drawn_by: DrawnBy,
        operations: Json,
    ) -> Result<Edited> {
        let most = if drawn_by == DrawnBy::Person { MOST_OPERATIONS_BY_HAND } else { MOST_OPERATIONS };
        let apply = move |head: Sketch| head.apply(&operations, most);
        self.once(call, self.edit(call, session, drawn_by, Images::new(), apply)).await
    }

    /// Replaces all that is drawn with a file's content.
    pub async fn import_sketch(
        &self,
        call: &Call,
        session: SessionId,
        drawn_by: DrawnBy,
        napkin: Napkin,
    ) -> Result<Edited> {
        let Napkin { sketch, images, .. } = napkin;
        let replace = move |_| Ok(Applied { sketch, ids: Vec::new() });
        self.once(call, self.edit(call, session, drawn_by, images, replace)).await
    }

    pub async fn trace_frame(
        &self,
        call: &Call,
        session: SessionId,
        drawn_by: DrawnBy,
        frame: String,
    ) -> Result<Edited> {
        let trace = move |head: Sketch| frame.parse().and_then(|frame| head.trace(frame)).map_err(refusal);
        self.once(call, self.edit(call, session, drawn_by, Images::new(), trace)).await
    }

    pub(super) async fn edit(
        &self,
        call: &Call,
        session: SessionId,
        drawn_by: DrawnBy,
        images: Images,
        work: impl FnOnce(Sketch) -> Result<Applied, Refusal> + Send + 'static,
    ) -> Result<Edited> {
        self.turn(call, session, move |turn| turn.edit_sketch(drawn_by, images, work).boxed()).await
    }
}

impl Turn<'_> {
    async fn edit_sketch(
        mut self,
        drawn_by: DrawnBy,
        images: Images,
        work: impl FnOnce(Sketch) -> Result<Applied, Refusal> + Send + 'static,
    ) -> Result<Edited> {
        let Some(head) = self.head_to_draw_on(drawn_by).await? else {
            return Ok(Edited::mid_gesture());
        };
        let sketch = head.sketch.clone().with_ids_after(self.sketch_record()?.last_id);
        let applied = match self.node().compute(move || work(sketch)).await? {
            Ok(applied) => applied,
            Err(refusal) => return Ok(Edited::Refused(Reason::Invalid, refusal)),
        };
        let step = self.next_step();
        undo::record_step(self.sketch_record()?, step);
        self.commit_drawing(head, applied, images, Origin::Drawing, "").await
    }

    /// Whatever brings a picture in, even an undo, must leave a sketch whose file can be opened again.
    async fn check_backdrops(&self, head: &Sketch, next: &Sketch, unstored: &Images) -> Result<()> {
        let shown = |sketch: &Sketch| -> HashSet<Hash> {
            sketch.all::<Backdrop>().filter_map(|backdrop| backdrop.image.parse().ok()).collect()
        };
        let pictures = shown(next);
        if pictures.is_subset(&shown(head)) {
            return Ok(());
        }
        let mut bytes = 0;
        for hash in pictures {
            bytes += match unstored.get(&hash.to_string()) {
                Some(png) => png.len(),
                None => self.node().store.blob(self.key(), hash).await?.map_or(0, |png| png.len()),
            };
        }
        BACKDROP_BYTES.check(bytes)
    }

    pub(super) fn sketch_record(&mut self) -> Result<&mut SketchRecord> {
        let session = self.key().session;
        match &mut self.state.record.kind {
            DocumentKind::Sketch(record) => Ok(record),
            DocumentKind::Page => Err(Error::NotASketch(session)),
        }
    }

    /// `None` while the caller has to wait for a gesture.
    pub(super) async fn head_to_draw_on(&self, drawn_by: DrawnBy) -> Result<Option<Arc<Drawing>>> {
        expect_sketch(&self.state.record, self.key().session)?;
        self.check_lock()?;
        if drawn_by == DrawnBy::Agent && self.node().sketches.studios.is_mid_gesture(self.key()) {
            return Ok(None);
        }
        self.node().drawing(self.key(), self.state.record.head).await.map(Some)
    }

    /// Makes `applied` the head, and stores its new `images`. Its summary starts with `preamble`.
    pub(super) async fn commit_drawing(
        &mut self,
        head: Arc<Drawing>,
        Applied { sketch, ids }: Applied,
        images: Images,
        origin: Origin,
        preamble: &str,
    ) -> Result<Edited> {
        self.check_backdrops(&head.sketch, &sketch, &images).await?;
        blobs(images).for_each(|blob| self.write(blob));
        let (step, now, run) = (self.next_step(), self.now, self.own_run().cloned());
        let (id, author, run_number) =
            (self.id(step.version), step.author, run.as_ref().map(|run| run.number));
        let detail = json!({ "head": true, "origin": origin, "author": author });
        let seal = move || {
            let (bytes, summary) = (sketch.to_bytes(), sketch.summary_since(&head.sketch));
            let version = Version { run: run_number, ..linear_version(id.part, origin, author, now, &bytes) };
            let packed =
                NewVersion::pack(version, &bytes, Some((&head.bytes, &Edit::between(&head.bytes, &bytes))));
            packed.map(|packed| (packed, Arc::new(Drawing { id, sketch, bytes }), summary))
        };
        let (packed, drawing, summary) = self.node().compute(seal).await??;

        let record = self.sketch_record()?;
        record.last_id = record.last_id.max(drawing.sketch.last_id());
        (self.state.record.head, self.state.record.counts.versions) = (id.part, id.part.0);
        self.write(Write::Version(packed));
        if let Some(run) = run {
            self.put_run(Run { last_version: Some(id.part), ..run });
            self.renew_run();
        }
        let mut summary = format!("{preamble}{summary}");
        summary[..1].make_ascii_uppercase();
        let event = self.log(EventKind::VersionCommitted, &summary);
        (event.run, event.detail) = (run_number, Some(detail));

        let made = self.reply(Edited::Made { version: id, ids, summary }).await?;
        self.node().sketches.drawings.insert((self.key().clone(), id.part), drawing);
        Ok(made)
    }
}
