//! Finds the code that a server would run before the page is parsed as HTML.

use std::ops::Range;

use memchr::memmem;

/// Every PHP, ERB, ASP or JSP block and server-side include, wherever it stands: no comment or quote hides one.
pub(super) fn blocks(source: &str) -> Vec<Range<usize>> {
    let mut blocks = Vec::new();
    for (opener, closer) in [("<?", "?>"), ("<%", "%>"), ("<!--#", "-->")] {
        let last_closer =
            memmem::find(source.as_bytes(), opener.as_bytes()).and_then(|_| source.rfind(closer));
        let mut passed = 0;
        for start in memmem::find_iter(source.as_bytes(), opener) {
            let inside = start + opener.len();
            if start < passed || !is_code(opener, &source[inside..]) {
                continue;
            }
            // With no end in sight only the opener counts, or a lone `<%` would freeze the rest of the page.
            let length =
                last_closer.filter(|&last| last >= inside).and_then(|_| source[inside..].find(closer));
            passed = length.map_or(inside, |length| inside + length + closer.len());
            blocks.push(start..passed);
        }
    }
    blocks
}

fn is_code(opener: &str, rest: &str) -> bool {
    let begins = |word: &str| rest.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    match opener {
        "<?" => !begins("xml"),
        "<!--#" => begins("exec") || begins("include"),
        _ => true,
    }
}
