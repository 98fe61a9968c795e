//! What commits and changes to an account add to the outbox.

use crate::{
    Addressees, Announcement, Hash, Invitation, Notice, OutboxWrite, SessionKey, StoreError, Subscriber,
    Telling, TenantId, Timestamp,
    sql::statement::{Statement, in_session, sql},
};

/// The condition that a list from [`spaced`] holds another. `LIKE` would take an underscore for any letter.
macro_rules! holds {
    ($list:literal, $word:literal) => {
        concat!("replace(", $list, ", ", $word, ", '') <> ", $list)
    };
}

fn spaced(words: &[String]) -> String {
    format!(" {} ", words.join(" "))
}

/// A delivery for each webhook that meets the condition.
macro_rules! deliver {
    ($condition:expr) => {
        concat!(
            "INSERT INTO deliveries (tenant, webhook, id, session, status, created_at, due_at, record)
             SELECT tenant, id, $2, $3, 'pending', CAST($4 AS BIGINT), CAST($4 AS BIGINT), $5
             FROM webhooks WHERE tenant = $1 AND ",
            $condition
        )
    };
}

/// A notice for each subscriber who may know of the session, and meets the condition.
macro_rules! notify {
    ($condition:expr) => {
        concat!(
            "INSERT INTO notices (tenant, session, subscriber, id, created_at, record)
             SELECT tenant, $2, id, $3, CAST($4 AS BIGINT), $5
             FROM subscribers WHERE tenant = $1 AND scope IN ('', $2) AND state = 'on' AND ",
            $condition,
            " ON CONFLICT DO NOTHING"
        )
    };
}

pub(in crate::sql) fn of_telling(key: &SessionKey, telling: &Telling, now: Timestamp) -> Vec<Statement> {
    match telling {
        Telling::Webhooks(announcement) => {
            let text = deliver!(concat!("is_enabled = 1 AND ", holds!("events", "$6")));
            let kind = announcement.event.kind.spelled().0;
            vec![delivering(text, &key.tenant, announcement).bind(spaced(&[kind]))]
        }
        Telling::People { id, notice, to } => notifying(key, *id, notice, to, now),
    }
}

fn delivering(text: &'static str, tenant: &TenantId, announcement: &Announcement) -> Statement {
    let Announcement { id, session, session_name, event, .. } = announcement;
    // It goes when its session does, unless that has gone already.
    let session = session.filter(|_| session_name.is_some());
    sql(text).bind(tenant).bind(&**id).bind(session).bind(event.at).bind_record(announcement)
}

fn notifying(key: &SessionKey, id: Hash, notice: &Notice, to: &Addressees, now: Timestamp) -> Vec<Statement> {
    let of = |text| in_session(key, text).bind(id).bind(now).bind_record(notice);
    match to {
        Addressees::Persons(persons) => {
            persons.iter().map(|person| of(notify!("person = $6")).bind(&**person)).collect()
        }
        Addressees::Mentioned { handles, by } => {
            let text = notify!(concat!("person <> $6 AND ", holds!("handles", "$7")));
            handles.chunks(1).map(|handle| of(text).bind(&**by).bind(spaced(handle))).collect()
        }
    }
}

pub(in crate::sql) fn of_write(tenant: &TenantId, write: OutboxWrite, now: Timestamp) -> Vec<Statement> {
    let of = |text| sql(text).bind(tenant);
    match write {
        OutboxWrite::AddWebhook { webhook, most } => {
            let insert = "INSERT INTO webhooks (tenant, id, events, is_enabled, record)
                          SELECT id, $2, $3, 1, $4 FROM tenants
                          WHERE id = $1 AND (SELECT count(*) FROM webhooks WHERE tenant = $1) < $5 RETURNING 1";
            let insert = of(insert).bind(&*webhook.id).bind(spaced(&webhook.events)).bind_record(&webhook);
            vec![insert.bind(most).or_refuse(StoreError::Quota("webhooks"))]
        }
        OutboxWrite::UpdateWebhook(webhook) => {
            let update = "UPDATE webhooks SET events = $3, record = $4 WHERE tenant = $1 AND id = $2";
            vec![of(update).bind(&*webhook.id).bind(spaced(&webhook.events)).bind_record(&webhook)]
        }
        OutboxWrite::RemoveWebhook(id) => {
            vec![of("DELETE FROM webhooks WHERE tenant = $1 AND id = $2").bind(id)]
        }
        OutboxWrite::Announce { webhook, announcement } => {
            vec![delivering(deliver!("id = $6"), tenant, &announcement).bind(webhook)]
        }
        OutboxWrite::Replay { webhook, delivery } => {
            let replay = "UPDATE deliveries SET status = 'pending', failures = 0, claim = 0, due_at = $3
                          WHERE tenant = $1 AND webhook = $2 AND coalesce(id = $4, status <> 'delivered')";
            vec![
                of("UPDATE webhooks SET is_enabled = 1 WHERE tenant = $1 AND id = $2").bind(&*webhook),
                of(replay).bind(webhook).bind(now).bind(delivery),
            ]
        }
        OutboxWrite::Enrol(member) => vec![of_subscriber(tenant, &member, "on", now)],
        OutboxWrite::Invite(guest, invitation) => {
            let earlier = "DELETE FROM subscribers WHERE tenant = $1 AND scope = $2 AND person = $3";
            vec![
                of_invitation(tenant, guest.id(), invitation, now),
                of(earlier).bind(scope(&guest)).bind(&*guest.person),
                of_subscriber(tenant, &guest, "unconfirmed", now),
            ]
        }
    }
}

fn scope(subscriber: &Subscriber) -> String {
    subscriber.guest.as_ref().map(|guest| guest.session.to_string()).unwrap_or_default()
}

fn of_subscriber(tenant: &TenantId, subscriber: &Subscriber, state: &str, now: Timestamp) -> Statement {
    sql("INSERT INTO subscribers (tenant, id, scope, person, viewer, handles, state, created_at, record)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
         ON CONFLICT (tenant, scope, person) DO UPDATE SET handles = excluded.handles")
    .bind(tenant)
    .bind(subscriber.id())
    .bind(scope(subscriber))
    .bind(&*subscriber.person)
    .bind(subscriber.guest.as_ref().map(|guest| guest.viewer))
    .bind(spaced(&subscriber.handles))
    .bind(state)
    .bind(now)
    .bind_record(subscriber)
}

fn of_invitation(tenant: &TenantId, id: Hash, invitation: Invitation, now: Timestamp) -> Statement {
    sql("INSERT INTO invitations (tenant, id, address, link, created_at)
         SELECT id, $2, $3, $4, CAST($5 AS BIGINT) FROM tenants WHERE id = $1
         AND (SELECT count(*) FROM invitations WHERE address = $3 AND created_at > $6) < $7
         AND (SELECT count(*) FROM invitations WHERE tenant = $1 AND link = $4 AND created_at > $6) < $8
         AND (SELECT count(*) FROM invitations WHERE tenant = $1 AND created_at > $6) < $9 RETURNING 1")
    .bind(tenant)
    .bind_all([id, invitation.address, invitation.link])
    .bind_all([now, invitation.since])
    .bind_all(invitation.most)
    .or_refuse(StoreError::Quota(Invitation::QUOTA))
}
