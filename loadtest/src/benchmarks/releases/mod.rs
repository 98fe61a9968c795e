//! This binary beside another release's, taking turns at the same calls.

mod subject;

use agentic_html_backends::Postgres;
use anyhow::{Context, Result};
use serde_json::json;

use self::subject::{Call, Source, Subject};
use super::{by_contender, durable::mean_ms};
use crate::{
    client::Client,
    pages,
    report::{Report, median},
    rig::{Rig, progress},
    server::Server,
};

const MOST_SLOWDOWN: f64 = 1.1;
/// A side makes calls for about this long at a time, so that what it does after a reply falls on itself.
const TURN_MS: f64 = 90.0;

#[derive(Clone, Copy)]
enum Size {
    Tiny,
    Small,
    Large,
}

/// Those that may start a browser come last.
const PATHS: [(&str, Call, Source, Size); 19] = [
    ("Open 25 KB", Call::Open, Source::Upload, Size::Small),
    ("Open 1 MB", Call::Open, Source::Upload, Size::Large),
    ("Open a file of 25 KB", Call::Open, Source::File, Size::Small),
    ("Read a region of 25 KB", Call::Region, Source::Upload, Size::Small),
    ("Read a region of a file of 1 MB", Call::Region, Source::File, Size::Large),
    ("Read an outline", Call::Outline, Source::Upload, Size::Small),
    ("Find in 1 MB", Call::Find, Source::Upload, Size::Large),
    ("Export 1 MB", Call::Export, Source::Upload, Size::Large),
    ("Patch 25 KB", Call::Patch, Source::Upload, Size::Small),
    ("Patch 25 KB over gRPC", Call::GrpcPatch, Source::Upload, Size::Small),
    ("Patch a file of 25 KB", Call::Patch, Source::File, Size::Small),
    ("Patch 1 MB", Call::Patch, Source::Upload, Size::Large),
    ("Patch a file of 1 MB", Call::Patch, Source::File, Size::Large),
    ("A run with a step and a patch", Call::Run, Source::Upload, Size::Small),
    ("Edit a sketch", Call::Draw, Source::Sketch, Size::Tiny),
    ("A verified patch", Call::VerifiedPatch, Source::Upload, Size::Tiny),
    ("Send, wait for, list and resolve a note", Call::Note, Source::Upload, Size::Small),
    ("The same on a file", Call::Note, Source::File, Size::Small),
    ("The same beside 200 source files", Call::Note, Source::FileAmongSources, Size::Small),
];

pub(super) async fn run(rig: &Rig) -> Result<Report> {
    let (mut report, postgres) = (Report::default(), Postgres::start(None));
    let tiny = pages::plain(4000);
    let pages = rig.size([&tiny; 3].map(String::clone), [tiny, pages::SMALL.read()?, pages::LARGE.read()?]);
    for (backend, postgres) in [("SQLite", None), ("PostgreSQL", Some(&postgres))] {
        // A hosted server has no files, and a render is the same on both.
        let is_wanted = |(_, call, source, _): &&(_, Call, Source, _)| {
            postgres.is_none() || (!source.is_file() && *call != Call::VerifiedPatch)
        };
        let paths: Vec<_> = PATHS.iter().filter(is_wanted).collect();
        let (pairs, mut rounds) = (rig.size(1, 3), vec![Vec::new(); paths.len()]);
        let bar = progress(backend, pairs * paths.len());
        // One process can be luckier than the next, so there are several pairs of them.
        for pair in 0..pairs {
            let mut servers = serve_both(rig, postgres, pair).await?;
            for (&&(name, call, source, size), rounds) in paths.iter().zip(&mut rounds) {
                // Its cost follows the project's size, which would be whatever the rows before it had left.
                if call == Call::Note && source.is_file() {
                    servers = serve_both(rig, postgres, pair).await?;
                }
                let measured = take_turns(rig, &servers, call, source, &pages[size as usize], pair).await;
                rounds.extend(measured.with_context(|| format!("{backend}: {name}"))?);
                bar.inc(1);
            }
        }
        for ((name, ..), rounds) in paths.into_iter().zip(rounds) {
            let [ours, theirs] = by_contender(&rounds);
            let name = format!("{backend}: {name}, {:.2} ÷ {:.2} ms", median(&ours), median(&theirs));
            report.add_ratio(name, &ours, &theirs).at_most(MOST_SLOWDOWN);
        }
    }
    Ok(report)
}

async fn serve_both(rig: &Rig, postgres: Option<&Postgres>, pair: usize) -> Result<[(Server, Client); 2]> {
    let ours = serve(rig, postgres, &format!("ours{pair}")).await?;
    Ok([ours, serve(&rig.of_other_release(), postgres, &format!("theirs{pair}")).await?])
}

async fn serve(rig: &Rig, postgres: Option<&Postgres>, database: &str) -> Result<(Server, Client)> {
    let (server, key) = match postgres {
        None => (Server::local(rig)?, None),
        Some(postgres) => {
            let server = Server::hosted(rig, &["--database-url", &postgres.create_database(database)])?;
            let key = server.new_tenant(json!({})).await?;
            (server, Some(key))
        }
    };
    let client = server.client(key.as_deref())?;
    Ok((server, client))
}

/// For each round, each side's milliseconds a call. A round goes A, B, B, A, so that a drift cancels out.
async fn take_turns(
    rig: &Rig,
    [ours, theirs]: &[(Server, Client); 2],
    call: Call,
    source: Source,
    html: &str,
    pair: usize,
) -> Result<Vec<[f64; 2]>> {
    let mut subjects = [
        Subject::open(&ours.0, &ours.1, source, html).await.context("this binary")?,
        Subject::open(&theirs.0, &theirs.1, source, html).await.context("the other binary")?,
    ];
    let mut turn = async |side: usize, count| {
        let ms = mean_ms(count, async || subjects[side].perform(call).await).await;
        ms.context(["this binary", "the other binary"][side])
    };
    let mut slowest = TURN_MS;
    for _ in 0..rig.size(0, 2) {
        slowest = turn(0, 1).await?.max(turn(1, 1).await?);
    }
    let (count, mut rounds) = (((TURN_MS / slowest) as usize).clamp(1, 100), Vec::new());
    for round in 0..rig.size(1, 3) {
        let (first, mut totals) = ((pair + round) % 2, [0.0; 2]);
        let order = [first, 1 - first, 1 - first, first];
        // A render is too slow to be made twice in a round.
        let order = &order[..if call == Call::VerifiedPatch { 2 } else { rig.size(2, 4) }];
        for &side in order {
            totals[side] += turn(side, count).await?;
        }
        rounds.push(totals.map(|total| total * 2.0 / order.len() as f64));
    }
    Ok(rounds)
}
