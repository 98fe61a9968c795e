//! Three nodes with all their backends, and the faults that can hit them.

use std::{
    mem,
    thread::{self, sleep},
    time::Duration,
};

use agentic_html_backends::{Link, Redis, SeaweedFs, Sentinel};
use rustix::process::Signal;

use super::{load::Load, receiver::Receiver};
use crate::{
    hosted::{Backends, Client, Node},
    support::{eventually, signal},
};

const LONGER_THAN_A_LEASE: Duration = Duration::from_secs(7);
/// It reaches Redis by an address that moves, as with a managed service. The others ask Sentinel.
const BY_ADDRESS: usize = 0;

#[derive(Clone, Copy)]
pub(super) enum Fault {
    Kill,
    Terminate,
    Pause,
    FlushRedis,
    /// Both servers, until the clients have been served without them.
    LoseRedis,
    /// The primary crashes, and Sentinel promotes its replica.
    FailRedisOver,
    /// The primary becomes a replica, with its clients still connected.
    DemoteRedis,
    RestartPostgres,
    CutFromRedis,
    CutFromPostgres,
    CutFromPeers,
}

pub(super) const FAULTS: [Fault; 11] = {
    use Fault::*;
    [
        Kill,
        Terminate,
        Pause,
        FlushRedis,
        LoseRedis,
        FailRedisOver,
        DemoteRedis,
        RestartPostgres,
        CutFromRedis,
        CutFromPostgres,
        CutFromPeers,
    ]
};

/// A node whose links are the test's. Only its clients reach it directly.
struct WiredNode {
    node: Node,
    to_postgres: Link,
    from_peers: Link,
}

struct Services {
    /// Its Redis is the primary.
    backends: Backends,
    replica: Redis,
    sentinel: Sentinel,
    redis_address: Link,
    bucket: SeaweedFs,
}

pub(super) struct Cluster {
    nodes: [WiredNode; 3],
    services: Services,
    pub(super) receiver: Receiver,
}

impl Services {
    fn start() -> Self {
        let bucket = thread::spawn(SeaweedFs::start);
        let (backends, replica, redis_address) = (Backends::start(), Redis::start(None), Link::open());
        replica.replicate(&backends.redis);
        redis_address.lead_to(backends.redis.port);
        let sentinel = Sentinel::watch(&backends.redis);
        Self { backends, replica, sentinel, redis_address, bucket: bucket.join().unwrap() }
    }

    fn node(&self, number: usize) -> WiredNode {
        let [to_postgres, from_peers] = [(); 2].map(|()| Link::open());
        to_postgres.lead_to(self.backends.postgres.port);
        let mut settings = vec![
            (
                "AGENTIC_HTML_DATABASE_URL",
                format!("postgres://postgres@127.0.0.1:{}/shared", to_postgres.port),
            ),
            ("AGENTIC_HTML_ADVERTISE_URL", format!("http://127.0.0.1:{}", from_peers.port)),
            ("AGENTIC_HTML_BUCKET", "s3://bucket/faults".into()),
            ("AGENTIC_HTML_WEBHOOK_ALLOW", "127.0.0.1".into()),
            ("AGENTIC_HTML_WEBHOOK_TIMEOUT_S", "1".into()),
            ("AGENTIC_HTML_WEBHOOK_RETRY_S", ["1"; 300].join(",")),
        ];
        if number == BY_ADDRESS {
            settings
                .push(("AGENTIC_HTML_REDIS_URL", format!("redis://127.0.0.1:{}", self.redis_address.port)));
        } else {
            settings.push(("AGENTIC_HTML_REDIS_URL", Sentinel::PRIMARY_URL.into()));
            settings.push(("AGENTIC_HTML_REDIS_SENTINELS", self.sentinel.url()));
        }
        let credentials = self.bucket.variables();
        settings.extend(credentials.iter().map(|(name, value)| (name.as_str(), value.clone())));
        let node = self.backends.node_with(settings);
        from_peers.lead_to(node.port.try_into().unwrap());
        WiredNode { node, to_postgres, from_peers }
    }

    /// Makes the replica the primary, if Sentinel has not, and the primary its replica.
    fn swap_redis(&mut self) {
        self.sentinel.stop();
        mem::swap(&mut self.backends.redis, &mut self.replica);
        self.backends.redis.promote();
        self.redis_address.lead_to(self.backends.redis.port);
        self.replica.replicate(&self.backends.redis);
        self.sentinel.restart(&self.backends.redis);
    }
}

impl Cluster {
    pub(super) fn start() -> Self {
        let services = Services::start();
        Self { nodes: [0, 1, 2].map(|number| services.node(number)), services, receiver: Receiver::start() }
    }

    pub(super) fn operator(&self) -> Client {
        self.nodes[0].node.operator()
    }

    pub(super) fn ports(&self) -> [u64; 3] {
        self.nodes.each_ref().map(|wired| wired.node.port)
    }

    /// The bucket and the webhook's receiver take connections, and answer nothing.
    pub(super) fn stall(&self) {
        self.services.bucket.stall();
        self.receiver.record().is_stalled = true;
    }

    pub(super) fn resume(&self) {
        self.services.bucket.resume();
        self.receiver.record().is_stalled = false;
    }

    /// A fault of one node hits `victim`. A cut from PostgreSQL or from the peers lasts for `spell`.
    pub(super) fn suffer(&mut self, fault: Fault, victim: usize, spell: Duration, load: &Load) {
        let (wired, services) = (&mut self.nodes[victim], &mut self.services);
        let pid = wired.node.process.id().into();
        let cut = |link: &Link, time| {
            link.cut();
            sleep(time);
            link.mend();
        };
        match fault {
            Fault::Kill | Fault::Terminate => {
                signal(pid, if matches!(fault, Fault::Kill) { Signal::KILL } else { Signal::TERM });
                // A node does not start while its bucket is away.
                services.bucket.resume();
                wired.node.process.wait().unwrap();
                *wired = services.node(victim);
            }
            Fault::Pause => {
                signal(pid, Signal::STOP);
                sleep(LONGER_THAN_A_LEASE);
                signal(pid, Signal::CONT);
            }
            Fault::FlushRedis => services.backends.redis.flush(),
            Fault::LoseRedis => {
                services.sentinel.stop();
                services.backends.redis.crash();
                services.replica.crash();
                let before = load.history().writes.len();
                eventually("writes go on without Redis", || load.history().writes.len() >= before + 10);
                services.backends.redis.resume();
                services.replica.resume();
                services.replica.replicate(&services.backends.redis);
                services.sentinel.restart(&services.backends.redis);
            }
            Fault::FailRedisOver => {
                services.sentinel.wait_for_replica();
                services.sentinel.expect_a_crash();
                services.backends.redis.crash();
                services.sentinel.wait_until_it_names(&services.replica);
                services.backends.redis.resume();
                services.swap_redis();
            }
            Fault::DemoteRedis => services.swap_redis(),
            Fault::RestartPostgres => {
                services.backends.postgres.crash();
                services.backends.postgres.resume();
            }
            Fault::CutFromRedis => cut(&services.redis_address, LONGER_THAN_A_LEASE),
            Fault::CutFromPostgres => cut(&wired.to_postgres, spell),
            Fault::CutFromPeers => cut(&wired.from_peers, spell),
        }
    }
}
