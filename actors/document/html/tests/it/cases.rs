//! Runs every case in `tests/cases/*.toml`. A new case is a new table there, with the fields of [`Case`].

use std::collections::BTreeMap;
use std::fs;

use agentic_html_engine::{Action, Document, Limits, Patch, Patched, Position, Quote, Stylesheet};
use encoding_rs::Encoding;
use serde::Deserialize;

use crate::support::replay;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    /// The case runs once for each of these, in place of every `§`.
    #[serde(default)]
    each: Vec<String>,
    /// A case has this or `sheet`.
    page: Option<String>,
    sheet: Option<String>,
    /// Leaves out the doctype that `page` and `becomes` otherwise begin with.
    #[serde(default)]
    bare: bool,
    /// How `page` and `becomes` are written, if not in UTF-8.
    encoding: Option<String>,
    patches: Vec<PatchCase>,
    /// The exact result, which the gate accepts.
    becomes: Option<String>,
    /// The checks that fail, all of them.
    #[serde(default)]
    refused: Vec<String>,
    /// The codes of the patches that fail.
    #[serde(default)]
    failed: Vec<String>,
    /// Parts of the refusals, candidates and warnings.
    #[serde(default)]
    says: Vec<String>,
    /// There is no warning at all.
    #[serde(default)]
    quiet: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PatchCase {
    #[serde(default)]
    at: String,
    /// The text that the rule begins with, where it first occurs.
    rule: Option<String>,
    r#do: String,
    content: Option<String>,
    old_content: Option<String>,
    quote: Option<QuoteCase>,
    name: Option<String>,
    destination: Option<String>,
    position: Option<String>,
    #[serde(default)]
    all: bool,
    count: Option<usize>,
    number: Option<usize>,
}

#[derive(Deserialize, Clone)]
#[serde(deny_unknown_fields)]
struct QuoteCase {
    exact: String,
    prefix: Option<String>,
    suffix: Option<String>,
}

impl PatchCase {
    fn patch(&self, variant: &str, offset_of: impl Fn(&str) -> usize) -> Patch {
        let fill = |text: &Option<String>| text.as_ref().map(|text| text.replace('§', variant));
        let position = |name: &str| match name {
            "before" => Position::Before,
            "after" => Position::After,
            "prepend" => Position::Prepend,
            "append" => Position::Append,
            _ => panic!("no position `{name}`"),
        };
        let action = self.r#do.replace('§', variant);
        Patch {
            selector: self.at.replace('§', variant),
            action: Action::ALL.into_iter().find(|known| known.as_str() == action).expect("an action"),
            content: fill(&self.content),
            old_content: fill(&self.old_content),
            quote: self.quote.clone().map(|QuoteCase { exact, prefix, suffix }| Quote {
                exact,
                prefix,
                suffix,
            }),
            name: fill(&self.name),
            destination: fill(&self.destination),
            position: self.position.as_deref().map(position),
            rule: fill(&self.rule).map(|start| offset_of(&start)),
            all: self.all,
            count: self.count,
            number: self.number,
        }
    }
}

impl Case {
    fn bytes(&self, html: &str, variant: &str) -> Vec<u8> {
        let html = [
            if self.bare || self.sheet.is_some() { "" } else { "<!doctype html>" },
            &html.replace('§', variant),
        ]
        .concat();
        match self.encoding.as_deref().unwrap_or("utf-8") {
            "utf-16le" => ["\u{feff}", &html].concat().encode_utf16().flat_map(u16::to_le_bytes).collect(),
            label => Encoding::for_label(label.as_bytes()).expect("an encoding").encode(&html).0.into_owned(),
        }
    }

    fn run(&self, variant: &str) -> Result<(), String> {
        let source =
            self.page.as_ref().or(self.sheet.as_ref()).expect("a page or a sheet").replace('§', variant);
        let old = self.bytes(&source, variant);
        let offset_of =
            |start: &str| self.bytes(&source[..source.find(start).expect("the rule")], variant).len();
        let patches: Vec<Patch> = self.patches.iter().map(|patch| patch.patch(variant, offset_of)).collect();
        let (bytes, limits) = (old.clone().into(), Limits::default());
        match self.sheet {
            Some(_) => self.check(variant, &old, Stylesheet::parse(bytes, limits).unwrap().patch(&patches)),
            None => self.check(variant, &old, Document::parse(bytes, limits).unwrap().patch(&patches)),
        }
    }

    fn check<D>(&self, variant: &str, old: &[u8], patched: Patched<D>) -> Result<(), String> {
        assert_eq!(patched.applied.len() + patched.failures.len(), self.patches.len());
        let failed: Vec<&str> = patched.failures.iter().map(|failure| failure.code.as_str()).collect();
        let mut said: Vec<String> = patched
            .failures
            .iter()
            .map(|failure| format!("{} {:?}", failure.reason, failure.candidates))
            .collect();
        let (mut refused, mut accepted) = (Vec::new(), None);
        if let Some(candidate) = &patched.candidate {
            assert_eq!(candidate.gate.checks.len(), 6);
            assert_eq!(replay(old, &candidate.bytes, &candidate.edit), *candidate.bytes);
            for check in candidate.gate.checks.iter().filter(|check| !check.ok) {
                refused.push(check.code.as_str());
                said.push(check.message.clone());
            }
            said.extend(candidate.warnings.clone());
            accepted = candidate.gate.ok().then(|| candidate.bytes.to_vec());
            assert!(accepted.is_none() || candidate.unexpected_changes == 0);
        }

        let said = said.join("\n");
        let is_right = failed == self.failed
            && refused == self.refused
            && accepted == self.becomes.as_ref().map(|html| self.bytes(html, variant))
            && (!self.quiet || said.is_empty())
            && self.says.iter().all(|part| said.contains(part));
        let result =
            patched.candidate.map(|candidate| String::from_utf8_lossy(&candidate.bytes).into_owned());
        if is_right {
            Ok(())
        } else {
            Err(format!("gave {result:?}, failed {failed:?}, refused {refused:?}\n{said}"))
        }
    }
}

#[test]
fn every_case_has_its_outcome() {
    let (mut runs, mut wrong) = (0, Vec::new());
    let files =
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap().map(Result::unwrap);
    for file in files.filter(|file| file.path().extension().is_some_and(|kind| kind == "toml")) {
        let cases: BTreeMap<String, Case> =
            toml::from_str(&fs::read_to_string(file.path()).unwrap()).unwrap();
        for (name, case) in cases {
            let variants = if case.each.is_empty() { &[String::new()][..] } else { &case.each };
            for variant in variants {
                runs += 1;
                let describe = |what| format!("{}: {name} {variant:?}\n{what}", file.file_name().display());
                wrong.extend(case.run(variant).err().map(describe));
            }
        }
    }
    println!("{runs} cases");
    assert!(
        runs > 0 && wrong.is_empty(),
        "{} of {runs} cases are wrong:\n\n{}",
        wrong.len(),
        wrong.join("\n\n")
    );
}
