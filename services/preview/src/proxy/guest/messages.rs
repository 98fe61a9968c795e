//! What passes over a guest's WebSocket.

use axum::http::{HeaderMap, header};
use serde_json::Value;
use tokio_tungstenite::tungstenite::Message;

use super::{maps::without_maps, target::Target};

/// All that a page must say to go on getting hot reloads.
const KEEP_ALIVES: [&str; 3] = ["ping", "turbopack-subscribe", "turbopack-unsubscribe"];
/// These quote the source.
const ERRORS: [&str; 3] = ["error", "errors", "serverError"];

#[derive(Clone, Copy)]
pub(in crate::proxy) enum Socket {
    /// The dev server's own, over which a client can have it read files and open editors.
    HotReload,
    App,
}

impl Socket {
    pub(in crate::proxy) fn of(target: &Target, request: &HeaderMap) -> Self {
        let mut protocols = request.get_all(header::SEC_WEBSOCKET_PROTOCOL).into_iter();
        let is_vites =
            protocols.any(|it| String::from_utf8_lossy(it.as_bytes()).to_lowercase().contains("vite"));
        if is_vites || target.is_under(&["_next"]) { Self::HotReload } else { Self::App }
    }

    pub(in crate::proxy) fn may_send(self, message: &Message) -> bool {
        let json = match message {
            Message::Close(_) => return true,
            Message::Text(text) => json(text.as_bytes()),
            Message::Binary(bytes) => json(bytes),
            // Each side's pings are answered on that side.
            _ => return false,
        };
        match self {
            Self::HotReload => KEEP_ALIVES.contains(&kind(&json)),
            Self::App => !json["event"].as_str().is_some_and(|event| event.starts_with("vite:")),
        }
    }

    /// What the guest gets of a message from the dev server.
    pub(in crate::proxy) fn shown(self, message: Message) -> Option<Message> {
        match (self, message) {
            (_, Message::Ping(_) | Message::Pong(_)) => None,
            (Self::HotReload, Message::Text(text)) => {
                let json = json(text.as_bytes());
                let has_errors = json["errors"].as_array().is_some_and(|errors| !errors.is_empty());
                (!has_errors && !ERRORS.contains(&kind(&json))).then(|| Message::text(without_maps(&text)))
            }
            (_, message) => Some(message),
        }
    }
}

fn json(bytes: &[u8]) -> Value {
    serde_json::from_slice(bytes).unwrap_or_default()
}

fn kind(message: &Value) -> &str {
    ["type", "action", "event"].into_iter().find_map(|field| message[field].as_str()).unwrap_or_default()
}
