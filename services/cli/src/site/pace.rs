//! When the next request may go.

use std::time::{Duration, SystemTime};

use agentic_html_microformats::{ActionError, ErrorKind, Response};
use tokio::time::{Instant, sleep, sleep_until};

/// No page or reply keeps us waiting for longer.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const RETRIES: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Pace {
    pub(super) interval: Duration,
    last_reply: Option<Instant>,
}

impl Pace {
    /// Counts from the last reply, since a request may have reached the site at any time before that.
    pub(super) async fn turn<T>(&mut self, request: impl Future<Output = T>) -> T {
        if let Some(last) = self.last_reply {
            sleep_until(last + self.interval.min(LONGEST_WAIT)).await;
        }
        let reply = request.await;
        self.last_reply = Some(Instant::now());
        reply
    }
}

/// The retries of one request.
pub(crate) struct Retries {
    is_idempotent: bool,
    made: u32,
}

impl Retries {
    pub(crate) fn new(is_idempotent: bool) -> Self {
        Self { is_idempotent, made: 0 }
    }

    /// Whether to try again after this response, or after none. It waits before it says yes.
    pub(super) async fn allow(&mut self, response: Option<Response>) -> bool {
        let error = response.map(|response| ActionError::from_response(&response, SystemTime::now()));
        // After a conflict the page must be read again, and whoever decided must decide again.
        let may_pass = error.as_ref().is_none_or(|it| it.is_retryable() && it.kind != ErrorKind::Conflict);
        may_pass && self.wait(error.and_then(|error| error.retry_after)).await
    }

    /// Waits for the seconds that the server asked for, or else backs off. False if no try is left to wait for.
    pub(crate) async fn wait(&mut self, asked: Option<f64>) -> bool {
        let wait = match asked {
            Some(seconds) => Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX),
            None => FIRST_BACKOFF * 2u32.pow(self.made),
        };
        if !(self.is_idempotent && self.made < RETRIES && wait <= LONGEST_WAIT) {
            return false;
        }
        self.made += 1;
        sleep(wait).await;
        true
    }
}
