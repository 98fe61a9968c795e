//! A lease names its node, and counts only while that node's own key lives. So a node renews one key
//! however many sessions it owns, and hands them all over by deleting it.

use std::{
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use async_trait::async_trait;
use futures_util::StreamExt;
use redis::{FromRedisValue, Script, ScriptInvocation, pipe};
use tokio::{sync::mpsc, time::timeout};

use super::{
    Broadcast, Holder, InProcess, Leases, Meters, News, Peer,
    primary::Primary,
    scripts::{ACQUIRE, HOLDER, LEASE_STREAM, RELEASE, TAKE},
};
use crate::{Result, SessionKey, StoreError, TenantId, new_secret};

/// How long a dead node's sessions go unserved.
const NODE_LIFE: Duration = Duration::from_secs(6);
const HEARTBEAT: Duration = Duration::from_secs(1);
/// Each heartbeat echoes in the node's subscription. One that is silent for this long is dead, or on an
/// old primary.
const LONGEST_SILENCE: Duration = Duration::from_secs(3);
/// Only so that the leases of dead nodes do not pile up. Losing a live one costs one handover.
const LEASE_LIFE: Duration = Duration::from_hours(24);
const UNSENT_NEWS: usize = 16_384;
/// The hash tag keeps the keys of a script on one server.
const PREFIX: &str = "{agentic-html}";
const CHANNEL: &str = "agentic-html:news";

pub struct Redis {
    primary: Arc<Primary>,
    /// New at each start, so a restarted node inherits no lease.
    node_key: String,
    echo_channel: String,
    url: String,
    has_left: AtomicBool,
    /// It answered the last heartbeat.
    is_well: AtomicBool,
    unsent: mpsc::Sender<News>,
    own_meters: InProcess,
}

impl Redis {
    /// Joins as the node that its peers reach at `own_url`. With `sentinels`, the host in `redis_url` is
    /// the name that they know the primary by.
    pub async fn join(redis_url: &str, sentinels: &[String], own_url: String) -> Result<Arc<Self>> {
        let (node, (unsent, to_send)) = (new_secret(), mpsc::channel(UNSENT_NEWS));
        let this = Arc::new(Self {
            primary: Primary::find(redis_url, sentinels).await?,
            node_key: format!("{PREFIX}:node:{node}"),
            echo_channel: format!("{CHANNEL}:{node}"),
            url: own_url,
            has_left: AtomicBool::new(false),
            is_well: AtomicBool::new(true),
            unsent,
            own_meters: InProcess::default(),
        });
        this.heartbeat().await?;
        tokio::spawn(keep_alive(Arc::downgrade(&this)));
        tokio::spawn(send_news(Arc::downgrade(&this), to_send));
        Ok(this)
    }

    /// Keeps this node's leases alive. It fails if Redis does not answer.
    async fn heartbeat(&self) -> Result<()> {
        self.check_joined()?;
        let mut commands = pipe();
        commands.pset_ex(&self.node_key, &self.url, millis(NODE_LIFE)).publish(&self.echo_channel, "");
        let beat = self.primary.run(&commands).await;
        match (&beat, self.is_well.swap(beat.is_ok(), Ordering::Relaxed)) {
            (Err(error), true) => {
                tracing::warn!(%error, "Redis does not answer, so this node goes on without leases");
            }
            (Ok(()), false) => tracing::info!("Redis answers again"),
            _ => {}
        }
        beat
    }

    /// Hands over every lease, and takes no more.
    pub async fn leave(&self) -> Result<()> {
        self.has_left.store(true, Ordering::Relaxed);
        self.primary.run(pipe().del(&self.node_key)).await
    }

    fn check_joined(&self) -> Result<()> {
        let has_left = self.has_left.load(Ordering::Relaxed);
        if has_left { Err(StoreError::Coordination("this node has left the cluster".into())) } else { Ok(()) }
    }

    /// No call should wait for a Redis that is known to be silent, or believe one that takes no writes.
    async fn invoke<T: FromRedisValue>(&self, script: &ScriptInvocation<'_>) -> Result<T> {
        if !self.are_reachable() {
            return Err(StoreError::Coordination("it does not answer".into()));
        }
        self.primary.invoke(script).await
    }

    fn on_lease(&self, script: &'static Script, key: &SessionKey) -> ScriptInvocation<'static> {
        let mut invocation = script.key(tenant_key(&key.tenant, &format!("lease:{}", key.session)));
        invocation.key(&self.node_key);
        invocation
    }
}

fn tenant_key(tenant: &TenantId, name: &str) -> String {
    format!("{PREFIX}:tenant:{}:{name}", tenant.as_str())
}

fn millis(duration: Duration) -> u64 {
    duration.as_millis().try_into().unwrap_or(u64::MAX)
}

async fn keep_alive(redis: Weak<Redis>) {
    loop {
        tokio::time::sleep(HEARTBEAT).await;
        let Some(redis) = redis.upgrade().filter(|redis| redis.check_joined().is_ok()) else { return };
        drop(redis.heartbeat().await);
    }
}

async fn send_news(redis: Weak<Redis>, mut to_send: mpsc::Receiver<News>) {
    let mut news = Vec::new();
    while to_send.recv_many(&mut news, UNSENT_NEWS).await > 0
        && let Some(redis) = redis.upgrade()
    {
        let message = serde_json::json!([redis.node_key, news]).to_string();
        news.clear();
        // Waiters look for themselves when they hear nothing, and presence is told again.
        drop(redis.primary.run(pipe().publish(CHANNEL, message)).await);
    }
}

#[async_trait]
impl Leases for Redis {
    fn are_shared(&self) -> bool {
        true
    }

    fn are_reachable(&self) -> bool {
        self.is_well.load(Ordering::Relaxed)
    }

    async fn holder(&self, key: &SessionKey) -> Result<Holder> {
        Ok(match self.invoke::<Option<(String, String)>>(&self.on_lease(&HOLDER, key)).await? {
            None => Holder::Nobody,
            Some((node, _)) if node == self.node_key => Holder::ThisNode,
            Some((_, url)) => Holder::Peer(Peer { url }),
        })
    }

    async fn acquire(&self, key: &SessionKey) -> Result<Option<Peer>> {
        self.check_joined()?;
        let mut acquire = self.on_lease(&ACQUIRE, key);
        acquire.arg(millis(LEASE_LIFE)).arg(&self.url).arg(millis(NODE_LIFE));
        // Without Redis the nodes take a session from each other, which the epoch makes safe.
        let holder: Option<String> = self.invoke(&acquire).await.unwrap_or_default();
        Ok(holder.map(|url| Peer { url }))
    }

    async fn release(&self, key: &SessionKey) -> Result<()> {
        self.invoke(&self.on_lease(&RELEASE, key)).await
    }
}

#[async_trait]
impl Broadcast for Redis {
    fn announce(&self, news: News) {
        drop(self.unsent.try_send(news));
    }

    async fn listen(&self, hear: &(dyn for<'node> Fn(&'node str, News) + Send + Sync)) {
        loop {
            if let Some(mut messages) = self.primary.subscribe(&[CHANNEL, &self.echo_channel]).await {
                while let Ok(Some(message)) = timeout(LONGEST_SILENCE, messages.next()).await {
                    let heard = serde_json::from_slice::<(String, Vec<News>)>(message.get_payload_bytes());
                    if let Some((node, news)) = heard.ok().filter(|(node, _)| *node != self.node_key) {
                        news.into_iter().for_each(|news| hear(&node, news));
                    }
                }
            }
            tokio::time::sleep(HEARTBEAT).await;
        }
    }
}

/// Each use is also counted in this node's memory, so that while Redis is away the node can keep to
/// the limits alone, from where its own count stands.
#[async_trait]
impl Meters for Redis {
    async fn take(
        &self,
        tenant: &TenantId,
        meter: &'static str,
        limit: u64,
        window: Duration,
    ) -> Result<Option<Duration>> {
        let alone = self.own_meters.take(tenant, meter, limit, window).await;
        let mut take = TAKE.key(tenant_key(tenant, meter));
        take.arg(limit).arg(millis(window));
        self.invoke::<Option<u64>>(&take).await.map_or(alone, |wait| Ok(wait.map(Duration::from_millis)))
    }

    async fn lease_stream(
        &self,
        tenant: &TenantId,
        stream: &str,
        limit: u64,
        life: Duration,
    ) -> Result<bool> {
        let mut lease = LEASE_STREAM.key(tenant_key(tenant, "streams"));
        lease.arg(stream).arg(limit).arg(millis(life));
        match self.invoke(&lease).await {
            Ok(true) => self.own_meters.lease_stream(tenant, stream, u64::MAX, life).await,
            Ok(false) => Ok(false),
            Err(_) => self.own_meters.lease_stream(tenant, stream, limit, life).await,
        }
    }

    async fn release_stream(&self, tenant: &TenantId, stream: &str) -> Result<()> {
        self.own_meters.release_stream(tenant, stream).await?;
        // If Redis does not hear of it, the lease lapses there by itself.
        drop(self.primary.run(pipe().zrem(tenant_key(tenant, "streams"), stream)).await);
        Ok(())
    }
}
