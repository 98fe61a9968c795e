//! What every door and handler shares.

use agentic_html_session::Sessions;
use tokio_util::sync::CancellationToken;

use crate::{Settings, listeners::Listeners, origins::Origins, registry::Registry};

pub(crate) struct Gateway {
    pub(crate) settings: Settings,
    pub(crate) origins: Origins,
    pub(crate) sessions: Sessions,
    pub(crate) registry: Registry,
    pub(crate) listeners: Listeners,
    pub(crate) stop_requested: CancellationToken,
}
