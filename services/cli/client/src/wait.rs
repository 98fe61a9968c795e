//! `wait` without a timeout: short waits in a row, for as long as someone may still send notes.

use std::time::Duration;

use agentic_html_catalog::{Command, read_reply};
use agentic_html_proto::v1::WaitForSubmissionResponse;
use serde_json::Value as Json;
use tokio::time::{Instant, sleep_until};

use crate::{client::Client, failure::Failure, output::Output};

/// How often the number of viewers is read. A submission ends a wait at once.
const ROUND_S: u32 = 2;
/// A server that is stopping ends waits early, and is not to be asked in a tight loop.
const SHORTEST_ROUND: Duration = Duration::from_millis(200);
const GIVE_UP_AFTER: Duration = Duration::from_secs(60);

pub(crate) async fn until_submission(
    client: &Client,
    command: &Command,
    mut arguments: Json,
    output: Output,
) -> Result<Json, Failure> {
    let wait = async |arguments: &Json| {
        let data = client.call(command, arguments.clone()).await?;
        let reply: WaitForSubmissionResponse = read_reply(&data).map_err(Failure::unreadable)?;
        Ok::<_, Failure>((data, Some(reply).filter(|reply| !reply.submitted && !reply.finished)))
    };
    arguments["timeout_s"] = 0.into();
    let (mut data, mut unanswered) = wait(&arguments).await?;
    if let Some(first) = &unanswered {
        output.status("Waiting for notes from the preview. Ctrl-C stops waiting and loses nothing.");
        // "The session last used" must not change under us.
        arguments["session_id"] = first.session_id.as_str().into();
        arguments["timeout_s"] = ROUND_S.into();
    }
    let mut audience = Audience::Awaited;
    while let Some(reply) = unanswered {
        let now = Instant::now();
        audience = audience.after_counting(reply.viewers.into(), now);
        if audience.has_left(now) {
            output.status("Nobody has had the preview open for a minute.");
            break;
        }
        (data, unanswered) = wait(&arguments).await?;
        if unanswered.is_some() {
            sleep_until(now + SHORTEST_ROUND).await;
        }
    }
    Ok(data)
}

#[derive(Clone, Copy, Debug)]
enum Audience {
    Awaited,
    Present,
    GoneSince(Instant),
}

impl Audience {
    fn after_counting(self, viewers: u64, now: Instant) -> Self {
        match (self, viewers) {
            (Self::Present, 0) => Self::GoneSince(now),
            (unchanged, 0) => unchanged,
            _ => Self::Present,
        }
    }

    fn has_left(self, now: Instant) -> bool {
        matches!(self, Self::GoneSince(then) if now - then >= GIVE_UP_AFTER)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gives_up_after(counts: &[(u64, u64)]) -> bool {
        let at = |start: Instant, seconds| start + Duration::from_secs(seconds);
        let start = Instant::now();
        let audience = counts.iter().fold(Audience::Awaited, |audience, (seconds, viewers)| {
            audience.after_counting(*viewers, at(start, *seconds))
        });
        audience.has_left(at(start, counts.last().unwrap().0))
    }

    #[test]
    fn gives_up_only_a_minute_after_the_last_viewer_left() {
        assert!(!gives_up_after(&[(0, 0), (3600, 0)]));
        assert!(!gives_up_after(&[(0, 1), (3600, 1)]));
        assert!(!gives_up_after(&[(0, 1), (10, 0), (69, 0)]));
        assert!(gives_up_after(&[(0, 1), (10, 0), (40, 0), (70, 0)]));
        assert!(!gives_up_after(&[(0, 1), (10, 0), (40, 1), (50, 0), (100, 0)]));
    }
}
