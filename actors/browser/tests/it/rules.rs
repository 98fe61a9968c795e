//! Our reading of a stylesheet's rules, against Chromium's.

#![allow(clippy::unwrap_used)]

use std::collections::BTreeMap;
use std::sync::Arc;

use agentic_html_browser::{
    Declaration, DeclaredIn, Page, Position, Properties, Renderer, RuleSource, Sheet, Viewport,
};
use agentic_html_css as css;
use agentic_html_engine::{Limits, RuleInfo, Stylesheet};
use bytes::Bytes;
use encoding_rs::{SHIFT_JIS, WINDOWS_1252};
use rand::prelude::*;

use crate::sheets::Writer;
use crate::support::*;

/// Lists each custom property of the CSSOM, with how many rules are around it, in a property that can be asked for.
const CENSUS: &str = r#"<script>onload = () => {
  const walk = (rules, depth) => [...rules].flatMap((rule) => {
    if (rule.styleSheet) return walk(rule.styleSheet.cssRules, 0);
    const inside = rule instanceof CSSNestedDeclarations ? depth : depth + 1;
    const own = [...rule.style ?? []].filter((name) => name.startsWith('--')).map((name) => `${name}/${inside}`);
    return [...own, ...walk(rule.cssRules ?? [], inside)];
  });
  it.style.setProperty('--census', [...document.styleSheets].flatMap((sheet) => walk(sheet.cssRules, 0)).join(' '));
}</script>"#;

async fn ask(renderer: &Renderer, page: &Page, elements: &str, properties: Properties) -> Vec<Declaration> {
    let elements = page.document.select(elements).unwrap();
    renderer.styles(TENANT, page, Viewport::PHONE, &elements, properties).await.unwrap().concat()
}

/// Each entry is `name/depth`.
async fn census(renderer: &Renderer, page: &Page) -> Vec<String> {
    let answer = ask(renderer, page, "#it", Properties::Named(vec!["--census".to_owned()])).await;
    answer[0].computed.split(' ').map(str::to_owned).collect()
}

fn parse(text: &str) -> css::Sheet {
    css::Sheet::parse(text.to_owned(), css::Limits::default()).unwrap()
}

fn entries(rule: css::Rule) -> impl Iterator<Item = String> {
    let custom = rule.declarations().filter(|it| it.property.starts_with("--"));
    custom.map(move |it| format!("{}/{}", it.property, rule.depth() + 1))
}

fn encode(text: &str, way: usize) -> Vec<u8> {
    // What an encoding lacks would become `&#…;`, whose semicolon changes the syntax.
    let legacy = |encoding: &'static encoding_rs::Encoding, text: &str| {
        let text: String =
            text.chars().map(|it| if encoding.encode(&it.to_string()).2 { 'x' } else { it }).collect();
        encoding.encode(&text).0.into_owned()
    };
    match way % 7 {
        0 => format!("\u{feff}{text}").into(),
        1 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        2 => legacy(WINDOWS_1252, &format!("@charset \"iso-8859-1\";{text}")),
        3 => legacy(SHIFT_JIS, &format!("@charset \"shift_jis\";{text}")),
        4 => legacy(SHIFT_JIS, text),
        _ => text.into(),
    }
}

/// A page with linked, imported and embedded sheets, and the text of each as we read it.
fn site(rng: &mut StdRng) -> (Page, BTreeMap<String, String>) {
    let (mut html, mut files, mut texts) = (String::new(), BTreeMap::new(), BTreeMap::new());
    for index in 0..36 {
        let name = format!("s{index}");
        let mut text = Writer::sheet(rng, &name);
        match index % 3 {
            0 => {
                // In HTML, a null is not the same character as in a file.
                text = text.replace('\0', "?");
                html += &format!("<style id={name}>{text}</style>");
            }
            1 => {
                text = format!("@import url(s{}.css) layer;{text}", index + 1);
                html += &format!("<link rel=stylesheet href={name}.css>");
            }
            _ => {}
        }
        if index % 3 != 0 {
            let bytes = encode(&text, index);
            text = Stylesheet::parse(bytes[..].into(), Limits::default()).unwrap().text().to_owned();
            files.insert(format!("site/{name}.css"), Bytes::from(bytes));
        }
        texts.insert(name, text);
    }
    let page = page(&format!("<meta charset=utf-8>{html}<p id=it class='a é 茶 x'>{CENSUS}"));
    (Page { assets: Arc::new(Files(files)), ..page }, texts)
}

async fn rule_at(page: &Page, sheet: &Sheet, Position { line, column }: Position) -> Option<RuleInfo> {
    match sheet {
        Sheet::Element(style) => page.document.rule_at(*style, line, column),
        Sheet::File(path) => {
            let bytes = page.assets.get(path).await?;
            Stylesheet::parse(bytes[..].into(), Limits::default()).unwrap().rule_at(line, column)
        }
    }
}

/// Junk before a selector becomes a part of it. We keep such a rule, and Chromium drops it with all that it holds.
fn is_sound(sheet: &css::Sheet, rule: css::Rule) -> bool {
    let mut around = sheet.rules().filter(|outer| outer.span().contains(&rule.span().start));
    around.all(|outer| Writer::wrote(outer.prelude()))
}

#[tokio::test]
async fn generated_sheets_have_the_rules_that_chromium_finds() {
    let renderer = Renderer::new(settings());
    for seed in 0..count(2, 30) {
        let (page, texts) = site(&mut StdRng::seed_from_u64(seed));
        let theirs = census(&renderer, &page).await;
        let mut expected = BTreeMap::new();
        for (name, text) in &texts {
            let sheet = parse(text);
            let is_marker = |entry: &String| entry.starts_with(&format!("--m-{name}-"));
            let ours: Vec<_> = sheet.rules().flat_map(entries).collect();
            for entry in theirs.iter().filter(|it| is_marker(it)) {
                assert!(ours.contains(entry), "seed {seed}: only Chromium has {entry} in {text:?}");
            }
            for rule in sheet.rules().filter(|&rule| is_sound(&sheet, rule)) {
                for marker in rule.declarations().filter(|it| is_marker(&it.property)) {
                    let entry = format!("{}/{}", marker.property, rule.depth() + 1);
                    assert!(theirs.contains(&entry), "seed {seed}: only we have {entry} in {text:?}");
                    let conditions: Vec<_> = rule.conditions().into_iter().map(str::to_owned).collect();
                    expected.insert(marker.property, (text, rule.prelude().to_owned(), conditions));
                }
            }
        }
        assert!(expected.len() > 100, "seed {seed}: only {} markers", expected.len());

        let markers = Properties::Named(expected.keys().cloned().collect());
        for Declaration { property, origin, .. } in ask(&renderer, &page, "#it", markers).await {
            let (text, prelude, conditions) = &expected[&property];
            let context = format!("seed {seed}: {property} at {origin:?} in {text:?}");
            let DeclaredIn::Rule(RuleSource { sheet, rule, declaration, .. }) = origin else {
                panic!("{context}")
            };
            let found = rule_at(&page, &sheet, rule).await.expect(&context);
            assert_eq!((&found.selector, &found.conditions), (prelude, conditions), "{context}");
            assert_eq!(rule_at(&page, &sheet, declaration).await, Some(found), "{context}");
        }
    }
}

#[tokio::test]
async fn bootstrap_has_the_rules_that_chromium_finds() {
    let renderer = Renderer::new(settings());
    for file in ["bootstrap.css", "bootstrap.min.css"] {
        let Some(text) = bootstrap(file) else { return };
        let html = format!(
            "<link rel=stylesheet href=a.css><main class='container py-3'><h1 class=display-4>Tea</h1>\
             <a id=it class='btn btn-primary btn-lg'>Buy</a><input class=form-control>\
             <table class='table table-striped'><tr><td>1</table></main>{CENSUS}"
        );
        let (page, sheet) = (page_with(&html, &[("site/a.css", &text)]), parse(&text));
        let mut ours: Vec<_> =
            sheet.rules().filter(|it| !it.prelude().contains("-moz-")).flat_map(entries).collect();
        let mut theirs = census(&renderer, &page).await;
        for list in [&mut ours, &mut theirs] {
            list.sort_unstable();
            list.dedup();
        }
        assert_eq!(ours, theirs);

        let stylesheet = Stylesheet::parse(text.as_bytes().into(), Limits::default()).unwrap();
        let winners = ask(&renderer, &page, "main, main *", Properties::All).await;
        let mut traced = 0;
        for Declaration { property, value, origin, .. } in winners {
            let DeclaredIn::Rule(source) = origin else { panic!("{property}: {origin:?}") };
            if matches!(source.sheet, Sheet::File(_)) {
                let found = stylesheet.rule_at(source.rule.line, source.rule.column).unwrap();
                let mut declarations = sheet.rule_starting_at(found.offset).unwrap().declarations();
                assert_eq!(found.selector, source.selector);
                assert!(
                    declarations.any(|it| it.property == property && it.value == value),
                    "{property}: {value}"
                );
                assert!(!page.document.select(&source.matching).unwrap().is_empty(), "{}", source.matching);
                traced += 1;
            }
        }
        assert!(traced > 60, "{traced}");
    }
}
