//! Starts and stops the whole.

use std::{net::SocketAddr, path::Path, sync::Arc, time::Duration};

use agentic_html_browser::Renderer;
use agentic_html_proto::v1::ErrorCode;
use agentic_html_session::Sessions;
use agentic_html_store::{InProcessLeases, SqliteStore};
use tokio_util::sync::CancellationToken;

use crate::{
    ApiError, DATABASE_FILE, Settings, data_folder, gateway::Gateway, http, listeners::Listeners,
    origins::Origins, registry::Registry,
};

/// How long a stopping server lets connections stay open.
const GRACE: Duration = Duration::from_secs(5);

pub struct Server {
    gateway: Arc<Gateway>,
    address: SocketAddr,
    renderer: Arc<Renderer>,
}

impl Server {
    /// Returns once the server is answering.
    pub async fn start(mut settings: Settings) -> Result<Self, ApiError> {
        if !settings.host.is_loopback() {
            return Err(ApiError::invalid("--host", "must be a loopback address, such as 127.0.0.1"));
        }
        settings.project =
            settings.project.canonicalize().map_err(|error| unusable(&settings.project, &error))?;
        let listeners = Listeners::new(settings.host);
        let main = listeners.bind(settings.port).await?;
        let previews = match settings.preview_port {
            Some(port) => Some(listeners.bind(port).await?),
            None => None,
        };
        let address = main.address;
        let origins = Origins::new(&settings, address, previews.as_ref().map(|bound| bound.address.port()))?;

        let (store, leases) =
            (Arc::new(open_store(&settings.project)?), Arc::new(InProcessLeases::default()));
        let renderer = Arc::new(Renderer::new(settings.renderer.clone()));
        let sessions =
            Sessions::start(store, leases, settings.project.clone(), settings.limits, renderer.clone())
                .await?;
        let (registry, stop_requested) = (Registry::new(), CancellationToken::new());
        let gateway = Arc::new(Gateway { settings, origins, sessions, registry, listeners, stop_requested });
        gateway.listeners.serve_studio(main, http::router(&gateway));
        if let Some(previews) = previews {
            gateway.listeners.serve(previews, http::preview_port_router(&gateway));
        }
        reopen_extra_ports(&gateway).await?;
        Ok(Self { gateway, address, renderer })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn url(&self) -> String {
        self.gateway.origins.url()
    }

    /// Returns when the token's holder has asked the server to stop.
    pub async fn stop_requested(&self) {
        self.gateway.stop_requested.cancelled().await;
    }

    /// No call has been made for this long, and no preview is open.
    pub async fn is_idle(&self, period: Duration) -> bool {
        self.gateway.registry.is_quiet_for(period)
            && self.gateway.sessions.open_reviews().await.is_ok_and(|reviews| reviews.is_empty())
    }

    /// Ends waits and streams, and lets every change in progress finish.
    pub async fn shutdown(&self) {
        let Gateway { sessions, listeners, registry, .. } = &*self.gateway;
        let close = tokio::time::timeout(GRACE, listeners.close());
        if tokio::join!(close, sessions.stop()).0.is_err() {
            tracing::warn!("some connections were still open");
        }
        registry.drain().await;
        self.renderer.close().await;
    }
}

/// So that the links that people already hold work again.
async fn reopen_extra_ports(gateway: &Arc<Gateway>) -> Result<(), ApiError> {
    for port in gateway.sessions.open_reviews().await?.into_iter().filter_map(|review| review.port) {
        if !gateway.listeners.serves_studio_on(port) {
            match gateway.listeners.bind(port).await {
                Ok(bound) => gateway.listeners.serve_studio(bound, http::router(gateway)),
                Err(error) => tracing::warn!(%error, "a preview's own port was not opened again"),
            }
        }
    }
    Ok(())
}

fn open_store(project: &Path) -> Result<SqliteStore, ApiError> {
    let folder = data_folder(project).map_err(|error| unusable(&project.join(".html-editor"), &error))?;
    Ok(SqliteStore::open(&folder.join(DATABASE_FILE))?)
}

fn unusable(folder: &Path, error: &std::io::Error) -> ApiError {
    let code = match error.kind() {
        std::io::ErrorKind::StorageFull => ErrorCode::StorageFull,
        _ => ErrorCode::FileNotAccessible,
    };
    ApiError::new(code, format!("Cannot use the folder {}: {error}.", folder.display()))
}

/// Looks through a project's database for damage, and describes it.
pub async fn check_database(project: &Path) -> Result<String, ApiError> {
    let store = open_store(project)?;
    store.check().await?;
    Ok(format!("SQLite, schema version {}, intact", store.schema_version()))
}
