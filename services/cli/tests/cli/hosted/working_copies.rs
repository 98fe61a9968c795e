//! Files on this side and a session on a hosted server, when both change.

use std::{fs, io::Write, path::Path};

use agentic_html_model::Hash;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value as Json, json};

use super::{Client, OPERATOR, remote::flags};
use crate::support::{Agent, Project, Served, set_text, string};

const PAGE: &str = "<!doctype html>\n<link rel=stylesheet href=site.css><script src=app.js></script>\n<h1>Ship</h1>\n<p>Today</p><img src=logo.png>\n";
const SHEET: &str = "h1 { color: red }\np { margin: 0 }\n";
const FILES: [(&str, &str); 4] =
    [("page.html", PAGE), ("site.css", SHEET), ("app.js", "go()"), ("logo.png", "logo")];

/// A hosted session, and a key that may do anything to it.
pub(super) struct Team {
    pub(super) admin: Client,
    pub(super) session: Json,
    _served: Served,
}

impl Team {
    pub(super) fn with_flags(flags: &[&str]) -> Self {
        let served =
            Served::start(Project::new(), &[&["--auth", "--operator-key", OPERATOR], flags].concat());
        let admin = Client { port: served.port, key: OPERATOR.into() }.new_tenant(json!({})).1;
        Self { admin, session: Json::Null, _served: served }
    }

    /// With a working copy that has just been opened.
    fn start() -> (Self, Project) {
        let (mut team, copy) = (Self::with_flags(&[]), furnished());
        team.session = team.run(&copy, &["preview", "page.html"])["session_id"].take();
        (team, copy)
    }

    pub(super) fn run(&self, copy: &Project, words: &[&str]) -> Json {
        copy.data(&[words, &flags(&self.admin).each_ref().map(String::as_str)].concat())
    }

    pub(super) fn refusal(&self, copy: &Project, words: &[&str]) -> Json {
        copy.error(&[words, &flags(&self.admin).each_ref().map(String::as_str)].concat())
    }

    /// Any command brings a copy level. Returns its warnings.
    pub(super) fn level(&self, copy: &Project) -> String {
        self.run(copy, &["branch", "status"]).get("warnings").map(Json::to_string).unwrap_or_default()
    }

    pub(super) fn head(&self) -> String {
        string(
            &self.admin.data("get_branch", json!({ "session_id": self.session }))["branch"]["latestVersionId"],
        )
    }

    /// What the head holds.
    pub(super) fn read(&self, name: &str) -> Option<String> {
        let asset = Some(name).filter(|name| *name != "page.html");
        let exported =
            self.admin.call("export_version", json!({ "version_id": self.head(), "asset": asset })).ok()?;
        String::from_utf8(BASE64_STANDARD.decode(string(&exported["content_base64"])).unwrap()).ok()
    }

    fn retitle(&self, title: &str) {
        let fix =
            json!({ "version_id": self.head(), "anchor_element": { "selector": "h1" }, "new_text": title });
        self.admin.data("fix_wording", fix);
    }

    pub(super) fn put(&self, sender: &Client, path: &str, text: &str) {
        sender.data("put_assets", json!({ "session_id": self.session, "assets": [asset(path, text)] }));
    }

    #[track_caller]
    pub(super) fn assert_all_hold(&self, copies: &[&Project], name: &str, text: &str) {
        assert_eq!(self.read(name).as_deref(), Some(text), "the session's {name}");
        copies.iter().for_each(|copy| assert_eq!(copy.read(name), text));
    }
}

fn asset(path: &str, text: &str) -> Json {
    json!({ "path": path, "content_base64": BASE64_STANDARD.encode(text) })
}

fn furnished() -> Project {
    let project = Project::new();
    FILES.iter().for_each(|(name, text)| project.write(name, text));
    project
}

pub(super) fn copy_of(original: &Project) -> Project {
    let copy = Project::new();
    assert!(original.program("cp").args(["-R", "."]).arg(&copy.root).status().unwrap().success());
    copy
}

pub(super) fn edit(copy: &Project, name: &str, from: &str, to: &str) {
    copy.write(name, copy.read(name).replace(from, to));
}

#[test]
fn two_working_copies_end_with_each_others_edits() {
    let (team, one) = Team::start();
    let other = copy_of(&one);
    edit(&one, "page.html", "Ship", "Sail");
    edit(&one, "site.css", "red", "blue");
    one.write("app.js", "stop()");
    edit(&other, "page.html", "Today", "Soon");
    edit(&other, "site.css", "0", "1em");
    other.write("logo.png", "another");
    for copy in [&one, &other, &one] {
        assert_eq!(team.level(copy), "");
    }

    let (both, head) = ([&one, &other], team.head());
    team.assert_all_hold(&both, "page.html", &PAGE.replace("Ship", "Sail").replace("Today", "Soon"));
    team.assert_all_hold(&both, "site.css", "h1 { color: blue }\np { margin: 1em }\n");
    team.assert_all_hold(&both, "app.js", "stop()");
    team.assert_all_hold(&both, "logo.png", "another");
    both.iter().for_each(|copy| drop(team.level(copy)));
    assert_eq!(team.head(), head, "level copies made a version");
}

#[test]
fn a_real_conflict_changes_neither_side_and_is_told_over_mcp_too_until_it_is_settled() {
    let (team, copy) = Team::start();
    team.retitle("Theirs");
    team.put(&team.admin, "site.css", "theirs");
    edit(&copy, "page.html", "Ship", "Mine");
    let (head, patches) = (team.head(), set_text("p", "Now"));

    let refusal = team.refusal(&copy, &["patch", "apply", "--version-id", &head, "--patches", &patches]);
    assert_eq!(
        (&refusal["code"], &refusal["details"]["latestVersionId"]),
        (&json!("SOURCE_CONFLICT"), &json!(head))
    );
    assert!(string(&refusal["message"]).contains("near line 3"), "{refusal}");
    assert_eq!(
        team.refusal(&copy, &["sessions", "delete", &string(&team.session)])["code"],
        "SOURCE_CONFLICT"
    );
    assert!(team.run(&copy, &["preview", "page.html"])["warnings"].to_string().contains("both changed"));
    let flags = flags(&team.admin);
    assert!(
        String::from_utf8_lossy(&copy.run(&["outline", &head, &flags[0], &flags[1]]).stderr)
            .contains("both changed")
    );
    let mut agent = Agent::connect(&copy, &flags.each_ref().map(String::as_str));
    assert!(
        agent.call("get_document_outline", json!({ "version_id": head }))["warnings"]
            .to_string()
            .contains("both changed")
    );
    let patch = json!({ "version_id": head, "patches": patches.parse::<Json>().unwrap() });
    assert_eq!(agent.call("apply_patch", patch)["error"]["code"], "SOURCE_CONFLICT");
    assert_eq!(
        [team.head(), copy.read("page.html"), copy.read("site.css")],
        [&*head, &PAGE.replace("Ship", "Mine"), SHEET]
    );

    team.run(&copy, &["versions", "sync", "--expected-version-id", &head, "--html-base64", "@page.html"]);
    team.assert_all_hold(&[&copy], "page.html", &PAGE.replace("Ship", "Mine"));
    team.assert_all_hold(&[&copy], "site.css", "theirs");

    team.put(&team.admin, "logo.png", "logo by them");
    copy.write("logo.png", "my logo");
    assert!(team.level(&copy).contains("logo.png and the session have both changed"));
    assert_eq!(
        (&*copy.read("logo.png"), team.read("logo.png").as_deref()),
        ("my logo", Some("logo by them"))
    );
    copy.write("logo.png", "logo by them");
    assert_eq!(team.level(&copy), "");
}

#[test]
fn a_reviewers_wording_reaches_the_file_whatever_the_agents_last_command_is() {
    let (team, copy) = Team::start();
    let session = string(&team.session);
    let last_commands: [&[&str]; 4] = [
        &["branch", "status"],
        &["review", "finish"],
        &["preview", "close"],
        &["sessions", "delete", &session],
    ];
    for words in last_commands {
        team.retitle(&words.join(" "));
        team.run(&copy, words);
        assert_eq!(copy.read("page.html"), PAGE.replace("Ship", &words.join(" ")));
    }
}

#[test]
fn a_checkout_brings_back_the_assets_and_keeps_what_it_replaces() {
    let (team, copy) = Team::start();
    let first = team.head();
    copy.write("site.css", "new");
    edit(&copy, "page.html", "<script src=app.js></script>", "");
    fs::remove_file(copy.root.join("logo.png")).unwrap();
    team.level(&copy);
    let second = team.head();
    assert_eq!((team.read("app.js"), team.read("logo.png")), (None, None));

    let back = team.run(&copy, &["versions", "checkout", &first]);
    assert_eq!(
        (&back["write_back"]["status"], string(&back["working_version_id"])),
        (&json!("written"), team.head())
    );
    FILES.iter().for_each(|(name, text)| team.assert_all_hold(&[&copy], name, text));

    // A reviewer's Restore, and a script that this copy has had before.
    copy.write("app.js", "newer");
    team.level(&copy);
    team.admin.data("checkout_version", json!({ "version_id": first }));
    assert_eq!(team.level(&copy), "");
    team.assert_all_hold(&[&copy], "app.js", "go()");
    team.run(&copy, &["versions", "checkout", &second]);
    team.assert_all_hold(&[&copy], "site.css", "new");
}

#[test]
fn a_deleted_asset_leaves_the_session_and_another_copy_does_not_bring_it_back() {
    let (team, one) = Team::start();
    let other = copy_of(&one);
    team.put(&team.admin, "lazy.png", "only a script asks for it");
    fs::remove_file(one.root.join("logo.png")).unwrap();
    for copy in [&one, &other, &one] {
        team.level(copy);
    }
    assert_eq!((team.read("logo.png"), one.root.join("logo.png").exists()), (None, false));
    assert!(team.read("lazy.png").is_some() && !one.root.join("lazy.png").exists());

    other.write("logo.png", "redrawn");
    team.level(&other);
    team.level(&one);
    team.assert_all_hold(&[&one, &other], "logo.png", "redrawn");
}

#[test]
fn a_script_from_a_key_that_may_not_sync_the_source_stays_off_the_disk() {
    let (team, copy) = Team::start();
    let agent = team.admin.new_key("agent");
    team.put(&agent, "app.js", "theirs()");
    team.put(&agent, "site.css", "theirs");
    assert!(team.level(&copy).contains("were not written"));
    assert_eq!([copy.read("app.js"), copy.read("site.css")], ["go()", "theirs"]);

    copy.write("app.js", "go(); mine()");
    assert!(team.level(&copy).contains("app.js and the session have both changed"));
    assert_eq!((&*copy.read("app.js"), team.read("app.js").as_deref()), ("go(); mine()", Some("theirs()")));
}

#[test]
fn with_write_back_off_edits_are_merged_into_the_session_alone() {
    let (team, copy) = Team::start();
    team.run(&copy, &["preview", "page.html", "--write-back", "false"]);
    team.retitle("Theirs");
    for day in ["Monday", "Friday"] {
        copy.write("page.html", PAGE.replace("Today", day));
        assert_eq!(team.level(&copy), "");
        assert_eq!(copy.read("page.html"), PAGE.replace("Today", day));
        team.assert_all_hold(&[], "page.html", &PAGE.replace("Ship", "Theirs").replace("Today", day));
    }
}

#[test]
fn the_servers_limits_hold_and_not_the_defaults() {
    let (mut team, copy) =
        (Team::with_flags(&["--max-asset-bytes", "100", "--max-depth", "4000"]), furnished());
    copy.write("page.html", format!("{PAGE}{}", "<span>".repeat(2100)));
    copy.write("logo.png", "large ".repeat(20));
    let mut opened = team.run(&copy, &["preview", "page.html"]);
    assert!(opened["warnings"].to_string().contains("logo.png"), "{opened}");
    team.session = opened["session_id"].take();
    assert_eq!((team.read("logo.png"), team.read("app.js").as_deref()), (None, Some("go()")));

    copy.write("site.css", "large ".repeat(20));
    copy.write("logo.png", "fits ".repeat(18));
    assert!(team.level(&copy).contains("site.css"));
    assert_eq!((team.read("site.css"), team.read("logo.png")), (None, Some("fits ".repeat(18))));
}

#[test]
fn an_upload_in_pieces_that_was_cut_short_is_finished_and_reaches_another_copy() {
    let (team, one) = Team::start();
    let (other, picture) = (copy_of(&one), "0123456789abcdef".repeat(600_000));
    one.write("logo.png", &picture);
    team.put(&team.admin, "logo.png", &picture[..8 << 20]);
    assert_eq!([team.level(&one), team.level(&other)], ["", ""]);
    assert!(other.read("logo.png") == picture);
}

#[test]
fn a_write_through_a_held_file_is_merged_by_the_next_command() {
    let (team, copy) = Team::start();
    let mut held = fs::File::options().append(true).open(copy.root.join("page.html")).unwrap();
    team.run(&copy, &["patch", "apply", "--version-id", &team.head(), "--patches", &set_text("h1", "Sail")]);
    held.write_all(b"<p>Late</p>\n").unwrap();
    drop(held);
    team.level(&copy);
    team.assert_all_hold(&[&copy], "page.html", &format!("{}<p>Late</p>\n", PAGE.replace("Ship", "Sail")));
}

#[test]
fn the_working_copy_of_a_release_opens_whole() {
    let released = |name: &str| {
        fs::read_to_string(
            Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/released/remote-1").join(name),
        )
        .unwrap()
    };
    let (mut team, copy) = (Team::with_flags(&[]), Project::new());
    let (page, sheet) = (released("page.html"), released("site.css"));
    let upload = json!({ "html": page, "page_path": "page.html", "assets": [asset("site.css", &sheet)] });
    team.session = team.admin.data("preview_html", upload)["session_id"].take();

    // Only the names differ: this server has another address, and chose another id.
    let (then, now) = (released("last-session"), string(&team.session));
    let server = Hash::of(format!("http://127.0.0.1:{}", team.admin.port).as_bytes()).to_string();
    let folder = copy.service_file(&format!("remote/{server:.16}"));
    fs::create_dir_all(&folder).unwrap();
    let link = released(&format!("{then}.json")).replace(&then["ses-".len()..], &now["ses-".len()..]);
    fs::write(folder.join(format!("{now}.json")), link).unwrap();
    fs::write(folder.join("last-session"), &now).unwrap();

    team.retitle("Theirs");
    team.put(&team.admin, "site.css", &sheet.replace("red", "blue"));
    copy.write("page.html", page.replace("Today", "Mine"));
    copy.write("site.css", sheet.replace('0', "1em"));
    assert_eq!(team.level(&copy), "");
    team.assert_all_hold(&[&copy], "page.html", &page.replace("Ship", "Theirs").replace("Today", "Mine"));
    team.assert_all_hold(&[&copy], "site.css", &sheet.replace("red", "blue").replace('0', "1em"));
    assert_eq!(team.run(&copy, &["preview", "page.html"])["session_id"], team.session);
}

#[test]
fn a_session_is_not_deleted_with_edits_that_could_not_be_written() {
    let (team, copy) = Team::start();
    team.retitle("Sail");
    let (page, session) = (copy.root.join("page.html"), string(&team.session));
    let mut permissions = page.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&page, permissions).unwrap();
    assert!(string(&team.refusal(&copy, &["sessions", "delete", &session])["message"]).contains("read-only"));
    assert_eq!(team.read("page.html"), Some(PAGE.replace("Ship", "Sail")));

    fs::remove_file(page).unwrap();
    assert_eq!(team.run(&copy, &["sessions", "delete", &session])["success"], true);
}

#[test]
fn a_copy_of_a_settled_project_looks_at_its_own_assets() {
    let (team, one) = Team::start();
    for (name, _) in FILES {
        let file = fs::File::options().write(true).open(one.root.join(name)).unwrap();
        file.set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    team.level(&one);
    let other = copy_of(&one);
    other.write("site.css", "the copy's");
    team.level(&other);
    team.assert_all_hold(&[&other], "site.css", "the copy's");
}

#[test]
fn a_large_asset_that_the_first_release_sent_may_change_on_either_side() {
    let large = "x".repeat(5 << 20);
    for is_changed_here in [true, false] {
        let (team, copy) = Team::start();
        copy.write("logo.png", &large);
        team.level(&copy);
        let server = Hash::of(format!("http://127.0.0.1:{}", team.admin.port).as_bytes()).to_string();
        let path = copy.service_file(&format!("remote/{server:.16}/{}.json", string(&team.session)));
        let mut link: Json = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        link["assets"]["logo.png"] = json!(Hash::of(large.as_bytes()));
        fs::write(path, link.to_string()).unwrap();

        if is_changed_here {
            copy.write("logo.png", "redrawn");
        } else {
            team.put(&team.admin, "logo.png", "redrawn");
        }
        assert_eq!(team.level(&copy), "");
        team.assert_all_hold(&[&copy], "logo.png", "redrawn");
    }
}
