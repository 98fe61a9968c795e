use async_trait::async_trait;

use crate::{
    sql::{
        SqlStore,
        statement::{Row, Statement, sql},
        transaction::{Scope, Transaction},
    },
    *,
};

/// A statement whose `$1` and `$2` are a tenant and its webhook.
fn of_webhook(tenant: &TenantId, webhook: &str, text: &'static str) -> Statement {
    sql(text).bind(tenant).bind(webhook)
}

/// Claims the delivery that has been due for longest at the time `$3`, until `$4`.
macro_rules! claim {
    ($locking:literal) => {
        concat!(
            "UPDATE deliveries SET claim = $4
             WHERE tenant = $1 AND webhook = $2 AND due_at <= $3 AND claim <= $3 AND id = (
                 SELECT id FROM deliveries WHERE tenant = $1 AND webhook = $2 AND due_at <= $3 AND claim <= $3
                 ORDER BY due_at LIMIT 1 ",
            $locking,
            ") RETURNING (SELECT w.record FROM webhooks AS w WHERE w.tenant = $1 AND w.id = $2),
                         record, status, due_at, failures, log"
        )
    };
}

fn spelled(status: DeliveryStatus) -> &'static str {
    match status {
        DeliveryStatus::Pending => "pending",
        DeliveryStatus::Delivered => "delivered",
        DeliveryStatus::Failed => "failed",
    }
}

/// From the columns `record, status, due_at, failures, log`.
fn delivery(row: &mut Row) -> Result<Delivery> {
    let announcement = row.record()?;
    let status = match &*row.take::<String>()? {
        "pending" => DeliveryStatus::Pending,
        "delivered" => DeliveryStatus::Delivered,
        _ => DeliveryStatus::Failed,
    };
    Ok(Delivery { announcement, status, due_at: row.take()?, failures: row.take()?, log: row.record()? })
}

fn webhook_key(row: &mut Row) -> Result<(TenantId, String)> {
    Ok((row.take()?, row.take()?))
}

#[async_trait]
impl Deliveries for SqlStore {
    async fn webhooks(&self, tenant: &TenantId) -> Result<Vec<(Webhook, bool)>> {
        let query = sql("SELECT record, is_enabled FROM webhooks WHERE tenant = $1").bind(tenant);
        self.all(query, |row| Ok((row.record()?, row.take()?))).await
    }

    async fn deliveries(
        &self,
        tenant: &TenantId,
        webhook: &str,
        query: DeliveryQuery,
    ) -> Result<Vec<Delivery>> {
        let text = "SELECT record, status, due_at, failures, log FROM deliveries
                    WHERE tenant = $1 AND webhook = $2 AND (created_at, id) < ($3, $4) AND status = coalesce($5, status)
                    ORDER BY created_at DESC, id DESC LIMIT $6";
        let (time, id) = query.before.unwrap_or((Timestamp::MAX, String::new()));
        let statement = of_webhook(tenant, webhook, text).bind(time).bind(id).bind(query.status.map(spelled));
        self.all(statement.bind(query.limit), delivery).await
    }

    async fn replayable(&self, tenant: &TenantId, webhook: &str, delivery: Option<&str>) -> Result<u64> {
        let count = "SELECT count(*) FROM deliveries
                     WHERE tenant = $1 AND webhook = $2 AND coalesce(id = $3, status <> 'delivered')";
        Ok(self.one(of_webhook(tenant, webhook, count).bind(delivery), Row::take).await?.unwrap_or_default())
    }

    async fn due_webhooks(&self, limit: u32) -> Result<Vec<(TenantId, String)>> {
        let query = "SELECT tenant, webhook FROM deliveries WHERE due_at <= $1 AND claim <= $1
                     GROUP BY tenant, webhook ORDER BY random() LIMIT $2";
        self.all(sql(query).bind(self.now()).bind(limit), webhook_key).await
    }

    async fn claim_delivery(
        &self,
        tenant: &TenantId,
        webhook: &str,
        until: Timestamp,
    ) -> Result<Option<(Webhook, Delivery)>> {
        // A worker that waited for another's row would get nothing, and take the queue for empty.
        let claim = match self.database.system() {
            "sqlite" => claim!(""),
            _ => claim!("FOR UPDATE SKIP LOCKED"),
        };
        let claim = of_webhook(tenant, webhook, claim).bind(self.now()).bind(until);
        let claimed =
            self.write(Transaction::new(tenant, [claim]).within(Scope::recipient(webhook))).await?.pop();
        claimed.map(|mut row| Ok((row.record()?, delivery(&mut row)?))).transpose()
    }

    async fn settle_delivery(
        &self,
        tenant: &TenantId,
        webhook: &str,
        claim: Timestamp,
        delivery: &Delivery,
    ) -> Result<()> {
        let settle = "UPDATE deliveries SET claim = 0, status = $5, due_at = $6, failures = $7, log = $8
                      WHERE tenant = $1 AND webhook = $2 AND id = $3 AND claim = $4";
        let settle = of_webhook(tenant, webhook, settle)
            .bind(&*delivery.announcement.id)
            .bind(claim)
            .bind(spelled(delivery.status))
            .bind(delivery.due_at)
            .bind(delivery.failures)
            .bind_record(&delivery.log);
        self.write(Transaction::new(tenant, [settle]).within(Scope::recipient(webhook))).await.map(drop)
    }

    async fn disable_webhook(&self, tenant: &TenantId, webhook: &str) -> Result<()> {
        let updates = [
            "UPDATE webhooks SET is_enabled = 0 WHERE tenant = $1 AND id = $2",
            "UPDATE deliveries SET status = 'failed', due_at = NULL
             WHERE tenant = $1 AND webhook = $2 AND due_at IS NOT NULL",
        ];
        self.write(Transaction::new(tenant, updates.map(|text| of_webhook(tenant, webhook, text))))
            .await
            .map(drop)
    }

    async fn trim_deliveries(&self, since: Timestamp, most: u32) -> Result<()> {
        let overgrown = "SELECT tenant, webhook FROM deliveries
                         GROUP BY tenant, webhook HAVING min(created_at) < $1 OR count(*) > $2";
        let fail = "UPDATE deliveries SET status = 'failed', due_at = NULL
                    WHERE tenant = $1 AND webhook = $2 AND due_at IS NOT NULL AND (created_at, id) <= (
                        SELECT created_at, id FROM deliveries WHERE tenant = $1 AND webhook = $2 AND due_at IS NOT NULL
                        ORDER BY created_at DESC, id DESC LIMIT 1 OFFSET $3)";
        let remove = "DELETE FROM deliveries
                      WHERE tenant = $1 AND webhook = $2 AND due_at IS NULL AND (created_at < $4 OR (created_at, id) <= (
                          SELECT created_at, id FROM deliveries WHERE tenant = $1 AND webhook = $2 AND due_at IS NULL
                          ORDER BY created_at DESC, id DESC LIMIT 1 OFFSET $3))";
        let mut outcome = Ok(());
        for (tenant, webhook) in self.all(sql(overgrown).bind(since).bind(most), webhook_key).await? {
            let of = |text| of_webhook(&tenant, &webhook, text).bind(most);
            let trim = Transaction::new(&tenant, [of(fail), of(remove).bind(since)]);
            outcome = outcome.and(self.write(trim).await.map(drop));
        }
        outcome
    }
}
