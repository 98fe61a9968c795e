//! An OTLP receiver on loopback, which keeps what it is sent.

use std::sync::{Arc, Mutex};

use opentelemetry_proto::tonic::{
    collector::{
        metrics::v1::{ExportMetricsServiceRequest, ExportMetricsServiceResponse, metrics_service_server::*},
        trace::v1::{ExportTraceServiceRequest, ExportTraceServiceResponse, trace_service_server::*},
    },
    metrics::v1::Metric,
    trace::v1::Span,
};
use tokio::{net::TcpListener, runtime::Runtime};
use tonic::{Request, Response, Status};

#[derive(Debug, Default)]
pub(super) struct Received {
    /// Each with the resource that sent it, as text.
    pub(super) spans: Vec<(String, Span)>,
    pub(super) metrics: Vec<Metric>,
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
                TraceServiceServer::new(inbox.clone()),
            )
            .route_service(
                "/opentelemetry.proto.collector.metrics.v1.MetricsService/Export",
                MetricsServiceServer::new(inbox.clone()),
            );
        runtime.spawn(axum::serve(listener, router).into_future());
        Self { url, inbox, _runtime: runtime }
    }
}
