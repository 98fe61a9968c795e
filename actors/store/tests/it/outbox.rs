//! What waits to be sent: it commits with its event, one node has it at a time, and it is bounded.

use agentic_html_backends::Postgres;
use agentic_html_model::*;
use agentic_html_store::*;
use deadpool_postgres::tokio_postgres::{self, NoTls};
use futures_util::future::join_all;

use crate::samples::*;

const HOOK: &str = "hook-a";

async fn change(store: &dyn Store, tenant: &TenantId, write: OutboxWrite) -> Result<()> {
    store.administer(tenant, vec![AccountWrite::Outbox(write.into())]).await
}

fn adding(id: &str) -> OutboxWrite {
    let webhook = Webhook {
        id: id.into(),
        url: "https://hooks.invalid".into(),
        format: WebhookFormat::Standard,
        events: vec!["a_b".into()],
        secret: new_secret(),
        old_secret: None,
        created_at: in_seconds(0),
        unknown: Unknown::default(),
    };
    OutboxWrite::AddWebhook { webhook, most: 3 }
}

async fn add_webhook(store: &dyn Store, tenant: &TenantId) {
    change(store, tenant, adding(HOOK)).await.unwrap();
}

fn announced(key: &SessionKey, kind: &str, age_s: i64) -> Commit {
    let announcement = Announcement {
        session: Some(key.session),
        session_name: Some("A page".into()),
        ..Announcement::new(Event { at: in_seconds(-age_s), ..event(kind) })
    };
    Commit { events: vec![event(kind)], ..writes([Write::Tell(Telling::Webhooks(announcement).into())]) }
}

async fn statuses(store: &dyn Store, tenant: &TenantId) -> Vec<DeliveryStatus> {
    let all =
        store.deliveries(tenant, HOOK, DeliveryQuery { limit: 100, ..Default::default() }).await.unwrap();
    all.into_iter().map(|delivery| delivery.status).collect()
}

pub(crate) async fn a_delivery_commits_with_its_event_and_has_one_claim_at_a_time(store: &dyn Store) {
    let ((key, epoch), (other, other_epoch)) = (owned(store, "a").await, owned(store, "b").await);
    let tenant = &key.tenant;
    add_webhook(store, tenant).await;
    assert_eq!(store.commit(&key, Epoch::CREATED, announced(&key, "a_b", 9)).await, Err(StoreError::Fenced));
    store.commit(&other, other_epoch, announced(&other, "a_b", 9)).await.unwrap();
    for kind in ["a", "aab"] {
        store.commit(&key, epoch, announced(&key, kind, 9)).await.unwrap();
    }
    assert_eq!(store.due_webhooks(9).await.unwrap(), []);
    store.commit(&key, epoch, announced(&key, "a_b", 9)).await.unwrap();
    assert_eq!(store.due_webhooks(9).await.unwrap(), [(tenant.clone(), HOOK.to_owned())]);

    let (lapsed, held) = (in_seconds(-5), in_seconds(600));
    let (_, delivery) = store.claim_delivery(tenant, HOOK, lapsed).await.unwrap().unwrap();
    let claims = join_all((0..4).map(|_| store.claim_delivery(tenant, HOOK, held))).await;
    assert_eq!(claims.into_iter().filter_map(Result::unwrap).count(), 1);
    assert_eq!(store.due_webhooks(9).await.unwrap(), []);
    let delivered = Delivery { status: DeliveryStatus::Delivered, due_at: None, ..delivery };
    for (claim, status) in [(lapsed, DeliveryStatus::Pending), (held, DeliveryStatus::Delivered)] {
        store.settle_delivery(tenant, HOOK, claim, &delivered).await.unwrap();
        assert_eq!(statuses(store, tenant).await, [status]);
    }

    let id = delivered.announcement.id;
    let counts =
        (store.replayable(tenant, HOOK, None).await, store.replayable(tenant, HOOK, Some(&id)).await);
    assert_eq!(counts, (Ok(0), Ok(1)));
    change(store, tenant, OutboxWrite::Replay { webhook: HOOK.into(), delivery: Some(id) }).await.unwrap();
    assert_eq!(statuses(store, tenant).await, [DeliveryStatus::Pending]);
    store.disable_webhook(tenant, HOOK).await.unwrap();
    store.commit(&key, epoch, announced(&key, "a_b", 0)).await.unwrap();
    assert_eq!(statuses(store, tenant).await, [DeliveryStatus::Failed]);

    store.commit(&key, epoch, writes([Write::DeleteSession])).await.unwrap();
    assert_eq!(statuses(store, tenant).await, []);
    change(store, tenant, OutboxWrite::RemoveWebhook(HOOK.into())).await.unwrap();
    assert_eq!(bytes(store, tenant).await, 0);
}

pub(crate) async fn a_webhook_keeps_only_its_latest_deliveries(store: &dyn Store) {
    use DeliveryStatus::{Failed, Pending};

    let (key, epoch) = owned(store, "a").await;
    add_webhook(store, &key.tenant).await;
    for age_s in 1..=6 {
        store.commit(&key, epoch, announced(&key, "a_b", age_s * 100)).await.unwrap();
    }
    store.trim_deliveries(in_seconds(-1000), 2).await.unwrap();
    assert_eq!(statuses(store, &key.tenant).await, [Pending, Pending, Failed, Failed]);
    store.trim_deliveries(in_seconds(0), 2).await.unwrap();
    assert_eq!(statuses(store, &key.tenant).await, [Pending, Pending]);

    let raced = join_all(["b", "c", "d", "e", "f"].map(|id| change(store, &key.tenant, adding(id)))).await;
    assert_eq!(raced.iter().filter(|outcome| **outcome == Err(StoreError::Quota("webhooks"))).count(), 3);
    assert_eq!(store.webhooks(&key.tenant).await.unwrap().len(), 3);
}

pub(crate) async fn a_guest_is_told_of_one_review_once_confirmed_and_while_admitted(store: &dyn Store) {
    let ((key, epoch), (other, other_epoch)) = (owned(store, "a").await, owned(store, "a").await);
    let open = SessionRecord { review: Some(Review::default()), ..session(None) };
    store.commit(&key, epoch, writes([Write::Session(open.into())])).await.unwrap();
    let (tenant, session, viewer) = (&key.tenant, key.session, viewer(in_seconds(600)));
    let link = Credential::link("Grace".into(), "token", Grant::ShareLink { session }, in_seconds(0));
    let admit =
        [AccountWrite::Credential(link.clone()), AccountWrite::Admit(session, link.secret, viewer.clone())];
    store.administer(tenant, admit.into()).await.unwrap();
    let guest = GuestSubscriber { address: "g@example.com".into(), session, viewer: viewer.secret };
    let guest = Subscriber::guest(&link.id, "Grace Hopper", guest);
    let invite = async |most| {
        let invitation =
            Invitation { address: Hash::of(b"g"), link: link.secret, since: in_seconds(-60), most };
        change(store, tenant, OutboxWrite::Invite(guest.clone(), invitation)).await
    };
    invite([1; 3]).await.unwrap();
    for most in [[1, 9, 9], [9, 1, 9], [9, 9, 1]] {
        assert_eq!(invite(most).await, Err(StoreError::Quota(Invitation::QUOTA)));
    }

    let tell = async |key: &SessionKey, epoch| {
        let (id, said) = (Hash::random(), Excerpt::new("Ada", "@grace"));
        let notice = Notice { kind: NoticeKind::Reply, session, session_name: "A".into(), said, note: None };
        let mentioned = Addressees::Mentioned { handles: vec!["grace".into()], by: "ada".into() };
        let tellings = [Addressees::Persons(vec![link.id.clone()]), mentioned]
            .map(|to| Write::Tell(Telling::People { id, notice: notice.clone(), to }.into()));
        store.commit(key, epoch, writes(tellings)).await.unwrap();
    };
    let due = async || store.due_subscribers(in_seconds(60), 9).await.unwrap().len();
    tell(&key, epoch).await;
    assert_eq!(store.set_subscription(guest.id(), true).await, Ok(true));
    tell(&other, other_epoch).await;
    assert_eq!(due().await, 0);

    tell(&key, epoch).await;
    tell(&key, epoch).await;
    assert_eq!((due().await, store.due_subscribers(in_seconds(-60), 9).await.unwrap().len()), (1, 0));
    let claim = in_seconds(600);
    let batch = store.claim_batch(tenant, guest.id(), claim, 1).await.unwrap().unwrap();
    assert_eq!((batch.notices.len(), batch.total), (1, 2));
    tell(&key, epoch).await;
    assert!(store.claim_batch(tenant, guest.id(), in_seconds(700), 9).await.unwrap().is_none());
    store.settle_batch(tenant, guest.id(), claim, None).await.unwrap();
    assert_eq!(due().await, 1, "what came meanwhile is kept");

    let left = Subscriber::member("member-a", "a@example.com", "Ada");
    change(store, tenant, OutboxWrite::Enrol(left)).await.unwrap();
    store.trim_notices(in_seconds(60)).await.unwrap();
    assert_eq!((due().await, store.subscriber(tenant, "member-a", None).await), (0, Ok(None)));
    tell(&key, epoch).await;
    store.administer(tenant, vec![AccountWrite::Revoke(link.id.clone())]).await.unwrap();
    assert_eq!((due().await, store.set_subscription(guest.id(), true).await), (0, Ok(false)));
}

/// A write that needed more than the operator leaves it would fail, once it had waited for too long.
#[tokio::test]
async fn sending_waits_for_none_of_the_tenants_commits() {
    let server = Postgres::start(None);
    let url = server.create_database("outbox");
    let store = &SqlStore::connect_postgres(&url).await.unwrap();
    let (operator, connection) = tokio_postgres::connect(&url, NoTls).await.unwrap();
    tokio::spawn(connection);
    let (key, epoch) = owned(store, "a").await;
    let (tenant, until) = (&key.tenant, in_seconds(600));
    let ada = Subscriber::member("member-a", "a@example.com", "Ada");
    change(store, tenant, OutboxWrite::Enrol(ada.clone())).await.unwrap();
    add_webhook(store, tenant).await;
    for age_s in [9, 8] {
        store.commit(&key, epoch, announced(&key, "a_b", age_s)).await.unwrap();
    }

    // As a commit that is under way, with another node's claim of the first delivery.
    let busy = "BEGIN; SELECT share_tenant('a'); SELECT FROM deliveries ORDER BY due_at LIMIT 1 FOR UPDATE";
    operator.batch_execute(busy).await.unwrap();
    let (_, delivery) = store.claim_delivery(tenant, HOOK, until).await.unwrap().unwrap();
    let delivered = Delivery { status: DeliveryStatus::Delivered, due_at: None, ..delivery };
    store.settle_delivery(tenant, HOOK, until, &delivered).await.unwrap();
    assert_eq!(statuses(store, tenant).await, [DeliveryStatus::Delivered, DeliveryStatus::Pending]);
    assert!(store.claim_batch(tenant, ada.id(), until, 9).await.unwrap().is_some());
    store.settle_batch(tenant, ada.id(), until, None).await.unwrap();
    assert_eq!(store.set_subscription(ada.id(), false).await, Ok(true));

    operator.batch_execute("COMMIT; BEGIN; SELECT lock_tenant('a')").await.unwrap();
    assert_eq!(store.set_subscription(ada.id(), false).await, Ok(true), "no change is no write");
}
