//! Counts the requests that a connection has open, to tell when it is idle.

use std::time::Duration;

use tokio::{
    sync::watch,
    time::{Instant, sleep_until},
};

#[derive(Default)]
pub(super) struct Activity(watch::Sender<Requests>);

#[derive(Clone, Copy, Default)]
struct Requests {
    open: usize,
    last_ended: Option<Instant>,
}

/// Counts until it is dropped.
pub(super) struct OpenRequest(watch::Sender<Requests>);

impl Activity {
    pub(super) fn begin_request(&self) -> OpenRequest {
        self.0.send_modify(|requests| requests.open += 1);
        OpenRequest(self.0.clone())
    }

    /// Returns when no request has been open for `at_first`, or for `later` once there has been one.
    pub(super) async fn idle(&self, at_first: Duration, later: Duration) {
        let (mut requests, began) = (self.0.subscribe(), Instant::now());
        while let Ok(last_ended) = requests.wait_for(|it| it.open == 0).await.map(|it| it.last_ended) {
            let end = last_ended.map_or(began + at_first, |ended| ended.max(began) + later);
            if end <= Instant::now() {
                return;
            }
            // Later requests only postpone the end. They do not wake this task, as that could move it to another thread.
            tokio::select! {
                () = sleep_until(end) => {}
                _ = requests.changed(), if last_ended.is_none() => {}
            }
        }
    }
}

impl Drop for OpenRequest {
    fn drop(&mut self) {
        self.0.send_if_modified(|requests| {
            *requests = Requests { open: requests.open - 1, last_ended: Some(Instant::now()) };
            requests.open == 0
        });
    }
}
