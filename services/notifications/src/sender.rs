//! One node's part in emptying the outbox.

use std::{sync::Arc, time::Duration};

use agentic_html_model::SignedDuration;
use agentic_html_store::{Store, StoreError};
use tokio::{sync::Notify, time::timeout};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    Result,
    mail::{MailSettings, Mailer},
    site::Site,
    webhooks::{Courier, WebhookSettings},
};

/// How soon a node finds what others have committed, and what has become due.
const LOOK: Duration = Duration::from_secs(1);
const TRIM: Duration = Duration::from_mins(5);
const DELIVERY_LIFE: SignedDuration = SignedDuration::from_hours(7 * 24);
const MOST_DELIVERIES: u32 = 10_000;
const NOTICE_LIFE: SignedDuration = SignedDuration::from_hours(3 * 24);

/// It holds secrets, and so is not `Debug`.
#[derive(Clone)]
pub struct Settings {
    pub webhooks: WebhookSettings,
    pub mail: Option<MailSettings>,
}

pub struct Notifier {
    store: Arc<dyn Store>,
    courier: Arc<Courier>,
    mailer: Option<Arc<Mailer>>,
    /// Makes it look for deliveries at once.
    pub bell: Arc<Notify>,
    tasks: TaskTracker,
    stopping: CancellationToken,
}

impl Notifier {
    /// `origin` is where people reach the server. Nothing is sent before [`Self::start`].
    pub fn new(store: Arc<dyn Store>, settings: Settings, origin: String) -> Result<Self> {
        let (site, tasks, stopping) = (Site(origin), TaskTracker::new(), CancellationToken::new());
        let mailer = settings.mail.map(|mail| Mailer::new(store.clone(), mail, site.clone())).transpose()?;
        let courier = Courier::new(store.clone(), settings.webhooks, site, tasks.clone(), stopping.clone());
        Ok(Self {
            store,
            courier: courier.into(),
            mailer: mailer.map(Arc::new),
            bell: Arc::default(),
            tasks,
            stopping,
        })
    }

    /// `None` if the server sends no mail.
    pub fn mailer(&self) -> Option<&Mailer> {
        self.mailer.as_deref()
    }

    pub fn start(&self) {
        self.repeat(LOOK, self.bell.clone(), self.courier.clone(), Courier::dispatch);
        if let Some(mailer) = self.mailer.clone() {
            self.repeat(LOOK, Arc::default(), mailer, |mailer| async move { mailer.send_due().await });
        }
        self.repeat(TRIM, Arc::default(), self.store.clone(), |store| async move {
            store.trim_deliveries(store.now() - DELIVERY_LIFE, MOST_DELIVERIES).await?;
            store.trim_notices(store.now() - NOTICE_LIFE).await
        });
    }

    /// Lets what is on its way arrive. Whatever takes longer than `grace` is sent again by another node.
    pub async fn stop(&self, grace: Duration) {
        self.stopping.cancel();
        self.tasks.close();
        let _ = timeout(grace, self.tasks.wait()).await;
    }

    fn repeat<T, F>(&self, pause: Duration, bell: Arc<Notify>, subject: T, chore: fn(T) -> F)
    where
        T: Clone + Send + 'static,
        F: Future<Output = Result<(), StoreError>> + Send + 'static,
    {
        let stopping = self.stopping.clone();
        self.tasks.spawn(async move {
            while !stopping.is_cancelled() {
                let work = chore(subject.clone());
                if let Err(error) = work.await {
                    tracing::warn!(%error, "the outbox could not be read, and will be tried again");
                }
                stopping.run_until_cancelled(timeout(pause, bell.notified())).await;
            }
        });
    }
}
