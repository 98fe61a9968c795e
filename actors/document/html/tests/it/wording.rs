//! Retyped text becomes a patch that changes words and nothing else.

use agentic_html_engine::WordingError;
use rand::prelude::*;

use crate::soup::{count, page};

fn reworded(inner: &str, old: Option<&str>, new: &str) -> Result<String, WordingError> {
    let (start, end) = ("<!doctype html><meta charset=utf-8><p id=it>", "</p><p>Other</p>");
    let before = page(&format!("{start}{inner}{end}"));
    let patched = before.patch(&[before.rewording(before.resolve("#it").unwrap(), old, new)?]);
    assert!(patched.failures.is_empty(), "{inner}: {:?}", patched.failures);
    let candidate = patched.candidate.unwrap();
    assert!(candidate.gate.ok(), "{inner}: {:?}", candidate.gate);
    let after = candidate.document.unwrap();
    Ok(after.text().strip_prefix(start).and_then(|rest| rest.strip_suffix(end)).unwrap().to_owned())
}

#[test]
fn only_the_changed_words_are_rewritten() {
    for (inner, new, expected) in [
        ("A big <b>red</b> car", "A small blue car", "A small <b>blue</b> car"),
        ("<b>H</b>ello", "Hallo", "<b>H</b>allo"),
        ("See <a href=/d>docs</a>.", "See docs now.", "See <a href=/d>docs</a> now."),
        ("See <a href=/d>docs</a>.", "See the docs.", "See the <a href=/d>docs</a>."),
        ("See <a href=/d>doc</a>.", "See docs.", "See <a href=/d>docs</a>."),
        ("Keep <i>this</i> short", "Keep short", "Keep short"),
        ("\r\n  one\r\n  one\r\n  one\r\n", "one two one", "\r\n  one\r\n  two\r\n  one\r\n"),
        ("a <b title=a>a</b> a", "a a b", "a <b title=a>a</b> b"),
        ("Fish&nbsp;&amp; chips &mdash; &#163;5", "Fish & peas — £6", "Fish&nbsp;&amp; peas &mdash; &#163;6"),
        ("R&D &amp;amp; more", "R&D &amp; less", "R&D &amp;amp; less"),
        ("Caf&eacute;", "Cafe", "Cafe"),
        ("One<br>two <!-- two -->", "One three", "One<br>three <!-- two -->"),
        ("Hi", "Hi <script>&", "Hi &lt;script&gt;&amp;"),
        ("سلام <em>دنیا</em>", "درود دنیا", "درود <em>دنیا</em>"),
        ("你好<b>世界</b>", "您好世界", "您好<b>世界</b>"),
    ] {
        assert_eq!(reworded(inner, None, new).as_deref(), Ok(expected));
    }
}

#[test]
fn links_stay_with_their_words() {
    let contact = "Contact <a href=t>our team</a> or <a href=f>read the FAQ</a>";
    let click = "Click <a href=n>here</a> to continue";
    for (inner, new, expected) in [
        (
            contact,
            "Read the FAQ or contact our team",
            "<a href=f>Read the FAQ</a> or contact <a href=t>our team</a>",
        ),
        (contact, "Contact support or see help", "Contact <a href=t>support</a> or <a href=f>see help</a>"),
        (contact, "Read the FAQ first", "<a href=f>Read the FAQ</a> first"),
        (click, "To continue, click here", "To continue, click <a href=n>here</a>"),
        (click, "Click what's new to continue", "Click <a href=n>what's new</a> to continue"),
        (click, "Proceed", "<a href=n>Proceed</a>"),
        (click, "Click to continue", "Click to continue"),
        ("<a href=n>Home</a>\n", "Home page", "<a href=n>Home page</a>\n"),
        ("<b>a</b><i>b</i> c", "(ab) c", "(<b>a</b><i>b</i>) c"),
        ("Buy <a href=n><img src=i> now</a> here", "Buy here", "Buy <a href=n><img src=i> </a>here"),
        ("Only <b id=left>3</b> left", "Only left", "Only <b id=left></b>left"),
        ("One two<br>three", "One three", "One<br>three"),
    ] {
        assert_eq!(reworded(inner, None, new).as_deref(), Ok(expected));
    }
}

/// Words that are all different, some of them in links that are named after their first.
fn linked_words(rng: &mut StdRng) -> (String, Vec<Vec<String>>) {
    let (mut html, mut phrases) = (String::new(), Vec::new());
    for index in 0..rng.random_range(2..7) {
        let words: Vec<_> = (0..rng.random_range(1..4)).map(|word| format!("w{index}x{word}")).collect();
        let text = words.join([" ", "\n  ", "&nbsp;"].choose(rng).unwrap());
        html += &match rng.random_range(0..6) {
            0 => format!("<a href={}>{text}</a> ", words[0]),
            1 => format!("<a href={}> <b>{text}</b> </a>", words[0]),
            2 => format!("<em>{text}</em>\n"),
            3 => format!("{text} &amp; "),
            _ => format!("{text}, "),
        };
        phrases.push(words);
    }
    (html, phrases)
}

#[test]
fn any_rewording_reads_as_typed_and_no_link_is_emptied_or_given_another_link_s_words() {
    let mut rng = StdRng::seed_from_u64(18);
    for _ in 0..count(600, 10_000) {
        let (inner, mut phrases) = linked_words(&mut rng);
        let originals = phrases.clone();
        for _ in 0..rng.random_range(1..4) {
            let [a, b] = [(); 2].map(|()| rng.random_range(0..phrases.len()));
            let fresh = ["new", "<", "&", "é,", "(so)"].choose(&mut rng).unwrap().to_string();
            match rng.random_range(0..5) {
                0 => phrases.swap(a, b),
                1 => phrases[a].clear(),
                2 => phrases[a] = vec![fresh],
                3 => drop(phrases[a].pop()),
                _ => phrases.insert(a, vec![fresh]),
            }
        }
        let new = format!("{} !", phrases.concat().join(" ")).trim().to_owned();
        let made = reworded(&inner, None, &new).unwrap_or_else(|error| panic!("{inner} to {new}: {error}"));
        let after = page(&format!("<meta charset=utf-8><p id=it>{made}</p>"));
        let (tree, case) = (after.tree(), format!("{inner} to {new}: {made}"));
        let text = |element| after.region(element, 1000).text;
        assert_eq!(text(after.resolve("#it").unwrap()), new, "{case}");
        let markup = tree.elements().filter(|&id| matches!(tree.name(id), "a" | "b" | "em"));
        assert!(markup.clone().all(|id| !text(id).is_empty()), "{case}");
        for kept in
            originals.iter().filter(|it| phrases.contains(it) && inner.contains(&format!("={}", it[0])))
        {
            let link = markup.clone().find(|&id| tree.attribute(id, "href") == Some(&*kept[0]));
            assert!(link.is_some_and(|link| text(link).contains(&kept.join(" "))), "{case}");
        }
    }
}

#[test]
fn what_is_not_a_change_of_words_is_refused() {
    assert_eq!(reworded("One", Some("Made by a script"), "Two"), Err(WordingError::Differs));
    assert_eq!(reworded("One  two", Some("One two"), " One two"), Err(WordingError::Unchanged));
    assert_eq!(reworded("One<br>two", None, "Onetwo"), Err(WordingError::NotWords));
    assert_eq!(reworded("One <br>two", None, "Onetwo"), Err(WordingError::NotWords));
    assert_eq!(reworded("R&D", None, "R&copy"), Err(WordingError::NotWords));
    assert_eq!(reworded("<img src=a.png>", None, "Words"), Err(WordingError::NotWords));
}
