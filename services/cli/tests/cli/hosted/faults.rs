//! Three nodes under writers and lockers, while seeded faults hit the nodes and their backends.

use std::{
    collections::HashSet,
    sync::{
        Mutex,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, sleep},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use rustix::process::Signal;
use serde_json::{Value as Json, json};

use super::{Backends, Client, Node};
use crate::support::{Outcome, is_full_run, signal, string};

const FAULTS: usize = 6;

struct Load {
    client: Client,
    ports: Mutex<Vec<u64>>,
    is_over: AtomicBool,
}

impl Load {
    fn goes_on(&self) -> bool {
        sleep(Duration::from_millis(40));
        !self.is_over.load(Ordering::Relaxed)
    }

    /// Asks one node after another until the outcome is certain.
    fn call(&self, random: &mut StdRng, command: &str, arguments: Json) -> Outcome {
        for _ in 0..1000 {
            let port = *self.ports.lock().unwrap().choose(random).unwrap();
            match self.client.at(port).try_call(command, &arguments) {
                Some(Err(error)) if error["code"] == "UNAVAILABLE" => {}
                Some(outcome) => return outcome,
                None => {}
            }
            sleep(Duration::from_millis(100));
        }
        panic!("the cluster never answered {command}")
    }

    fn head(&self, random: &mut StdRng, session: &str) -> Json {
        self.call(random, "get_branch", json!({ "session_id": session })).unwrap()["branch"]["latestVersionId"].take()
    }

    /// Returns the marks that were acknowledged.
    fn write(&self, seed: u64, session: &str) -> Vec<String> {
        let random = &mut StdRng::seed_from_u64(seed);
        let marks = (0..).take_while(|_| self.goes_on()).map(|number| format!("<!--{seed}.{number}-->"));
        let is_acknowledged = |mark: &String| {
            let patches = json!([{ "selector": "ul", "action": "append", "content": mark }]);
            let arguments = json!({ "version_id": self.head(random, session), "patches": patches, "idempotency_key": mark });
            self.call(random, "apply_patch", arguments)
                .inspect_err(|error| assert_eq!(error["code"], "BASE_VERSION_STALE"))
                .is_ok()
        };
        marks.filter(is_acknowledged).collect()
    }

    /// Returns how many runs it held.
    fn lock(&self, seed: u64, version: &str, is_held: &AtomicBool) -> usize {
        let random = &mut StdRng::seed_from_u64(seed);
        let keys = (0..).take_while(|_| self.goes_on()).map(|number| format!("{seed}.{number}"));
        let holds = |key: &String| {
            let start = json!({ "base_version_id": version, "exclusive": true, "idempotency_key": key });
            let started = self.call(random, "start_run", start);
            let Ok(run) = started.inspect_err(|error| assert_eq!(error["code"], "BRANCH_RELEASING")) else {
                return false;
            };
            assert!(!is_held.swap(true, Ordering::SeqCst), "two runs held one lock");
            sleep(Duration::from_millis(30));
            is_held.store(false, Ordering::SeqCst);
            let finish = json!({ "run_id": run["run_id"], "run_token": run["run_token"], "status": "committed", "idempotency_key": key });
            self.call(random, "finish_run", finish).unwrap();
            true
        };
        keys.filter(holds).count()
    }

    /// Adds the events that have come since.
    fn read_log(&self, random: &mut StdRng, events: &mut Vec<Json>) {
        let after_seq = events.last().map_or(json!(0), |last| last["seq"].clone());
        let page =
            self.call(random, "get_activity", json!({ "after_seq": after_seq, "limit": 10_000 })).unwrap();
        events.extend(page["events"].as_array().unwrap().iter().cloned());
    }
}

fn inflict(fault: usize, node: &mut Node, backends: &mut Backends) {
    let pid = node.process.id().into();
    match fault {
        0 | 1 => {
            signal(pid, if fault == 0 { Signal::KILL } else { Signal::TERM });
            node.process.wait().unwrap();
            *node = backends.node();
        }
        2 => {
            // Longer than its leases live.
            signal(pid, Signal::STOP);
            sleep(Duration::from_secs(8));
            signal(pid, Signal::CONT);
        }
        3 => backends.redis.flush(),
        4 => {
            backends.redis.crash();
            backends.redis.resume();
        }
        _ => {
            backends.postgres.crash();
            backends.postgres.resume();
        }
    }
}

#[test]
fn no_write_is_lost_or_doubled_no_lock_is_shared_and_no_event_is_missed() {
    let mut backends = Backends::start();
    let mut nodes = [backends.node(), backends.node(), backends.node()];
    let client = nodes[0].operator().new_tenant(json!({})).1;
    let (sessions, locked) = ([client.open().0, client.open().0], client.open().1);
    let ports = |nodes: &[Node]| nodes.iter().map(|node| node.port).collect();
    let load = &Load { client, ports: Mutex::new(ports(&nodes)), is_over: AtomicBool::new(false) };
    let (random, is_held) = (&mut StdRng::seed_from_u64(5), &AtomicBool::new(false));

    let (marks, runs, mut events) = thread::scope(|scope| {
        let (sessions, locked) = (&sessions, &locked);
        let writers =
            [0, 1, 2, 3].map(|seed| scope.spawn(move || load.write(seed, &sessions[seed as usize % 2])));
        let lockers = [10, 11].map(|seed| scope.spawn(move || load.lock(seed, locked, is_held)));
        let reader = scope.spawn(|| {
            let (random, mut events) = (&mut StdRng::seed_from_u64(20), Vec::new());
            while load.goes_on() {
                load.read_log(random, &mut events);
            }
            events
        });
        for round in 0..if is_full_run() { 10 * FAULTS } else { FAULTS } {
            sleep(Duration::from_millis(random.random_range(500..2000)));
            inflict(round % FAULTS, &mut nodes[random.random_range(0..3)], &mut backends);
            *load.ports.lock().unwrap() = ports(&nodes);
        }
        load.is_over.store(true, Ordering::Relaxed);
        let runs: usize = lockers.map(|locker| locker.join().unwrap()).iter().sum();
        (writers.map(|writer| writer.join().unwrap()).concat(), runs, reader.join().unwrap())
    });

    let mut stored = Vec::new();
    for session in &sessions {
        let head = json!({ "version_id": load.head(random, session) });
        let page = BASE64_STANDARD
            .decode(string(&load.call(random, "export_version", head).unwrap()["content_base64"]));
        let page = String::from_utf8(page.unwrap()).unwrap();
        stored.extend(
            page.split_inclusive("-->").filter_map(|piece| Some(piece[piece.find("<!--")?..].to_owned())),
        );
    }
    assert!(!marks.is_empty() && runs > 0);
    assert_eq!((stored.len(), HashSet::<_>::from_iter(&stored)), (marks.len(), HashSet::from_iter(&marks)));

    load.read_log(random, &mut events);
    assert!(events.iter().zip(1..).all(|(event, seq)| event["seq"] == seq), "an event was missed");
    let count = |kind: &str| events.iter().filter(|event| event["type"] == kind).count();
    assert_eq!(
        (count("version_committed"), count("run_started"), count("run_done")),
        (marks.len(), runs, runs)
    );
    eprintln!("{} writes, {runs} runs and {} events were checked", marks.len(), events.len());
}
