//! A whole site on this side, and its session on a hosted server.

use std::{fs, path::Path, time::UNIX_EPOCH};

use serde_json::{Value as Json, json};

use super::{
    Page,
    remote::flags,
    working_copies::{Team, copy_of, edit},
};
use crate::{
    output::PIXEL,
    support::{Project, Running, string},
};

const PAGE: &str = "<!doctype html>\n<link rel=stylesheet href=/css/a.css><script src=/a.js></script>\n<h1>Ship</h1>\n<p>Today</p>\n";
const SHEET: &str = "h1 { color: red }\n";
const PAGES: [&str; 3] = ["site/index.html", "site/about.html", "site/docs/start.html"];

fn site() -> Project {
    let project = Project::new();
    ["site/css", "site/docs"]
        .iter()
        .for_each(|folder| fs::create_dir_all(project.root.join(folder)).unwrap());
    PAGES.iter().for_each(|name| project.write(name, PAGE));
    project.write("site/css/a.css", SHEET);
    project.write("site/a.js", "go()\n");
    project.write("site/a.scss", "$ink: red;\n");
    project
}

fn retitle(path: &str, title: &str) -> Json {
    json!({ "path": path, "selector": "h1", "action": "set_text", "content": title })
}

fn set_modified_long_ago(file: &Path) {
    fs::File::open(file).unwrap().set_modified(UNIX_EPOCH).unwrap();
}

impl Team {
    fn previewing(copy: &Project, words: &[&str]) -> Self {
        let mut team = Self::with_flags(&[]);
        team.session = team.run(copy, &[&["preview"], words].concat())["session_id"].take();
        team
    }

    fn patch(&self, copy: &Project, patches: Json) -> Json {
        self.run(copy, &["patch", "apply", "--version-id", &self.head(), "--patches", &patches.to_string()])
    }

    fn paths(&self) -> Vec<String> {
        let listed = self.admin.data("list_files", json!({ "version_id": self.head() }));
        listed["files"].as_array().unwrap().iter().map(|file| string(&file["path"])).collect()
    }

    /// With a picture.
    fn note(&self) -> Json {
        let notes = json!([{ "comment": "Like this", "attachments": [{ "content_base64": PIXEL }] }]);
        self.admin.data("submit_annotations", json!({ "version_id": self.head(), "annotations": notes }));
        let waited = self.admin.data("wait_for_submission", json!({ "session_id": self.session }));
        waited["annotations"].as_array().unwrap().last().unwrap().clone()
    }
}

#[test]
fn a_folder_is_uploaded_by_its_project_paths_and_patches_undo_and_restore_reach_every_file() {
    let copy = site();
    let team = Team::previewing(&copy, &["site"]);
    assert_eq!(team.paths(), ["site/index.html", "site/a.js", PAGES[1], "site/css/a.css", PAGES[2]]);
    let resumed = team.run(&copy, &["preview", "site"]);
    assert_eq!((&resumed["session_id"], &resumed["path"]), (&team.session, &json!(PAGES[0])));
    assert_eq!(Page::enter(team.admin.port, &string(&resumed["url"])).unwrap().asset("/css/a.css"), SHEET);

    let (first, note) = (team.head(), team.note());
    let mut patches = json!([
        retitle("site/**/*.html", "Sail"),
        { "path": "site/css/a.css", "action": "replace_text", "old_content": "red", "content": "blue" },
        { "path": "site/img/new.gif", "action": "add_file", "image_id": note["attachments"][0]["image_id"] },
    ]);
    patches.as_array_mut().unwrap().iter_mut().for_each(|patch| patch["annotation_id"] = note["id"].clone());
    let assert_site = |title: &str, colour: &str, has_picture: bool| {
        PAGES.iter().for_each(|name| assert!(copy.read(name).contains(title), "{name}"));
        assert_eq!(copy.read("site/css/a.css"), SHEET.replace("red", colour));
        assert_eq!(copy.root.join("site/img/new.gif").exists(), has_picture);
    };
    let made = team.patch(&copy, patches);
    assert_eq!(
        (&made["write_back"]["status"], string(&made["new_version_id"])),
        (&json!("written"), team.head())
    );
    assert_site("Sail", "blue", true);

    // The reviewer undoes it while a page is being edited here.
    team.admin.data("revert_annotation", json!({ "annotation_id": note["id"] }));
    edit(&copy, PAGES[1], "Today", "Soon");
    assert_eq!(team.level(&copy), "");
    assert_site("Ship", "red", false);
    team.assert_all_hold(&[&copy], PAGES[1], &PAGE.replace("Today", "Soon"));

    team.run(&copy, &["versions", "checkout", &string(&made["new_version_id"])]);
    assert_site("Sail", "blue", true);
    team.admin.data("checkout_version", json!({ "version_id": first }));
    copy.write("site/img/new.gif", "redrawn");
    team.level(&copy);
    assert_site("Ship", "red", true);

    let again = json!([{ "path": "site/img/new.gif", "action": "add_file", "image_id": note["attachments"][0]["image_id"] }]);
    let refusal = team
        .refusal(&copy, &["patch", "apply", "--version-id", &team.head(), "--patches", &again.to_string()]);
    assert_eq!(
        (&refusal["details"]["parameter"], &*copy.read("site/img/new.gif")),
        (&json!("patches[0].path"), "redrawn")
    );
}

#[test]
fn new_changed_and_deleted_pages_reach_the_session_and_a_conflict_in_one_holds_back_all() {
    let one = site();
    let (team, other) = (Team::previewing(&one, &["site"]), copy_of(&one));
    one.write("site/docs/new.html", "<h1>New</h1>");
    edit(&one, PAGES[2], "Today", "Soon");
    fs::remove_file(one.root.join(PAGES[1])).unwrap();
    assert_eq!([team.level(&one), team.level(&other), team.level(&one)], ["", "", ""]);
    team.assert_all_hold(&[&one, &other], "site/docs/new.html", "<h1>New</h1>");
    team.assert_all_hold(&[&one, &other], PAGES[2], &PAGE.replace("Today", "Soon"));
    assert_eq!((team.read(PAGES[1]), other.read(PAGES[1])), (None, PAGE.into()));

    team.patch(&one, json!([retitle("site/**/*.html", "Sail")]));
    edit(&other, PAGES[2], "Ship", "Row");
    assert!(team.level(&other).contains("start.html and the session have both changed"));
    assert_eq!([other.read(PAGES[0]), other.read("site/docs/new.html")], [PAGE, "<h1>New</h1>"]);
}

#[test]
fn gated_patches_reach_the_disk_of_a_key_without_the_right_and_its_uploads_do_not() {
    let (copy, mut team) = (site(), Team::with_flags(&[]));
    // It leaves no room in the first call, so the pages after it go in a second.
    copy.write("site/a.png", vec![7; (8 << 20) - 100]);
    copy.write(PAGES[0], format!("{PAGE}<img src=a.png>"));
    team.admin = team.admin.new_key("agent");
    team.session = team.run(&copy, &["preview", "site"])["session_id"].take();
    let listed = team.admin.data("list_assets", json!({ "version_id": team.head() }));
    assert!(
        listed["assets"]
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["path"] == PAGES[2] && it["authored"] == false)
    );

    for title in ["Sail", "Row"] {
        team.patch(&copy, json!([retitle("site/**/*.html", title)]));
        assert_eq!(copy.read(PAGES[2]), PAGE.replace("Ship", title));
    }

    let scripted = format!("{PAGE}<script>theirs()</script>");
    team.put(&team.admin, PAGES[2], &scripted);
    team.put(&team.admin, "site/theirs.html", &scripted);
    let made = team.patch(&copy, json!([retitle("site/**/*.html", "Drift")]));
    assert!(made["warnings"].to_string().contains("start.html"), "{made}");
    assert_eq!(
        [copy.read(PAGES[1]), copy.read(PAGES[2])],
        ["Drift", "Row"].map(|it| PAGE.replace("Ship", it))
    );
    assert!(!copy.root.join("site/theirs.html").exists());
}

#[test]
fn a_recorded_edit_is_sent_first_and_undone_on_disk_and_no_source_is_uploaded() {
    let copy = site();
    let team = Team::previewing(&copy, &["site"]);
    let note = team.note()["id"].take();
    let record = ["edit", "record", "--resolve", "--annotation-ids", &json!([note]).to_string()];
    copy.write("site/a.scss", "$ink: blue;\n");
    assert!(string(&team.refusal(&copy, &record)["message"]).contains("such as Sass"));

    copy.write("site/a.js", "stop()\n");
    let recorded = team.run(&copy, &record);
    assert_eq!(recorded["files"], json!([{ "path": "site/a.js", "additions": 1, "deletions": 1 }]));
    assert!(recorded["warnings"].to_string().contains("such as Sass"), "{recorded}");
    let agent = flags(&team.admin.new_key("agent"));
    assert_eq!(copy.error(&[&record[..], &[&agent[0], &agent[1]]].concat())["code"], "FORBIDDEN");

    team.admin.data("revert_annotation", json!({ "annotation_id": note }));
    assert_eq!(team.level(&copy), "");
    team.assert_all_hold(&[&copy], "site/a.js", "go()\n");
    assert_eq!(team.read("site/a.scss"), None);
}

#[test]
fn undo_takes_a_recorded_edit_out_of_the_sources_here_unless_a_later_edit_is_in_the_way() {
    let copy = site();
    let team = Team::previewing(&copy, &["site"]);
    let build_and_record = |colour: &str| {
        let note = team.note()["id"].take();
        team.run(&copy, &["wait"]);
        ["site/a.scss", "site/css/a.css"].iter().for_each(|name| edit(&copy, name, "red", colour));
        let recorded =
            team.run(&copy, &["edit", "record", "--resolve", "--annotation-ids", &json!([note]).to_string()]);
        assert!(recorded["warnings"].to_string().contains("(site/a.scss)"), "{recorded}");
        json!({ "annotation_id": note })
    };

    let note = build_and_record("blue");
    copy.write("site/a.scss", "$ink: blue;\n$gap: 1em;\n");
    team.admin.data("revert_annotation", note);
    assert_eq!(team.level(&copy), "");
    assert_eq!([copy.read("site/a.scss"), copy.read("site/css/a.css")], ["$ink: red;\n$gap: 1em;\n", SHEET]);

    let note = build_and_record("green");
    edit(&copy, "site/a.scss", "green", "teal");
    team.admin.data("revert_annotation", note);
    assert!(team.level(&copy).contains("a later edit to site/a.scss"));
    assert_eq!([copy.read("site/a.scss"), copy.read("site/css/a.css")], ["$ink: teal;\n$gap: 1em;\n", SHEET]);
    assert_eq!(team.read("site/a.scss"), None);
}

#[test]
fn a_lone_page_takes_in_the_pages_that_calls_name_and_the_callers_version_stays_good() {
    let copy = site();
    let team = Team::previewing(&copy, &[PAGES[0], "--root=site"]);
    let first = team.head();
    assert_eq!(team.read(PAGES[1]), None);
    assert_eq!(team.run(&copy, &["region", &first, "h1", "--path", PAGES[1]])["text"], "Ship");
    assert_eq!(team.read(PAGES[2]), None);

    let patches = json!([retitle("site/**/*.html", "Sail")]).to_string();
    assert_eq!(
        team.run(&copy, &["patch", "apply", "--version-id", &first, "--patches", &patches])["applied_count"],
        3
    );
    PAGES.iter().for_each(|name| assert_eq!(copy.read(name), PAGE.replace("Ship", "Sail")));

    team.admin.data("checkout_version", json!({ "version_id": first }));
    assert_eq!(team.level(&copy), "");
    PAGES.iter().for_each(|name| assert_eq!(copy.read(name), PAGE));
}

#[test]
fn a_page_that_looks_the_same_is_not_read_again() {
    let copy = site();
    let about = copy.root.join(PAGES[1]);
    set_modified_long_ago(&about);
    let team = Team::previewing(&copy, &["site"]);

    // Only a read could tell this from what was there.
    edit(&copy, PAGES[1], "Ship", "Sail");
    set_modified_long_ago(&about);
    edit(&copy, PAGES[2], "Ship", "Sail");
    team.level(&copy);
    assert_eq!(
        [team.read(PAGES[1]), team.read(PAGES[2])],
        [PAGE.into(), PAGE.replace("Ship", "Sail")].map(Some)
    );
}

#[test]
fn a_client_that_is_killed_while_it_writes_leaves_every_page_or_none() {
    let (copy, names) = (site(), Vec::from_iter((0..100).map(|number| format!("site/{number}.html"))));
    names.iter().for_each(|name| copy.write(name, PAGE));
    let team = Team::previewing(&copy, &["site"]);
    let journal = copy.root.join(format!("site/.agentic-html-{}.swapping", string(&team.session)));
    let ([server, key], holding) = (flags(&team.admin), |title: &str| {
        names.iter().filter(|name| copy.read(name).contains(title)).count()
    });

    // The kill can come too late, and then it takes another patch.
    let cut_short = (0..20).map(|round| format!("Title {round}.")).find(|title| {
        let patches = json!([retitle("site/*.html", title)]);
        team.admin.data("apply_patch", json!({ "version_id": team.head(), "patches": patches }));
        let mut client = Running(copy.command(&["branch", "status", &server, &key]).spawn().unwrap());
        while client.try_wait().unwrap().is_none()
            && !(journal.exists() && copy.read("site/99.html").contains(title))
        {}
        drop(client);
        (1..names.len()).contains(&holding(title))
    });
    let title = cut_short.expect("no kill came in the middle of a write");

    // A conflict lets the next command take the write back, and keeps it from writing again.
    let before = copy.read("site/0.html");
    copy.write("site/0.html", PAGE.replace("Ship", "Mine"));
    assert!(team.level(&copy).contains("both changed"));
    assert_eq!(holding(&title), 0);

    copy.write("site/0.html", before);
    assert_eq!((&*team.level(&copy), holding(&title)), ("", names.len()));
    let mut entries = fs::read_dir(copy.root.join("site")).unwrap().map(|entry| entry.unwrap().file_name());
    assert!(!entries.any(|name| name.to_string_lossy().starts_with('.')), "the write left a file behind");
}

#[test]
fn a_patch_on_the_server_cannot_fetch_a_data_file_from_the_working_copy() {
    let copy = site();
    copy.write("site/production.yml", "key: 1");
    copy.write("site/sales.csv", "1,2");
    let team = Team::previewing(&copy, &["site"]);
    let patch = json!({ "selector": "p", "action": "replace", "content": "<p>Today<img hidden src=production.yml></p>" });
    team.admin.data("apply_patch", json!({ "version_id": team.head(), "patches": [patch] }));
    team.level(&copy);
    assert!(copy.read(PAGES[0]).contains("production.yml"));

    edit(&copy, PAGES[0], "</h1>", "</h1><img src=sales.csv>");
    team.level(&copy);
    assert!(team.read("site/sales.csv").is_some());
    assert_eq!(team.read("site/production.yml"), None);
}
