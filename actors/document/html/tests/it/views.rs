//! Outline, region, snapshot, find and asset URLs.

use agentic_html_engine::{OutlineNode, ResolveError, SnapshotNode};

use crate::soup::page;

const PLANS: &str = "<!doctype html><title>Plans</title><style>.plus { color: red }</style>
<H1 class=top>Ship&nbsp; <em>fast</em></H1>
<ul><li>Basic: 5 seats<li><b>Plus</b>: 5 seats</ul><script>plus()</script>";

fn lines(node: &OutlineNode) -> Vec<String> {
    let own = format!("{} {}", node.tag, node.text.as_deref().unwrap_or("-"));
    std::iter::once(own).chain(node.children.iter().flat_map(lines).map(|line| format!(" {line}"))).collect()
}

#[test]
fn an_outline_shows_text_where_children_do_not() {
    let page = page(PLANS);
    let whole = page.outline(page.body(), 6);
    let expected = [
        "body -",
        " h1 Ship fast",
        "  em fast",
        " ul -",
        "  li Basic: 5 seats",
        "  li Plus: 5 seats",
        "   b Plus",
        " script -",
    ];
    assert_eq!((lines(&whole.root), whole.truncated), (expected.map(String::from).to_vec(), false));
    let top = page.outline(page.body(), 1);
    assert_eq!(
        lines(&top.root),
        ["body -", " h1 Ship fast", " ul Basic: 5 seats Plus: 5 seats", " script -"]
    );
    assert!(top.truncated);
}

#[test]
fn a_long_menu_does_not_crowd_the_rest_out_of_an_outline() {
    let page = page(&format!("<nav>{}</nav><footer></footer>", "<a></a>".repeat(2000)));
    let outline = page.outline(page.body(), 6);
    assert_eq!((lines(&outline.root).len(), outline.truncated), (500, true));
    assert_eq!(outline.root.children[1].tag, "footer");
}

#[test]
fn trees_stop_at_32_levels() {
    fn levels(node: &SnapshotNode) -> usize {
        1 + node.children.first().map_or(0, levels)
    }
    let page = page(&"<div>".repeat(2000));
    assert_eq!(lines(&page.outline(page.body(), usize::MAX).root).len(), 32);
    let snapshot = page.snapshot(Some(page.body()));
    assert_eq!((levels(&snapshot.root), snapshot.truncated), (32, true));
}

#[test]
fn a_region_is_the_source_as_written() {
    let page = page(PLANS);
    let region = page.region(page.resolve("h1").unwrap(), 4000);
    assert_eq!(region.outer_html, "<H1 class=top>Ship&nbsp; <em>fast</em></H1>");
    assert_eq!((&*region.selector, &*region.tag, &*region.text), ("h1.top", "h1", "Ship fast"));
    assert_eq!(region.attributes, [("class".to_owned(), "top".to_owned())]);
    assert_eq!((region.previous_sibling, region.truncated), (None, false));
    assert_eq!(region.parent.unwrap().selector, "body");
    assert_eq!(region.next_sibling.unwrap().text, "Basic: 5 seats Plus: 5 seats");
}

#[test]
fn a_region_is_cut_between_characters() {
    let page = page(&format!("<p title={}>日本語です</p>", "é".repeat(5000)));
    let region = page.region(page.resolve("p").unwrap(), 3);
    assert_eq!((&*region.outer_html, &*region.text, region.truncated), ("<p ", "日本語", true));
    assert_eq!(region.attributes[0].1, "é".repeat(1000));
}

#[test]
fn a_snapshot_covers_the_page_or_one_element() {
    let page = page(PLANS);
    let whole = page.snapshot(None);
    assert_eq!((&*whole.html, &*whole.root.tag, whole.truncated), (PLANS, "HTML", false));
    let item = page.snapshot(page.resolve("li:nth-of-type(2)").ok());
    assert_eq!((&*item.html, &*item.root.text_content), ("<li><b>Plus</b>: 5 seats", "Plus: 5 seats"));
    assert_eq!(page.resolve(&item.root.children[0].selector), page.resolve("b"));
}

#[test]
fn find_gives_the_innermost_element_around_each_occurrence() {
    let page = page(PLANS);
    let tags = |text, css| {
        let found = page.find(text, css, 0, 50).unwrap().matches;
        found.into_iter().map(|found| found.tag).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(tags(Some("Plus"), None), "b");
    assert_eq!(tags(Some("Plus: 5"), None), "li");
    assert_eq!(tags(Some(" Ship\n fast"), None), "h1");
    assert_eq!(tags(Some("5 seats"), None), "li li");
    assert_eq!(tags(Some("seats Plus"), None), "ul");
    assert_eq!(tags(Some("Pl"), None), "title b");
    assert_eq!(tags(Some("PLUS"), None), "b");
    assert_eq!(tags(Some("Plus"), Some("ul, li")), "li");
    assert_eq!(tags(Some("color: red"), None), "");
    assert_eq!(tags(Some("color: red"), Some("style, script")), "style");
    assert_eq!(tags(None, Some("li:has(b), h1 > *")), "em li");
    assert!(matches!(page.find(None, Some("li >"), 0, 50), Err(ResolveError::Invalid { .. })));
}

#[test]
fn find_is_paged_and_bounded() {
    let list = page(&(0..100).map(|row| format!("<p>{row}")).collect::<String>());
    let found = list.find(None, Some("p"), 98, 50).unwrap();
    assert_eq!((found.total, found.matches.len(), &*found.matches[0].text), (100, 2, "98"));

    let long_paths = page(&format!("<div id={}>{}", "x".repeat(100_000), "<p>".repeat(1000)));
    let found = long_paths.find(None, Some("p"), 0, usize::MAX).unwrap();
    assert!(found.total == 1000 && (1..200).contains(&found.matches.len()));
}

#[test]
fn assets_are_what_the_page_loads() {
    let page = page(
        "<base href=/b/><link rel=stylesheet href=a.css><link rel=canonical href=no>
        <style>@import 'b.css'; p { background: url( c.png ) } /* url(no) */</style>
        <a href=no style='mask: url(\"d.svg\")'><img src=c.png srcset='e,1.png 1x, f.png 2x'></a>
        <img src='data:,no'><svg><use href=#no /><image href=g.png /></svg><template><img src=h.png></template>
        <script type=module>import './i.js'</script>",
    );
    let assets = page.asset_urls();
    assert_eq!(assets.base.as_deref(), Some("/b/"));
    assert_eq!(assets.urls.join(" "), "a.css b.css c.png d.svg e,1.png f.png g.png h.png ./i.js");
}

#[test]
fn an_app_shell_has_a_script_and_no_content() {
    let is_shell = |body: &str| {
        page(&format!("<title>App</title><script src=a.js></script><body>{body}")).is_app_shell()
    };
    for shell in [
        "",
        "<noscript><p>You need to enable JavaScript to run this app.</p></noscript><div id=root></div>",
        "<app-root>Loading…</app-root><script>start()</script>",
        "<div id=app><img src=logo.png><p>Loading</p><svg><circle/></svg></div>",
    ] {
        assert!(is_shell(shell), "{shell}");
    }
    let long = format!("<div id=app>{}</div>", "Words that a server wrote. ".repeat(3));
    for content in [
        "Hello",
        "<p id=total></p>",
        "<div id=app><h1>Hi</h1></div>",
        "<canvas></canvas>",
        "<img src=a>",
        &long,
    ] {
        assert!(!is_shell(content), "{content}");
    }
    assert!(!page("<div id=root></div><script type=application/json>{}</script>").is_app_shell());
}
