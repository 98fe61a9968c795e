//! Changes to the files that a page loads, while the page itself stays as it is.

#![allow(clippy::unwrap_used)]

use agentic_html_browser::{Comparison, Page, Renderer, Settings, Viewport};
use agentic_html_model::FindingKind::{Broken, Contrast, NoVisibleEffect, Overflow, Overlap};
use agentic_html_model::Verdict;

use crate::support::*;
use crate::want::Want::{Doubt, Find, Lead, Pass};
use crate::want::expect_all;

const PAGE: &str = "<link rel=stylesheet href=site.css><link rel=stylesheet href=print.css media=print>
<h1 id=name>Tea</h1><p id=intro>Leaves from Assam.</p><div style=height:2000px></div>
<a id=buy class=btn>Buy</a><div style=height:100px></div><img src=logo.svg width=40 height=40>
<div style=height:100px></div><p id=total></p><p id=note></p><div id=root></div><script src=app.js></script>";
const FILES: [(&str, &str); 6] = [
    (
        "site.css",
        "@import'theme.css';.btn{color:var(--brand);background:var(--ground);padding:4px}h1{color:#111}#name{color:#222}\
         p{margin-top:var(--gap);width:var(--width)}.card{color:#333}.btn:hover{color:#444}.card:hover{color:#555}\
         b{font-size:17px}b{font-size:18px}@media (max-width:600px){.btn{padding:9px}h1{color:#666}}",
    ),
    ("theme.css", ":root { --brand: #123456; --ground: #ffffff; --gap: 16px; --width: 300px; --spare: 1px }"),
    ("print.css", "h1 { font-size: 9pt }"),
    ("logo.svg", "<svg xmlns='http://www.w3.org/2000/svg'><rect width='40' height='40' fill='red'/></svg>"),
    ("app.js", "total.textContent = '$' + 12; note.textContent = 'Tax free'; root.innerHTML = '<b>App</b>';"),
    ("other.css", "p { color: teal }"),
];

/// As a single-page app is opened.
fn site(files: &[(&str, &str)]) -> Page {
    Page { path: String::new(), ..page_with(PAGE, files) }
}

fn changed(old: &str, new: &str) -> Comparison {
    let texts = FILES.map(|(path, text)| (path, text.replace(old, new)));
    between(&site(&FILES), &site(&texts.each_ref().map(|(path, text)| (*path, text.as_str()))))
}

#[tokio::test]
async fn what_a_changed_file_restyles_is_meant_but_harm_is_not() {
    expect_all(vec![
        ("a faint variable", changed("#123456", "#dddddd"), Find(Contrast, "#buy", "#dddddd")),
        ("a wide variable", changed("300px", "900px"), Find(Overflow, "#intro", "sideways")),
        ("a variable that pulls", changed("16px", "-50px"), Find(Overlap, "#name", "covered")),
        ("a space in a selector", changed(".card{", "body .btn{"), Pass),
        (
            "a rule that changes places",
            changed("b{font-size:17px}b{font-size:18px}", "b{font-size:18px}b{font-size:17px}"),
            Pass,
        ),
        ("a rule for hovering", changed("#444", "#004"), Pass),
        ("a sheet for print", changed("9pt", "8pt"), Pass),
        (
            "a script that breaks",
            changed("note.textContent", "nope.textContent"),
            Lead(Broken, "body > script:nth-of-type(1)", "nope is not defined"),
        ),
    ])
    .await;
}

#[tokio::test]
async fn a_change_that_does_not_show_fails_only_if_this_page_can_say_why() {
    let with_a_patch = patched(&site(&FILES), &[style("#intro", "cursor:pointer")]);
    let after = Page { assets: changed("teal", "navy").after.assets, ..with_a_patch.after.clone() };
    expect_all(vec![
        ("outranked", changed("#111", "#001"), Find(NoVisibleEffect, "#name", "The rule `#name` wins")),
        (
            "outranked by its twin",
            changed("17px", "30px"),
            Find(NoVisibleEffect, "#root", "`font-size: 18px`"),
        ),
        ("a rule for another page", changed("#333", "#003"), Doubt("matches `.card`")),
        ("hovering on another page", changed("#555", "#005"), Doubt("matches `.card:hover`")),
        ("a variable for another page", changed("1px", "2px"), Doubt("nothing on this page shows")),
        ("a file for another page", changed("teal", "navy"), Doubt("loads none of the files")),
        ("that beside an edit to this one", Comparison { after, ..with_a_patch }, Pass),
    ])
    .await;
}

#[tokio::test]
async fn the_pictures_show_where_the_change_is() {
    let renderer = Renderer::new(settings());
    let recorded = Comparison { expect: vec!["#total".to_owned()], ..changed("'$'", "'EUR '") };
    for (change, color) in [
        (changed("#ffffff", "#ffee00"), Some([255, 238, 0])),
        (changed("'red'", "'blue'"), Some([0, 0, 255])),
        (recorded, None),
    ] {
        let result = renderer.verify(TENANT, &change).await;
        assert_eq!(result.verdict, Verdict::Passed, "{result:#?}");
        let (view, crop) = (&result.views[0], result.views[0].crop.as_ref().unwrap());
        assert!(view.region.y > 1000.0 && crop.after.height < 100 && crop.before != crop.after, "{view:#?}");
        assert!(color.is_none_or(|color| pixel(&crop.after, crop.after.width / 2, 26) == color));
    }
}

#[tokio::test]
async fn a_phone_rule_is_judged_on_the_phone() {
    let renderer =
        Renderer::new(Settings { viewports: vec![Viewport::DESKTOP, Viewport::PHONE], ..settings() });
    let result = renderer.verify(TENANT, &changed("padding:9px", "padding:12px")).await;
    assert_eq!(result.verdict, Verdict::Passed, "{result:#?}");
    let result = renderer.verify(TENANT, &changed("#666", "#006")).await;
    assert!(result.summary.contains("The rule `#name` wins"), "{result:#?}");
}

#[tokio::test]
async fn a_variable_is_followed_into_a_panel() {
    let html = "<link rel=stylesheet href=a.css><main style='height:400px;overflow:auto'>\
        <div style=height:3000px></div><p id=here style='color:var(--ink)'>End</p></main>";
    let [before, after] =
        [":root{--ink:#000}", ":root{--ink:#eee}"].map(|css| page_with(html, &[("site/a.css", css)]));
    expect_all(vec![("out of view", between(&before, &after), Find(Contrast, "#here", "#eeeeee"))]).await;
}

#[tokio::test]
async fn a_colour_is_replaced_all_through_bootstrap() {
    let Some(css) = bootstrap("bootstrap.min.css") else { return };
    let recolored = |markup: &str, color| {
        let html = format!("<link rel=stylesheet href=a.css><h1>Tea</h1>{markup}");
        let [before, after] =
            [&css, &css.replace("#0d6efd", color)].map(|css| page_with(&html, &[("site/a.css", css)]));
        between(&before, &after)
    };
    let button = "<a id=buy class='btn btn-primary'>Buy</a>";
    expect_all(vec![
        ("a dark one", recolored(button, "#2f4b7c"), Pass),
        ("a pale one", recolored(button, "#cfe2ff"), Find(Contrast, "#buy", "#cfe2ff")),
        ("on a page without it", recolored("", "#2f4b7c"), Doubt("nothing on this page shows")),
    ])
    .await;
}
