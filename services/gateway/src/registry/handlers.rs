//! Handlers are plain typed functions. The type of its request says which command one serves.

use std::{collections::HashMap, sync::Arc};

use agentic_html_proto::v1::ErrorCode;
use futures_util::{FutureExt, future::BoxFuture};
use prost::{Message, Name};

use super::Context;
use crate::{ApiError, catalog::Command};

type Work = BoxFuture<'static, Result<Vec<u8>, ApiError>>;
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
        Answer: Future<Output = Result<Reply, ApiError>> + Send + 'static,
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

    /// Decodes the arguments at once. The rest happens when the work is awaited.
    pub(super) fn begin(&self, command: &Command, context: Arc<Context>, arguments: Vec<u8>) -> Work {
        let entry = self.0.get(command.input().full_name()).expect("a test gives every command a handler");
        (entry.handler)(context, arguments)
    }
}

pub(super) fn undecodable(error: prost::DecodeError) -> ApiError {
    tracing::error!(%error, "a message did not survive its own encoding");
    ApiError::new(ErrorCode::InternalError, "The server could not read its own message.")
}

#[cfg(test)]
mod tests {
    use crate::{catalog, commands};

    #[test]
    fn every_command_has_one_handler_that_gives_its_reply() {
        let handlers = commands::handlers();
        let all: Vec<_> = catalog::commands().iter().chain(catalog::studio_commands()).collect();
        assert_eq!(handlers.0.len(), all.len());
        for command in all {
            assert_eq!(
                handlers.0[command.input().full_name()].reply_type,
                command.method.output().full_name()
            );
        }
    }
}
