//! The load generator.

mod fleet;
mod session;
mod tally;

use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::{StreamExt, future::try_join_all, stream::FuturesUnordered};

pub(crate) use self::{
    fleet::Fleet,
    session::{Operation, Session},
    tally::{Latencies, Tally},
};
use crate::rig::progress;

/// With this many calls unanswered the generator drops arrivals, and counts them.
const MOST_IN_FLIGHT: usize = 10_000;

/// Starts calls on a fixed schedule, however slowly they are answered. A call's latency counts from when it was
/// due, so a stall is charged to every call that it holds up.
pub(crate) async fn at_rate(
    per_second: f64,
    length: Duration,
    call: impl AsyncFn(usize) -> Result<()>,
) -> Result<Tally> {
    let count = (per_second * length.as_secs_f64()).ceil() as usize;
    let (start, bar) = (Instant::now(), progress(&format!("{per_second:.0} calls a second"), count));
    let (mut tally, mut in_flight, mut next, call) = (Tally::default(), FuturesUnordered::new(), 0, &call);
    while next < count || !in_flight.is_empty() {
        let due = start + Duration::from_secs_f64(next as f64 / per_second);
        tokio::select! {
            () = tokio::time::sleep_until(due.into()), if next < count => {
                match in_flight.len() < MOST_IN_FLIGHT {
                    true => in_flight.push(async move { (due, call(next).await) }),
                    false => tally.dropped += 1,
                }
                next += 1;
            }
            Some((due, outcome)) = in_flight.next() => {
                tally.record(due, outcome)?;
                bar.inc(1);
            }
        }
    }
    tally.elapsed = start.elapsed().max(length);
    Ok(tally)
}

/// Calls a second, when each of `callers` calls again as soon as it is answered.
pub(crate) async fn capacity(
    callers: usize,
    length: Duration,
    call: impl AsyncFn(usize) -> Result<()>,
) -> Result<f64> {
    let start = Instant::now();
    let caller = async |first: usize| {
        let mut calls = 0;
        while start.elapsed() < length {
            call(first + calls * callers).await?;
            calls += 1;
        }
        anyhow::Ok(calls)
    };
    let calls: usize = try_join_all((0..callers).map(caller)).await?.into_iter().sum();
    Ok(calls as f64 / start.elapsed().as_secs_f64())
}
