//! Input at and past the limits ends in a result or a typed error.

use agentic_html_engine::{Action, CheckCode, Document, FailureCode, Limits, ParseError, Patch};

use crate::soup::page;

fn error_of(html: &str) -> ParseError {
    Document::parse(html.as_bytes().into(), Limits::default()).unwrap_err()
}

fn patch(selector: impl Into<String>, action: Action, content: impl Into<String>) -> Patch {
    Patch { content: Some(content.into()), ..Patch::new(selector, action) }
}

/// The result of a batch that must apply whole and pass the gate.
fn accepted(page: &Document, patches: &[Patch]) -> Document {
    let patched = page.patch(patches);
    assert_eq!(patched.failures, []);
    let candidate = patched.candidate.unwrap();
    assert!(candidate.gate.ok(), "{:?}", candidate.gate);
    candidate.document.unwrap()
}

/// Each paragraph has the parser copy every formatting element that was left open.
fn misnested(count: usize) -> String {
    let open: String = (0..count).map(|index| format!("<b id={index}>")).collect();
    format!("<p>{open}{}", "<p>x".repeat(count))
}

#[test]
fn pages_past_a_limit_are_refused_by_name() {
    let Limits { max_bytes, max_depth, max_nodes } = Limits::default();
    assert_eq!(
        error_of(&"x".repeat(max_bytes + 1)),
        ParseError::TooLarge { size: max_bytes + 1, limit: max_bytes }
    );
    for tag in ["<div>", "<b>", "<table><td>", "<svg>", "<template>"] {
        assert_eq!(error_of(&tag.repeat(40_000)), ParseError::TooDeep { limit: max_depth }, "{tag}");
    }
    assert_eq!(error_of(&misnested(1200)), ParseError::TooManyNodes { limit: max_nodes });
    assert_eq!(error_of(" \n"), ParseError::Empty);
    assert_eq!(error_of("GIF89a\x01\0\x01\0\0\0\0"), ParseError::Binary);
}

#[test]
fn the_deepest_page_can_be_patched_but_not_deepened() {
    let deepest = page(&format!("{}<p id=a>b", "<div>".repeat(Limits::default().max_depth - 3)));
    accepted(&deepest, &[patch("#a", Action::SetText, "c"), patch("body > div", Action::InsertAfter, "d")]);
    let gate = deepest.patch(&[patch("#a", Action::Append, "<b>c</b>")]).candidate.unwrap().gate;
    assert_eq!((gate.checks[0].code, gate.checks[0].ok), (CheckCode::ParseOk, false));
}

#[test]
fn hostile_content_fails_its_own_patch() {
    let mut patches = vec![patch("div", Action::Append, misnested(1200)); 50];
    patches
        .extend([patch("div", Action::Append, "<div>".repeat(40_000)), patch("div", Action::Append, "<hr>")]);
    let patched = page("<div></div>").patch(&patches);
    assert_eq!(patched.applied, [51]);
    assert!(patched.failures.iter().all(|failure| failure.code == FailureCode::ApplyError));
}

#[test]
fn a_thousand_patches_each_with_a_seam() {
    let list = page(&format!("<ol>{}</ol>", "<li>a".repeat(2000)));
    let item = |index: usize| format!("li:nth-of-type({})", 2 * index + 1);
    let patches: Vec<_> = (0..1000).map(|index| patch(item(index), Action::InsertAfter, "<!---->")).collect();
    assert_eq!(
        accepted(&list, &patches).text(),
        format!("<ol>{}</ol>", "<li>a</li><!----><li>a".repeat(1000))
    );
}

#[test]
fn a_thousand_seams_that_all_differ() {
    let each = |markup: fn(usize) -> String| (0..1000).map(markup).collect::<String>();
    let boxes = page(&each(|n| format!("<div id=d{n}><x-{n}>a</div>")));
    let patches: Vec<_> = (0..1000).map(|n| patch(format!("#d{n}"), Action::Append, "b")).collect();
    assert_eq!(accepted(&boxes, &patches).text(), each(|n| format!("<div id=d{n}><x-{n}>a</x-{n}>b</div>")));
}

#[test]
fn a_thousand_refusals_make_a_short_message() {
    let patches = vec![patch("div", Action::Append, "<img onerror=a()><td></i>"); 1000];
    let gate = page("<div></div>").patch(&patches).candidate.unwrap().gate;
    assert_eq!(gate.checks.iter().filter(|check| !check.ok).count(), 3);
    assert!(gate.checks.iter().map(|check| check.message.len()).sum::<usize>() < 3000, "{gate:?}");
}

#[test]
fn a_page_at_the_size_limit_can_be_patched_but_not_grown() {
    let max_bytes = Limits::default().max_bytes;
    let row = format!("<p class=row>{}</p>\n", "word ".repeat(40));
    let mut html = format!("<h1>a</h1>{}", row.repeat(max_bytes / row.len() - 1));
    html += &" ".repeat(max_bytes - html.len());
    let largest = page(&html);
    assert!(accepted(&largest, &[patch("h1", Action::SetText, "b")]).text() == html.replacen('a', "b", 1));
    let grown = largest.patch(&[patch("h1", Action::SetText, "bc")]).candidate.unwrap();
    assert_eq!(grown.document.unwrap_err(), ParseError::TooLarge { size: max_bytes + 1, limit: max_bytes });
}

#[test]
fn what_all_makes_of_a_patch_is_bounded() {
    let page = page(&"<i>a</i>".repeat(10_001));
    let all = |selector: &str, action, content: String, count| {
        let old_content = (action == Action::ReplaceText).then(|| "a".into());
        Patch { all: true, count, old_content, ..patch(selector, action, content) }
    };
    let refusal = |patch| page.patch(&[patch]).failures.remove(0).reason;
    assert!(refusal(all("i", Action::Delete, String::new(), Some(10_001))).contains("at most 10000"));
    assert!(refusal(all("body", Action::ReplaceText, "b".into(), None)).contains("at most 10000"));
    assert!(
        refusal(all("i + i", Action::SetText, "b".repeat(1 << 20), Some(10_000))).contains("past its limit")
    );
    let changed = accepted(&page, &[all("i + i", Action::ReplaceText, "b".into(), None)]);
    assert_eq!(changed.text(), ["<i>a</i>", &"<i>b</i>".repeat(10_000)].concat());
}

#[test]
fn a_patch_that_fails_late_leaves_none_of_its_changes() {
    let limits = Limits { max_nodes: 40, ..Limits::default() };
    let page = Document::parse([&*"<p>a</p>".repeat(5), "<hr>"].concat().as_bytes().into(), limits).unwrap();
    let grow = Patch {
        all: true,
        old_content: Some("a".into()),
        ..patch("p", Action::ReplaceText, "<br>".repeat(15))
    };
    let patched = page.patch(&[grow, Patch::new("hr", Action::Delete)]);
    assert_eq!((patched.applied, patched.failures.len()), (vec![1], 1));
    assert_eq!(*patched.candidate.unwrap().bytes, *"<p>a</p>".repeat(5).as_bytes());
}
