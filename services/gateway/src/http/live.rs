//! A studio's WebSocket: the session's events, who is present or done, and whether its file is missing.
//!
//! Browsers allow six HTTP/1 connections to a host, so an event stream in each of six tabs would
//! block every other call. WebSockets are counted apart.

use std::{pin::pin, time::Duration};

use agentic_html_catalog::typed_to_json;
use agentic_html_model::SessionId;
use agentic_html_preview::Hold;
use agentic_html_proto::v1::Event;
use agentic_html_session::{Presence, review::EntryWatch};
use axum::{
    extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade},
    response::Response,
};
use futures_util::{FutureExt, Stream, StreamExt};
use serde_json::json;
use tokio::time::{Instant, interval_at, timeout};

use crate::commands::review;

/// A peer that has not answered one ping by the next is gone, as when a laptop's lid was closed.
const PING: Duration = Duration::from_secs(30);
/// The studio sends nothing but pongs, and `done` or `reviewing`.
const LONGEST_MESSAGE: usize = 1 << 10;
/// Close codes from 4000 are an application's own.
const OVER_QUOTA: u16 = 4429;

/// The viewer counts as present for as long as the socket is open, and it ends with their access.
pub(super) fn serve(
    upgrade: WebSocketUpgrade,
    session: SessionId,
    events: impl Stream<Item = Event> + Send + 'static,
    presence: Presence,
    entry: EntryWatch,
    preview_port: Option<Hold>,
) -> Response {
    let upgrade = upgrade.max_message_size(LONGEST_MESSAGE).max_frame_size(LONGEST_MESSAGE);
    upgrade.read_buffer_size(LONGEST_MESSAGE).on_upgrade(move |socket| {
        relay(socket, session, events, presence, entry).map(|()| drop(preview_port))
    })
}

/// A script cannot read why an upgrade was refused, but it can read why a socket was closed.
pub(super) fn refuse_for_quota(upgrade: WebSocketUpgrade) -> Response {
    let reason = "Your team has as many reviews open as its quota allows. This one updates slowly until another tab is closed.";
    upgrade.on_upgrade(async move |mut socket| {
        let farewell = Message::Close(Some(CloseFrame { code: OVER_QUOTA, reason: reason.into() }));
        let _ = timeout(PING, socket.send(farewell)).await;
    })
}

async fn relay(
    mut socket: WebSocket,
    session: SessionId,
    events: impl Stream<Item = Event>,
    mut presence: Presence,
    mut entry: EntryWatch,
) {
    let (mut events, mut pings) = (pin!(events), interval_at(Instant::now() + PING, PING));
    let (mut has_answered, mut is_admitted) = (true, true);
    while is_admitted {
        let message = tokio::select! {
            event = events.next() => {
                let Some(event) = event else { return };
                is_admitted = !matches!(event.r#type.as_str(), "preview_closed" | "session_deleted");
                Message::text(json!({ "event": typed_to_json(&event) }).to_string())
            }
            present = presence.next() => {
                let here = typed_to_json(&review::presence(session, &present));
                Message::text(json!({ "presence": here, "done": present.done }).to_string())
            }
            is_missing = entry.next() => Message::text(json!({ "missing": is_missing }).to_string()),
            _ = pings.tick() => {
                if !std::mem::take(&mut has_answered) {
                    return;
                }
                Message::Ping(Default::default())
            }
            received = socket.recv() => {
                let Some(Ok(received)) = received else { return };
                if let Message::Text(text) = received {
                    presence.set_done(text.as_str() == "done");
                }
                has_answered = true;
                continue;
            }
        };
        let Ok(Ok(())) = timeout(PING, socket.send(message)).await else { return };
    }
}
