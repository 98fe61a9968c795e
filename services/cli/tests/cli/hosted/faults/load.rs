//! Clients that write, upload, lock and read through any node, and record what they are told.

use std::{
    sync::{Mutex, MutexGuard},
    thread::sleep,
    time::{Duration, Instant},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use rand::{SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value as Json, json};

use super::history::{History, Hold, Violation};
use crate::{
    hosted::Client,
    support::{Outcome, string},
};

pub(super) struct Load {
    client: Client,
    ports: Mutex<Vec<u64>>,
    history: Mutex<History>,
}

/// One of the clients.
pub(super) struct Worker<'a> {
    load: &'a Load,
    seed: u64,
    random: StdRng,
    marks: u64,
}

pub(super) struct Lock {
    run: Json,
    since: Instant,
}

impl Load {
    pub(super) fn new(client: Client) -> Self {
        Self { ports: Mutex::new(vec![client.port]), client, history: Mutex::default() }
    }

    pub(super) fn aim_at(&self, ports: impl IntoIterator<Item = u64>) {
        *self.ports.lock().unwrap() = ports.into_iter().collect();
    }

    pub(super) fn history(&self) -> MutexGuard<'_, History> {
        self.history.lock().unwrap()
    }

    pub(super) fn worker(&self, seed: u64) -> Worker<'_> {
        Worker { load: self, seed, random: StdRng::seed_from_u64(seed), marks: 0 }
    }

    /// Once the workers have stopped.
    pub(super) fn check(&self, sessions: &[String]) -> Vec<Violation> {
        let (mut checker, mut stored) = (self.worker(0), Vec::new());
        while checker.read_log() {}
        for session in sessions {
            let head = json!({ "version_id": checker.head(session) });
            let page = BASE64_STANDARD
                .decode(string(&checker.call("export_version", head).unwrap()["content_base64"]));
            let page = String::from_utf8(page.unwrap()).unwrap();
            stored.extend(
                page.split_inclusive("-->").filter_map(|piece| Some(piece[piece.find("<!--")?..].to_owned())),
            );
        }
        let mut violations = self.history().check(&stored);
        let uploads = self.history().uploads.clone();
        for (version, mark) in uploads {
            let file = checker.call("export_version", json!({ "version_id": version, "path": "large.bin" }));
            if !file.is_ok_and(|file| file["content_base64"] == large_file(&mark)) {
                violations.push(Violation::Lost(mark));
            }
        }
        violations
    }
}

/// Large enough for the bucket, in Base64.
fn large_file(mark: &str) -> String {
    BASE64_STANDARD.encode(mark.repeat(300_000 / mark.len()))
}

impl Worker<'_> {
    /// Asks one node after another until the outcome is certain.
    fn call(&mut self, command: &str, arguments: Json) -> Outcome {
        for _ in 0..600 {
            let port = *self.load.ports.lock().unwrap().choose(&mut self.random).unwrap();
            match self.load.client.at(port).try_call(command, &arguments) {
                Some(Err(error)) if error["code"] == "UNAVAILABLE" => {}
                Some(outcome) => return outcome,
                None => {}
            }
            sleep(Duration::from_millis(200));
        }
        panic!("the cluster never answered {command}")
    }

    /// `None` if it was refused, which is a surprise unless `excuse` is its code.
    fn change(&mut self, command: &str, arguments: Json, excuse: &str) -> Option<Json> {
        let outcome = self.call(command, arguments);
        let surprise = outcome.as_ref().err().filter(|error| error["code"] != excuse);
        self.load.history().surprises.extend(surprise.map(|error| format!("{command}: {error}")));
        outcome.ok()
    }

    fn new_mark(&mut self) -> String {
        self.marks += 1;
        format!("<!--{}.{}-->", self.seed, self.marks)
    }

    fn head(&mut self, session: &str) -> Json {
        self.call("get_branch", json!({ "session_id": session })).unwrap()["branch"]["latestVersionId"].take()
    }

    pub(super) fn write(&mut self, session: &str) {
        let mark = self.new_mark();
        let patches = json!([{ "selector": "ul", "action": "append", "content": mark }]);
        let arguments =
            json!({ "version_id": self.head(session), "patches": patches, "idempotency_key": mark });
        if self.change("apply_patch", arguments, "BASE_VERSION_STALE").is_some() {
            self.load.history().writes.push(mark);
        }
    }

    pub(super) fn upload(&mut self) {
        let mark = self.new_mark();
        let assets = json!([{ "path": "large.bin", "content_base64": large_file(&mark) }]);
        let arguments =
            json!({ "html": "<a href=large.bin>File</a>", "assets": assets, "idempotency_key": mark });
        if let Some(mut opened) = self.change("preview_html", arguments, "") {
            self.load.history().uploads.push((opened["version_id"].take(), mark));
        }
    }

    pub(super) fn lock(&mut self, session: &str) -> Option<Lock> {
        let start = json!({ "base_version_id": self.head(session), "exclusive": true, "idempotency_key": self.new_mark() });
        self.change("start_run", start, "BRANCH_RELEASING").map(|run| Lock { run, since: Instant::now() })
    }

    pub(super) fn unlock(&mut self, Lock { run, since }: Lock) {
        self.load.history().holds.push(Hold { from: since, until: Instant::now() });
        let finish = json!({ "run_id": run["run_id"], "run_token": run["run_token"], "status": "committed", "idempotency_key": self.new_mark() });
        self.change("finish_run", finish, "");
    }

    /// Whether there was anything new.
    pub(super) fn read_log(&mut self) -> bool {
        let after_seq = self.load.history().events.last().map_or(json!(0), |last| last["seq"].clone());
        let page = self.call("get_activity", json!({ "after_seq": after_seq, "limit": 10_000 })).unwrap();
        let events = page["events"].as_array().unwrap();
        self.load.history().events.extend(events.iter().cloned());
        !events.is_empty()
    }
}
