//! Pages for the tests of what reads a page: awkward names, misnested tags and repeats.

use agentic_html_engine::{Document, Limits};
pub(crate) use agentic_html_scope::count;
use rand::prelude::*;

use crate::support::outside_files;

const TAGS: &str = "a a b b b i font nobr p p div div span li li ul table tr td tbody colgroup caption select \
    option svg math foreignObject linearGradient mi title template noscript textarea pre button br img \
    html head body frameset x-y o:p h1 form script style";
const NAMES: &str = "a a A b 7up -1 - md:w-1/2 é 日本 a.b a\\b #x [y] a,b \u{1}";
const OTHER: &[&str] = &["word", " ", "\n", "&amp;", "&nbsp;", "<!--c-->", "<", "<br/>", "<?pi?>", "\r\n"];

pub(crate) fn page(html: &str) -> Document {
    Document::parse(html.as_bytes().into(), Limits::default()).unwrap()
}

pub(crate) fn generated(seed: u64, count: usize) -> impl Iterator<Item = Document> {
    let mut rng = StdRng::seed_from_u64(seed);
    (0..count).map(move |_| page(&markup(&mut rng)))
}

fn markup(rng: &mut StdRng) -> String {
    let pick = |rng: &mut StdRng, list: &'static str| list.split_whitespace().choose(rng).unwrap();
    let mut html = String::from(*["<!doctype html>", "<!-- no doctype -->", "<html>\n"].choose(rng).unwrap());
    for _ in 0..rng.random_range(1..60) {
        let tag = pick(rng, TAGS);
        html += &match rng.random_range(0..12) {
            0..4 => format!("<{tag}>"),
            4 => format!("<{tag} id='{}'>", pick(rng, NAMES)),
            5 | 6 => format!("<{tag} class='{} {}'/>", pick(rng, NAMES), pick(rng, NAMES)),
            7 => format!("<{tag}><{tag}><{tag}>"),
            8 | 9 => format!("</{tag}>"),
            _ => OTHER.choose(rng).unwrap().to_string(),
        };
    }
    html
}

/// The saved real pages by name, or none if the outside data is absent.
pub(crate) fn corpus() -> Vec<(String, Document)> {
    let open = |bytes: Vec<u8>| Document::parse(bytes.into(), Limits::default()).unwrap();
    outside_files("corpus/pages").into_iter().map(|(name, bytes)| (name, open(bytes))).collect()
}
