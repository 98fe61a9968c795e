//! What every store must do to let data expire, and to hand it out.

use std::{collections::BTreeMap, sync::Arc};

use agentic_html_model::*;
use agentic_html_store::*;

use crate::samples::*;

pub(crate) async fn a_cursor_into_expired_events_is_refused(store: &dyn Store) {
    let ((key, epoch), (other, its_epoch)) = (owned(store, "a").await, owned(store, "b").await);
    let old = || Event { at: in_seconds(-600), ..event("old") };
    let log = || Commit { writes: Vec::new(), events: vec![old(), old(), event("new")] };
    store.commit(&key, epoch, log()).await.unwrap();
    store.commit(&other, its_epoch, log()).await.unwrap();
    let retention = Retention { events_s: Some(300), ..Retention::default() };
    store.administer(&key.tenant, vec![AccountWrite::Retention(retention)]).await.unwrap();
    assert_eq!(store.retention(&key.tenant).await, Ok(retention));
    store.remove_events(&key.tenant, in_seconds(-300)).await.unwrap();

    let after = async |tenant, after_seq| {
        let page = store.events(tenant, EventQuery { after_seq, ..everything() }).await?;
        Ok(page.events.iter().map(|event| event.seq).collect::<Vec<_>>())
    };
    assert_eq!(after(&key.tenant, 0).await, Ok(vec![3]));
    assert_eq!(after(&key.tenant, 1).await, Err(StoreError::CursorExpired(2)));
    assert_eq!(after(&key.tenant, 2).await, Ok(vec![3]));
    assert_eq!(after(&other.tenant, 1).await, Ok(vec![2, 3]));
}

pub(crate) async fn only_old_renders_and_unused_attachments_are_removed(store: &dyn Store) {
    let (key, epoch) = owned(store, "a").await;
    let names = ["asset", "render", "attached", "detached"];
    let hash = |name: &str| Hash::of(name.as_bytes());
    let image = async |purpose, name: &str| blob(store, &key, purpose, name.as_bytes()).await;
    let mut note = note(1, NoteState::Open);
    note.body.attachments.push(Attachment {
        name: None,
        media_type: "image/png".into(),
        blob: hash("attached"),
    });
    let commit = writes([
        asset(store, &key, b"asset").await,
        image(BlobUse::Render, "render").await,
        // A screenshot that a reviewer then attached.
        image(BlobUse::Render, "attached").await,
        image(BlobUse::Attachment, "attached").await,
        image(BlobUse::Attachment, "detached").await,
        Write::Note(Arc::new(note)),
    ]);
    store.commit(&key, epoch, commit).await.unwrap();

    let kept_after = async |rendered_before, attached_before| {
        store.remove_images(&key.tenant, rendered_before, attached_before).await.unwrap();
        let mut kept = Vec::new();
        for name in names {
            kept.extend(store.blob(&key, hash(name)).await.unwrap().map(|_| name));
        }
        kept
    };
    assert_eq!(kept_after(Some(in_seconds(-60)), in_seconds(-60)).await, names);
    assert_eq!(kept_after(None, in_seconds(60)).await, ["asset", "render", "attached"]);
    assert_eq!(kept_after(Some(in_seconds(60)), in_seconds(60)).await, ["asset", "attached"]);
    let rows = store.export(&key.tenant, None).await.unwrap().unwrap().rows;
    assert_eq!(rows.iter().filter(|row| row.table == "blobs").count(), 2);
}

pub(crate) async fn an_export_gives_large_content_in_pieces(store: &dyn Store) {
    let ((key, epoch), (other, its_epoch)) = (owned(store, "a").await, owned(store, "b").await);
    let (page, large): (_, Vec<_>) = (b"<p>Ours", (0..=250).cycle().take(5 << 20).collect());
    let mut commit = writes([first_version(page), asset(store, &key, &large).await]);
    commit.events = vec![event("one of many"); 450];
    store.commit(&key, epoch, commit).await.unwrap();
    store.commit(&other, its_epoch, writes([first_version(b"<p>Theirs")])).await.unwrap();

    let (mut cursor, mut pages, mut events) = (None, 0, 0);
    let mut contents = BTreeMap::<_, Vec<u8>>::new();
    while pages == 0 || cursor.is_some() {
        let page = store.export(&key.tenant, cursor.as_deref()).await.unwrap().unwrap();
        for row in page.rows {
            events += usize::from(row.table == "events");
            if let Some(piece) = row.content {
                let content = contents.entry(row.table).or_default();
                assert_eq!(row.offset, content.len() as u64);
                content.extend(&*piece);
            }
        }
        (cursor, pages) = (page.next, pages + 1);
    }
    assert_eq!((pages, events), (3, 450));
    assert!(contents == BTreeMap::from([("blobs", large), ("versions", page.into())]));
    let mistyped = r#"{"table":"audit","after":["one"],"offset":0}"#;
    assert!(store.export(&key.tenant, Some(mistyped)).await.unwrap().is_none());
}

pub(crate) async fn an_export_has_deltas_as_files_and_no_source(store: &dyn Store) {
    let ((key, epoch), sheets) = (owned(store, "a").await, stylesheets(2));
    let commit = writes([
        asset(store, &key, &sheets[0]).await,
        blob(store, &key, BlobUse::Source, &sheets[0]).await,
        blob(store, &key, BlobUse::Source, b"private").await,
        Write::Delta(delta(&sheets[0], &sheets[1]).unwrap()),
    ]);
    store.commit(&key, epoch, commit).await.unwrap();
    let rows = store.export(&key.tenant, None).await.unwrap().unwrap().rows;
    let rows: Vec<_> = rows.iter().map(|row| (row.table, row.content.as_deref())).collect();
    let wanted = [
        ("sessions", None),
        ("blobs", Some(&*sheets[0])),
        ("blob_users", None),
        ("deltas", Some(&*sheets[1])),
    ];
    assert_eq!(rows, wanted);
    assert_eq!(store.blob_size(&key, Hash::of(b"private")).await, Ok(Some(7)));
}
