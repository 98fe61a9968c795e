//! Every session that one server can serve, and what they share.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use agentic_html_browser::Renderer;
use agentic_html_model::{SessionKey, TenantId};
use agentic_html_store::{Broadcast, Holder, Leases, Peer, Store};

use crate::{
    Address, Audience, Call, Cores, Error, Limits, Result, Session, Wakeups,
    actor::{self, Directory},
    contents::Contents,
    disk::Disk,
    housekeeping::Housekeeping,
    keyed_lock::KeyedLock,
    session::Shared,
    site::StyleHints,
    sketch::Sketches,
    state::outbox::Outbox,
    verify::Thumbnails,
};

/// It only hands out the parts that a use case takes.
#[derive(Clone)]
pub struct Sessions {
    shared: Arc<Shared>,
    housekeeping: Housekeeping,
    pub renderer: Arc<Renderer>,
    pub wakeups: Arc<Wakeups>,
    pub audience: Arc<Audience>,
    pub sketches: Arc<Sketches>,
    pub style_hints: Arc<StyleHints>,
    pub thumbnails: Arc<Thumbnails>,
}

impl Sessions {
    /// Finishes the file writes that a crash left, and watches the files of open previews again.
    /// `project` must be a canonical path. The files that writes replace are parked in `data_folder`.
    pub async fn start(
        store: Arc<dyn Store>,
        leases: Arc<dyn Leases>,
        project: PathBuf,
        data_folder: &Path,
        limits: Limits,
        renderer: Arc<Renderer>,
        outbox: Option<Outbox>,
    ) -> Result<Self> {
        let (wakeups, audience) = (Arc::<Wakeups>::default(), Arc::<Audience>::default());
        let (sketches, style_hints) =
            (Arc::new(Sketches::new(limits.cache_bytes / 4)), Arc::<StyleHints>::default());
        let shared = Arc::new(Shared {
            directory: Directory::start(actor::Node {
                store: store.clone(),
                leases,
                wakeups: wakeups.clone(),
                outbox,
            })
            .await?,
            contents: Contents::new(store, project.clone(), limits),
            disk: Disk::new(project, data_folder),
            renderer: renderer.clone(),
            chains: KeyedLock::default(),
            alone: KeyedLock::default(),
        });
        let housekeeping =
            Housekeeping::new(shared.clone(), wakeups.clone(), audience.clone(), sketches.clone());
        housekeeping.start().await?;
        housekeeping.spawn(style_hints.clone().work(renderer.clone()));
        let thumbnails = Arc::default();
        Ok(Self { shared, housekeeping, renderer, wakeups, audience, sketches, style_hints, thumbnails })
    }

    /// The caller's handle on the session that an id names. Whether that exists shows when it is used.
    pub fn session(&self, call: &Call, address: impl Address) -> Session {
        Session::new(self.shared.clone(), call.clone(), address)
    }

    /// A handle on a session that is yet to be made.
    pub fn new_session(&self, call: &Call) -> Session {
        self.session(call, agentic_html_model::SessionId::random())
    }

    /// A handle for the server's own use, as when it answers a preview.
    pub fn internal(&self, key: &SessionKey) -> Session {
        self.session(&Call::internal(&key.tenant), key.session)
    }

    pub fn limits(&self) -> &Limits {
        &self.shared.contents.limits
    }

    pub fn cores(&self) -> &Cores {
        &self.shared.contents.cores
    }

    pub fn project(&self) -> &Path {
        &self.shared.disk.project
    }

    /// From now on wake-ups and presence travel between nodes.
    pub fn join_cluster(&self, peers: Arc<dyn Broadcast>) {
        self.housekeeping.join_cluster(peers);
    }

    /// The other node that owns a session. If nobody does, this one takes it.
    pub async fn owner_elsewhere(&self, key: &SessionKey) -> Result<Option<Peer>> {
        let directory = &self.shared.directory;
        match (directory.leases().holder(key).await, directory.has_actor(key)) {
            (Ok(Holder::Peer(peer)), _) => Ok(Some(peer)),
            // While Redis is away a turn takes the session over, which its epoch makes safe. A read does not.
            (Ok(Holder::ThisNode), true) | (Err(_), _) => Ok(None),
            _ => match self.internal(key).decide(|_| Ok(())).await {
                Err(Error::Elsewhere(peer)) => Ok(Some(peer)),
                // The command will say so in its own words.
                Ok(()) | Err(Error::NotFound { .. }) => Ok(None),
                Err(error) => Err(error),
            },
        }
    }

    /// Applies a tenant's retention now, in the background.
    pub fn apply_retention(&self, tenant: TenantId) {
        self.housekeeping.apply_retention(tenant);
    }

    /// Ends waits, feeds and housekeeping. Other calls still work, so those in progress can finish.
    pub async fn stop(&self) {
        self.wakeups.stopping.cancel();
        self.housekeeping.finish().await;
    }
}

#[cfg(test)]
#[path = "node_tests.rs"]
mod tests;
