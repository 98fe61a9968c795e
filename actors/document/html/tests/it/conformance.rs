//! Decoding and parsing, against html5ever's own tree and the html5lib suites.

use agentic_html_engine::{Document, Limits, NodeId, ParseError};
use encoding_rs::Encoding;
use html5ever::tree_builder::QuirksMode;
use memchr::memmem;

use crate::soup;
use crate::support::{dom, outside_files};

fn difference_from_html5ever(page: &Document) -> Option<String> {
    let theirs = dom::parse(page.text());
    let same_mode = page.tree().is_quirks() == (theirs.quirks_mode.get() == QuirksMode::Quirks);
    let difference = dom::difference(&dom::ours(page.tree()), &dom::nodes(&theirs.document));
    difference.or((!same_mode).then(|| "the quirks mode differs".to_owned()))
}

/// The cases of a `.dat` file: the input, and the sections from `next_section` on.
fn dat_cases<'a>(file: &'a [u8], next_section: &str) -> Vec<(&'a [u8], &'a [u8])> {
    let starts = memmem::find_iter(file, b"#data\n").filter(|&at| at == 0 || file[at - 1] == b'\n');
    let bounds: Vec<usize> = starts.chain([file.len()]).collect();
    let split = |case: &'a [u8]| {
        let end = memmem::find(case, format!("\n{next_section}\n").as_bytes()).unwrap();
        (case.get("#data\n".len()..end).unwrap_or_default(), &case[end..])
    };
    bounds.windows(2).map(|bounds| split(&file[bounds[0]..bounds[1]])).collect()
}

#[test]
fn real_and_generated_pages_give_html5evers_tree() {
    for (name, page) in soup::corpus() {
        assert_eq!(difference_from_html5ever(&page), None, "{name}");
    }
    for page in soup::generated(10, soup::count(3000, 100_000)) {
        assert_eq!(difference_from_html5ever(&page), None, "{}", page.text());
    }
}

#[test]
fn html5lib_documents_give_html5evers_tree() {
    let (mut compared, mut blank, mut wrong) = (0, 0, Vec::new());
    for (name, file) in outside_files("corpus/html5lib/tree-construction") {
        for (input, sections) in dat_cases(&file, "#errors") {
            if memmem::find(sections, b"\n#document-fragment\n").is_some() {
                continue;
            }
            // The cases are text. The mark keeps any `<meta charset>` in them from saying otherwise.
            let shown = String::from_utf8_lossy(input);
            match Document::parse(["\u{feff}".as_bytes(), input].concat().into(), Limits::default()) {
                Ok(page) => {
                    compared += 1;
                    wrong.extend(
                        difference_from_html5ever(&page).map(|how| format!("{name} {shown:?}: {how}")),
                    );
                }
                Err(ParseError::Empty) if input.trim_ascii().is_empty() => blank += 1,
                Err(error) => wrong.push(format!("{name} {shown:?}: {error}")),
            }
        }
    }
    println!("{compared} compared, and {blank} refused as empty");
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// There is one class of exception. A page of pure ASCII that declares nothing is windows-1252 to html5lib,
/// and UTF-8 here: it reads the same either way, and text added to it should not make it a legacy file.
/// Such a case must still show that no declaration was found, so it runs again with a windows-1252 letter.
#[test]
fn html5lib_encodings_are_found() {
    let (mut exact, mut undeclared, mut wrong) = (0, 0, Vec::new());
    let found = |input: &[u8]| Document::parse(input.into(), Limits::default()).map(|page| page.encoding());
    for (name, file) in outside_files("corpus/html5lib/encoding") {
        for (input, sections) in dat_cases(&file, "#encoding") {
            let wanted = Encoding::for_label(&sections["\n#encoding\n".len()..]).unwrap().name();
            let is_exception = wanted == "windows-1252" && input.is_ascii() && found(input) == Ok("UTF-8");
            if found(input) == Ok(wanted) {
                exact += 1;
            } else if is_exception && found(&[input, b" un caf\xe9 au lait"].concat()) == Ok(wanted) {
                undeclared += 1;
            } else {
                wrong.push(format!("{name}: {:?}, not {wanted}, for {}", found(input), input.escape_ascii()));
            }
        }
    }
    println!("{exact} exact, and {undeclared} undeclared ASCII pages read as UTF-8");
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn spans_hold_the_tags_they_claim() {
    let corpus = soup::corpus().into_iter().map(|(_, page)| page);
    for page in corpus.chain(soup::generated(11, soup::count(2000, 50_000))) {
        let (tree, text) = (page.tree(), page.text());
        for element in tree.stored_subtree(NodeId::DOCUMENT).filter(|&id| tree.is_element(id)) {
            let name = tree.name(element).to_ascii_lowercase();
            assert!(text.get(tree.inner_span(element)).is_some(), "<{name}> in {text}");
            for (tag, opening) in [(tree.start_tag(element), "<"), (tree.end_tag(element), "</")] {
                let Some(tag) = tag.map(|tag| text[tag].to_ascii_lowercase()) else { continue };
                assert!(
                    tag.starts_with(&[opening, &name].concat()) && tag.ends_with('>'),
                    "{tag} for <{name}>"
                );
            }
        }
    }
}
