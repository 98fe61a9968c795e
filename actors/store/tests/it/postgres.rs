//! What only a database with many writers can show. Nothing here is timed: a test holds a lock, and
//! looks at what gets past it.

use std::{sync::Arc, time::Duration};

use agentic_html_backends::{Link, PgBouncer, Postgres};
use agentic_html_model::*;
use agentic_html_store::*;
use deadpool_postgres::tokio_postgres::{self, Client, NoTls};
use futures_util::future::join_all;

use crate::samples::*;

/// More than a node has connections.
const BUSY_SESSIONS: usize = 40;

/// A store on an empty database, and an operator's own connection to that.
struct Database {
    url: String,
    store: SqlStore,
    operator: Client,
}

impl Database {
    async fn create(server: &Postgres, name: &str) -> Self {
        let url = server.create_database(name);
        let (operator, connection) = tokio_postgres::connect(&url, NoTls).await.unwrap();
        tokio::spawn(connection);
        Self { store: SqlStore::connect_postgres(&url).await.unwrap(), operator, url }
    }

    async fn run(&self, script: &str) {
        self.operator.batch_execute(script).await.unwrap();
    }

    async fn number(&self, query: &str) -> i64 {
        self.operator.query_one(query, &[]).await.unwrap().get(0)
    }

    async fn until_waiting(&self, connections: i64) {
        while self.number("SELECT count(*) FROM pg_locks WHERE NOT granted").await < connections {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }

    async fn busy_sessions(&self) -> Vec<(SessionKey, Epoch)> {
        tenant(&self.store, "busy").await;
        join_all((0..BUSY_SESSIONS).map(|_| owned(&self.store, "busy"))).await
    }
}

/// One test, since a server takes seconds to make.
#[tokio::test]
async fn writers_share_the_database() {
    let server = Postgres::start(None);
    let database = async |name| Database::create(&server, name).await;
    a_tenants_commits_share_a_turn_and_keep_no_other_tenant_waiting(database("commits").await).await;
    a_tenants_slow_reads_keep_no_other_tenant_waiting(database("reads").await).await;
    a_large_upload_does_not_hold_up_its_tenants_other_sessions(database("uploads").await).await;
    wrong_secrets_keep_no_known_one_waiting(database("secrets").await).await;
    a_commit_waits_for_no_other_and_its_reader_misses_nothing(database("unsettled").await).await;
    a_tenant_near_its_quota_counts_what_is_unsettled(database("margin").await).await;
    a_refusal_in_a_group_spares_the_others(database("groups").await).await;
    a_commit_that_is_given_up_stops_waiting_and_a_late_one_is_refused(database("late").await).await;
    a_conflict_is_retried_a_few_times(database("conflicts").await).await;
    a_blob_that_is_removed_while_it_is_taken_up_is_stored_again(database("blobs").await).await;
}

async fn a_tenants_commits_share_a_turn_and_keep_no_other_tenant_waiting(database: Database) {
    let (store, busy) = (&database.store, database.busy_sessions().await);
    let (quiet, epoch) = owned(store, "quiet").await;
    database.run("BEGIN; SELECT lock_tenant('busy')").await;
    let commits = join_all(busy.iter().map(|(key, epoch)| store.commit(key, *epoch, logged("busy"))));
    let meanwhile = async {
        database.until_waiting(1).await;
        store.commit(&quiet, epoch, logged("quiet")).await.unwrap();
        assert!(store.session(&busy[0].0).await.unwrap().is_some());
        database.run("COMMIT").await;
    };
    assert_eq!(tokio::join!(commits, meanwhile).0, vec![Ok(()); BUSY_SESSIONS]);
    let transactions = "SELECT count(DISTINCT xmin::TEXT) FROM sessions WHERE tenant = 'busy'";
    // The first four may have gone alone. The others went at least in pairs, even on one core.
    assert!(database.number(transactions).await <= 4 + BUSY_SESSIONS as i64 / 2);
}

async fn a_commit_that_is_given_up_stops_waiting_and_a_late_one_is_refused(database: Database) {
    let (key, epoch) = owned(&database.store, "stuck").await;
    database.run("BEGIN; SELECT lock_tenant('stuck')").await;
    let outcome = database.store.commit(&key, epoch, logged("never")).await;
    assert!(matches!(outcome, Err(StoreError::Backend(_))), "{outcome:?}");
    let gives_up_too = async {
        while database.number("SELECT count(*) FROM pg_locks WHERE NOT granted").await > 0 {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_mins(1), gives_up_too).await.expect("the server is still waiting");
    database.run("COMMIT").await;

    let late =
        "SELECT settle('stuck', 0, 0, '{}', '{}', '{}', '{}', '{}', FALSE, TRUE, now() - INTERVAL '1 s')";
    assert_eq!(database.operator.batch_execute(late).await.unwrap_err().code().unwrap().code(), "AH004");
}

async fn a_tenants_slow_reads_keep_no_other_tenant_waiting(database: Database) {
    let (store, busy) = (&database.store, database.busy_sessions().await);
    let (quiet, epoch) = owned(store, "quiet").await;
    database.run("BEGIN; LOCK TABLE steps").await;
    let reads = join_all(busy.iter().map(|(key, _)| store.steps(key, RunNo(1), 0, 1)));
    let meanwhile = async {
        database.until_waiting(4).await;
        store.commit(&quiet, epoch, logged("quiet")).await.unwrap();
        assert_eq!(store.events(&quiet.tenant, everything()).await.unwrap().events.len(), 1);
        database.run("COMMIT").await;
    };
    assert!(tokio::join!(reads, meanwhile).0.iter().all(Result::is_ok));
}

async fn a_large_upload_does_not_hold_up_its_tenants_other_sessions(database: Database) {
    let store = &database.store;
    let (uploader, other) = (owned(store, "a").await, owned(store, "a").await);
    let film = asset(store, &uploader.0, &vec![7; 2 << 20]).await;
    database.run("BEGIN; LOCK TABLE blobs").await;
    let upload = store.commit(&uploader.0, uploader.1, writes([film]));
    let meanwhile = async {
        database.until_waiting(1).await;
        store.commit(&other.0, other.1, logged("small")).await.unwrap();
        database.run("COMMIT").await;
    };
    assert_eq!(tokio::join!(upload, meanwhile).0, Ok(()));
}

async fn wrong_secrets_keep_no_known_one_waiting(database: Database) {
    let (store, tenant) = (&database.store, tenant(&database.store, "a").await);
    let grant = Grant::Key { role: KeyRole::Agent, may_sync_source: false };
    let key = Credential::new("key".into(), "CI".into(), Hash::random(), grant, in_seconds(0));
    store.administer(&tenant, vec![AccountWrite::Credential(key.clone())]).await.unwrap();
    assert!(store.credential(key.secret).await.unwrap().is_some());

    database.run("BEGIN; LOCK TABLE viewers").await;
    let guesses =
        join_all((0..BUSY_SESSIONS).map(|_| store.viewer(ViewerCredential::Secret(Hash::random()))));
    let meanwhile = async {
        database.until_waiting(4).await;
        assert!(store.credential(key.secret).await.unwrap().is_some());
        assert_eq!(store.own_credentials_with_id(&tenant, "key").await.unwrap().len(), 1);
        database.run("COMMIT").await;
    };
    assert_eq!(tokio::join!(guesses, meanwhile).0, vec![Ok(None); BUSY_SESSIONS]);
}

/// As a commit does that has numbered its events, and waits for the disk.
const HOLD_THE_LOG: &str =
    "BEGIN; SELECT settle('a', 0, 0, '{}', '{}', '{}', '{}', '{}', FALSE, TRUE, 'infinity')";

async fn a_commit_waits_for_no_other_and_its_reader_misses_nothing(database: Database) {
    let store = &database.store;
    let ((one, epoch), (other, other_epoch)) = (owned(store, "a").await, owned(store, "a").await);
    let before = bytes(store, &one.tenant).await;
    database.run(HOLD_THE_LOG).await;
    store.commit(&one, epoch, logged("first")).await.unwrap();
    store.commit(&other, other_epoch, logged("second")).await.unwrap();
    let grown = bytes(store, &one.tenant).await;
    assert_eq!(store.last_seqs(std::slice::from_ref(&one.tenant)).await.unwrap()[&one.tenant], 2);
    let release = async {
        database.until_waiting(1).await;
        database.run("ROLLBACK").await;
    };
    let log = tokio::join!(store.events(&one.tenant, everything()), release).0.unwrap();
    let read: Vec<_> = log.events.iter().map(|logged| (logged.seq, &*logged.event.summary)).collect();
    assert_eq!(read, [(1, "first"), (2, "second")]);
    assert!(grown > before && bytes(store, &one.tenant).await == grown);

    database.run(HOLD_THE_LOG).await;
    store.commit(&one, epoch, logged("goes with its session")).await.unwrap();
    database.run("ROLLBACK").await;
    for (key, epoch) in [(&one, epoch), (&other, other_epoch)] {
        store.commit(key, epoch, writes([Write::DeleteSession])).await.unwrap();
    }
    assert!(store.events(&one.tenant, everything()).await.unwrap().events.is_empty());
    assert_eq!(bytes(store, &one.tenant).await, 0);
}

async fn a_tenant_near_its_quota_counts_what_is_unsettled(database: Database) {
    let (store, (key, epoch)) = (&database.store, owned(&database.store, "a").await);
    let large =
        || Commit { writes: Vec::new(), events: vec![Event { summary: "x".repeat(6000), ..event("large") }] };
    database.run(HOLD_THE_LOG).await;
    store.commit(&key, epoch, large()).await.unwrap();
    database.run("UPDATE tenants SET max_bytes = bytes + 10000 WHERE id = 'a'; COMMIT").await;

    database.run(HOLD_THE_LOG).await;
    let release = async {
        database.until_waiting(1).await;
        database.run("ROLLBACK").await;
    };
    assert_eq!(tokio::join!(store.commit(&key, epoch, large()), release).0, Err(StoreError::Quota("bytes")));
}

async fn a_refusal_in_a_group_spares_the_others(database: Database) {
    let (store, busy) = (&database.store, database.busy_sessions().await);
    database.run("UPDATE tenants SET max_bytes = bytes + 50000 WHERE id = 'busy'").await;
    let summary = |number: usize| "x".repeat(if number % 3 == 1 { 60_000 } else { 1 });
    let commits = busy.iter().enumerate().map(|(number, (key, epoch))| {
        let events = vec![Event { summary: summary(number), ..event("busy") }];
        store.commit(key, *epoch, Commit { writes: Vec::new(), events })
    });
    for (number, outcome) in join_all(commits).await.into_iter().enumerate() {
        assert_eq!(outcome, if number % 3 == 1 { Err(StoreError::Quota("bytes")) } else { Ok(()) });
    }
    let log = store.events(&busy[0].0.tenant, everything()).await.unwrap();
    assert_eq!((log.events.len(), log.latest_seq), (27, 27));
}

async fn a_conflict_is_retried_a_few_times(database: Database) {
    let (key, epoch) = owned(&database.store, "a").await;
    // A sequence is not rolled back, so it counts the attempts.
    let conflicts = "
        CREATE SEQUENCE attempts;
        CREATE FUNCTION conflict() RETURNS TRIGGER LANGUAGE plpgsql AS $$ BEGIN
            CASE nextval('attempts')
                WHEN 1 THEN RAISE deadlock_detected;
                WHEN 3 THEN RETURN NEW;
                ELSE RAISE serialization_failure;
            END CASE;
        END $$;
        CREATE TRIGGER conflict BEFORE INSERT ON events FOR EACH ROW EXECUTE FUNCTION conflict()";
    database.run(conflicts).await;
    assert_eq!(database.store.commit(&key, epoch, logged("third time")).await, Ok(()));
    assert!(matches!(database.store.commit(&key, epoch, logged("never")).await, Err(StoreError::Backend(_))));
    assert_eq!(database.store.events(&key.tenant, everything()).await.unwrap().latest_seq, 1);
}

async fn a_blob_that_is_removed_while_it_is_taken_up_is_stored_again(database: Database) {
    let (store, peer) = (&database.store, SqlStore::connect_postgres(&database.url).await.unwrap());
    let (leaving, staying) = (owned(store, "a").await, owned(store, "a").await);
    let (hash, content) = (Hash::of(b"logo"), Arc::from(&b"logo"[..]));
    let staged = store.stage(&leaving.0.tenant, hash, Arc::clone(&content)).await.unwrap();
    let logo = || writes([Write::Blob(BlobUse::Asset, staged.clone())]);
    store.commit(&leaving.0, leaving.1, logo()).await.unwrap();

    database.run("BEGIN; SELECT lock_tenant('a')").await;
    let removal = peer.commit(&leaving.0, leaving.1, writes([Write::DeleteSession]));
    let taking = async {
        database.until_waiting(1).await;
        store.commit(&staying.0, staying.1, logo()).await
    };
    let release = async {
        database.until_waiting(2).await;
        database.run("COMMIT").await;
    };
    assert_eq!(tokio::join!(removal, taking, release), (Ok(()), Ok(()), ()));
    assert_eq!(store.blob(&staying.0, hash).await.unwrap().as_deref(), Some(&*content));
}

/// Without a single answer, the server has all that it needs.
#[tokio::test]
async fn a_commit_is_one_round_trip() {
    let server = Postgres::start(None);
    let (database, pooler) = (Database::create(&server, "trips").await, PgBouncer::start(server.port));
    for port in [server.port, pooler.port] {
        let link = Link::open();
        link.lead_to(port);
        let url = database.url.replace(&server.port.to_string(), &link.port.to_string());
        let store = SqlStore::connect_postgres(&url).await.unwrap();
        let (key, epoch) = owned(&store, &format!("at-{port}")).await;
        store.commit(&key, epoch, logged("prepares its statements")).await.unwrap();

        link.hold_answers();
        let observe = async {
            while database.store.events(&key.tenant, everything()).await.unwrap().latest_seq < 2 {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
            link.mend();
            std::future::pending().await
        };
        let outcome = tokio::select! {
            outcome = store.commit(&key, epoch, logged("unanswered")) => outcome,
            outcome = observe => outcome,
        };
        assert_eq!(outcome, Ok(()));
    }
}
