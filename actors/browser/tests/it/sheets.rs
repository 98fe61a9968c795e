//! Makes up untidy stylesheets. Each declaration that matters sets a custom property of its own, a marker.

#![allow(clippy::unwrap_used)]

use rand::prelude::*;

/// All of them match `<p id=it class="a é 茶 x">`, and any rule nested in one does too.
const SELECTORS: &[&str] = &[
    "#it",
    "p.a",
    "P#it,b",
    ".\\61",
    "#it:not([x='{;}'])",
    "p/*}*/.a",
    ".é",
    ".茶",
    "#it,\n.😀",
    ":is(p, :nonsense)",
];
const NESTED_SELECTORS: &[&str] = &["&", "&.a", "body &", "p:is(&)", "&:not(b),i"];
const GROUPS: &[&str] = &[
    "@media screen",
    "@MEDIA (min-width:1px)",
    "@supports (color:red)",
    "@supports not (a:{})",
    "@layer",
    "@layer x.y",
];
const VALUES: &[&str] = &[
    "1",
    "'};'",
    "\"é茶😀\"",
    "{a:b;c}",
    "url(a;b}.png)",
    "f(;[{}])",
    "a\\;b",
    "'a\\\nb'",
    "1/*;*/2",
    "1 !important",
];
const GAPS: &[&str] = &["", "", " ", "\n", "\r\n", "\r", "\x0c", "\t", "/* é茶😀 } */", "/*\r\n{*/"];
/// Between declarations. Some of these swallow what comes next.
const INNER_JUNK: &[&str] = &[
    ";",
    "color:;",
    "*zoom:1;",
    "junk;",
    "a:'open\n;",
    "@junk;",
    "b:url(a b);",
    "junk ",
    "1{}",
    "c:d{e}",
    "@junk{}",
    "):(;);",
];
/// Between rules, likewise.
const OUTER_JUNK: &[&str] = &[
    "<!--",
    "-->",
    ";",
    "}",
    "@junk a;",
    "@junk{a{b:c}}",
    "a:b;",
    "--a:{b}",
    "\0",
    "@font-face{font-family:'}'}",
    "@keyframes k{from{top:0}}",
    "@import 'late.css';",
];
const ENDINGS: &[&str] = &["", "", "", "/* open", "p{a:'open", "@media screen{p{a:(", "p"];

pub(crate) struct Writer<'a> {
    rng: &'a mut StdRng,
    /// Makes this sheet's markers differ from those of others.
    name: &'a str,
    is_minified: bool,
    text: String,
}

impl<'a> Writer<'a> {
    pub(crate) fn sheet(rng: &'a mut StdRng, name: &'a str) -> String {
        let mut writer = Self { is_minified: rng.random_bool(0.3), rng, name, text: String::new() };
        writer.rules(0);
        writer.write(ENDINGS);
        writer.text
    }

    /// Whether a prelude is one of the valid ones, in any encoding.
    pub(crate) fn wrote(prelude: &str) -> bool {
        let ascii = |text: &str| text.replace(|it: char| !it.is_ascii(), "x");
        [SELECTORS, NESTED_SELECTORS, GROUPS].concat().into_iter().any(|valid| ascii(valid) == ascii(prelude))
    }

    fn write(&mut self, choices: &[&str]) {
        self.text += choices.choose(self.rng).unwrap();
        if !self.is_minified {
            self.text += GAPS.choose(self.rng).unwrap();
        }
    }

    fn block(&mut self, preludes: &[&str], content: impl FnOnce(&mut Self)) {
        self.write(preludes);
        self.write(&["{"]);
        content(self);
        self.write(&["}"]);
    }

    fn rules(&mut self, depth: usize) {
        for _ in 0..if depth == 0 { 8 } else { 2 } {
            match self.rng.random_range(0..10) {
                0 | 1 => self.write(OUTER_JUNK),
                2 | 3 if depth < 3 => self.block(GROUPS, |it| it.rules(depth + 1)),
                _ => self.block(SELECTORS, |it| it.declarations(depth + 1)),
            }
        }
    }

    fn declarations(&mut self, depth: usize) {
        for _ in 0..self.rng.random_range(1..5) {
            match self.rng.random_range(0..10) {
                0 | 1 => self.write(INNER_JUNK),
                2 if depth < 4 => self.block(NESTED_SELECTORS, |it| it.declarations(depth + 1)),
                3 if depth < 4 => self.block(GROUPS, |it| it.declarations(depth + 1)),
                _ => {
                    self.write(&[&format!("--m-{}-{}", self.name, self.text.len())]);
                    for part in [&[":"], VALUES, &[";"]] {
                        self.write(part);
                    }
                }
            }
        }
    }
}
