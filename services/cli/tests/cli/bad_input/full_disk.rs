//! A disk that is really full: a small tmpfs where one can be mounted, and a limit on file sizes.

use std::{fs::File, io::Write, process::Command};

use base64::{Engine, prelude::BASE64_STANDARD};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};
use serde_json::{Value as Json, json};
use tempfile::TempDir;

use super::{append, footprint};
use crate::support::{PAGE, Project, Served, string};

const PLENTY: u64 = 4 << 20;

/// Text that does not compress.
fn noise(seed: u64) -> String {
    let mut random = StdRng::seed_from_u64(seed);
    BASE64_STANDARD.encode((0..90_000).map(|_| random.random()).collect::<Vec<u8>>())
}

/// Tries each kind of change with more and more room, so that it runs out at each of its writes.
fn run_out_of_room(served: Served, leave_room: impl Fn(&Served, u64), on_refusal: impl Fn(&Served, &Json)) {
    let on_disk = served.open("page.html");
    let uploaded = string(&served.data("preview_html", json!({ "html": PAGE }))["version_id"]);
    let notes: Json = noise(1)
        .as_bytes()
        .chunks(4000)
        .map(|text| json!({ "comment": str::from_utf8(text).unwrap() }))
        .collect();
    let mut made = Vec::new();
    for (command, arguments) in [
        ("submit_annotations", json!({ "version_id": on_disk, "annotations": notes })),
        ("preview_html", json!({ "html": noise(2) })),
        ("apply_patch", append(&uploaded, &noise(3))),
        ("apply_patch", append(&on_disk, &noise(4))),
    ] {
        let before = footprint(&served);
        let accepted = (0..PLENTY).step_by(48 << 10).find_map(|room| {
            leave_room(&served, room);
            let outcome = served.call(command, arguments.clone()).inspect_err(|error| {
                on_refusal(&served, error);
                assert!(footprint(&served) == before, "{command} with {room} bytes left a trace");
            });
            outcome.ok().inspect(|_| assert_ne!(room, 0, "{command} needed no room"))
        });
        made.push(accepted.unwrap_or_else(|| panic!("{command} never recovered")));
    }

    leave_room(&served, PLENTY);
    let served = served.restart();
    assert!(served.export(&string(&made[1]["version_id"])) == noise(2));
    for (made, seed) in made[2..].iter().zip([3, 4]) {
        assert!(
            served.export(&string(&made["new_version_id"]))
                == PAGE.replace("Ship", &format!("Ship{}", noise(seed)))
        );
    }
    assert!(served.project.read("page.html").contains(&noise(4)));
    assert_eq!(served.project.entries(), [".git", ".html-editor", "page.html"]);
}

#[test]
fn files_that_cannot_grow_cost_no_change_and_no_server() {
    let limit_files = |served: &Served, bytes| {
        let limit = Rlimit { current: Some(bytes), ..getrlimit(Resource::Fsize) };
        prlimit(Pid::from_raw(served.process.id() as i32), Resource::Fsize, limit).unwrap();
    };
    // SQLite knows a full disk only by ENOSPC. After another failed write the session is claimed
    // again, which needs room even for a read.
    let on_refusal = |served: &Served, error: &Json| {
        assert!(error["code"] == "STORAGE_FULL" || error["code"] == "UNAVAILABLE", "{error}");
        assert!(string(&error["message"]).contains("disk"), "{error}");
        limit_files(served, PLENTY);
    };
    run_out_of_room(Served::new(), limit_files, on_refusal);
}

#[test]
fn a_full_disk_costs_no_change_and_no_server() {
    let Some(disk) = SmallDisk::mount() else {
        return agentic_html_scope::lacks_privilege("mount a tmpfs");
    };
    let project = Project::inside(disk.0.path());
    disk.leave(0);
    assert_eq!(project.error(&["preview", "page.html"])["code"], "STORAGE_FULL");
    disk.leave(PLENTY);

    let on_refusal = |_: &Served, error: &Json| {
        assert!(error["code"] == "STORAGE_FULL" && string(&error["message"]).contains("full"), "{error}");
    };
    run_out_of_room(Served::start(project, &[]), |_, room| disk.leave(room), on_refusal);
}

#[test]
fn a_session_that_is_not_running_can_be_read_on_a_full_disk() {
    let Some(disk) = SmallDisk::mount() else {
        return agentic_html_scope::lacks_privilege("mount a tmpfs");
    };
    let served = Served::start(Project::inside(disk.0.path()), &[]);
    let opened = served.data("preview_html", json!({ "html": PAGE }));
    let served = served.restart();
    disk.leave(0);
    let notes = served.data("get_annotations", json!({ "version_id": opened["version_id"] }));
    assert_eq!(notes["latest_version_id"], opened["version_id"]);
    let history = served.data("get_version_history", json!({ "session_id": opened["session_id"] }));
    assert_eq!(history["graph"]["currentId"], opened["version_id"]);
}

struct SmallDisk(TempDir);

impl SmallDisk {
    fn mount() -> Option<Self> {
        let folder = tempfile::tempdir().unwrap();
        let mount = Command::new("mount")
            .args(["-t", "tmpfs", "-o", "size=12m", "tmpfs"])
            .arg(folder.path())
            .output();
        mount.is_ok_and(|mount| mount.status.success()).then(|| Self(folder))
    }

    fn leave(&self, room: u64) {
        let mut filler =
            File::options().create(true).append(true).open(self.0.path().join("filler")).unwrap();
        while filler.write_all(&[0; 1 << 16]).is_ok() {}
        filler.set_len(filler.metadata().unwrap().len() - room).unwrap();
    }
}

impl Drop for SmallDisk {
    fn drop(&mut self) {
        let _ = Command::new("umount").arg("--lazy").arg(self.0.path()).status();
    }
}
