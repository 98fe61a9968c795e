//! Counts the requests that a connection has open, to tell when it is idle.

use std::time::Duration;

use tokio::{sync::watch, time::sleep};

#[derive(Default)]
pub(super) struct Activity(watch::Sender<Requests>);

#[derive(Clone, Copy, Default)]
struct Requests {
    open: usize,
    has_had_any: bool,
}

/// Counts until it is dropped.
pub(super) struct OpenRequest(watch::Sender<Requests>);

impl Activity {
    pub(super) fn begin_request(&self) -> OpenRequest {
        self.0.send_if_modified(|requests| {
            *requests = Requests { open: requests.open + 1, has_had_any: true };
            requests.open == 1
        });
        OpenRequest(self.0.clone())
    }

    /// Returns when no request has been open for `at_first`, or for `later` once there has been one.
    pub(super) async fn idle(&self, at_first: Duration, later: Duration) {
        let mut requests = self.0.subscribe();
        loop {
            let Requests { open, has_had_any } = *requests.borrow_and_update();
            tokio::select! {
                biased;
                _ = requests.changed() => {}
                () = sleep(if has_had_any { later } else { at_first }), if open == 0 => return,
            }
        }
    }
}

impl Drop for OpenRequest {
    fn drop(&mut self) {
        self.0.send_if_modified(|requests| {
            requests.open -= 1;
            requests.open == 0
        });
    }
}
