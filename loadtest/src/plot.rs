//! Latency by percentile, as an SVG.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;

use crate::load::Latencies;

/// The horizontal axis counts nines: 2 is the 99th percentile.
const NINES: f64 = 3.0;

pub(crate) fn latencies(path: &Path, curves: &[(String, Latencies)]) -> Result<()> {
    let quantile = |nines: f64| 1.0 - 0.1f64.powf(nines);
    let slowest = curves.iter().map(|(_, curve)| curve.ms_at(quantile(NINES))).fold(1.0, f64::max);
    let canvas = SVGBackend::new(path, (800, 480)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&canvas)
        .margin(24)
        .x_label_area_size(40)
        .y_label_area_size(60)
        .build_cartesian_2d(0.0..NINES, (0.1..slowest * 1.5).log_scale())?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .x_labels(4)
        .x_label_formatter(&|&nines| format!("{:.1}%", quantile(nines) * 100.0))
        .x_desc("Percentile")
        .y_desc("Milliseconds")
        .draw()?;
    for (index, (name, curve)) in curves.iter().enumerate() {
        let style = Palette99::pick(index).stroke_width(2);
        let steps = (0..=100).map(|step| NINES * f64::from(step) / 100.0);
        chart
            .draw_series(LineSeries::new(steps.map(|nines| (nines, curve.ms_at(quantile(nines)))), style))?
            .label(name)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 16, y)], style));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperLeft)
        .background_style(WHITE)
        .draw()?;
    Ok(canvas.present()?)
}
