//! An OTLP receiver on loopback, which keeps what it is sent.

use std::{
    io::Read,
    sync::{Arc, Mutex},
};

use axum::{
    body::Bytes,
    extract::State,
    http::{HeaderMap, Uri},
    routing::post,
};
use flate2::read::GzDecoder;
use opentelemetry_proto::tonic::{
    collector::{
        metrics::v1::{ExportMetricsServiceRequest, ExportMetricsServiceResponse, metrics_service_server::*},
        trace::v1::{ExportTraceServiceRequest, ExportTraceServiceResponse, trace_service_server::*},
    },
    metrics::v1::Metric,
    trace::v1::Span,
};
use prost::Message;
use tokio::{net::TcpListener, runtime::Runtime};
use tonic::{Request, Response, Status, codec::CompressionEncoding};

#[derive(Debug, Default)]
pub(super) struct Received {
    /// Each with the resource that sent it, as text.
    pub(super) spans: Vec<(String, Span)>,
    pub(super) metrics: Vec<Metric>,
    /// The path and the compression of each request.
    pub(super) requests: Vec<String>,
}

#[derive(Clone, Default)]
pub(super) struct Inbox(pub(super) Arc<Mutex<Received>>);

#[tonic::async_trait]
impl TraceService for Inbox {
    async fn export(
        &self,
        request: Request<ExportTraceServiceRequest>,
    ) -> Result<Response<ExportTraceServiceResponse>, Status> {
        for batch in request.into_inner().resource_spans {
            let attributes = batch.resource.unwrap().attributes;
            let node =
                format!("{:?}", attributes.iter().find(|pair| pair.key == "service.instance.id").unwrap());
            let spans = batch.scope_spans.into_iter().flat_map(|scope| scope.spans);
            self.0.lock().unwrap().spans.extend(spans.map(|span| (node.clone(), span)));
        }
        Ok(Response::new(Default::default()))
    }
}

#[tonic::async_trait]
impl MetricsService for Inbox {
    async fn export(
        &self,
        request: Request<ExportMetricsServiceRequest>,
    ) -> Result<Response<ExportMetricsServiceResponse>, Status> {
        let scopes = request.into_inner().resource_metrics.into_iter().flat_map(|batch| batch.scope_metrics);
        self.0.lock().unwrap().metrics.extend(scopes.flat_map(|scope| scope.metrics));
        Ok(Response::new(Default::default()))
    }
}

async fn export_over_http(State(inbox): State<Inbox>, uri: Uri, headers: HeaderMap, body: Bytes) {
    assert_eq!(headers["content-type"], "application/x-protobuf");
    let mut message = Vec::new();
    match headers.contains_key("content-encoding") {
        true => GzDecoder::new(&*body).read_to_end(&mut message).unwrap(),
        false => (&*body).read_to_end(&mut message).unwrap(),
    };
    if uri.path().ends_with("/traces") {
        TraceService::export(&inbox, Request::new(Message::decode(&*message).unwrap())).await.unwrap();
    } else {
        MetricsService::export(&inbox, Request::new(Message::decode(&*message).unwrap())).await.unwrap();
    }
}

async fn note_request(State(inbox): State<Inbox>, request: axum::extract::Request) -> axum::extract::Request {
    let encoding = ["content-encoding", "grpc-encoding"].iter().find_map(|name| request.headers().get(*name));
    let encoding = encoding.map_or("none", |encoding| encoding.to_str().unwrap());
    inbox.0.lock().unwrap().requests.push(format!("{} {encoding}", request.uri().path()));
    request
}

pub(super) struct Collector {
    pub(super) url: String,
    pub(super) inbox: Inbox,
    _runtime: Runtime,
}

impl Collector {
    pub(super) fn start() -> Self {
        let (runtime, inbox) = (Runtime::new().unwrap(), Inbox::default());
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let router = axum::Router::new()
            .route_service(
                "/opentelemetry.proto.collector.trace.v1.TraceService/Export",
                TraceServiceServer::new(inbox.clone()).accept_compressed(CompressionEncoding::Gzip),
            )
            .route_service(
                "/opentelemetry.proto.collector.metrics.v1.MetricsService/Export",
                MetricsServiceServer::new(inbox.clone()).accept_compressed(CompressionEncoding::Gzip),
            )
            .route("/{folder}/{signal}", post(export_over_http))
            .layer(axum::middleware::map_request_with_state(inbox.clone(), note_request))
            .with_state(inbox.clone());
        runtime.spawn(axum::serve(listener, router).into_future());
        Self { url, inbox, _runtime: runtime }
    }
}
