//! Pairs commands with their replies, and hands each tab its events.
//!
//! This stands on chromiumoxide's protocol types, not on its `Handler`, which needs a port, attaches to every
//! target, has a timeout of its own, and drops the events that a newer Chromium has changed.

use std::collections::HashMap;

use chromiumoxide::Command;
use chromiumoxide::cdp::browser_protocol::browser::GetVersionParams;
use chromiumoxide::cdp::browser_protocol::target::SessionId;
use chromiumoxide::types::{CallId, Message, MethodCall, MethodId, Response};
use serde::Deserialize;
use serde_json::Value;
use tokio::io::{self, AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::sync::{mpsc, oneshot};

use super::pipe::{END, Pipe};
use crate::error::{RenderError, Result};

/// What a pipe holds.
const READ_BYTES: usize = 64 << 10;
/// A page can cause events faster than they are read. The excess is dropped.
const EVENT_BACKLOG: usize = 4096;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Event {
    pub method: String,
    pub params: Value,
    session_id: Option<String>,
}

enum Order {
    Call { method: MethodId, session: Option<SessionId>, params: Value, reply: oneshot::Sender<Response> },
    Listen { session: SessionId, events: mpsc::Sender<Event> },
}

/// Unbounded, since a browser has one job at a time and a job awaits its calls.
#[derive(Clone)]
pub(super) struct Connection(mpsc::UnboundedSender<Order>);

impl Connection {
    pub(super) fn open(pipe: Pipe) -> Self {
        let (orders, received) = mpsc::unbounded_channel();
        tokio::spawn(relay(pipe, received));
        Self(orders)
    }

    pub(super) async fn ping(&self) -> Result<()> {
        self.call(None, GetVersionParams {}).await.map(drop)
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

async fn relay(pipe: Pipe, mut orders: mpsc::UnboundedReceiver<Order>) -> io::Result<()> {
    let Pipe { mut commands, messages } = pipe;
    let mut messages = BufReader::with_capacity(READ_BYTES, messages).split(END);
    let mut waiting = HashMap::<CallId, oneshot::Sender<Response>>::new();
    let mut listeners = HashMap::<String, mpsc::Sender<Event>>::new();
    let mut calls = 0;
    loop {
        tokio::select! {
            order = orders.recv() => match order {
                Some(Order::Call { method, session, params, reply }) => {
                    calls += 1;
                    let call = MethodCall { id: CallId::new(calls), method, session_id: session.map(Into::into), params };
                    waiting.retain(|_, reply| !reply.is_closed());
                    waiting.insert(call.id, reply);
                    let mut bytes = serde_json::to_vec(&call)?;
                    bytes.push(END);
                    commands.write_all(&bytes).await?;
                    commands.flush().await?;
                }
                Some(Order::Listen { session, events }) => {
                    listeners.retain(|_, events| !events.is_closed());
                    listeners.insert(session.into(), events);
                }
                None => return Ok(()),
            },
            message = messages.next_segment() => {
                let Some(message) = message? else { return Ok(()) };
                match serde_json::from_slice(&message).ok().or_else(|| without_surrogates(&message)) {
                    Some(Message::Response(response)) => {
                        if let Some(reply) = waiting.remove(&response.id) { let _ = reply.send(response); }
                    }
                    Some(Message::Event(event)) => {
                        if let Some(tab) = event.session_id.as_ref().and_then(|id| listeners.get(id)) { let _ = tab.try_send(event); }
                    }
                    None => tracing::debug!("the browser sent a message that cannot be read"),
                }
            }
        }
    }
}

/// A script can leave half a surrogate pair in the page's text, which no Rust string can hold.
fn without_surrogates(message: &[u8]) -> Option<Message<Event>> {
    let text = String::from_utf8_lossy(message).into_owned();
    let text = "89abcdef".chars().fold(text, |text, digit| text.replace(&format!("\\ud{digit}"), "\\ue0"));
    serde_json::from_str(&text).ok()
}
