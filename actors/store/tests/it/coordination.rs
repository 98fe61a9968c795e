use std::time::Duration;

use agentic_html_backends as backends;
use agentic_html_model::*;
use agentic_html_store::*;
use tokio::sync::mpsc;

use crate::samples::key;

const HOUR: Duration = Duration::from_secs(3600);

fn peer(url: &str) -> Result<Option<Peer>> {
    Ok(Some(Peer { url: url.into() }))
}

#[tokio::test]
async fn a_lease_has_one_holder_until_it_is_released_or_its_node_goes() {
    let mut server = backends::Redis::start(None);
    let url = server.url();
    let join = async |name: &str| Redis::join(&url, &[], name.into()).await.unwrap();
    let (one, two, three, session) = (join("one").await, join("two").await, join("three").await, key("a"));
    assert_eq!([one.acquire(&session).await, one.acquire(&session).await], [Ok(None), Ok(None)]);
    two.release(&session).await.unwrap();
    assert_eq!(
        [one.holder(&session).await, two.holder(&session).await],
        [Ok(Holder::ThisNode), Ok(Holder::Peer(Peer { url: "one".into() }))]
    );
    assert_eq!(two.acquire(&session).await, peer("one"));
    assert_eq!(two.acquire(&SessionKey { tenant: TenantId::new("b"), ..session.clone() }).await, Ok(None));

    one.release(&session).await.unwrap();
    assert_eq!(one.holder(&session).await, Ok(Holder::Nobody));
    assert_eq!([two.acquire(&session).await, one.acquire(&session).await], [Ok(None), peer("two")]);
    two.leave().await.unwrap();
    assert!(two.acquire(&session).await.is_err());
    assert_eq!(three.acquire(&session).await, Ok(None));

    // It dies without a word.
    drop(three);
    while one.acquire(&session).await == peer("three") {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    server.crash();
    assert!(matches!(one.holder(&session).await, Err(StoreError::Coordination(_))));
    assert_eq!(one.acquire(&session).await, Ok(None), "it did not go on without a lease");
}

#[tokio::test]
async fn wakeups_reach_other_nodes_even_after_a_restart() {
    let mut server = backends::Redis::start(None);
    let one = Redis::join(&server.url(), &[], "one".into()).await.unwrap();
    let two = Redis::join(&server.url(), &[], "two".into()).await.unwrap();
    let (heard, mut hearing) = mpsc::unbounded_channel();
    tokio::spawn(async move { two.listen(&|_, news| heard.send(news).unwrap()).await });
    for _ in 0..2 {
        let news = News::Logged(key("a"));
        while tokio::time::timeout(Duration::from_millis(50), hearing.recv()).await != Ok(Some(news.clone()))
        {
            one.announce(news.clone());
        }
        server.crash();
        server.resume();
    }
}

async fn meters_count_for_each_tenant(one: &dyn Meters, two: &dyn Meters) {
    let (tenant, other) = (TenantId::new("a"), TenantId::new("b"));
    let take =
        async |node: &dyn Meters, tenant, meter, window| node.take(tenant, meter, 2, window).await.unwrap();
    assert_eq!([take(one, &tenant, "calls", HOUR).await, take(two, &tenant, "calls", HOUR).await], [None; 2]);
    assert!(take(one, &tenant, "calls", HOUR).await.is_some_and(|wait| wait > HOUR / 2 && wait <= HOUR));
    assert_eq!(
        [take(one, &other, "calls", HOUR).await, take(one, &tenant, "renders", HOUR).await],
        [None; 2]
    );
    for _ in 0..3 {
        assert_eq!(take(one, &tenant, "brief", Duration::from_millis(1)).await, None);
        tokio::time::sleep(Duration::from_millis(5)).await;
    }

    let lease =
        async |node: &dyn Meters, stream, life| node.lease_stream(&tenant, stream, 1, life).await.unwrap();
    assert_eq!(
        [lease(one, "x", HOUR).await, lease(two, "y", HOUR).await, lease(one, "x", HOUR).await],
        [true, false, true]
    );
    one.release_stream(&tenant, "x").await.unwrap();
    assert!(lease(two, "y", Duration::from_millis(1)).await);
    tokio::time::sleep(Duration::from_millis(5)).await;
    assert!(lease(one, "z", HOUR).await, "a dead node's stream went on counting");
}

#[tokio::test]
async fn meters_count_alike_in_one_process_and_across_nodes() {
    let alone = InProcess::default();
    meters_count_for_each_tenant(&alone, &alone).await;
    let server = backends::Redis::start(None);
    let join = async || Redis::join(&server.url(), &[], String::new()).await.unwrap();
    meters_count_for_each_tenant(&*join().await, &*join().await).await;
}

#[tokio::test]
async fn without_redis_a_node_keeps_to_the_limits_alone_and_forgets_no_use_of_its_own() {
    let mut server = backends::Redis::start(None);
    let node = Redis::join(&server.url(), &[], String::new()).await.unwrap();
    let tenant = TenantId::new("early");
    let take = async || node.take(&tenant, "calls", 2, HOUR).await.unwrap().is_none();
    let lease = async |stream| node.lease_stream(&tenant, stream, 2, HOUR).await.unwrap();
    assert!(take().await && lease("x").await);

    server.crash();
    assert_eq!([take().await, take().await], [true, false]);
    assert_eq!([lease("y").await, lease("z").await], [true, false]);
    meters_count_for_each_tenant(&*node, &*node).await;
}
