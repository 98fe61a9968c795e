//! The method through which the other nodes of a cluster bring calls.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    response::{IntoResponse, Response},
};
use tonic::{Status, server::Grpc};
use tonic_prost::ProstCodec;
use tower::service_fn;

use super::{receive, refuse};
use crate::{caller::Caller, cluster::Forwarded, registry::Gateway, workload::Payer};

pub(super) async fn serve(State(gateway): State<Arc<Gateway>>, request: Request) -> Response {
    // A node that is alone has no peers, and reads nothing that claims to be one.
    let limit = gateway.cluster.as_ref().map_or(0, |_| gateway.settings.request_bytes());
    let payer = gateway.cluster.as_ref().and_then(|cluster| cluster.payer(request.headers()));
    let payer = payer.unwrap_or_else(|| Payer::of(&Caller::anonymous()));
    let request = match receive(&gateway, &payer, request, limit).await {
        Ok(request) => request,
        Err(error) => return refuse(error),
    };
    let answer = service_fn(move |call: tonic::Request<Forwarded>| {
        let (gateway, call) = (gateway.clone(), call.into_inner());
        async move {
            let refused = || Status::unauthenticated("the nodes' --cluster-secret or releases differ");
            gateway.answer_peer(call).await.map(tonic::Response::new).ok_or_else(refused)
        }
    });
    Grpc::new(ProstCodec::default())
        .max_decoding_message_size(limit)
        .unary(answer, request)
        .await
        .into_response()
}
