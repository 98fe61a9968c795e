//! What the team's page asks of the server, besides its commands.

use serde_json::json;

use super::{Client, Page, fetch, host};
use crate::support::{PAGE, http_client, string};

#[test]
fn a_key_opens_its_own_teams_reviews_for_as_long_as_its_secret_works() {
    let (served, operator) = host();
    let (admin, stranger) = (operator.new_tenant(json!({})).1, operator.new_tenant(json!({})).1);
    let review = format!("{}/s/{}/", served.origin(), admin.open().0);
    let enter_at = |review: &str, client: &Client| {
        let entry = fetch(http_client().post(format!("{review}enter")).bearer_auth(&client.key));
        let cookie = entry.headers.get("set-cookie")?.to_str().unwrap().split(';').next().unwrap();
        Some(Page::return_to(served.port, review.parse().unwrap(), cookie))
    };
    let enter = |client: &Client| enter_at(&review, client);
    assert!(enter(&stranger).is_none() && enter(&operator).is_none());
    assert_eq!(enter(&admin.new_key("viewer")).unwrap().call("finish_review", json!({})).status, 403);

    let made = admin.data("create_api_key", json!({ "name": "Leaked", "role": "admin" }));
    let studio = enter(&admin.with_key(&made)).unwrap();
    assert_eq!(studio.call("get_viewer", json!({})).json()["data"]["viewer"]["name"], "Leaked");
    assert_eq!(studio.call("list_api_keys", json!({})).status, 403);
    admin.data("rotate_api_key", json!({ "key_id": made["key"]["key_id"], "grace_s": 0 }));
    assert_eq!(studio.call("get_viewer", json!({})).status, 401);

    // A page that is made from a key's studio ends when that does.
    let sketch = string(&admin.data("create_sketch", json!({}))["session_id"]);
    let canvas = enter_at(&format!("{}/s/{sketch}/", served.origin()), &admin).unwrap();
    canvas.call("napkin_apply_operations", json!({ "operations": [{ "type": "addFrame" }] }));
    let page = canvas.call("make_page", json!({ "frame_id": "frame-1" })).json();
    assert!(Page::enter(served.port, &string(&page["data"]["url"])).is_some());
    let database = rusqlite::Connection::open(served.project.service_file("sessions.db")).unwrap();
    let ending_with_it =
        "SELECT count(*) FROM viewers WHERE expires_at = (SELECT expires_at FROM viewers WHERE session = ?)";
    assert_eq!(database.query_row(ending_with_it, [sketch], |row| row.get::<_, u32>(0)).unwrap(), 2);
}

#[test]
fn a_thumbnail_uses_no_quota_and_stays_in_its_team() {
    let (served, operator) = host();
    let admin = operator.new_tenant(json!({ "renders_per_hour": 0 })).1;
    let (tenant, stranger) = operator.new_tenant(json!({}));
    let (session, version) = admin.open();
    let get = |route: &str, key: &str| {
        let url = format!("{}/team/{route}/thumbnails/{version}", served.origin());
        fetch(http_client().get(url).bearer_auth(key))
    };
    let usage = || admin.data("get_tenant", json!({}))["tenant"]["usage"].take();
    let before = usage();
    let picture = get("key", &admin.key);
    assert_eq!((picture.status, picture.headers["content-type"].to_str().unwrap()), (200, "image/png"));
    assert_eq!(usage(), before);
    assert_eq!(
        [get("key", &stranger.key), get("key", ""), get(&tenant, &stranger.key)].map(|it| it.status),
        [404, 401, 401]
    );
    admin.data("delete_session", json!({ "session_id": session }));
    assert_eq!(get("key", &admin.key).status, 404);
}

#[test]
fn refusals_for_a_role_or_a_quota_are_in_plain_words() {
    let (_served, operator) = host();
    let with = |quotas| operator.new_tenant(quotas).1;
    let (team, slow) =
        (with(json!({ "sessions": 1, "renders_per_hour": 0 })), with(json!({ "calls_per_minute": 1 })));
    let ((_, head), page) = (team.open(), json!({ "html": PAGE }));
    slow.open();
    for (client, command, arguments, words) in [
        (&team.new_key("agent"), "get_tenant", json!({}), "Only an admin can do that, and you are an agent."),
        (&team.new_key("viewer"), "preview_html", page.clone(), "Only an agent or above can"),
        (&team, "list_tenants", json!({}), "Only whoever runs this server"),
        (&team, "preview_html", page.clone(), "as many reviews as its quota allows"),
        (&with(json!({ "bytes": 10 })), "preview_html", page.clone(), "storage is full"),
        (&team, "screenshot", json!({ "version_id": head }), "0 pictures and checks an hour. Try again in"),
        (&slow, "preview_html", page, "1 requests a minute. Try again in"),
    ] {
        let message = string(&client.call(command, arguments).unwrap_err()["message"]);
        assert!(
            message.contains(words) && !message.contains(['`', '_']) && !message.contains("tenant"),
            "{message}"
        );
    }
}
