//! Anchoring notes, and following them through changes.

use agentic_html_engine::{Action, Anchor, Document, Limits, Patch, Position, Quote, QuoteMismatch};
use rand::prelude::*;

use crate::soup::{corpus, count, generated, page};

/// `before[exact]after`
fn quote(written: &str) -> Quote {
    let (prefix, rest) = written.split_once('[').unwrap();
    let (exact, suffix) = rest.split_once(']').unwrap();
    let context = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    Quote { exact: exact.to_owned(), prefix: context(prefix), suffix: context(suffix) }
}

fn anchor(page: &Document, written: &str) -> Anchor {
    let (selector, words) = written.split_once(" | ").map_or((written, None), |(a, b)| (a, Some(quote(b))));
    page.anchor(page.resolve(selector).unwrap(), words.as_ref()).unwrap()
}

fn patch(written: &str) -> Patch {
    let mut fields = written.split(" | ").map(str::to_owned);
    let (action, selector) = (fields.next().unwrap(), fields.next().unwrap());
    let (content, extra) = (fields.next(), fields.next());
    let plain = |action| Patch { content: content.clone(), ..Patch::new(selector, action) };
    match (&*action, content.as_deref()) {
        ("delete", _) => plain(Action::Delete),
        ("replace", _) => plain(Action::Replace),
        ("insert_before", _) => plain(Action::InsertBefore),
        ("prepend", _) => plain(Action::Prepend),
        ("append", _) => plain(Action::Append),
        ("set_text", _) => plain(Action::SetText),
        ("replace_text", _) => Patch { old_content: extra, ..plain(Action::ReplaceText) },
        ("set_attribute", _) => Patch { name: extra, ..plain(Action::SetAttribute) },
        ("move", Some(position)) => {
            let position = match position {
                "prepend" => Position::Prepend,
                "append" => Position::Append,
                _ => Position::After,
            };
            Patch { content: None, destination: extra, position: Some(position), ..plain(Action::Move) }
        }
        _ => panic!("unknown patch: {written}"),
    }
}

#[test]
fn notes_follow_changes() {
    let (mut html, mut wrong) = ("", Vec::new());
    for case in include_str!("../cases/anchors.txt").split("\n\n").skip(1) {
        let field = |name| case.lines().filter_map(move |line| line.strip_prefix(name)?.strip_prefix(": "));
        html = field("page").next().unwrap_or(html);
        // UTF-16 shows any confusion between offsets in the text and in the file.
        let utf16: fn(&str) -> Vec<u8> =
            |html| format!("\u{feff}{html}").encode_utf16().flat_map(u16::to_be_bytes).collect();
        for encode in [|html: &str| html.into(), utf16] {
            let old = Document::parse(encode(html).into(), Limits::default()).unwrap();
            let candidate = match field("rewrite").next() {
                Some(html) => old.rewrite(encode(html).into()),
                None => {
                    let patched = old.patch(&field("patch").map(patch).collect::<Vec<_>>());
                    assert!(patched.failures.is_empty(), "{case}\n{:?}", patched.failures);
                    patched.candidate.unwrap()
                }
            };
            let new = candidate.document.unwrap();
            let found = old.reanchor(&anchor(&old, field("note").next().unwrap()), &candidate.edit, &new);
            let wanted = field("want").find(|&want| want != "orphaned").map(|want| anchor(&new, want));
            if found != wanted {
                wrong.push(format!("{case}\ngot, in {}: {found:?}", old.encoding()));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn an_anchor_quotes_the_source() {
    let page = page("<p class=a>Basic:\n 5&nbsp;seats, <b>Plus</b>: 5 seats</p><hr>");
    let whole = anchor(&page, "p");
    assert_eq!((&*whole.selector, &*whole.tag, whole.text_selection), ("p.a", "p", false));
    assert_eq!(whole.summary, "<p class=a>Basic: 5&nbsp;seats, <b>Plus</b>: 5 seats</p>");
    assert_eq!(whole.quote, Some(quote("[Basic: 5 seats, Plus: 5 seats]")));
    assert_eq!(anchor(&page, "p | [Basic:  5 seats, Plus: 5 seats]"), whole);
    assert_eq!(anchor(&page, "hr").quote, None);

    let words = anchor(&page, "p | put here by a script Plus: [5\n seats]");
    assert_eq!((words.quote, words.text_selection), (Some(quote("Basic: 5 seats, Plus: [5 seats]")), true));
    let refusal = |words| page.anchor(page.resolve("p").unwrap(), Some(&quote(words))).unwrap_err();
    assert!(matches!(refusal("[5 seats]"), QuoteMismatch::Ambiguous(_)));
    assert!(matches!(refusal("[9 seats]"), QuoteMismatch::Absent(_)));
}

/// Makes random edits. A note on a surviving element must name the one that bears its mark, and any quote
/// must pass as a patch's. Gives the number of notes that were followed.
fn follow_marked_elements(old: &Document, rng: &mut StdRng, rounds: usize) -> usize {
    // Stamps tell every element from its twins, and re-anchoring through a patch does not read them.
    let old = page(&format!("\u{feff}{}", old.stamped("")));
    let marked = old.select("body [data-agentic-node]").unwrap();
    let marked: Vec<_> = marked.into_iter().filter(|&id| old.tree().start_tag(id).is_some()).collect();
    let mut followed = 0;
    for _ in 0..if marked.is_empty() { 0 } else { rounds } {
        let [target, other] = [(); 2].map(|()| old.selector(*marked.choose(rng).unwrap()));
        let edits = [
            format!("delete | {target}"),
            format!("insert_before | {target} | <b>word</b>"),
            format!("set_attribute | {target} | a | class"),
            format!("move | {target} | after | {other}"),
        ];
        let edit = edits.choose(rng).unwrap();
        let Some(candidate) = old.patch(&[patch(edit)]).candidate.filter(|made| made.gate.ok()) else {
            continue;
        };
        let new = candidate.document.unwrap();
        for &element in marked.sample(rng, 10).chain([&old.resolve(&target).unwrap()]) {
            let mark = old.tree().attribute(element, "data-agentic-node").unwrap();
            let bearers = new.select(&format!("[data-agentic-node='{mark}']")).unwrap();
            let wanted = bearers.into_iter().find(|&id| new.tree().start_tag(id).is_some());
            let found = old.reanchor(&old.anchor(element, None).unwrap(), &candidate.edit, &new);
            let resolved = found.as_ref().map(|found| new.resolve(&found.selector).unwrap());
            assert_eq!(resolved, wanted, "{mark} after {edit} in {:.3000}", old.text());
            if let (Some(element), Some(quote)) = (resolved, found.and_then(|found| found.quote)) {
                assert_eq!(new.check_quote(element, &quote), Ok(()));
            }
            followed += 1;
        }
    }
    followed
}

#[test]
fn notes_stay_on_their_elements_in_generated_pages() {
    let mut rng = StdRng::seed_from_u64(3);
    let pages = generated(3, count(1000, 30_000));
    assert!(pages.map(|page| follow_marked_elements(&page, &mut rng, 3)).sum::<usize>() > 1000);
}

#[test]
fn notes_stay_on_their_elements_in_real_pages() {
    let mut rng = StdRng::seed_from_u64(4);
    for (name, page) in corpus() {
        assert!(follow_marked_elements(&page, &mut rng, count(5, 100)) > 0, "{name}");
    }
}

#[test]
fn a_note_on_a_repeated_word_keeps_to_its_own() {
    const SPELLINGS: [(&str, &str); 4] = [("go", "go"), ("&#103;o", "go"), ("né", "né"), ("n&eacute;", "né")];
    let mut rng = StdRng::seed_from_u64(5);
    for _ in 0..count(2000, 50_000) {
        let mut words: Vec<_> = (0..6).map(|id| (id, *SPELLINGS.choose(&mut rng).unwrap())).collect();
        let on_word = |page: &Document, words: &[(usize, (&str, &str))], noted| {
            let marked = words
                .iter()
                .map(|&(id, (_, word))| if id == noted { format!("[{word}]") } else { word.into() });
            let text = marked.collect::<Vec<_>>().join(" ");
            text.contains('[').then(|| anchor(page, &format!("p | {text}")))
        };
        let html: String =
            words.iter().map(|(id, (written, _))| format!("<i id=w{id}>{written}\r\n</i>")).collect();
        let (old, noted) = (page(&format!("<p>{html}</p>")), rng.random_range(0..6));
        let note = on_word(&old, &words, noted).unwrap();

        let target = rng.random_range(0..5);
        let edit = match rng.random_range(0..3) {
            0 => {
                words.remove(target);
                format!("delete | #w{target}")
            }
            1 => {
                words.insert(target, (6, SPELLINGS[0]));
                format!("prepend | #w{target} | go ")
            }
            _ => {
                words[target..].rotate_left(1);
                format!("move | #w{target} | append | p")
            }
        };
        let candidate = old.patch(&[patch(&edit)]).candidate.unwrap();
        let new = candidate.document.unwrap();
        let wanted = on_word(&new, &words, noted);
        assert_eq!(old.reanchor(&note, &candidate.edit, &new), wanted, "w{noted} after {edit} in {html}");
    }
}

#[test]
fn after_a_rewrite_a_note_on_words_has_the_same_words_or_none() {
    let mut rng = StdRng::seed_from_u64(6);
    let mut attached = 0;
    for old in generated(6, count(2000, 50_000)) {
        let at = old.text().floor_char_boundary(rng.random_range(0..old.text().len()));
        let added = ["word", "<p>", "</b>", "é &amp;", "<table>"].choose(&mut rng).unwrap();
        let candidate =
            old.rewrite([&old.text()[..at], added, &old.text()[at..]].concat().into_bytes().into());
        // With a word before its first tag, a tiny page that has control characters looks like no page.
        if matches!(candidate.document, Err(agentic_html_engine::ParseError::Binary)) {
            continue;
        }
        let new = candidate.document.unwrap();
        let notes =
            old.tree().elements().filter_map(|element| old.anchor(element, Some(&quote("[or]"))).ok());
        for found in notes.filter_map(|note| old.reanchor(&note, &candidate.edit, &new)) {
            let quote = found.quote.unwrap();
            assert_eq!(
                (&*quote.exact, new.check_quote(new.resolve(&found.selector).unwrap(), &quote)),
                ("or", Ok(()))
            );
            attached += 1;
        }
    }
    assert!(attached > 100, "{attached}");
}
