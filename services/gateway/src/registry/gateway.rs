//! What every transport and handler shares.

use std::sync::Arc;

use agentic_html_accounts::{Authenticator, Metering, identity::IdentityProvider};
use agentic_html_notifications::{Notifier, mail::Mailer};
use agentic_html_preview::Previews;
use agentic_html_session::Sessions;
use agentic_html_store::Store;
use axum::http::HeaderMap;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{Handlers, RecentSessions};
use crate::{
    CallError, Settings, caller::Caller, cluster::Cluster, listeners::Listeners, origins::Origins,
    readiness::Readiness, workload::Workload,
};

pub(crate) struct Gateway {
    pub(crate) settings: Settings,
    pub(crate) origins: Arc<Origins>,
    pub(crate) listeners: Listeners,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) sessions: Sessions,
    pub(crate) previews: Previews,
    pub(crate) authenticator: Arc<Authenticator>,
    pub(crate) identity: Option<IdentityProvider>,
    pub(crate) metering: Metering,
    /// A local server has none.
    pub(crate) notifier: Option<Notifier>,
    pub(crate) workload: Workload,
    pub(crate) cluster: Option<Cluster>,
    pub(crate) handlers: Handlers,
    pub(crate) recent: RecentSessions,
    pub(crate) readiness: Readiness,
    /// The changes in progress, which go on if their callers hang up.
    pub(crate) changes: TaskTracker,
    pub(crate) stop_requested: CancellationToken,
}

impl Gateway {
    pub(crate) fn mailer(&self) -> Option<&Mailer> {
        self.notifier.as_ref()?.mailer()
    }

    pub(crate) async fn authenticate(&self, headers: &HeaderMap) -> Result<Caller, CallError> {
        Caller::authenticate(&self.settings, &self.authenticator, headers).await
    }
}
