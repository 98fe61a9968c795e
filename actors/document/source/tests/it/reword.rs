use agentic_html_engine::{Document, Limits};
use agentic_html_source::{WordingError, reword};
use rand::prelude::*;

/// In `file`, the literal is between « and ».
fn reworded(path: &str, file: &str, text: &str) -> Result<String, WordingError> {
    let (start, end) = (file.find('«').unwrap(), file.find('»').unwrap() - '«'.len_utf8());
    let mut bytes = file.replace(['«', '»'], "").into_bytes();
    let (range, written) = reword(path, &bytes, start..end, text)?;
    bytes.splice(range, written);
    Ok(String::from_utf8(bytes).unwrap())
}

#[test]
fn words_are_escaped_for_their_language() {
    for (path, file, text, expected) in [
        ("a.jsx", "<h1>«Plans»</h1>", "Plans {a} <b> & co", "<h1>Plans &#123;a&#125; &lt;b&gt; & co</h1>"),
        ("a.tsx", "<A title=\"«Old»\" />", "\"New\"", "<A title=\"&#34;New&#34;\" />"),
        ("a.ts", "const a = ['«Old»'];", "It's C:\\", "const a = ['It\\'s C:\\\\'];"),
        ("a.js", "let a = `«Old»`;", "${a}", "let a = `\\$\\{a}`;"),
        (
            "a.vue",
            "<template><A :b=\"'«Old»'\"/></template>",
            "\"x\"",
            "<template><A :b=\"'\\u0022x\\u0022'\"/></template>",
        ),
        (
            "a.svelte",
            "<script>let a = '«Old»'</script>",
            "</script>",
            "<script>let a = '\\u003c/script>'</script>",
        ),
        ("a.njk", "<p>«Old» {{ a }}</p>", "{% b %}", "<p>&#123;% b %&#125; {{ a }}</p>"),
        ("a.md", "«Old»\n", "1. *x*", "1\\. \\*x\\*\n"),
        ("a.yaml", "a: «Old» # why\n", "New: one", "a: \"New: one\" # why\n"),
        ("a.yaml", "a: «Old»\n", "true", "a: \"true\"\n"),
        ("a.yaml", "é: '«Old»' # it's\n", "It's", "é: 'It''s' # it's\n"),
        ("a.py", "label = _('«Old»')\n", "It's", "label = _(\"It's\")\n"),
        ("a.json", "{\"a\": \"«Old»\"}", "", "{\"a\": \"\"}"),
    ] {
        assert_eq!(reworded(path, file, text).as_deref(), Ok(expected), "{file}");
    }
}

#[test]
fn line_breaks_and_spellings_between_the_changes_stay() {
    let jsx = reworded("a.jsx", "<p>\n  «One two\n  &amp; three\n  four»\n</p>", "Once two & three fours");
    assert_eq!(jsx.unwrap(), "<p>\n  Once two\n  &amp; three\n  fours\n</p>");
    let markdown = reworded("a.md", "> «It's one\n> and two»\n", "It’s 1 and 2");
    assert_eq!(markdown.unwrap(), "> It's 1\n> and 2\n");
}

#[test]
fn what_cannot_be_done_says_why() {
    assert_eq!(reworded("a.rs", "«a»", "b"), Err(WordingError::Language));
    assert_eq!(reworded("a.js", "let «a» = 'b'", "c"), Err(WordingError::Moved));
    assert_eq!(reworded("a.html", "{{ _('«Old»') }}", "5% off"), Err(WordingError::Unwritable('%')));
    assert_eq!(reworded("a.md", "Run `«this»` now", "a`b"), Err(WordingError::Disturbs));
    let beside = |other| agentic_html_source::check_writable("a.md", [other].into_iter(), ["a", "{a}"]);
    assert_eq!([beside("A.svelte"), beside("a.njk")], [Err(WordingError::Unwritable('{')), Ok(())]);
}

fn html_text(html: &str) -> String {
    let page = Document::parse(format!("<meta charset=utf-8>{html}").into_bytes().into(), Limits::default())
        .unwrap();
    let tree = page.tree();
    assert_eq!(tree.elements().count(), 5, "{html}");
    tree.subtree(tree.root()).map(|node| tree.value(node)).collect()
}

fn markdown_text(markdown: &str) -> String {
    use pulldown_cmark::{Event, Parser, Tag, TagEnd};
    let piece = |event| match event {
        Event::Text(text) => text.to_string(),
        Event::SoftBreak => " ".to_owned(),
        Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => String::new(),
        other => panic!("{other:?} in {markdown:?}"),
    };
    Parser::new(markdown).map(piece).collect()
}

fn script_text(script: &str) -> String {
    let allocator = oxc_allocator::Allocator::default();
    match oxc_parser::Parser::new(&allocator, script, oxc_span::SourceType::mjs()).parse_expression().unwrap()
    {
        oxc_ast::ast::Expression::StringLiteral(string) => string.value.to_string(),
        oxc_ast::ast::Expression::TemplateLiteral(template) => template.single_quasi().unwrap().to_string(),
        _ => panic!("{script}"),
    }
}

fn yaml_text(yaml: &str) -> String {
    let events = saphyr_parser::Parser::new_from_str(yaml).map(|next| next.unwrap().0);
    let scalars =
        events.filter_map(
            |event| if let saphyr_parser::Event::Scalar(text, ..) = event { Some(text) } else { None },
        );
    scalars.skip(1).collect()
}

/// Each language's own parser, and not the crate's reader, says what the new file shows.
#[test]
fn any_words_are_shown_as_given() {
    const PIECES: [&str; 32] = [
        "one",
        "two",
        "é",
        "🐦",
        " ",
        " ",
        " ",
        "<",
        ">",
        "&",
        "amp;",
        "#",
        "{",
        "}",
        "%",
        "$",
        "`",
        "'",
        "\"",
        "\\",
        "*",
        "_",
        "[",
        "](x)",
        "- ",
        "1.",
        ":",
        "!",
        "|",
        "=",
        "\u{a0}",
        "</script>",
    ];
    type Shown = fn(&str) -> String;
    let files: [(&str, &str, Shown); 10] = [
        ("a.html", "<p>«one &amp;\n two»</p>", html_text),
        ("a.jsx", "<p>«one\n two»</p>", html_text),
        ("a.svelte", "<p>«one two»</p>", html_text),
        ("a.astro", "<p>«one two»</p>", html_text),
        ("a.md", "«one \\*\ntwo»\n", markdown_text),
        ("a.js", "('«one\\x21 two»')", |script| script_text(&script[1..script.len() - 1])),
        ("a.ts", "`«one $ two»`", script_text),
        ("a.json", "\"«one\\u0021 two»\"", |json| serde_json::from_str(json).unwrap()),
        ("a.yaml", "a: «one two»\n", yaml_text),
        ("a.yaml", "a: '«one ''two»'\n", yaml_text),
    ];
    let collapsed = |text: &str| text.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
    for seed in 0..agentic_html_scope::count(300, 20_000) {
        let mut rng = StdRng::seed_from_u64(seed);
        let mut pieces: Vec<&str> =
            (0..rng.random_range(0..8)).map(|_| *PIECES.choose(&mut rng).unwrap()).collect();
        pieces.insert(rng.random_range(0..=pieces.len()), "two");
        let text = collapsed(&pieces.concat());
        for (path, file, shown) in files {
            let new = reworded(path, file, &text)
                .unwrap_or_else(|error| panic!("seed {seed}: {text:?} in {path}: {error}"));
            assert_eq!(collapsed(&shown(&new)), text, "seed {seed}: {new:?}");
        }
    }
}
