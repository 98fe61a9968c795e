//! Retyped text becomes a patch that changes words and nothing else.

use agentic_html_engine::WordingError;

use crate::soup::page;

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
        ("Keep <i>this</i> short", "Keep short", "Keep <i></i>short"),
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
fn what_is_not_a_change_of_words_is_refused() {
    assert_eq!(reworded("One", Some("Made by a script"), "Two"), Err(WordingError::Differs));
    assert_eq!(reworded("One  two", Some("One two"), " One two"), Err(WordingError::Unchanged));
    assert_eq!(reworded("One<br>two", None, "Onetwo"), Err(WordingError::NotWords));
    assert_eq!(reworded("<img src=a.png>", None, "Words"), Err(WordingError::NotWords));
}
