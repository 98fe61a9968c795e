//! A tenant's sessions as an inbox lists them.

use std::{fs, path::Path, sync::Arc};

use agentic_html_model::*;
use agentic_html_store::*;
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::samples::*;

fn at(time: Timestamp, record: &SessionRecord) -> (SessionRecord, Commit) {
    let events = vec![Event { at: time, ..event("changed") }];
    (SessionRecord { updated_at: time, ..record.clone() }, Commit { writes: Vec::new(), events })
}

async fn add(store: &dyn Store, record: SessionRecord, notes: Vec<Note>) -> SessionKey {
    let key = SessionKey { tenant: tenant(store, "a").await, session: SessionId::random() };
    let (record, mut commit) = at(record.updated_at, &record);
    commit.writes.extend(notes.into_iter().map(|note| Write::Note(Arc::new(note))));
    store.create(&key, record, commit).await.unwrap();
    key
}

fn named(name: &str) -> SessionRecord {
    SessionRecord::new(DocumentKind::Page, name.into(), in_seconds(0))
}

fn all() -> SessionQuery {
    SessionQuery { limit: 100, ..SessionQuery::default() }
}

async fn find(store: &dyn Store, query: SessionQuery) -> SessionPage {
    store.find_sessions(&TenantId::new("a"), query).await.unwrap()
}

fn ids(page: &SessionPage) -> Vec<SessionId> {
    page.sessions.iter().map(|listed| listed.id).collect()
}

pub(crate) async fn paging_gives_each_session_once_however_they_change(store: &dyn Store) {
    let (mut random, now, mut keys) = (StdRng::seed_from_u64(20), in_seconds(0), Vec::new());
    for number in 0..24 {
        // Some share a time, and some changed only lately.
        let updated_at = now - SignedDuration::from_secs(5 + number / 2 * 6);
        keys.push(add(store, SessionRecord { updated_at, ..named("page") }, Vec::new()).await);
    }
    let before = find(store, all()).await;
    assert!(before.sessions.is_sorted_by(|one, next| one.record.updated_at >= next.record.updated_at));
    let skipping = SessionQuery { start: "20".parse().unwrap(), ..all() };
    assert_eq!(ids(&find(store, skipping).await), ids(&before)[20..]);

    let (mut seen, mut start) = (Vec::new(), ListStart::default());
    loop {
        let page = find(store, SessionQuery { start, limit: 5, ..all() }).await;
        seen.extend(ids(&page));
        let Some(next) = page.next else { break };
        start = next.to_string().parse().unwrap();
        for _ in 0..6 {
            // The first is a commit that was under way when the list was begun.
            let time = if seen.len() == 5 { now - SignedDuration::from_secs(1) } else { in_seconds(0) };
            let (record, mut commit) = at(time, &named("changed"));
            commit.writes.push(Write::Session(record.into()));
            store.commit(&keys[random.random_range(0..keys.len())], Epoch::CREATED, commit).await.unwrap();
        }
    }
    assert_eq!(seen, ids(&before));
    assert_eq!(find(store, all()).await.sessions[0].record.name, "changed");
}

pub(crate) async fn sessions_are_found_by_their_words_and_by_whom_they_wait_for(store: &dyn Store) {
    let ada = Author { id: "ada".into(), name: "Ada".into() };
    let said = |number, state, comment: &str| {
        let note = note(number, state);
        Note { body: NoteBody { comment: comment.into(), ..note.body.clone() }, ..note }
    };
    let (created_at, unknown) = (in_seconds(0), Unknown::default());
    let reply = Reply {
        author: ada.clone(),
        from: Side::Reviewer,
        message: "Teal".into(),
        ask: false,
        created_at,
        unknown,
    };
    let notes = vec![
        said(1, NoteState::Open, "50%\0 ÉTÉ"),
        said(2, NoteState::Open, "Warmer"),
        Note { replies: vec![reply], ..said(3, NoteState::Asked, "Colour") },
        said(4, NoteState::Draft, "Secret"),
    ];
    let (page_path, label) = (Some("shop/prices.html".into()), Some("site#12".to_owned()));
    let prices =
        add(store, SessionRecord { page_path, label: label.clone(), ..named("Prices") }, notes).await;
    let resolved = || vec![Note { author: ada.clone(), ..said(1, NoteState::Resolved, "500 more") }];
    add(store, named("Live"), resolved()).await;
    let review = Some(Review { finished: true, port: None });
    add(store, SessionRecord { review, ..named("Finished") }, resolved()).await;
    add(store, SessionRecord { review: None, ..named("Closed") }, vec![note(1, NoteState::Open)]).await;

    let names = async |query| {
        let mut names: Vec<_> =
            find(store, query).await.sessions.into_iter().map(|it| it.record.name).collect();
        names.sort();
        names.join(" ")
    };
    for (search, found) in [
        ("PRICES", "Prices"),
        ("shop/ #12", "Prices"),
        ("été prices", "Prices"),
        ("teal colour", "Prices"),
        ("50%", "Prices"),
        ("50", "Finished Live Prices"),
        ("5_0", ""),
        ("teal warmer", ""),
        ("secret", ""),
        ("comment", ""),
        ("s h o p p r i", "Prices"),
        ("prices shop site teal colour html #12", "Prices"),
        ("prices shop site teal colour html #13", ""),
        ("prices\\", ""),
    ] {
        assert_eq!(names(SessionQuery { search: search.into(), ..all() }).await, found, "{search}");
    }
    assert_eq!(names(SessionQuery { needs_person: Some("ada".into()), ..all() }).await, "Live Prices");
    assert_eq!(names(SessionQuery { needs_person: Some(author().id), ..all() }).await, "");
    assert_eq!(names(SessionQuery { needs_agent: true, ..all() }).await, "Prices");
    assert_eq!(names(SessionQuery { label: label.clone(), ..all() }).await, "Prices");
    assert_eq!(
        names(SessionQuery { ids: vec![SessionId::random(), prices.session], ..all() }).await,
        "Prices"
    );

    let listed = find(store, SessionQuery { search: "warm".into(), ..all() }).await.sessions.remove(0);
    assert_eq!(listed.matching_note.unwrap().number, NoteNo(2));
    assert_eq!(listed.waiting.len(), 2);
    assert!(listed.waiting.contains(&WaitingNotes { need: Need::Work, person: None, count: 2 }));
    assert!(listed.waiting.contains(&WaitingNotes { need: Need::Answer, person: Some(ada), count: 1 }));

    let accepted = Write::Note(Arc::new(note(3, NoteState::Accepted)));
    store.commit(&prices, Epoch::CREATED, writes([accepted])).await.unwrap();
    assert_eq!(names(SessionQuery { needs_person: Some("ada".into()), ..all() }).await, "Live");

    let twin = || SessionRecord { label: label.clone(), ..named("Twin") };
    assert_eq!(store.create(&key("a"), twin(), Commit::default()).await, Err(StoreError::FileTaken));
    let other = tenant(store, "b").await;
    store.create(&key("b"), twin(), Commit::default()).await.unwrap();
    assert_eq!(store.find_sessions(&other, all()).await.unwrap().sessions.len(), 1);
}

#[tokio::test]
async fn the_notes_of_earlier_releases_are_searched_and_counted() {
    for released in ["store-1.db", "store-4.db"] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("test.db");
        fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/released").join(released), &path)
            .unwrap();
        let store = SqlStore::open_sqlite(&path).unwrap();
        let query =
            SessionQuery { search: "page.html PLAÎT".into(), needs_person: Some("local".into()), ..all() };
        let found = store.find_sessions(&TenantId::local(), query).await.unwrap().sessions;
        assert_eq!(found.len(), 1, "{released}");
        assert!(found[0].waiting.iter().any(|notes| notes.need == Need::Answer), "{released}");
    }
}
