//! Figures, their targets, and the forms that they are given in.

use std::{fmt, fs, path::Path, time::Instant};

use anyhow::Result;
use serde::Serialize;

use crate::{load::Latencies, missed::Allowances, plot};

#[derive(Default)]
pub(crate) struct Report {
    figures: Vec<Figure>,
    curves: Vec<(String, Latencies)>,
}

#[derive(Serialize)]
pub(crate) struct Figure {
    name: String,
    value: f64,
    unit: &'static str,
    /// The lowest and highest of the samples, of which `value` is the median.
    spread: Option<[f64; 2]>,
    target: Option<Target>,
    /// For a target that is known to be missed, the worst value that fails no run.
    allowed: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Standing {
    Met,
    KnownMiss,
    Missed,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Target {
    AtLeast(f64),
    AtMost(f64),
}

impl Report {
    pub(crate) fn add(&mut self, name: impl Into<String>, value: f64, unit: &'static str) -> &mut Figure {
        self.figures.push_mut(Figure {
            name: name.into(),
            value,
            unit,
            spread: None,
            target: None,
            allowed: None,
        })
    }

    pub(crate) fn add_median(
        &mut self,
        name: impl Into<String>,
        samples: &[f64],
        unit: &'static str,
    ) -> &mut Figure {
        let figure = self.add(name, median(samples), unit);
        let extreme = |pick: fn(f64, f64) -> f64| samples.iter().copied().fold(f64::NAN, pick);
        figure.spread = Some([extreme(f64::min), extreme(f64::max)]);
        figure
    }

    /// Each ratio is taken within a round, so that the machine's moods cancel out.
    pub(crate) fn add_ratio(&mut self, name: impl Into<String>, above: &[f64], below: &[f64]) -> &mut Figure {
        let ratios: Vec<f64> = above.iter().zip(below).map(|(above, below)| above / below).collect();
        self.add_median(name, &ratios, "×")
    }

    /// Adds the median and the 99th percentile, and returns the latter.
    pub(crate) fn add_latencies(&mut self, name: &str, latencies: &Latencies) -> &mut Figure {
        self.curves.push((name.to_owned(), latencies.clone()));
        self.add(format!("{name}: p50"), latencies.ms_at(0.5), "ms");
        self.add(format!("{name}: p99"), latencies.ms_at(0.99), "ms")
    }

    pub(crate) fn allow(&mut self, allowances: &Allowances) {
        self.figures.iter_mut().for_each(|figure| figure.allowed = allowances.get(&figure.name).copied());
    }

    pub(crate) fn that_are(&self, standing: Standing) -> impl Iterator<Item = &str> {
        self.figures
            .iter()
            .filter(move |figure| figure.standing() == standing)
            .map(|figure| figure.name.as_str())
    }

    /// Writes `stem.json`, and `stem.svg` if there are latencies.
    pub(crate) fn save(&self, stem: &Path) -> Result<()> {
        fs::write(stem.with_extension("json"), serde_json::to_string_pretty(&self.figures)?)?;
        if self.curves.is_empty() {
            Ok(())
        } else {
            plot::latencies(&stem.with_extension("svg"), &self.curves)
        }
    }
}

impl Figure {
    pub(crate) fn at_least(&mut self, least: f64) {
        self.target = Some(Target::AtLeast(least));
    }

    pub(crate) fn at_most(&mut self, most: f64) {
        self.target = Some(Target::AtMost(most));
    }

    fn standing(&self) -> Standing {
        let Some(target @ (Target::AtLeast(wanted) | Target::AtMost(wanted))) = self.target else {
            return Standing::Met;
        };
        let reaches = |bound: f64| match target {
            Target::AtLeast(_) => self.value >= bound,
            Target::AtMost(_) => self.value <= bound,
        };
        match (reaches(wanted), self.allowed.is_some_and(reaches)) {
            (true, _) => Standing::Met,
            (false, true) => Standing::KnownMiss,
            (false, false) => Standing::Missed,
        }
    }
}

/// A Markdown table.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "| Figure | Value | Spread | Target |\n|---|--:|--:|---|")?;
        for figure @ Figure { name, value, unit, spread, target, allowed } in &self.figures {
            let spread = spread.map(|[low, high]| format!("{} to {}", rounded(low), rounded(high)));
            let target = target.map(|target| match target {
                Target::AtLeast(least) => format!("at least {least}"),
                Target::AtMost(most) => format!("at most {most}"),
            });
            let (spread, target) = (spread.unwrap_or_default(), target.unwrap_or_default());
            let verdict = match (figure.standing(), allowed) {
                (Standing::Met, None) => String::new(),
                (Standing::Met, Some(_)) => ": met, though missed.json lists it".into(),
                (Standing::KnownMiss, Some(worst)) => format!(": **missed**, as known (up to {worst})"),
                _ => ": **missed**".into(),
            };
            writeln!(f, "| {name} | {} {unit} | {spread} | {target}{verdict} |", rounded(*value))?;
        }
        Ok(())
    }
}

fn rounded(value: f64) -> String {
    let decimals = if value.fract() == 0.0 || value >= 100.0 { 0 } else { 2 - usize::from(value >= 10.0) };
    format!("{value:.decimals$}")
}

pub(crate) fn median(samples: &[f64]) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted.get(sorted.len() / 2).copied().unwrap_or(f64::NAN)
}

pub(crate) fn ms_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

#[cfg(test)]
mod tests {
    use super::{Standing::*, *};

    #[test]
    fn a_miss_is_always_shown_and_fails_unless_it_is_within_its_allowance() {
        for (value, allowed, standing) in [
            (2.0, None, Met),
            (2.0, Some(5.0), Met),
            (3.0, None, Missed),
            (3.0, Some(5.0), KnownMiss),
            (6.0, Some(5.0), Missed),
            (f64::NAN, Some(5.0), Missed),
        ] {
            let mut report = Report::default();
            report.add("less", value, "×").at_most(2.0);
            report.add("more", -value, "×").at_least(-2.0);
            let allowances =
                allowed.into_iter().flat_map(|it: f64| [("less".into(), it), ("more".into(), -it)]);
            report.allow(&allowances.collect());
            assert_eq!(report.that_are(standing).count(), 2, "{report}");
            assert_eq!(report.to_string().contains("**missed**"), standing != Met);
        }
    }
}
