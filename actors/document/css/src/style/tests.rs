use super::{StyleError, merge_inline as merge};

#[rustfmt::skip]
const MERGES: &[(&str, &str, &str)] = &[
    // Adding follows the author's spacing and final semicolon.
    ("", "color: blue", "color: blue"),
    ("", " color: blue; top: 0; ", "color: blue; top: 0"),
    ("margin:0", "color:blue", "margin:0;color:blue"),
    ("margin:0", "--a:b\\ ;color:blue ;", "margin:0;--a:b\\ ;color:blue"),
    ("margin: 0;", "color: blue", "margin: 0; color: blue;"),
    ("\n  margin: 0;\n  top: 0;\n", "color: blue", "\n  margin: 0;\n  top: 0;\n  color: blue;\n"),
    // Replacing removes every old declaration of the property, and nothing else.
    ("COLOR : Red ; MARGIN : 0 ; top:0", "color:blue", "MARGIN : 0 ; top:0; color:blue"),
    ("color:red;color:green", "color:blue", "color:blue"),
    ("c\\6flor:red", "color:blue", "color:blue"),
    ("background-color:red", "color:blue", "background-color:red;color:blue"),
    ("--K:1;--k:2", "--k:3", "--K:1;--k:3"),
    ("*zoom:1;color:red", "color:blue", "*zoom:1;color:blue"),
    ("display:block", "display:-webkit-box;display:flex", "display:-webkit-box;display:flex"),
    // Semicolons that end nothing.
    ("--k:'a;color:c';color:red", "color:blue", "--k:'a;color:c';color:blue"),
    ("background:url(data:a;color:b);top:0", "color:blue", "background:url(data:a;color:b);top:0;color:blue"),
    ("--x:{a:b;color:c}", "color:blue", "--x:{a:b;color:c};color:blue"),
    ("/* color:x; */color:red;top:0", "color:blue", "/* color:x; */top:0;color:blue"),
    ("top:0;/* why */color:red", "color:blue", "top:0;/* why */color:blue"),
    // Shorthands and importance.
    ("margin-top:1px;margin:0", "margin-top:9px", "margin:0;margin-top:9px"),
    ("margin-top:9px;margin:0", "margin-top:9px", "margin:0;margin-top:9px"),
    ("margin:0;margin-top:1px", "margin:2px", "margin-top:1px;margin:2px"),
    ("color:red ! IMPORTANT", "color:blue", "color:blue !important"),
    ("margin:0!important", "margin-top:9px", "margin:0!important;margin-top:9px !important"),
    ("top:0!important", "inset:1px;left:2px", "top:0!important;inset:1px !important;left:2px !important"),
    ("font:1em a!important", "line-height:2", "font:1em a!important;line-height:2 !important"),
    ("border-top:0!important", "border-color:red", "border-top:0!important;border-color:red !important"),
    ("border:0!important", "border-radius:2px", "border:0!important;border-radius:2px"),
    ("margin-left:0!important", "margin-top:9px", "margin-left:0!important;margin-top:9px"),
    ("content:'!important'", "content:none", "content:none"),
    ("color:red", "color:red!important", "color:red!important"),
    // An empty value removes.
    ("color: red; top: 0", "color:", "top: 0"),
    ("top: 0; color: red;", "color: ;", "top: 0;"),
    ("color:red;", "color:", ""),
    ("top:0", "color:", "top:0"),
    // What is already so changes nothing.
    ("color: red; top: 0", "color:red", "color: red; top: 0"),
    // Template tags.
    ("color:{{ c|default('a;b') }};top:0", "color:blue", "top:0;color:blue"),
    ("width:<?php echo $w; ?>px;top:0", "top:1px", "width:<?php echo $w; ?>px;top:1px"),
    ("width:<?php echo $w; ?>px;top:0", "width:1px", "top:0;width:1px"),
    ("color:red;{{ more }}", "color:red", "{{ more }};color:red"),
    ("{% if a %}color:red;{% endif %}", "color:blue", "{% if a %}color:red;{% endif %};color:blue"),
    ("{{#a}}top:0;color:red{{/a}}", "color:blue", "{{#a}}top:0;color:red{{/a}};color:blue"),
    ("top:0", "color:{{ brand }}", "top:0;color:{{ brand }}"),
    // Something left open would swallow what follows it.
    ("top:0;font-family:'é", "color:blue", "top:0;color:blue;font-family:'é"),
    ("top:0;/* open", "color:blue", "top:0;color:blue;/* open"),
    ("width:calc(1px", "width:2px", "width:2px"),
];

#[test]
fn merges() {
    for (existing, declarations, expected) in MERGES {
        assert_eq!(merge(existing, declarations).as_deref(), Ok(*expected), "{existing} + {declarations}");
    }
}

#[test]
fn refusals() {
    let not_one = |text: &str| StyleError::NotADeclaration(text.to_owned());
    for (existing, declarations, expected) in [
        ("", " ; /* */", StyleError::Empty),
        ("", "blue", not_one("blue")),
        ("", "p { color: blue }", not_one("p { color: blue }")),
        ("", "a:hover { color: blue }", not_one("a:hover { color: blue }")),
        ("", "color: blue }", not_one("color: blue }")),
        ("", "top:0; content: 'a", StyleError::Unclosed("content: 'a".to_owned())),
        ("color:{% if a %}red{% endif %}", "color:", StyleError::Templated("color:".to_owned())),
        ("", &"a:b;".repeat(1001), StyleError::TooMany),
    ] {
        assert_eq!(merge(existing, declarations), Err(expected));
    }
}

#[test]
fn the_new_declaration_survives_any_old_text() {
    use rand::prelude::*;
    let atoms =
        ["color", ":", ";", " ", "'", "(", ")", "{{", "}}", "{%", "%}", "/*", "*/", "\\", "é", "!", "\n"];
    let mut rng = StdRng::seed_from_u64(1);
    for _ in 0..20_000 {
        let existing: String =
            (0..rng.random_range(0..10)).map(|_| *atoms.choose(&mut rng).unwrap()).collect();
        let merged = merge(&existing, "color:blue").unwrap();
        let list = super::List::parse(&merged);
        assert!(list.declarations().any(|found| found.text == "color:blue"), "{existing:?} gave {merged:?}");
    }
}
