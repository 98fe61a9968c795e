//! How well callers are shielded from each other.

use anyhow::{Result, ensure};
use serde_json::json;

use super::throughput::patches_per_second;
use crate::{
    client::{Client, Door},
    load::{self, Fleet, Operation},
    pages,
    report::Report,
    rig::Rig,
    server::Server,
};

pub(super) async fn from_a_noisy_tenant(rig: &Rig) -> Result<Report> {
    let (mut report, node) = (Report::default(), [Server::hosted(rig, &[])?]);
    let quiet = Fleet::open(&Fleet::tenants(&node, 1).await?, rig.size(2, 50), &pages::SMALL.read()?).await?;
    let patching = async || {
        let patch = async |number| quiet.perform(number, Door::Grpc, Operation::Patch).await;
        load::at_rate(rig.size(10.0, 100.0), rig.seconds(20), patch).await?.refused_only_with(&[])
    };
    let alone = patching().await?.answered;

    let (limit, rate) = rig.size((1, 10.0), (6, 1.0));
    let (origin, key) = (node[0].origin(), node[0].new_tenant(json!({ "calls_per_minute": limit })).await?);
    let huge = pages::plain(rig.size(50_000, 16 << 20));
    // On a thread of its own, so that copying its pages does not delay the other tenant's clock.
    let (runtime, length) =
        (tokio::runtime::Builder::new_current_thread().enable_all().build()?, rig.seconds(20));
    let noise = tokio::task::spawn_blocking(move || {
        runtime.block_on(async {
            let noisy = Client::new(origin, Some(&key))?;
            load::at_rate(rate, length, async |_| noisy.open(huge.clone()).await.map(drop)).await
        })
    });
    let beside = patching().await?.answered;
    let noise = noise.await??.refused_only_with(&["RATE_LIMITED"])?;
    ensure!(noise.answered.count() > 0 && noise.refused.count() > 0, "the noisy tenant never met its limit");
    quiet.audit().await?;

    report.add_latencies("Alone", &alone);
    report.add_latencies("Beside the noisy tenant", &beside);
    report.add("p99, beside ÷ alone", beside.ms_at(0.99) / alone.ms_at(0.99), "×").at_most(2.0);
    Ok(report)
}

pub(super) async fn from_overload(rig: &Rig) -> Result<Report> {
    let (mut report, node) = (Report::default(), [Server::hosted(rig, &[])?]);
    // Enough sessions that no call waits in the generator for the one before it.
    let fleet =
        Fleet::open(&Fleet::tenants(&node, rig.size(2, 20)).await?, rig.size(6, 3000), &pages::SMALL.read()?)
            .await?;
    let capacity = patches_per_second(rig, &fleet).await?;
    let before = node[0].peak_memory_mb()?;
    let patch = async |number| fleet.perform(number, Door::Grpc, Operation::Patch).await;
    let tally =
        load::at_rate(2.0 * capacity, rig.seconds(8), patch).await?.refused_only_with(&["UNAVAILABLE"])?;

    report.add("Offered", 2.0 * capacity, "a second");
    report.add("Accepted ÷ capacity", tally.answered_per_second() / capacity, "×").at_least(0.7);
    report.add_latencies("Accepted", &tally.answered);
    report.add("Refused as UNAVAILABLE", tally.refused.count() as f64, "calls").at_least(1.0);
    report.add_latencies("Refused", &tally.refused).at_most(100.0);
    report.add("Dropped by the generator", tally.dropped as f64, "calls").at_most(0.0);
    report.add("Peak memory, after ÷ before", node[0].peak_memory_mb()? / before, "×").at_most(1.5);
    report.add("Found again", fleet.audit().await?, "changes");
    Ok(report)
}
