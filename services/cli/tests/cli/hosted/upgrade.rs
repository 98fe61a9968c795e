//! The keys, links and open studios of schema 1 go on working, on both databases.
//!
//! `tests/released/access-1.db` was written by that release, and the JSON beside it holds its secrets.

use std::{fs, io::Write, path::Path, process::Stdio};

use rusqlite::{Connection, types::ValueRef};
use serde_json::{Value as Json, json};

use super::{Backends, Client, OPERATOR, Page};
use crate::support::{Project, Served, string};

const SECRETS: &str = include_str!("../../../../../tests/released/access-1.json");

/// A copy, in which nothing has expired however long ago it was written.
fn database_at(path: &Path) -> Connection {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, include_bytes!("../../../../../tests/released/access-1.db")).unwrap();
    let database = Connection::open(path).unwrap();
    for table in ["credentials", "viewers"] {
        database.execute(&format!("UPDATE {table} SET expires_at = expires_at * 2"), []).unwrap();
    }
    database
}

fn check_access(port: u64) {
    let secrets: Json = serde_json::from_str(SECRETS).unwrap();
    let client = |name: &str| Client { port, key: string(&secrets[name]) };
    let url = |link: &Json| format!("http://127.0.0.1:{port}{}", string(link));
    let [_, reviewer, guest] = ["own_link", "review_link", "share_link"].map(|name| {
        let (link, cookie) = (url(&secrets[name]["link"]), string(&secrets[name]["cookie"]));
        let returning = Page::return_to(port, link.parse().unwrap(), &cookie);
        for page in [&returning, &Page::enter(port, &link).unwrap()] {
            assert!(page.preview().body.contains("Ship"), "{name}");
        }
        returning
    });
    assert!(Page::enter(port, &url(&secrets["closed_link"])).is_none());
    let drafts = reviewer.call("list_drafts", json!({})).body;
    assert!(drafts.contains("Unsent") && drafts.contains("\"Bo\""), "{drafts}");
    assert_eq!(guest.call("name_viewer", json!({ "name": "Bo" })).status, 400);

    let admin = client("admin_key");
    client("agent_key").open();
    client("agent_key_in_grace").data("list_sessions", json!({}));
    let keys = admin.data("list_api_keys", json!({}))["keys"].take();
    assert_eq!((keys.as_array().unwrap().len(), &keys[0]["name"]), (2, &json!("Admin")));
    assert_eq!(admin.refusal("revoke_api_key", json!({ "key_id": keys[0]["key_id"] })), "INVALID_PARAMS");
    assert_eq!(admin.data("list_members", json!({}))["members"][0]["email"], "ada@example.com");

    let links = admin.data("list_share_links", json!({ "session_id": reviewer.path.split('/').nth(2) }));
    let adopted =
        links["links"].as_array().unwrap().iter().find(|link| link["name"] == "Any reviewer").unwrap();
    assert!(adopted["expires_at"].is_string());
    admin.data("revoke_share_link", json!({ "link_id": adopted["link_id"] }));
    assert_eq!([reviewer, guest].map(|page| page.preview().status), [404, 200]);
}

#[test]
fn on_sqlite() {
    let project = Project::new();
    database_at(&project.service_file("sessions.db"));
    let served = Served::start(project, &["--auth", "--operator-key", OPERATOR]);
    check_access(served.port);
}

#[test]
fn on_postgres() {
    let (backends, project) = (Backends::start(), Project::new());
    let database = database_at(&project.service_file("sessions.db"));
    let schema = include_str!("../../../../../actors/store/src/sql/migrations/001_initial.sql");
    let mut script =
        schema.replace(" INTEGER", " BIGINT").replace(" BLOB", " BYTEA").replace(") STRICT;", ");");
    script += "DELETE FROM tenants; CREATE TABLE migrations (version BIGINT PRIMARY KEY, oldest_reader BIGINT NOT NULL);";
    let tables = schema.split("CREATE TABLE ").skip(1).map(|rest| rest.split(' ').next().unwrap());
    for table in tables.chain(["migrations"]) {
        let mut query = database.prepare(&format!("SELECT * FROM {table}")).unwrap();
        let (columns, mut rows) = (query.column_count(), query.query([]).unwrap());
        while let Some(row) = rows.next().unwrap() {
            let values: Vec<_> = (0..columns).map(|column| literal(row.get_ref_unwrap(column))).collect();
            script += &format!("INSERT INTO {table} VALUES ({});\n", values.join(", "));
        }
    }
    let mut psql = backends.postgres.tool("psql");
    psql.args(["--quiet", "--set=ON_ERROR_STOP=1", "--dbname", &backends.database_url]).stdin(Stdio::piped());
    let mut psql = psql.spawn().unwrap();
    psql.stdin.take().unwrap().write_all(script.as_bytes()).unwrap();
    assert!(psql.wait().unwrap().success());

    let node = backends.node();
    check_access(node.port);
}

fn literal(value: ValueRef) -> String {
    match value {
        ValueRef::Null => "NULL".into(),
        ValueRef::Integer(number) => number.to_string(),
        ValueRef::Real(number) => number.to_string(),
        ValueRef::Text(text) => format!("'{}'", String::from_utf8_lossy(text).replace('\'', "''")),
        ValueRef::Blob(bytes) => {
            format!("'\\x{}'", bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
        }
    }
}
