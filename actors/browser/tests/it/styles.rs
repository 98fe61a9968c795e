//! Which declaration wins, on pages where that is known by construction.

#![allow(clippy::unwrap_used)]

use agentic_html_browser::{
    Declaration, DeclaredIn, Page, Position, Properties, RenderError, Renderer, RuleSource, Sheet, Viewport,
};

use crate::support::*;

async fn ask(
    renderer: &Renderer,
    page: &Page,
    elements: &str,
    properties: Properties,
) -> Vec<Vec<Declaration>> {
    let elements = page.document.select(elements).unwrap();
    renderer.styles(TENANT, page, Viewport::PHONE, &elements, properties).await.unwrap()
}

fn named(names: &[&str]) -> Properties {
    Properties::Named(names.iter().map(|&name| name.to_owned()).collect())
}

fn written(list: &[Declaration]) -> Vec<String> {
    list.iter().map(|it| format!("{}: {}", it.property, it.value)).collect()
}

fn source(origin: &DeclaredIn) -> &RuleSource {
    let DeclaredIn::Rule(source) = origin else { panic!("{origin:?} is no rule") };
    source
}

/// In each, `$` stands for the element, whose `margin-left` is won by the declaration of 1px.
const CONTESTS: &[&str] = &[
    "p$ { margin-left: 1px } $ { margin-left: 2px }",
    "$ { margin-left: 2px } $ { margin-left: 1px }",
    "$ { margin-left: 1px ! IMPORTANT; margin-left: 2px } p$ { margin-left: 3px }",
    "$ { margin-left: 1px } @layer a { p$ { margin-left: 2px } }",
    "@layer b { $ { margin-left: 1px } } @layer a { p$ { margin-left: 2px } }",
    "@layer a { $ { margin-left: 1px !important } } @layer b { p$ { margin-left: 2px !important } } p$ { margin-left: 3px !important }",
    "@layer { $ { margin-left: 1px !important } } @layer { $ { margin-left: 2px !important } }",
    "@layer a.c { $ { margin-left: 2px !important } } @layer a { @layer c { $ { margin-left: 1px !important } } }",
    "@media (max-width: 600px) { $ { margin-left: 1px } } @media (min-width: 601px) { $ { margin-left: 2px } }",
    "@supports (color: red) { $ { margin-left: 1px } } @supports (colour: red) { $ { margin-left: 2px } }",
    "@container (width < 500px) { $ { margin-left: 1px } } @container (width > 500px) { $ { margin-left: 2px } }",
    "$ { margin-left: 2px; main & { margin-left: 1px } }",
    "$ { margin-left: 2px; b { color: red } margin-left: 1px }",
    "$ { margin-left: 2px; @media screen { margin-left: 1px } }",
    "@scope (main) { $ { margin-left: 1px } } $ { margin-left: 2px }",
    "$ { margin-left: 1px; margin-left: 2pz; /* margin-left: 3px; */ } $:nonsense { margin-left: 4px }",
    "$ { margin-left: 1px } @starting-style { $ { margin-left: 2px } } $::before { margin-left: 3px }",
    "$ { margin-left: 2px; MARGIN: 1px }",
    "$ { margin-left: 2px; margin-inline: 1px }",
    "$ { direction: rtl; margin-inline-end: 1px; margin-inline-start: 2px }",
    "$ { writing-mode: vertical-lr; margin-left: 2px; -webkit-margin-before: 1px }",
    "$ { all: unset; margin-left: 1px } main { margin-left: 2px }",
];

#[tokio::test]
async fn the_winner_is_the_one_that_chromium_applies() {
    let rule = |(index, contest): (usize, &&str)| contest.replace('$', &format!(".c{index}")) + "\n";
    let css = "@layer a, b; main { container-type: inline-size }\n".to_owned()
        + &CONTESTS.iter().enumerate().map(rule).collect::<String>();
    let markup: String = (0..CONTESTS.len()).map(|index| format!("<p class=c{index}>x</p>")).collect();
    let page =
        page_with(&format!("<link rel=stylesheet href=a.css><main>{markup}</main>"), &[("site/a.css", &css)]);

    let lists = ask(&Renderer::new(settings()), &page, "p", named(&["margin-left"])).await;
    for (index, (list, contest)) in lists.iter().zip(CONTESTS).enumerate() {
        let [winner] = &list[..] else { panic!("{contest}: {list:#?}") };
        assert_eq!((&*winner.value, &*winner.computed), ("1px", "1px"), "{contest}");
        let RuleSource { declaration, matching, .. } = source(&winner.origin);
        assert_eq!(declaration.line, index + 1, "{contest}");
        let text = &css.lines().nth(index + 1).unwrap()[declaration.column..];
        assert!(text.split_once(": ").unwrap().1.starts_with("1px"), "{contest}: {text}");
        assert_eq!(page.document.select(matching).unwrap().len(), 1, "{contest}: {matching}");
    }
}

const SITE: &str = "<link rel=stylesheet href='css/a b.css?v=2'>
<style id=own>\r\n  h1 { color: navy !important; margin: 0 }</style>
<h1 style='color: red; font-size: 20px'>Tea</h1><section><a class=btn>Buy</a></section>
<font color=green><i>Old</i></font><u id=gone></u>
<script>
  gone.remove();
  document.head.appendChild(document.createElement('style')).textContent = 'i { opacity: .5 }';
  own.sheet.insertRule('i { top: 1px }');
</script>";

fn site() -> Page {
    let main = "@import 'base.css';\n/* 😀 */.btn:hover,.btn{color:var(--text, var(--unused));padding : 4px 8px}\n\
        section { --blue: red; font-weight: 700; border: 1px solid }\n.btn { padding-top: 9px; background: var(--none, #eee) }";
    let base = ":root {\n  --blue: #00f;\n  --text: var(--blue);\n}";
    Page { path: String::new(), ..page_with(SITE, &[("css/a b.css", main), ("css/base.css", base)]) }
}

#[tokio::test]
async fn a_declaration_leads_to_its_rule_and_its_variables() {
    let (renderer, page) = (Renderer::new(settings()), site());
    let names = named(&["Color", "font-weight", "opacity", "top", "caret-color"]);
    let lists = ask(&renderer, &page, "body, h1, .btn, i, u", names).await;
    let [body, heading, button, old, gone] = &lists[..] else { panic!("{lists:#?}") };

    let at = |line, column| Position { line, column };
    let rule = RuleSource {
        sheet: Sheet::File("css/a b.css".to_owned()),
        rule: at(1, 8),
        declaration: at(1, 24),
        selector: ".btn:hover,.btn".to_owned(),
        matching: ".btn, .btn".to_owned(),
    };
    assert_eq!((&*button[0].computed, source(&button[0].origin)), ("rgb(0, 0, 255)", &rule));
    // The root resolves `--text`, so the section's `--blue` has no say.
    let variables =
        button[0].variables.iter().map(|it| (&*it.name, &*it.value, source(&it.origin).declaration));
    assert_eq!(
        variables.collect::<Vec<_>>(),
        [("--text", "var(--blue)", at(2, 2)), ("--blue", "#00f", at(1, 2))]
    );
    assert_eq!(source(&button[0].variables[0].origin).sheet, Sheet::File("css/base.css".to_owned()));
    assert_eq!((button[1].inherited, &*source(&button[1].origin).selector), (true, "section"));

    // A script has put a rule before this one.
    let own = source(&heading[0].origin);
    assert_eq!((&own.sheet, own.rule), (&Sheet::Element(page.document.select("#own").unwrap()[0]), at(1, 2)));
    assert_eq!((&*heading[0].value, heading[0].important), ("navy", true));
    assert_eq!((&*heading[1].value, &heading[1].origin), ("bold", &DeclaredIn::Browser));

    let scripted = DeclaredIn::Script { selector: "i".to_owned() };
    assert_eq!((old[0].inherited, &old[0].origin), (true, &DeclaredIn::Hint));
    assert_eq!([&old[2].origin, &old[3].origin], [&scripted; 2]);
    assert_eq!(
        (&*body[4].value, &*body[4].computed, &body[4].origin),
        ("", "rgb(0, 0, 0)", &DeclaredIn::Browser)
    );
    assert_eq!(gone, &[]);
}

#[tokio::test]
async fn shorthands_are_given_as_they_are_written() {
    let (renderer, page) = (Renderer::new(settings()), site());
    let asked =
        ask(&renderer, &page, ".btn", named(&["padding", "padding-left", "border", "font-size"])).await;
    assert_eq!(
        written(&asked[0]),
        [
            "padding-top: 9px",
            "padding: 4px 8px",
            "padding-left: 4px 8px",
            "border: ",
            "font-size: 16px sans-serif"
        ]
    );
    let all = ask(&renderer, &page, ".btn", Properties::All).await;
    let mut names: Vec<_> = all[0].iter().map(|it| &*it.property).collect();
    names.sort_unstable();
    assert_eq!(names, ["background", "color", "font", "font-weight", "padding", "padding-top"]);
    let telling = ask(&renderer, &page, "h1", Properties::MostTelling).await;
    assert_eq!(
        written(&telling[0]),
        ["color: navy", "font-size: 20px", "font: 16px sans-serif", "margin: 0"]
    );

    let body = [page.document.body()];
    let unknown = renderer.styles(TENANT, &page, Viewport::PHONE, &body, named(&["colour"])).await;
    assert_eq!(unknown, Err(RenderError::NoSuchProperty("colour".to_owned())));
    assert_eq!(renderer.usage().launches, 1);
}
