//! How the cost grows, counted in steps.

use super::work::TOTAL;
use crate::{Document, Limits, ResolveError};

fn page(html: &str) -> Document {
    Document::parse(html.as_bytes().into(), Limits::default()).unwrap()
}

fn steps(work: impl FnOnce()) -> usize {
    let before = TOTAL.get();
    work();
    TOTAL.get() - before
}

#[test]
fn naming_and_resolving_every_element_is_linear() {
    let shapes: [fn(usize) -> String; 5] = [
        |_| "<li>same</li>".into(),
        |_| "<li class='a b c'><a class=a>x</a></li>".into(),
        |n| format!("<x-{n}></x-{n}>"),
        |n| format!("<p id=p{n}><b></b></p>"),
        |n| format!("<p class='all pair{} pair{}'></p>", n, n + 1),
    ];
    for shape in shapes {
        let [small, large] = [2000, 20_000].map(|count| {
            let html: String = (0..count).map(shape).collect();
            let (named, fresh) = (page(&html), page(&html));
            steps(|| {
                for element in named.tree().elements() {
                    assert_eq!(fresh.resolve(&named.selector(element)), Ok(element));
                }
            })
        });
        assert!(large <= 11 * small, "{}: {small} steps, then {large} for ten times the page", shape(0));
    }
}

#[test]
fn one_look_up_is_one_walk_and_builds_no_index() {
    let page = page(&"<li>same</li>".repeat(20_000));
    let taken = steps(|| assert!(page.resolve("body > li:nth-of-type(19999)").is_ok()));
    assert!(taken < 4 * 20_000, "{taken}");
    assert!(page.selectors.index.get().is_none());
}

#[test]
fn hostile_css_is_cut_off() {
    let deep = page(&"<div><i></i>".repeat(2000));
    let nested = format!("{}a{}", ":is(".repeat(5000), ")".repeat(5000));
    let explosive = format!("{}b{}", ":not(:not(".repeat(7), ") *) *".repeat(7));
    for css in [nested, explosive, "div:has(b) ".repeat(5000), "* ".repeat(100_000)] {
        let taken =
            steps(|| assert!(matches!(deep.select(&css), Err(ResolveError::Invalid { .. })), "{css:.40}"));
        assert!(taken < 30_000_000, "{taken}");
    }
    // The deepest recursion that is allowed fits a thread's usual stack.
    assert_eq!(deep.select(&format!("{}*", "*>".repeat(1000))).unwrap().len(), 2005);
    assert_eq!(deep.select("div:has(b)"), Ok(vec![]));
}
