//! Changes to a sketch. Each is one version and one undo step.
//!
//! They name no base version, so each is worked out on the head while the chain is locked.

use std::{collections::HashSet, sync::Arc};

use agentic_html_engine::Edit;
use agentic_html_model::{
    Author, DocumentKind, Edits, Hash, Id, Origin, SketchRecord, SketchStep, Version, VersionNo,
};
use agentic_html_sketch::{
    Applied, Backdrop, Fault, Images, ItemId, MOST_IMAGE_BYTES, MOST_OPERATIONS, Napkin, Refusal, Sketch,
};
use agentic_html_store::{NewVersion, Write};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::{Drawing, Sketches, expect_sketch, stage_images, undo};
use crate::{
    Error, Limit, Result, Session,
    session::ChainLock,
    state::{State, Turn, runs, versions},
    sync,
};

/// A person can move or paste a great deal with one gesture.
const MOST_OPERATIONS_BY_HAND: usize = 5000;
const BACKDROP_BYTES: Limit =
    Limit::new("backdrop_bytes", MOST_IMAGE_BYTES, "bytes of backdrops in a sketch");

/// Who makes a change. People do not wait for each other's gestures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DrawnBy {
    Person,
    Agent,
    /// The browser's agent, through a person's canvas. Its steps are that person's to undo.
    AgentInTab,
}

impl DrawnBy {
    /// The caller, by the name that others should see on the change.
    pub(super) fn signature(self, caller: &Author) -> Author {
        let name = match self {
            Self::AgentInTab => format!("{}’s agent", caller.name),
            Self::Agent if caller.id == Author::LOCAL => "Agent".into(),
            Self::Agent | Self::Person => caller.name.clone(),
        };
        Author { id: caller.id.clone(), name }
    }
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

pub async fn apply_operations(
    session: &Session,
    sketches: &Sketches,
    drawn_by: DrawnBy,
    operations: Json,
) -> Result<Edited> {
    let most = if drawn_by == DrawnBy::Person { MOST_OPERATIONS_BY_HAND } else { MOST_OPERATIONS };
    session
        .once(edit(session, sketches, drawn_by, Images::new(), move |head| head.apply(&operations, most)))
        .await
}

/// Replaces all that is drawn with a file's content.
pub async fn import(
    session: &Session,
    sketches: &Sketches,
    drawn_by: DrawnBy,
    Napkin { sketch, images, .. }: Napkin,
) -> Result<Edited> {
    session
        .once(edit(session, sketches, drawn_by, images, move |_| Ok(Applied { sketch, ids: Vec::new() })))
        .await
}

pub async fn trace_frame(
    session: &Session,
    sketches: &Sketches,
    drawn_by: DrawnBy,
    frame: String,
) -> Result<Edited> {
    let trace = move |head: Sketch| frame.parse().and_then(|frame| head.trace(frame)).map_err(refusal);
    session.once(edit(session, sketches, drawn_by, Images::new(), trace)).await
}

pub(super) async fn edit(
    session: &Session,
    sketches: &Sketches,
    drawn_by: DrawnBy,
    images: Images,
    work: impl FnOnce(Sketch) -> Result<Applied, Refusal> + Send + 'static,
) -> Result<Edited> {
    let Some(mut step) = Step::begin(session, sketches, drawn_by).await? else {
        return Ok(Edited::mid_gesture());
    };
    let sketch = step.head.sketch.clone().with_ids_after(step.record.last_id);
    let applied = match session.cores().run_in_place(0, move || work(sketch)).await? {
        Ok(applied) => applied,
        Err(refusal) => return Ok(Edited::Refused(Reason::Invalid, refusal)),
    };
    undo::record_step(&mut step.record, step.next.clone());
    step.commit(applied, images, Origin::Drawing, None).await
}

/// A change in the making, to the head that it holds still.
pub(super) struct Step<'a> {
    session: &'a Session,
    sketches: &'a Sketches,
    state: Arc<State>,
    pub(super) head: Arc<Drawing>,
    /// As the commit is to leave it.
    pub(super) record: SketchRecord,
    pub(super) next: SketchStep,
    _lock: ChainLock,
}

impl<'a> Step<'a> {
    /// `None` while the caller has to wait for a gesture.
    pub(super) async fn begin(
        session: &'a Session,
        sketches: &'a Sketches,
        drawn_by: DrawnBy,
    ) -> Result<Option<Self>> {
        let lock = session.lock_chain().await?;
        let may_draw = |state: &State| {
            expect_sketch(&state.record, state.session).and_then(|_| state.check_lock(&session.call))
        };
        let state = sync::check(session, session.state().await?, may_draw).await?;
        if drawn_by != DrawnBy::Person && sketches.studios.is_mid_gesture(&session.key) {
            return Ok(None);
        }
        Ok(Some(Self {
            session,
            sketches,
            head: sketches.drawing(session, state.record.head).await?,
            record: expect_sketch(&state.record, state.session)?.clone(),
            next: SketchStep {
                version: state.next_version(),
                author: drawn_by.signature(&session.call.principal.author),
            },
            state,
            _lock: lock,
        }))
    }

    /// Makes `applied` the head, and stores its new `images`. By default its summary counts what changed.
    pub(super) async fn commit(
        self,
        Applied { sketch, ids }: Applied,
        images: Images,
        origin: Origin,
        summary: Option<String>,
    ) -> Result<Edited> {
        let Self { session, sketches, state, head, mut record, next, _lock } = self;
        check_backdrops(session, &head.sketch, &sketch, &images).await?;
        let mut writes = stage_images(session, images).await?;
        let (id, now, run) = (
            state.id(next.version),
            session.store().now(),
            state.run_of(&session.call).map(|run| run.number),
        );
        let pack = move || {
            let (bytes, summary) =
                (sketch.to_bytes(), summary.unwrap_or_else(|| sketch.summary_since(&head.sketch)));
            let version = Version { run, ..Version::new(id.part, origin, next.author, now, &bytes) };
            let edits = Edits::of_entry(Edit::between(&head.bytes, &bytes));
            let packed = NewVersion::pack(version.clone(), &bytes, Some((&head.bytes, &edits)))?;
            Ok::<_, Error>((version, packed, Arc::new(Drawing { id, sketch, bytes }), summary))
        };
        let (version, packed, drawing, mut summary) = session.cores().run_in_place(0, pack).await??;
        writes.push(Write::Version(packed));
        record.last_id = record.last_id.max(drawing.sketch.last_id());
        summary[..1].make_ascii_uppercase();

        let decide = move |turn: &mut Turn| {
            turn.state.check_lock(turn.call)?;
            versions::append(turn, &version, Some(&summary))?;
            turn.state.record.kind = DocumentKind::Sketch(record);
            turn.write_all(writes);
            runs::renew(turn);
            turn.reply(Edited::Made { version: id, ids, summary })
        };
        session.decide(decide).await.inspect(|_| sketches.keep(session, drawing))
    }
}

/// Whatever brings a picture in, even an undo, must leave a sketch whose file can be opened again.
async fn check_backdrops(session: &Session, head: &Sketch, next: &Sketch, unstored: &Images) -> Result<()> {
    let shown = |sketch: &Sketch| -> HashSet<Hash> {
        sketch.all::<Backdrop>().filter_map(|backdrop| backdrop.image.parse().ok()).collect()
    };
    let (pictures, mut bytes) = (shown(next), 0);
    if pictures.is_subset(&shown(head)) {
        return Ok(());
    }
    for hash in pictures {
        bytes += match unstored.get(&hash.to_string()) {
            Some(png) => png.len(),
            None => session.store().blob_size(&session.key, hash).await?.unwrap_or(0) as usize,
        };
    }
    BACKDROP_BYTES.check(bytes)
}
