//! Files that stop loading, and scripts that start throwing.

use agentic_html_browser::Comparison;
use agentic_html_engine::Action::{Delete, SetText};
use agentic_html_engine::Patch;
use agentic_html_model::FindingKind::Broken;

use crate::support::*;
use crate::want::Want::{Doubt, Find, Lead, Pass};
use crate::want::expect_all;

const PAGE: &str =
    "<link id=theme rel=stylesheet href=a.css><h1 id=name>Tea</h1><p id=total>0</p><p id=later>0</p>
<img id=logo src=logo.svg width=40 height=40><img id=lost src=lost.png?v=1 width=40 height=40>
<script id=sum>document.querySelector('#total').title = 12</script><script id=app src=app.js></script>
<script>always.fails</script>";
const FILES: [(&str, &str); 3] = [
    ("site/a.css", "h1 { color: #036 }"),
    ("site/logo.svg", "<svg xmlns='http://www.w3.org/2000/svg'><rect width='40' height='40'/></svg>"),
    (
        "site/app.js",
        "window.lib = {}; Promise.resolve().then(() => document.querySelector('#later').title = 1)",
    ),
];

fn edit(patch: Patch) -> Comparison {
    patched(&page_with(PAGE, &FILES), &[patch])
}

#[tokio::test]
async fn what_newly_fails_is_broken() {
    let remote = |html: &str| page_with(&format!("{html}<script>lib.ready = true</script>"), &FILES);
    let moved = PAGE.replace("app.js", "https://cdn.invalid/app.js");
    expect_all(vec![
        ("a picture", edit(attribute("#logo", "src", "new.png")), Find(Broken, "#logo", "/site/new.png")),
        ("a background", edit(style("h1", "background:url(new.png)")), Find(Broken, "#name", "new.png")),
        ("a stylesheet", edit(attribute("#theme", "href", "b.css")), Find(Broken, "#theme", "b.css")),
        ("a script's element", edit(patch("#total", Delete, "")), Find(Broken, "#sum", "TypeError")),
        ("in a promise", edit(patch("#later", Delete, "")), Lead(Broken, "#app", "in promise")),
        ("old faults", edit(patch("h1", SetText, "Teas")), Pass),
        ("an old fault under a new query", edit(attribute("#lost", "src", "lost.png?v=2")), Pass),
        ("a host that is not allowed", edit(attribute("#logo", "src", "https://cdn.invalid/a.png")), Pass),
        ("a script from such a host", between(&remote(PAGE), &remote(&moved)), Doubt("--render-allow")),
    ])
    .await;
}
