//! Verification and screenshots through the server, with real Chromium.

use std::{fs, thread};

use agentic_html_browser::Image;
use base64::{Engine, prelude::BASE64_STANDARD};
use rustix::process::Signal;
use serde_json::{Value as Json, json};

use crate::support::{Agent, Project, Served, eventually, signal, string};

const PAGE: &str = "<!doctype html><link rel=stylesheet href=site.css>
<h1 id=name>Tea</h1><p class=lead>Pick one.</p><p id=terms>Prices exclude tax.</p>
<section id=more><p id=late>Open late.</p></section>";
const SHEET: &str = "body { margin: 0 } h1 { margin: 0; height: 50px } .lead + p { color: #b00020 } \
                     section:not(:target) { display: none }";
const FLAGS: [&str; 4] = ["--render-viewports", "400x300", "--render-timeout-s", "120"];

fn project(page: &str) -> Project {
    let project = Project::new();
    project.write("page.html", page);
    project.write("site.css", SHEET);
    project
}

fn serve(page: &str) -> (Served, String) {
    let served = Served::start(project(page), &FLAGS);
    let version = served.open("page.html");
    (served, version)
}

fn png(base64: &Json) -> Image {
    let text = string(base64);
    Image::from_png(BASE64_STANDARD.decode(text.rsplit(',').next().unwrap()).unwrap().into()).unwrap()
}

fn size(base64: &Json) -> (u32, u32) {
    let image = png(base64);
    (image.width, image.height)
}

#[test]
fn a_failed_verdict_keeps_its_version_unless_one_that_passes_is_required() {
    let (served, version) = serve(PAGE);
    let mut call =
        json!({ "version_id": version, "patches": [{ "selector": "p.lead", "action": "delete" }] });
    let mut with = |name: &str, value: Json| {
        call[name] = value;
        call.clone()
    };

    let tried = served.data("preview_patch", with("verify", true.into()))["verification"].take();
    assert_eq!((&tried["status"], &tried["passed"]), (&json!("failed"), &json!(false)));
    let finding = &tried["findings"][0];
    assert_eq!((&finding["kind"], &finding["selector"]), (&json!("collateral"), &json!("#terms")));
    assert_eq!((&finding["viewport"]["width"], &tried["unexpected_changes"]), (&json!(400), &json!(1)));
    let fetch = |id: &Json| served.data("get_image", json!({ "image_id": id }))["content_base64"].take();
    assert_ne!(fetch(&finding["before_image_id"]), fetch(&finding["after_image_id"]));
    assert_eq!(size(&fetch(&tried["views"][0]["difference_image_id"])), (400, 300));

    let forked = served.data("apply_patch", with("fork", true.into()));
    assert_eq!(forked["verification"], tried);
    assert!(!served.export(&string(&forked["new_version_id"])).contains("Pick one"));
    with("fork", false.into());

    let refused = served.call("apply_patch", with("require_verified", true.into())).unwrap_err();
    assert_eq!(
        (&refused["code"], &refused["details"]["verification"]),
        (&json!("PATCH_VERIFICATION_FAILED"), &tried)
    );
    assert_eq!(served.project.read("page.html"), PAGE);

    let accepted = served.data("apply_patch", with("expect", json!(["#terms"])));
    assert_eq!(accepted["verification"]["status"], "passed");
    assert!(!served.project.read("page.html").contains("Pick one"));
}

#[test]
fn an_edit_to_a_linked_stylesheet_is_judged() {
    let (served, first) = serve(PAGE);
    served.project.write("site.css", SHEET.replace("#b00020", "#eeeeee"));
    let head = || string(&served.data("get_branch", json!({}))["branch"]["latestVersionId"]);
    eventually("the new head", || head() != first);
    let verdict = served.data("verify_versions", json!({ "version_a": first, "version_b": head() }));
    let [finding] = &verdict["verification"]["findings"].as_array().unwrap()[..] else { panic!("{verdict}") };
    assert_eq!((&finding["kind"], &finding["selector"]), (&json!("contrast"), &json!("#terms")));
}

#[test]
fn a_note_lends_its_fragment_viewport_and_region() {
    let (served, version) = serve(PAGE);
    let notes = json!([
        { "comment": "Later", "anchor_element": { "selector": "#late" }, "fragment": "#more" },
        {
            "comment": "This corner",
            "anchor_element": { "selector": "#name", "boundingRect": { "x": 0, "y": 0, "width": 700, "height": 50 } },
            "region": { "x": 600, "y": 10, "width": 200, "height": 30 },
            "viewport": { "width": 700, "height": 500 },
        },
    ]);
    let sent = served.data("submit_annotations", json!({ "version_id": version, "annotations": notes }));
    let [late, corner] = [0, 1].map(|index| &sent["receipts"][index]["annotation_id"]);
    let shoot = |note| {
        served.data("get_annotation_screenshot", json!({ "version_id": version, "annotation_id": note }))
    };
    assert_eq!(size(&shoot(corner)["data_url"]), (100, 30), "the window ends 100 px into the region");
    assert_eq!(shoot(late)["available"], true);
    let saved =
        served.project.data(&["annotations", "screenshot", &version, &string(corner), "--out", "note.png"]);
    let png = BASE64_STANDARD.encode(fs::read(served.project.root.join(string(&saved["path"]))).unwrap());
    assert_eq!(
        (shoot(corner)["data_url"].take(), saved.get("data_url")),
        (json!(format!("data:image/png;base64,{png}")), None)
    );

    let export = json!({ "version_id": version, "format": "json", "include_screenshots": true });
    let export: Json =
        serde_json::from_str(&string(&served.data("export_annotations", export)["content"])).unwrap();
    assert_eq!(export["images"][string(&export["screenshots"][string(corner)])], shoot(corner)["data_url"]);

    let status = |note: &Json| {
        let patch = json!({ "selector": "#late", "action": "set_text", "content": "Open all night.", "annotation_id": note });
        let call = json!({ "version_id": version, "patches": [patch], "verify": true });
        served.data("preview_patch", call)["verification"]["status"].take()
    };
    assert_eq!([status(corner), status(late)], ["inconclusive", "passed"]);

    let hidden = served.call("screenshot", json!({ "version_id": version, "selector": "#late" }));
    assert_eq!(hidden.unwrap_err()["code"], "RENDER_FAILED");
    let shown =
        served.data("screenshot", json!({ "version_id": version, "selector": "#late", "fragment": "more" }));
    assert_eq!(shown["width"], 400);
}

#[test]
fn without_a_browser_a_version_is_made_but_never_called_verified() {
    let served = Served::start(project(PAGE), &["--chromium", "/no/such/browser"]);
    let patches = json!([{ "selector": "#name", "action": "set_text", "content": "Coffee" }]);
    let version = served.open("page.html");
    let call = |flag: &str| {
        served.call("apply_patch", json!({ "version_id": version, "patches": patches, flag: true }))
    };
    assert_eq!(call("require_verified").unwrap_err()["code"], "UNAVAILABLE");
    served.data(
        "submit_annotations",
        json!({ "version_id": version, "annotations": [{ "comment": "Warmer" }] }),
    );
    let export =
        served.data("export_annotations", json!({ "version_id": version, "include_screenshots": true }));
    assert!(["Warmer", "install Chromium"].iter().all(|words| string(&export["content"]).contains(words)));
    let verdict = call("verify").unwrap()["verification"].take();
    assert_eq!((&verdict["status"], &verdict["passed"]), (&json!("unavailable"), &json!(false)));
    assert!(string(&verdict["summary"]).contains("install Chromium"));
    assert!(served.project.read("page.html").contains("Coffee"));
}

/// The browsers that a server started, which are its children but for their watchdogs.
#[cfg(target_os = "linux")]
fn browsers_of(server: u32) -> Vec<u64> {
    let threads = fs::read_dir(format!("/proc/{server}/task")).unwrap().flatten();
    let children: String =
        threads.filter_map(|it| fs::read_to_string(it.path().join("children")).ok()).collect();
    let is_browser = |id: &&str| {
        fs::read_to_string(format!("/proc/{id}/cmdline")).is_ok_and(|it| it.contains("--headless"))
    };
    children.split_whitespace().filter(is_browser).map(|id| id.parse().unwrap()).collect()
}

#[test]
#[cfg(target_os = "linux")]
fn killing_chromium_during_a_job_loses_no_version_and_blocks_no_call() {
    // The page's script comes from here, so its render lasts until this test lets it end.
    let gate = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = gate.local_addr().unwrap().to_string();
    let page = format!("{PAGE}<script src=http://{address}/wait.js></script>");
    let served = Served::start(
        project(&page),
        &[&FLAGS[..], &["--render-allow", &address, "--render-workers", "1"]].concat(),
    );
    let version = served.open("page.html");
    let patches = json!([{ "selector": "#name", "action": "set_text", "content": "Coffee" }]);

    let applied = thread::scope(|scope| {
        let apply = scope.spawn(|| {
            served.data("apply_patch", json!({ "version_id": version, "patches": patches, "verify": true }))
        });
        let held = gate.accept().unwrap();
        let note = json!([{ "comment": "Meanwhile", "anchor_element": { "selector": "#terms" } }]);
        served.data("submit_annotations", json!({ "version_id": version, "annotations": note }));
        let [browser] = browsers_of(served.process.0.id())[..] else { panic!("there is one worker") };
        signal(browser, Signal::KILL);
        drop((gate, held));
        apply.join().unwrap()
    });
    assert_eq!(applied["verification"]["status"], "passed", "{applied}");
    assert!(served.export(&string(&applied["new_version_id"])).contains("Coffee"));
}

#[test]
fn mcp_shows_the_evidence_and_cuts_a_tall_picture_to_size() {
    let (served, version) = serve(&format!("{PAGE}<div style=height:4000px></div>"));
    let mut agent = Agent::connect(&served.project, &[]);
    let images = |result: &Json| -> Vec<_> {
        let blocks = result["content"].as_array().unwrap().iter().filter(|block| block["type"] == "image");
        blocks.map(|block| size(&block["data"])).collect()
    };
    let patches = json!([{ "selector": "#terms", "action": "modify_style", "content": "color: #eee" }]);
    let refused = agent.result(
        "apply_patch",
        json!({ "version_id": version, "patches": patches, "require_verified": true }),
    );
    assert_eq!(
        (images(&refused).len(), &refused["structuredContent"]),
        (4, &Json::Null),
        "two crops, the page and the difference"
    );

    let pieces = images(&agent.result("screenshot", json!({ "version_id": version })));
    let whole = served.data("screenshot", json!({ "version_id": version }));
    assert_eq!(whole["height"], pieces.iter().map(|(_, height)| height).sum::<u32>());
    assert!(pieces.iter().all(|&(width, height)| width == 400 && height < 2000), "{pieces:?}");
}
