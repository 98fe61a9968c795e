//! Three nodes under writers and lockers, while seeded faults hit the nodes, their backends and the
//! links between them.
//!
//! Each fault comes once, or again and again for `AGENTIC_HTML_TEST_FAULT_SECONDS`.

mod history;
mod load;

use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread::{self, sleep},
    time::{Duration, Instant},
};

use agentic_html_backends::Link;
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::SliceRandom};
use rustix::process::Signal;
use serde_json::json;

use self::{
    history::Violation,
    load::{Load, Worker},
};
use super::{Backends, Node};
use crate::support::signal;

/// Between two of a client's steps. It keeps the whole test well within one core.
const PACE: Duration = Duration::from_millis(250);
const LONGER_THAN_A_LEASE: Duration = Duration::from_secs(7);

#[derive(Clone, Copy)]
enum Fault {
    Kill,
    Terminate,
    Pause,
    FlushRedis,
    RestartRedis,
    RestartPostgres,
    CutFromRedis,
    CutFromPostgres,
    CutFromPeers,
}

const FAULTS: [Fault; 9] = {
    use Fault::*;
    [
        Kill,
        Terminate,
        Pause,
        FlushRedis,
        RestartRedis,
        RestartPostgres,
        CutFromRedis,
        CutFromPostgres,
        CutFromPeers,
    ]
};

/// A node whose every link is the test's. Only its clients reach it directly.
struct WiredNode {
    node: Node,
    to_postgres: Link,
    to_redis: Link,
    from_peers: Link,
}

impl WiredNode {
    fn start(backends: &Backends) -> Self {
        let [to_postgres, to_redis, from_peers] = [(); 3].map(|()| Link::open());
        to_postgres.lead_to(backends.postgres.port);
        to_redis.lead_to(backends.redis.port);
        let node = backends.node_with([
            (
                "AGENTIC_HTML_DATABASE_URL",
                format!("postgres://postgres@127.0.0.1:{}/shared", to_postgres.port),
            ),
            ("AGENTIC_HTML_REDIS_URL", format!("redis://127.0.0.1:{}", to_redis.port)),
            ("AGENTIC_HTML_ADVERTISE_URL", format!("http://127.0.0.1:{}", from_peers.port)),
        ]);
        from_peers.lead_to(node.port.try_into().unwrap());
        Self { node, to_postgres, to_redis, from_peers }
    }

    /// A cut from PostgreSQL or from the peers lasts for `spell`.
    fn suffer(&mut self, fault: Fault, spell: Duration, backends: &mut Backends) {
        let pid = self.node.process.id().into();
        let cut = |link: &Link, time| {
            link.cut();
            sleep(time);
            link.mend();
        };
        match fault {
            Fault::Kill | Fault::Terminate => {
                signal(pid, if matches!(fault, Fault::Kill) { Signal::KILL } else { Signal::TERM });
                self.node.process.wait().unwrap();
                *self = Self::start(backends);
            }
            Fault::Pause => {
                signal(pid, Signal::STOP);
                sleep(LONGER_THAN_A_LEASE);
                signal(pid, Signal::CONT);
            }
            Fault::FlushRedis => backends.redis.flush(),
            Fault::RestartRedis => {
                backends.redis.crash();
                backends.redis.resume();
            }
            Fault::RestartPostgres => {
                backends.postgres.crash();
                backends.postgres.resume();
            }
            Fault::CutFromRedis => cut(&self.to_redis, LONGER_THAN_A_LEASE),
            Fault::CutFromPostgres => cut(&self.to_postgres, spell),
            Fault::CutFromPeers => cut(&self.from_peers, spell),
        }
    }
}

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
    let mut backends = Backends::start();
    let mut nodes = [(); 3].map(|()| WiredNode::start(&backends));
    let client = nodes[0].node.operator().new_tenant(json!({})).1;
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

        while count == 0 || start.elapsed().as_secs() < seconds {
            let mut faults = FAULTS;
            faults.shuffle(random);
            // Later cuts may outlast every timeout.
            let longest_ms = if count == 0 { 2000 } else { 10_000 };
            for fault in faults {
                load.aim_at(nodes.iter().map(|wired| wired.node.port));
                sleep(Duration::from_millis(random.random_range(500..1500)));
                let spell = Duration::from_millis(random.random_range(1000..longest_ms));
                nodes[random.random_range(0..3)].suffer(fault, spell, &mut backends);
                count += 1;
            }
        }
        load.aim_at(nodes.iter().map(|wired| wired.node.port));
    });

    assert_eq!(load.check(&sessions), []);
    let history = load.history();
    let (writes, runs, events) = (history.writes.len(), history.holds.len(), history.events.len());
    assert!(writes > 0 && runs > 0);
    eprintln!(
        "{count} faults in {} s: {writes} writes, {runs} runs and {events} events were checked",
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
