//! Counts the requests that a connection has open, to tell when it is idle.

use std::time::Duration;

use tokio::{sync::watch, time::sleep};

#[derive(Default)]
pub(super) struct Activity(watch::Sender<usize>);

/// Counts until it is dropped.
pub(super) struct OpenRequest(watch::Sender<usize>);

impl Activity {
    pub(super) fn begin_request(&self) -> OpenRequest {
        self.0.send_if_modified(|open| {
            *open += 1;
            *open == 1
        });
        OpenRequest(self.0.clone())
    }

    /// Returns when no request has been open for `at_first`, or for `later` once there has been one.
    pub(super) async fn idle(&self, at_first: Duration, later: Duration) {
        let (mut open, mut limit) = (self.0.subscribe(), at_first);
        loop {
            let is_idle = *open.borrow_and_update() == 0;
            tokio::select! {
                biased;
                _ = open.changed() => limit = later,
                () = sleep(limit), if is_idle => return,
            }
        }
    }
}

impl Drop for OpenRequest {
    fn drop(&mut self) {
        self.0.send_if_modified(|open| {
            *open -= 1;
            *open == 0
        });
    }
}
