//! Finds the code that a server would run before the page is parsed as HTML.

use std::ops::Range;

use memchr::memmem;

/// Every PHP, ERB, ASP or JSP block and server-side include, wherever it stands: no comment or quote hides one.
pub(super) fn blocks(source: &str) -> Vec<Range<usize>> {
    let mut blocks = Vec::new();
    for (opener, closer) in [("<?", "?>"), ("<%", "%>"), ("<!--#", "-->")] {
        let mut starts = memmem::find_iter(source.as_bytes(), opener).peekable();
        let last_closer = starts.peek().and_then(|_| source.rfind(closer));
        let mut passed = 0;
        for start in starts {
            let inside = start + opener.len();
            if start < passed || !is_code(opener, &source[inside..]) {
                continue;
            }
            let rest = &source[inside..];
            let length = if opener == "<?" && (begins(rest, "php") || begins(rest, "=")) {
                php_length(rest)
            } else {
                // With no end in sight only the opener counts, or a lone `<%` would freeze the rest of the page.
                let end = last_closer.filter(|&last| last >= inside).and_then(|_| rest.find(closer));
                end.map_or(0, |end| end + closer.len())
            };
            passed = inside + length;
            blocks.push(start..passed);
        }
    }
    blocks
}

fn is_code(opener: &str, rest: &str) -> bool {
    match opener {
        "<?" => !["xml ", "xml:", "xml-stylesheet "].iter().any(|declaration| begins(rest, declaration)),
        "<!--#" => begins(rest, "exec") || begins(rest, "include"),
        _ => true,
    }
}

fn begins(text: &str, word: &str) -> bool {
    text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
}

/// PHP runs to the first `?>` outside a string or block comment, or to the end of the file.
fn php_length(code: &str) -> usize {
    #[derive(Clone, Copy)]
    enum In {
        Code,
        String(u8),
        LineComment,
        BlockComment,
    }
    let (mut state, mut at) = (In::Code, 0);
    while at < code.len() {
        let (next, step) = match (state, &code.as_bytes()[at..]) {
            (In::Code | In::LineComment, [b'?', b'>', ..]) => return at + 2,
            (In::Code, [quote @ (b'"' | b'\''), ..]) => (In::String(*quote), 1),
            (In::Code, [b'#', ..] | [b'/', b'/', ..]) => (In::LineComment, 1),
            (In::Code, [b'/', b'*', ..]) => (In::BlockComment, 2),
            (In::String(_), [b'\\', ..]) => (state, 2),
            (In::String(quote), [byte, ..]) if *byte == quote => (In::Code, 1),
            (In::LineComment, [b'\n' | b'\r', ..]) => (In::Code, 1),
            (In::BlockComment, [b'*', b'/', ..]) => (In::Code, 2),
            _ => (state, 1),
        };
        (state, at) = (next, at + step);
    }
    code.len()
}
