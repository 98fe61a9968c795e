//! Each way in, after each kind of revocation, on every route and command.

use std::{collections::BTreeSet, fs, path::Path};

use agentic_html_catalog as catalog;
use agentic_html_model::{Credential, Grant, Hash, TenantId, Timestamp, new_secret};
use agentic_html_store::{AccountWrite, Accounts, SqlStore};
use reqwest::Method;
use serde_json::{Value as Json, json};

use self::Way::*;
use super::{Client, Page, fetch, host};
use crate::support::{PAGE, Served, eventually, http_client, string};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Way {
    Key,
    KeysUrl,
    KeysShareLink,
    /// A page that a holder of a sketch's `url` made.
    PageMadeFromKeysSketch,
    SignIn,
    MembersStudio,
    MembersUrl,
    MembersShareLink,
}

/// The secrets that one way in leaves with its holder. Those that it lacks are made up.
#[derive(Clone)]
struct Holder {
    session: String,
    key: String,
    pass: String,
    token: String,
    cookie: String,
    grant: String,
}

impl Holder {
    fn stranger(session: &str) -> Self {
        let [key, pass, token, cookie, grant] = [(); 5].map(|()| new_secret());
        Self { session: session.into(), key, pass, token, cookie, grant }
    }

    fn of(page: &Page, url: &str) -> Self {
        let (token, session) = (url.rsplit('=').next().unwrap().into(), page.path.split('/').nth(2).unwrap());
        Self { token, cookie: page.secret().into(), grant: page.grant(), ..Self::stranger(session) }
    }
}

struct Team<'a> {
    served: &'a Served,
    tenant: String,
    admin: Client,
    key_id: Json,
    member_id: Json,
    session: String,
    sketch: Json,
    holders: Vec<(Way, Holder)>,
}

impl<'a> Team<'a> {
    fn new(served: &'a Served, operator: &Client) -> Self {
        let (tenant, admin) = operator.new_tenant(json!({}));
        let mut made = admin.data("create_api_key", json!({ "name": "CI", "role": "agent" }));
        let (agent, key_id) = (admin.with_key(&made), made["key"]["key_id"].take());
        let member_id = admin.data("set_member", json!({ "email": "ada@example.com", "role": "agent" }))
            ["member"]["member_id"]
            .take();
        let opened = agent.data("preview_html", json!({ "html": PAGE }));
        let session = string(&opened["session_id"]);
        let pass = sign_in(served, &tenant, &string(&member_id));
        let as_member = |command: &str, arguments: Json| {
            let request = http_client().post(format!("{}/team/{tenant}/v1/tools/{command}", served.origin()));
            fetch(request.header("cookie", format!("agentic_html_member={pass}")).json(&arguments)).json()["data"]
                ["url"]
                .take()
        };
        let holder = |url: &Json| Holder::of(&Page::enter(served.port, &string(url)).unwrap(), &string(url));

        let mut sketch = agent.data("create_sketch", json!({}));
        let canvas = Page::enter(served.port, &string(&sketch["url"])).unwrap();
        canvas.call("napkin_apply_operations", json!({ "operations": [{ "type": "addFrame" }] }));
        let made_page = canvas.call("make_page", json!({ "frame_id": "frame-1" })).json();
        let address = format!("{}/s/{session}/", served.origin());
        let members_studio = Page::enter_with(served.port, &address, &format!("agentic_html_member={pass}"));
        let holders = vec![
            (Key, Holder { key: agent.key.clone(), ..Holder::stranger(&session) }),
            (KeysUrl, holder(&opened["url"])),
            (KeysShareLink, holder(&agent.share(&session).into())),
            (PageMadeFromKeysSketch, holder(&made_page["data"]["url"])),
            (SignIn, Holder { pass: pass.clone(), ..Holder::stranger(&session) }),
            (MembersStudio, Holder::of(&members_studio.unwrap(), "")),
            (MembersUrl, holder(&as_member("resume_preview", json!({ "session_id": session })))),
            (
                MembersShareLink,
                holder(&as_member("create_share_link", json!({ "session_id": session, "name": "Bo" }))),
            ),
        ];
        Self {
            served,
            tenant,
            admin,
            key_id,
            member_id,
            session,
            sketch: sketch["session_id"].take(),
            holders,
        }
    }

    fn link(&self, made_by: &Json, name: &str) -> Json {
        let mut listed = self.admin.data("list_share_links", json!({ "session_id": self.session }));
        let mut links = listed["links"].as_array_mut().unwrap().iter_mut();
        links.find(|link| link["made_by"] == *made_by && link["name"] == name).unwrap()["link_id"].take()
    }

    /// As if its time had come.
    fn expire(&self, id: &Json) {
        let database = rusqlite::Connection::open(self.served.project.service_file("sessions.db")).unwrap();
        database.execute("UPDATE credentials SET expires_at = 1 WHERE id = ?", [string(id)]).unwrap();
    }

    fn set_role(&self, role: &str) {
        self.admin.data("set_member", json!({ "email": "ada@example.com", "role": role }));
    }

    /// What the server does with one request that shows all of a holder's secrets.
    fn answer(&self, holder: &Holder, method: &Method, route: &str) -> (u16, bool, Option<String>) {
        let path = route
            .replace("{preview}", "")
            .replace("{session}", &holder.session)
            .replace("{tenant}", &self.tenant)
            .replace("{hash}", &Hash::of(b"").to_string())
            .replace("{SERVICE}/{{method}}", "{SERVICE}/GetBranch")
            .replace("{SERVICE}", catalog::SERVICE);
        let query = if route == "/s/{session}/" { format!("?token={}", holder.token) } else { String::new() };
        let mut request =
            self.served.request(method.clone(), &(path + &query)).bearer_auth(&holder.key).header(
                "cookie",
                format!("agentic_html_viewer={}; agentic_html_member={}", holder.cookie, holder.pass),
            );
        request = match route {
            _ if route.starts_with("{preview}") => {
                request.header("host", format!("{}.localhost", holder.grant))
            }
            _ if route.contains("{SERVICE}") => request.header("content-type", "application/grpc"),
            _ => request.json(&json!({})),
        };
        let response = self.served.runtime.block_on(async { request.send().await.unwrap() });
        let grpc_status = response.headers().get("grpc-status").map(|it| it.to_str().unwrap().to_owned());
        (response.status().as_u16(), response.headers().contains_key("set-cookie"), grpc_status)
    }

    /// The routes on which a holder is treated otherwise than a stranger.
    fn open_to(&self, holder: &Holder, routes: &BTreeSet<(String, String)>) -> BTreeSet<String> {
        let stranger = Holder::stranger(&holder.session);
        let differs = |(method, route): &&(String, String)| {
            let method = method.parse().unwrap();
            self.answer(holder, &method, route) != self.answer(&stranger, &method, route)
        };
        routes.iter().filter(differs).map(|(_, route)| route.clone()).collect()
    }
}

/// What a sign-in stores. The browser tests make one through a real identity provider.
fn sign_in(served: &Served, tenant: &str, member_id: &str) -> String {
    let pass = format!("{member_id}.{}", new_secret());
    let secret = Hash::of_parts(&[tenant.as_bytes(), pass.as_bytes()]);
    let sign_in = Credential::new(member_id.into(), "Ada".into(), secret, Grant::SignIn, Timestamp::now());
    let write = AccountWrite::Credential(Credential { source: Some(member_id.into()), ..sign_in });
    let store = SqlStore::open_sqlite(&served.project.service_file("sessions.db")).unwrap();
    served.runtime.block_on(store.administer(&TenantId::new(tenant), vec![write])).unwrap();
    pass
}

/// Every path that the gateway's source names beside a `route`, and a page's own origin.
fn routes_in(folder: &Path) -> BTreeSet<String> {
    let mut routes = BTreeSet::from(["{preview}/".to_owned()]);
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            routes.extend(routes_in(&path));
        } else if let Some(source) = fs::read_to_string(path).ok().filter(|source| source.contains(".route"))
        {
            let paths = source.split("\"/").skip(1).filter_map(|rest| rest.split_once('"'));
            routes
                .extend(paths.map(|(path, _)| format!("/{path}")).filter(|path| !path.contains([' ', '\n'])));
        }
    }
    routes
}

/// Each route by both methods, and each command by the route that this way would call it on.
fn requests_for(way: Way) -> BTreeSet<(String, String)> {
    let routes = routes_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../gateway"));
    let by_both =
        |route: &String| ["GET", "POST"].map(|it| (it.into(), route.replace("{name}", "get_branch")));
    let tools = match way {
        Key => "/v1/tools",
        SignIn => "/team/{tenant}/v1/tools",
        _ => "/s/{session}/v1/tools",
    };
    let commands = catalog::commands().iter().chain(catalog::studio_commands());
    let calls = commands.map(|command| ("POST".into(), format!("{tools}/{}", command.name)));
    routes.iter().flat_map(by_both).chain(calls).collect()
}

const FROM_KEY: &[Way] = &[Key, KeysUrl, KeysShareLink, PageMadeFromKeysSketch];
const FROM_MEMBER: &[Way] = &[SignIn, MembersStudio, MembersUrl, MembersShareLink];
const FROM_SIGN_IN: &[Way] = &[SignIn, MembersStudio];
const INTO_REVIEW: &[Way] = &[KeysUrl, KeysShareLink, MembersStudio, MembersUrl, MembersShareLink];

#[test]
fn whatever_a_credential_opened_ends_with_it_and_nothing_else_does() {
    let (served, operator) = host();
    let call = |team: &Team, command, arguments| drop(team.admin.data(command, arguments));
    let revoke_link = |team: &Team, id| call(team, "revoke_share_link", json!({ "link_id": id }));
    let sign_out = |team: &Team| {
        let (_, member) = team.holders.iter().find(|(way, _)| *way == SignIn).unwrap();
        team.answer(member, &Method::POST, "/team/sign-out");
    };
    type Case<'a> = (&'a str, &'a dyn Fn(&Team), &'a [Way]);
    let cases: [Case; 15] = [
        ("key revoked", &|it| call(it, "revoke_api_key", json!({ "key_id": it.key_id })), FROM_KEY),
        ("key expired", &|it| it.expire(&it.key_id), FROM_KEY),
        (
            "key rotated",
            &|it| call(it, "rotate_api_key", json!({ "key_id": it.key_id, "grace_s": 0 })),
            &[Key],
        ),
        (
            "member removed",
            &|it| call(it, "remove_member", json!({ "member_id": it.member_id })),
            FROM_MEMBER,
        ),
        ("member demoted", &|it| it.set_role("reviewer"), FROM_MEMBER),
        ("member promoted", &|it| it.set_role("admin"), FROM_SIGN_IN),
        ("signed out", &sign_out, FROM_SIGN_IN),
        ("url revoked", &|it| revoke_link(it, it.link(&it.key_id, "Any reviewer")), &[KeysUrl]),
        ("url expired", &|it| it.expire(&it.link(&it.member_id, "Any reviewer")), &[MembersUrl]),
        ("link revoked", &|it| revoke_link(it, it.link(&it.member_id, "Bo")), &[MembersShareLink]),
        ("link expired", &|it| it.expire(&it.link(&it.key_id, "Ada")), &[KeysShareLink]),
        ("review closed", &|it| call(it, "close_preview", json!({ "session_id": it.session })), INTO_REVIEW),
        (
            "sketch closed",
            &|it| call(it, "close_preview", json!({ "session_id": it.sketch })),
            &[PageMadeFromKeysSketch],
        ),
        (
            "session deleted",
            &|it| call(it, "delete_session", json!({ "session_id": it.session })),
            INTO_REVIEW,
        ),
        (
            "tenant deleted",
            &|it| drop(operator.data("delete_tenant", json!({ "tenant_id": it.tenant }))),
            &[FROM_KEY, FROM_MEMBER].concat(),
        ),
    ];
    let teams = cases.map(|(_, revoke, _)| {
        let team = Team::new(&served, &operator);
        revoke(&team);
        team
    });
    let reads = ["/v1/tools", "/team/{tenant}/v1/tools", "/s/{session}/v1/tools"];
    let reads = reads.map(|tools| ("POST".to_owned(), format!("{tools}/get_branch"))).into();
    for ((case, _, ended), team) in cases.iter().zip(&teams) {
        for (way, holder) in &team.holders {
            let is_open = || !team.open_to(holder, &reads).is_empty();
            if !ended.contains(way) {
                assert!(is_open(), "{case}: {way:?} has ended too");
                continue;
            }
            eventually(&format!("{case}: {way:?} has ended"), || !is_open());
            assert_eq!(team.open_to(holder, &requests_for(*way)), BTreeSet::new(), "{case}: {way:?}");
        }
    }
}

/// Or the test above could not fail.
#[test]
fn the_probes_tell_a_holder_from_a_stranger() {
    let (served, operator) = host();
    let team = Team::new(&served, &operator);
    let open = team.holders.iter().filter(|(way, _)| [Key, KeysShareLink].contains(way));
    let open: BTreeSet<_> =
        open.flat_map(|(way, holder)| team.open_to(holder, &requests_for(*way))).collect();
    let expected = [
        "{preview}/",
        "/mcp",
        "/relay/{token}/file",
        "/v1/activity/stream",
        "/v1/tools/apply_patch",
        "/{SERVICE}/{{method}}",
        "/s/{session}/images/{hash}",
        "/s/{session}/live",
        "/s/{session}/v1/tools/get_sketch_items",
    ];
    assert_eq!(expected.into_iter().filter(|route| !open.contains(*route)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_reviews_url_is_listed_expires_with_its_key_and_gives_a_member_no_higher_role() {
    let (served, operator) = host();
    let (tenant, admin) = operator.new_tenant(json!({}));
    let made = admin.data("create_api_key", json!({ "name": "CI", "role": "agent", "expires_in_s": 600 }));
    let agent = admin.with_key(&made);
    let opened = agent.data("preview_html", json!({ "html": PAGE }));
    let of_session = json!({ "session_id": opened["session_id"] });
    assert_eq!(agent.data("resume_preview", of_session.clone())["url"], opened["url"]);
    assert_ne!(admin.data("resume_preview", of_session)["url"], opened["url"]);

    let first = admin.data("list_share_links", json!({ "limit": 1 }));
    let (link, key) = (&first["links"][0], &made["key"]);
    assert_eq!((&link["made_by"], &link["expires_at"]), (&key["key_id"], &key["expires_at"]));
    let rest = admin.data("list_share_links", json!({ "cursor": first["next_cursor"] }));
    let [admins] = &rest["links"].as_array().unwrap()[..] else { panic!("{rest}") };
    let life = ["created_at", "expires_at"].map(|field| string(&admins[field]).parse::<Timestamp>().unwrap());
    assert_eq!((life[1].duration_since(life[0]).as_hours(), &rest["next_cursor"]), (7 * 24, &Json::Null));
    let token = string(&opened["url"]).rsplit('=').next().unwrap().to_owned();
    assert!(!admin.data("export_tenant", json!({})).to_string().contains(&token));

    let member = admin.data("set_member", json!({ "email": "vi@example.com", "role": "viewer" }));
    let pass = sign_in(&served, &tenant, &string(&member["member"]["member_id"]));
    let cookie = format!("agentic_html_member={pass}");
    let studio = Page::enter_with(served.port, &string(&opened["url"]), &cookie).unwrap();
    assert_eq!(["get_branch", "finish_review"].map(|name| studio.call(name, json!({})).status), [200, 403]);
}

#[test]
fn a_rotation_cannot_revive_a_revoked_key_or_leave_two() {
    let backends = super::Backends::start();
    let (node, (_served, on_sqlite)) = (backends.node(), host());
    for operator in [on_sqlite, node.operator()] {
        let admin = operator.new_tenant(json!({})).1;
        for (round, rival) in ["revoke_api_key", "rotate_api_key"].iter().cycle().take(20).enumerate() {
            let id = admin.data("create_api_key", json!({ "name": "CI", "role": "agent" }))["key"]["key_id"]
                .take();
            let call = |command| admin.call(command, json!({ "key_id": id }));
            let revoked = std::thread::scope(|scope| {
                scope.spawn(|| {
                    call("rotate_api_key").map_err(|error| assert_eq!(error["code"], "API_KEY_NOT_FOUND"))
                });
                call(rival).is_ok() && *rival == "revoke_api_key"
            });
            let listed = admin.data("list_api_keys", json!({})).to_string();
            assert_eq!(listed.matches(&string(&id)).count(), usize::from(!revoked), "round {round}");
        }
    }
}

#[test]
fn a_team_cannot_lose_its_last_admin() {
    let (_served, operator) = host();
    let (tenant, first) = operator.new_tenant(json!({}));
    let id_of = |index: usize| {
        operator.data("list_api_keys", json!({ "tenant_id": tenant }))["keys"][index]["key_id"].take()
    };
    let revoke =
        |by: &Client, id: &Json| by.call("revoke_api_key", json!({ "tenant_id": tenant, "key_id": id }));
    assert_eq!(revoke(&first, &id_of(0)).unwrap_err()["code"], "INVALID_PARAMS");

    // Nobody can sign in to this server, so a member would not let the team back in.
    let ada = |role| json!({ "tenant_id": tenant, "email": "ada@example.com", "role": role });
    let member_id = first.data("set_member", ada("admin"))["member"]["member_id"].take();
    assert_eq!(revoke(&first, &id_of(0)).unwrap_err()["code"], "INVALID_PARAMS");

    let mut survivor = first;
    for _ in 0..5 {
        let pair = [survivor.clone(), survivor.new_key("admin")];
        let ids = [0, 1].map(id_of);
        let gone = std::thread::scope(|scope| {
            let (revoke, pair, ids) = (&revoke, &pair, &ids);
            let calls = [0, 1].map(|index| scope.spawn(move || revoke(&pair[index], &ids[index]).is_ok()));
            calls.map(|call| call.join().unwrap())
        });
        assert_ne!(gone[0], gone[1], "two admins left at once");
        survivor = pair[usize::from(gone[0])].clone();
    }

    revoke(&operator, &id_of(0)).unwrap();
    assert_eq!(operator.refusal("set_member", ada("agent")), "INVALID_PARAMS");
    let removal = json!({ "tenant_id": tenant, "member_id": member_id });
    assert_eq!(operator.refusal("remove_member", removal), "INVALID_PARAMS");
}

#[test]
fn an_admin_key_that_expires_sooner_does_not_replace_the_last() {
    let (_served, operator) = host();
    let admin = operator.new_tenant(json!({})).1;
    let first = json!({ "key_id": admin.data("list_api_keys", json!({}))["keys"][0]["key_id"] });
    let brief =
        admin.data("create_api_key", json!({ "name": "Brief", "role": "admin", "expires_in_s": 3600 }));
    assert_eq!(admin.refusal("revoke_api_key", first), "INVALID_PARAMS");
    admin.data("revoke_api_key", json!({ "key_id": brief["key"]["key_id"] }));
}
