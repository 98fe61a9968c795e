use std::collections::BTreeMap;

use agentic_html_engine::{Anchor, Edit};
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
        kind: DocumentKind::Page,
        name: "page.html".into(),
        created_at: in_seconds(0),
        updated_at: in_seconds(0),
        head: VersionNo(1),
        head_request: None,
        active_run: None,
        counts: Counts::default(),
        review: None,
        page_path: None,
        runtime_files: Default::default(),
        file: path.map(|path| SourceFile {
            path: path.into(),
            root: None,
            watch: true,
            write_back: true,
            disk_hash: Hash::of(b""),
            pending_write: false,
        }),
    }
}

/// Made if it does not exist.
pub(crate) async fn tenant(store: &dyn Store, name: &str) -> TenantId {
    let id = TenantId::new(name);
    if store.tenant(&id).await.unwrap().is_none() {
        let record = Tenant { name: name.into(), created_at: in_seconds(0), quotas: Quotas::default() };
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
        kind: kind.into(),
        at: in_seconds(0),
        summary: kind.into(),
        version: None,
        run: None,
        detail: None,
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
        number: VersionNo(number),
        parent: parent.map(|parent| parent.number),
        generation: parent.map_or(0, |parent| parent.generation + 1),
        fork: parent.is_some_and(|parent| parent.number.0 + 1 != number),
        origin: Origin::Patch,
        author: author(),
        run: None,
        created_at: in_seconds(0),
        size: bytes.len() as u64,
        hash: Hash::of(bytes),
        assets: None,
        notes: BTreeMap::from([(0, NoteNo(1))]),
        metadata: None,
    }
}

pub(crate) fn version(record: Version, bytes: &[u8], parent: Option<(&[u8], &Edit)>) -> Write {
    Write::Version(NewVersion::pack(record, bytes, parent).unwrap())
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
    }
}
