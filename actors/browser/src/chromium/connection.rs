//! Pairs commands with their replies, and hands each tab its events.
//!
//! This stands on chromiumoxide's socket and command types, not on its `Handler`, which attaches to every
//! target, has a timeout of its own, and drops the events that a newer Chromium has changed.

use std::collections::HashMap;

use chromiumoxide::Command;
use chromiumoxide::cdp::browser_protocol::target::SessionId;
use chromiumoxide::error::CdpError;
use chromiumoxide::types::{CallId, EventMessage, Message, Method, MethodId, Response};
use futures_util::StreamExt;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use crate::error::{RenderError, Result};

/// A page can cause events faster than they are read. The excess is dropped.
const EVENT_BACKLOG: usize = 4096;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Event {
    pub method: String,
    pub params: Value,
    session_id: Option<String>,
}

impl Method for Event {
    fn identifier(&self) -> MethodId {
        self.method.clone().into()
    }
}

impl EventMessage for Event {
    fn session_id(&self) -> Option<&str> {
        self.session_id.as_deref()
    }
}

enum Order {
    Call { method: MethodId, session: Option<SessionId>, params: Value, reply: oneshot::Sender<Response> },
    Listen { session: SessionId, events: mpsc::Sender<Event> },
}

/// Unbounded, since a browser has one job at a time and a job awaits its calls.
#[derive(Clone)]
pub(super) struct Connection(mpsc::UnboundedSender<Order>);

impl Connection {
    pub(super) async fn open(url: &str) -> Result<Self> {
        let socket = chromiumoxide::Connection::connect(url).await.map_err(RenderError::browser)?;
        let (orders, received) = mpsc::unbounded_channel();
        tokio::spawn(relay(socket, received));
        Ok(Self(orders))
    }

    /// Sends the command at once. Only the reply waits to be awaited.
    pub(super) fn call<C: Command>(
        &self,
        session: Option<&SessionId>,
        command: C,
    ) -> impl Future<Output = Result<C::Response>> + use<C> {
        let (method, (reply, replied)) = (command.identifier(), oneshot::channel());
        let params = serde_json::to_value(command).expect("commands are plain data");
        let _ = self.0.send(Order::Call { method: method.clone(), session: session.cloned(), params, reply });
        async move {
            let response = replied.await.map_err(|_| RenderError::browser("it exited"))?;
            if let Some(error) = response.error {
                return Err(RenderError::browser(format!("{method}: {}", error.message)));
            }
            C::response_from_value(response.result.unwrap_or_default()).map_err(RenderError::browser)
        }
    }

    /// The stream ends when the browser does.
    pub(super) fn listen(&self, session: &SessionId) -> mpsc::Receiver<Event> {
        let (events, received) = mpsc::channel(EVENT_BACKLOG);
        let _ = self.0.send(Order::Listen { session: session.clone(), events });
        received
    }
}

async fn relay(mut socket: chromiumoxide::Connection<Event>, mut orders: mpsc::UnboundedReceiver<Order>) {
    let mut waiting = HashMap::<CallId, oneshot::Sender<Response>>::new();
    let mut listeners = HashMap::<String, mpsc::Sender<Event>>::new();
    loop {
        tokio::select! {
            order = orders.recv() => match order {
                Some(Order::Call { method, session, params, reply }) => {
                    waiting.retain(|_, reply| !reply.is_closed());
                    waiting.extend(socket.submit_command(method, session, params).map(|id| (id, reply)));
                }
                Some(Order::Listen { session, events }) => {
                    listeners.retain(|_, events| !events.is_closed());
                    listeners.insert(session.into(), events);
                }
                None => return,
            },
            message = socket.next() => {
                let message = match message {
                    Some(Ok(message)) => Some(message),
                    Some(Err(CdpError::InvalidMessage(text, _))) => without_surrogates(&text),
                    Some(Err(_)) | None => return,
                };
                match message {
                    Some(Message::Response(response)) => {
                        if let Some(reply) = waiting.remove(&response.id) { let _ = reply.send(response); }
                    }
                    Some(Message::Event(event)) => {
                        if let Some(tab) = event.session_id().and_then(|id| listeners.get(id)) { let _ = tab.try_send(event); }
                    }
                    None => tracing::debug!("the browser sent a message that cannot be read"),
                }
            }
        }
    }
}

/// A script can leave half a surrogate pair in the page's text, which no Rust string can hold.
fn without_surrogates(text: &str) -> Option<Message<Event>> {
    let text = "89abcdef"
        .chars()
        .fold(text.to_owned(), |text, digit| text.replace(&format!("\\ud{digit}"), "\\ue0"));
    serde_json::from_str(&text).ok()
}
