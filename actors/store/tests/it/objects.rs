//! What every store with a bucket must do with the objects in it.

use std::{fs, mem, path::Path, thread};

use agentic_html_backends::{PgBouncer, Postgres, S3, SeaweedFs};
use agentic_html_model::*;
use agentic_html_store::*;
use futures_util::future::join_all;
use rusqlite::Connection;

use crate::{open_sqlite, samples::*};

/// Two nodes with one database and one bucket, both empty.
struct Cluster<'a> {
    store: SqlStore,
    peer: SqlStore,
    /// The keys in the bucket, after its prefix.
    objects: &'a dyn Fn() -> Vec<String>,
    run_sql: &'a dyn Fn(&str),
}

async fn contract(cluster: Cluster<'_>) {
    deleting_a_session_removes_the_objects_that_only_it_used(&cluster).await;
    expired_images_and_deleted_tenants_leave_no_object(&cluster).await;
    a_staged_blob_survives_the_deletion_of_its_twin(&cluster).await;
    nodes_that_stage_the_same_bytes_keep_one_object(&cluster).await;
    what_is_never_committed_is_swept(&cluster).await;
    staging_cannot_pass_the_quota(&cluster).await;
}

impl Cluster<'_> {
    fn count(&self, tenant: &str) -> usize {
        (self.objects)().iter().filter(|key| key.starts_with(&format!("{tenant}/"))).count()
    }
}

fn files_in(bucket: &Path) -> Vec<String> {
    let entries =
        |folder: &Path| fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let files = entries(bucket).flat_map(|tenant| entries(&tenant));
    files.map(|file| file.strip_prefix(bucket).unwrap().to_str().unwrap().into()).collect()
}

#[tokio::test]
async fn in_a_folder_beside_sqlite() {
    let (store, folder) = open_sqlite();
    let path = folder.path().join("test.db");
    contract(Cluster {
        store,
        peer: SqlStore::open_sqlite(&path).unwrap(),
        objects: &|| files_in(&folder.path().join("blobs")),
        run_sql: &|script| Connection::open(&path).unwrap().execute_batch(script).unwrap(),
    })
    .await;
}

/// One test, since a server takes seconds to make.
#[tokio::test]
async fn beside_postgres() {
    let (server, s3) = (Postgres::start(None), S3::start().await);
    let url = server.create_database("objects");
    let node = async || {
        let store = SqlStore::connect_postgres(&url).await.unwrap();
        store.with_bucket_in("s3://bucket/our/prefix", s3.variables()).await.unwrap()
    };
    let cluster = Cluster {
        store: node().await,
        peer: node().await,
        objects: &|| s3.keys().iter().map(|key| key.strip_prefix("our/prefix/").unwrap().into()).collect(),
        run_sql: &|script| drop(server.run("objects", script)),
    };
    contract(cluster).await;
    a_part_is_all_that_is_fetched(&node().await, &s3).await;
    an_outage_of_the_bucket_loses_and_leaks_nothing(&node().await, &s3).await;
    a_cluster_gains_a_bucket(&server.create_database("mixed")).await;
}

#[tokio::test]
async fn in_seaweedfs_behind_pgbouncer() {
    let (s3, server) = (thread::spawn(SeaweedFs::start), Postgres::start(None));
    let (s3, pooler) = (s3.join().unwrap(), PgBouncer::start(server.port));
    let connect = async |database: &str, variables| {
        let store = SqlStore::connect_postgres(&pooler.url(database)).await.unwrap();
        store.with_bucket_in(&format!("s3://bucket/{database}"), variables).await
    };
    server.create_database("objects");
    contract(Cluster {
        store: connect("objects", s3.variables()).await.unwrap(),
        peer: connect("objects", s3.variables()).await.unwrap(),
        objects: &|| s3.keys().iter().map(|key| key.strip_prefix("objects/").unwrap().into()).collect(),
        run_sql: &|script| drop(server.run("objects", script)),
    })
    .await;

    let forged = [s3.variables(), vec![("AWS_SECRET_ACCESS_KEY".into(), "wrong".into())]].concat();
    let refusal = connect("objects", forged).await.err().expect("a wrong secret was taken");
    assert!(refusal.to_string().contains("SignatureDoesNotMatch"), "{refusal}");
    a_backup_restores_what_was_deleted_since(&server, &s3).await;
}

/// By the steps in `docs/operations.md`.
async fn a_backup_restores_what_was_deleted_since(server: &Postgres, s3: &SeaweedFs) {
    let connect = async |url: &str| {
        let store = SqlStore::connect_postgres(url).await.unwrap();
        store.with_bucket_in("s3://bucket/live", s3.variables()).await.unwrap()
    };
    let (store, backup, film) =
        (connect(&server.create_database("live")).await, tempfile::tempdir().unwrap(), film(0));
    let (key, epoch) = owned(&store, "a").await;
    let commit = Commit { events: vec![event("stored")], ..writes([asset(&store, &key, &film).await]) };
    store.commit(&key, epoch, commit).await.unwrap();

    let dump = backup.path().join("backup.dump");
    let mut pg_dump = server.tool("pg_dump");
    assert!(
        pg_dump
            .args(["--format=custom", "live"])
            .stdout(fs::File::create(&dump).unwrap())
            .status()
            .unwrap()
            .success()
    );
    let objects: Vec<_> = s3.keys().into_iter().filter(|key| key.starts_with("live/")).collect();
    objects.iter().for_each(|key| s3.download(key, &backup.path().join(key)));
    store.commit(&key, epoch, writes([Write::DeleteSession])).await.unwrap();
    drop(store);

    let url = server.create_database("restored");
    let mut pg_restore = server.tool("pg_restore");
    assert!(
        pg_restore.arg("--dbname=restored").stdin(fs::File::open(&dump).unwrap()).status().unwrap().success()
    );
    let store = connect(&url).await;
    let lost = store.blob(&key, Hash::of(&film)).await.unwrap_err();
    assert!(lost.to_string().contains(objects[0].strip_prefix("live/").unwrap()), "{lost}");

    objects.iter().for_each(|key| s3.upload(key, &backup.path().join(key)));
    store.remove_expired().await.unwrap();
    assert!(store.blob_part(&key, Hash::of(&film), 7..500).await.unwrap().as_deref() == Some(&film[7..500]));
    assert!(store.blob(&key, Hash::of(&film)).await.unwrap() == Some(film));
    store.commit(&key, epoch, logged("restored")).await.unwrap();
    assert_eq!(store.events(&key.tenant, everything()).await.unwrap().latest_seq, 2);
}

async fn deleting_a_session_removes_the_objects_that_only_it_used(cluster: &Cluster<'_>) {
    let (store, shared) = (&cluster.store, film(0));
    let (one, other) = (owned(store, "a").await, owned(store, "a").await);
    for ((key, epoch), own) in [(&one, film(1)), (&other, film(2))] {
        let blobs = [
            asset(store, key, &shared).await,
            asset(store, key, &own).await,
            asset(store, key, b"small").await,
        ];
        store.commit(key, *epoch, writes(blobs)).await.unwrap();
    }
    store.remove_expired().await.unwrap();
    assert_eq!(cluster.count("a"), 3);
    cluster.peer.commit(&one.0, one.1, writes([Write::DeleteSession])).await.unwrap();
    assert_eq!(cluster.count("a"), 2);
    assert!(store.blob(&other.0, Hash::of(&shared)).await.unwrap() == Some(shared));
    store.commit(&other.0, other.1, writes([Write::DeleteSession])).await.unwrap();
    assert_eq!((cluster.count("a"), bytes(store, &one.0.tenant).await), (0, 0));
}

async fn expired_images_and_deleted_tenants_leave_no_object(cluster: &Cluster<'_>) {
    let store = &cluster.store;
    for name in ["going", "staying"] {
        let (key, epoch) = owned(store, name).await;
        let blobs = [asset(store, &key, &film(0)).await, blob(store, &key, BlobUse::Render, &film(1)).await];
        store.commit(&key, epoch, writes(blobs)).await.unwrap();
    }
    let (going, counts) = (TenantId::new("going"), || (cluster.count("going"), cluster.count("staying")));
    store.remove_images(&going, Some(in_seconds(60)), in_seconds(60)).await.unwrap();
    assert_eq!(counts(), (1, 2));

    let late = store.stage(&going, Hash::of(&film(2)), film(2).into()).await.unwrap();
    store.administer(&going, vec![AccountWrite::DeleteTenant]).await.unwrap();
    assert_eq!(counts(), (1, 2));
    drop(late);
    store.remove_expired().await.unwrap();
    assert_eq!(
        store.stage(&going, Hash::of(&film(2)), film(2).into()).await.err(),
        Some(StoreError::NoTenant)
    );
    assert_eq!(counts(), (0, 2));
}

async fn a_staged_blob_survives_the_deletion_of_its_twin(cluster: &Cluster<'_>) {
    let (Cluster { store, peer, .. }, film) = (cluster, film(0));
    let (leaving, coming) = (owned(store, "twins").await, owned(store, "twins").await);
    peer.commit(&leaving.0, leaving.1, writes([asset(peer, &leaving.0, &film).await])).await.unwrap();
    let staged = asset(store, &coming.0, &film).await;
    assert_eq!(cluster.count("twins"), 1, "bytes that the tenant has are not sent again");

    peer.commit(&leaving.0, leaving.1, writes([Write::DeleteSession])).await.unwrap();
    peer.remove_expired().await.unwrap();
    store.commit(&coming.0, coming.1, writes([staged])).await.unwrap();
    store.remove_expired().await.unwrap();
    assert!(bytes(store, &coming.0.tenant).await > film.len() as u64);
    assert!(peer.blob(&coming.0, Hash::of(&film)).await.unwrap() == Some(film));
}

async fn nodes_that_stage_the_same_bytes_keep_one_object(cluster: &Cluster<'_>) {
    let (nodes, film) = ([&cluster.store, &cluster.peer], film(0));
    tenant(&cluster.store, "race").await;
    let live = async |node: &SqlStore, is_kept: bool| {
        let (key, epoch) = owned(node, "race").await;
        node.commit(&key, epoch, writes([asset(node, &key, &film).await])).await.unwrap();
        node.remove_expired().await.unwrap();
        assert!(node.blob(&key, Hash::of(&film)).await.unwrap().as_ref() == Some(&film));
        if !is_kept {
            node.commit(&key, epoch, writes([Write::DeleteSession])).await.unwrap();
        }
    };
    for is_kept in [false, true] {
        let lives = (0..4).map(async |number| {
            for _ in 0..3 {
                live(nodes[number % 2], is_kept).await;
            }
        });
        join_all(lives).await;
        cluster.store.remove_expired().await.unwrap();
        assert_eq!(cluster.count("race"), usize::from(is_kept));
    }
}

async fn what_is_never_committed_is_swept(cluster: &Cluster<'_>) {
    let Cluster { store, peer, .. } = cluster;
    let (key, epoch) = owned(store, "swept").await;
    let (refused, crashed, slow) = (
        asset(store, &key, &film(0)).await,
        asset(store, &key, &film(1)).await,
        asset(store, &key, &film(2)).await,
    );
    mem::forget(crashed);
    let (newer, _) = store.claim(&key).await.unwrap().unwrap();
    assert_eq!(store.commit(&key, epoch, writes([refused])).await, Err(StoreError::Fenced));
    store.remove_expired().await.unwrap();
    assert_eq!(cluster.count("swept"), 2);

    (cluster.run_sql)("UPDATE loose_objects SET held_until = 0 WHERE held_until IS NOT NULL");
    peer.remove_expired().await.unwrap();
    assert_eq!(cluster.count("swept"), 0);
    assert!(matches!(store.commit(&key, newer, writes([slow])).await, Err(StoreError::Bucket(_))));
    assert_eq!(store.blob_size(&key, Hash::of(&film(2))).await, Ok(None));
}

async fn staging_cannot_pass_the_quota(cluster: &Cluster<'_>) {
    let (store, (key, epoch)) = (&cluster.store, owned(&cluster.store, "quota").await);
    let stage = async |number| store.stage(&key.tenant, Hash::of(&film(number)), film(number).into()).await;
    set_quota(store, &key.tenant, 5 * FILM_BYTES / 2).await;
    let staged = join_all((0..6).map(stage)).await;
    let refused = staged.iter().filter(|outcome| matches!(outcome, Err(StoreError::Quota("bytes"))));
    assert_eq!((refused.count(), cluster.count("quota")), (4, 2));

    // An upload that is given up is in nobody's way.
    drop(staged);
    let blobs = [stage(6).await, stage(7).await].map(|blob| Write::Blob(BlobUse::Asset, blob.unwrap()));
    store.commit(&key, epoch, writes(blobs)).await.unwrap();
    assert_eq!(stage(8).await.err(), Some(StoreError::Quota("bytes")));
    assert!(stage(7).await.is_ok(), "bytes that the tenant has need no room");
    assert_eq!(cluster.count("quota"), 2);
}

async fn a_part_is_all_that_is_fetched(store: &SqlStore, s3: &S3) {
    let ((key, epoch), film) = (owned(store, "parts").await, film(0));
    store.commit(&key, epoch, writes([asset(store, &key, &film).await])).await.unwrap();
    let before = s3.bytes_sent();
    assert_eq!(store.blob_size(&key, Hash::of(&film)).await, Ok(Some(FILM_BYTES)));
    assert_eq!(*store.blob_part(&key, Hash::of(&film), 1000..1010).await.unwrap().unwrap(), film[1000..1010]);
    assert_eq!(s3.bytes_sent() - before, 10);
}

async fn an_outage_of_the_bucket_loses_and_leaks_nothing(store: &SqlStore, s3: &S3) {
    let (key, epoch) = owned(store, "outage").await;
    let (hash, count) =
        (Hash::of(&film(0)), || s3.keys().iter().filter(|key| key.contains("/outage/")).count());
    set_quota(store, &key.tenant, 5 * FILM_BYTES / 2).await;
    store.commit(&key, epoch, writes([asset(store, &key, &film(0)).await])).await.unwrap();

    s3.set_down(true);
    let stage = async |number| store.stage(&key.tenant, Hash::of(&film(number)), film(number).into()).await;
    let outcomes = tokio::join!(store.blob(&key, hash), stage(1));
    assert!(matches!(outcomes, (Err(StoreError::Bucket(_)), Err(StoreError::Bucket(_)))));
    store.commit(&key, epoch, writes([Write::DeleteSession])).await.unwrap();
    assert_eq!(count(), 1);

    s3.set_down(false);
    store.remove_expired().await.unwrap();
    assert_eq!(count(), 0);
    assert!(join_all([1, 2].map(stage)).await.iter().all(Result::is_ok), "the failed upload takes no room");
}

async fn a_cluster_gains_a_bucket(url: &str) {
    let folder = tempfile::tempdir().unwrap();
    let without = SqlStore::connect_postgres(url).await.unwrap();
    let with = SqlStore::connect_postgres(url).await.unwrap();
    let with = with.with_bucket(&format!("file://{}", folder.path().display())).await.unwrap();
    let ((key, epoch), old, new) = (owned(&with, "a").await, film(0), film(1));
    without.commit(&key, epoch, writes([asset(&without, &key, &old).await])).await.unwrap();
    with.commit(&key, epoch, writes([asset(&with, &key, &old).await, asset(&with, &key, &new).await]))
        .await
        .unwrap();
    with.remove_expired().await.unwrap();
    assert_eq!(files_in(folder.path()).len(), 1);

    for node in [&with, &without] {
        assert!(node.blob(&key, Hash::of(&old)).await.unwrap().as_ref() == Some(&old));
    }
    let refusal = without.blob(&key, Hash::of(&new)).await.unwrap_err();
    assert!(refusal.to_string().contains("`--bucket`"), "{refusal}");

    without.commit(&key, epoch, writes([Write::DeleteSession])).await.unwrap();
    without.remove_expired().await.unwrap();
    with.remove_expired().await.unwrap();
    assert_eq!(files_in(folder.path()).len(), 0);
}

#[tokio::test]
async fn a_bucket_that_cannot_be_used_is_refused_at_the_start() {
    let (s3, (_, folder)) = (S3::start().await, open_sqlite());
    let refusal = async |url: &str, variables| {
        let store = SqlStore::open_sqlite(&folder.path().join("test.db")).unwrap();
        store.with_bucket_in(url, variables).await.err().expect(url).to_string()
    };
    for url in
        ["", "bucket", "s3://", "gs://bucket", "s3://key:hush@bucket", "s3://bucket?hush", "s3://bucket/a//b"]
    {
        let refusal = refusal(url, s3.variables()).await;
        assert!(refusal.contains("`s3://bucket/prefix`") && !refusal.contains("hush"), "{url}: {refusal}");
    }
    let unmounted = format!("file://{}/unmounted", folder.path().display());
    assert!(refusal(&unmounted, Vec::new()).await.contains("unmounted"));
    assert!(refusal("s3://another", s3.variables()).await.contains("NoSuchBucket"));
    let stranger = [s3.variables(), vec![("AWS_ACCESS_KEY_ID".into(), "stranger".into())]].concat();
    assert!(refusal("s3://bucket", stranger).await.contains("InvalidAccessKeyId"));
}

#[tokio::test]
async fn a_lost_or_cut_object_is_an_error_and_a_half_written_one_is_swept() {
    let (store, folder) = open_sqlite();
    let ((key, epoch), film, bucket) = (owned(&store, "a").await, film(0), folder.path().join("blobs"));
    store.commit(&key, epoch, writes([asset(&store, &key, &film).await])).await.unwrap();
    let object = bucket.join(&files_in(&bucket)[0]);
    fs::write(&object, &film[..100]).unwrap();
    assert!(matches!(store.blob(&key, Hash::of(&film)).await, Err(StoreError::Corrupt(_))));
    fs::rename(&object, format!("{}#1", object.display())).unwrap();
    assert!(matches!(store.blob(&key, Hash::of(&film)).await, Err(StoreError::Corrupt(_))));
    store.commit(&key, epoch, writes([Write::DeleteSession])).await.unwrap();
    assert_eq!(files_in(&bucket).len(), 0);
}

#[tokio::test]
async fn a_copy_carries_objects_deltas_and_joined_files_but_no_source() {
    let ((source, from), (target, to)) = (open_sqlite(), open_sqlite());
    let ((key, epoch), sheets) = (owned(&source, "a").await, stylesheets(2));
    let commit = writes([
        asset(&source, &key, &film(0)).await,
        asset(&source, &key, &sheets[0]).await,
        Write::Delta(delta(&sheets[0], &sheets[1]).unwrap()),
        Write::Joined(joined(1)),
        blob(&source, &key, BlobUse::Source, &film(1)).await,
    ]);
    source.commit(&key, epoch, commit).await.unwrap();
    let copy = SessionKey { tenant: tenant(&target, "b").await, ..key.clone() };
    assert_eq!(source.copy_session(&key, session(None), &target, &copy.tenant).await, Ok(true));
    from.close().unwrap();

    target.remove_expired().await.unwrap();
    for bytes in [&film(0), &sheets[0], &sheets[1]] {
        assert!(target.blob(&copy, Hash::of(bytes)).await.unwrap().as_ref() == Some(bytes));
    }
    assert_eq!(target.joined_files(&copy).await.unwrap(), [joined(1)]);
    assert_eq!(target.blob_size(&copy, Hash::of(&film(1))).await, Ok(None));
    assert_eq!(files_in(&to.path().join("blobs")).len(), 1);
}
