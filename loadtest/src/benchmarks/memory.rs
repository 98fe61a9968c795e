//! What a server holds when idle, and with many sessions alive.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;

use crate::{
    client::Transport,
    load::{Fleet, Operation, Session},
    pages,
    report::Report,
    rig::Rig,
    server::Server,
};

/// In percent of a core. Linux counts in hundredths of a second, so this is three ticks in ten seconds.
const AT_REST: f64 = 0.35;

pub(super) async fn run(rig: &Rig) -> Result<Report> {
    let (mut report, node) = (Report::default(), [Server::hosted(rig, &[])?]);
    let (server, tenants) = (&node[0], Fleet::tenants(&node, 1).await?);
    report.add("Idle, before any page", server.memory_mb()?, "MB").at_most(30.0);
    let html = pages::SMALL.read()?;
    Fleet::open(&tenants, 1, &html).await?.perform(0, Transport::Grpc, Operation::Patch).await?;
    ensure!(server.descendants()? == 0, "a browser is running");
    report.add("Idle, after one patch", server.memory_mb()?, "MB").at_most(30.0);

    let (sessions, streams) = rig.size((20, 4), (10_000, 1_000));
    let fleet = Fleet::open(&Fleet::tenants(&node, rig.size(2, 100)).await?, sessions, &html).await?;
    let followed = try_join_all(fleet.sessions[..streams].iter().map(Session::follow)).await?;
    let start = Instant::now();
    fleet.each("Patching", async |session| session.perform(Transport::Grpc, Operation::Patch).await).await?;
    ensure!(start.elapsed() < Duration::from_mins(1), "the sessions were not all called within a minute");
    report
        .add(format!("{sessions} sessions just patched, and {streams} streams"), server.memory_mb()?, "MB")
        .at_most(500.0);

    report.add("CPU while they all rest", resting_cpu(rig, server).await?, "% of a core").at_most(AT_REST);
    try_join_all(followed).await?;
    report
        .add("The same with the streams closed", resting_cpu(rig, server).await?, "% of a core")
        .at_most(AT_REST);
    Ok(report)
}

async fn resting_cpu(rig: &Rig, server: &Server) -> Result<f64> {
    tokio::time::sleep(rig.seconds(1)).await;
    let (before, rest) = (server.cpu_time()?, rig.seconds(10));
    tokio::time::sleep(rest).await;
    Ok((server.cpu_time()? - before).div_duration_f64(rest) * 100.0)
}
