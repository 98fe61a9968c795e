//! What every store must do for tenants.

use agentic_html_model::*;
use agentic_html_store::*;
use futures_util::future::join_all;

use crate::samples::*;

fn credential(id: &str, expires_at: Option<Timestamp>) -> Credential {
    let grant = Grant::Key { role: KeyRole::Agent, may_sync_source: false };
    Credential { expires_at, ..Credential::new(id.into(), "CI".into(), Hash::random(), grant, in_seconds(0)) }
}

fn entry(command: &str) -> AuditEntry {
    AuditEntry { at: Timestamp::UNIX_EPOCH, actor: author(), command: command.into(), subject: None }
}

pub(crate) async fn credentials_expire_and_are_revoked_by_id(store: &dyn Store) {
    let (tenant, other) = (tenant(store, "a").await, tenant(store, "b").await);
    let all = [
        credential("k1", None),
        credential("k1", Some(in_seconds(600))),
        credential("k2", Some(in_seconds(-1))),
    ];
    store.administer(&tenant, all.iter().cloned().map(AccountWrite::Credential).collect()).await.unwrap();
    let admitted = async || {
        join_all(all.iter().map(async |key| store.credential(key.secret).await.unwrap().is_some())).await
    };
    assert_eq!(store.credential(all[0].secret).await.unwrap(), Some((tenant.clone(), all[0].clone())));
    let count = async |tenant| store.credentials(tenant, Credentials::Keys.into()).await.unwrap().len();
    assert_eq!((count(&tenant).await, count(&other).await), (2, 0));

    store.administer(&other, vec![AccountWrite::Revoke("k1".into())]).await.unwrap();
    assert_eq!(admitted().await, [true, true, false]);
    let secrets = all.each_ref().map(|key| key.secret);
    let working = store.still_working(&secrets).await.unwrap();
    assert_eq!((working.len(), working[&secrets[0]], working[&secrets[1]].is_some()), (2, None, true));
    store.administer(&tenant, vec![AccountWrite::Revoke("k1".into())]).await.unwrap();
    assert_eq!(admitted().await, [false; 3]);
    assert!(store.still_working(&secrets).await.unwrap().is_empty());
}

pub(crate) async fn a_viewer_works_while_its_link_and_the_links_source_do(store: &dyn Store) {
    let (key, source) = (SessionKey { tenant: tenant(store, "a").await, ..key("a") }, credential("k", None));
    let open = SessionRecord { review: Some(Review::default()), ..session(None) };
    store.create(&key, open, Commit::default()).await.unwrap();
    let link = UrlKind::Hosted(None).link(key.session, new_secret(), in_seconds(0));
    let link = Credential { source: Some(source.id.clone()), ..link };
    let (live, expired) = (viewer(in_seconds(600)), viewer(in_seconds(-1)));
    let admit = |viewer: &Viewer| AccountWrite::Admit(key.session, link.secret, viewer.clone());
    let administer = async |writes| store.administer(&key.tenant, writes).await;
    let find = async |viewer: &Viewer| {
        let by_secret = store.viewer(ViewerCredential::Secret(viewer.secret)).await.unwrap();
        assert_eq!(store.viewer(ViewerCredential::Grant(viewer.grant.clone())).await.unwrap(), by_secret);
        by_secret
    };

    administer([source.clone(), link.clone()].map(AccountWrite::Credential).into()).await.unwrap();
    administer(vec![admit(&live), admit(&expired)]).await.unwrap();
    let admission = Admission { key: key.clone(), viewer: live.clone(), credential: link.clone() };
    assert_eq!((find(&live).await, find(&expired).await), (Some(admission), None));
    let of_session = CredentialQuery { session: Some(key.session), ..Credentials::GuestLinks.into() };
    assert_eq!(store.credentials(&key.tenant, of_session).await.unwrap(), std::slice::from_ref(&link));

    // A secret in its grace is no source.
    administer(vec![AccountWrite::Supersede(source.clone())]).await.unwrap();
    assert_eq!(administer(vec![AccountWrite::Supersede(source)]).await, Err(StoreError::KeyChanged));
    assert_eq!(find(&live).await, None);
    assert_eq!(administer(vec![admit(&viewer(in_seconds(600)))]).await, Err(StoreError::Revoked));
    administer(vec![AccountWrite::Credential(credential("k", None))]).await.unwrap();
    assert!(find(&live).await.is_some());

    let (epoch, _) = store.claim(&key).await.unwrap().unwrap();
    store.commit(&key, epoch, writes([Write::RevokeViewers])).await.unwrap();
    assert_eq!((find(&live).await, store.credential(link.secret).await.unwrap()), (None, None));
}

pub(crate) async fn members_and_links_are_limited_to_those_that_work(store: &dyn Store) {
    let key = SessionKey { tenant: tenant(store, "a").await, ..key("a") };
    let open = SessionRecord { review: Some(Review::default()), ..session(None) };
    store.create(&key, open, Commit::default()).await.unwrap();
    let (member, link) = (Grant::Member { role: KeyRole::Agent }, Grant::ShareLink { session: key.session });
    let api_key = Grant::Key { role: KeyRole::Agent, may_sync_source: false };
    for (grant, quota) in [(member, "members"), (link, "share_links"), (api_key, "api_keys")] {
        let add = async |number: u32, expires_at| {
            let room = match grant {
                Grant::Member { .. } => AccountWrite::RoomForMember { most: 3 },
                Grant::Key { .. } => AccountWrite::RoomForKey { most: 3 },
                _ => AccountWrite::RoomForShareLink { most: 3 },
            };
            let new = Credential { grant, ..credential(&format!("{quota}-{number}"), expires_at) };
            store.administer(&key.tenant, vec![room, AccountWrite::Credential(new)]).await
        };
        add(0, Some(in_seconds(-1))).await.unwrap();
        add(1, None).await.unwrap();
        let raced = join_all((2..8).map(|number| add(number, None))).await;
        assert_eq!(raced.iter().filter(|outcome| **outcome == Err(StoreError::Quota(quota))).count(), 4);
        store.administer(&key.tenant, vec![AccountWrite::Revoke(format!("{quota}-1"))]).await.unwrap();
        assert_eq!((add(8, None).await, add(9, None).await), (Ok(()), Err(StoreError::Quota(quota))));
    }
}

pub(crate) async fn quotas_hold_against_racing_writers(store: &dyn Store) {
    let (first, epoch) = owned(store, "a").await;
    let (record, _) = store.tenant(&first.tenant).await.unwrap().unwrap();
    let quotas = Quotas { sessions: Some(3), bytes: Some(25_000), ..Quotas::default() };
    store
        .administer(&first.tenant, vec![AccountWrite::UpdateTenant(Tenant { quotas, ..record })])
        .await
        .unwrap();
    let usage = async || store.tenant(&first.tenant).await.unwrap().unwrap().1;

    let created =
        join_all((0..8).map(async |_| store.create(&key("a"), session(None), Commit::default()).await)).await;
    assert_eq!(created.iter().filter(|outcome| **outcome == Err(StoreError::Quota("sessions"))).count(), 6);
    let stored = join_all((0..8).map(async |byte| {
        store.commit(&first, epoch, writes([asset(store, &first, &[byte; 10_000]).await])).await
    }))
    .await;
    assert_eq!(stored.iter().filter(|outcome| **outcome == Err(StoreError::Quota("bytes"))).count(), 6);
    assert!(matches!(usage().await, Usage { sessions: 3, bytes: 20_000..=25_000 }));

    store.commit(&first, epoch, writes([Write::DeleteSession])).await.unwrap();
    assert!(matches!(usage().await, Usage { sessions: 2, bytes: ..5000 }));
}

pub(crate) async fn the_audit_log_commits_with_what_it_tells_of(store: &dyn Store) {
    let (key, stale) = owned(store, "a").await;
    let (epoch, _) = store.claim(&key).await.unwrap().unwrap();
    store.administer(&key.tenant, vec![AccountWrite::Audit(entry("first"))]).await.unwrap();
    store.commit(&key, stale, writes([Write::Audit(entry("fenced"))])).await.unwrap_err();
    let [second, third] = ["second", "third"].map(|command| Write::Audit(entry(command)));
    store.commit(&key, epoch, writes([second, Write::DeleteSession, third])).await.unwrap();
    assert_eq!(
        store.audit_log(&key.tenant, 0, 9).await.unwrap(),
        [(1, entry("first")), (2, entry("second")), (3, entry("third"))]
    );
    assert_eq!(store.audit_log(&key.tenant, 2, 9).await.unwrap().len(), 1);
    assert_eq!(store.audit_log(&tenant(store, "b").await, 0, 9).await.unwrap(), []);
}

pub(crate) async fn deleting_a_tenant_removes_all_of_it_and_no_other(store: &dyn Store) {
    let mut both = Vec::new();
    for name in ["a", "b"] {
        let ((key, epoch), secret) = (owned(store, name).await, credential("k", None));
        let commit = Commit {
            events: vec![event("made")],
            ..writes([first_version(b"<p>"), asset(store, &key, b"x").await, Write::Audit(entry("made"))])
        };
        store.commit(&key, epoch, commit).await.unwrap();
        store.administer(&key.tenant, vec![AccountWrite::Credential(secret.clone())]).await.unwrap();
        both.push((key, secret));
    }
    let gone = &both[0].0.tenant;
    store.administer(gone, vec![AccountWrite::DeleteTenant]).await.unwrap();
    assert_eq!(store.create(&key("a"), session(None), Commit::default()).await, Err(StoreError::NoTenant));
    assert_eq!(store.administer(gone, vec![AccountWrite::DeleteTenant]).await, Err(StoreError::NoTenant));
    let names: Vec<_> =
        store.tenants("", 9).await.unwrap().into_iter().map(|(_, tenant, _)| tenant.name).collect();
    assert_eq!(names, ["b", "local"]);

    // Even a new tenant of the same id would find nothing.
    tenant(store, "a").await;
    for ((key, secret), remains) in both.iter().zip([false, true]) {
        let found = [
            store.tenant_of(key.session).await.unwrap().is_some(),
            store.content(key, VersionNo(1)).await.unwrap().is_some(),
            store.blob(key, Hash::of(b"x")).await.unwrap().is_some(),
            store.credential(secret.secret).await.unwrap().is_some(),
            !store.audit_log(&key.tenant, 0, 9).await.unwrap().is_empty(),
            !store.events(&key.tenant, everything()).await.unwrap().events.is_empty(),
        ];
        assert_eq!(found, [remains; 6]);
    }
}
