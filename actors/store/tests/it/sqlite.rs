//! What only the file can show.

use std::{fs, path::Path};

use agentic_html_engine::Edit;
use agentic_html_model::*;
use agentic_html_store::*;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use rusqlite::Connection;

use crate::{open_sqlite, samples::*};

#[tokio::test]
async fn a_newer_schema_opens_only_if_it_says_that_we_can_read_it() {
    let (_, folder) = open_sqlite();
    let path = folder.path().join("test.db");
    let known = SqlStore::open_sqlite(&path).unwrap().schema_version();
    let migrate = |version: u32, oldest_reader: u32| {
        Connection::open(&path)
            .unwrap()
            .execute("INSERT INTO migrations VALUES (?, ?)", (version, oldest_reader))
            .unwrap()
    };
    migrate(known + 1, known);
    assert_eq!(SqlStore::open_sqlite(&path).unwrap().schema_version(), known + 1);
    migrate(known + 2, known + 1);
    assert_eq!(
        SqlStore::open_sqlite(&path).err(),
        Some(StoreError::SchemaTooNew { found: known + 2, known })
    );
}

#[tokio::test]
async fn damaged_content_is_an_error_and_never_wrong_bytes() {
    let (store, folder) = open_sqlite();
    let (key, epoch) = owned(&store, "a").await;
    store.commit(&key, epoch, writes([first_version(b"<p>right")])).await.unwrap();
    let wrong = zstd::bulk::compress(b"<p>wrong", 1).unwrap();
    Connection::open(folder.path().join("test.db"))
        .unwrap()
        .execute("UPDATE versions SET content = ?", [wrong])
        .unwrap();
    assert!(matches!(store.content(&key, VersionNo(1)).await, Err(StoreError::Corrupt(_))));
}

#[tokio::test]
async fn small_edits_are_stored_small_and_a_deletion_leaves_no_row() {
    let (store, folder) = open_sqlite();
    let (key, epoch) = owned(&store, "a").await;
    let mut random = StdRng::seed_from_u64(1);
    let mut bytes: Vec<u8> = (0..100_000).map(|_| random.random()).collect();
    let mut parent = record(1, None, &bytes);
    let mut commit = writes([first_version(&bytes), asset(&store, &key, b"x").await]);
    for number in 2..=100 {
        let old = bytes.clone();
        bytes[number as usize * 900] ^= 1;
        parent = record(number, Some(&parent), &bytes);
        commit.writes.push(version(parent.clone(), &bytes, Some((&old, &Edit::between(&old, &bytes)))));
    }
    store.commit(&key, epoch, Commit { events: vec![event("edited")], ..commit }).await.unwrap();

    let database = Connection::open(folder.path().join("test.db")).unwrap();
    let number = |sql: &str| database.query_row(sql, [], |row| row.get::<_, u32>(0)).unwrap();
    // The bytes do not compress, so this is two full copies and the deltas.
    assert!(number("SELECT sum(length(content)) FROM versions") < 220_000);
    store.commit(&key, epoch, writes([Write::DeleteSession])).await.unwrap();
    for table in ["sessions", "versions", "blobs", "blob_users", "events"] {
        assert_eq!(number(&format!("SELECT count(*) FROM {table}")), 0, "{table}");
    }
}

#[tokio::test]
async fn a_damaged_delta_is_an_error_and_never_wrong_bytes() {
    let ((store, folder), sheets) = (open_sqlite(), stylesheets(2));
    let (key, epoch) = owned(&store, "a").await;
    let commit =
        writes([asset(&store, &key, &sheets[0]).await, Write::Delta(delta(&sheets[0], &sheets[1]).unwrap())]);
    store.commit(&key, epoch, commit).await.unwrap();
    let database = Connection::open(folder.path().join("test.db")).unwrap();
    for damage in ["UPDATE blobs SET content = zeroblob(length(content))", "UPDATE deltas SET base = hash"] {
        database.execute(damage, []).unwrap();
        assert!(matches!(store.blob(&key, Hash::of(&sheets[1])).await, Err(StoreError::Corrupt(_))));
    }
}

#[tokio::test]
async fn a_deletion_makes_the_file_smaller() {
    let (store, folder) = open_sqlite();
    let ((key, epoch), (other, _)) = (owned(&store, "a").await, owned(&store, "a").await);
    let on_disk =
        || ["test.db", "test.db-wal"].map(|name| folder.path().join(name).metadata().unwrap().len());
    for byte in 0..20 {
        store.commit(&key, epoch, writes([asset(&store, &key, &[byte; 200_000]).await])).await.unwrap();
    }
    assert!(on_disk().iter().sum::<u64>() > 4_000_000);
    store.commit(&key, epoch, writes([Write::DeleteSession])).await.unwrap();
    assert!(on_disk().iter().sum::<u64>() < 500_000, "{:?}", on_disk());
    assert!(store.claim(&other).await.unwrap().is_some());
}

#[tokio::test]
async fn a_review_token_of_the_first_release_is_never_exported_nor_written_back() {
    let folder = tempfile::tempdir().unwrap();
    let (path, local) = (folder.path().join("test.db"), TenantId::local());
    fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/released/store-1.db"), &path).unwrap();
    let database = Connection::open(&path).unwrap();
    let find = "SELECT id, record ->> '$.review.token' AS token FROM sessions WHERE token IS NOT NULL";
    let (session, token): (String, String) = database.query_row(find, [], |row| row.try_into()).unwrap();

    let store = SqlStore::open_sqlite(&path).unwrap();
    for _before_and_after_adoption in 0..2 {
        let page = store.export(&local, None).await.unwrap().unwrap();
        assert!(page.next.is_none() && !format!("{:?}", page.rows).contains(&token));
        store.adopt_review_tokens().await.unwrap();
    }
    let key = SessionKey { tenant: local, session: session.parse().unwrap() };
    let (epoch, record) = store.claim(&key).await.unwrap().unwrap();
    store.commit(&key, epoch, writes([Write::Session(Box::new(record))])).await.unwrap();
    let lingering = "SELECT count(*) FROM sessions WHERE instr(record, ?)";
    assert_eq!(database.query_row(lingering, [token], |row| row.get(0)), Ok(0));
}
