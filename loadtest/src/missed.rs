//! The targets that are known to be missed, each with the worst figure that still lets a run pass.
//!
//! `missed.json` is read at each run, and the benchmarks in JavaScript go by it too.

use std::{collections::BTreeMap, fs, path::Path};

use anyhow::{Context, Result};

/// By figure.
pub(crate) type Allowances = BTreeMap<String, f64>;

/// By benchmark.
pub(crate) fn known() -> Result<BTreeMap<String, Allowances>> {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("missed.json");
    let read = || anyhow::Ok(serde_json::from_slice(&fs::read(&file)?)?);
    read().with_context(|| format!("{} cannot be read", file.display()))
}
