//! Generating selectors and resolving them.

use agentic_html_engine::{Document, ResolveError};
use rand::prelude::*;

use crate::soup::{corpus, count, generated, page};

/// Also matches as plain CSS, which walks the page and so owes nothing to the index that made the selector.
fn assert_names_its_elements(page: &Document, walks: usize) {
    let elements: Vec<_> = page.tree().elements().collect();
    for &element in &elements {
        let selector = page.selector(element);
        assert_eq!(page.resolve(&selector), Ok(element), "{selector} in {:.2000}", page.text());
    }
    for &element in elements.sample(&mut StdRng::seed_from_u64(1), walks) {
        let css = format!(":is({})", page.selector(element));
        assert_eq!(page.select(&css), Ok(vec![element]), "{css} in {:.2000}", page.text());
    }
}

#[test]
fn each_selector_of_a_generated_page_finds_its_element_alone() {
    generated(1, count(2000, 50_000)).for_each(|page| assert_names_its_elements(&page, usize::MAX));
}

#[test]
fn each_selector_of_a_real_page_finds_its_element_alone() {
    corpus().iter().for_each(|(_, page)| assert_names_its_elements(page, count(100, usize::MAX)));
}

#[test]
fn the_simplest_unique_form_is_chosen() {
    let cases = [
        ("<p id=a class=b t>", "#a"),
        ("<p id=7up t>", "#\\37 up"),
        ("<p id=a class='x y' t><p id=a class=x>", "p.y"),
        ("<p class='md:w-1/2' t>", "p.md\\:w-1\\/2"),
        ("<p class='x y' t><p class=x><p class=y>", "p.x.y"),
        ("<p class='x y' t><p class='x y z'>", "body > p:nth-of-type(1)"),
        ("<div class=c><i></i><p><p t>", "div.c > p:nth-of-type(2)"),
        ("<title t></title>", "head > title:nth-of-type(1)"),
        ("<table id=a><tr t>", "#a > tbody:nth-of-type(1) > tr:nth-of-type(1)"),
        ("<p class=Big t><p class=big>", "body > p:nth-of-type(1)"),
        ("<!doctype html><p class=Big t><p class=big>", "p.Big"),
        ("<p id=a t></p><template><p id=a></template><noscript><p id=a></noscript>", "#a"),
        ("<svg id=s><linearGradient t /></svg>", "#s > linearGradient:nth-of-type(1)"),
    ];
    for (html, expected) in cases {
        let page = page(html);
        assert_eq!(page.selector(page.select("[t]").unwrap()[0]), expected, "{html}");
    }
}

#[test]
fn refusals_offer_candidates() {
    let page = page("<ul id=u><li>a<li class=on>b</ul>");
    let both = vec!["#u > li:nth-of-type(1)".to_owned(), "li.on".to_owned()];
    assert_eq!(page.resolve("ul li"), Err(ResolveError::Ambiguous { total: 2, candidates: both }));
    for (css, expected) in
        [("li:nth-child(2)", &["li.on"][..]), ("li + li", &["li.on"]), ("ol", &[]), ("[x]", &[])]
    {
        let refusal = page.resolve(css);
        assert!(
            matches!(&refusal, Err(ResolveError::NotFound { candidates, .. }) if candidates == expected),
            "{css}"
        );
    }
    for css in ["", "li >", "#7up", "p.md:flex", "li:contains(a)"] {
        assert!(matches!(page.resolve(css), Err(ResolveError::Invalid { .. })), "{css}");
    }
}
