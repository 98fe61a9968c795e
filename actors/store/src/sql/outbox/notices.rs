use async_trait::async_trait;

use crate::{
    sql::{
        SqlStore,
        statement::{Row, Statement, sql},
        transaction::{Scope, Transaction},
    },
    *,
};

/// The subscribers that are over, given the time `$1`. One who has unsubscribed stays, so that being added to
/// the team again does not undo that.
macro_rules! lapsed {
    () => {
        "(state = 'unconfirmed' AND created_at < $1 OR scope = '' AND state = 'on' AND NOT EXISTS (
             SELECT 1 FROM credentials AS c WHERE c.tenant = subscribers.tenant AND c.id = subscribers.person))"
    };
}

fn for_subscriber(tenant: &TenantId, id: Hash, statements: impl Into<Vec<Statement>>) -> Transaction {
    Transaction::new(tenant, statements).within(Scope::recipient(&id.to_string()))
}

#[async_trait]
impl Notices for SqlStore {
    async fn subscriber(
        &self,
        tenant: &TenantId,
        person: &str,
        review: Option<SessionId>,
    ) -> Result<Option<(Subscriber, Subscription)>> {
        let query =
            sql("SELECT record, state FROM subscribers WHERE tenant = $1 AND scope = $2 AND person = $3");
        let read = |row: &mut Row| {
            let subscriber = row.record()?;
            let subscription = match &*row.take::<String>()? {
                "on" => Subscription::On,
                "unconfirmed" => Subscription::Unconfirmed,
                _ => Subscription::Off,
            };
            Ok((subscriber, subscription))
        };
        self.one(query.bind(tenant).bind(review.map(String::from).unwrap_or_default()).bind(person), read)
            .await
    }

    async fn set_subscription(&self, id: Hash, is_on: bool) -> Result<bool> {
        let wanted = if is_on { "on" } else { "off" };
        let query = sql("SELECT tenant, state FROM subscribers WHERE id = $1").bind(id);
        let read = |row: &mut Row| Ok((row.take::<TenantId>()?, row.take::<String>()?));
        let Some((tenant, state)) = self.one(query, read).await? else { return Ok(false) };
        if state != wanted {
            let of = |text| sql(text).bind(&tenant).bind(id);
            let mut statements =
                vec![of("UPDATE subscribers SET state = $3 WHERE tenant = $1 AND id = $2").bind(wanted)];
            if !is_on {
                statements.push(of("DELETE FROM notices WHERE tenant = $1 AND subscriber = $2"));
            }
            self.write(for_subscriber(&tenant, id, statements)).await?;
        }
        Ok(true)
    }

    async fn due_subscribers(&self, before: Timestamp, limit: u32) -> Result<Vec<(TenantId, Hash)>> {
        // A commit may add a notice while its subscriber is turning mail off.
        let query =
            "SELECT n.tenant, n.subscriber FROM notices AS n JOIN subscribers AS s ON s.id = n.subscriber
                     WHERE n.created_at <= $1 AND s.claim <= $2 AND s.state = 'on'
                     GROUP BY n.tenant, n.subscriber ORDER BY random() LIMIT $3";
        self.all(sql(query).bind(before).bind(self.now()).bind(limit), |row| Ok((row.take()?, row.take()?)))
            .await
    }

    async fn claim_batch(
        &self,
        tenant: &TenantId,
        id: Hash,
        until: Timestamp,
        limit: u32,
    ) -> Result<Option<Batch>> {
        let of = |text| sql(text).bind(tenant).bind(id).bind(until);
        let claim = of(
            "UPDATE subscribers SET claim = $3 WHERE tenant = $1 AND id = $2 AND claim <= $4 AND state = 'on'
                        RETURNING record",
        );
        let Some(mut claimed) = self.write(for_subscriber(tenant, id, [claim.bind(self.now())])).await?.pop()
        else {
            return Ok(None);
        };
        let take = of("UPDATE notices SET claim = $3 WHERE tenant = $1 AND subscriber = $2");
        self.write(for_subscriber(tenant, id, [take])).await?;

        let taken = of("SELECT id, record, count(*) OVER (), created_at FROM notices
                        WHERE tenant = $1 AND subscriber = $2 AND claim = $3 ORDER BY created_at, id LIMIT $4");
        let read = |row: &mut Row| Ok(((row.take()?, row.record()?), (row.take()?, row.take()?)));
        let (notices, counts): (_, Vec<_>) = self.all(taken.bind(limit), read).await?.into_iter().unzip();
        let (total, oldest) = counts.first().copied().unwrap_or((0, self.now()));
        Ok(Some(Batch { subscriber: claimed.record()?, notices, total, oldest }))
    }

    async fn settle_batch(
        &self,
        tenant: &TenantId,
        id: Hash,
        claim: Timestamp,
        retry_at: Option<Timestamp>,
    ) -> Result<()> {
        let of = |text| sql(text).bind(tenant).bind(id).bind(claim);
        let release = of("UPDATE subscribers SET claim = $4 WHERE tenant = $1 AND id = $2 AND claim = $3");
        let mut statements = vec![release.bind(retry_at.unwrap_or_default())];
        if retry_at.is_none() {
            statements.push(of("DELETE FROM notices WHERE tenant = $1 AND subscriber = $2 AND claim = $3"));
        }
        self.write(for_subscriber(tenant, id, statements)).await.map(drop)
    }

    async fn trim_notices(&self, since: Timestamp) -> Result<()> {
        let holders = concat!(
            "SELECT tenant FROM notices WHERE created_at < $1
             UNION SELECT tenant FROM invitations WHERE created_at < $1
             UNION SELECT tenant FROM subscribers WHERE ",
            lapsed!()
        );
        let removals = [
            "DELETE FROM notices WHERE tenant = $2 AND created_at < $1",
            "DELETE FROM invitations WHERE tenant = $2 AND created_at < $1",
            concat!("DELETE FROM subscribers WHERE tenant = $2 AND ", lapsed!()),
        ];
        let mut outcome = Ok(());
        for tenant in self.all(sql(holders).bind(since), Row::take::<TenantId>).await? {
            let statements = removals.map(|removal| sql(removal).bind(since).bind(&tenant));
            outcome = outcome.and(self.write(Transaction::new(&tenant, statements)).await.map(drop));
        }
        outcome
    }
}
