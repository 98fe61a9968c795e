#![allow(clippy::unwrap_used, reason = "a helper that fails is a test that fails")]

mod exports;
mod files;
mod operations;
mod properties;
mod together;
mod tracing;

use agentic_html_sketch::{MOST_OPERATIONS, Napkin, Sketch};
use serde_json::Value as Json;

const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../tests/fixtures/sketches/shop.napkin");

fn sample_text() -> String {
    std::fs::read_to_string(SAMPLE).unwrap()
}

fn sample() -> Napkin {
    Napkin::read(sample_text().as_bytes()).unwrap()
}

#[track_caller]
fn applied(sketch: &Sketch, operations: Json) -> Sketch {
    sketch.apply(&operations, MOST_OPERATIONS).unwrap().sketch
}

/// The sketch as its file has it.
fn json_of(sketch: &Sketch) -> Json {
    serde_json::from_slice(&sketch.to_bytes()).unwrap()
}
