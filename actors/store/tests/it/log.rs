//! Several nodes write one tenant's logs at once, a reader follows them, and the database crashes meanwhile.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    time::Duration,
};

use agentic_html_backends::{PgBouncer, Postgres};
use agentic_html_model::*;
use agentic_html_store::*;
use futures_util::future::join_all;
use rand::prelude::*;
use tokio::time::sleep;

use crate::samples::*;

const WRITERS: u64 = 9;
/// Each sync takes a millisecond more, so that commits often meet.
const SLOW_DISK: &str =
    "ALTER DATABASE log SET commit_delay = 1000; ALTER DATABASE log SET commit_siblings = 0";

/// What the writers were told.
#[derive(Default)]
struct History {
    /// The commits' names, in the order of their answers.
    acknowledged: RefCell<Vec<String>>,
    /// For each commit, how many had been acknowledged when it began.
    began_after: RefCell<HashMap<String, usize>>,
    refused: RefCell<Vec<String>>,
}

async fn until_answered<T>(ask: impl AsyncFn() -> Result<T>) -> T {
    loop {
        match ask().await {
            Err(StoreError::Backend(_)) => sleep(Duration::from_millis(20)).await,
            answer => return answer.unwrap(),
        }
    }
}

/// Each commit logs its name in two events and an audit entry.
async fn write(nodes: &[SqlStore], key: &SessionKey, history: &History, seed: u64, turns: u32) {
    let (mut random, mut epoch) = (StdRng::seed_from_u64(seed), Epoch::CREATED);
    for turn in 0..turns {
        let (name, node) = (format!("{seed}-{turn}"), &nodes[random.random_range(..nodes.len())]);
        let entry = AuditEntry { at: in_seconds(0), actor: author(), command: name.clone(), subject: None };
        let mut commit = Commit { writes: vec![Write::Audit(entry)], events: vec![event(&name); 2] };
        let (stale, luck) = (epoch, random.random_range(0..10));
        match luck {
            0 => epoch = until_answered(async || node.claim(key).await).await.unwrap().0,
            // It takes the whole tenant.
            1 => commit.writes.push(Write::RevokeViewers),
            _ => commit.writes.push(Write::HeadReply("x".repeat(random.random_range(0..2000)))),
        }
        history.began_after.borrow_mut().insert(name.clone(), history.acknowledged.borrow().len());
        match node.commit(key, stale, commit).await {
            Ok(()) if stale == epoch => history.acknowledged.borrow_mut().push(name),
            Err(StoreError::Fenced) if stale != epoch => history.refused.borrow_mut().push(name),
            // Its fate is unknown, so the owner starts again.
            Err(StoreError::Backend(_)) => {
                epoch = until_answered(async || node.claim(key).await).await.unwrap().0;
            }
            outcome => panic!("{name}: {outcome:?}"),
        }
    }
}

async fn follow(
    nodes: &[SqlStore],
    tenant: &TenantId,
    history: &History,
    is_over: &Cell<bool>,
) -> Vec<String> {
    let (mut random, mut read) = (StdRng::seed_from_u64(0), Vec::<String>::new());
    loop {
        let (was_over, acknowledged) = (is_over.get(), history.acknowledged.borrow().clone());
        let query =
            EventQuery { after_seq: read.len() as u64, limit: random.random_range(1..60), ..everything() };
        let node = &nodes[random.random_range(..nodes.len())];
        let page = until_answered(async || node.events(tenant, query).await).await;
        for logged in page.events {
            read.push(logged.event.summary);
            assert_eq!(logged.seq, read.len() as u64);
        }
        if !page.has_more {
            let missed = acknowledged.iter().rev().take(20).find(|name| !read.contains(name));
            assert_eq!(missed, None, "it was acknowledged before the read began");
            if was_over {
                return read;
            }
            sleep(Duration::from_millis(random.random_range(0..10))).await;
        }
    }
}

#[tokio::test]
async fn a_reader_misses_nothing_and_sees_commits_in_their_order() {
    let turns = agentic_html_scope::count(40, 600);
    let mut server = Postgres::start(None);
    let (url, pooler) = (server.create_database("log"), PgBouncer::start(server.port));
    server.run("log", SLOW_DISK);
    let urls = [url.clone(), url, pooler.url("log")];
    let nodes = join_all(urls.iter().map(async |url| SqlStore::connect_postgres(url).await.unwrap())).await;
    let tenant = tenant(&nodes[0], "a").await;
    let keys: Vec<_> = (0..WRITERS).map(|_| key("a")).collect();
    for key in &keys {
        nodes[0].create(key, session(None), Commit::default()).await.unwrap();
    }

    let (history, is_over) = (History::default(), Cell::new(false));
    let writing = async {
        join_all((1..).zip(&keys).map(|(seed, key)| write(&nodes, key, &history, seed, turns))).await;
        is_over.set(true);
    };
    let crash = async {
        while history.acknowledged.borrow().len() < turns as usize * 3 {
            sleep(Duration::from_millis(1)).await;
        }
        server.crash();
        server.resume();
    };
    let (read, (), ()) = tokio::join!(follow(&nodes, &tenant, &history, &is_over), writing, crash);

    // No number was given again after the crash, and each commit's entries stand together in both logs.
    let query = EventQuery { limit: u32::MAX, ..everything() };
    let stored = until_answered(async || nodes[0].events(&tenant, query).await).await.events;
    assert!(stored.iter().map(|logged| &logged.event.summary).eq(&read));
    let audit = until_answered(async || nodes[0].audit_log(&tenant, 0, u32::MAX).await).await;
    assert!(audit.iter().flat_map(|(_, entry)| [&entry.command; 2]).eq(&read));
    let places: HashMap<_, _> = audit.iter().map(|(seq, entry)| (&entry.command, *seq)).collect();
    assert_eq!((places.len(), audit.last().unwrap().0), (audit.len(), audit.len() as u64));

    let acknowledged: Vec<_> = history.acknowledged.take().iter().map(|name| places[name]).collect();
    for (name, place) in &places {
        let earlier = &acknowledged[..history.began_after.borrow()[*name]];
        assert!(
            earlier.iter().all(|earlier| earlier < place),
            "{name} comes before a commit that it followed"
        );
    }
    let refused = history.refused.take();
    assert!(!refused.is_empty() && refused.iter().all(|name| !places.contains_key(name)));
    assert_eq!(server.run("log", "SELECT is_called FROM unsettled_place_seq"), "t", "no commits met");

    // The count is right if taking everything away leaves none.
    for key in &keys {
        let (epoch, _) = until_answered(async || nodes[0].claim(key).await).await.unwrap();
        nodes[0].commit(key, epoch, writes([Write::DeleteSession])).await.unwrap();
    }
    nodes[0].remove_audit(&tenant, in_seconds(60)).await.unwrap();
    assert_eq!(nodes[0].tenant(&tenant).await.unwrap().unwrap().1, Usage::default());
}
