//! Tenants and sessions that share one PostgreSQL.

use agentic_html_backends::Postgres;
use anyhow::Result;

use super::by_contender;
use crate::{
    client::Transport,
    load::{self, Fleet, Operation},
    pages,
    report::Report,
    rig::Rig,
    server::Server,
};

/// Each sync takes 5 ms more, as on a network disk. A local one is too quick to show who waits for whom.
const SLOW_DISK: &str =
    "ALTER DATABASE load SET commit_delay = 5000; ALTER DATABASE load SET commit_siblings = 0";

/// Small, so that the time goes to the database and not to parsing.
const PAGE_BYTES: usize = 1000;

pub(super) async fn run(rig: &Rig) -> Result<Report> {
    let (mut report, postgres) = (Report::default(), Postgres::start(None));
    let database = postgres.create_database("load");
    postgres.run("load", SLOW_DISK);
    let (node, page) = ([Server::hosted(rig, &["--database-url", &database])?], pages::plain(PAGE_BYTES));
    let open =
        async |tenants, sessions| Fleet::open(&Fleet::tenants(&node, tenants).await?, sessions, &page).await;
    let (twelve, many) = rig.size((2, 3), (12, 48));
    let (quiet, one_tenant, tenants) =
        (open(1, 1).await?, open(1, twelve).await?, open(twelve, twelve).await?);
    let busy = open(1, many).await?;

    let flat_out = async |fleet: &Fleet, seconds| {
        let patch = async |number| fleet.perform(number, Transport::Grpc, Operation::Patch).await;
        load::capacity(fleet.sessions.len(), rig.seconds(seconds), patch).await
    };
    let now_and_then = async || {
        let patch = async |number| quiet.perform(number, Transport::Grpc, Operation::Patch).await;
        load::at_rate(10.0, rig.seconds(5), patch).await?.refused_only_with(&[])
    };
    let (mut rates, mut latencies) = (Vec::new(), Vec::new());
    for _ in 0..rig.size(1, 3) {
        let alone = now_and_then().await?.answered;
        let (busy_rate, beside) = tokio::try_join!(flat_out(&busy, 5), now_and_then())?;
        latencies.push([0.5, 0.95].map(|quantile| [alone.ms_at(quantile), beside.answered.ms_at(quantile)]));
        rates.push([
            flat_out(&quiet, 2).await?,
            flat_out(&one_tenant, 2).await?,
            flat_out(&tenants, 2).await?,
            busy_rate,
        ]);
    }
    quiet.audit().await?;
    one_tenant.audit().await?;

    let [one, own, apart, busy] = by_contender(&rates);
    report.add_median("One session", &one, "a second");
    report.add_ratio("Twelve sessions of one tenant ÷ one", &own, &one).at_least(3.0);
    report.add_ratio("Twelve tenants ÷ one session", &apart, &one);
    report.add_ratio("Twelve sessions of one tenant ÷ twelve tenants", &own, &apart);
    report.add_median("A busy tenant's 48 sessions", &busy, "a second");
    for (place, name) in ["p50", "p95"].into_iter().enumerate() {
        let [alone, beside] = by_contender(&latencies.iter().map(|round| round[place]).collect::<Vec<_>>());
        report.add_median(format!("A quiet tenant alone: {name}"), &alone, "ms");
        report.add_ratio(format!("Beside the busy one ÷ alone: {name}"), &beside, &alone).at_most(2.0);
    }
    Ok(report)
}
