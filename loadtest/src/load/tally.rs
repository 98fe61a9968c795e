//! What became of a load's calls.

use std::{
    collections::BTreeSet,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use hdrhistogram::Histogram;

use crate::client::Refusal;

#[derive(Clone)]
pub(crate) struct Latencies(Histogram<u64>);

impl Default for Latencies {
    fn default() -> Self {
        Self(Histogram::new(3).expect("three significant figures are allowed"))
    }
}

impl Latencies {
    pub(crate) fn count(&self) -> u64 {
        self.0.len()
    }

    pub(crate) fn ms_at(&self, quantile: f64) -> f64 {
        self.0.value_at_quantile(quantile) as f64 / 1e3
    }
}

#[derive(Default)]
pub(crate) struct Tally {
    pub answered: Latencies,
    pub refused: Latencies,
    codes: BTreeSet<String>,
    pub dropped: usize,
    pub elapsed: Duration,
}

impl Tally {
    /// Passes on any failure that is not a typed refusal.
    pub(super) fn record(&mut self, due: Instant, outcome: Result<()>) -> Result<()> {
        let latencies = match outcome {
            Ok(()) => &mut self.answered,
            Err(error) => {
                self.codes.insert(error.downcast::<Refusal>()?.code);
                &mut self.refused
            }
        };
        Ok(latencies.0.record(due.elapsed().as_micros() as u64)?)
    }

    pub(crate) fn answered_per_second(&self) -> f64 {
        self.answered.count() as f64 / self.elapsed.as_secs_f64()
    }

    pub(crate) fn refused_only_with(self, expected: &[&str]) -> Result<Self> {
        let is_expected = self.codes.iter().all(|code| expected.contains(&code.as_str()));
        ensure!(is_expected, "{} calls were refused, with {:?}", self.refused.count(), self.codes);
        Ok(self)
    }
}
