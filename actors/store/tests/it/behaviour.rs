//! What every store must do. These know only the interfaces.

use std::sync::Arc;

use agentic_html_engine::{Edit, EditKind, Splice};
use agentic_html_model::*;
use agentic_html_store::*;
use futures_util::future::join_all;
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::json;

use crate::samples::*;

pub(crate) async fn a_claim_fences_off_the_owner_before(store: &dyn Store) {
    let (key, old) = owned(store, "a").await;
    let (new, _) = store.claim(&key).await.unwrap().unwrap();
    assert!(new > old);
    assert_eq!(store.epoch(&key).await.unwrap(), Some(new));
    assert_eq!(store.commit(&key, old, logged("late")).await, Err(StoreError::Fenced));
    store.commit(&key, new, logged("due")).await.unwrap();
    let events = store.events(&key.tenant, everything()).await.unwrap().events;
    assert_eq!(events.iter().map(|logged| logged.event.kind.spelled().0).collect::<Vec<_>>(), ["due"]);

    store.commit(&key, new, writes([Write::DeleteSession])).await.unwrap();
    assert_eq!(store.commit(&key, new, logged("after")).await, Err(StoreError::Fenced));
    assert!(store.claim(&key).await.unwrap().is_none());
}

pub(crate) async fn a_failed_commit_leaves_nothing_and_spares_its_neighbours(store: &dyn Store) {
    let (key, epoch) = owned(store, "a").await;
    let taken = || Write::Receipt(Hash::of(b"key"), receipt("first", in_seconds(60)));
    store.commit(&key, epoch, writes([taken()])).await.unwrap();

    let commits = (1..=40).map(|number| {
        let mut commit = logged("note");
        commit.writes.push(Write::Note(Arc::new(note(number, NoteState::Open))));
        commit.writes.extend((number % 2 == 0).then(taken));
        store.commit(&key, epoch, commit)
    });
    let succeeded: Vec<_> =
        (1..).zip(join_all(commits).await).filter(|(_, done)| done.is_ok()).map(|(n, _)| n).collect();
    let stored: Vec<_> = store.notes(&key).await.unwrap().iter().map(|note| note.number.0).collect();
    assert_eq!(succeeded, Vec::from_iter((1..40).step_by(2)));
    assert_eq!(stored, succeeded);
    assert_eq!(store.events(&key.tenant, everything()).await.unwrap().latest_seq, 20);
}

pub(crate) async fn another_tenant_sees_nothing(store: &dyn Store) {
    tenant(store, "a").await;
    tenant(store, "b").await;
    let (key, hash) = (key("a"), Hash::of(b"blob"));
    let mut commit = writes([
        first_version(b"<p>"),
        Write::HeadReply("reply".into()),
        Write::Note(Arc::new(note(1, NoteState::Open))),
        Write::Placement(NoteNo(1), VersionNo(1), Arc::new(placement("p"))),
        Write::Shifts(VersionNo(1), Vec::new()),
        Write::Run(Box::new(run(in_seconds(60)))),
        Write::Step(RunNo(1), step(1)),
        asset(store, &key, b"blob").await,
        Write::Receipt(hash, receipt("reply", in_seconds(60))),
    ]);
    commit.events.push(event("opened"));
    store.create(&key, session(Some("page.html")), commit).await.unwrap();

    let sees = async |key: &SessionKey| {
        let of_session = EventQuery { session: Some(key.session), ..everything() };
        [
            store.epoch(key).await.unwrap().is_some(),
            store.session(key).await.unwrap().is_some(),
            !store.sessions(&key.tenant, 0, 10).await.unwrap().is_empty(),
            store.session_of_file(&key.tenant, "page.html").await.unwrap().is_some(),
            !store.versions(key, VersionNo(1), 10).await.unwrap().is_empty(),
            store.content(key, VersionNo(1)).await.unwrap().is_some(),
            store.head_reply(key).await.unwrap().is_some(),
            !store.notes(key).await.unwrap().is_empty(),
            !store.placements(key).await.unwrap().is_empty(),
            !store.shifts(key).await.unwrap().is_empty(),
            store
                .last_seqs(std::slice::from_ref(&key.tenant))
                .await
                .unwrap()
                .into_values()
                .any(|seq| seq > 0),
            store.run(key, RunNo(1)).await.unwrap().is_some(),
            !store.steps(key, RunNo(1), 0, 10).await.unwrap().is_empty(),
            store.blob(key, hash).await.unwrap().is_some(),
            store.events(&key.tenant, everything()).await.unwrap().latest_seq > 0,
            !store.events(&key.tenant, of_session).await.unwrap().events.is_empty(),
            store.receipt(&key.tenant, hash).await.unwrap().is_some(),
            store.claim(key).await.unwrap().is_some(),
        ]
    };
    let stranger = SessionKey { tenant: TenantId::new("b"), ..key.clone() };
    assert_eq!(sees(&key).await, [true; 18]);
    assert_eq!(sees(&stranger).await, [false; 18]);
    let epoch = store.epoch(&key).await.unwrap().unwrap();
    assert_eq!(store.commit(&stranger, epoch, writes([Write::DeleteSession])).await, Err(StoreError::Fenced));
}

fn random_edit(random: &mut StdRng, old: &[u8]) -> (Vec<u8>, Edit) {
    let mut starts: Vec<_> =
        (0..random.random_range(0..4)).map(|_| random.random_range(0..=old.len())).collect();
    starts.sort_unstable();
    let (mut new, mut splices, mut consumed) = (Vec::new(), Vec::new(), 0);
    for start in starts {
        let start = start.max(consumed);
        let end = old.len().min(start + random.random_range(0..40));
        new.extend(&old[consumed..start]);
        let at = new.len();
        let most = if random.random_bool(0.02) { 9000 } else { 40 };
        new.extend((0..random.random_range(0..most)).map(|_| random.random::<u8>()));
        splices.push(Splice { old: start..end, new: at..new.len(), ..Splice::default() });
        consumed = end;
    }
    new.extend(&old[consumed..]);
    (new, Edit { kind: EditKind::Patched, splices })
}

pub(crate) async fn every_version_reads_back_exactly(store: &dyn Store) {
    let count = agentic_html_scope::count(300, 3000);
    let mut random = StdRng::seed_from_u64(7);
    let (key, epoch) = owned(store, "a").await;
    let first: Vec<u8> = (0..4000).map(|_| random.random()).collect();
    let mut commit = writes([first_version(&first)]);
    let mut made = vec![(record(1, None, &first), first, None)];
    for number in 2..=count {
        let back = if random.random_bool(0.03) { random.random_range(0..made.len()) } else { 0 };
        let (parent, old, _) = &made[made.len() - 1 - back];
        let (new, edit) = random_edit(&mut random, old);
        let child = record(number, Some(parent), &new);
        commit.writes.push(version(child.clone(), &new, Some((old, &edit))));
        made.push((child, new, Some(edit)));
    }
    store.commit(&key, epoch, commit).await.unwrap();

    for (record, bytes, edit) in &made {
        assert_eq!(
            store.content(&key, record.number).await.unwrap().as_ref(),
            Some(bytes),
            "{}",
            record.number
        );
        assert_eq!(store.edits(&key, record.number).await.unwrap(), edit.clone().map(Edits::of_entry));
    }
    let records: Vec<_> = made.into_iter().map(|(record, ..)| record).collect();
    assert_eq!(store.versions(&key, VersionNo(5), 3).await.unwrap(), records[4..7]);
    let forks: Vec<_> = records.iter().filter(|record| record.fork).map(|record| record.number).collect();
    assert!(!forks.is_empty());
    assert_eq!(store.forks(&key).await.unwrap(), forks);
    assert_eq!(store.content(&key, VersionNo(count + 1)).await.unwrap(), None);
}

pub(crate) async fn an_edit_that_lies_costs_no_data(store: &dyn Store) {
    let (key, epoch) = owned(store, "a").await;
    let (old, new) = (b"a".repeat(500), b"b".repeat(500));
    let splices = vec![Splice { old: 0..1, new: 0..1, ..Splice::default() }];
    let child = record(2, Some(&record(1, None, &old)), &new);
    let child = version(child, &new, Some((&old, &Edit { kind: EditKind::Patched, splices })));
    store.commit(&key, epoch, writes([first_version(&old), child])).await.unwrap();
    assert_eq!(store.content(&key, VersionNo(2)).await.unwrap(), Some(new));
}

pub(crate) async fn events_are_numbered_in_commit_order_without_gaps(store: &dyn Store) {
    tenant(store, "a").await;
    tenant(store, "b").await;
    let sessions = join_all((0..8).map(|number| owned(store, if number < 6 { "a" } else { "b" }))).await;
    let write = async |(key, epoch): &(SessionKey, Epoch)| {
        for turn in 0..10 {
            store.commit(key, *epoch, logged(&turn.to_string())).await.unwrap();
        }
    };
    join_all(sessions.iter().map(write)).await;

    let events = store.events(&TenantId::new("a"), everything()).await.unwrap().events;
    assert_eq!(events.iter().map(|logged| logged.seq).collect::<Vec<_>>(), Vec::from_iter(1..=60));
    for (key, _) in &sessions[..6] {
        let own = events.iter().filter(|logged| logged.session == key.session);
        assert_eq!(own.map(|logged| logged.event.kind.spelled().0).collect::<String>(), "0123456789");
    }
}

pub(crate) async fn events_are_paged_and_filtered(store: &dyn Store) {
    let (one, other) = (owned(store, "a").await, owned(store, "a").await);
    for ((key, epoch), kind) in [(&one, "x"), (&other, "x"), (&one, "y"), (&one, "x"), (&other, "y")] {
        store.commit(key, *epoch, logged(kind)).await.unwrap();
    }
    let read = async |query| {
        let page = store.events(&one.0.tenant, query).await.unwrap();
        (page.events.iter().map(|logged| logged.seq).collect::<Vec<_>>(), page.cursor(), page.has_more)
    };
    let of_one = EventQuery { session: Some(one.0.session), ..everything() };
    assert_eq!(read(EventQuery { limit: 2, ..of_one }).await, (vec![1, 3], 3, true));
    assert_eq!(read(EventQuery { after_seq: 3, ..of_one }).await, (vec![4], 5, false));
    assert_eq!(read(EventQuery { kind: Some("y"), ..everything() }).await, (vec![3, 5], 5, false));
    assert_eq!(read(EventQuery { after_seq: u64::MAX, ..everything() }).await, (vec![], 5, false));
}

pub(crate) async fn records_read_back_as_they_were_written(store: &dyn Store) {
    let (key, epoch) = owned(store, "a").await;
    let place = |note, version, selector| {
        Write::Placement(NoteNo(note), VersionNo(version), Arc::new(placement(selector)))
    };
    let failed = note(1, NoteState::Failed { reason: "why".into() });
    let renamed = SessionRecord { name: "renamed".into(), ..session(None) };
    let commit = writes([
        Write::Note(Arc::new(note(1, NoteState::Open))),
        Write::Note(Arc::new(note(2, NoteState::Draft))),
        place(1, 2, "b"),
        place(1, 1, "replaced"),
        place(1, 1, "a"),
        place(2, 1, "deleted"),
        Write::Note(Arc::new(failed.clone())),
        Write::DeleteNote(NoteNo(2)),
        Write::Step(RunNo(1), step(1)),
        Write::Step(RunNo(1), step(2)),
        Write::Step(RunNo(1), step(3)),
        Write::Session(Box::new(renamed.clone())),
    ]);
    store.commit(&key, epoch, commit).await.unwrap();

    assert_eq!(store.notes(&key).await.unwrap(), [failed]);
    let placed = [(NoteNo(1), VersionNo(1), placement("a")), (NoteNo(1), VersionNo(2), placement("b"))];
    assert_eq!(store.placements(&key).await.unwrap(), placed);
    assert_eq!(store.steps(&key, RunNo(1), 1, 1).await.unwrap(), [step(2)]);
    assert_eq!(store.sessions(&key.tenant, 0, 9).await.unwrap(), [(key.session, renamed)]);
}

pub(crate) async fn a_receipt_is_written_once_until_it_expires(store: &dyn Store) {
    let ((key, epoch), id) = (owned(store, "a").await, Hash::of(b"key"));
    let write = async |reply, life| {
        store.commit(&key, epoch, writes([Write::Receipt(id, receipt(reply, in_seconds(life)))])).await
    };
    let read = async || store.receipt(&key.tenant, id).await.unwrap().map(|receipt| receipt.reply);
    write("expired", -1).await.unwrap();
    assert_eq!(read().await, None);
    write("first", 600).await.unwrap();
    assert_eq!(write("second", 600).await, Err(StoreError::DuplicateReceipt));
    store.remove_expired().await.unwrap();
    assert_eq!(read().await.as_deref(), Some("first"));
}

pub(crate) async fn a_file_has_one_session(store: &dyn Store) {
    let create =
        async |key: &SessionKey| store.create(key, session(Some("page.html")), Commit::default()).await;
    tenant(store, "a").await;
    tenant(store, "b").await;
    let first = key("a");
    create(&first).await.unwrap();
    assert_eq!(create(&key("a")).await, Err(StoreError::FileTaken));
    create(&key("b")).await.unwrap();
    assert_eq!(store.session_of_file(&first.tenant, "page.html").await.unwrap(), Some(first.session));
}

pub(crate) async fn a_blob_lives_while_a_session_uses_it(store: &dyn Store) {
    let hash = Hash::of(b"shared");
    let [one, other, bystander] = [owned(store, "a").await, owned(store, "a").await, owned(store, "a").await];
    for (key, epoch) in [&one, &other] {
        store.commit(key, *epoch, writes([asset(store, key, b"shared").await])).await.unwrap();
    }
    for (key, size, part) in [(&one.0, Some(6), Some(&b"ared"[..])), (&bystander.0, None, None)] {
        assert_eq!(store.blob_size(key, hash).await.unwrap(), size);
        assert_eq!(store.blob_part(key, hash, 2..9).await.unwrap().as_deref(), part);
    }
    store.commit(&one.0, one.1, writes([Write::DeleteSession])).await.unwrap();
    assert_eq!(store.blob(&other.0, hash).await.unwrap().as_deref(), Some(&b"shared"[..]));
    assert_eq!(store.blob(&one.0, hash).await.unwrap(), None);
    assert_eq!(store.blob(&bystander.0, hash).await.unwrap(), None);
}

pub(crate) async fn only_active_runs_past_their_deadline_are_overdue(store: &dyn Store) {
    let ending = Ending { outcome: Outcome::Cancelled, at: in_seconds(0), output: None, failure: None };
    let runs =
        [run(in_seconds(-1)), run(in_seconds(600)), Run { ending: Some(ending), ..run(in_seconds(-1)) }];
    let mut keys = Vec::new();
    for run in runs {
        let (key, epoch) = owned(store, "a").await;
        store.commit(&key, epoch, writes([Write::Run(Box::new(run.clone()))])).await.unwrap();
        assert_eq!(store.run(&key, run.number).await.unwrap(), Some(run));
        keys.push(key);
    }
    assert_eq!(store.overdue_runs().await.unwrap(), keys[..1]);
}

pub(crate) async fn a_blob_reads_the_same_however_it_is_kept(store: &dyn Store) {
    let ((key, epoch), (bystander, _)) = (owned(store, "a").await, owned(store, "a").await);
    let stranger = SessionKey { tenant: tenant(store, "b").await, ..key.clone() };
    let (large, sheets) = (film(0), stylesheets(2));
    let mut cuts = (1..).map(|cut| large[cut..].to_vec());
    let cut = cuts.find(|cut| delta(&large, cut).is_some()).unwrap();
    let commit = writes([
        asset(store, &key, b"").await,
        asset(store, &key, &large).await,
        asset(store, &key, &sheets[0]).await,
        Write::Delta(delta(&sheets[0], &sheets[1]).unwrap()),
        Write::Delta(delta(&large, &cut).unwrap()),
    ]);
    store.commit(&key, epoch, commit).await.unwrap();
    assert!((FILM_BYTES..FILM_BYTES + 10_000).contains(&bytes(store, &key.tenant).await));

    for bytes in [&Vec::new(), &large, &cut, &sheets[0], &sheets[1]] {
        let (hash, size) = (Hash::of(bytes), bytes.len() as u64);
        assert!(store.blob(&key, hash).await.unwrap().as_ref() == Some(bytes));
        assert_eq!(store.blob_size(&key, hash).await, Ok(Some(size)));
        let ends =
            [(0, 1), (7, 99), (5, 5), (9, 3), (size / 2, u64::MAX), (size, size + 9), (u64::MAX, u64::MAX)];
        for (start, end) in ends {
            let wanted = bytes.get(start as usize..end.min(size) as usize).unwrap_or_default();
            let part = store.blob_part(&key, hash, start..end).await.unwrap();
            assert!(part.as_deref() == Some(wanted), "{start}..{end} of {size}");
        }
        for other in [&bystander, &stranger] {
            assert_eq!(store.blob_size(other, hash).await, Ok(None));
            assert_eq!(store.blob_part(other, hash, 0..1).await, Ok(None));
        }
    }
    store.commit(&key, epoch, writes([Write::DeleteSession])).await.unwrap();
    assert!(bytes(store, &key.tenant).await < 1000);
}

pub(crate) async fn patched_files_read_back_exactly_and_cost_little(store: &dyn Store) {
    let ((key, epoch), sheets) = (owned(store, "a").await, Vec::from_iter((0..150).map(stylesheet)));
    let (mut commit, mut whole) = (writes([asset(store, &key, &sheets[0]).await]), 0);
    for [old, new] in sheets.array_windows() {
        let delta = delta(old, new).map(Write::Delta);
        whole += usize::from(delta.is_none());
        commit.writes.push(delta.unwrap_or(asset(store, &key, new).await));
    }
    store.commit(&key, epoch, commit).await.unwrap();
    assert!((1..12).contains(&whole), "{whole} of them end a chain");
    assert!(bytes(store, &key.tenant).await < sheets.concat().len() as u64 / 5);
    for sheet in &sheets {
        assert_eq!(store.blob(&key, Hash::of(sheet)).await.unwrap().as_ref(), Some(sheet));
    }
    assert!(delta(b"p { color: red }", &stylesheets(1)[0]).is_none());
}

pub(crate) async fn a_delta_never_forms_a_circle(store: &dyn Store) {
    let ((key, epoch), sheets) = (owned(store, "a").await, stylesheets(3));
    let step = |from: usize, to: usize| writes([Write::Delta(delta(&sheets[from], &sheets[to]).unwrap())]);
    assert!(matches!(store.commit(&key, epoch, step(0, 1)).await, Err(StoreError::Corrupt(_))));
    store.commit(&key, epoch, writes([asset(store, &key, &sheets[0]).await])).await.unwrap();
    for (from, to) in [(0, 1), (1, 0), (1, 2), (2, 1), (2, 0), (2, 2)] {
        store.commit(&key, epoch, step(from, to)).await.unwrap();
    }
    for sheet in &sheets {
        assert_eq!(store.blob(&key, Hash::of(sheet)).await.unwrap().as_ref(), Some(sheet));
    }
}

pub(crate) async fn a_delta_outlives_the_images_that_have_its_bytes(store: &dyn Store) {
    let ((key, epoch), sheets) = (owned(store, "a").await, stylesheets(3));
    let attached = async |number: usize| blob(store, &key, BlobUse::Attachment, &sheets[number]).await;
    let step = |from: usize, to: usize| Write::Delta(delta(&sheets[from], &sheets[to]).unwrap());
    let commit = writes([attached(0).await, attached(1).await, step(0, 1), step(1, 2), attached(2).await]);
    store.commit(&key, epoch, commit).await.unwrap();
    store.remove_images(&key.tenant, None, in_seconds(60)).await.unwrap();
    for sheet in &sheets {
        assert_eq!(store.blob(&key, Hash::of(sheet)).await.unwrap().as_ref(), Some(sheet));
    }
}

pub(crate) async fn joined_files_are_listed_in_order(store: &dyn Store) {
    let ((key, epoch), (other, _)) = (owned(store, "a").await, owned(store, "a").await);
    store.commit(&key, epoch, writes([10, 1, 2].map(joined).map(Write::Joined))).await.unwrap();
    assert_eq!(store.joined_files(&key).await.unwrap(), [1, 2, 10].map(joined));
    assert_eq!(store.joined_files(&other).await.unwrap(), []);
}

pub(crate) async fn a_record_keeps_the_fields_of_a_later_release(store: &dyn Store) {
    let (key, epoch) = owned(store, "a").await;
    let later: Unknown =
        serde_json::from_value(json!({ "later": { "list": [1, 0.1, "\0", null] } })).unwrap();
    let record = SessionRecord { unknown: later.clone(), ..session(None) };
    let note = Note { unknown: later.clone(), ..note(1, NoteState::Open) };
    let run = Run { unknown: later.clone(), ..run(in_seconds(60)) };
    let write = async |record, note, run| {
        let commit = writes([
            Write::Session(Box::new(record)),
            Write::Note(Arc::new(note)),
            Write::Run(Box::new(run)),
        ]);
        store.commit(&key, epoch, commit).await.unwrap();
        let (record, run) = (store.session(&key).await.unwrap(), store.run(&key, RunNo(1)).await.unwrap());
        (record.unwrap(), store.notes(&key).await.unwrap().remove(0), run.unwrap())
    };
    let (mut record, mut note, mut run) = write(record, note, run).await;
    (record.head, note.held, run.steps) = (VersionNo(2), true, 3);
    let (record, note, run) = write(record, note, run).await;
    assert_eq!((record.head, note.held, run.steps), (VersionNo(2), true, 3));
    assert_eq!([&record.unknown, &note.unknown, &run.unknown], [&later; 3]);
}
