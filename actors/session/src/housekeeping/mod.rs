//! What must happen although nobody calls.

mod retention;

use std::{sync::Arc, time::Duration};

use agentic_html_files::Changed;
use agentic_html_model::{SessionId, SessionKey, TenantId};
use agentic_html_store::{Broadcast, News, Store};
use futures_util::{FutureExt, StreamExt, stream};
use tokio::{
    task::JoinHandle,
    time::{MissedTickBehavior, interval},
};
use tokio_util::task::TaskTracker;

use crate::{
    Audience, Call, Error, Result, Session, Wakeups, cores::blocking, session::Shared, sketch::Sketches, sync,
};

const SWEEP: Duration = Duration::from_secs(1);
const TIDY: Duration = Duration::from_secs(60);
const RETENTION_SWEEP: Duration = Duration::from_hours(1);
/// How soon the other nodes hear that someone has come or gone.
const ROLL_CALL: Duration = Duration::from_millis(500);
/// A wake-up from another node can be lost. Within a process, only a commit whose reply was lost has none.
const LOST_WAKEUPS: Duration = Duration::from_secs(5);
const IDLE_ACTOR: Duration = Duration::from_secs(300);
const SESSIONS_AT_ONCE: usize = 16;

#[derive(Clone)]
pub(crate) struct Housekeeping {
    shared: Arc<Shared>,
    wakeups: Arc<Wakeups>,
    audience: Arc<Audience>,
    sketches: Arc<Sketches>,
    chores: TaskTracker,
}

impl Housekeeping {
    pub(crate) fn new(
        shared: Arc<Shared>,
        wakeups: Arc<Wakeups>,
        audience: Arc<Audience>,
        sketches: Arc<Sketches>,
    ) -> Self {
        Self { shared, wakeups, audience, sketches, chores: TaskTracker::new() }
    }

    pub(crate) async fn start(&self) -> Result<()> {
        // A session whose preview is closed can still be edited, but is never refreshed.
        for (session, record) in self.store().sessions(&TenantId::local(), 0, u32::MAX).await? {
            if let (None, Some(file)) = (&record.review, &record.file) {
                sync::discard_staged(&self.local(session), file).await?;
            }
        }
        let open =
            self.store().open_sessions().await?.into_iter().filter(|(_, record)| record.file.is_some());
        self.refresh(open.map(|(key, _)| (key, None)).collect()).await;

        let this = self.clone();
        self.spawn(async move {
            loop {
                this.refresh(this.shared.disk.watcher.changed().await).await;
            }
        });
        self.every(SWEEP, Self::sweep);
        self.every(SWEEP, Self::recover_late_writes);
        self.every(TIDY, Self::tidy);
        self.every(RETENTION_SWEEP, |this| async move { retention::sweep_all(&this.shared).await });
        Ok(())
    }

    pub(crate) fn join_cluster(&self, peers: Arc<dyn Broadcast>) {
        let (peers, Self { wakeups, audience, .. }) = (self.wakeups.join(peers), self.clone());
        self.spawn(async move {
            let hear = |sender: &str, news| match news {
                News::Logged(key) => wakeups.wake(&key),
                News::Present(key, present) => audience.hear(sender, &key, present),
                News::Renamed(key, author) => audience.rename(&key, &author),
            };
            peers.listen(&hear).await;
        });
        self.every(LOST_WAKEUPS, |this| async move { this.wakeups.make_up_for_lost(this.store()).await });
        self.every(ROLL_CALL, |Self { wakeups, audience, .. }| async move {
            audience.roll_call(|news| wakeups.tell_peers(news));
            Ok(())
        });
    }

    pub(crate) fn apply_retention(&self, tenant: TenantId) {
        let shared = self.shared.clone();
        self.spawn(async move { retention::sweep(&shared, &tenant).await });
    }

    /// It runs until the server stops.
    pub(crate) fn spawn(&self, chore: impl Future<Output = ()> + Send + 'static) {
        drop(self.task(chore));
    }

    fn task(&self, chore: impl Future<Output = ()> + Send + 'static) -> JoinHandle<Option<()>> {
        self.chores.spawn(self.wakeups.stopping.clone().run_until_cancelled_owned(Box::pin(chore)))
    }

    pub(crate) async fn finish(&self) {
        self.chores.close();
        self.chores.wait().await;
    }

    fn every<F: Future<Output = Result<()>> + Send + 'static>(&self, period: Duration, chore: fn(Self) -> F) {
        let this = self.clone();
        self.spawn(async move {
            let mut ticks = interval(period);
            ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
            loop {
                ticks.tick().await;
                if let Err(error) = chore(this.clone()).await {
                    tracing::warn!(%error, "housekeeping failed, and will be tried again");
                }
            }
        });
    }

    fn store(&self) -> &dyn Store {
        &*self.shared.contents.store
    }

    fn session(&self, key: &SessionKey) -> Session {
        Session::new(self.shared.clone(), Call::internal(&key.tenant), key.session)
    }

    fn local(&self, session: SessionId) -> Session {
        self.session(&SessionKey { tenant: TenantId::local(), session })
    }

    async fn refresh(&self, sessions: Vec<(SessionKey, Changed)>) {
        // A scan holds up its task, so each has its own.
        let refresh = |(key, changed)| {
            let session = self.session(&key);
            self.task(async move { sync::refresh(&session, changed).await }).map(drop)
        };
        stream::iter(sessions).for_each_concurrent(SESSIONS_AT_ONCE, refresh).await;
    }

    async fn sweep(self) -> Result<()> {
        self.shared.disk.watcher.mend();
        for key in self.store().overdue_runs().await? {
            // Any turn ends an overdue run.
            match self.session(&key).decide(|_| Ok(())).await {
                Ok(()) | Err(Error::Elsewhere(_) | Error::NotFound { .. }) => {}
                Err(error) => tracing::warn!(session = %key.session, %error, "could not end an overdue run"),
            }
        }
        Ok(())
    }

    /// One that fails is found again by the next sweep.
    async fn recover_late_writes(self) -> Result<()> {
        let displaced = self.shared.disk.displaced.clone();
        if displaced.is_empty() {
            return Ok(());
        }
        for late in blocking(move || displaced.sweep()).await? {
            let Ok(session) = late.session().parse() else { continue };
            if let Err(error) = sync::recover_late_write(&self.local(session), late).await {
                tracing::debug!(%session, %error, "a late write cannot be taken in for now");
            }
        }
        Ok(())
    }

    async fn tidy(self) -> Result<()> {
        let Shared { directory, disk, .. } = &*self.shared;
        directory.retire_idle(IDLE_ACTOR);
        disk.keep_memory_of(|key| directory.has_actor(key));
        self.audience.drop_empty();
        self.sketches.studios.drop_silent();
        self.store().ping().await?;
        self.wakeups.make_up_for_lost(self.store()).await?;
        Ok(self.store().remove_expired().await?)
    }
}
