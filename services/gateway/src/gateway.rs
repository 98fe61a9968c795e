//! What every door and handler shares.

use std::sync::Arc;

use agentic_html_session::Sessions;
use agentic_html_store::{Meters, Store};
use tokio_util::sync::CancellationToken;

use crate::{
    Settings,
    hosting::{Admissions, Cluster, IdentityProvider},
    listeners::Listeners,
    origins::Origins,
    preview_ports::PreviewPorts,
    registry::Registry,
};

pub(crate) struct Gateway {
    pub(crate) settings: Settings,
    pub(crate) origins: Origins,
    pub(crate) sessions: Sessions,
    pub(crate) store: Arc<dyn Store>,
    pub(crate) admissions: Arc<Admissions>,
    pub(crate) meters: Arc<dyn Meters>,
    pub(crate) cluster: Option<Cluster>,
    pub(crate) identity: Option<IdentityProvider>,
    pub(crate) registry: Registry,
    pub(crate) listeners: Listeners,
    pub(crate) preview_ports: Option<Arc<PreviewPorts>>,
    pub(crate) stop_requested: CancellationToken,
}
