//! The benchmarks. Each checks its own results, whatever the times.

mod accounts;
mod assets;
mod command_line;
mod commits;
mod durable;
mod edits;
mod engine;
mod history;
mod isolation;
mod memory;
mod microformats;
mod mixed;
mod neighbours;
mod notes;
mod releases;
mod scaling;
mod sites;
mod stylesheet;
mod throughput;

use anyhow::Result;

use crate::{report::Report, rig::Rig};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub(crate) enum Benchmark {
    /// A gated patch in the engine, beside cheerio, lol_html and html5ever
    Engine,
    /// A gated patch to a rule of Bootstrap's stylesheet, beside PostCSS
    Stylesheet,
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
    /// One node's patches beside pgbench, and the CPU time that a call takes on the node and in PostgreSQL
    Commits,
    /// Adding 10,000 members and 10,000 share links
    Accounts,
    /// Reads, notes, patches, streams and verifications together
    Mixed,
    /// An idle server, and one with 10,000 sessions
    Memory,
    /// Storing and reading 1,000 versions of a large page
    History,
    /// A patch beside 500 notes and beside none, over 500 versions
    Notes,
    /// Ten times the page, batch, siblings, versions and notes
    Scaling,
    /// Opening and patching a site of 1,000 pages, beside git and cheerio, and one of 10,000
    Sites,
    /// A page with a video of 150 MB, and one with 2,000 pictures
    Assets,
    /// A tenant beside one that is far over its limit
    Fairness,
    /// A busy tenant's own sessions, and a quiet tenant beside them, on PostgreSQL
    Neighbours,
    /// Twice the load that a node can take
    Overload,
    /// Fifteen minutes of the mixed load
    Soak,
    /// Each kind of call, beside the binary given as `--against`
    Releases,
}

impl Benchmark {
    pub(crate) async fn run(self, rig: &Rig) -> Result<Report> {
        match self {
            Self::Engine => engine::run(rig),
            Self::Stylesheet => stylesheet::run(rig),
            Self::Microformats => microformats::run(rig),
            Self::Durable => durable::run(rig).await,
            Self::Cli => command_line::run(rig).await,
            Self::Throughput => throughput::on_sqlite(rig).await,
            Self::Cluster => throughput::in_a_cluster(rig).await,
            Self::Commits => commits::run(rig).await,
            Self::Accounts => accounts::run(rig).await,
            Self::Mixed => mixed::run(rig).await,
            Self::Memory => memory::run(rig).await,
            Self::History => history::run(rig).await,
            Self::Notes => notes::run(rig).await,
            Self::Scaling => scaling::run(rig).await,
            Self::Sites => sites::run(rig).await,
            Self::Assets => assets::run(rig).await,
            Self::Fairness => isolation::from_a_noisy_tenant(rig).await,
            Self::Neighbours => neighbours::run(rig).await,
            Self::Overload => isolation::from_overload(rig).await,
            Self::Soak => mixed::soak(rig).await,
            Self::Releases => releases::run(rig).await,
        }
    }
}

/// Turns one row of times for each round into one series for each contender.
fn by_contender<const N: usize>(rounds: &[[f64; N]]) -> [Vec<f64>; N] {
    std::array::from_fn(|contender| rounds.iter().map(|round| round[contender]).collect())
}
