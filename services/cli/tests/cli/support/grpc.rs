//! A gRPC client for any RPC, from its descriptor.

use prost::Message;
use prost_reflect::{DynamicMessage, MessageDescriptor, MethodDescriptor};
use tonic::{
    Request, Status,
    client::Grpc,
    codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder},
    transport::Channel,
};

/// The request is bytes, so that a test can send what no generated client would.
pub(crate) async fn call_dynamically(
    channel: Channel,
    method: &MethodDescriptor,
    request: Vec<u8>,
) -> Result<DynamicMessage, Status> {
    call_dynamically_with_key(channel, method, request, None).await
}

pub(crate) async fn call_dynamically_with_key(
    channel: Channel,
    method: &MethodDescriptor,
    request: Vec<u8>,
    key: Option<&str>,
) -> Result<DynamicMessage, Status> {
    let mut request = Request::new(request);
    if let Some(key) = key {
        request.metadata_mut().insert("authorization", format!("Bearer {key}").trim().parse().unwrap());
    }
    let path = format!("/{}/{}", method.parent_service().full_name(), method.name());
    let mut client = Grpc::new(channel);
    client.ready().await.unwrap();
    let reply = client.unary(request, path.parse().unwrap(), Expecting(method.output())).await?;
    Ok(reply.into_inner())
}

#[derive(Clone)]
struct Expecting(MessageDescriptor);

impl Codec for Expecting {
    type Encode = Vec<u8>;
    type Decode = DynamicMessage;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        self.clone()
    }

    fn decoder(&mut self) -> Self {
        self.clone()
    }
}

impl Encoder for Expecting {
    type Item = Vec<u8>;
    type Error = Status;

    fn encode(&mut self, request: Vec<u8>, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        prost::bytes::BufMut::put_slice(buffer, &request);
        Ok(())
    }
}

impl Decoder for Expecting {
    type Item = DynamicMessage;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<DynamicMessage>, Status> {
        let mut reply = DynamicMessage::new(self.0.clone());
        reply.merge(buffer).unwrap();
        Ok(Some(reply))
    }
}
