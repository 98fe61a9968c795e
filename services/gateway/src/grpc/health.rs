//! gRPC's standard health service, which says what `/v1/ready` says.

use std::sync::Arc;

use agentic_html_catalog::SERVICE;
use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use tokio::time::sleep;
use tonic::{Request, Response, Status};
use tonic_health::pb::{
    HealthCheckRequest, HealthCheckResponse, health_check_response::ServingStatus, health_server,
};

use crate::{readiness::FRESH_FOR, registry::Gateway};

#[derive(Clone)]
pub(super) struct Health {
    pub(super) gateway: Arc<Gateway>,
}

impl Health {
    async fn status(&self, service: &str) -> ServingStatus {
        if !["", SERVICE].contains(&service) {
            return ServingStatus::ServiceUnknown;
        }
        let Gateway { readiness, listeners, store, .. } = &*self.gateway;
        match readiness.check(listeners, &**store).await {
            Ok(()) => ServingStatus::Serving,
            Err(_) => ServingStatus::NotServing,
        }
    }

    /// `None` once a stopping server has said so, so that no watcher holds it up.
    async fn next_status(&self, service: &str, told: Option<ServingStatus>) -> Option<ServingStatus> {
        loop {
            let is_closing = self.gateway.listeners.is_closing();
            let status = self.status(service).await;
            if Some(status) != told {
                return Some(status);
            }
            if is_closing {
                return None;
            }
            sleep(FRESH_FOR).await;
        }
    }
}

#[tonic::async_trait]
impl health_server::Health for Health {
    type WatchStream = BoxStream<'static, Result<HealthCheckResponse, Status>>;

    async fn check(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        match self.status(&request.into_inner().service).await {
            ServingStatus::ServiceUnknown => Err(Status::not_found("There is no such service.")),
            status => Ok(Response::new(HealthCheckResponse { status: status.into() })),
        }
    }

    async fn watch(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        let start = (self.clone(), request.into_inner().service, None);
        let changes = stream::unfold(start, |(health, service, told)| async move {
            let status = health.next_status(&service, told).await?;
            Some((Ok(HealthCheckResponse { status: status.into() }), (health, service, Some(status))))
        });
        Ok(Response::new(changes.boxed()))
    }
}
