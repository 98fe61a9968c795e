//! A project on a mount that sends no events for what its other side writes, as on NFS or WSL's drives.

use std::{fs, path::PathBuf, process::Command};

use serde_json::json;
use tempfile::TempDir;

use crate::support::{PAGE, Project, Served, eventually, string};

/// One folder, seen directly and through FUSE.
struct Share {
    far_side: TempDir,
    mount: TempDir,
}

impl Share {
    fn mount() -> Option<Self> {
        let [far_side, mount] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let mut bindfs = Command::new("bindfs");
        bindfs.arg("--no-allow-other").args([far_side.path(), mount.path()]);
        let is_mounted = bindfs.output().expect("tests/run installs bindfs").status.success();
        is_mounted.then(|| Self { far_side, mount })
    }

    fn far_side_of(&self, project: &Project) -> PathBuf {
        self.far_side.path().join(project.root.file_name().unwrap())
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        let _ = Command::new("fusermount").args(["-u", "-z"]).arg(self.mount.path()).status();
    }
}

#[test]
fn saves_on_the_far_side_become_versions_and_patches_reach_it() {
    let Some(share) = Share::mount() else {
        return agentic_html_scope::lacks_privilege("mount with FUSE");
    };
    let served = Served::start(Project::inside(share.mount.path()), &[]);
    let far_side = share.far_side_of(&served.project);
    let opened = served.data("preview_html", json!({ "file_path": served.project.root }));
    let head = || {
        let history = served.data("get_version_history", json!({ "session_id": opened["session_id"] }));
        string(&history["graph"]["currentId"])
    };

    let page = format!("{PAGE}<link rel=stylesheet href=site.css>");
    for (name, text) in [
        ("page.html", &*page),
        ("site.css", "h1 { color: red }"),
        ("site.css", "h1 { color: tan }"),
        ("about.html", PAGE),
    ] {
        let before = head();
        fs::write(far_side.join(name), text).unwrap();
        eventually(&format!("the save of {name} is a version"), || head() != before);
    }
    assert_eq!(served.export(&head()), page);

    let patches = json!([{ "selector": "h1", "action": "set_text", "content": "Sail" }]);
    served.data("apply_patch", json!({ "version_id": head(), "patches": patches }));
    assert_eq!(fs::read_to_string(far_side.join("page.html")).unwrap(), page.replace("Ship", "Sail"));
}
