//! Rewrites a rule's selector so that it finds the rule's elements in a page that no browser shows.

use cssparser::{ParseError, Parser, Token};

/// Pseudo-classes that depend on what the reader or a script does, and pseudo-elements in their old spelling.
const TAKEN_OFF: &str = "active after autofill before checked current default defined first-letter first-line focus \
    focus-visible focus-within fullscreen hover in-range indeterminate invalid modal open out-of-range paused \
    placeholder-shown playing popover-open state target user-invalid user-valid valid visited";
const MAX_DEPTH: usize = 32;
/// Each `&` repeats the selector around it, so nesting can multiply the length.
const MAX_BYTES: usize = 16 << 10;

/// `selectors` run from the outermost rule or `@scope` to the rule itself.
pub(super) fn resolve<'a>(selectors: impl IntoIterator<Item = &'a str>) -> String {
    let resolve = |parent: Option<String>, selector| {
        Some(Rewriter { parent: parent.as_deref() }.list(&mut Parser::new(selector), 0).text)
    };
    selectors.into_iter().fold(None, resolve).unwrap_or_default()
}

struct Rewriter<'a> {
    parent: Option<&'a str>,
}

#[derive(Default)]
struct Rewritten {
    text: String,
    /// Something was taken off, so it may match more than it did.
    is_wider: bool,
    names_parent: bool,
}

impl Rewriter<'_> {
    fn list(&self, input: &mut Parser, depth: usize) -> Rewritten {
        let parts = input.parse_comma_separated(|input| Ok::<_, ParseError<()>>(self.complex(input, depth)));
        let parts = parts.unwrap_or_default();
        let text = |part: &Rewritten| match self.parent.filter(|_| depth == 0 && !part.names_parent) {
            Some(parent) => format!(":is({parent}) {}", part.text.trim()),
            None => part.text.trim().to_owned(),
        };
        let mut length = 0;
        let fitting = parts.iter().map(text).take_while(|text| {
            let fits = length < MAX_BYTES;
            length += text.len();
            fits
        });
        Rewritten {
            text: fitting.collect::<Vec<_>>().join(", "),
            is_wider: parts.iter().any(|part| part.is_wider),
            names_parent: parts.iter().any(|part| part.names_parent),
        }
    }

    fn complex(&self, input: &mut Parser, depth: usize) -> Rewritten {
        let mut out = Rewritten::default();
        loop {
            let start = input.position();
            let Ok(token) = input.next_including_whitespace_and_comments().cloned() else { return out };
            match token {
                Token::Comment(_) => continue,
                _ if out.text.len() > MAX_BYTES => continue,
                Token::Delim('&') => self.write_parent(&mut out),
                Token::Colon => self.pseudo(input, depth, &mut out),
                _ => {
                    skip_block(input, &token);
                    out.text.push_str(input.slice_from(start));
                }
            }
        }
    }

    fn write_parent(&self, out: &mut Rewritten) {
        out.text.push_str(&self.parent.map_or(":root".to_owned(), |parent| format!(":is({parent})")));
        out.names_parent = true;
    }

    /// What follows a colon.
    fn pseudo(&self, input: &mut Parser, depth: usize, out: &mut Rewritten) {
        let is_element = input.try_parse(Parser::expect_colon).is_ok();
        let start = input.position();
        let Ok(token) = input.next_including_whitespace().cloned() else { return };
        let (Token::Ident(name) | Token::Function(name)) = &token else { return };
        let name = name.to_ascii_lowercase();
        match name.as_str() {
            "scope" if !is_element => return self.write_parent(out),
            "is" | "where" | "has" | "not" if matches!(token, Token::Function(_)) && depth < MAX_DEPTH => {
                let inner = input.parse_nested_block(|it| Ok::<_, ParseError<()>>(self.list(it, depth + 1)));
                let inner = inner.unwrap_or_default();
                out.is_wider |= inner.is_wider;
                // To widen what is excluded would narrow the whole.
                if !(name == "not" && inner.is_wider) {
                    out.names_parent |= inner.names_parent;
                    return out.text.push_str(&format!(":{name}({})", inner.text));
                }
            }
            _ => {
                skip_block(input, &token);
                if !is_element && !name.starts_with('-') && !TAKEN_OFF.split(' ').any(|it| it == name) {
                    return out.text.push_str(&format!(":{}", input.slice_from(start)));
                }
            }
        }
        out.is_wider = true;
        if out.text.chars().next_back().is_none_or(|last| last.is_whitespace() || ">+~".contains(last)) {
            out.text.push('*');
        }
    }
}

/// Moves past the end of the block that a token opened, if it did.
fn skip_block(input: &mut Parser, token: &Token) {
    if matches!(token, Token::Function(_) | Token::SquareBracketBlock | Token::ParenthesisBlock) {
        let _ = input.parse_nested_block(|_| Ok::<_, ParseError<()>>(()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nesting_is_resolved_and_states_are_taken_off() {
        let cases: [(&[&str], &str); 9] = [
            (&[".btn:hover,a::before"], ".btn, a"),
            (&["nav :focus > ::-webkit-x(y)"], "nav * > *"),
            (&["a:not(:hover):not(.b):is(:focus, i)"], "a:not(.b):is(*, i)"),
            (
                &[r".hover\:x[title='&:hover']:nth-child(2n + 1)"],
                r".hover\:x[title='&:hover']:nth-child(2n + 1)",
            ),
            (&[".a, .b", "&:hover, p"], ":is(.a, .b), :is(.a, .b) p"),
            (&[".a", "> b", "i &"], "i :is(:is(.a) > b)"),
            (&[".card", ":scope > p"], ":is(.card) > p"),
            (&[".a", ":not(&)"], ":not(:is(.a))"),
            (&["&"], ":root"),
        ];
        for (selectors, resolved) in cases {
            assert_eq!(resolve(selectors.iter().copied()), resolved);
        }
    }

    #[test]
    fn nesting_cannot_multiply_without_end() {
        assert!(resolve(["&&&&,&&&&"; 100]).len() < 4 * MAX_BYTES);
    }
}
