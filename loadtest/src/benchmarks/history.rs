//! A long history of a large page: what it takes to store, and to read.

use std::{fs, path::Path, time::Instant};

use anyhow::Result;

use crate::{
    client::Transport,
    load::{Operation, Session},
    pages,
    report::{Report, median, ms_since},
    rig::{Rig, progress},
    server::Server,
};

/// More than lie between two full copies, so the sample has a version at every distance from one.
const VERSIONS_READ: usize = 70;

pub(super) async fn run(rig: &Rig) -> Result<Report> {
    let (mut server, html) = (Server::local(rig)?, rig.size(pages::SMALL, pages::LARGE).read()?);
    let (client, edits) = (server.client(None)?, rig.size(5, 1000usize));
    let session = Session::open(vec![client.clone()], html.clone(), pages::targets(&html)?.into()).await?;
    for _ in progress("Editing", edits).wrap_iter(0..edits) {
        session.perform(Transport::Http, Operation::Patch).await?;
    }
    let mut report = Report::default();
    let stored = folder_size(&server.data())?;
    report.add(format!("{edits} edits, with the write-ahead log"), stored as f64 / 1e6, "MB").at_most(10.0);

    // A version that has been read is cached, so each round has a new server and reads each version once.
    let versions = session.versions().await;
    let mut samples = vec![Vec::new(); VERSIONS_READ.min(edits - 1)];
    for _ in 0..rig.size(1, 5) {
        server.crash_and_restart().await?;
        client.peek(&versions[0]).await?;
        for (version, samples) in versions.iter().rev().zip(&mut samples) {
            let start = Instant::now();
            client.peek(version).await?;
            samples.push(ms_since(start));
        }
    }
    let reads: Vec<f64> = samples.iter().map(|samples| median(samples)).collect();
    let slowest = reads.iter().copied().fold(0.0, f64::max);
    report.add_median("Reading a version, cold", &reads, "ms");
    report.add("The slowest version ÷ the head", slowest / reads[0], "×").at_most(3.0);
    report.add("Found again", session.audit().await? as f64, "changes");
    Ok(report)
}

fn folder_size(folder: &Path) -> Result<u64> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.metadata()?.len())).sum()
}
