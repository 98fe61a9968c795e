//! Starts and stops the whole.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use agentic_html_accounts::{Authenticator, Metering, identity::IdentityProvider};
use agentic_html_browser::Renderer;
use agentic_html_catalog::{self as catalog, Command};
use agentic_html_notifications::Notifier;
use agentic_html_preview::Previews;
use agentic_html_session::{Outbox, Sessions};
use agentic_html_store::{InProcess, Leases, Meters, Redis, Store};
use serde_json::Value as Json;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    Advertised, CallError, ClusterSettings, Settings,
    caller::Caller,
    cluster::Cluster,
    commands, http,
    listeners::Listeners,
    origins::Origins,
    preview_ports,
    readiness::Readiness,
    registry::{Gateway, RecentSessions},
    storage::{connect_postgres, open_sqlite, unreachable, unusable},
    telemetry, tls,
    workload::Workload,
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
    pub async fn start(mut settings: Settings) -> Result<Self, CallError> {
        if !settings.host.is_loopback() && !settings.is_hosted() {
            return Err(CallError::invalid("--host", "must be a loopback address, unless calls need keys"));
        }
        if settings.preview_port.is_some() && settings.cluster.is_some() {
            let fault = "cannot keep pages apart in a cluster. Give --preview-domain instead";
            return Err(CallError::invalid("--preview-port", fault));
        }
        settings.project = agentic_html_files::real_path(&settings.project)
            .map_err(|error| unusable(&settings.project, &error))?;
        let listeners = Listeners::new(settings.host, settings.tls.as_ref().map(tls::acceptor).transpose()?);
        let main = listeners.bind(settings.port).await?;
        let address = main.address;
        let origins = Origins::new(&settings, address)?;

        let renderer = Arc::new(Renderer::new(settings.renderer.clone()));
        let gateway = assemble(settings, origins, listeners, address, renderer.clone()).await?;
        telemetry::watch(&gateway.settings, &gateway.store, &renderer);
        if let (Some(ports), Some(_)) = (&gateway.previews.ports, gateway.settings.preview_port) {
            preview_ports::open_next(&gateway, ports).await?;
        }
        gateway.listeners.serve_studio(main, http::router(&gateway));
        reopen_extra_ports(&gateway).await?;
        gateway.notifier.iter().for_each(Notifier::start);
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

    /// No call has been made for this long, no preview is open, and no write is pending.
    pub async fn is_idle(&self, period: Duration) -> bool {
        self.gateway.workload.is_quiet_for(period)
            && self.gateway.store.open_sessions().await.is_ok_and(|open| open.is_empty())
    }

    /// Ends waits and streams, and lets every change in progress finish.
    pub async fn shutdown(&self) {
        let Gateway { sessions, listeners, changes, cluster, .. } = &*self.gateway;
        // First, so that other nodes take its sessions while it drains. The epoch guards both.
        if let Some(cluster) = cluster
            && let Err(error) = cluster.redis.leave().await
        {
            tracing::warn!(%error, "this node's leases will lapse instead of being handed over");
        }
        let close = tokio::time::timeout(GRACE, listeners.close());
        if tokio::join!(close, sessions.stop()).0.is_err() {
            tracing::warn!("some connections were still open");
        }
        changes.close();
        changes.wait().await;
        if let Some(notifier) = &self.gateway.notifier {
            notifier.stop(GRACE).await;
        }
        self.renderer.close().await;
    }
}

async fn assemble(
    settings: Settings,
    origins: Origins,
    listeners: Listeners,
    address: SocketAddr,
    renderer: Arc<Renderer>,
) -> Result<Arc<Gateway>, CallError> {
    // This fails only if it has been done already.
    let _ = tls::provider().install_default();
    let callback = origins.url() + http::SIGN_IN_CALLBACK;
    let identity = settings.oidc.clone().map(|oidc| IdentityProvider::new(oidc, callback)).transpose()?;
    let store = match &settings.database_url {
        Some(url) => connect_postgres(url, settings.bucket.as_deref()).await?,
        None => open_sqlite(&settings.project)?,
    };
    store.adopt_review_tokens().await?;
    let store: Arc<dyn Store> = Arc::new(store);
    let cluster = match &settings.cluster {
        Some(ClusterSettings { redis_url, redis_sentinels, secret, advertised }) => {
            let scheme = if settings.tls.is_some() { "https" } else { "http" };
            let own_url = match advertised {
                Some(Advertised::Url(url)) => url.clone(),
                Some(Advertised::Address(ip)) => {
                    format!("{scheme}://{}", SocketAddr::new(*ip, address.port()))
                }
                None => format!("http://{address}"),
            };
            let redis = Redis::join(redis_url, redis_sentinels, own_url)
                .await
                .map_err(|error| unreachable("--redis-url", error))?;
            Some(Cluster::new(redis, secret.clone()))
        }
        None => None,
    };
    let (leases, meters): (Arc<dyn Leases>, Arc<dyn Meters>) = match &cluster {
        Some(cluster) => (cluster.redis.clone(), cluster.redis.clone()),
        None => (Arc::new(InProcess::default()), Arc::new(InProcess::default())),
    };
    let has_tenants = settings.is_hosted() || settings.database_url.is_some();
    let notifier =
        has_tenants.then(|| Notifier::new(store.clone(), settings.notifications.clone(), origins.url()));
    let notifier = notifier.transpose()?;
    let outbox =
        notifier.as_ref().map(|it| Outbox::new(store.clone(), it.mailer().is_some(), it.bell.clone()));
    let (project, data) = (settings.project.clone(), agentic_html_files::folder_in_use(&settings.project));
    let sessions =
        Sessions::start(store.clone(), leases, project, &data, settings.limits, renderer, outbox).await?;
    if let Some(cluster) = &cluster {
        sessions.join_cluster(cluster.redis.clone());
    }
    let ports = preview_ports::pool(&settings);
    Ok(Arc::new(Gateway {
        previews: Previews {
            sessions: sessions.clone(),
            store: store.clone(),
            proxy: Arc::default(),
            turns: Arc::default(),
            ports,
        },
        authenticator: Authenticator::new(
            store.clone(),
            settings.is_hosted() || settings.database_url.is_some(),
        ),
        metering: Metering::new(store.clone(), meters),
        workload: Workload::new(settings.request_bytes()),
        settings,
        origins: origins.into(),
        listeners,
        store,
        sessions,
        identity,
        notifier,
        cluster,
        handlers: commands::handlers(),
        recent: RecentSessions::default(),
        readiness: Readiness::default(),
        changes: TaskTracker::new(),
        stop_requested: CancellationToken::new(),
    }))
}

/// Runs an `admin` command on the database that `settings` name, with no server.
pub async fn administer(
    settings: Settings,
    command: &'static Command,
    arguments: Json,
) -> Result<Json, CallError> {
    let request = catalog::from_json(&command.input(), arguments)?;
    let address = SocketAddr::new(settings.host, settings.port);
    let (origins, listeners) = (Origins::new(&settings, address)?, Listeners::new(settings.host, None));
    let renderer = Arc::new(Renderer::new(settings.renderer.clone()));
    let gateway =
        assemble(Settings { cluster: None, ..settings }, origins, listeners, address, renderer).await?;
    // Housekeeping is for the nodes.
    gateway.sessions.stop().await;
    gateway.call_with_json(command, Caller::local(None), request).await
}

/// So that the links that people already hold work again.
async fn reopen_extra_ports(gateway: &Gateway) -> Result<(), CallError> {
    for port in crate::listeners::ports_of_reviews(&*gateway.store).await? {
        if !gateway.listeners.serves_studio_on(port) {
            match gateway.listeners.bind(port).await {
                Ok(bound) => gateway.listeners.serve_for_review(bound),
                Err(error) => tracing::warn!(%error, "a preview's own port was not opened again"),
            }
        }
    }
    Ok(())
}
