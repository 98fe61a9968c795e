//! Nodes find Redis again, wherever a failover has put it.

use std::{sync::Arc, time::Duration};

use agentic_html_backends::{self as backends, Link, Sentinel};
use agentic_html_store::*;
use tokio::{
    sync::mpsc,
    time::{sleep, timeout},
};

use crate::samples::key;

struct Pair {
    one: Arc<Redis>,
    two: Arc<Redis>,
    heard_by_two: mpsc::UnboundedReceiver<News>,
}

impl Pair {
    async fn join(url: &str, sentinels: &[String]) -> Self {
        let join = async |name: &str| Redis::join(url, sentinels, name.into()).await.unwrap();
        let (one, two) = (join("one").await, join("two").await);
        let (listener, (hear, heard_by_two)) = (two.clone(), mpsc::unbounded_channel());
        tokio::spawn(async move { listener.listen(&|_, news| drop(hear.send(news))).await });
        Self { one, two, heard_by_two }
    }

    /// Waits until both share leases and news through `server`. Each `round` has a session of its own.
    async fn meet_at(&mut self, server: &backends::Redis, round: &str) {
        let session = key(round);
        let witness = Redis::join(&server.url(), &[], String::new()).await.unwrap();
        let (news, held) = (News::Logged(session.clone()), Ok(Holder::Peer(Peer { url: "one".into() })));
        let meet = async {
            while self.two.holder(&session).await != held || witness.holder(&session).await != held {
                self.one.acquire(&session).await.unwrap();
                sleep(Duration::from_millis(50)).await;
            }
            while self.heard_by_two.try_recv().as_ref() != Ok(&news) {
                self.one.announce(news.clone());
                sleep(Duration::from_millis(50)).await;
            }
        };
        timeout(Duration::from_mins(1), meet).await.unwrap_or_else(|_| panic!("they never met: {round}"));
    }
}

/// As with a managed Redis, whose name moves while the old primary keeps its connections.
#[tokio::test]
async fn nodes_leave_a_demoted_primary_and_a_subscription_that_hears_nothing() {
    let ([old, new, lost], name) = ([(); 3].map(|()| backends::Redis::start(None)), Link::open());
    name.lead_to(old.port);
    let mut nodes = Pair::join(&format!("redis://127.0.0.1:{}", name.port), &[]).await;
    nodes.meet_at(&old, "before").await;

    name.lead_to(new.port);
    // It does not follow the new primary, so none of the news reaches its subscribers.
    old.replicate(&lost);
    nodes.meet_at(&new, "after").await;
}

#[tokio::test]
async fn nodes_follow_most_sentinels_and_go_on_without_any() {
    let [old, new] = [(); 2].map(|()| backends::Redis::start(None));
    new.replicate(&old);
    let [first, mut second, mut stale] = [(); 3].map(|()| Sentinel::watch(&old));
    let urls = [first.url(), second.url(), stale.url()];
    let unknown = Redis::join("redis://another", &urls, String::new()).await.err().unwrap();
    assert!(unknown.to_string().contains("`another` is unknown"), "{unknown}");
    let mut nodes = Pair::join(Sentinel::PRIMARY_URL, &urls).await;
    nodes.meet_at(&old, "before").await;

    // Two have moved on, and the third names a primary that still takes writes.
    let other = backends::Redis::start(None);
    stale.restart(&other);
    first.force_failover();
    first.wait_until_it_names(&new);
    second.restart(&new);
    nodes.meet_at(&new, "after").await;

    drop((stale, first, second));
    // Until the nodes have asked twice, and found none.
    sleep(Duration::from_millis(2500)).await;
    nodes.meet_at(&new, "alone").await;
}
