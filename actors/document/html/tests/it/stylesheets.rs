//! Stylesheets as files: positions, encodings, limits and undo.

use agentic_html_engine::{
    Action, CheckCode, Diff, Gate, Limits, ParseError, Patch, Restoration, RuleInfo, Stylesheet, Undo,
};
use encoding_rs::{Encoding, GB18030, SHIFT_JIS, UTF_8, UTF_16LE, WINDOWS_1252};
use rand::prelude::*;

use crate::soup::{count, page};
use crate::support::replay;

fn sheet(css: impl AsRef<[u8]>) -> Stylesheet {
    Stylesheet::parse(css.as_ref().into(), Limits::default()).unwrap()
}

fn append(css: &str) -> Patch {
    Patch { content: Some(css.to_owned()), ..Patch::new("", Action::Append) }
}

fn failed(gate: &Gate) -> Vec<CheckCode> {
    gate.checks.iter().filter(|check| !check.ok).map(|check| check.code).collect()
}

#[test]
fn a_position_leads_to_the_innermost_rule() {
    let sheet = sheet("\u{feff}/*😀*/a{}b{top:0}\r\n@layer x{@media (y) {\n.c , .d /**/{ e{} }}}");
    let selector = |line, column| sheet.rule_at(line, column).map(|rule| rule.selector);
    assert_eq!(
        [5, 6, 8, 9, 11].map(|column| selector(0, column).unwrap_or_default()),
        ["", "a", "a", "b", "b"]
    );
    let conditions = vec!["@layer x".to_owned(), "@media (y)".to_owned()];
    let outer = RuleInfo { offset: 46, line: 3, selector: ".c , .d".into(), conditions };
    assert_eq!(sheet.rule_at(2, 13), Some(outer.clone()));
    assert_eq!(sheet.rule_at(2, 14), Some(RuleInfo { offset: 60, selector: "e".into(), ..outer }));
    assert_eq!([selector(0, 99), selector(9, 0), selector(usize::MAX, usize::MAX)], [None, None, None]);
}

#[test]
fn a_position_in_a_style_counts_in_the_page() {
    let page = page("\u{feff}<p>é\n<style>a{}\r\nb{}\rc{}</style><svg><style>d&gt;e{}</style></svg>");
    let (style, in_svg) = (page.resolve("p > style").unwrap(), page.resolve("svg style").unwrap());
    let rule = page.rule_at(style, 1, 2).unwrap();
    assert_eq!((rule.offset, rule.line, &*rule.selector), (21, 3, "b"));
    assert_eq!(page.rule_at(style, 2, 0).unwrap().selector, "c");
    assert_eq!([page.rule_at(in_svg, 0, 0), page.rule_at(page.tree().root(), 0, 0)], [None, None]);
}

#[test]
fn limits_hold_for_a_file_and_for_an_edit() {
    let limits = Limits { max_bytes: 100, max_depth: 3, max_nodes: 10 };
    let parse = |css: &str| Stylesheet::parse(css.as_bytes().into(), limits);
    for (css, error) in [
        (" ".repeat(101), ParseError::TooLarge { size: 101, limit: 100 }),
        ("a{".repeat(4), ParseError::TooDeep { limit: 3 }),
        ("a{}".repeat(11), ParseError::TooManyNodes { limit: 10 }),
    ] {
        assert_eq!(parse(&css).unwrap_err(), error);
        let candidate = parse("").unwrap().patch(&[append(&css)]).candidate.unwrap();
        assert_eq!(
            (candidate.document.unwrap_err(), failed(&candidate.gate)[0]),
            (error, CheckCode::ParseOk)
        );
    }
}

#[test]
fn an_undo_may_bring_back_code_but_not_disturb_other_rules() {
    let restore = |bytes: &str| {
        failed(
            &sheet(".a{}.b{}")
                .restore(&[Restoration { range: 3..3, bytes: bytes.into(), moved_from: None }])
                .gate,
        )
    };
    assert_eq!(restore("top:expression(x)"), []);
    assert_eq!(restore("/*"), [CheckCode::NoOutOfBounds]);
}

#[test]
fn the_gates_of_several_files_make_one() {
    let gate = |path: &str, css| (path.to_owned(), sheet("").patch(&[append(css)]).candidate.unwrap().gate);
    let joined = Gate::of_files(vec![gate("a.css", ""), gate("b.css", "a{"), gate("c.css", "a{}")]);
    assert_eq!((joined.checks.len(), failed(&joined)), (6, vec![CheckCode::TagBalanced]));
    assert!(joined.checks[2].message.starts_with("b.css: patches[0] (append)"));
    assert_eq!(failed(&Gate::of_files(vec![gate("a.css", ""), gate("b.css", "")])), [CheckCode::HasChange]);
    assert_eq!(Gate::of_files(vec![gate("b.css", "a{")]), gate("b.css", "a{").1);
    let none = Gate::of_files(Vec::new());
    assert!(none.ok() && none.checks.len() == 6);
}

const RULES: &[&str] = &[
    ".a{color:red}",
    "\r\n.é , 表 {\r\n  margin: 0 !important;\r\n  content: '能}';\r\n}",
    "@media (x){b{top:0;&:hover{color:red}}}",
    " /* 表 { */ ",
    "@import 'a';",
    "@font-face{src:url(a;b)}",
];
const SCRAPS: &[&str] =
    &["{", "}", "/*", "'", ";", "red", "top:1px", "color:'😀é'", "margin-top:", "表", "\n"];

fn random_patch(sheet: &Stylesheet, rng: &mut StdRng) -> Patch {
    let rule = sheet.rule_at(rng.random_range(0..2), rng.random_range(0..60)).map(|rule| rule.offset);
    let actions: &[Action] = match rule {
        Some(_) => {
            &[Action::ModifyStyle, Action::Replace, Action::Delete, Action::InsertBefore, Action::InsertAfter]
        }
        None => &[Action::Append, Action::Prepend],
    };
    let action = if rng.random_bool(0.2) { Action::ReplaceText } else { *actions.choose(rng).unwrap() };
    let is_scrap = matches!(action, Action::ModifyStyle | Action::ReplaceText) || rng.random_bool(0.1);
    let content = Some(if is_scrap { SCRAPS } else { RULES }.choose(rng).unwrap().to_string());
    let old_content = (action == Action::ReplaceText).then(|| SCRAPS.choose(rng).unwrap().to_string());
    Patch { rule, content, all: old_content.is_some(), old_content, ..Patch::new("", action) }
}

fn encode(css: &str, encoding: &'static Encoding) -> Vec<u8> {
    match encoding == UTF_16LE {
        true => format!("\u{feff}{css}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        false => encoding.encode(&format!("@charset \"{}\";{css}", encoding.name())).0.into_owned(),
    }
}

#[test]
fn accepted_batches_change_only_their_targets_and_can_be_undone() {
    let (mut rng, rounds, mut accepted) = (StdRng::seed_from_u64(41), count(4000, 100_000), 0);
    for _ in 0..rounds {
        let encoding = *[UTF_8, UTF_16LE, WINDOWS_1252, SHIFT_JIS, GB18030].choose(&mut rng).unwrap();
        let part = |_| *if rng.random_bool(0.05) { SCRAPS } else { RULES }.choose(&mut rng).unwrap();
        let old = sheet(encode(&(0..6).map(part).collect::<String>(), encoding));
        assert_eq!(old.encoding(), encoding.name());
        let patches: Vec<_> = (0..rng.random_range(1..4)).map(|_| random_patch(&old, &mut rng)).collect();
        let patched = old.patch(&patches);
        let Some(candidate) = patched.candidate.filter(|candidate| candidate.gate.ok()) else { continue };
        let (new, story) = (candidate.document.unwrap(), format!("{:?}\n{patches:?}", old.text()));
        accepted += 1;

        assert_eq!(replay(old.bytes(), new.bytes(), &candidate.edit), **new.bytes(), "{story}");
        assert!(
            new.encoding() == old.encoding() || new.text().is_ascii() || new.bytes().is_ascii(),
            "{story}"
        );
        assert!(
            !new.text().contains('\u{fffd}')
                && !Diff::of_sheet_edit(&old, &new, &candidate.edit).raw.is_empty()
        );
        for splice in &candidate.edit.splices {
            let patch = &patches[splice.patch.unwrap()];
            let Some(start) = patch.rule else { continue };
            let deletion = old.patch(&[Patch { rule: patch.rule, ..Patch::new("", Action::Delete) }]);
            let end = deletion.candidate.unwrap().edit.splices[0].old.end;
            assert!(start <= splice.old.start && splice.old.end <= end, "{story}");
        }

        let mut undo = Undo::default();
        undo.step(&candidate.edit, &patched.applied, Some(old.bytes())).unwrap();
        let restored = new.restore(&undo.finish(new.bytes()).unwrap());
        assert!(restored.bytes == *old.bytes() && restored.gate.ok(), "{story}\n{:?}", restored.gate);
    }
    assert!(accepted > rounds / 5, "only {accepted} were accepted");
}
