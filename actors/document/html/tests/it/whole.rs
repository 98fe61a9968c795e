//! The gate on whole new pages and on restored bytes.

use agentic_html_engine::{Action, Candidate, EditKind, Patch, Restoration, Undo};

use crate::soup::page;

fn refused(candidate: &Candidate) -> Vec<&'static str> {
    assert_eq!(candidate.gate.checks.len(), 6);
    candidate.gate.checks.iter().filter(|check| !check.ok).map(|check| check.code.as_str()).collect()
}

#[test]
fn a_rewrite_may_rearrange_code_but_not_add_any() {
    let old = page("<p onclick=a()>b</p><script>c()</script><?php d() ?>");
    let verdict = |html: &str| refused(&old.rewrite(html.as_bytes().into()));
    assert_eq!(verdict("<?php d() ?><div><script>c()</script><b onclick='a()'>unclosed"), [""; 0]);
    assert_eq!(verdict(old.text()), ["HAS_CHANGE"]);
    assert_eq!(verdict(" "), ["PARSE_OK", "NO_DANGEROUS_NODE"]);
    for html in [
        "<script>e()</script>",
        "<script>c()</script><script>c()</script>",
        "<?php e() ?>",
        "<frameset><frame>",
    ] {
        assert_eq!(verdict(html), ["NO_DANGEROUS_NODE"], "{html}");
    }
    assert_eq!(old.rewrite(b"<p>e".as_slice().into()).edit.kind, EditKind::Rewritten);
}

#[test]
fn restored_code_is_not_new() {
    let old = page("<p onclick=a()>b</p><script>c()</script><i><?php d() ?></i>");
    let handler = Patch { name: Some("onclick".into()), ..Patch::new("p", Action::RemoveAttribute) };
    let patches = [handler, Patch::new("script", Action::Delete), Patch::new("i", Action::Delete)];
    let stripped = old.patch(&patches).candidate.unwrap();
    let mut undo = Undo::default();
    undo.step(&stripped.edit, &[0, 1, 2], Some(old.bytes())).unwrap();
    let restored = stripped.document.unwrap().restore(&undo.finish(&stripped.bytes).unwrap());
    assert_eq!((refused(&restored), &restored.bytes), (vec![], old.bytes()));
}

#[test]
fn restoring_must_not_disturb_what_came_later() {
    let without = |html: &str, part: &str| {
        let start = html.find(part).unwrap();
        refused(&page(html).restore(&[Restoration {
            range: start..start + part.len(),
            bytes: Vec::new(),
            moved_from: None,
        }]))
    };
    assert_eq!(without("<p>a</p><b>later</b>", "</p>"), ["NO_OUT_OF_BOUNDS"]);
    assert_eq!(without("<p>a<!--<img onerror=b()>-->", "<!--"), ["NO_DANGEROUS_NODE"]);
    assert_eq!(refused(&page("<p>a").restore(&[])), ["HAS_CHANGE"]);
}

#[test]
fn a_text_is_encoded_as_its_first_declaration_says_wherever_its_start_is_cut() {
    for padding in (1980..2050).map(|length| " ".repeat(length)) {
        for html in [
            format!("<head>{padding}<meta charset=iso-8859-15><meta charset=utf-8>€"),
            // The later one is moved in front of the table.
            format!("<table><td><meta charset=utf-8></td>{padding}<meta charset=iso-8859-15></table>€"),
        ] {
            assert_eq!(agentic_html_engine::encode_page(&html).last(), Some(&0xA4), "{}", padding.len());
        }
    }
}
