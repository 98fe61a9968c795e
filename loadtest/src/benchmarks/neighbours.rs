//! Tenants and sessions that share one PostgreSQL.

use std::time::Duration;

use agentic_html_backends::{Link, Postgres, Redis};
use anyhow::Result;

use super::by_contender;
use crate::{
    client::Transport,
    load::{self, Fleet, Operation},
    pages,
    report::{Figure, Report},
    rig::Rig,
    server::Server,
};

/// Each sync takes 5 ms more, as on a network disk. A local one is too quick to show who waits for whom.
const SLOW_DISK: &str =
    "ALTER DATABASE slow SET commit_delay = 5000; ALTER DATABASE slow SET commit_siblings = 0";

/// Small, so that the time goes to the database and not to parsing.
const PAGE_BYTES: usize = 1000;
const FAR_AWAY: Duration = Duration::from_millis(2);

pub(super) async fn run(rig: &Rig) -> Result<Report> {
    let (mut report, postgres) = (Report::default(), Postgres::start(None));
    let link = Link::with_round_trip(FAR_AWAY);
    link.lead_to(postgres.port);
    let far_away =
        |name| postgres.create_database(name).replace(&postgres.port.to_string(), &link.port.to_string());
    let (near, slow, redis) =
        (postgres.create_database("near"), postgres.create_database("slow"), Redis::start(None));
    postgres.run("slow", SLOW_DISK);
    add_twelve(rig, "Nearby", alone(rig, &near)?, &mut report).await?;
    add_twelve(rig, "2 ms away", alone(rig, &far_away("far"))?, &mut report).await?;
    add_twelve(rig, "2 ms away, with Redis", with_redis(rig, &far_away("shared"), &redis)?, &mut report)
        .await?;
    add_twelve(rig, "Slow disk", alone(rig, &slow)?, &mut report).await?.at_least(3.0);
    add_quiet_tenant(rig, &slow, &mut report).await?;
    Ok(report)
}

pub(super) fn alone(rig: &Rig, database: &str) -> Result<[Server; 1]> {
    Ok([Server::hosted(rig, &["--database-url", database])?])
}

/// A cluster of one node, which checks at each call that it still owns the session.
pub(super) fn with_redis(rig: &Rig, database: &str, redis: &Redis) -> Result<[Server; 1]> {
    let flags = [
        "--database-url",
        database,
        "--redis-url",
        &redis.url(),
        "--cluster-secret",
        "the-clusters-own-secret",
    ];
    Ok([Server::hosted(rig, &flags)?])
}

pub(super) async fn open(node: &[Server], tenants: usize, sessions: usize) -> Result<Fleet> {
    Fleet::open(&Fleet::tenants(node, tenants).await?, sessions, &pages::plain(PAGE_BYTES)).await
}

/// Patches a second, when each session patches again as soon as it is answered.
pub(super) async fn flat_out(fleet: &Fleet, length: Duration) -> Result<f64> {
    let patch = async |number| fleet.perform(number, Transport::Grpc, Operation::Patch).await;
    load::capacity(fleet.sessions.len(), length, patch).await
}

/// It gives the figure of what twelve sessions gain over one, which depends on how long one has to wait.
async fn add_twelve<'a>(
    rig: &Rig,
    name: &str,
    node: [Server; 1],
    report: &'a mut Report,
) -> Result<&'a mut Figure> {
    let twelve = rig.size(2, 12);
    let fleets =
        [open(&node, 1, 1).await?, open(&node, 1, twelve).await?, open(&node, twelve, twelve).await?];
    let mut rounds = vec![[0.0; 3]; rig.size(1, 3)];
    for rates in &mut rounds {
        for (rate, fleet) in rates.iter_mut().zip(&fleets) {
            *rate = flat_out(fleet, rig.seconds(1)).await?;
        }
    }
    fleets[1].audit().await?;

    let [one, together, apart] = by_contender(&rounds);
    report.add_median(format!("{name}: one session"), &one, "a second");
    report.add_median(format!("{name}: twelve tenants"), &apart, "a second");
    report
        .add_ratio(format!("{name}: twelve sessions of one tenant ÷ twelve tenants"), &together, &apart)
        .at_least(0.8);
    Ok(report.add_ratio(format!("{name}: twelve sessions of one tenant ÷ one"), &together, &one))
}

async fn add_quiet_tenant(rig: &Rig, database: &str, report: &mut Report) -> Result<()> {
    let node = alone(rig, database)?;
    let (quiet, busy) = (open(&node, 1, 1).await?, open(&node, 1, rig.size(3, 48)).await?);
    let now_and_then = async || {
        let patch = async |number| quiet.perform(number, Transport::Grpc, Operation::Patch).await;
        load::at_rate(20.0, rig.seconds(3), patch).await?.refused_only_with(&[])
    };
    let (mut rates, mut latencies) = (Vec::new(), Vec::new());
    for _ in 0..rig.size(1, 3) {
        let alone = now_and_then().await?.answered;
        let (rate, beside) = tokio::try_join!(flat_out(&busy, rig.seconds(3)), now_and_then())?;
        latencies.push([0.5, 0.95].map(|quantile| [alone.ms_at(quantile), beside.answered.ms_at(quantile)]));
        rates.push(rate);
    }
    quiet.audit().await?;

    report.add_median("Slow disk: a busy tenant's 48 sessions", &rates, "a second");
    for (place, name) in ["p50", "p95"].into_iter().enumerate() {
        let [alone, beside] = by_contender(&latencies.iter().map(|round| round[place]).collect::<Vec<_>>());
        report.add_median(format!("A quiet tenant alone: {name}"), &alone, "ms");
        report.add_ratio(format!("Beside the busy one ÷ alone: {name}"), &beside, &alone).at_most(2.0);
    }
    Ok(())
}
