use std::{fs::File, thread};

use agentic_html_backends::{Certificate, Postgres, Redis};
use rustix::process::Signal;
use serde_json::{Value as Json, json};

use super::{Backends, Client, Page, fetch};
use crate::support::{PAGE, Project, eventually, http_client, signal, string};

fn status_of(port: u64, path: &str) -> u16 {
    fetch(http_client().get(format!("http://127.0.0.1:{port}{path}"))).status
}

fn set_text(version: &str, text: &str) -> Json {
    json!({ "version_id": version, "patches": [{ "selector": "h1", "action": "set_text", "content": text }] })
}

#[test]
fn any_node_takes_any_call_over_tls_and_hands_over_when_told_to_stop() {
    let certificate = Certificate::issue();
    let (postgres, redis) = (Postgres::start(Some(&certificate)), Redis::start(Some(&certificate)));
    let database_url = format!("{}?sslmode=require", postgres.create_database("shared"));
    let (redis_url, trusted) = (redis.url().replace("redis:", "rediss:"), Some(certificate.file("ca.pem")));
    let backends = Backends { postgres, redis, database_url, redis_url, trusted };
    let untrusting =
        Project::new().error(&["admin", "tenant", "list", "--database-url", &backends.database_url]);
    assert!(string(&untrusting["message"]).contains("certificate"), "{untrusting}");

    let (mut one, two) = (backends.node(), backends.node());
    let admin = one.operator().new_tenant(json!({})).1;
    let (agent, reviewer) = (admin.new_key("agent"), admin.new_key("reviewer").at(two.port));
    let opened = agent.data("preview_html", json!({ "html": PAGE }));
    let (session, first) = (string(&opened["session_id"]), string(&opened["version_id"]));
    let run = agent.data("start_run", json!({ "base_version_id": first }))["run_id"].take();
    assert!(
        Page::enter(two.port, &string(&opened["url"])).is_some(),
        "the link admitted nobody at the other node"
    );

    let forwarded = agent.at(two.port);
    let misses = vec![json!({ "selector": "nav", "action": "delete" }); 1000];
    let refusal =
        forwarded.call("apply_patch", json!({ "version_id": first, "patches": misses })).unwrap_err();
    assert_eq!(refusal["details"]["failed_patches"].as_array().unwrap().len(), 1000);
    let second = string(&forwarded.data("apply_patch", set_text(&first, "Two"))["new_version_id"]);

    signal(one.process.id().into(), Signal::TERM);
    assert!(one.process.wait().unwrap().success());
    // No waiting: the node gave its leases up as it left.
    assert_eq!(forwarded.data("get_branch", json!({ "session_id": session }))["branch"]["activeRunId"], run);
    forwarded.data("finish_run", json!({ "run_id": run, "status": "committed" }));

    let three = backends.node();
    thread::scope(|scope| {
        let wait = scope
            .spawn(|| agent.at(three.port).data("wait_for_submission", json!({ "session_id": session })));
        reviewer.data(
            "submit_annotations",
            json!({ "version_id": first, "annotations": [{ "comment": "Nice" }] }),
        );
        assert_eq!(wait.join().unwrap()["version_id"], second);
    });
}

#[test]
fn a_node_tells_the_truth_while_a_backend_is_down_and_a_backup_restores_everything() {
    let mut backends = Backends::start();
    let node = backends.node();
    let made = Project::new().data(&[
        "admin",
        "tenant",
        "create",
        "A team",
        "--database-url",
        &backends.database_url,
    ]);
    let admin = node.operator().with_key(&made);
    let (session, first) = admin.open();
    let second = string(&admin.data("apply_patch", set_text(&first, "Two"))["new_version_id"]);
    let (ready, unowned) = (|| status_of(node.port, "/v1/ready"), json!({ "session_id": admin.open().0 }));

    backends.postgres.crash();
    assert_eq!(admin.refusal("get_branch", json!({ "session_id": session })), "UNAVAILABLE");
    eventually("the node is unready", || ready() == 503);
    backends.postgres.resume();
    eventually("the node has recovered", || {
        ready() == 200 && admin.call("get_branch", unowned.clone()).is_ok()
    });

    let dump = tempfile::NamedTempFile::new().unwrap();
    let mut backup = backends.postgres.tool("pg_dump");
    assert!(
        backup.args(["--format=custom", "shared"]).stdout(dump.reopen().unwrap()).status().unwrap().success()
    );
    let export = |client: &Client| {
        [&first, &second].map(|id| client.data("export_version", json!({ "version_id": id })))
    };
    let before = export(&admin);
    drop(node);
    backends.database_url = backends.postgres.create_database("restored");
    let mut restore = backends.postgres.tool("pg_restore");
    assert!(
        restore.arg("--dbname=restored").stdin(File::open(dump.path()).unwrap()).status().unwrap().success()
    );
    backends.redis.flush();
    let node = backends.node();
    assert_eq!(export(&admin.at(node.port)), before);
}
