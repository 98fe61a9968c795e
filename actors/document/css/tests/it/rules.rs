//! What is read as a rule.

use agentic_html_css::{Limits, ParseError, Sheet, urls};

use crate::{outline, sheet};

#[rustfmt::skip]
const OUTLINES: &[(&str, &str)] = &[
    ("a{COLOR:red;t\\6fp : 0 ! important;;--X:1}", "a[color=red top=0! --X=1]"),
    ("<!-- a /*{*/ {} --> b{}", "a[] b[]"),
    ("@charset \"x\";@import url(a;b);@layer a,b;", "@charset \"x\"[] @import url(a;b)[] @layer a,b[]"),
    ("@supports (a:b){@container (c){d{e:f}}}", "@supports (a:b)[] >@container (c)[] >>d[e=f]"),
    ("@keyframes k{from,50%{a:b}}@font-face{c:d}", "@keyframes k[] >from,50%[a=b] @font-face[c=d]"),
    ("@page{a:b;@top-left{c:d}}", "@page[a=b] >@top-left[c=d]"),
    // Nesting.
    ("a{b:c;d:hover{e:f}g:h;&i{}@media j{k:l}}", "a[b=c g=h] >d:hover[e=f] >&i[] >@media j[k=l]"),
    ("a{--b:{c:d};e:'};';f:(;);g:[}]}", "a[--b={c:d} e='};' f=(;) g=[}]]"),
    // Errors.
    ("a{*zoom:1;b;c d:e;f:g}", "a[f=g]"),
    ("a{};b{}}c{}", "a[] ;b[] }c[]"),
    ("@media a{b:c;d{}e}f{}", "@media a[] >b:c;d[] f[]"),
    ("@media a{@b c}d{}", "@media a[] >@b c[] d[]"),
    ("a{b:'c\n;d:e}f{}", "a[b='c d=e] f[]"),
    ("a{b:url(c d});e:f}", "a[b=url(c d}) e=f]"),
    ("a{b:(}c{}", "a[b=(}c{}]"),
    ("a{b{c:d", "a[] >b[c=d]"),
    ("a{}/* b{}", "a[]"),
    ("a{}b", "a[]"),
];

#[test]
fn rules_are_found_as_a_browser_finds_them() {
    for (css, expected) in OUTLINES {
        assert_eq!(outline(&sheet(css)).join(" "), *expected, "{css}");
    }
}

#[test]
fn depth_costs_no_stack() {
    assert_eq!(Sheet::parse("a{".repeat(100_000), Limits::default()).unwrap_err(), ParseError::TooDeep);
    let brackets = format!("a{{b:{}c{}}}d{{}}", "f([".repeat(50_000), "])".repeat(50_000));
    assert_eq!(sheet(&brackets).rules().count(), 2);
    assert_eq!(urls(&format!("{brackets}e{{f:url(g)}}")), ["g"]);
}

#[test]
fn the_last_source_map_comment_counts() {
    let url = |css| sheet(css).source_map_url().map(str::to_owned);
    assert_eq!(url("/*# sourceMappingURL=a */a{}/*# sourceMappingURL=b.map*/b{}").as_deref(), Some("b.map"));
    assert_eq!(url("a{content:'/*# sourceMappingURL=a */'} /* sourceMappingURL=b */"), None);
}
