//! What a node tells load balancers and its peers.

use agentic_html_backends::free_port;
use rustix::process::Signal;
use serde_json::json;
use tokio::runtime::Runtime;
use tonic::transport::Endpoint;
use tonic_health::pb::{
    HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient,
};

use super::{Backends, fetch};
use crate::support::{Project, eventually, http_client, signal, string};

#[test]
fn grpc_health_follows_the_database_and_the_stop_but_not_redis() {
    let (mut backends, runtime) = (Backends::start(), Runtime::new().unwrap());
    let mut node = backends.node();
    let endpoint = Endpoint::new(format!("http://127.0.0.1:{}", node.port)).unwrap();
    let mut client = HealthClient::new(runtime.block_on(endpoint.connect()).unwrap());
    let mut changes = runtime.block_on(client.watch(HealthCheckRequest::default())).unwrap().into_inner();
    let mut next = || runtime.block_on(changes.message()).unwrap().map(|change| change.status());
    let mut check =
        || runtime.block_on(client.check(HealthCheckRequest::default())).unwrap().get_ref().status();
    assert_eq!(next(), Some(ServingStatus::Serving));

    backends.redis.crash();
    backends.postgres.crash();
    assert_eq!((next(), check()), (Some(ServingStatus::NotServing), ServingStatus::NotServing));
    backends.postgres.resume();
    assert_eq!(next(), Some(ServingStatus::Serving));
    eventually("a check says so too", || check() == ServingStatus::Serving);

    signal(node.process.id().into(), Signal::TERM);
    // A database that has just started may have been too slow for one more look.
    assert_eq!(std::iter::from_fn(next).last(), Some(ServingStatus::NotServing));
    assert!(node.process.wait().unwrap().success());
}

#[test]
fn without_redis_every_node_is_ready_and_serves_every_session() {
    let mut backends = Backends::start();
    let nodes = [backends.node(), backends.node()];
    let team = nodes[0].operator().new_tenant(json!({})).1;
    let (session, mut head) = team.open();
    let run = team.data("start_run", json!({ "base_version_id": head }))["run_id"].take();

    backends.redis.crash();
    for (turn, node) in nodes.iter().rev().cycle().take(4).enumerate() {
        assert_eq!(fetch(http_client().get(format!("http://127.0.0.1:{}/v1/ready", node.port))).status, 200);
        let team = team.at(node.port);
        assert_eq!(team.data("get_branch", json!({ "session_id": session }))["branch"]["activeRunId"], run);
        let patches = json!([{ "selector": "h1", "action": "set_text", "content": format!("Turn {turn}") }]);
        head = string(
            &team.data("apply_patch", json!({ "version_id": head, "patches": patches }))["new_version_id"],
        );
    }

    // Once a node knows that Redis is away, its reads leave a session with the node that last changed it.
    let epoch = || backends.postgres.run("shared", "SELECT max(epoch) FROM sessions");
    eventually("reads on both nodes take nothing over", || {
        let before = epoch();
        for node in nodes.iter().cycle().take(4) {
            team.at(node.port).data("get_annotations", json!({ "version_id": head }));
        }
        epoch() == before
    });
}

/// As Kubernetes gives it, which has no brackets to put around an IPv6 address.
#[test]
fn a_node_can_advertise_a_bare_address() {
    let backends = Backends::start();
    let has_ipv6 = std::net::TcpListener::bind("[::1]:0").is_ok();
    let (address, port) = (if has_ipv6 { "::1" } else { "127.0.0.1" }, free_port());
    let settings = [("AGENTIC_HTML_HOST", address), ("AGENTIC_HTML_ADVERTISE_URL", address)];
    let settings = settings.map(|(name, value)| (name, value.to_owned()));
    let _owner = backends.node_with(settings.into_iter().chain([("AGENTIC_HTML_PORT", port.to_string())]));
    let owner = format!("http://{}", std::net::SocketAddr::new(address.parse().unwrap(), port));

    let other = backends.node();
    let team = other.operator().new_tenant(json!({})).1;
    let session = team.open().0;
    backends.redis.flush();
    let take = http_client().post(format!("{owner}/v1/tools/get_branch")).bearer_auth(&team.key);
    assert_eq!(fetch(take.json(&json!({ "session_id": session }))).status, 200);
    let link = team.share(&session);
    assert!(link.starts_with(&owner), "the owner did not answer: {link}");

    let error = Project::new().error(&["serve", "--advertise-url", "http://::1:4173"]);
    assert!(string(&error["message"]).contains("brackets"), "{error}");
}
