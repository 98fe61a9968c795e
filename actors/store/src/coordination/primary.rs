//! The Redis server that takes writes, wherever a failover puts it.

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use redis::{Client, FromRedisValue, Pipeline, ScriptInvocation, aio::PubSubStream};

use super::{
    connection::{Connection, TIMEOUT},
    sentinels::Sentinels,
};
use crate::{Result, metrics};

const ASK_SENTINELS: Duration = Duration::from_secs(1);

pub(super) struct Primary(Mutex<Arc<Connection>>);

impl Primary {
    /// With `sentinels`, the host in `url` is the name that they know the primary by.
    pub(super) async fn find(url: &str, sentinels: &[String]) -> Result<Arc<Self>> {
        let at = |client| Arc::new(Self(Mutex::new(Connection::to(client).into())));
        let client = Client::open(url)?;
        if sentinels.is_empty() {
            return Ok(at(client));
        }
        let sentinels = Sentinels::new(sentinels, &client)?;
        let this = at(sentinels.primary().await?);
        tokio::spawn(follow(Arc::downgrade(&this), sentinels));
        Ok(this)
    }

    fn connection(&self) -> Arc<Connection> {
        self.0.lock().clone()
    }

    pub(super) async fn run(&self, commands: &Pipeline) -> Result<()> {
        let primary = self.connection();
        let exchange =
            primary.exchange(|mut connection| async move { commands.exec_async(&mut connection).await });
        metrics::observed("redis", "command", exchange).await
    }

    pub(super) async fn invoke<T: FromRedisValue>(&self, script: &ScriptInvocation<'_>) -> Result<T> {
        let primary = self.connection();
        let exchange =
            primary.exchange(|mut connection| async move { script.invoke_async(&mut connection).await });
        metrics::observed("redis", "command", exchange).await
    }

    /// `None` if it does not answer.
    pub(super) async fn subscribe(&self, channels: &[&str]) -> Option<PubSubStream> {
        let subscribe = async {
            let mut subscription = self.connection().client.get_async_pubsub().await.ok()?;
            for channel in channels {
                subscription.subscribe(*channel).await.ok()?;
            }
            Some(subscription.into_on_message())
        };
        tokio::time::timeout(TIMEOUT, subscribe).await.ok()?
    }
}

/// It does not wait for a failure, since an old primary takes writes until Sentinel reaches it. While no
/// sentinel answers, the last primary stands.
async fn follow(primary: Weak<Primary>, sentinels: Sentinels) {
    loop {
        tokio::time::sleep(ASK_SENTINELS).await;
        let Some(primary) = primary.upgrade() else { return };
        let Ok(named) = metrics::observed("redis", "sentinel", sentinels.primary()).await else { continue };
        let (address, mut current) = (named.get_connection_info().addr(), primary.0.lock());
        if address != current.client.get_connection_info().addr() {
            tracing::info!(%address, "Redis has a new primary");
            *current = Connection::to(named).into();
        }
    }
}
