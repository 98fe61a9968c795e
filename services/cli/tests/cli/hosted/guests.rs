//! What a share link opens of the project on its owner's machine.

use std::{fs, net::TcpListener};

use serde_json::{Value as Json, json};

use super::Page;
use crate::support::{Project, Served, string};

const INDEX: &str = "<!doctype html><link rel=stylesheet href=site.css><style>h1 { color: red }</style>
                     <h1>Ship</h1><a href=about.html>About</a>";

struct Review {
    served: Served,
    opened: Json,
    owner: Page,
    guest: Page,
    link_id: Json,
}

fn share(mut terms: Json) -> Review {
    let project = Project::new();
    for folder in ["site", "src", "node_modules"] {
        fs::create_dir(project.root.join(folder)).unwrap();
    }
    project.write("site/index.html", INDEX);
    project.write("site/site.css", "p { margin: 0 }");
    for name in ["site/config.js", "site/about.html", "site/draft.html", "src/server.js", "node_modules/a.js"]
    {
        project.write(name, "<p>Secret</p>");
    }
    project.write(
        "site/secret.svg",
        "<svg xmlns='http://www.w3.org/2000/svg' width='90' height='90'><circle r='90'/></svg>",
    );
    let served = Served::start(project, &[]);
    terms["file_path"] = "site/index.html".into();
    let opened = served.data("preview_html", terms);
    let mut made = served.data("create_share_link", json!({ "name": "Ada" }));
    let [owner, guest] = [&opened, &made].map(|it| Page::enter(served.port, &string(&it["url"])).unwrap());
    Review { served, opened, owner, guest, link_id: made["link"]["link_id"].take() }
}

#[test]
fn a_guest_reads_the_version_and_what_the_owners_preview_has_loaded() {
    let Review { served, opened, owner, guest, .. } = share(json!({}));
    assert_eq!(guest.asset("site.css"), "p { margin: 0 }");
    let others =
        ["config.js", "/config.js", "draft.html", "../src/server.js", "/src/server.js", "/node_modules/a.js"];
    let readable =
        |page: &Page| others.into_iter().filter(|url| page.asset(url).contains("Secret")).collect::<Vec<_>>();
    assert_eq!(readable(&guest), [""; 0]);
    let of_first_version = guest.on_origin(&format!("{}-1", guest.grant()), "/src/server.js");
    assert_eq!(of_first_version.status, 404);

    assert!(owner.asset("config.js").contains("Secret"));
    assert_eq!(readable(&guest), ["config.js", "/config.js"], "both lead to that one file");
    assert_eq!(served.data("get_branch", json!({}))["branch"]["latestVersionId"], opened["version_id"]);
    assert_eq!(readable(&owner), others);
}

#[test]
fn a_guest_who_comes_first_gets_the_modules_that_the_page_imports() {
    let served = Served::new();
    served.project.write("page.html", "<script type=module src=main.js></script>");
    served.project.write("main.js", "import './used.js'; // import './unused.js'");
    ["used.js", "unused.js"].into_iter().for_each(|name| served.project.write(name, "export {}"));
    served.open("page.html");
    let link = served.data("create_share_link", json!({ "name": "Ada" }));
    let guest = Page::enter(served.port, &string(&link["url"])).unwrap();
    assert_eq!(
        ["/used.js", "/unused.js"].map(|path| guest.on_origin(&guest.grant(), path).status),
        [200, 404]
    );
}

#[test]
fn a_guest_cannot_make_the_page_name_a_file() {
    let Review { served, opened, guest, .. } = share(json!({}));
    let version = &opened["version_id"];
    let restyle = json!({
        "version_id": version, "anchor_element": { "selector": "style" }, "new_text": "h1 { background: url(secret.svg) }",
    });
    assert_eq!(guest.call("fix_wording", restyle).status, 400);

    let patches = json!([{ "selector": "h1", "action": "append", "content": "<img src=secret.svg alt=''>" }]);
    let trial = json!({ "version_id": version, "patches": patches, "verify": true });
    let picture = |reply: &Json| string(&reply["verification"]["views"][0]["after_image_id"]);
    let owners = picture(&served.data("preview_patch", trial.clone()));
    let guests = picture(&guest.call("preview_patch", trial.clone()).json()["data"]);
    fs::remove_file(served.project.root.join("site/secret.svg")).unwrap();
    let without_the_file = picture(&served.data("preview_patch", trial));
    assert_eq!((guests == owners, guests == without_the_file), (false, true));
}

#[test]
fn the_owners_link_makes_a_guest_of_whoever_it_is_passed_on_to() {
    let Review { served, opened, .. } = share(json!({}));
    let from_afar =
        |url: &Json| Page::enter_sending(served.port, &string(url), ("x-forwarded-for", "192.0.2.1"));
    let reads = |page: Option<Page>, url| page.unwrap().asset(url).contains("Secret");
    assert!(!reads(from_afar(&opened["url"]), "/src/server.js"));
    assert!(reads(Page::enter(served.port, &string(&opened["url"])), "/src/server.js"));

    // An owner who works on a far machine is the first to open it.
    let unopened = served.data("preview_html", json!({ "file_path": "page.html" }));
    assert!(reads(from_afar(&unopened["url"]), "/src/server.js"));
    assert!(!reads(from_afar(&unopened["url"]), "/node_modules/a.js"));
}

#[test]
fn nobody_gets_past_the_root() {
    let Review { served: _served, owner, .. } = share(json!({ "root": "site" }));
    assert!(owner.asset("/config.js").contains("Secret"));
    assert_eq!(owner.on_origin(&owner.grant(), "/~site/src/server.js").status, 404);
}

#[test]
fn a_guest_is_told_no_path() {
    let Review { served, opened, owner, guest, .. } = share(json!({}));
    let root = served.project.root.to_str().unwrap();
    let tells = |command, arguments: Json| {
        [&owner, &guest].map(|it| it.call(command, arguments.clone()).body.contains(root))
    };
    assert_eq!(tells("get_branch", json!({})), [true, false]);
    fs::remove_file(served.project.root.join("site/index.html")).unwrap();
    let fix = json!({ "version_id": opened["version_id"], "anchor_element": { "selector": "h1" }, "new_text": "Sail" });
    assert_eq!(tells("fix_wording", fix), [true, false]);
}

#[test]
fn a_page_that_a_guest_went_on_to_ends_with_their_link() {
    let Review { served, owner, guest, link_id, .. } = share(json!({}));
    assert_eq!(guest.go_to("draft.html").status, 404);
    assert!(!guest.asset("about.html").contains("Secret"), "only a frame that goes there takes it in");
    assert!(
        guest.go_to("about.html").body.contains("Secret") && !guest.asset("config.js").contains("Secret")
    );

    served.data("revoke_share_link", json!({ "link_id": link_id }));
    assert_eq!((guest.call("get_branch", json!({})).status, guest.go_to("about.html").status), (401, 404));
    assert!(owner.go_to("draft.html").body.contains("Secret"));
}

#[test]
fn no_link_makes_the_server_capture_an_address_of_its_machine() {
    let (served, private) = (Served::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let own = served.data("create_sketch", json!({}));
    let shared = served.data("create_share_link", json!({ "name": "Ada" }));
    let port = private.local_addr().unwrap().port();
    for canvas in [own, shared].map(|it| Page::enter(served.port, &string(&it["url"])).unwrap()) {
        for host in ["127.0.0.1", "localhost"] {
            let refused = canvas.call("capture_page", json!({ "url": format!("http://{host}:{port}/") }));
            assert_eq!(refused.json()["error"]["code"], "FORBIDDEN");
        }
    }
    private.set_nonblocking(true).unwrap();
    assert!(private.accept().is_err(), "the server connected");
}
