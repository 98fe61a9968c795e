//! What one tenant holds open costs that tenant alone.

use std::{io::Write, net::TcpStream};

use agentic_html_catalog as catalog;
use agentic_html_proto::v1;
use prost::Message;
use serde_json::{Value as Json, json};

use super::{Backends, Client, Page, host};
use crate::support::{Served, call_dynamically_with_key, eventually, string};

const MIB: usize = 1 << 20;

impl Client {
    /// Sends this much of a request, and keeps the connection open.
    fn hold(&self, path: &str, framing: &str, body: &[u8]) -> TcpStream {
        let mut stream = TcpStream::connect(format!("127.0.0.1:{}", self.port)).unwrap();
        let head = format!(
            "POST {path} HTTP/1.1\r\nHost: 127.0.0.1:{}\r\nAuthorization: Bearer {}\r\n\
             Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n{framing}\r\n\r\n",
            self.port, self.key
        );
        stream.write_all(head.as_bytes()).and_then(|()| stream.write_all(body)).unwrap();
        stream
    }

    fn stall(&self, path: &str, sent: usize) -> TcpStream {
        self.hold(path, &format!("Content-Length: {}", 90 * MIB), &vec![b' '; sent])
    }

    fn wait(&self, session: &str) -> TcpStream {
        let body = json!({ "session_id": session, "timeout_s": 600 }).to_string();
        let chunks = format!("{:x}\r\n{body}\r\n0\r\n\r\n", body.len());
        self.hold("/v1/tools/wait_for_submission", "Transfer-Encoding: chunked", chunks.as_bytes())
    }

    fn until_waiting(&self, session: &str) {
        let presence = || self.data("get_presence", json!({ "session_id": session }));
        eventually("the wait has begun", || presence()["agent"] == "listening");
    }
}

/// Each of these makes a call of 2 MiB, and says whether the node had room for it.
const TRANSPORTS: [fn(&Served, &Client) -> bool; 3] = [over_http, over_mcp, over_grpc];

fn large_id() -> String {
    "x".repeat(2 * MIB)
}

fn had_room(error: &Json) -> bool {
    match string(&error["code"]).as_str() {
        "UNAVAILABLE" => false,
        "RUN_NOT_FOUND" => true,
        _ => panic!("{error}"),
    }
}

fn over_http(_: &Served, client: &Client) -> bool {
    had_room(&client.call("get_run", json!({ "run_id": large_id() })).unwrap_err())
}

fn over_mcp(served: &Served, client: &Client) -> bool {
    let call = json!({ "name": "agentic_html_get_run", "arguments": { "run_id": large_id() } });
    let message = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call });
    let reply = served.send(served.post("/mcp").bearer_auth(&client.key).json(&message)).1;
    had_room(reply.get("error").unwrap_or(&reply["result"]["structuredContent"]["error"]))
}

fn over_grpc(served: &Served, client: &Client) -> bool {
    let request = v1::GetRunRequest { run_id: large_id(), ..Default::default() }.encode_to_vec();
    let method = &catalog::find("get_run").unwrap().method;
    let call = call_dynamically_with_key(served.channel(), method, request, Some(&client.key));
    let error = v1::Error::from_status(&served.runtime.block_on(call).unwrap_err()).unwrap();
    had_room(&catalog::typed_to_json(&error))
}

#[test]
fn waits_and_stalled_uploads_hold_only_what_they_use() {
    let (served, operator) = host();
    let (red, blue) = (operator.new_tenant(json!({})).1, operator.new_tenant(json!({})).1);
    let mut held = Vec::new();
    for _ in 0..6 {
        let session = red.open().0;
        held.extend([red.wait(&session), red.stall("/v1/tools/preview_html", 1), red.stall("/mcp", 1)]);
        red.until_waiting(&session);
    }
    for has_room in TRANSPORTS {
        assert!(has_room(&served, &red) && has_room(&served, &blue));
    }
}

#[test]
fn a_tenant_that_fills_its_share_of_memory_is_refused_alone() {
    let (served, operator) = host();
    let (red, blue) = (operator.new_tenant(json!({})).1, operator.new_tenant(json!({})).1);
    // Three of these all but fill a share. One that races with a probe is refused itself, and replaced.
    let stall = |path| red.stall(path, 85 * MIB);
    let mut held = vec![stall("/mcp"), stall("/v1/tools/preview_html"), stall("/v1/tools/put_assets")];
    for has_room in TRANSPORTS {
        while has_room(&served, &red) {
            assert!(held.len() < 8, "the tenant's share has no end");
            held.push(stall("/mcp"));
        }
        assert!(has_room(&served, &blue));
    }
    red.open();
    drop(held);
    eventually("the share is given back", || over_http(&served, &red));
}

#[test]
fn a_guest_leaves_room_for_their_tenant() {
    let (served, operator) = host();
    let admin = operator.new_tenant(json!({})).1;
    let guest = Page::enter(admin.port, &admin.share(&admin.open().0)).unwrap();
    let path = format!("{}v1/tools/submit_annotations", guest.path);
    let headers = format!("Cookie: agentic_html_viewer={}\r\nContent-Length: {}", guest.secret(), 90 * MIB);
    // Two of these all but fill a guest's share.
    let stall =
        || Client { key: "none".into(), ..admin.clone() }.hold(&path, &headers, &vec![b' '; 127 * MIB / 2]);
    let mut held = vec![stall(), stall()];
    while had_room(&guest.call("get_run", json!({ "run_id": large_id() })).json()["error"]) {
        assert!(held.len() < 6, "the guest's share has no end");
        held.push(stall());
    }
    assert!(over_http(&served, &admin));
}

#[test]
fn forwarded_waits_keep_no_other_call_from_the_owner() {
    let backends = Backends::start();
    let (owner, other) = (backends.node(), backends.node());
    let [red, blue] = [(); 2].map(|()| owner.operator().new_tenant(json!({})).1);
    // More than an HTTP/2 connection carries by default.
    let sessions = [(); 5].map(|()| red.open().0);
    let waits = |session: &String| [(); 50].map(|()| red.at(other.port).wait(session));
    let _held = sessions.each_ref().map(waits);
    sessions.iter().for_each(|session| red.until_waiting(session));
    for client in [blue, red] {
        client.at(other.port).data("get_branch", json!({ "session_id": client.open().0 }));
    }
}
