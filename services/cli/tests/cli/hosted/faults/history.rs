//! What the clients were told, and the checker that holds it against what the cluster has.

use std::{
    collections::{HashMap, HashSet},
    time::Instant,
};

use serde_json::Value as Json;

/// The events that the webhook is sent.
pub(super) const TOLD: [&str; 3] = ["version_committed", "run_started", "run_done"];

#[derive(Default)]
pub(super) struct History {
    /// The marks whose writes were acknowledged.
    pub(super) writes: Vec<String>,
    /// The version and the mark of each large file whose upload was acknowledged.
    pub(super) uploads: Vec<(Json, String)>,
    pub(super) holds: Vec<Hold>,
    /// As one reader got them, from whichever node.
    pub(super) events: Vec<Json>,
    /// Refusals that a sound cluster has no cause for.
    pub(super) surprises: Vec<String>,
}

/// A time in which a client surely held the lock: from the reply that gave it until the call to end it.
pub(super) struct Hold {
    pub(super) from: Instant,
    pub(super) until: Instant,
}

#[derive(Debug, PartialEq)]
pub(super) enum Violation {
    Lost(String),
    Doubled(String),
    /// It was refused, and is in the page.
    Unacknowledged(String),
    TwoHolders,
    MissedEvent(u64),
    /// The log has another number of these events than the clients caused.
    Miscounted(&'static str),
    Surprise(String),
}

impl History {
    /// How many of the log's events no delivery has told of.
    pub(super) fn undelivered(&self, deliveries: &[Json]) -> usize {
        // A commit is known by its version, and the start or end of a run by its run.
        let name = |kind: &Json, version: &Json, run: &Json| {
            format!("{kind} {}", if kind == "version_committed" { version } else { run })
        };
        let told = |it: &Json| name(&it["type"], &it["data"]["version_id"], &it["data"]["run_id"]);
        let delivered: HashSet<_> = deliveries.iter().map(told).collect();
        let due = self.events.iter().filter(|event| TOLD.iter().any(|kind| event["type"] == *kind));
        let due: Vec<_> = due.map(|it| name(&it["type"], &it["versionId"], &it["runId"])).collect();
        assert_eq!(due.iter().collect::<HashSet<_>>().len(), due.len(), "two events look alike");
        due.iter().filter(|event| !delivered.contains(*event)).count()
    }

    /// `stored` are the marks in the latest pages.
    pub(super) fn check(&self, stored: &[String]) -> Vec<Violation> {
        let mut violations: Vec<_> = self.surprises.iter().cloned().map(Violation::Surprise).collect();

        let mut copies = HashMap::<_, usize>::new();
        stored.iter().for_each(|mark| *copies.entry(mark).or_default() += 1);
        for mark in &self.writes {
            match copies.remove(mark) {
                None => violations.push(Violation::Lost(mark.clone())),
                Some(1) => {}
                Some(_) => violations.push(Violation::Doubled(mark.clone())),
            }
        }
        violations.extend(copies.into_keys().cloned().map(Violation::Unacknowledged));

        let mut holds: Vec<_> = self.holds.iter().collect();
        holds.sort_by_key(|hold| hold.from);
        violations.extend(
            holds.windows(2).filter(|pair| pair[1].from < pair[0].until).map(|_| Violation::TwoHolders),
        );

        let gap = (1..).zip(&self.events).find(|(seq, event)| event["seq"] != *seq);
        violations.extend(gap.map(|(seq, _)| Violation::MissedEvent(seq)));
        let caused = [
            ("version_committed", self.writes.len()),
            ("run_started", holds.len()),
            ("run_done", holds.len()),
        ];
        for (kind, count) in caused {
            if self.events.iter().filter(|event| event["type"] == kind).count() != count {
                violations.push(Violation::Miscounted(kind));
            }
        }
        violations
    }
}
