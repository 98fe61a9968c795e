//! Host and Origin keep other sites out of a server that asks for no key.

use agentic_html_proto::v1::{self, ErrorCode, agentic_html_service_client::AgenticHtmlServiceClient};
use reqwest::RequestBuilder;
use serde_json::json;
use tonic::{Request, transport::Endpoint};

use crate::support::Served;

/// A request for each kind of route.
fn requests(served: &Served) -> [RequestBuilder; 4] {
    let open = json!({ "html": "<p>Hello</p>" });
    let tool_call = json!({ "name": "agentic_html_preview_html", "arguments": open });
    [
        served.post("/v1/tools/preview_html").json(&open),
        served
            .post("/mcp")
            .json(&json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": tool_call })),
        served.get("/v1/activity"),
        served.get("/v1/tools"),
    ]
}

#[test]
fn only_the_servers_own_host_and_origin_are_served() {
    let served = Served::new();
    let port = served.port;
    for (header, value, status, code) in [
        ("host", format!("site.test:{port}"), 421, "INVALID_HOST"),
        ("host", format!("127.0.0.1.site.test:{port}"), 421, "INVALID_HOST"),
        ("origin", "http://site.test".into(), 403, "FORBIDDEN"),
        ("origin", "null".into(), 403, "FORBIDDEN"),
        ("origin", "http://127.0.0.1".into(), 403, "FORBIDDEN"),
        ("origin", format!("https://127.0.0.1:{port}"), 403, "FORBIDDEN"),
        ("origin", format!("http://{}.localhost:{port}", "a".repeat(32)), 403, "FORBIDDEN"),
    ] {
        for request in requests(&served).into_iter().chain([served.get("/v1/activity/stream")]) {
            let (got, reply) = served.send(request.header(header, &value));
            assert_eq!((got, reply["error"]["code"].as_str()), (status, Some(code)), "{header}: {value}");
        }
    }
    assert_eq!(served.data("list_sessions", json!({}))["sessions"], json!([]));

    for (header, value) in [("host", format!("localhost:{port}")), ("origin", served.origin())] {
        for request in requests(&served) {
            assert_eq!(served.send(request.header(header, &value)).0, 200, "{header}: {value}");
        }
    }
}

#[test]
fn grpc_is_refused_in_its_own_terms() {
    let served = Served::new();
    // The endpoint's `origin` sets only the name that is sent. The connection is to our server.
    let refusal = |authority: &str, origin: &str| {
        let endpoint = Endpoint::new(served.origin()).unwrap().origin(authority.parse().unwrap());
        let mut request = Request::new(v1::ListSessionsRequest::default());
        request.metadata_mut().insert("origin", origin.parse().unwrap());
        let reply = served.runtime.block_on(async {
            AgenticHtmlServiceClient::new(endpoint.connect().await.unwrap()).list_sessions(request).await
        });
        reply.err().map(|status| v1::Error::from_status(&status).unwrap().code())
    };
    let (ours, theirs) = (&served.origin(), "http://site.test");
    assert_eq!(refusal(ours, ours), None);
    assert_eq!(refusal(ours, theirs), Some(ErrorCode::Forbidden));
    assert_eq!(refusal(theirs, theirs), Some(ErrorCode::InvalidHost));
}
