//! Edits whose verdict is known by construction.

use agentic_html_browser::{Comparison, Page, Renderer, Settings, Viewport};
use agentic_html_engine::Action::{Append, Delete, InsertAfter, Replace, ReplaceText, SetText};
use agentic_html_engine::Patch;
use agentic_html_model::FindingKind::{Collateral, Contrast, NoVisibleEffect, Overflow, Overlap};

use crate::support::*;
use crate::want::Want::{Doubt, Find, Lead, Pass};
use crate::want::expect_all;

const SHOP: &str = r##"<title>Shop</title>
<style id=sheet>
  section { padding: 16px } h2 { color: #222 !important } .lead + p { color: #b00020 } #offer { color: #135 }
  .tag { display: block; width: 120px; overflow: hidden; white-space: nowrap } .faint { color: #bbb }
  .dark { background: linear-gradient(#123, #234); color: #fff } a:hover { color: red } .wide { color: #111 }
  .bar { position: fixed; bottom: 0; width: 100%; height: 40px; background: #eee }
</style>
<section id=top><h1 id=name>Tea</h1><p id=intro>Leaves from <b id=place>Assam</b> and <a href=/a>elsewhere</a>.</p></section>
<section id=plans><h2 id=heading>Plans</h2><p class=lead>Pick one.</p><p id=terms>Prices exclude tax.</p>
  <span class=tag>New</span><p id=offer class=wide>Two for one.</p></section>
<section class=dark><p id=night>Open late.</p></section>
<ol><li class=faint id=first>Small print<li class=faint>More of it</ol>
<svg width=0 height=0><symbol id=dot><circle id=shape cx=10 cy=10 r=9 /></symbol></svg>
<p><svg id=icon width=20 height=20><use href=#dot /></svg></p>
<dialog><p id=secret>Hello</p></dialog>
<div id=gap style=height:150px></div><p id=foot>The end.</p><div style=height:300px></div><div class=bar></div>"##;

fn shop(patches: &[Patch]) -> Comparison {
    patched(&page(SHOP), patches)
}

fn sheet(old: &str, new: &str) -> Comparison {
    shop(&[Patch { old_content: Some(old.to_owned()), ..patch("#sheet", ReplaceText, new) }])
}

#[tokio::test]
async fn movement_old_faults_and_unseen_edits_are_no_findings() {
    let lose_rule = shop(&[patch("p.lead", Delete, "")]);
    expect_all(vec![
        (
            "a move by a fraction of a pixel",
            shop(&[style("#place", "padding:0 0.3px"), style("h1", "padding-top:0.4px")]),
            Pass,
        ),
        ("text slides under a fixed bar", shop(&[style("#gap", "height:215px")]), Pass),
        (
            "a list grows in its own faint colour",
            shop(&[patch("#first", InsertAfter, "<li class=faint>New</li>")]),
            Pass,
        ),
        (
            "a link's address and the title",
            shop(&[attribute("a", "href", "/b"), patch("title", SetText, "Store")]),
            Pass,
        ),
        (
            "an item takes the muted colour of the others",
            patched(&page("<p style=color:#888>Tea</p><p id=here>Milk</p>"), &[style("#here", "color:#888")]),
            Pass,
        ),
        ("a cursor", shop(&[style("h1", "cursor:pointer")]), Pass),
        ("a rule for hovering", sheet("color: red", "color: blue"), Pass),
        ("a rule targets what it matches", sheet("#b00020", "#0000b0"), Pass),
        ("a change that is expected", Comparison { expect: vec!["#terms".to_owned()], ..lose_rule }, Pass),
    ])
    .await;
}

#[tokio::test]
async fn collateral_is_a_new_look_outside_the_targets() {
    let leak = |css: &str| shop(&[patch("#top", Append, &format!("<div><style>{css}</style>Sale</div>"))]);
    expect_all(vec![
        (
            "a sibling rule",
            shop(&[patch("#terms", InsertAfter, "<p class=lead>Also</p>"), patch("p.lead", Delete, "")]),
            Find(Collateral, "#terms", "color went from rgb(176, 0, 32)"),
        ),
        ("a style in new markup", leak("h2{font-style:italic}"), Find(Collateral, "#heading", "font-style")),
        ("something vanishes", leak(".lead{display:none}"), Find(Collateral, "p.lead", "disappeared")),
        (
            "a property that is not recorded",
            leak("h2{-webkit-text-stroke:3px}"),
            Find(Collateral, "#heading", "drawn differently"),
        ),
        (
            "a shared symbol",
            shop(&[attribute("#shape", "r", "3")]),
            Find(Collateral, "#icon", "drawn differently"),
        ),
    ])
    .await;
}

#[tokio::test]
async fn overflow_overlap_and_contrast_are_found_where_they_are_new() {
    expect_all(vec![
        (
            "a long word",
            shop(&[patch("h1", SetText, &"Tea".repeat(20))]),
            Find(Overflow, "#name", "sideways"),
        ),
        (
            "a long label",
            shop(&[patch(".tag", SetText, "New for this season only")]),
            Find(Overflow, "span.tag", "cut off"),
        ),
        (
            "text on text",
            shop(&[style("#terms", "margin-top:-32px")]),
            Find(Overlap, "p.lead", "covered by `#terms`"),
        ),
        (
            "a box on text",
            shop(&[patch(
                "h1",
                InsertAfter,
                "<div style='position:absolute;width:90px;height:30px;background:#000'></div>",
            )]),
            Find(Overlap, "#intro", "covered"),
        ),
        (
            "dark text on a gradient",
            shop(&[style("#night", "color:#456")]),
            Find(Contrast, "#night", "#445566"),
        ),
        (
            "just under the line",
            shop(&[patch("h1", Replace, "<p id=new style=color:#777>Tea leaves</p>")]),
            Find(Contrast, "#new", "4.47:1"),
        ),
        ("a fade", shop(&[style("#offer", "opacity:.3")]), Find(Contrast, "#offer", "4.5:1")),
    ])
    .await;
}

#[tokio::test]
async fn an_edit_that_does_not_show_is_explained() {
    expect_all(vec![
        (
            "an important rule, in a batch",
            shop(&[style("h2", "color:green"), style("h1", "color:navy")]),
            Find(NoVisibleEffect, "#heading", "The rule `h2` wins"),
        ),
        (
            "a more specific rule",
            sheet("#111", "green"),
            Find(NoVisibleEffect, "#offer", "The rule `#offer` wins"),
        ),
        (
            "a typing error",
            shop(&[style("h1", "color:gren")]),
            Find(NoVisibleEffect, "#name", "typing error"),
        ),
        (
            "an unknown class",
            shop(&[attribute("h1", "class", "big")]),
            Find(NoVisibleEffect, "#name", "class `big`"),
        ),
        ("a closed dialog", shop(&[patch("#secret", SetText, "Goodbye")]), Doubt("hidden in both versions")),
        (
            "a picture that only a closed dialog would load",
            shop(&[style("#secret", "background-image:url(nowhere.png)")]),
            Doubt("hidden in both versions"),
        ),
    ])
    .await;
}

#[tokio::test]
async fn pictures_gradients_and_bars_are_judged_as_the_eye_would() {
    let svg = |fill| {
        format!("<svg xmlns='http://www.w3.org/2000/svg'><rect width='40' height='40' fill='{fill}'/></svg>")
    };
    let before = page_with(
        "<style id=sheet>#row { display: flex } #track { flex: 1; height: 8px; background: #ddd } b { font-size: 9px }
         #bar { width: 50%; height: 100%; background: #06c } #box { height: 20px; background: #0a0 }</style>
         <img id=set src=a.svg srcset='a.svg 1x' width=40 height=40><img id=plain src=a.svg width=40 height=40>
         <picture><source srcset=a.svg><img id=inner src=a.svg width=40 height=40></picture>
         <h2 id=offer style='background:linear-gradient(#123,#345);background-clip:text;color:transparent'>Offers</h2>
         <div id=row><span id=label>Done</span><div id=track><div id=bar></div></div></div>
         <div id=frame><div id=box></div></div>",
        &[("site/a.svg", &svg("red")), ("site/b.svg", &svg("blue")), ("site/copy.svg", &svg("red"))],
    );
    let edit = |patch| patched(&before, &[patch]);
    let gradient = |stops| edit(style("#offer", &format!("background-image:linear-gradient({stops})")));
    let unused = Patch { old_content: Some("9px".to_owned()), ..patch("#sheet", ReplaceText, "8px") };
    expect_all(vec![
        ("under srcset", edit(attribute("#set", "src", "b.svg")), Find(NoVisibleEffect, "#set", "`srcset`")),
        (
            "under a source",
            edit(attribute("#inner", "src", "b.svg")),
            Find(NoVisibleEffect, "#inner", "<source>"),
        ),
        ("a file that moved", edit(attribute("#plain", "src", "copy.svg")), Pass),
        ("a pale gradient", gradient("#fdfdfd,#f6f6f6"), Find(Contrast, "#offer", "3:1")),
        ("another dark one", gradient("90deg,#603,#036"), Pass),
        (
            "a long label",
            edit(patch("#label", SetText, &"Nearly done ".repeat(9))),
            Find(Collateral, "#track", "squeezed"),
        ),
        ("a new layout", edit(style("#frame", "display:flex")), Find(Overflow, "#box", "squeezed")),
        ("an empty bar", edit(style("#bar", "width:0")), Pass),
        ("a rule for nothing", edit(unused), Find(NoVisibleEffect, "#sheet", "matches no element")),
    ])
    .await;
}

#[tokio::test]
async fn an_edit_is_judged_wherever_it_is() {
    let pale = |before: &Page| patched(before, &[style("#here", "color:#eee")]);
    let caught = || Find(Contrast, "#here", "#eeeeee on #ffffff");
    let slides =
        page("<style>section:not(:target){display:none}</style><section id=two><p id=here>Two</p></section>");
    let panel =
        "<main style='height:400px;overflow:auto'><div style=height:3000px></div><p id=here>End</p></main>";
    let rtl = "<body dir=rtl><div style='width:900px;height:50px;background:#000'></div><div style='width:900px;background:#000'><span id=here style='background:#fff'>End</span></div>";
    expect_all(vec![
        ("in the third tile", pale(&page("<div style=height:17000px></div><p id=here>End</p>")), caught()),
        (
            "at the foot of 100,000 px",
            pale(&page("<div style=height:100000px></div><p id=here>End</p>")),
            caught(),
        ),
        ("scrolled out of a panel", pale(&page(panel)), caught()),
        (
            "on the slide that the fragment names",
            pale(&Page { fragment: "two".to_owned(), ..slides }),
            caught(),
        ),
        ("on a wide page written from right to left", pale(&page(rtl)), caught()),
    ])
    .await;
}

#[tokio::test]
async fn versions_are_compared_without_a_known_edit() {
    let linked = |css| {
        page_with("<link rel=stylesheet href=a.css><h1 id=name>Tea</h1><p>Leaves</p>", &[("site/a.css", css)])
    };
    let rewritten = |old, new| between(&page(SHOP), &page(&SHOP.replace(old, new)));
    expect_all(vec![
        ("a linked sheet", between(&linked("h1{color:#000}"), &linked("h1{color:#036}")), Pass),
        (
            "a linked sheet that harms",
            between(&linked("h1{color:#000}"), &linked("h1{color:#ddd}")),
            Find(Contrast, "#name", "3:1"),
        ),
        ("a rewrite", rewritten("<h1 id=name>Tea</h1>", "<h1>Fine tea</h1><p>Since 1920</p>"), Pass),
        ("a new sheet in the head", rewritten("<title>", "<style>h1{color:navy}</style><title>"), Pass),
        (
            "a hidden part beside one that shows",
            between(&page(SHOP), &page(&SHOP.replace("Hello", "Hi").replace("The end", "Goodbye"))),
            Pass,
        ),
        (
            "a style that leaks, beside a rule for the whole page",
            rewritten(
                "</style>",
                "body{margin:1px}</style><div><style>h2{font-style:italic}</style>Sale</div>",
            ),
            Lead(Collateral, "#heading", "font-style"),
        ),
        (
            "a style for a bare tag, inside an element that was edited too",
            rewritten("</style>", "</style><body class=sale><div><style>h2{font-style:italic}</style>Sale</div>"),
            Lead(Collateral, "#heading", "font-style"),
        ),
        (
            "icons that are stacked, and letters that are kerned",
            rewritten(
                "<p class=lead>Pick one.</p>",
                "<p style=height:30px><style>i.on::before{content:'\\25CB';position:absolute}</style><i class=on></i><i class=on></i></p>\
                 <p class=lead>L<sup style='margin:0 -.2em 0 -.35em'>A</sup>TEX</p>",
            ),
            Pass,
        ),
        (
            "a small word that is moved wholly onto a large one",
            rewritten(">Tea</h1>", ">Tea<sup style='position:relative;left:-20px;top:8px;font-size:10px'>12</sup></h1>"),
            Lead(Overlap, "#name", "covered"),
        ),
        (
            "a rewrite that harms",
            rewritten("<p class=lead>Pick one.</p>", ""),
            Find(Collateral, "#terms", "color"),
        ),
    ])
    .await;
}

#[tokio::test]
async fn a_fault_at_one_viewport_comes_with_its_pictures() {
    let renderer = Renderer::new(Settings { viewports: Settings::default().viewports, ..settings() });
    let before =
        page("<p style='height:50px;margin:0'>Above</p><div id=box style='height:20px'></div><p>Below</p>");
    let result = renderer
        .verify(TENANT, &patched(&before, &[style("#box", "width:600px;height:40px;background:#00f")]))
        .await;

    let [finding] = &result.findings[..] else { panic!("{result:#?}") };
    assert_eq!((finding.kind, finding.viewport), (Overflow, Viewport::PHONE.into()));
    assert_eq!((finding.region.y, finding.region.width), (50.0, 600.0));
    let crop = finding.crop.as_ref().unwrap();
    assert_eq!([pixel(&crop.before, 100, 30), pixel(&crop.after, 100, 30)], [[255; 3], [0, 0, 255]]);

    assert_eq!(result.views.iter().map(|view| view.whole.after.width).collect::<Vec<_>>(), [1280, 390]);
    let difference = &result.views[1].difference;
    let is_marked = |x, y| pixel(difference, x, y) == [224, 0, 32];
    assert!(is_marked(100, 60));
    assert!(!(4..30).any(|x| is_marked(x, 116)), "the paragraph below only moved");
}
