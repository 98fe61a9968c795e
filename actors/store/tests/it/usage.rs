//! A tenant's bytes: all that it stores counts, and is given back.

use std::{fs, path::Path, sync::Arc};

use agentic_html_backends::Postgres;
use agentic_html_model::*;
use agentic_html_store::*;
use futures_util::future::join_all;
use rusqlite::Connection;

use crate::{open_sqlite, samples::*};

const LARGE: usize = 10_000;

fn large() -> String {
    "é".repeat(LARGE / 2)
}

fn large_note(number: u32) -> Write {
    Write::Note(Arc::new(note(number, NoteState::Failed { reason: large() })))
}

/// Each stores [`LARGE`] bytes in a place of its own.
async fn large_commits(store: &dyn Store, key: &SessionKey) -> Vec<Commit> {
    let author = Author { name: large(), ..author() };
    let noise: Vec<u8> = (0..LARGE).map(|_| rand::random()).collect();
    vec![
        writes([Write::Session(Box::new(SessionRecord { name: large(), ..session(None) }))]),
        writes([first_version(&noise)]),
        writes([version(Version { author, ..record(2, None, b"") }, b"", None)]),
        writes([large_note(1)]),
        writes([Write::Placement(NoteNo(1), VersionNo(1), Arc::new(placement(&large())))]),
        writes([Write::Shifts(
            VersionNo(2),
            vec![Shift { path: Some(large()), runs: Vec::new(), joined: Vec::new() }],
        )]),
        writes([Write::Run(Box::new(Run { label: Some(large()), ..run(in_seconds(60)) }))]),
        writes([Write::Step(RunNo(1), Step { detail: Some(large()), ..step(1) })]),
        writes([asset(store, key, &noise).await]),
        writes([Write::Joined(JoinedFile { path: large(), ..joined(1) })]),
        writes([Write::Receipt(Hash::random(), receipt(&large(), in_seconds(60)))]),
        Commit { writes: Vec::new(), events: vec![Event { summary: large(), ..event("large") }] },
    ]
}

pub(crate) async fn all_that_a_session_stores_counts_until_it_is_deleted(store: &dyn Store) {
    let ((key, epoch), (bystander, _)) = (owned(store, "a").await, owned(store, "b").await);
    let untouched = bytes(store, &bystander.tenant).await;
    let reply = writes([Write::HeadReply(large())]);
    for (number, commit) in large_commits(store, &key).await.into_iter().chain([reply]).enumerate() {
        let before = bytes(store, &key.tenant).await;
        store.commit(&key, epoch, commit).await.unwrap();
        let grown = (bytes(store, &key.tenant).await - before) as usize;
        assert!((LARGE - 100..LARGE + 1000).contains(&grown), "commit {number} counts {grown}");
    }

    let before = bytes(store, &key.tenant).await;
    store.commit(&key, epoch, writes([Write::HeadReply(String::new())])).await.unwrap();
    assert_eq!(bytes(store, &key.tenant).await, before - LARGE as u64);
    store.commit(&key, epoch, writes([Write::Note(Arc::new(note(1, NoteState::Open)))])).await.unwrap();
    assert!(bytes(store, &key.tenant).await <= before - 2 * LARGE as u64);

    store.commit(&key, epoch, writes([Write::DeleteSession])).await.unwrap();
    assert_eq!((bytes(store, &key.tenant).await, bytes(store, &bystander.tenant).await), (0, untouched));
}

pub(crate) async fn what_expires_stops_counting(store: &dyn Store) {
    let (key, epoch) = owned(store, "a").await;
    let before = bytes(store, &key.tenant).await;
    let expired = Write::Receipt(Hash::random(), receipt("old", in_seconds(-1)));
    let render = blob(store, &key, BlobUse::Render, b"shot").await;
    store
        .commit(&key, epoch, Commit { events: vec![event("old")], ..writes([expired, render]) })
        .await
        .unwrap();
    assert!(bytes(store, &key.tenant).await > before);

    store.remove_expired().await.unwrap();
    store.remove_events(&key.tenant, in_seconds(60)).await.unwrap();
    store.remove_images(&key.tenant, Some(in_seconds(60)), in_seconds(60)).await.unwrap();
    assert_eq!(bytes(store, &key.tenant).await, before);
}

pub(crate) async fn a_blob_counts_once_however_often_it_is_written(store: &dyn Store) {
    let (one, other) = (owned(store, "a").await, owned(store, "a").await);
    let (tenant, content) = (&one.0.tenant, large().into_bytes());
    let mut counts = Vec::new();
    for (key, epoch) in [&one, &other, &one, &other] {
        let both = [asset(store, key, &content).await, blob(store, key, BlobUse::Render, &content).await];
        store.commit(key, *epoch, writes(both)).await.unwrap();
        counts.push(bytes(store, tenant).await as usize);
    }
    assert!(counts[1] < 2 * LARGE && counts[2..] == [counts[1]; 2], "{counts:?}");
    store.commit(&one.0, one.1, writes([Write::DeleteSession])).await.unwrap();
    assert!(bytes(store, tenant).await > LARGE as u64);
}

pub(crate) async fn a_full_tenant_can_only_wind_down(store: &dyn Store) {
    let (key, epoch) = owned(store, "a").await;
    store.commit(&key, epoch, writes([large_note(1), large_note(2)])).await.unwrap();
    set_quota(store, &key.tenant, 1).await;
    let before = bytes(store, &key.tenant).await;
    let replacing = writes([Write::DeleteNote(NoteNo(2)), large_note(2)]);
    let review = Some(Review { finished: true, ..Review::default() });
    let finished = Write::Session(Box::new(SessionRecord { review, ..session(None) }));
    let renaming = Commit { events: vec![event("sketch_renamed")], ..writes([finished]) };
    for commit in large_commits(store, &key).await.into_iter().chain([replacing, renaming]) {
        assert_eq!(store.commit(&key, epoch, commit).await, Err(StoreError::Quota("bytes")));
    }
    assert_eq!(bytes(store, &key.tenant).await, before);

    let (epoch, _) = store.claim(&key).await.unwrap().unwrap();
    let ending = Ending { outcome: Outcome::Cancelled, at: in_seconds(0), output: None, failure: None };
    let ended = Write::Run(Box::new(Run { ending: Some(ending), ..run(in_seconds(0)) }));
    for write in [Write::DeleteNote(NoteNo(2)), ended, Write::RevokeViewers, Write::DeleteSession] {
        store.commit(&key, epoch, Commit { events: vec![event("done")], ..writes([write]) }).await.unwrap();
    }
}

fn audited(at: Timestamp) -> AccountWrite {
    AccountWrite::Audit(AuditEntry { at, actor: author(), command: "export_tenant".into(), subject: None })
}

pub(crate) async fn a_full_tenants_account_grows_only_so_far(store: &dyn Store) {
    let (key, epoch) = owned(store, "a").await;
    set_quota(store, &key.tenant, 1).await;
    let export = || store.administer(&key.tenant, vec![audited(in_seconds(0))]);
    for _ in 0..20 {
        assert!(join_all((0..50).map(|_| export())).await.iter().all(Result::is_ok));
    }
    assert_eq!(export().await, Err(StoreError::Quota("bytes")));

    let ada = Subscriber::member("member-a", "a@example.com", "Ada");
    let enrol = AccountWrite::Outbox(OutboxWrite::Enrol(ada.clone()).into());
    store.administer(&key.tenant, vec![enrol]).await.unwrap();
    for (is_on, state) in [(false, Subscription::Off), (true, Subscription::On)] {
        assert_eq!(store.set_subscription(ada.id(), is_on).await, Ok(true));
        assert_eq!(store.subscriber(&key.tenant, "member-a", None).await.unwrap().unwrap().1, state);
    }

    let revocation = vec![AccountWrite::Revoke("key".into()), audited(in_seconds(0))];
    store.administer(&key.tenant, revocation).await.unwrap();
    store.commit(&key, epoch, writes([Write::DeleteSession])).await.unwrap();
    set_quota(store, &key.tenant, 2).await;
    assert_eq!(export().await, Ok(()));
}

pub(crate) async fn a_full_tenants_link_keeps_few_viewers(store: &dyn Store) {
    let key = SessionKey { tenant: tenant(store, "a").await, ..key("a") };
    let open = SessionRecord { review: Some(Review::default()), ..session(None) };
    store.create(&key, open, Commit::default()).await.unwrap();
    let link = UrlKind::Hosted(None).link(key.session, new_secret(), in_seconds(0));
    store.administer(&key.tenant, vec![AccountWrite::Credential(link.clone())]).await.unwrap();
    let viewers: Vec<_> = (600..640).map(|life| viewer(in_seconds(life))).collect();
    for (number, viewer) in viewers.iter().enumerate() {
        if number == 30 {
            set_quota(store, &key.tenant, 1).await;
        }
        let admit = AccountWrite::Admit(key.session, link.secret, viewer.clone());
        store.administer(&key.tenant, vec![admit]).await.unwrap();
    }
    for (number, viewer) in viewers.iter().enumerate() {
        let found = store.viewer(ViewerCredential::Secret(viewer.secret)).await.unwrap();
        assert_eq!(found.is_some(), number >= 10, "viewer {number}");
    }

    // A mail's viewer ends before all the others, and its subscriber's is the next.
    let (subscribed, mailed) = (viewers[10].secret, viewer(in_seconds(500)));
    let guest = GuestSubscriber { address: "g@example.com".into(), session: key.session, viewer: subscribed };
    let invitation =
        Invitation { address: Hash::of(b"g"), link: link.secret, since: in_seconds(-60), most: [1; 3] };
    let invite = OutboxWrite::Invite(Subscriber::guest("g", "Grace", guest), invitation);
    store.administer(&key.tenant, vec![AccountWrite::Outbox(invite.into())]).await.unwrap();
    let admit = AccountWrite::Admit(key.session, link.secret, mailed.clone());
    store.administer(&key.tenant, vec![admit]).await.unwrap();
    for (secret, is_kept) in [(mailed.secret, true), (subscribed, true), (viewers[11].secret, false)] {
        assert_eq!(store.viewer(ViewerCredential::Secret(secret)).await.unwrap().is_some(), is_kept);
    }
}

pub(crate) async fn old_audit_entries_go_only_when_asked_and_free_their_bytes(store: &dyn Store) {
    let tenant = tenant(store, "a").await;
    let times = [Timestamp::UNIX_EPOCH; 6].into_iter().chain([in_seconds(-600); 2]);
    store.administer(&tenant, times.map(audited).collect()).await.unwrap();
    let kept = async || {
        let bytes = store.tenant(&tenant).await.unwrap().unwrap().1.bytes;
        (store.audit_log(&tenant, 0, 1).await.unwrap()[0].0, bytes)
    };
    store.remove_events(&tenant, in_seconds(0)).await.unwrap();
    let before = kept().await;
    store.remove_audit(&tenant, in_seconds(-3600)).await.unwrap();
    let after = kept().await;
    assert_eq!((before.0, after.0, after.1 < before.1 / 2), (1, 7, true));
}

#[tokio::test]
async fn no_table_escapes_the_count() {
    let (_store, folder) = open_sqlite();
    let uncounted = "SELECT group_concat(name ORDER BY name) FROM sqlite_schema AS t WHERE type = 'table'
                     AND t.name || '_deleting' NOT IN (SELECT name FROM sqlite_schema WHERE type = 'trigger')";
    let database = Connection::open(folder.path().join("test.db")).unwrap();
    assert_eq!(
        database.query_row(uncounted, [], |row| row.get::<_, String>(0)).unwrap(),
        "loose_objects,migrations,tenants"
    );
}

/// The released store's rows, as a script for PostgreSQL.
fn dump(database: &Connection) -> String {
    let tables = "audit sessions versions notes placements runs steps blobs blob_users credentials viewers events receipts migrations";
    let mut script = "UPDATE tenants SET last_seq = 1000, last_audit = 1000, sessions = 3;".to_owned();
    for table in tables.split(' ') {
        let mut select = database.prepare(&format!("SELECT * FROM {table}")).unwrap();
        let (columns, mut rows) = (select.column_count(), select.query([]).unwrap());
        while let Some(row) = rows.next().unwrap() {
            let literal = |column: usize| {
                let quote = "SELECT iif(typeof(?1) = 'blob', quote('\\x' || hex(?1)), quote(?1))";
                let value: rusqlite::types::Value = row.get(column).unwrap();
                database.query_row(quote, [value], |row| row.get::<_, String>(0)).unwrap()
            };
            let values: Vec<_> = (0..columns).map(literal).collect();
            script += &format!("INSERT INTO {table} VALUES ({});", values.join(", "));
        }
    }
    script
}

/// The count is right if taking everything away leaves none.
#[tokio::test]
async fn a_store_of_the_first_release_is_counted_afresh() {
    let (folder, server) = (tempfile::tempdir().unwrap(), Postgres::start(None));
    let (path, url) = (folder.path().join("test.db"), server.create_database("released"));
    fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/released/store-1.db"), &path).unwrap();
    let released = Connection::open(&path).unwrap();
    released.execute("DELETE FROM audit", []).unwrap();
    let counted: u64 = released.query_row("SELECT bytes FROM tenants", [], |row| row.get(0)).unwrap();
    let schema = include_str!("../../src/sql/migrations/001_initial.sql");
    let schema = schema.replace(" INTEGER", " BIGINT").replace(" BLOB", " BYTEA").replace(") STRICT;", ");");
    let ledger = "CREATE TABLE migrations (version BIGINT PRIMARY KEY, oldest_reader BIGINT NOT NULL);";
    server.run("released", &[ledger, &schema, &dump(&released)].concat());

    let (local, mut counts) = (TenantId::local(), Vec::new());
    for store in [SqlStore::open_sqlite(&path).unwrap(), SqlStore::connect_postgres(&url).await.unwrap()] {
        counts.push(bytes(&store, &local).await);
        let rows = store.export(&local, None).await.unwrap().unwrap().rows;
        let blobs: Vec<_> = rows.iter().filter(|row| row.table == "blobs").collect();
        assert!(!blobs.is_empty());
        for blob in blobs {
            assert_eq!(blob.columns["hash"], Hash::of(blob.content.as_ref().unwrap()).to_string());
        }
        for (session, _) in store.sessions(&local, 0, 9).await.unwrap() {
            let key = SessionKey { tenant: local.clone(), session };
            let (epoch, _) = store.claim(&key).await.unwrap().unwrap();
            store.commit(&key, epoch, writes([Write::DeleteSession])).await.unwrap();
        }
        assert_eq!(store.tenant(&local).await.unwrap().unwrap().1, Usage::default());
    }
    assert!(counts[0] == counts[1] && counts[0] > counted, "{counts:?} from {counted}");
}
