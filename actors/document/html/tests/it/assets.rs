//! Listing a page's assets without its tree gives what the tree gives.

use agentic_html_engine::{AssetUrls, Document, Limits, asset_urls_of};
use rand::prelude::*;

use crate::soup::count;
use crate::support::outside_files;

const TAGS: &str = "a b p div img image link table table tr td td caption col colgroup select option form svg svg \
    use title desc foreignObject math template noscript textarea iframe script style style base object head body \
    html frameset meta IMG";
/// `#` becomes a number that no other URL in the page has.
const ATTRIBUTES: &[&str] = &[
    "",
    "",
    "",
    "/",
    " src=#",
    " SRC='#&amp;&copy=\r\n' src=no",
    " href=# rel=icon",
    " href=#/",
    " xlink:href=\"#\"/",
    " srcset='# 1x, #, #'",
    " style='top:url(&quot;#&quot;)'",
    " fill=url(#) data=#",
    " type=module",
    " charset=koi8-r",
    " title='><img src=#>'",
];
const OTHER: &[&str] = &[
    "<!--",
    "-->",
    "--!>",
    "<!-->",
    "<?",
    "<![CDATA[",
    "]]>",
    "<",
    ">",
    "</",
    "é",
    "url(#é)",
    "import './#';",
    "'",
];

fn by_the_tree(bytes: &[u8]) -> AssetUrls {
    Document::parse(bytes.into(), Limits::default()).map(|page| page.asset_urls()).unwrap_or_default()
}

#[test]
fn on_real_pages() {
    for (name, bytes) in outside_files("corpus/pages") {
        assert_eq!(asset_urls_of(&bytes), by_the_tree(&bytes), "{name}");
    }
}

#[test]
fn on_generated_pages() {
    let (mut rng, mut found) = (StdRng::seed_from_u64(40), 0);
    for _ in 0..count(20_000, 400_000) {
        let mut html = String::new();
        for _ in 0..rng.random_range(0..12) {
            let tag = TAGS.split_whitespace().choose(&mut rng).unwrap();
            html += &match rng.random_range(0..10) {
                0..6 => format!("<{tag}{}>", ATTRIBUTES.choose(&mut rng).unwrap()),
                6..8 => format!("</{tag}>"),
                _ => OTHER.choose(&mut rng).unwrap().to_string(),
            };
        }
        let html: String = html.split('#').enumerate().map(|(nth, part)| format!("{nth}{part}")).collect();
        let assets = asset_urls_of(&html.as_bytes()[1..]);
        assert_eq!(assets, by_the_tree(&html.as_bytes()[1..]), "{html}");
        found += assets.urls.len();
    }
    assert!(found > 5000);
}
