//! The graph and tool descriptors of a catalogue, against a plain html5ever parse.

use std::{hint::black_box, time::Instant};

use agentic_html_microformats::{extract, to_json};
use anyhow::{Result, ensure};

use super::by_contender;
use crate::{
    pages,
    peers::html5ever,
    report::{Report, median, ms_since},
    rig::Rig,
};

pub(super) fn run(rig: &Rig) -> Result<Report> {
    let (mut report, mut for_each_product) = (Report::default(), Vec::new());
    let sizes = rig.size([1, 10, 100], [100, 1_000, 10_000]);
    for products in sizes {
        let html = catalogue(products);
        let rounds =
            (0..rig.size(1, 11)).map(|_| Ok([describe(&html, products)?, html5ever::time_parse(&html)]));
        let [ours, plain] = by_contender(&rounds.collect::<Result<Vec<_>>>()?);
        report.add_median(format!("{products} products: graph and tools"), &ours, "ms");
        let parses = report.add_ratio(format!("{products} products: ours ÷ html5ever"), &ours, &plain);
        if products == sizes[1] {
            parses.at_most(3.0);
        }
        for_each_product.push(median(&ours) / products as f64);
    }
    report
        .add("Time for each product, largest ÷ smallest", for_each_product[2] / for_each_product[0], "×")
        .at_most(2.0);
    Ok(report)
}

/// Milliseconds from the page's bytes to both JSON texts, so our own parse is counted too.
fn describe(html: &str, products: usize) -> Result<f64> {
    let start = Instant::now();
    let page = pages::parse(html)?;
    let graph = extract(&page)?;
    let tools = graph.tools();
    ensure!(tools.len() == products, "{products} products gave {} tools", tools.len());
    let _texts = black_box([to_json(&graph)?, to_json(&tools)?]);
    Ok(ms_since(start))
}

fn catalogue(products: usize) -> String {
    let product = |n| {
        format!(
            r#"<article class="card" data-agent="resource" data-agent-type="product" data-agent-id="P-{n}">
  <a href="/p/{n}" data-agent-prop="url" data-agent-typehint="url" data-agent-value="/p/{n}">
    <h2 data-agent-prop="name">Clay pot no. {n}</h2></a>
  <p data-agent-prop="description">Thrown by hand and fired twice, with a saucer and a hole for drainage.</p>
  <b data-agent-prop="price" data-agent-typehint="currency" data-agent-currency="EUR">€{n},50</b>
  <i data-agent-prop="rating" data-agent-typehint="number">4.5</i>
  <i data-agent-prop="stock" data-agent-typehint="integer">{n}</i>
  <form data-agent="action" data-agent-name="add_to_cart" data-agent-endpoint="/cart" data-agent-risk="low"
        data-agent-description="Put this pot in the cart" data-agent-on-success="The cart's total is returned."
        data-agent-headers='{{"Accept":"application/json"}}' data-agent-response='{{"ok":"boolean","total":"number"}}'>
    <input type="hidden" data-agent-param="sku" value="P-{n}">
    <label>How many <input type="number" data-agent-param="count" data-agent-typehint="integer"
        data-agent-min="1" data-agent-max="9" value="1" required></label>
    <button>Add</button>
  </form>
</article>
"#
        )
    };
    format!(
        "<!doctype html><meta charset=utf-8><main>{}</main>",
        (0..products).map(product).collect::<String>()
    )
}
