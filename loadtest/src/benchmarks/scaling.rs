//! Whether ten times the work takes more than ten times the time or memory.

use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::{Value as Json, json};

use super::by_contender;
use crate::{
    client::{Client, text},
    pages,
    report::{Report, ms_since},
    rig::Rig,
    server::Server,
};

/// Linear growth is 10, and the rest is room for noise. Quadratic growth would be 100.
pub(super) const MOST_GROWTH: f64 = 13.0;

#[derive(Clone, Copy)]
enum Dimension {
    PageBytes,
    Batch,
    Siblings,
    Versions,
    Notes,
}

pub(super) async fn run(rig: &Rig) -> Result<Report> {
    let mut report = Report::default();
    for (name, dimension, size) in [
        ("bytes in a page", Dimension::PageBytes, rig.size(2000, 1_000_000)),
        ("patches in a batch", Dimension::Batch, rig.size(1, 100)),
        ("siblings", Dimension::Siblings, rig.size(5, 2000)),
        ("versions", Dimension::Versions, rig.size(1, 100)),
        ("notes", Dimension::Notes, rig.size(1, 100)),
    ] {
        let mut rounds = Vec::new();
        for _ in 0..rig.size(1, 3) {
            let (less, more) = (cost(rig, dimension, size).await?, cost(rig, dimension, size * 10).await?);
            rounds.push([more[0] / less[0], more[1] / less[1]]);
        }
        for (measure, growth) in ["time", "memory"].into_iter().zip(by_contender(&rounds)) {
            report
                .add_median(format!("{size} to {} {name}: {measure}", size * 10), &growth, "×")
                .at_most(MOST_GROWTH);
        }
    }
    Ok(report)
}

/// The time that the work takes on a new server, and how far it raises that server's peak memory.
async fn cost(rig: &Rig, dimension: Dimension, size: usize) -> Result<[f64; 2]> {
    let server = Server::local(rig)?;
    let client = server.client(None)?;
    work(&client, Dimension::Notes, 1).await?;
    let (idle, start) = (server.peak_memory_mb()?, Instant::now());
    work(&client, dimension, size).await?;
    // Less than a megabyte is lost in the allocator's rounding.
    Ok([ms_since(start), (server.peak_memory_mb()? - idle).max(1.0)])
}

async fn work(client: &Client, dimension: Dimension, size: usize) -> Result<()> {
    const BYTES_PER_HEADING: usize = 260;
    let html = match dimension {
        Dimension::PageBytes => pages::plain(size),
        Dimension::Siblings => {
            format!("<h2 id=h0>Pots</h2><ul>{}</ul>", "<li class=pot>Pot</li>".repeat(size))
        }
        Dimension::Versions => pages::plain(25_000),
        Dimension::Batch | Dimension::Notes => pages::plain((size + 1) * BYTES_PER_HEADING),
    };
    let mut head = client.open(html).await?.version_id;
    let headings = || (0..size).map(|number| format!("#h{number}"));
    let mut selectors = vec!["#h0".to_owned()];
    match dimension {
        Dimension::PageBytes => {}
        Dimension::Batch => selectors = headings().collect(),
        Dimension::Siblings => {
            let found = client
                .call("find_elements", json!({ "version_id": head, "css": "li", "limit": size }))
                .await?;
            selectors = vec![text(&found["matches"][size - 1], "selector")?];
        }
        Dimension::Versions => {
            for number in 0..size {
                head = set_text(client, &head, &selectors, &format!("Change {number}")).await?;
            }
            client.call("get_version_history", json!({})).await?;
        }
        Dimension::Notes => {
            let note = |selector| json!({ "anchor_element": { "selector": selector }, "comment": "Shorter" });
            for notes in headings().map(note).collect::<Vec<_>>().chunks(100) {
                client
                    .call("submit_annotations", json!({ "version_id": head, "annotations": notes }))
                    .await?;
            }
        }
    }
    let head = set_text(client, &head, &selectors, "The last change").await?;
    client.call("get_annotations", json!({ "version_id": head, "limit": 1000 })).await.map(drop)
}

async fn set_text(client: &Client, version: &str, selectors: &[String], words: &str) -> Result<String> {
    let patch = |selector| json!({ "selector": selector, "action": "set_text", "content": words });
    let patches: Json = selectors.iter().map(patch).collect();
    let made = client.call("apply_patch", json!({ "version_id": version, "patches": patches })).await?;
    ensure!(made["applied_count"] == selectors.len(), "some patches failed: {}", made["failed_patches"]);
    text(&made, "new_version_id")
}
