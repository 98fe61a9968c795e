//! Three nodes under writers, lockers and an uploader, while seeded faults hit the nodes, their backends,
//! a webhook's receiver and the links between them.
//!
//! Each fault comes once, or again and again for `AGENTIC_HTML_TEST_FAULT_SECONDS`.

mod cluster;
mod history;
mod load;
mod receiver;

use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread::{self, sleep},
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::SliceRandom};
use serde_json::json;

use self::{
    cluster::{Cluster, FAULTS, Fault},
    history::{TOLD, Violation},
    load::{Load, Worker},
};
use super::{Backends, Node};
use crate::support::eventually;

/// Between two of a client's steps. It keeps the whole test well within one core.
const PACE: Duration = Duration::from_millis(250);

/// Stops the workers even when the faults end in a panic.
struct Ending<'a>(&'a AtomicBool);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[test]
fn no_write_is_lost_or_doubled_no_lock_is_shared_and_no_event_is_missed() {
    let seconds =
        std::env::var("AGENTIC_HTML_TEST_FAULT_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let mut cluster = Cluster::start();
    let client = cluster.operator().new_tenant(json!({})).1;
    client.data("create_webhook", json!({ "url": cluster.receiver.url, "events": TOLD }));
    let (sessions, locked) = ([client.open().0, client.open().0], client.open().0);
    let (load, is_over) = (Load::new(client), AtomicBool::new(false));
    let keep_on = |seed, step: &dyn Fn(&mut Worker)| {
        let mut worker = load.worker(seed);
        while !is_over.load(Ordering::Relaxed) {
            step(&mut worker);
            sleep(PACE);
        }
    };
    let hold_lock = |worker: &mut Worker| {
        if let Some(lock) = worker.lock(&locked) {
            sleep(PACE);
            worker.unlock(lock);
        }
    };
    let upload = |worker: &mut Worker| {
        worker.upload();
        sleep(3 * PACE);
    };

    let (random, start, mut count) = (&mut StdRng::seed_from_u64(5), Instant::now(), 0);
    thread::scope(|scope| {
        let _ending = Ending(&is_over);
        for (seed, session) in (1..=4).zip(sessions.iter().cycle()) {
            scope.spawn(move || keep_on(seed, &|worker| worker.write(session)));
        }
        for seed in [5, 6] {
            scope.spawn(move || keep_on(seed, &hold_lock));
        }
        scope.spawn(|| keep_on(7, &|worker| _ = worker.read_log()));
        scope.spawn(|| keep_on(8, &upload));

        while count == 0 || start.elapsed().as_secs() < seconds {
            let mut faults = FAULTS;
            faults.shuffle(random);
            // Later cuts may outlast every timeout.
            let longest_ms = if count == 0 { 2000 } else { 10_000 };
            for fault in faults {
                load.aim_at(cluster.ports());
                // The stalls share the longest faults' time, and a node dies with deliveries in flight.
                if matches!(fault, Fault::Pause | Fault::CutFromRedis | Fault::Kill) {
                    cluster.stall();
                }
                sleep(Duration::from_millis(random.random_range(300..1000)));
                let spell = Duration::from_millis(random.random_range(1000..longest_ms));
                cluster.suffer(fault, random.random_range(0..3), spell, &load);
                cluster.resume();
                count += 1;
            }
        }
        load.aim_at(cluster.ports());
    });

    assert_eq!(load.check(&sessions), []);
    let history = load.history();
    eventually("each event has been delivered", || {
        history.undelivered(&cluster.receiver.record().deliveries) == 0
    });
    let (writes, runs, events) = (history.writes.len(), history.holds.len(), history.events.len());
    let (uploads, received) = (history.uploads.len(), cluster.receiver.record());
    let (deliveries, ignored) = (received.deliveries.len(), received.ignored);
    assert!(writes > 0 && runs > 0 && uploads > 0 && ignored > 0);
    eprintln!(
        "{count} faults in {} s: {writes} writes, {uploads} uploads, {runs} runs and {events} events were checked. \
         The receiver took {deliveries} deliveries, and left {ignored} unanswered.",
        start.elapsed().as_secs()
    );
}

/// Each flush of Redis lets a second node take a session whose first owner has heard nothing.
fn flush_between_two_owners(backends: &Backends, [one, two]: &[Node; 2]) -> Vec<Violation> {
    let client = one.operator().new_tenant(json!({})).1;
    let (written, locked) = (client.open().0, client.open().0);
    let load = Load::new(client);
    let mut worker = load.worker(1);
    let turn_to = |node: &Node| {
        backends.redis.flush();
        load.aim_at([node.port]);
    };

    worker.write(&written);
    turn_to(two);
    worker.write(&written);
    turn_to(one);
    // Starting a run stores the session's record, with the head as this node knows it.
    let lock = worker.lock(&written);
    worker.unlock(lock.unwrap());

    let lock = worker.lock(&locked);
    worker.unlock(lock.unwrap());
    turn_to(two);
    let first = worker.lock(&locked).unwrap();
    turn_to(one);
    if let Some(second) = worker.lock(&locked) {
        worker.unlock(second);
    }
    worker.unlock(first);
    load.check(&[written])
}

#[test]
fn the_checker_fails_when_the_database_stops_raising_epochs() {
    let backends = Backends::start();
    let nodes = [backends.node(), backends.node()];
    assert_eq!(flush_between_two_owners(&backends, &nodes), []);

    let unfence = "CREATE FUNCTION keep_epoch() RETURNS trigger LANGUAGE plpgsql
                   AS 'BEGIN NEW.epoch := OLD.epoch; RETURN NEW; END';
                   CREATE TRIGGER unfenced BEFORE UPDATE ON sessions FOR EACH ROW EXECUTE FUNCTION keep_epoch()";
    assert!(
        backends.postgres.tool("psql").args(["shared", "--command", unfence]).status().unwrap().success()
    );
    let violations = flush_between_two_owners(&backends, &nodes);
    for wanted in [Violation::Lost("<!--1.2-->".into()), Violation::TwoHolders] {
        assert!(violations.contains(&wanted), "{violations:?}");
    }
}
