//! A whole process: start, read one element, print it and end.

use std::{process::Command, time::Instant};

use anyhow::{Result, ensure};

use super::by_contender;
use crate::{
    pages,
    peers::npm_tool::NpmTool,
    report::{Report, ms_since},
    rig::Rig,
    server::Server,
};

pub(super) async fn run(rig: &Rig) -> Result<Report> {
    let (server, html) = (Server::local(rig)?, pages::plain(25_000));
    let npm_tool = NpmTool::open(rig, &html).await?;
    let version = server.client(None)?.open(html).await?.version_id;
    let round = |_| {
        let mut ours = Command::new(&rig.binary);
        ours.arg("--project").arg(server.project());
        Ok([read_a_heading(ours, &version)?, read_a_heading(npm_tool.command(), &npm_tool.first_version)?])
    };
    let [ours, theirs] = by_contender(&(0..rig.size(1, 11)).map(round).collect::<Result<Vec<_>>>()?);

    let mut report = Report::default();
    report.add_median("A call from the command line", &ours, "ms").at_most(30.0);
    report.add_ratio("The npm tool ÷ ours", &theirs, &ours).at_least(30.0);
    Ok(report)
}

fn read_a_heading(mut tool: Command, version: &str) -> Result<f64> {
    let start = Instant::now();
    let output = tool.args(["region", version, "#h4", "--json"]).output()?;
    let elapsed = ms_since(start);
    ensure!(String::from_utf8_lossy(&output.stdout).contains("Clay pot no. 4"), "{output:?}");
    Ok(elapsed)
}
