//! The benchmarks. Each checks its own results, whatever the times.

mod command_line;
mod durable;
mod edits;
mod engine;
mod history;
mod isolation;
mod memory;
mod microformats;
mod mixed;
mod neighbours;
mod scaling;
mod throughput;

use anyhow::Result;

use crate::{report::Report, rig::Rig};

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(crate) enum Benchmark {
    /// A gated patch in the engine, beside cheerio, lol_html and html5ever
    Engine,
    /// A catalogue's graph and tools, beside html5ever
    Microformats,
    /// One durable patch over HTTP, beside cheerio and the npm tool
    Durable,
    /// A call from the command line, beside the npm tool's
    Cli,
    /// 1,000 patches a second on SQLite
    Throughput,
    /// Patches on PostgreSQL and Redis, with one node and three
    Cluster,
    /// Reads, notes, patches, streams and verifications together
    Mixed,
    /// An idle server, and one with 10,000 sessions
    Memory,
    /// Storing and reading 1,000 versions of a large page
    History,
    /// Ten times the page, batch, siblings, versions and notes
    Scaling,
    /// A tenant beside one that is far over its limit
    Fairness,
    /// A busy tenant's own sessions, and a quiet tenant beside them, on PostgreSQL
    Neighbours,
    /// Twice the load that a node can take
    Overload,
    /// Fifteen minutes of the mixed load
    Soak,
}

impl Benchmark {
    pub(crate) async fn run(self, rig: &Rig) -> Result<Report> {
        match self {
            Self::Engine => engine::run(rig),
            Self::Microformats => microformats::run(rig),
            Self::Durable => durable::run(rig).await,
            Self::Cli => command_line::run(rig).await,
            Self::Throughput => throughput::on_sqlite(rig).await,
            Self::Cluster => throughput::in_a_cluster(rig).await,
            Self::Mixed => mixed::run(rig).await,
            Self::Memory => memory::run(rig).await,
            Self::History => history::run(rig).await,
            Self::Scaling => scaling::run(rig).await,
            Self::Fairness => isolation::from_a_noisy_tenant(rig).await,
            Self::Neighbours => neighbours::run(rig).await,
            Self::Overload => isolation::from_overload(rig).await,
            Self::Soak => mixed::soak(rig).await,
        }
    }
}

/// Turns one row of times for each round into one series for each contender.
fn by_contender<const N: usize>(rounds: &[[f64; N]]) -> [Vec<f64>; N] {
    std::array::from_fn(|contender| rounds.iter().map(|round| round[contender]).collect())
}
