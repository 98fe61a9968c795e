//! The event log, followed over gRPC and as server-sent events.

use agentic_html_catalog as catalog;
use agentic_html_proto::v1::{StreamActivityRequest, agentic_html_service_client::AgenticHtmlServiceClient};
use reqwest::RequestBuilder;
use rustix::process::Signal;
use serde_json::{Value as Json, json};
use tonic::Code;

use crate::support::{Served, signal, string};

fn send_note(served: &Served, version: &str) {
    served
        .data("submit_annotations", json!({ "version_id": version, "annotations": [{ "comment": "More" }] }));
}

fn logged(served: &Served, filter: Json) -> Vec<Json> {
    served.data("get_activity", filter)["events"].as_array().unwrap().clone()
}

#[test]
fn the_grpc_stream_gives_the_past_then_the_present_of_its_session() {
    let served = Served::new();
    let other = string(&served.data("preview_html", json!({ "html": "<p>Other</p>" }))["version_id"]);
    let version = served.open("page.html");
    let session = string(&served.data("get_branch", json!({}))["session_id"]);
    send_note(&served, &version);

    let request = StreamActivityRequest { session_id: Some(session.clone()), ..Default::default() };
    let mut client = AgenticHtmlServiceClient::new(served.channel());
    let mut stream = served.runtime.block_on(client.stream_activity(request)).unwrap().into_inner();
    send_note(&served, &other);
    send_note(&served, &version);
    let mut next = || served.runtime.block_on(stream.message());
    let expected = logged(&served, json!({ "session_id": session }));
    assert!(expected.len() >= 3);
    for event in expected {
        assert_eq!(catalog::typed_to_json(&next().unwrap().unwrap().event.unwrap()), event);
    }

    signal(served.process.id().into(), Signal::TERM);
    assert_eq!(next().unwrap_err().code(), Code::Unavailable);
}

/// A client of `/v1/activity/stream`.
struct EventSource<'a> {
    served: &'a Served,
    response: reqwest::Response,
    unread: String,
}

impl<'a> EventSource<'a> {
    fn open(served: &'a Served, request: RequestBuilder) -> Self {
        let response = served.runtime.block_on(async { request.send().await }).unwrap();
        assert_eq!(response.headers()["content-type"], "text/event-stream");
        Self { served, response, unread: String::new() }
    }
}

impl Iterator for EventSource<'_> {
    type Item = Json;

    fn next(&mut self) -> Option<Json> {
        loop {
            let Some(end) = self.unread.find("\n\n") else {
                let chunk = self.served.runtime.block_on(self.response.chunk()).unwrap()?;
                self.unread += str::from_utf8(&chunk).unwrap();
                continue;
            };
            let message: String = self.unread.drain(..end + 2).collect();
            let field = |name| message.lines().find_map(|line| line.strip_prefix(name));
            let Some(data) = field("data: ") else { continue };
            let event: Json = serde_json::from_str(data).unwrap();
            assert_eq!(
                (field("id: "), field("event: ")),
                (Some(&*event["seq"].to_string()), event["type"].as_str())
            );
            return Some(event);
        }
    }
}

#[test]
fn sse_resumes_from_last_event_id_across_a_crash() {
    // A browser reconnects to the URL that it first opened, so the header must win over the query.
    const URL: &str = "/v1/activity/stream?after_seq=0";
    let served = Served::new();
    let version = served.open("page.html");
    let source = EventSource::open(&served, served.get(URL));
    send_note(&served, &version);
    let mut seen: Vec<_> = source.take(logged(&served, json!({})).len()).collect();

    send_note(&served, &version);
    let served = served.restart();
    send_note(&served, &version);
    let resumed = served.get(URL).header("last-event-id", seen.last().unwrap()["seq"].to_string());
    let source = EventSource::open(&served, resumed);
    send_note(&served, &version);

    let all = logged(&served, json!({}));
    seen.extend(source.take(all.len() - seen.len()));
    assert_eq!(seen, all);
    assert_eq!(all.iter().filter(|event| event["type"] == "annotations_submitted").count(), 4);
}
