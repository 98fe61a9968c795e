//! What must happen although nobody calls.

use std::time::Duration;

use agentic_html_store::{SessionKey, TenantId};
use futures_util::{FutureExt, StreamExt, stream};
use tokio::time::{MissedTickBehavior, interval};

use crate::{Call, Error, FileError, Result, Sessions, retention::RETENTION_SWEEP};

const SWEEP: Duration = Duration::from_secs(1);
const TIDY: Duration = Duration::from_secs(60);
const IDLE_ACTOR: Duration = Duration::from_secs(300);
const SESSIONS_AT_ONCE: usize = 16;

impl Sessions {
    pub(crate) async fn start_housekeeping(&self) -> Result<()> {
        self.discard_staged_of_closed().await?;
        let open = self.node.store.open_sessions().await?;
        self.refresh_all(
            open.into_iter().filter(|(_, record)| record.file.is_some()).map(|(key, _)| key).collect(),
        )
        .await;

        let sessions = self.clone();
        self.spawn_chore(async move {
            loop {
                sessions.refresh_all(sessions.node.watcher.changed().await).await;
            }
        });
        self.every(SWEEP, |sessions| async move { sessions.sweep().await });
        self.every(SWEEP, |sessions| async move { sessions.recover_late_writes().await });
        self.every(TIDY, |sessions| async move { sessions.tidy().await });
        self.every(RETENTION_SWEEP, Self::sweep_tenants);
        Ok(())
    }

    /// A session whose preview is closed can still be edited, but is never refreshed.
    async fn discard_staged_of_closed(&self) -> Result<()> {
        for (session, record) in self.node.store.sessions(&TenantId::local(), 0, u32::MAX).await? {
            if let (None, Some(file)) = (&record.review, &record.file) {
                self.node.discard_staged(session, file).await?;
            }
        }
        Ok(())
    }

    pub(crate) fn spawn_chore(&self, chore: impl Future<Output = ()> + Send + 'static) {
        self.chores.spawn(self.stopping.clone().run_until_cancelled_owned(chore));
    }

    pub(crate) fn every<F: Future<Output = Result<()>> + Send + 'static>(
        &self,
        period: Duration,
        chore: fn(Self) -> F,
    ) {
        let sessions = self.clone();
        self.spawn_chore(async move {
            let mut ticks = interval(period);
            ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
            loop {
                ticks.tick().await;
                if let Err(error) = chore(sessions.clone()).await {
                    tracing::warn!(%error, "housekeeping failed, and will be tried again");
                }
            }
        });
    }

    async fn sweep(&self) -> Result<()> {
        self.node.watcher.mend();
        for key in self.node.store.overdue_runs().await? {
            // Any turn ends an overdue run.
            if let Err(error) = self.take_over(&key).await {
                tracing::warn!(session = %key.session, %error, "could not end an overdue run");
            }
        }
        Ok(())
    }

    async fn tidy(&self) -> Result<()> {
        self.directory.retire_idle(IDLE_ACTOR);
        self.node.wakeups.drop_unheard();
        self.node.audience.drop_empty();
        self.node.sketches.studios.drop_silent();
        self.node.store.ping().await?;
        Ok(self.node.store.remove_expired().await?)
    }

    async fn refresh_all(&self, keys: Vec<SessionKey>) {
        let refreshes = stream::iter(keys);
        refreshes.for_each_concurrent(SESSIONS_AT_ONCE, |key| async move { self.refresh(&key).await }).await;
    }

    /// Brings a session level with its file. A failure meets the next caller who changes the page.
    pub(crate) async fn refresh(&self, key: &SessionKey) {
        match self.turn(&Call::internal(&key.tenant), key.session, |turn| turn.refresh().boxed()).await {
            Ok(()) => {}
            Err(Error::File(FileError::BeingWritten(_))) => self.node.watcher.retry(key),
            Err(error @ (Error::File(_) | Error::NotFound { .. })) => {
                tracing::debug!(session = %key.session, %error, "the file cannot be followed for now");
            }
            Err(error) => {
                tracing::warn!(session = %key.session, %error, "could not follow the file");
                if !matches!(error, Error::Page(_) | Error::Crashed) {
                    self.node.watcher.retry(key);
                }
            }
        }
    }
}
