use serde_json::json;

use super::{Client, Page, host};
use crate::support::{eventually, string};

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
        page.get("viewer").status == 401 && page.preview().status == 404 && enter(url).is_none()
    };
    let ((ada, id), (bob, _), (brief, _)) = (share("Ada", 600), share("Bob", 600), share("Brief", 1));
    let (adas, bobs) = (enter(&ada).unwrap(), enter(&bob).unwrap());

    adas.post(
        "v1/tools/submit_annotations",
        &json!({ "version_id": head, "annotations": [{ "comment": "Bigger" }] }),
    );
    let notes = agent.data("get_annotations", json!({ "version_id": head }));
    assert_eq!(notes["annotations"][0]["author"], json!({ "id": id, "name": "Ada" }));
    assert_eq!(adas.post("viewer", &json!({ "name": "Bob" })).status, 400);
    assert_eq!(adas.post("v1/tools/create_share_link", &json!({ "name": "Eve" })).status, 403);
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
    assert_eq!((listed["links"].as_array().unwrap().len(), &listed["links"][0]["name"]), (1, &json!("Bob")));

    agent.data("close_preview", json!({ "session_id": session }));
    assert_eq!(
        agent.refusal("create_share_link", json!({ "session_id": session, "name": "Late" })),
        "INVALID_PARAMS"
    );
    agent.data("resume_preview", json!({ "session_id": session }));
    assert!(is_shut_out(&bobs, &bob));
}
