//! Traces a saved capture, for `loadtest/apps`: `trace_capture FOLDER CAPTURE SERVED`.
//!
//! `SERVED` is a JSON object of what has been fetched. It prints what is still wanted, or else the traces by
//! the numbers that the capture gave its elements.

use std::error::Error;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use agentic_html_source::{Captured, Position, Project, Served, capture_script, trace};
use serde_json::{Value, json};

fn main() -> Result<(), Box<dyn Error>> {
    let [folder, capture, served] = &env::args().skip(1).collect::<Vec<_>>()[..] else {
        println!("{}", capture_script());
        return Ok(());
    };
    let page = Captured::read(&fs::read_to_string(capture)?, Default::default())?;
    let served: std::collections::BTreeMap<String, Option<String>> =
        serde_json::from_slice(&fs::read(served)?)?;
    let served: Served =
        served.into_iter().map(|(path, body)| (path, body.map(String::into_bytes))).collect();
    let wants = page.wants(&served);
    if !wants.is_empty() {
        println!("{}", json!({ "wants": wants }));
        return Ok(());
    }
    let listed =
        Command::new("git").args(["-C", folder, "ls-files", "-coz", "--exclude-standard"]).output()?;
    let read = |path: &str| Some((path.to_owned(), fs::read(format!("{folder}/{path}")).ok()?.into()));
    let files = str::from_utf8(&listed.stdout)?.split('\0').filter_map(read).collect();
    let project = Project { root: folder.clone(), files };
    let start = Instant::now();
    let traces = trace(&page, &served, &project);
    let milliseconds = start.elapsed().as_millis();
    let place = |at: &Position| json!({ "path": at.path, "line": at.line, "column": at.column });
    let described = |(number, node): (&u32, &u32)| {
        let trace = traces.get(node)?;
        let source = trace.source.as_ref().map(|source| {
            let mut fields = place(&source.at);
            fields["kind"] = format!("{:?}", source.kind).to_lowercase().into();
            fields["instances"] = source.instances.into();
            fields["used_from"] = source.used_from.iter().map(place).collect();
            fields
        });
        let literals = trace
            .literals
            .iter()
            .map(|literal| json!({ "at": place(&literal.at), "text": literal.text, "range": literal.range }));
        let candidates: Vec<Value> = trace.candidates.iter().map(place).collect();
        Some((
            number.to_string(),
            json!({ "source": source, "candidates": candidates, "literals": literals.collect::<Vec<_>>() }),
        ))
    };
    let traces: serde_json::Map<_, _> = page.numbers.iter().filter_map(described).collect();
    println!(
        "{}",
        json!({ "traces": traces, "html": page.document.text(), "error": page.build_error, "milliseconds": milliseconds })
    );
    Ok(())
}
