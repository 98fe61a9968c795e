//! How well callers are shielded from each other.

use anyhow::{Result, ensure};
use serde_json::json;

use super::throughput::patches_per_second;
use crate::{
    client::{Client, Transport},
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
        let patch = async |number| quiet.perform(number, Transport::Grpc, Operation::Patch).await;
        load::at_rate(rig.size(10.0, 100.0), rig.seconds(20), patch).await?.refused_only_with(&[])
    };
    let mut rounds = Vec::new();
    for _ in 0..rig.size(1, 3) {
        let alone = patching().await?.answered;
        let (beside, ()) = tokio::try_join!(patching(), make_noise(rig, &node[0]))?;
        rounds.push([alone.ms_at(0.99), beside.answered.ms_at(0.99)]);
    }
    quiet.audit().await?;

    let [alone, beside] = super::by_contender(&rounds);
    report.add_median("Alone: p99", &alone, "ms");
    report.add_median("Beside the noisy tenant: p99", &beside, "ms");
    report.add_ratio("p99, beside ÷ alone", &beside, &alone).at_most(2.0);
    Ok(report)
}

/// A new tenant opens pages of 16 MiB, at ten times its rate limit.
async fn make_noise(rig: &Rig, server: &Server) -> Result<()> {
    let (limit, rate) = rig.size((1, 10.0), (6, 1.0));
    let (origin, key) = (server.origin(), server.new_tenant(json!({ "calls_per_minute": limit })).await?);
    let (size, length) = (rig.size(50_000, 16 << 20), rig.seconds(20));
    // On a thread of its own, so that copying its pages does not delay the other tenant's clock.
    let noise = tokio::task::spawn_blocking(move || {
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let (noisy, huge) = (Client::new(origin, Some(&key))?, pages::plain(size));
            load::at_rate(rate, length, async |_| noisy.open(huge.clone()).await.map(drop)).await
        })
    });
    let noise = noise.await??.refused_only_with(&["RATE_LIMITED"])?;
    ensure!(noise.answered.count() > 0 && noise.refused.count() > 0, "the noisy tenant never met its limit");
    Ok(())
}

pub(super) async fn from_overload(rig: &Rig) -> Result<Report> {
    let (mut report, node) = (Report::default(), [Server::hosted(rig, &[])?]);
    let fleet =
        Fleet::open(&Fleet::tenants(&node, rig.size(2, 20)).await?, rig.size(6, 3000), &pages::SMALL.read()?)
            .await?;
    let capacity = patches_per_second(rig, &fleet).await?;
    let before = node[0].peak_memory_mb()?;
    let patch = async |number| fleet.next_at_rest(number).perform(Transport::Grpc, Operation::Patch).await;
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
