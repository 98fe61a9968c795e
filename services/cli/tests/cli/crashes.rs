//! The server is killed at seeded points while several writers edit their files.

use std::{
    sync::mpsc::{self, Sender},
    thread,
    time::Duration,
};

use rand::{RngExt, SeedableRng, rngs::StdRng};
use rustix::process::Signal;
use serde_json::{Value as Json, json};

use crate::support::{Project, Served, is_full_run, signal, string};

const WRITERS: usize = 4;

/// The page after `edits` edits. Its tail takes more than one write to the disk.
fn page(edits: usize) -> String {
    let items: String = (0..edits).map(|edit| format!("<li>{edit}</li>")).collect();
    format!("<!doctype html>\n<ul>{items}</ul>\n<!--{}-->\n", "padding ".repeat(4000))
}

/// Sends a note, then an edit, and so on, and remembers what the server acknowledged.
struct Writer {
    file: String,
    session: Json,
    /// `versions[n]` holds `page(n)`.
    versions: Vec<String>,
    notes: Vec<Json>,
    /// How many versions have been read back after a crash.
    checked: usize,
}

impl Writer {
    fn new(served: &Served, file: String) -> Self {
        served.project.write(&file, page(0));
        let versions = vec![served.open(&file)];
        let session = served.data("get_branch", json!({}))["session_id"].take();
        Self { file, session, versions, notes: Vec::new(), checked: 0 }
    }

    fn edits(&self) -> usize {
        self.versions.len() - 1
    }

    /// Makes the next change. One that gets no answer is sent again, with the same key, next time.
    fn write(&mut self, served: &Served) -> reqwest::Result<()> {
        let (edits, head) = (self.edits(), self.versions.last());
        let key = format!("{} {edits}", self.file);
        if self.notes.len() == edits {
            let note = json!({ "anchor_element": { "selector": "ul" }, "comment": key });
            let call = json!({ "version_id": head, "annotations": [note], "idempotency_key": key });
            self.notes.push(
                served.try_call("submit_annotations", &call)?.unwrap()["receipts"][0]["annotation_id"].take(),
            );
        } else {
            let patch =
                json!({ "selector": "ul", "action": "append", "content": format!("<li>{edits}</li>") });
            let call = json!({ "version_id": head, "patches": [patch], "idempotency_key": key });
            self.versions.push(string(&served.try_call("apply_patch", &call)?.unwrap()["new_version_id"]));
        }
        Ok(())
    }

    fn write_until_cut_off(&mut self, served: &Served, acknowledged: Sender<()>) {
        while self.write(served).is_ok() {
            acknowledged.send(()).unwrap();
        }
    }

    /// The edit that got no answer may or may not be there, but never in part.
    fn check_file(&self, project: &Project) {
        let file = project.read(&self.file);
        assert!(file == page(self.edits()) || file == page(self.edits() + 1), "{file:.300}");
    }

    fn check_recovery(&mut self, served: &Served) {
        let head =
            &served.data("get_branch", json!({ "session_id": self.session }))["branch"]["latestVersionId"];
        assert!(served.export(&string(head)) == served.project.read(&self.file), "the file is not the head");
        self.check_file(&served.project);

        // With the unanswered call settled, the server must hold exactly what was acknowledged.
        self.write(served).unwrap();
        let history =
            served.data("get_version_history", json!({ "session_id": self.session, "limit": 2000 }));
        assert_eq!(json!(ids(&history["versions"])), json!(self.versions));
        let notes =
            served.data("get_annotations", json!({ "version_id": self.versions.last(), "limit": 1000 }));
        assert_eq!(ids(&notes["annotations"]), self.notes);
        let log = served.data("get_activity", json!({ "session_id": self.session, "limit": 10_000 }));
        let count = |kind: &str| {
            log["events"].as_array().unwrap().iter().filter(|event| event["type"] == kind).count()
        };
        assert_eq!(
            (count("version_committed"), count("annotations_submitted")),
            (self.edits(), self.notes.len())
        );

        for (edits, version) in self.versions.iter().enumerate().skip(self.checked) {
            assert!(served.export(version) == page(edits), "{version} has changed");
        }
        self.checked = self.versions.len();
    }
}

fn ids(list: &Json) -> Vec<Json> {
    list.as_array().unwrap().iter().map(|item| item["id"].clone()).collect()
}

#[test]
fn a_kill_loses_no_acknowledged_change_and_leaves_every_file_whole() {
    let mut random = StdRng::seed_from_u64(2);
    let mut served = Served::new();
    let mut writers: Vec<_> =
        (0..WRITERS).map(|index| Writer::new(&served, format!("{index}.html"))).collect();
    let entries = served.project.entries();

    for kill in 0..if is_full_run() { 200 } else { 25 } {
        let (acknowledge, acknowledgements) = mpsc::channel();
        thread::scope(|scope| {
            for writer in &mut writers {
                let (served, acknowledge) = (&served, acknowledge.clone());
                scope.spawn(move || writer.write_until_cut_off(served, acknowledge));
            }
            drop(acknowledge);
            acknowledgements.iter().take(random.random_range(1..12)).for_each(drop);
            thread::sleep(Duration::from_micros(random.random_range(0..5000)));
            signal(served.process.id().into(), Signal::KILL);
        });
        writers.iter().for_each(|writer| writer.check_file(&served.project));

        served = served.restart();
        assert_eq!(served.project.entries(), entries, "after kill {kill}");
        writers.iter_mut().for_each(|writer| writer.check_recovery(&served));
    }
}

#[test]
fn a_kill_during_a_checkout_leaves_all_the_files_of_one_version() {
    let sheets: Vec<_> = (0..8).map(|index| format!("{index}.css")).collect();
    let links: String = sheets.iter().map(|sheet| format!("<link rel=stylesheet href={sheet}>")).collect();
    let (mut random, mut served) = (StdRng::seed_from_u64(3), Served::new());
    let versions = ["red", "blue"].map(|colour| {
        sheets.iter().for_each(|sheet| served.project.write(sheet, colour));
        served.project.write("page.html", format!("{links}{colour}"));
        let opened = served.data("preview_html", json!({ "file_path": "page.html", "watch": false }));
        opened["version_id"].clone()
    });
    let entries = served.project.entries();

    for kill in 0..if is_full_run() { 100 } else { 15 } {
        let (acknowledge, acknowledgements) = mpsc::channel();
        thread::scope(|scope| {
            let (served, versions) = (&served, &versions);
            scope.spawn(move || {
                for (turn, version) in versions.iter().cycle().enumerate() {
                    let call = json!({ "version_id": version, "idempotency_key": format!("{kill} {turn}") });
                    let Ok(reply) = served.try_call("checkout_version", &call) else { break };
                    assert_eq!(reply.unwrap()["write_back"]["status"], "written");
                    acknowledge.send(()).unwrap();
                }
            });
            acknowledgements.recv().unwrap();
            thread::sleep(Duration::from_micros(random.random_range(0..40_000)));
            signal(served.process.id().into(), Signal::KILL);
        });

        served = served.restart();
        assert_eq!(served.project.entries(), entries, "after kill {kill}");
        let head = served.open("page.html");
        let colour = served.export(&head).replace(&links, "");
        assert_eq!(served.project.read("page.html"), format!("{links}{colour}"));
        sheets
            .iter()
            .for_each(|sheet| assert_eq!(served.project.read(sheet), colour, "{sheet} after kill {kill}"));
    }
}

#[test]
fn a_kill_during_a_patch_to_a_site_leaves_it_on_every_page_or_on_none() {
    let pages: Vec<_> = (0..8).map(|index| format!("{index}.html")).collect();
    let (mut random, mut served) = (StdRng::seed_from_u64(4), Served::new());
    pages.iter().for_each(|name| served.project.write(name, page(0)));
    let (mut head, entries) = (served.open("."), served.project.entries());

    for kill in 0..if is_full_run() { 100 } else { 8 } {
        let ((acknowledge, acknowledgements), before) =
            (mpsc::channel(), served.export(&head).matches("<li>").count());
        let acknowledged = thread::scope(|scope| {
            let (served, mut head) = (&served, head.clone());
            let writer = scope.spawn(move || {
                let sent = (before..).map_while(|edits| {
                    let patch = json!({ "path": "*.html", "selector": "ul", "action": "append", "content": format!("<li>{edits}</li>") });
                    let reply = served.try_call("apply_patch", &json!({ "version_id": head, "patches": [patch] })).ok()?;
                    head = string(&reply.unwrap()["new_version_id"]);
                    acknowledge.send(()).ok()
                });
                before + sent.count()
            });
            acknowledgements.recv().unwrap();
            thread::sleep(Duration::from_micros(random.random_range(0..60_000)));
            signal(served.process.id().into(), Signal::KILL);
            writer.join().unwrap()
        });

        served = served.restart();
        assert_eq!(served.project.entries(), entries, "after kill {kill}");
        head = served.open(".");
        let all = served.export(&head);
        assert!(all == page(acknowledged) || all == page(acknowledged + 1), "after kill {kill}");
        pages.iter().for_each(|name| assert!(served.project.read(name) == all, "{name} after kill {kill}"));
    }
}
