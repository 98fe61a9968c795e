//! gRPC's standard health service, which says what `/v1/ready` says.

use std::{sync::Arc, time::Duration};

use agentic_html_catalog::SERVICE;
use futures_util::{
    StreamExt,
    stream::{self, BoxStream},
};
use tokio::{
    sync::Mutex,
    time::{Instant, sleep, timeout},
};
use tonic::{Request, Response, Status};
use tonic_health::pb::{
    HealthCheckRequest, HealthCheckResponse, health_check_response::ServingStatus, health_server,
};

use crate::{readiness, registry::Gateway};

/// Callers need no key, so however many there are, the database is asked only this often.
const FRESH_FOR: Duration = Duration::from_millis(500);
const TIMEOUT: Duration = Duration::from_secs(3);

pub(super) type LastCheck = Arc<Mutex<Option<(Instant, bool)>>>;

#[derive(Clone)]
pub(super) struct Health {
    pub(super) gateway: Arc<Gateway>,
    pub(super) last_check: LastCheck,
}

impl Health {
    async fn status(&self, service: &str) -> ServingStatus {
        if !["", SERVICE].contains(&service) {
            return ServingStatus::ServiceUnknown;
        }
        if self.is_ready().await { ServingStatus::Serving } else { ServingStatus::NotServing }
    }

    async fn is_ready(&self) -> bool {
        if self.gateway.listeners.is_closing() {
            return false;
        }
        let mut last_check = self.last_check.lock().await;
        if let Some((_, was_ready)) = last_check.filter(|(at, _)| at.elapsed() < FRESH_FOR) {
            return was_ready;
        }
        let is_ready = matches!(timeout(TIMEOUT, readiness::check(&self.gateway)).await, Ok(Ok(())));
        *last_check = Some((Instant::now(), is_ready));
        is_ready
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
