//! Group commit. A tenant's transactions take turns, since its row numbers its events and counts its
//! bytes. So those that queue up on a node share the next turn: one connection, one lock and one sync.

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    iter,
    num::NonZero,
    sync::Arc,
    thread,
    time::Duration,
};

use deadpool_postgres::tokio_postgres::IsolationLevel;
use parking_lot::Mutex;
use tokio::{
    sync::oneshot,
    time::{sleep, timeout},
};

use super::{
    TIMEOUT,
    failure::{Failure, no_answer},
    pipeline,
    pool::Pool,
};
use crate::{
    Result, StoreError, TenantId,
    sql::{
        statement::{Row, Statement, Value, sql},
        transaction::{Transaction, insert_blob},
    },
};

const LARGEST_GROUP: usize = 64;
/// A transaction with more bytes of blobs skips the queue, which would stand still while they are sent.
const LARGEST_QUEUED_UPLOAD: usize = 1 << 20;
/// What a large write may add to [`TIMEOUT`].
const SLOWEST_BYTES_PER_SECOND: usize = 4 << 20;
const ATTEMPTS: u32 = 4;
const BACKOFF: Duration = Duration::from_millis(20);

const LOCK_TENANT: &str = "SELECT 1 FROM tenants WHERE id = $1 FOR NO KEY UPDATE";
/// The triggers of migration 3 have summed the growth.
const COUNT_BYTES: &str = "UPDATE tenants SET bytes = bytes + growth() WHERE id = $1 AND growth() <> 0";
const COUNT_BYTES_WITHIN_QUOTA: &str = "UPDATE tenants SET bytes = bytes + growth()
    WHERE id = $1 AND (max_bytes IS NULL OR bytes + growth() <= max_bytes) RETURNING 1";

struct Job {
    transaction: Transaction,
    reply: oneshot::Sender<Result<Vec<Row>>>,
}

pub(super) struct Writer {
    pool: Arc<Pool>,
    /// A group's callers are answered together, and come back together. So while the node has other tenants,
    /// a group is no larger than its cores can take at once, and the rest wait here, in nobody's way.
    largest_shared_group: usize,
    /// A tenant has a queue for as long as a task works through it.
    queues: Mutex<HashMap<TenantId, VecDeque<Job>>>,
}

impl Writer {
    pub(super) fn new(pool: Arc<Pool>) -> Arc<Self> {
        let largest_shared_group = 2 * thread::available_parallelism().map_or(1, NonZero::get);
        Arc::new(Self { pool, largest_shared_group, queues: Mutex::default() })
    }

    pub(super) async fn write(self: &Arc<Self>, transaction: Transaction) -> Result<Vec<Row>> {
        if transaction.blobs.values().map(|blob| blob.len()).sum::<usize>() > LARGEST_QUEUED_UPLOAD {
            return self.commit_alone(&transaction).await;
        }
        let limit = TIMEOUT + time_limit(&transaction.statements);
        let (reply, answer) = oneshot::channel();
        self.enqueue(Job { transaction, reply });
        timeout(limit, answer).await.ok().and_then(Result::ok).unwrap_or_else(|| Err(no_answer()))
    }

    fn enqueue(self: &Arc<Self>, job: Job) {
        let mut queues = self.queues.lock();
        let queue = queues.entry(job.transaction.tenant.clone()).or_insert_with_key(|tenant| {
            tokio::spawn(self.clone().work_through(tenant.clone()));
            VecDeque::new()
        });
        queue.push_back(job);
    }

    async fn work_through(self: Arc<Self>, tenant: TenantId) {
        while let Some(group) = self.next_group(&tenant) {
            self.commit_group(&tenant, group).await;
        }
    }

    fn next_group(&self, tenant: &TenantId) -> Option<Vec<Job>> {
        let mut queues = self.queues.lock();
        let queue = queues.get_mut(tenant)?;
        queue.retain(|job| !job.reply.is_closed());
        if queue.is_empty() {
            queues.remove(tenant);
            return None;
        }
        let most =
            if self.pool.serves_others_than(tenant) { self.largest_shared_group } else { LARGEST_GROUP };
        Some(queue.drain(..queue.len().min(most)).collect())
    }

    /// A group that is rolled back is run again one by one, so that each has an outcome of its own.
    async fn commit_group(&self, tenant: &TenantId, group: Vec<Job>) {
        if group.len() > 1 {
            let transactions: Vec<_> = group.iter().map(|job| &job.transaction).collect();
            match self.commit(tenant, &transactions).await {
                Ok(results) => return answer_all(group, results.into_iter().map(Ok)),
                Err(Failure::Lost(error)) => return answer_all(group, iter::repeat(error).map(Err)),
                Err(Failure::Conflict(_) | Failure::Refused(_)) => {}
            }
        }
        for job in group.into_iter().filter(|job| !job.reply.is_closed()) {
            let outcome = self.commit_alone(&job.transaction).await;
            drop(job.reply.send(outcome));
        }
    }

    /// Our own transactions cannot deadlock, but an operator's may take locks in another order.
    async fn commit_alone(&self, transaction: &Transaction) -> Result<Vec<Row>> {
        let mut attempt = 1;
        loop {
            match self.commit(&transaction.tenant, &[transaction]).await {
                Err(Failure::Conflict(error)) if attempt < ATTEMPTS => {
                    tracing::warn!(%error, "a transaction met another, and is run again");
                }
                outcome => return Ok(outcome?.pop().unwrap_or_default()),
            }
            sleep((BACKOFF * attempt).mul_f64(rand::random())).await;
            attempt += 1;
        }
    }

    /// All of the group or none of it. It gives the rows of each one's last statement.
    async fn commit(&self, tenant: &TenantId, group: &[&Transaction]) -> Result<Vec<Vec<Row>>, Failure> {
        let blobs: BTreeMap<_, _> = group.iter().flat_map(|member| &member.blobs).collect();
        let uploads = blobs.into_iter().map(|(hash, content)| insert_blob(tenant, hash, content));
        let needs_lock = group.first().is_none_or(|first| !first.locks_tenant);
        let opening: Vec<_> = uploads.chain(needs_lock.then(|| sql(LOCK_TENANT).bind(tenant))).collect();
        let closing = match group.iter().any(|member| member.is_limited) {
            true => sql(COUNT_BYTES_WITHIN_QUOTA).bind(tenant).or_refuse(StoreError::Quota("bytes")),
            false => sql(COUNT_BYTES).bind(tenant),
        };
        let own = group.iter().flat_map(|member| &member.statements);
        let statements: Vec<_> = opening.iter().chain(own).chain([&closing]).collect();

        let mut connection = self.pool.get(Some(tenant)).await.map_err(Failure::Lost)?;
        let write = async {
            // Each statement after the lock must see what the holder before has committed.
            let begin = connection.client.build_transaction().isolation_level(IsolationLevel::ReadCommitted);
            let transaction = begin.start().await?;
            let results = pipeline::run(&transaction, &statements).await?;
            transaction.commit().await?;
            Ok(results)
        };
        let answer = timeout(time_limit(statements.iter().copied()), write).await;
        let mut results = connection.release(answer)?.into_iter().skip(opening.len());
        let last_rows = |member: &&Transaction| results.by_ref().take(member.statements.len()).last();
        Ok(group.iter().map(last_rows).map(Option::unwrap_or_default).collect())
    }
}

fn answer_all(group: Vec<Job>, outcomes: impl Iterator<Item = Result<Vec<Row>>>) {
    for (job, outcome) in group.into_iter().zip(outcomes) {
        drop(job.reply.send(outcome));
    }
}

fn time_limit<'a>(statements: impl IntoIterator<Item = &'a Statement>) -> Duration {
    let values = statements.into_iter().flat_map(|statement| &statement.values);
    let bytes: usize = values.map(|value| if let Value::Blob(bytes) = value { bytes.len() } else { 0 }).sum();
    TIMEOUT + Duration::from_secs((bytes / SLOWEST_BYTES_PER_SECOND) as u64)
}
