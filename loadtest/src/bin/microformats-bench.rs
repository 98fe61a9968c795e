//! Times the graph and tool descriptors of a catalogue against a plain html5ever parse, in one run.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use agentic_html_engine::{Document, Limits};
use agentic_html_microformats::{extract, to_json};
use html5ever::tendril::TendrilSink;
use markup5ever_rcdom::RcDom;

type Outcome<T> = Result<T, Box<dyn Error>>;

const SIZES: [usize; 3] = [100, 1_000, 10_000];
const ROUNDS: usize = 15;
/// The run fails if 1,000 products cost more than this many parses,
const MOST_PARSES: f64 = 3.0;
/// or if a product costs this many times more in the largest catalogue than in the smallest.
const MOST_GROWTH: f64 = 2.0;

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

/// Seconds. The result is freed off the clock.
fn time<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome<f64> {
    let start = Instant::now();
    let _result = black_box(work()?);
    Ok(start.elapsed().as_secs_f64())
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// From the page's bytes to both JSON texts, so our own parse is counted too.
fn describe(html: &str, products: usize) -> Outcome<impl Sized> {
    let page = Document::parse(html.as_bytes().into(), Limits::default())?;
    let graph = extract(&page)?;
    let tools = graph.tools();
    if tools.len() != products {
        return Err(format!("{products} products gave {} tools", tools.len()).into());
    }
    Ok((to_json(&graph)?, to_json(&tools)?, page, graph, tools))
}

fn main() -> Outcome<()> {
    println!("| Products | Size | Graph and tools | For each product | html5ever parse | Ours ÷ parse |");
    println!("|--:|--:|--:|--:|--:|--:|");
    let (mut each, mut parses) = (Vec::new(), Vec::new());
    for products in SIZES {
        let html = catalogue(products);
        let (mut ours, mut plain) = (Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            ours.push(time(|| describe(&html, products))?);
            plain.push(time(|| {
                Ok(html5ever::parse_document(RcDom::default(), Default::default()).one(&*html))
            })?);
        }
        let ratios = ours.iter().zip(&plain).map(|(ours, plain)| ours / plain).collect();
        let [ours, plain, ratio] = [ours, plain, ratios].map(median);
        let (size, one) = (html.len() / 1000, ours / products as f64);
        let (ours, plain, micros) = (ours * 1e3, plain * 1e3, one * 1e6);
        println!("| {products} | {size} KB | {ours:.1} ms | {micros:.1} µs | {plain:.1} ms | {ratio:.2} |");
        each.push(one);
        parses.push(ratio);
    }
    if parses[1] > MOST_PARSES {
        return Err(format!("1,000 products cost {:.1} parses, over {MOST_PARSES}", parses[1]).into());
    }
    if each[2] > each[0] * MOST_GROWTH {
        return Err("the time grows faster than the catalogue".into());
    }
    Ok(())
}
