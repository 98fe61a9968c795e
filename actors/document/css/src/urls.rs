//! The URLs that a stylesheet loads.

use cssparser::{ParseError, Parser, Token};

/// The URLs in `url()`, `@import` and `image-set()`, unescaped, in order.
pub fn urls(css: &str) -> Vec<String> {
    let mut urls = Vec::new();
    collect(&mut Parser::new(css), false, &mut urls);
    urls
}

/// cssparser bounds the recursion: it skips blocks that are nested too deeply.
fn collect(parser: &mut Parser, strings_are_urls: bool, urls: &mut Vec<String>) {
    let mut after_import = false;
    while let Ok(token) = parser.next().cloned() {
        let is_import = std::mem::take(&mut after_import);
        let mut descend = |strings_are_urls| {
            let _skipped: Result<(), ParseError<()>> = parser.parse_nested_block(|block| {
                collect(block, strings_are_urls, urls);
                Ok(())
            });
        };
        match token {
            Token::Function(name) => {
                let takes_url = |function: &&str| name.eq_ignore_ascii_case(function);
                descend(["url", "src", "image-set", "-webkit-image-set"].iter().any(takes_url));
            }
            Token::CurlyBracketBlock | Token::ParenthesisBlock => descend(false),
            Token::UnquotedUrl(url) => urls.push(url.to_string()),
            Token::QuotedString(url) if strings_are_urls || is_import => urls.push(url.to_string()),
            // A namespace is a name that only looks like an address.
            Token::AtKeyword(rule) if rule.eq_ignore_ascii_case("namespace") => {
                while parser.next().is_ok_and(|token| *token != Token::Semicolon) {}
            }
            Token::AtKeyword(rule) => after_import = rule.eq_ignore_ascii_case("import"),
            _ => {}
        }
    }
}
