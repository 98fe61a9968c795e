use serde_json::json;

use super::{Client, Page, host};
use crate::support::{Project, Served, eventually, string};

#[test]
fn a_share_link_admits_one_named_reviewer_until_it_expires_or_is_revoked_or_closed() {
    let (served, operator) = host();
    let agent = operator.new_tenant(json!({})).1.new_key("agent");
    let (session, head) = agent.open();
    let share = |name, life| {
        let made = agent
            .data("create_share_link", json!({ "session_id": session, "name": name, "expires_in_s": life }));
        (string(&made["url"]), made["link"]["link_id"].clone())
    };
    let enter = |url: &str| Page::enter(served.port, url);
    let is_shut_out = |page: &Page, url: &str| {
        page.call("get_viewer", json!({})).status == 401
            && page.preview().status == 404
            && enter(url).is_none()
    };
    let ((ada, id), (bob, _), (brief, _)) = (share("Ada", 600), share("Bob", 600), share("Brief", 1));
    let (adas, bobs) = (enter(&ada).unwrap(), enter(&bob).unwrap());

    adas.call("submit_annotations", json!({ "version_id": head, "annotations": [{ "comment": "Bigger" }] }));
    let notes = agent.data("get_annotations", json!({ "version_id": head }));
    assert_eq!(notes["annotations"][0]["author"], json!({ "id": id, "name": "Ada" }));
    assert_eq!(adas.call("name_viewer", json!({ "name": "Bob" })).status, 400);
    assert_eq!(adas.call("create_share_link", json!({ "name": "Eve" })).status, 403);
    let as_key = Client { key: ada.rsplit('=').next().unwrap().into(), ..agent.clone() };
    assert_eq!(as_key.refusal("get_branch", json!({ "session_id": session })), "UNAUTHENTICATED");
    assert!(enter(&ada.replace(&session, &agent.open().0)).is_none());

    eventually("the brief link has expired", || {
        !agent.data("list_share_links", json!({})).to_string().contains("Brief")
    });
    assert!(enter(&brief).is_none());
    agent.data("revoke_share_link", json!({ "link_id": id }));
    assert!(is_shut_out(&adas, &ada));
    assert_eq!(bobs.preview().status, 200);
    let listed = agent.data("list_share_links", json!({ "session_id": session }));
    let names: Vec<_> = listed["links"].as_array().unwrap().iter().map(|link| &link["name"]).collect();
    assert_eq!(names, ["Any reviewer", "Bob"]);

    agent.data("close_preview", json!({ "session_id": session }));
    assert_eq!(
        agent.refusal("create_share_link", json!({ "session_id": session, "name": "Late" })),
        "INVALID_PARAMS"
    );
    agent.data("resume_preview", json!({ "session_id": session }));
    assert!(is_shut_out(&bobs, &bob));
}

#[test]
fn a_guest_draws_on_a_sketch_but_gains_no_page_and_a_relayed_one_ends_with_its_tenant() {
    let (served, operator) = host();
    let (tenant, admin) = operator.new_tenant(json!({}));
    let sketch = admin.data("create_sketch", json!({ "name": "Unannounced" }))["session_id"].take();
    let link = admin.data("create_share_link", json!({ "session_id": sketch, "name": "Ada" }));
    let guest = Page::enter(served.port, &string(&link["url"])).unwrap();
    assert_eq!(
        guest.call("napkin_apply_operations", json!({ "operations": [{ "type": "addFrame" }] })).status,
        200
    );
    assert_eq!(guest.call("make_page", json!({ "frame_id": "frame-1" })).status, 403);
    admin.data("make_page", json!({ "session_id": sketch, "frame_id": "frame-1" }));

    admin.data("send_relay", json!({ "session_id": sketch }));
    let database = rusqlite::Connection::open(served.project.service_file("sessions.db")).unwrap();
    let count = "SELECT count(*) FROM receipts WHERE record LIKE '%Unannounced%'";
    let parcels = || database.query_row(count, [], |row| row.get::<_, u32>(0)).unwrap();
    assert_eq!(parcels(), 1);
    operator.data("delete_tenant", json!({ "tenant_id": tenant }));
    assert_eq!(parcels(), 0);
}

#[test]
fn the_studios_own_calls_and_an_open_relay_are_checked_like_any_other() {
    let (served, operator) = host();
    let admin = operator.new_tenant(json!({ "calls_per_minute": 5 })).1;
    let sketch = admin.data("create_sketch", json!({}));
    assert_eq!(admin.refusal("get_viewer", json!({})), "UNKNOWN_TOOL");
    let canvas = Page::enter(served.port, &string(&sketch["url"])).unwrap();
    assert_eq!(canvas.call("get_sketch_items", json!({ "since": "one" })).status, 400);
    assert!((0..12).any(|_| canvas.call("get_sketch_items", json!({})).status == 429));

    let open = Served::start(Project::new(), &["--auth", "--anonymous-relay"]);
    let send = |body: serde_json::Value| open.send(open.post("/relay").json(&body));
    let parcel = json!({ "napkin": crate::sketches::sample(), "idempotency_key": "same" });
    let [first, second] = [(); 2].map(|()| string(&send(parcel.clone()).1["data"]["url"]));
    assert_ne!(first, second);
    assert_eq!(open.send(open.get(&first[open.origin().len()..])).0, 200);
    assert_eq!(send(json!({ "session_id": sketch["session_id"] })).0, 400);
}
