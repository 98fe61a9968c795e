//! Unified diffs.

use agentic_html_engine::{Diff, Document, Edit, EditKind, Limits, Splice};
use rand::prelude::*;

use crate::soup::{corpus, count, page};

const MARK: &str = "<!--mark-->";

fn diff_of_insertion(old: &Document, text_offset: usize) -> Diff {
    let (at, mark) = (old.byte_offset(text_offset), old.encode(MARK));
    let bytes = [&old.bytes()[..at], &mark, &old.bytes()[at..]].concat();
    let splice = Splice { old: at..at, new: at..at + mark.len(), ..Splice::default() };
    let new = Document::parse(bytes.into(), Limits::default()).unwrap();
    Diff::of_edit(old, &new, &Edit { kind: EditKind::Patched, splices: vec![splice] })
}

/// Does what `patch(1)` does, trusting no header that the lines do not bear out.
fn apply(old: &str, diff: &Diff) -> String {
    let old: Vec<_> = old.split_inclusive('\n').collect();
    let (mut new, mut at) = (Vec::new(), 0);
    for hunk in &diff.hunks {
        new.extend(old[at..hunk.old_start - 1].iter().map(|line| line.to_string()));
        at = hunk.old_start - 1;
        assert_eq!(new.len() + 1, hunk.new_start);
        for line in
            hunk.content.replace("\n\\ No newline at end of file\n", "\0").split_inclusive(['\n', '\0'])
        {
            let (sign, line) = line.trim_end_matches('\0').split_at(1);
            if sign != "+" {
                assert_eq!(line, old[at]);
                at += 1;
            }
            new.extend((sign != "-").then(|| line.to_owned()));
        }
        assert_eq!(
            (at + 1, new.len() + 1),
            (hunk.old_start + hunk.old_lines, hunk.new_start + hunk.new_lines)
        );
    }
    new.concat() + &old[at..].concat()
}

#[test]
fn a_diff_has_the_usual_form() {
    let diff = Diff::between(&page("1\n2\n3\n4\n<p>a</p>\n5"), &page("1\n2\n3\n4\n<p>b</p>\n<hr>\n5"));
    let body = " 2\n 3\n 4\n-<p>a</p>\n+<p>b</p>\n+<hr>\n 5\n\\ No newline at end of file\n";
    assert_eq!(diff.raw, format!("--- before\n+++ after\n@@ -2,5 +2,6 @@\n{body}"));
    assert_eq!((diff.additions, diff.deletions, diff.clipped), (2, 1, false));
    assert_eq!(Diff::between(&page("same"), &page("same")), Diff::default());
}

#[test]
fn applying_a_diff_gives_the_new_text() {
    let mut rng = StdRng::seed_from_u64(1);
    let pieces = ["\n", "\n", "\r\n", "<p>", "a ", "é", "è", "日"];
    for _ in 0..count(5000, 100_000) {
        let mut text: Vec<_> =
            (0..rng.random_range(1..80)).map(|_| *pieces.choose(&mut rng).unwrap()).collect();
        let old = format!("<b>{}", text.concat());
        for _ in 0..rng.random_range(1..5) {
            let at = rng.random_range(0..text.len());
            text[at] = ["", "\n", "x\ny", "é", "旦"].choose(&mut rng).unwrap();
        }
        let (old, new) = (page(&old), page(&format!("<b>{}", text.concat())));
        let known = Diff::of_edit(&old, &new, &Edit::between(old.bytes(), new.bytes()));
        for diff in [Diff::between(&old, &new), known] {
            assert_eq!(apply(old.text(), &diff), new.text(), "{}", diff.raw);
        }
    }
}

fn assert_brief(diff: &Diff) {
    assert!(diff.raw.contains(MARK) && diff.raw.chars().count() < 4000, "{:.5000}", diff.raw);
    assert_eq!((diff.hunks.len(), diff.additions, diff.deletions), (1, 1, 1), "{}", diff.raw);
}

#[test]
fn one_small_edit_among_long_lines_is_brief() {
    let line = "<p>日本語 and so on</p>".repeat(5000);
    let text = [line.as_str(); 9].join("\n");
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for old in [page(&line), page(&text), Document::parse(utf16.into(), Limits::default()).unwrap()] {
        for at in [0, old.text().floor_char_boundary(old.text().len() / 2), old.text().len()] {
            assert_brief(&diff_of_insertion(&old, at));
        }
    }
}

#[test]
fn both_sides_of_an_addition_to_a_minified_file_show_its_end() {
    let old = format!("{}z{{top:0}}", "a{left:0}".repeat(500));
    for added in ["\nb{top:1px}", "b{top:1px}"] {
        let raw = Diff::of_bytes(old.as_bytes(), format!("{old}{added}").as_bytes()).raw;
        let side = |sign: &str| raw.lines().find_map(|line| line.strip_prefix(sign)).expect(&raw);
        assert!(side("-…").ends_with("z{top:0}") && side("+…").starts_with(side("-…")), "{raw}");
    }
}

#[test]
fn one_small_edit_to_a_real_page_is_brief() {
    let mut rng = StdRng::seed_from_u64(2);
    for (_, page) in corpus() {
        let tags = page.tree().elements().filter_map(|element| page.tree().start_tag(element));
        for tag in tags.sample(&mut rng, count(5, 100)) {
            assert_brief(&diff_of_insertion(&page, tag.start));
        }
    }
}

#[test]
fn a_huge_change_is_clipped_but_counted() {
    let (old, new) = (page(&format!("<hr>\n{}", "<p>gone</p>\n".repeat(50_000))), page("<hr>\n"));
    let diff = Diff::of_edit(&old, &new, &Edit::between(old.bytes(), new.bytes()));
    assert_eq!((diff.additions, diff.deletions, diff.clipped), (0, 50_000, true));
    assert!(diff.raw.len() < 4000 && diff.raw.contains("more lines not shown"), "{}", diff.raw);
}

#[test]
fn any_two_text_files_have_a_diff_with_their_path() {
    let diff = Diff::of_bytes(
        b"let a = 1;\n// <meta charset=koi8-r>\n",
        "let a = 'é';\n// <meta charset=koi8-r>\n".as_bytes(),
    );
    let hunk = "@@ -1,2 +1,2 @@\n-let a = 1;\n+let a = 'é';\n // <meta charset=koi8-r>\n";
    assert_eq!(diff.named("js/a.js").raw, format!("--- a/js/a.js\n+++ b/js/a.js\n{hunk}"));
    assert_eq!(Diff::of_bytes(b"", b"a\nb\n").additions, 2);
    assert!(Diff::of_bytes(b"", b"@charset \"koi8-r\";/*\xc4\xc1*/").raw.contains("/*да*/"));
    assert_eq!(Diff::of_bytes(b"same", b"same").named("a"), Diff::default());
}
