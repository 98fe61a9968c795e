use std::{collections::BTreeSet, fs, net::TcpListener};

use agentic_html_backends::free_port;
use rustix::process::Signal;
use serde_json::{Value as Json, json};

use super::{
    Backends, Client, OPERATOR, Page,
    collector::{Collector, Received},
    fetch,
};
use crate::support::{Project, Running, first_line, http_client, signal, string};

const TRACE: [u8; 16] = [0xab; 16];
const CALLERS_SPAN: [u8; 8] = [0xcd; 8];
const PRIVATE: &str = "quokka";

/// Each span of the caller's trace as the names that lead to it, with `|` where the node changes.
fn paths(Received { spans, .. }: &Received) -> BTreeSet<String> {
    let in_trace = || spans.iter().filter(|(_, span)| span.trace_id == TRACE);
    let path = |leaf| {
        let (mut here, mut path): (&(String, _), _) = (leaf, String::new());
        loop {
            let (node, span): &(String, opentelemetry_proto::tonic::trace::v1::Span) = here;
            path.insert_str(0, &span.name);
            if span.parent_span_id == CALLERS_SPAN {
                return path;
            }
            here = in_trace()
                .find(|(_, parent)| parent.span_id == span.parent_span_id)
                .expect("a span has lost its parent");
            path.insert_str(0, if here.0 == *node { " > " } else { " | " });
        }
    };
    in_trace().map(path).collect()
}

/// The metrics and labels that the dashboard and the alerts name.
fn names_in_deploy() -> BTreeSet<String> {
    let read = |name| {
        fs::read_to_string(format!("{}/../../deploy/monitoring/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    let (dashboard, alerts): (Json, _) =
        (serde_json::from_str(&read("dashboard.json")).unwrap(), read("alerts.yaml"));
    let targets =
        dashboard["panels"].as_array().unwrap().iter().flat_map(|panel| panel["targets"].as_array().unwrap());
    let rules = alerts.lines().filter_map(|line| line.trim().strip_prefix("expr: "));
    let queries = targets.map(|target| target["expr"].as_str().unwrap()).chain(rules);
    let unquoted = queries.flat_map(|query| query.split('"').step_by(2));
    // What is followed by a bracket is a function, and what starts with `$` is Grafana's.
    let words = unquoted.flat_map(|text| {
        text.split_inclusive(|letter: char| !letter.is_alphanumeric() && !"_$".contains(letter))
    });
    let names = words.filter(|word| word.contains('_') && !word.ends_with('(') && !word.starts_with('$'));
    names.map(|name| name.trim_end_matches(|letter: char| !letter.is_alphanumeric()).to_owned()).collect()
}

#[test]
fn one_trace_crosses_nodes_and_every_metric_that_deploy_names_exists() {
    let (backends, collector, ports) = (Backends::start(), Collector::start(), [free_port(), free_port()]);
    let mut nodes = ports.map(|port| {
        backends.node_with([
            ("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url.clone()),
            ("AGENTIC_HTML_METRICS_ADDRESS", format!("127.0.0.1:{port}")),
            ("AGENTIC_HTML_LOG_FORMAT", "json".into()),
            ("AGENTIC_HTML_LOG", "trace".into()),
        ])
    });
    let (tenant, owner) = nodes[0].operator().new_tenant(json!({}));
    let opened =
        owner.data("preview_html", json!({ "html": format!("<h1>{PRIVATE}</h1>"), "name": PRIVATE }));
    let (first, link) = (&opened["version_id"], string(&opened["url"]));
    owner.data("submit_annotations", json!({ "version_id": first, "annotations": [{ "comment": PRIVATE }] }));

    let other = owner.at(nodes[1].port);
    let edit = |content: String| json!({ "version_id": first, "patches": [{ "selector": "h1", "action": "append", "content": content }], "verify": true });
    assert_eq!(
        other.refusal("apply_patch", edit(format!("<script>{PRIVATE}</script>"))),
        "PATCH_GATE_FAILED"
    );
    let (trace_id, url) = ("ab".repeat(16), format!("http://127.0.0.1:{}", other.port));
    let traced = |path: &str| {
        let request = http_client().post(format!("{url}{path}")).bearer_auth(&other.key);
        request.header("traceparent", format!("00-{trace_id}-{}-01", "cd".repeat(8)))
    };
    assert_eq!(fetch(traced("/v1/tools/apply_patch").json(&edit(PRIVATE.into()))).status, 200);
    let call = json!({ "name": "agentic_html_get_region", "arguments": { "version_id": first, "selector": PRIVATE } });
    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call });
    assert_eq!(
        fetch(traced("/mcp").header("accept", "application/json, text/event-stream").json(&call)).status,
        200
    );
    let page = Page::enter(other.port, &link).unwrap();
    assert!(page.preview().body.contains(PRIVATE));

    let scraped =
        ports.map(|port| fetch(http_client().get(format!("http://127.0.0.1:{port}/metrics"))).body).concat();
    let samples = scraped.lines().filter(|line| !line.starts_with('#'));
    let known: BTreeSet<_> = samples.flat_map(|line| line.split(['{', '=', ',', ' '])).collect();
    let named = names_in_deploy();
    assert!(named.len() > 15, "{named:?}");
    assert_eq!(named.iter().filter(|name| !known.contains(name.as_str())).collect::<Vec<_>>(), [""; 0]);
    assert!(
        scraped.contains("agentic_html_gate_refusals_total{check=\"NO_DANGEROUS_NODE\"} 1\n"),
        "{scraped}"
    );
    assert!(
        scraped.contains(&format!("agentic_html_tenant_calls_total{{tenant=\"{tenant}\"}} 4\n")),
        "{scraped}"
    );

    // A node sends what it has as it stops.
    for node in &mut nodes {
        signal(node.process.id().into(), Signal::TERM);
        assert!(node.process.wait().unwrap().success());
    }
    let received = collector.inbox.0.lock().unwrap();
    let (paths, forwarded) = (paths(&received), "forward | POST /agentic_html.cluster.Peer/Forward");
    let patch = |leaf| format!("POST /v1/tools/{{name}} > apply_patch > {forwarded} > {leaf}");
    let by_mcp = format!("POST /mcp > get_region > {forwarded}");
    for wanted in [patch("gate"), patch("browser"), patch("mailbox > postgresql transaction"), by_mcp] {
        assert!(paths.contains(&wanted), "no {wanted} in {paths:#?}");
    }
    let pushed: BTreeSet<_> = received.metrics.iter().map(|metric| metric.name.replace('.', "_")).collect();
    for family in scraped
        .lines()
        .filter_map(|line| line.strip_prefix("# TYPE "))
        .filter(|line| !line.starts_with("target_info"))
    {
        assert!(pushed.iter().any(|name| family.starts_with(name)), "{family} was not sent over OTLP");
    }

    let logs = nodes.each_ref().map(|node| node.project.read("log")).concat();
    let lines: Vec<Json> = logs.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(
        lines.iter().any(|line| line["command"] == "apply_patch" && line["trace_id"] == trace_id),
        "{logs}"
    );
    let told = format!("{logs}{scraped}{received:?}");
    for secret in
        [PRIVATE, OPERATOR, &owner.key, link.rsplit('=').next().unwrap(), page.secret(), &page.grant()]
    {
        assert!(!told.contains(secret), "{secret} has leaked");
    }
}

/// The paths and compressions of what a server with these `OTEL_EXPORTER_OTLP_*` variables exports.
fn exports(collector: &Collector, variables: &[(&str, &str)]) -> Vec<String> {
    let project = Project::new();
    let mut serve = project.command(&["serve", "--json", "--port", "0"]);
    serve.env("OTEL_EXPORTER_OTLP_ENDPOINT", &collector.url);
    serve.envs(variables.iter().map(|(name, value)| (format!("OTEL_EXPORTER_OTLP_{name}"), value)));
    let mut server = Running(serve.spawn().unwrap());
    let ready: Json = serde_json::from_str(&first_line(server.stdout.take().unwrap())).unwrap();
    Client { port: ready["port"].as_u64().unwrap(), key: String::new() }.open();
    signal(server.id().into(), Signal::TERM);
    assert!(server.wait().unwrap().success());

    let received = std::mem::take(&mut *collector.inbox.0.lock().unwrap());
    assert!(received.spans.iter().any(|(_, span)| span.name == "preview_html"), "{variables:?}");
    assert!(received.metrics.iter().any(|metric| metric.name == "rpc.server.call.duration"), "{variables:?}");
    BTreeSet::from_iter(received.requests).into_iter().collect()
}

#[test]
fn each_signal_goes_by_its_own_protocol_endpoint_and_compression() {
    let (collector, http, gzip) = (Collector::start(), "http/protobuf", ("COMPRESSION", "gzip"));
    assert_eq!(
        exports(&collector, &[("PROTOCOL", http), gzip, ("METRICS_COMPRESSION", "none")]),
        ["/v1/metrics none", "/v1/traces gzip"]
    );
    let own = format!("{}/own/traces", collector.url);
    assert_eq!(
        exports(&collector, &[("TRACES_PROTOCOL", http), ("TRACES_ENDPOINT", &own), gzip]),
        ["/opentelemetry.proto.collector.metrics.v1.MetricsService/Export gzip", "/own/traces gzip"]
    );
}

#[test]
fn a_collector_that_never_answers_holds_up_neither_calls_nor_the_stop() {
    std::thread::scope(|scope| {
        for protocol in ["grpc", "http/protobuf"] {
            scope.spawn(move || serve_beside_a_silent_collector(protocol));
        }
    });
}

fn serve_beside_a_silent_collector(protocol: &str) {
    let (project, silent) = (Project::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let mut serve = project.command(&["serve", "--json", "--port", "0"]);
    // Anything that waited for an export would wait for an hour.
    serve.env("OTEL_EXPORTER_OTLP_ENDPOINT", format!("http://{}", silent.local_addr().unwrap()));
    serve.envs([
        ("OTEL_EXPORTER_OTLP_PROTOCOL", protocol),
        ("OTEL_EXPORTER_OTLP_TIMEOUT", "3600000"),
        ("OTEL_BSP_MAX_QUEUE_SIZE", "4"),
        ("OTEL_METRIC_EXPORT_INTERVAL", "10"),
    ]);
    let mut server = Running(serve.spawn().unwrap());
    let ready: Json = serde_json::from_str(&first_line(server.stdout.take().unwrap())).unwrap();
    let client = Client { port: ready["port"].as_u64().unwrap(), key: String::new() };
    client.open();
    let _unanswered = silent.accept().unwrap();
    for _ in 0..10 {
        client.open();
    }
    signal(server.id().into(), Signal::TERM);
    assert!(server.wait().unwrap().success());
}

#[test]
fn a_bad_otel_variable_is_named_and_a_background_server_ignores_it() {
    let project = Project::new();
    let variables =
        [("OTEL_EXPORTER_OTLP_ENDPOINT", "http://127.0.0.1:1"), ("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json")];
    let run = |words: &[&str]| project.command(words).envs(variables).output().unwrap();
    let error = crate::support::error(&run(&["serve", "--port", "0", "--json"]));
    assert_eq!(error["details"]["parameter"], "OTEL_EXPORTER_OTLP_PROTOCOL");
    assert!(run(&["preview", "page.html"]).status.success());
}
