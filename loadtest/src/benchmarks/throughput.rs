//! Durable patches to many sessions at once.

use std::{io::Write, time::Instant};

use agentic_html_backends::{Postgres, Redis};
use anyhow::Result;

use super::{by_contender, durable::mean_ms};
use crate::{
    client::Transport,
    load::{self, Fleet, Operation},
    pages,
    report::Report,
    rig::Rig,
    server::Server,
};

async fn fleet(rig: &Rig, nodes: &[Server]) -> Result<Fleet> {
    Fleet::open(&Fleet::tenants(nodes, rig.size(2, 20)).await?, rig.size(6, 200), &pages::SMALL.read()?).await
}

pub(super) async fn patches_per_second(rig: &Rig, fleet: &Fleet) -> Result<f64> {
    let patch = async |number| fleet.perform(number, Transport::Grpc, Operation::Patch).await;
    load::capacity(rig.size(3, 50), rig.seconds(4), patch).await
}

pub(super) async fn on_sqlite(rig: &Rig) -> Result<Report> {
    let (mut report, mut node) = (Report::default(), [Server::hosted(rig, &[])?]);
    let (fleet, rate) = (fleet(rig, &node).await?, rig.size(20.0, 1000.0));
    report.add("The disk's own syncs", syncs_per_second(rig)?, "a second");
    for (name, transport) in [("gRPC", Transport::Grpc), ("HTTP", Transport::Http)] {
        let patch = async |number| fleet.perform(number, transport, Operation::Patch).await;
        let tally = load::at_rate(rate, rig.seconds(10), patch).await?.refused_only_with(&[])?;
        report.add_latencies(&format!("{rate} patches a second over {name}"), &tally.answered).at_most(50.0);
    }
    let before = node[0].cpu_time()?;
    let capacity = patches_per_second(rig, &fleet).await?;
    let cpu_ms = (node[0].cpu_time()? - before).as_secs_f64() * 1e3;
    report.add("The most patches", capacity, "a second").at_least(1000.0);
    report.add("The server's CPU for each", cpu_ms / (capacity * rig.seconds(4).as_secs_f64()), "ms");

    node[0].crash_and_restart().await?;
    report.add("Found again after SIGKILL", fleet.audit().await?, "changes");
    Ok(report)
}

pub(super) async fn in_a_cluster(rig: &Rig) -> Result<Report> {
    let (mut report, postgres, redis) = (Report::default(), Postgres::start(None), Redis::start(None));
    let (database, redis_url) = (postgres.create_database("load"), redis.url());
    let flags = [
        "--database-url",
        &database,
        "--redis-url",
        &redis_url,
        "--cluster-secret",
        "the-clusters-own-secret",
    ];
    let mut nodes = Vec::new();
    for (name, count) in [("One node", 1), ("Three nodes", 3)] {
        while nodes.len() < count {
            nodes.push(Server::hosted(rig, &flags)?);
        }
        let (fleet, rate) = (fleet(rig, &nodes).await?, rig.size(10.0, 150.0));
        report.add(format!("{name}: the most patches"), patches_per_second(rig, &fleet).await?, "a second");
        let patch = async |number| fleet.perform(number, Transport::Grpc, Operation::Patch).await;
        let tally = load::at_rate(rate, rig.seconds(6), patch).await?.refused_only_with(&[])?;
        report.add_latencies(&format!("{name}, {rate} patches a second"), &tally.answered);
        if count > 1 {
            add_forwarding(rig, &fleet, &mut report).await?;
        }
        fleet.audit().await?;
    }
    Ok(report)
}

async fn add_forwarding(rig: &Rig, fleet: &Fleet, report: &mut Report) -> Result<()> {
    let mut rounds = Vec::new();
    for session in fleet.sessions.iter().take(rig.size(1, 11)) {
        let at = async |node| {
            mean_ms(rig.size(1, 20), async || {
                session.perform_at(Some(node), Transport::Grpc, Operation::Patch).await
            })
            .await
        };
        let (direct, forwarded) = (at(0).await?, at(1).await?);
        rounds.push([direct, forwarded - direct]);
    }
    let [direct, extra] = by_contender(&rounds);
    report.add_median("A patch at its session's owner", &direct, "ms");
    report.add_median("What forwarding adds", &extra, "ms");
    Ok(())
}

/// Appends a block and syncs it, again and again, on the disk that the servers use.
fn syncs_per_second(rig: &Rig) -> Result<f64> {
    let (mut file, start, mut syncs) = (tempfile::tempfile_in(&rig.out)?, Instant::now(), 0);
    while start.elapsed() < rig.seconds(1) {
        file.write_all(&[0; 4096])?;
        file.sync_all()?;
        syncs += 1;
    }
    Ok(f64::from(syncs) / start.elapsed().as_secs_f64())
}
