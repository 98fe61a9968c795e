//! Times a gated patch, cheerio's ungated round trip and a plain html5ever parse, taking turns in one run.

mod cheerio;
mod edits;

use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use agentic_html_engine::{Document, Limits, Patch};
use html5ever::tendril::TendrilSink;
use markup5ever_rcdom::RcDom;

use self::cheerio::Cheerio;

type Outcome<T> = Result<T, Box<dyn Error>>;

const EDITS_PER_ROUND: usize = 21;
const ROUNDS: usize = 11;
/// Node needs about this much HTML through cheerio before its compiler has finished with it.
const WARM_UP_BYTES: usize = 20 << 20;
/// The run fails if a patch is not this many times as fast as cheerio.
const TARGET: f64 = 10.0;

/// Seconds for one edit, or one parse.
struct Round {
    patch: f64,
    cheerio: f64,
    parse: f64,
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Outcome<()> {
    let mut cheerio = Cheerio::start()?;
    let mut least = f64::INFINITY;
    println!("| Page | Size | Gated patch | cheerio | html5ever parse | cheerio ÷ patch | parse ÷ patch |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for path in std::env::args_os().skip(1) {
        let path = Path::new(&path);
        let bytes = std::fs::read(path).map_err(|error| format!("{}: {error}", path.display()))?;
        let page = Document::parse(bytes.into(), Limits::default())?;
        let patches = edits::chain(&page, EDITS_PER_ROUND)?;
        for _ in 0..WARM_UP_BYTES.div_ceil(page.bytes().len() * EDITS_PER_ROUND) {
            round(&page, &patches, &mut cheerio)?;
        }
        let rounds =
            (0..ROUNDS).map(|_| round(&page, &patches, &mut cheerio)).collect::<Outcome<Vec<_>>>()?;

        let time = |of: fn(&Round) -> f64| format!("{:.2} ms", spread(&rounds, of)[1] * 1e3);
        let ratio = |[low, median, high]: [f64; 3]| format!("{median:.2} ({low:.2} to {high:.2})");
        let speed_up = spread(&rounds, |round| round.cheerio / round.patch);
        least = least.min(speed_up[1]);
        println!(
            "| {} | {} KB | {} | {} | {} | {} | {} |",
            path.file_stem().unwrap_or_default().display(),
            page.bytes().len() / 1000,
            time(|round| round.patch),
            time(|round| round.cheerio),
            time(|round| round.parse),
            ratio(speed_up),
            ratio(spread(&rounds, |round| round.parse / round.patch)),
        );
    }
    if least < TARGET {
        return Err(format!(
            "a patch is only {least:.1} times as fast as cheerio, and the target is {TARGET}"
        )
        .into());
    }
    Ok(())
}

fn round(first: &Document, patches: &[Patch], cheerio: &mut Cheerio) -> Outcome<Round> {
    // A copy has no selector index, as no later version has either.
    let mut page = first.clone();
    let start = Instant::now();
    for patch in patches {
        page = edits::apply(&page, patch)?;
    }
    let patching = start.elapsed().as_secs_f64();

    let (html, editing) = cheerio.edit(first.text(), patches)?;
    let theirs = Document::parse(agentic_html_engine::encode_page(&html).into(), Limits::default())?;
    if edits::substance(&theirs) != edits::substance(&page) {
        return Err("cheerio and the engine made different pages".into());
    }

    let parse_once = |_| {
        let start = Instant::now();
        let _freed_off_the_clock =
            black_box(html5ever::parse_document(RcDom::default(), Default::default()).one(first.text()));
        start.elapsed().as_secs_f64()
    };
    let parsing: f64 = patches.iter().map(parse_once).sum();
    let count = patches.len() as f64;
    Ok(Round { patch: patching / count, cheerio: editing / count, parse: parsing / count })
}

/// The lowest, the median and the highest.
fn spread(rounds: &[Round], of: fn(&Round) -> f64) -> [f64; 3] {
    let mut values: Vec<f64> = rounds.iter().map(of).collect();
    values.sort_by(f64::total_cmp);
    [values[0], values[values.len() / 2], values[values.len() - 1]]
}
