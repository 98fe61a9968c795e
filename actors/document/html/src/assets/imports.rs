//! The modules that a script imports by their paths.
//!
//! This reads only words, strings and comments. A regular expression that holds a quote can hide an import
//! on its line, which the page then loads as any other file that it asks for at run time.

/// As written. Bare names such as `react` are left out, since only an import map could place them.
pub fn imported_urls(script: &str) -> Vec<String> {
    if !script.contains("import") && !script.contains("export") {
        return Vec::new();
    }
    let (mut urls, mut previous) = (Vec::new(), ["", ""]);
    for token in tokens(script) {
        if matches!(previous, [_, "import" | "from"] | ["import", "("]) {
            urls.extend(path_in(token).map(str::to_owned));
        }
        previous = [previous[1], token];
    }
    urls
}

/// What an inline script of this `type` makes the page load.
pub(super) fn inline_urls(kind: Option<&str>, script: &str) -> Vec<String> {
    match kind {
        Some("module") => imported_urls(script),
        Some("importmap") => mapped_urls(script),
        _ => Vec::new(),
    }
}

/// The modules that an import map names. A folder that it maps says nothing of which files are used.
fn mapped_urls(map: &str) -> Vec<String> {
    let values = tokens(map).zip(tokens(map).skip(1)).filter(|(previous, _)| *previous == ":");
    values.filter_map(|(_, value)| path_in(value)).filter(|url| !url.ends_with('/')).map(Into::into).collect()
}

fn path_in(token: &str) -> Option<&str> {
    let text = token.strip_prefix(['"', '\'', '`'])?.strip_suffix(['"', '\'', '`'])?;
    let is_path = ["./", "../", "/"].iter().any(|start| text.starts_with(start));
    (is_path && !text.contains("${")).then_some(text)
}

/// Words, strings with their quotes, and single signs.
fn tokens(mut rest: &str) -> impl Iterator<Item = &str> {
    let is_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$');
    let every = std::iter::from_fn(move || {
        rest = rest.trim_start();
        let length = match rest.chars().next()? {
            '/' if rest.starts_with("//") => rest.find('\n'),
            '/' if rest.starts_with("/*") => rest[2..].find("*/").map(|end| end + 4),
            quote @ ('"' | '\'' | '`') => string_length(rest, quote),
            first if is_word(first) => rest.find(|letter| !is_word(letter)),
            sign => Some(sign.len_utf8()),
        };
        let token;
        (token, rest) = rest.split_at(length.unwrap_or(rest.len()));
        Some(token)
    });
    every.filter(|token| !token.starts_with("//") && !token.starts_with("/*"))
}

/// Only a template goes on past the end of its line.
fn string_length(string: &str, quote: char) -> Option<usize> {
    let mut is_escaped = false;
    let (end, _) = string.char_indices().skip(1).find(|&(_, letter)| {
        let ends = !is_escaped && (letter == quote || (letter == '\n' && quote != '`'));
        is_escaped = !is_escaped && letter == '\\';
        ends
    })?;
    Some(end + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_import_map_names_its_local_modules() {
        let map = r#"{"imports": {"a": "./a.js", "./key.js": "https://cdn.example/b.js", "lib/": "./lib/"},
            "scopes": {"/old/": {"a": "/old/a.js"}}}"#;
        assert_eq!(inline_urls(Some("importmap"), map), ["./a.js", "/old/a.js"]);
        assert_eq!(inline_urls(Some("application/json"), map), [""; 0]);
    }

    #[test]
    fn imports_are_found_and_their_look_alikes_are_not() {
        let script = r#"import "./a.js"; import é, { b } from '../b.js'; export*from"/c.js"
            const d = await import(/* lazy */ `./d.js`), quote = /'/;
            import e from "./e.js"; import react from "react"; import(`./${name}.js`);
            // import "./no.js"
            /* import "./no.js" */ Array.from("./no.js"); say("import \"./no.js\"", `
            import "./no.js"`, reimport "./no.js"); import "./unclosed.js"#;
        assert_eq!(imported_urls(script), ["./a.js", "../b.js", "/c.js", "./d.js", "./e.js"]);
        for cut in (0..script.len()).filter(|&cut| script.is_char_boundary(cut)) {
            assert!(imported_urls(&script[..cut]).len() <= 5);
        }
    }
}
