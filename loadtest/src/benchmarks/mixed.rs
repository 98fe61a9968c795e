//! What a hosted node does all day: reads, notes, patches, streams and some verifications.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;
use rand::prelude::*;
use serde_json::json;

use crate::{
    client::{Client, Transport},
    load::{self, Fleet, Operation, Session, Tally},
    pages,
    report::{Report, median},
    rig::Rig,
    server::Server,
};

const SHARES: [(Operation, u32); 4] =
    [(Operation::Read, 50), (Operation::ListNotes, 15), (Operation::Note, 10), (Operation::Patch, 25)];
const VERIFICATIONS_PER_SECOND: f64 = 0.1;

struct Shift {
    calls: Tally,
    verifications: Tally,
    changes: f64,
}

pub(super) async fn run(rig: &Rig) -> Result<Report> {
    let (mut report, node) = (Report::default(), [Server::hosted(rig, &[])?]);
    let (tenants, rate) = (Fleet::tenants(&node, rig.size(2, 50)).await?, rig.size(40.0, 500.0));
    let shift = work_a_shift(&tenants, rig.size(4, 500), rate, rig.seconds(25)).await?;
    report.add_latencies(&format!("{rate} mixed calls a second"), &shift.calls.answered);
    report.add("A verified patch meanwhile", shift.verifications.answered.ms_at(0.5), "ms");
    report.add("Found again", shift.changes, "changes");
    Ok(report)
}

/// Sessions come and go, so that what is stored stays the same and any growth is a leak.
pub(super) async fn soak(rig: &Rig) -> Result<Report> {
    // A cache of the usual size would still be filling in the middle third, and look like a leak.
    let node = [Server::hosted(rig, &["--cache-bytes", &(32 << 20).to_string()])?];
    let mut report = Report::default();
    let (tenants, start) = (Fleet::tenants(&node, rig.size(1, 10)).await?, Instant::now());
    let (mut samples, mut changes) = (Vec::new(), 0.0);
    while start.elapsed() < rig.seconds(u64::from(rig.soak_minutes) * 60) || samples.len() < 3 {
        changes +=
            work_a_shift(&tenants, rig.size(2, 100), rig.size(10.0, 100.0), rig.seconds(20)).await?.changes;
        samples.push([node[0].memory_mb()?, node[0].descriptors()? as f64, node[0].descendants()? as f64]);
    }
    let third = samples.len() / 3;
    let measures = [("Memory", "MB"), ("Descriptors", "open"), ("Browser processes", "running")];
    for ((name, unit), series) in measures.into_iter().zip(super::by_contender(&samples)) {
        let (middle, last) = (&series[third..2 * third], &series[series.len() - third..]);
        report.add_median(format!("{name} in the last third"), last, unit);
        report.add(format!("{name}, last ÷ middle third"), median(last) / median(middle), "×").at_most(1.1);
    }
    report.add("Found again", changes, "changes");
    Ok(report)
}

/// Opens sessions, has a stream follow every other one, works on them, checks them and deletes them.
async fn work_a_shift(
    tenants: &[Vec<Client>],
    sessions: usize,
    rate: f64,
    length: Duration,
) -> Result<Shift> {
    let (fleet, verified) = (
        Fleet::open(tenants, sessions, &pages::SMALL.read()?).await?,
        Fleet::open(tenants, 1, &pages::plain(4000)).await?,
    );
    let streams = try_join_all(fleet.sessions.iter().step_by(2).map(Session::follow)).await?;
    let call = async |number: usize| {
        let mut rng = SmallRng::seed_from_u64(number as u64);
        let transport = if rng.random() { Transport::Grpc } else { Transport::Http };
        fleet.perform(number, transport, SHARES.choose_weighted(&mut rng, |share| share.1)?.0).await
    };
    let verify = async |number| verified.perform(number, Transport::Grpc, Operation::VerifiedPatch).await;
    let (calls, verifications) = tokio::try_join!(
        load::at_rate(rate, length, call),
        load::at_rate(VERIFICATIONS_PER_SECOND, length, verify),
    )?;
    let (calls, verifications) = (calls.refused_only_with(&[])?, verifications.refused_only_with(&[])?);
    ensure!(calls.dropped == 0, "the generator could not keep up");
    try_join_all(streams).await?;

    let mut changes = 0.0;
    for fleet in [&fleet, &verified] {
        changes += fleet.audit().await?;
        let delete =
            async |it: &Session| it.client().call("delete_session", json!({ "session_id": it.id })).await;
        fleet.each("Deleting", delete).await?;
    }
    Ok(Shift { calls, verifications, changes })
}
