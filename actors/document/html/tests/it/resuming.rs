//! A parse of only what changed, against the full parse.

use agentic_html_engine::{Document, Limits, ParseError};
use rand::prelude::*;

use crate::soup;

/// Elements that mostly nest as written, so that the builder is often calm among them.
const CONTAINERS: &[(&str, &str)] = &[
    ("<div>", "</div>"),
    ("<div class=a>", "</div>"),
    ("<span title='a longer value'>", "</span>"),
    ("<p>", "</p>"),
    ("<p>", ""),
    ("<ul><li>", "</li></ul>"),
    ("<dl><dt>", "<dd></dl>"),
    ("<h1>", "</h2>"),
    ("<b>", "</b>"),
    ("<a href=x>", "</a>"),
    ("<nobr>", "</nobr>"),
    ("<form>", "</form>"),
    ("<form><table><tr><td></form><form>", "</form></td></tr></table></form>"),
    ("<h1><b><h2></b>", "</h2></h1>"),
    ("<pre>", "</pre>"),
    ("<button>", "</button>"),
    ("<object>", "</object>"),
    ("<ruby><rt>", "</ruby>"),
    ("<select><option>", "</option></select>"),
    ("<template>", "</template>"),
    ("<table><caption>", "</caption></table>"),
    ("<table><colgroup><col> <col></colgroup><tr><th></th><td>", "</td> </tr><tr></tr></table>"),
    ("<svg viewBox='0 0 1 1'><g/><foreignObject>", "</foreignObject><g xlink:href=a></g></svg>"),
    ("<svg><g>", "</g></svg>"),
    ("<math><annotation-xml encoding=text/html>", "</annotation-xml></math>"),
    ("<math><annotation-xml><mi>", "</mi></annotation-xml></math>"),
];
const LEAVES: &[&str] = &[
    "some words",
    "é",
    " ",
    "\n",
    "\r\n",
    "a&amp;b",
    "<br>",
    "<hr/>",
    "<img alt='x &lt; y'>",
    "<input>",
    "<!--c-->",
    "<x-y></x-y>",
    "<script>a<b</script>",
    "<style>p{}</style>",
    "<textarea>\nt</textarea>",
];
/// What changes the builder's state for the rest of the page, or reaches back.
const MISCHIEF: &[&str] = &[
    "<b>",
    "</b>",
    "<i><i><i><i>",
    "</i></i></i>",
    "<a>",
    "<form>",
    "</form>",
    "</form><form id=new>",
    "</h2><h2 id=new>",
    "<table>",
    "</table>",
    "<td>",
    "<tr>",
    "</td>",
    "</p>",
    "</br>",
    "</div>",
    "<li>",
    "<body id=late>",
    "<html lang=en>",
    "</body>",
    "</html>",
    "</head>",
    "<frameset>",
    "<template>",
    "</template>",
    "<object>",
    "<svg>",
    "<select>",
    "<pre>",
    "<script>",
    "<plaintext>",
    "<!--",
    "<![CDATA[",
    "<",
    "&",
    "\r",
    "\0",
    "'",
    "<?pi",
    "<!doctype html>",
    "<meta charset=gbk>",
];

fn markup(rng: &mut StdRng, depth: usize) -> String {
    let piece = |rng: &mut StdRng| match rng.random_range(0..40) {
        0 => MISCHIEF.choose(rng).unwrap().to_string(),
        1..24 if depth > 0 => {
            let (opening, closing) = CONTAINERS.choose(rng).unwrap();
            [opening, &*markup(rng, depth - 1), closing].concat()
        }
        _ => LEAVES.choose(rng).unwrap().to_string(),
    };
    (0..rng.random_range(1..5)).map(|_| piece(rng)).collect()
}

fn generated(rng: &mut StdRng) -> Document {
    let doctype = ["<!doctype html>", "<!-- quirks -->"].choose(rng).unwrap();
    let head = ["", "<head><title>t</title> <style>p{}</style><link></head><body>"].choose(rng).unwrap();
    let foot = ["", "</body></html>\n", "</body><p>late</p>"].choose(rng).unwrap();
    soup::page(&[doctype, head, &*markup(rng, 3), &*markup(rng, 3), foot].concat())
}

/// The page's bytes with one range replaced: an element's source, one of its edges, or any few bytes.
fn mutated(page: &Document, rng: &mut StdRng) -> Vec<u8> {
    let (tree, bytes) = (page.tree(), page.bytes());
    let node = tree.node_at(rng.random_range(1..tree.node_count())).unwrap();
    let span = page.byte_range(if rng.random() { tree.span(node) } else { tree.inner_span(node) });
    let anywhere = rng.random_range(0..bytes.len());
    let range = match rng.random_range(0..4) {
        0 => span.start..span.start,
        1 => span.end..span.end,
        2 if span.len() < 2000 => span,
        _ => anywhere..bytes.len().min(anywhere + rng.random_range(0..12)),
    };
    let filling = match rng.random_range(0..4) {
        0 => String::new(),
        1 => MISCHIEF.choose(rng).unwrap().to_string(),
        _ => markup(rng, 1),
    };
    [&bytes[..range.start], filling.as_bytes(), &bytes[range.end..]].concat()
}

/// Edits the page again and again, each time from the tree before, and counts the parses that were resumed.
fn edit_in_turn(mut page: Document, edits: usize, rng: &mut StdRng) -> usize {
    let mut resumed = 0;
    for _ in 0..edits {
        let bytes = mutated(&page, rng);
        let (quick, whole) = (page.reparse(bytes[..].into()), Document::parse(bytes.into(), page.limits()));
        assert_eq!(quick.as_ref().err(), whole.as_ref().err());
        let (Ok(quick), Ok(whole)) = (quick, whole) else { continue };
        let is_same = quick.tree() == whole.tree() && quick.encoding() == whole.encoding();
        assert!(is_same, "{:.2000}\nbecame\n{:.2000}", page.text(), quick.text());
        // An edit that forced a full parse has often spoilt the page for good.
        if quick.tree().is_resumed() || rng.random_ratio(1, 4) {
            resumed += usize::from(quick.tree().is_resumed());
            page = quick;
        }
    }
    resumed
}

#[test]
fn a_resumed_parse_of_a_generated_page_is_the_full_parse() {
    let mut rng = StdRng::seed_from_u64(30);
    let (pages, edits) = (soup::count(600, 20_000), 10);
    let orderly: usize = (0..pages).map(|_| edit_in_turn(generated(&mut rng), edits, &mut rng)).sum();
    let soup: usize = soup::generated(31, pages).map(|page| edit_in_turn(page, edits, &mut rng)).sum();
    println!("{orderly} and {soup} of twice {} parses were resumed", pages * edits);
    assert!(orderly > pages && soup > 0, "too few were resumed to show anything");
}

#[test]
fn a_resumed_parse_of_a_real_page_is_the_full_parse() {
    let mut rng = StdRng::seed_from_u64(32);
    let (corpus, edits) = (soup::corpus(), soup::count(4, 60));
    let total = corpus.len() * edits;
    let resumed: usize = corpus.into_iter().map(|(_, page)| edit_in_turn(page, edits, &mut rng)).sum();
    println!("{resumed} of {total} parses were resumed");
    assert!(resumed >= total / 4, "too few were resumed to show anything");
}

#[test]
fn a_resumed_parse_refuses_what_the_full_parse_refuses() {
    let html = |inner: &str| format!("<body><div>{inner}</div>{}", "<p>words</p>".repeat(40));
    let open = |limits| Document::parse(html("").as_bytes().into(), limits).unwrap();
    let after = |page: &Document, inner: &str| page.reparse(html(inner).as_bytes().into());

    let page = open(Limits { max_nodes: 100, ..Limits::default() });
    assert!(after(&page, "<br>").unwrap().tree().is_resumed());
    assert_eq!(after(&page, &"<br>".repeat(16)).err(), Some(ParseError::TooManyNodes { limit: 100 }));

    let page = open(Limits { max_depth: 4, ..Limits::default() });
    assert!(after(&page, "<q></q>").unwrap().tree().is_resumed());
    assert_eq!(after(&page, "<q><q></q></q>").err(), Some(ParseError::TooDeep { limit: 4 }));
}

#[test]
fn an_error_that_an_edit_removes_is_gone() {
    let rest = "<p>words</p>".repeat(20);
    let html = |inner| format!("<!doctype html><title>t</title><body><div>{inner}</div>{rest}");
    let mended = soup::page(&html("</span>")).reparse(html("").as_bytes().into()).unwrap();
    assert!(mended.tree().is_resumed() && !mended.has_errors());
    let broken = mended.reparse(html("</span>").as_bytes().into()).unwrap();
    assert!(broken.tree().is_resumed() && broken.has_errors());
}

#[test]
fn new_markup_is_never_taken_for_the_element_that_it_stands_in() {
    let rest = "<p>words</p>".repeat(30);
    let html = |new| {
        format!("<body><form><table><tr><td></form><form id=a>{new}<p>x</p></form></table></form>{rest}")
    };
    let candidate = soup::page(&html("")).rewrite(html("</form><form id=b onclick=go()>").as_bytes().into());
    assert!(!candidate.gate.ok());
    assert!(candidate.document.unwrap().resolve("#b").is_ok());
}
