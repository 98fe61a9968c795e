//! Group commit. A tenant has a few transactions under way on a node, and its commits that queue up
//! meanwhile share the next: one connection, one round trip and one sync.

use std::{
    collections::HashMap,
    future::poll_fn,
    iter,
    num::NonZero,
    sync::Arc,
    task::Poll,
    thread,
    time::{Duration, Instant},
};

use futures_util::{FutureExt, future::BoxFuture};
use parking_lot::Mutex;
use tokio::{
    sync::{
        mpsc::{self, UnboundedReceiver, UnboundedSender},
        oneshot,
    },
    time::{sleep, sleep_until, timeout},
};

use super::{
    TIMEOUT,
    clock::Clock,
    failure::{Failure, no_answer},
    group::{self, LARGE},
    pool::{Pool, SHARE},
};
use crate::{
    Result, TenantId,
    sql::{statement::Row, transaction::Transaction},
};

/// How many groups a tenant has under way.
const LANES: usize = SHARE;
const LARGEST_GROUP: usize = 64;
/// A group that took longer has waited for something else than the network and the disk.
const LONGEST_USUAL: Duration = Duration::from_millis(20);
const ATTEMPTS: u32 = 4;
const BACKOFF: Duration = Duration::from_millis(20);

struct Job {
    transaction: Transaction,
    reply: oneshot::Sender<Result<Vec<Row>>>,
}

pub(super) struct Writer {
    pool: Arc<Pool>,
    clock: Arc<Clock>,
    /// A group's callers are answered together, and come back together. So while the node has other tenants,
    /// a group is no larger than its cores can take at once, and the rest wait here, in nobody's way.
    largest_shared_group: usize,
    /// A moving average of how long a group takes.
    usual: Mutex<Duration>,
    /// A tenant has a queue for as long as a task works through it. Each job's caller waits for it, which bounds them.
    queues: Mutex<HashMap<TenantId, UnboundedSender<Job>>>,
}

impl Writer {
    pub(super) fn new(pool: Arc<Pool>, clock: Arc<Clock>) -> Arc<Self> {
        let largest_shared_group = 2 * thread::available_parallelism().map_or(1, NonZero::get);
        Arc::new(Self {
            pool,
            clock,
            largest_shared_group,
            usual: Mutex::default(),
            queues: Mutex::default(),
        })
    }

    pub(super) async fn write(self: &Arc<Self>, transaction: Transaction) -> Result<Vec<Row>> {
        // A group would stand still while it is sent.
        if transaction.size() > LARGE {
            return self.commit_alone(&transaction).await;
        }
        let (reply, answer) = oneshot::channel();
        self.enqueue(Job { transaction, reply });
        timeout(2 * TIMEOUT, answer).await.ok().and_then(Result::ok).unwrap_or_else(|| Err(no_answer()))
    }

    fn enqueue(self: &Arc<Self>, job: Job) {
        let mut queues = self.queues.lock();
        let queue = queues.entry(job.transaction.tenant.clone()).or_insert_with_key(|tenant| {
            let (sender, queue) = mpsc::unbounded_channel();
            tokio::spawn(self.clone().work_through(tenant.clone(), queue));
            sender
        });
        drop(queue.send(job));
    }

    async fn work_through(self: Arc<Self>, tenant: TenantId, mut queue: UnboundedReceiver<Job>) {
        let (mut under_way, mut next_start) = (Vec::new(), Instant::now());
        loop {
            // Groups leave at even intervals. Otherwise the first callers to come back would take a lane
            // each, and all the others wait for a whole commit.
            let is_early = !under_way.is_empty() && Instant::now() < next_start;
            tokio::select! {
                biased;
                () = until_one_ends(&mut under_way) => {
                    if under_way.is_empty() && self.close_if_empty(&tenant, &queue) {
                        return;
                    }
                }
                () = sleep_until(next_start.into()), if is_early => {}
                Some(first) = queue.recv(), if !is_early && under_way.len() < LANES => {
                    next_start = Instant::now() + *self.usual.lock() / LANES as u32;
                    under_way.push(self.commit_group(&tenant, self.gather(first, &mut queue)).boxed());
                }
            }
        }
    }

    fn close_if_empty(&self, tenant: &TenantId, queue: &UnboundedReceiver<Job>) -> bool {
        let mut queues = self.queues.lock();
        queue.is_empty() && queues.remove(tenant).is_some()
    }

    fn gather(&self, first: Job, queue: &mut UnboundedReceiver<Job>) -> Vec<Job> {
        let is_shared = self.pool.serves_others_than(&first.transaction.tenant);
        let most = if is_shared { self.largest_shared_group } else { LARGEST_GROUP };
        let (mut group, mut bytes) = (Vec::new(), 0);
        let jobs = iter::once(first).chain(iter::from_fn(|| queue.try_recv().ok()));
        for job in jobs.filter(|job| !job.reply.is_closed()) {
            bytes += job.transaction.size();
            group.push(job);
            if group.len() == most || bytes > LARGE {
                break;
            }
        }
        // Two nodes' groups then lock the sessions that they have in common in the same order.
        group.sort_by_key(|job| job.transaction.scope);
        group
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

    /// An operator's transaction may take locks in another order, and so may groups that share idempotency keys.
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

    async fn commit(&self, tenant: &TenantId, group: &[&Transaction]) -> Result<Vec<Vec<Row>>, Failure> {
        let start = Instant::now();
        let outcome = group::commit(&self.pool, &self.clock, tenant, group).await;
        let mut usual = self.usual.lock();
        *usual = (*usual * 7 + start.elapsed().min(LONGEST_USUAL)) / 8;
        outcome
    }
}

/// `FuturesUnordered` wakes its own task after each pass, which costs a lone commit a change of thread.
async fn until_one_ends(groups: &mut Vec<BoxFuture<'_, ()>>) {
    let poll_all = poll_fn(|context| {
        let ended = groups.extract_if(.., |group| group.poll_unpin(context).is_ready()).count();
        if ended > 0 { Poll::Ready(()) } else { Poll::Pending }
    });
    poll_all.await;
}

fn answer_all(group: Vec<Job>, outcomes: impl Iterator<Item = Result<Vec<Row>>>) {
    for (job, outcome) in group.into_iter().zip(outcomes) {
        drop(job.reply.send(outcome));
    }
}
