//! Measures agentic-html beside its peers, and under load.

mod benchmarks;
mod client;
mod load;
mod missed;
mod pages;
mod peers;
mod plot;
mod report;
mod rig;
mod server;
mod site;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};

use self::{benchmarks::Benchmark, report::Standing, rig::Rig};

/// Prints each benchmark's figures as a table, and saves them as JSON and plots. Fails if a target is missed,
/// unless `missed.json` allows that much.
#[derive(Parser)]
struct Options {
    /// The benchmarks to run [default: all, but `releases` only with --against or --smoke]
    benchmarks: Vec<Benchmark>,
    /// Run each for a moment, checking its results and not its targets
    #[arg(long)]
    smoke: bool,
    /// How long `soak` lasts
    #[arg(long, default_value_t = 15)]
    soak_minutes: u16,
    /// The binary to measure [default: the one beside this program]
    #[arg(long, env = "AGENTIC_HTML_BIN")]
    binary: Option<PathBuf>,
    /// Another release's binary, for `releases` [default: the same one, which shows the noise]
    #[arg(long)]
    against: Option<PathBuf>,
    /// Where the reports go. The servers keep their data there too, so it must be on a real disk
    #[arg(long, default_value = "target/loadtest")]
    out: PathBuf,
}

// One thread, which leaves the other cores to the server.
#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let Options { mut benchmarks, smoke, soak_minutes, binary, against, out } = Options::parse();
    if benchmarks.is_empty() {
        benchmarks.extend(Benchmark::value_variants());
        benchmarks.retain(|&benchmark| benchmark != Benchmark::Releases || smoke || against.is_some());
    }
    let rig = Rig::new(binary, against, out, smoke, soak_minutes)?;
    let (allowances, mut known, mut failed) = (missed::known()?, Vec::new(), Vec::new());
    for benchmark in benchmarks {
        let name = format!("{benchmark:?}").to_lowercase();
        let mut report = benchmark.run(&rig).await.with_context(|| format!("`{name}` went wrong"))?;
        allowances.get(&name).into_iter().for_each(|allowances| report.allow(allowances));
        println!("## {name}\n\n{report}");
        report.save(&rig.out.join(&name))?;
        known.extend(report.that_are(Standing::KnownMiss).map(|figure| format!("{name}: {figure}")));
        failed.extend(report.that_are(Standing::Missed).map(|figure| format!("{name}: {figure}")));
    }
    if !smoke && !known.is_empty() {
        println!("These missed their targets, as missed.json expects:\n{}", known.join("\n"));
    }
    ensure!(smoke || failed.is_empty(), "these missed their targets:\n{}", failed.join("\n"));
    Ok(())
}
