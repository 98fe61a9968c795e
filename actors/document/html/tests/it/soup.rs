//! Pages for the tests of what reads a page: awkward names, misnested tags and repeats.

use agentic_html_engine::{Document, Limits};
use rand::prelude::*;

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

pub(crate) fn count(quick: usize, full: usize) -> usize {
    if std::env::var("AGENTIC_HTML_TEST_FULL").is_ok_and(|value| value == "1") { full } else { quick }
}

/// The saved real pages by name, or none if the outside data is absent.
pub(crate) fn corpus() -> Vec<(String, Document)> {
    let beside_checkout = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../../shared");
    let data = std::env::var("AGENTIC_HTML_TEST_DATA").unwrap_or_else(|_| beside_checkout.to_owned());
    let Ok(files) = std::fs::read_dir(format!("{data}/corpus/pages")) else {
        assert!(std::env::var_os("CI").is_none(), "CI needs the corpus in {data}");
        let notice = format!("SKIPPED: no corpus in {data}; set AGENTIC_HTML_TEST_DATA\n");
        std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes()).unwrap();
        return Vec::new();
    };
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.sort();
    let open = |path| Document::parse(std::fs::read(path).unwrap().into(), Limits::default()).unwrap();
    paths.iter().map(|path| (path.display().to_string(), open(path))).collect()
}
