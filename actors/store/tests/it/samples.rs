use std::collections::BTreeMap;

use agentic_html_engine::{Anchor, Edit};
use agentic_html_model::*;
use agentic_html_store::*;

pub(crate) fn key(tenant: &str) -> SessionKey {
    SessionKey { tenant: TenantId::new(tenant), session: SessionId::random() }
}

pub(crate) fn in_seconds(seconds: i64) -> Timestamp {
    Timestamp::now() + SignedDuration::from_secs(seconds)
}

pub(crate) fn author() -> Author {
    Author { id: "local".into(), name: "'); DROP TABLE sessions; --".into() }
}

pub(crate) fn session(path: Option<&str>) -> SessionRecord {
    SessionRecord {
        review: None,
        file: path.map(|path| SourceFile::new(path.into(), Hash::of(b""))),
        ..SessionRecord::new(DocumentKind::Page, "page.html".into(), in_seconds(0))
    }
}

/// Made if it does not exist.
pub(crate) async fn tenant(store: &dyn Store, name: &str) -> TenantId {
    let id = TenantId::new(name);
    if store.tenant(&id).await.unwrap().is_none() {
        let record = Tenant {
            name: name.into(),
            created_at: in_seconds(0),
            quotas: Quotas::default(),
            unknown: Unknown::default(),
        };
        store.administer(&id, vec![AccountWrite::CreateTenant(record)]).await.unwrap();
    }
    id
}

/// A new session, and the epoch that may write to it.
pub(crate) async fn owned(store: &dyn Store, name: &str) -> (SessionKey, Epoch) {
    let key = SessionKey { tenant: tenant(store, name).await, session: SessionId::random() };
    store.create(&key, session(None), Commit::default()).await.unwrap();
    let (epoch, _) = store.claim(&key).await.unwrap().unwrap();
    (key, epoch)
}

pub(crate) fn writes<const N: usize>(writes: [Write; N]) -> Commit {
    Commit { writes: writes.into(), events: Vec::new() }
}

pub(crate) fn event(kind: &str) -> Event {
    Event {
        kind: EventKind::Unknown { kind: kind.into(), detail: None },
        at: in_seconds(0),
        summary: kind.into(),
        version: None,
        run: None,
    }
}

pub(crate) fn logged(kind: &str) -> Commit {
    Commit { writes: Vec::new(), events: vec![event(kind)] }
}

pub(crate) fn everything() -> EventQuery {
    EventQuery { after_seq: 0, limit: 10_000, session: None, kind: None }
}

pub(crate) fn record(number: u32, parent: Option<&Version>, bytes: &[u8]) -> Version {
    Version {
        parent: parent.map(|parent| parent.number),
        generation: parent.map_or(0, |parent| parent.generation + 1),
        fork: parent.is_some_and(|parent| parent.number.0 + 1 != number),
        notes: BTreeMap::from([(0, NoteNo(1))]),
        ..Version::new(VersionNo(number), Origin::Patch, author(), in_seconds(0), bytes)
    }
}

pub(crate) fn version(record: Version, bytes: &[u8], parent: Option<(&[u8], &Edit)>) -> Write {
    let edits = parent.map(|(_, edit)| Edits::of_entry(edit.clone()));
    Write::Version(NewVersion::pack(record, bytes, parent.map(|(old, _)| old).zip(edits.as_ref())).unwrap())
}

pub(crate) async fn blob(store: &dyn Store, key: &SessionKey, purpose: BlobUse, bytes: &[u8]) -> Write {
    Write::Blob(purpose, store.stage(&key.tenant, Hash::of(bytes), bytes.into()).await.unwrap())
}

pub(crate) async fn asset(store: &dyn Store, key: &SessionKey, bytes: &[u8]) -> Write {
    blob(store, key, BlobUse::Asset, bytes).await
}

pub(crate) fn joined(number: u32) -> JoinedFile {
    let (path, file) = (format!("{number}.html"), File::of(b"<p>"));
    JoinedFile { number, path, file, until: VersionNo(1), was_asked_for: true }
}

pub(crate) fn first_version(bytes: &[u8]) -> Write {
    version(record(1, None, bytes), bytes, None)
}

pub(crate) fn note(number: u32, state: NoteState) -> Note {
    let body = NoteBody {
        comment: "Bigger \0 \u{202e} 🌿".into(),
        kind: NoteKind::Region,
        script_made: false,
        viewport: Some(Viewport { width: 390, height: 844 }),
        region: Some(Rect { x: 0.5, y: -1.0, width: 2.0, height: 3.0 }),
        ink: vec![vec![[1.0, 2.5]]],
        fragment: None,
        attachments: Vec::new(),
        path: None,
        rendered: None,
        source_candidates: Vec::new(),
        capture: None,
        unknown: Unknown::default(),
    };
    Note {
        number: NoteNo(number),
        made_on: VersionNo(1),
        author: author(),
        created_at: in_seconds(0),
        body,
        state,
        held: false,
        unheard: false,
        replies: Vec::new(),
        addressed_in: Vec::new(),
        reverted_in: None,
        baseline: None,
        taken_back: None,
        unknown: Unknown::default(),
    }
}

pub(crate) fn placement(selector: &str) -> Placement {
    let original = Anchor {
        selector: selector.into(),
        quote: None,
        tag: "p".into(),
        summary: "<p>".into(),
        text_selection: false,
    };
    Placement { main: Pin { original, current: None, seen_at: None }, more: Vec::new(), hits: Vec::new() }
}

pub(crate) fn run(deadline: Timestamp) -> Run {
    Run {
        number: RunNo(1),
        base: VersionNo(1),
        holder: author(),
        token: None,
        label: None,
        created_at: in_seconds(0),
        ttl_seconds: 1,
        deadline,
        steps: 0,
        base_stale: false,
        last_version: None,
        ending: None,
        unknown: Unknown::default(),
    }
}

pub(crate) fn step(seq: u32) -> Step {
    Step {
        seq,
        kind: StepKind::Tool,
        summary: "x".into(),
        detail: None,
        ok: Some(false),
        at: Timestamp::UNIX_EPOCH,
    }
}

pub(crate) fn receipt(reply: &str, expires_at: Timestamp) -> Receipt {
    Receipt { request: Hash::of(b"request"), reply: reply.into(), expires_at }
}

pub(crate) fn viewer(expires_at: Timestamp) -> Viewer {
    Viewer {
        author: author(),
        secret: Hash::random(),
        grant: new_secret(),
        expires_at,
        read_only: false,
        is_outsider: false,
        unknown: Unknown::default(),
    }
}

pub(crate) async fn bytes(store: &dyn Store, tenant: &TenantId) -> u64 {
    store.tenant(tenant).await.unwrap().unwrap().1.bytes
}

pub(crate) async fn set_quota(store: &dyn Store, tenant: &TenantId, bytes: u64) {
    let (mut record, _) = store.tenant(tenant).await.unwrap().unwrap();
    record.quotas.bytes = Some(bytes);
    store.administer(tenant, vec![AccountWrite::UpdateTenant(record)]).await.unwrap();
}

/// Enough to go to a bucket.
pub(crate) const FILM_BYTES: u64 = 300_000;

pub(crate) fn film(number: u8) -> Vec<u8> {
    let frame: Vec<_> = (0..250).map(|byte| byte ^ number).collect();
    frame.repeat(FILM_BYTES as usize / frame.len())
}

pub(crate) fn delta(base: &[u8], bytes: &[u8]) -> Option<Delta> {
    Delta::pack((Hash::of(base), base), &Edit::between(base, bytes), (Hash::of(bytes), bytes)).unwrap()
}

pub(crate) fn stylesheet(number: usize) -> Vec<u8> {
    format!("{}p {{ order: {number} }}\n", "a { color: red }\n".repeat(200)).into()
}

/// Each can be kept as a delta against any other.
pub(crate) fn stylesheets(count: usize) -> Vec<Vec<u8>> {
    (1..).map(stylesheet).filter(|sheet| delta(&stylesheet(0), sheet).is_some()).take(count).collect()
}
