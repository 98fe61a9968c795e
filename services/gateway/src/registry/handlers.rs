//! Handlers are plain typed functions. The type of its request says which command one serves.

use std::{collections::HashMap, sync::Arc};

use agentic_html_catalog::Command;
use agentic_html_proto::v1::ErrorCode;
use futures_util::{FutureExt, future::BoxFuture};
use prost::{Message, Name};

use super::Context;
use crate::CallError;

type Work = BoxFuture<'static, Result<Vec<u8>, CallError>>;
type Handler = Box<dyn Fn(Arc<Context>, Vec<u8>) -> Work + Send + Sync>;

struct Entry {
    #[cfg(test)]
    reply_type: String,
    handler: Handler,
}

#[derive(Default)]
pub(crate) struct Handlers(HashMap<String, Entry>);

impl Handlers {
    pub(crate) fn with<Request, Reply, Answer>(mut self, handle: fn(Arc<Context>, Request) -> Answer) -> Self
    where
        Request: Message + Name + Default + 'static,
        Reply: Message + Name,
        Answer: Future<Output = Result<Reply, CallError>> + Send + 'static,
    {
        let handler: Handler = Box::new(move |context, arguments| {
            let request = Request::decode(arguments.as_slice()).map_err(undecodable);
            async move { Ok(handle(context, request?).await?.encode_to_vec()) }.boxed()
        });
        let entry = Entry {
            #[cfg(test)]
            reply_type: Reply::full_name(),
            handler,
        };
        self.0.insert(Request::full_name(), entry);
        self
    }

    /// The type of each request that has a handler, with that of its reply.
    #[cfg(test)]
    pub(crate) fn signatures(&self) -> std::collections::BTreeSet<(&str, &str)> {
        self.0.iter().map(|(request, entry)| (&**request, &*entry.reply_type)).collect()
    }

    /// Decodes the arguments at once. The rest happens when the work is awaited.
    pub(super) fn begin(&self, command: &Command, context: Arc<Context>, arguments: Vec<u8>) -> Work {
        let entry = self.0.get(command.input().full_name()).expect("a test gives every command a handler");
        (entry.handler)(context, arguments)
    }
}

pub(super) fn undecodable(error: prost::DecodeError) -> CallError {
    tracing::error!(%error, "a message did not survive its own encoding");
    CallError::new(ErrorCode::InternalError, "The server could not read its own message.")
}
