//! What a commit costs the node and PostgreSQL, beside what its rows alone cost.

use std::time::{Duration, Instant};

use agentic_html_backends::{PgBouncer, Postgres, Redis};
use anyhow::Result;
use serde_json::json;

use super::{
    by_contender,
    neighbours::{alone, flat_out, open, with_redis},
};
use crate::{
    client::Transport,
    load::{self, Operation},
    peers::pgbench::Pgbench,
    report::Report,
    rig::Rig,
    server::{Server, family_cpu_time},
};

const LOADS: [&str; 7] = [
    "pgbench",
    "Patches of twelve tenants",
    "Patches of one tenant",
    "Patches of twelve tenants, with Redis",
    "The same behind PgBouncer",
    "Reads, with Redis",
    "Looks at a log with nothing new, with Redis",
];

pub(super) async fn run(rig: &Rig) -> Result<Report> {
    let (mut report, postgres, redis) = (Report::default(), Postgres::start(None), Redis::start(None));
    let (pooler, twelve, length) = (PgBouncer::start(postgres.port), rig.size(2, 12), rig.seconds(2));
    let [own, shared, _] = ["load", "shared", "pooled"].map(|name| postgres.create_database(name));
    let (alone, member) = (alone(rig, &own)?, with_redis(rig, &shared, &redis)?);
    let behind = with_redis(rig, &pooler.url("pooled"), &redis)?;
    let (apart, together) = (open(&alone, twelve, twelve).await?, open(&alone, 1, twelve).await?);
    let (leased, pooled) = (open(&member, twelve, twelve).await?, open(&behind, twelve, twelve).await?);
    flat_out(&apart, length / 4).await?;
    let pgbench = Pgbench::new(&postgres, "load", twelve);

    let read = async |number| leased.perform(number, Transport::Grpc, Operation::Read).await;
    let look = async |number: usize| {
        let client = leased.sessions[number % twelve].client();
        client.call("get_activity", json!({ "after_seq": u32::MAX })).await.map(drop)
    };
    let mut rounds = Vec::new();
    for _ in 0..rig.size(1, 3) {
        rounds.push([
            cost(&postgres, &alone[0], async { pgbench.run(length) }).await?,
            cost(&postgres, &alone[0], flat_out(&apart, length)).await?,
            cost(&postgres, &alone[0], flat_out(&together, length)).await?,
            cost(&postgres, &member[0], flat_out(&leased, length)).await?,
            cost(&postgres, &behind[0], flat_out(&pooled, length)).await?,
            cost(&postgres, &member[0], load::capacity(twelve, length / 2, read)).await?,
            cost(&postgres, &member[0], load::capacity(twelve, length / 2, look)).await?,
        ]);
    }
    apart.audit().await?;

    let of_load = |load: usize| by_contender(&rounds.iter().map(|round| round[load]).collect::<Vec<_>>());
    for (load, name) in LOADS.into_iter().enumerate() {
        let [rates, database, node] = of_load(load);
        report.add_median(name, &rates, "a second");
        report.add_median(format!("{name}: PostgreSQL's CPU for each"), &database, "µs");
        if load > 0 {
            report.add_median(format!("{name}: the node's CPU for each"), &node, "µs");
        }
    }
    for (load, name) in LOADS.into_iter().enumerate().filter(|(_, name)| name.starts_with("Patches")) {
        report.add_ratio(format!("{name} ÷ pgbench"), &of_load(load)[0], &of_load(0)[0]).at_least(0.5);
    }
    Ok(report)
}

/// The load's calls a second, and the microseconds of CPU time that each takes in PostgreSQL and on the node.
async fn cost(
    postgres: &Postgres,
    node: &Server,
    load: impl Future<Output = Result<f64>>,
) -> Result<[f64; 3]> {
    let cpu_times = || anyhow::Ok([family_cpu_time(postgres.process_id())?, node.cpu_time()?]);
    let (before, start) = (cpu_times()?, Instant::now());
    let rate = load.await?;
    let (calls, after) = (rate * start.elapsed().as_secs_f64(), cpu_times()?);
    let each = |after: Duration, before| after.saturating_sub(before).as_secs_f64() * 1e6 / calls;
    Ok([rate, each(after[0], before[0]), each(after[1], before[1])])
}
