//! The one thread that writes. Whatever queued up during a sync shares the next one.

use rusqlite::Connection;
use tokio::sync::{mpsc, oneshot};

use crate::{Result, StoreError};

const QUEUE: usize = 1024;
const LARGEST_GROUP: usize = 256;

/// Does the writes, and returns what answers the caller once the group's fate is known. It is told
/// whether it is the whole group.
type Job = Box<dyn FnOnce(Result<&Connection>, bool) -> Answer + Send>;
type Answer = Box<dyn FnOnce(&Result<()>)>;

pub(super) struct Writer(mpsc::Sender<Job>);

impl Writer {
    pub(super) fn start(connection: Connection) -> Result<Self> {
        let (sender, mut queue) = mpsc::channel(QUEUE);
        let work = move || {
            let mut group = Vec::new();
            while queue.blocking_recv_many(&mut group, LARGEST_GROUP) > 0 {
                commit_group(&connection, group.drain(..));
            }
        };
        let thread = std::thread::Builder::new().name("sqlite-writer".into());
        thread.spawn(work).map_err(|error| StoreError::Backend(error.to_string()))?;
        Ok(Self(sender))
    }

    /// Runs `write` atomically. `Ok` means that it is on disk.
    pub(super) async fn write<T: Send + 'static>(
        &self,
        write: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        let job: Job = Box::new(move |connection, is_alone| {
            let atomically = if is_alone { alone } else { in_savepoint };
            let written = connection.and_then(|connection| atomically(connection, write));
            Box::new(move |group| drop(reply.send(written.and_then(|value| group.clone().map(|()| value)))))
        });
        let stopped = || StoreError::Backend("the writer has stopped".into());
        self.0.send(job).await.map_err(|_| stopped())?;
        answer.await.map_err(|_| stopped())?
    }
}

fn commit_group(connection: &Connection, jobs: impl ExactSizeIterator<Item = Job>) {
    let mut group = run(connection, "BEGIN IMMEDIATE");
    let (mut answers, is_alone) = (Vec::new(), jobs.len() == 1);
    for job in jobs {
        answers.push(job(group.clone().map(|()| connection), is_alone));
        // After some errors, a full disk among them, SQLite rolls the whole transaction back.
        if group.is_ok() && connection.is_autocommit() {
            group = Err(StoreError::Backend("a write beside this one failed".into()));
        }
    }
    let group = group.and_then(|()| run(connection, "COMMIT"));
    if !connection.is_autocommit()
        && let Err(error) = run(connection, "ROLLBACK")
    {
        tracing::error!(%error, "could not roll back");
    }
    for answer in answers {
        answer(&group);
    }
}

/// A savepoint copies each page that is changed, and a job with no other beside it needs none.
fn alone<T>(connection: &Connection, write: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
    match write(connection) {
        Err(error) if !connection.is_autocommit() => run(connection, "ROLLBACK").and(Err(error)),
        written => written,
    }
}

fn in_savepoint<T>(connection: &Connection, write: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
    run(connection, "SAVEPOINT job")?;
    let written = write(connection);
    if connection.is_autocommit() {
        return written;
    }
    // Part of a failed job must not ride along with the group's commit.
    if written.is_err() && run(connection, "ROLLBACK TO job").is_err() {
        return run(connection, "ROLLBACK").and(written);
    }
    run(connection, "RELEASE job").and(written)
}

fn run(connection: &Connection, sql: &str) -> Result<()> {
    connection.prepare_cached(sql)?.execute([])?;
    Ok(())
}
