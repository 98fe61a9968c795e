//! How each language writes text: the way from source to letters, and back.

use std::fmt::Write;
use std::ops::Range;

use html5ever::data::NAMED_ENTITIES;

/// The longest name, `CounterClockwiseContourIntegral;`.
const MAX_REFERENCE_LEN: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spelling {
    /// With character references: text or an attribute, in HTML, JSX or a template.
    Markup {
        quote: Option<char>,
    },
    /// With backslashes: a string of JavaScript, JSON, YAML, TOML or Python. What it lies in may end at
    /// any of the `reserved` characters.
    String {
        quote: char,
        reserved: &'static str,
    },
    /// A string in a template's expression. Whether it is escaped or formatted on the way out is not known.
    TemplateString {
        quote: char,
    },
    Markdown,
    YamlPlain,
    YamlSingleQuoted,
    /// With no escapes at all.
    Verbatim,
}

/// One character as shown. A space stands for a whole run of white space.
#[derive(Debug, Clone)]
pub(crate) struct Letter {
    pub shown: char,
    pub source: Range<usize>,
}

impl Spelling {
    /// The letters that a range spells, without white space at the ends.
    pub(crate) fn letters(self, source: &str, range: Range<usize>) -> Vec<Letter> {
        let mut letters: Vec<Letter> = Vec::new();
        let mut at = range.start;
        while let Some((shown, length)) = source.get(at..range.end).and_then(|rest| self.next(rest)) {
            let span = at..at + length;
            at = span.end;
            match (shown, letters.last_mut()) {
                (None, _) => {}
                (Some(shown), _) if !shown.is_ascii_whitespace() => {
                    letters.push(Letter { shown, source: span });
                }
                (_, Some(last)) if last.shown == ' ' => last.source.end = at,
                (_, Some(_)) => letters.push(Letter { shown: ' ', source: span }),
                (_, None) => {}
            }
        }
        letters.pop_if(|last| last.shown == ' ');
        letters
    }

    /// What the start of `rest` shows, if anything, and how long that start is.
    fn next(self, rest: &str) -> Option<(Option<char>, usize)> {
        let first = rest.chars().next()?;
        let second = rest[first.len_utf8()..].chars().next();
        let special = match (self, first) {
            (Self::Markup { .. } | Self::Markdown, '&') => {
                reference(rest).map(|(c, length)| (Some(c), length))
            }
            (Self::Markdown, '\\') => second.filter(char::is_ascii_punctuation).map(|c| (Some(c), 2)),
            // The next line of a quotation begins with its marks.
            (Self::Markdown, '\n') => {
                Some((Some(' '), rest.len() - rest[1..].trim_start_matches([' ', '\t', '>']).len()))
            }
            (Self::String { .. } | Self::TemplateString { .. }, '\\') => backslash_escape(rest),
            (Self::YamlSingleQuoted, '\'') if second == Some('\'') => Some((Some('\''), 2)),
            _ => None,
        };
        Some(special.unwrap_or((Some(first), first.len_utf8())))
    }

    /// Source that shows `text`, or the character that cannot be written. Unless it is `thorough`, it
    /// leaves alone what is special only in some surroundings.
    pub(crate) fn escape(self, text: &str, thorough: bool) -> Result<String, char> {
        let mut source = String::with_capacity(text.len());
        let mut rest = text.chars();
        while let Some(c) = rest.next() {
            let is_bare_ampersand = !thorough && rest.as_str().starts_with(' ');
            let code = u32::from(c);
            match (self, c) {
                (Self::Markup { .. } | Self::Markdown, '&') if !is_bare_ampersand => write!(source, "&amp;"),
                (Self::Markup { .. } | Self::Markdown, '<') => write!(source, "&lt;"),
                (Self::Markup { .. }, '>') => write!(source, "&gt;"),
                // Markdown too is often a template first.
                (Self::Markup { .. } | Self::Markdown, '{' | '}') => write!(source, "&#{code};"),
                (Self::Markup { quote }, _) if quote == Some(c) => write!(source, "&#{code};"),
                (Self::Markdown, '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~') => write!(source, "\\{c}"),
                (Self::Markdown, '#' | '>' | '-' | '+' | '=' | '.' | ')' | '!' | ':' | '(') if thorough => {
                    write!(source, "\\{c}")
                }
                (Self::String { reserved, .. }, _) if reserved.contains(c) || is_unprintable(c) => {
                    write!(source, "\\u{code:04x}")
                }
                (Self::String { quote: '`', .. }, '$' | '{') => write!(source, "\\{c}"),
                (Self::TemplateString { .. }, '<' | '%' | '{' | '}') => return Err(c),
                (Self::String { quote, .. } | Self::TemplateString { quote }, _)
                    if c == quote || c == '\\' =>
                {
                    write!(source, "\\{c}")
                }
                (Self::YamlSingleQuoted, '\'') => write!(source, "''"),
                _ if is_unprintable(c) => return Err(c),
                _ => write!(source, "{c}"),
            }
            .expect("writing to a string cannot fail");
        }
        Ok(source)
    }
}

fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}')
}

/// The character that the reference at the start of `text` stands for, and the reference's length.
fn reference(text: &str) -> Option<(char, usize)> {
    let end = text.bytes().take(1 + MAX_REFERENCE_LEN).position(|byte| byte == b';')?;
    let code = match text[1..end].strip_prefix('#') {
        Some(number) => match number.strip_prefix(['x', 'X']) {
            Some(hex) => u32::from_str_radix(hex, 16).ok()?,
            None => number.parse().ok()?,
        },
        None => NAMED_ENTITIES.get(&text[1..=end]).filter(|(_, second)| *second == 0)?.0,
    };
    Some((char::from_u32(code)?, end + 1))
}

fn backslash_escape(text: &str) -> Option<(Option<char>, usize)> {
    let hex = |digits: Range<usize>| u32::from_str_radix(text.get(digits)?, 16).ok();
    let (code, length) = match text[1..].chars().next()? {
        '\n' => return Some((None, 2)),
        '\r' => return Some((None, if text[2..].starts_with('\n') { 3 } else { 2 })),
        'n' | 'r' | 't' | 'f' => (u32::from(' '), 2),
        'x' => (hex(2..4)?, 4),
        'u' if text[2..].starts_with('{') => {
            let end = text.bytes().take(12).position(|byte| byte == b'}')?;
            (hex(3..end)?, end + 1)
        }
        'u' => match (hex(2..6)?, hex(8..12).filter(|_| text.get(6..8) == Some("\\u"))) {
            (high @ 0xd800..0xdc00, Some(low @ 0xdc00..0xe000)) => {
                (0x10000 + ((high - 0xd800) << 10) + (low - 0xdc00), 12)
            }
            (code, _) => (code, 6),
        },
        other => (u32::from(other), 1 + other.len_utf8()),
    };
    Some((Some(char::from_u32(code)?), length))
}

/// With single spaces, and none at the ends.
pub(crate) fn collapse(text: &str) -> String {
    text.split_ascii_whitespace().collect::<Vec<_>>().join(" ")
}

/// The characters that tell two texts apart whatever their layout and typography, each with its offset.
/// Markdown tools curl quotes, and join dashes and dots.
pub(crate) fn essence(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut previous = ' ';
    text.char_indices().flat_map(move |(at, c)| {
        let (plain, count) = match c {
            '‘' | '’' => ('\'', 1),
            '“' | '”' => ('"', 1),
            '…' => ('.', 3),
            '-' | '–' | '—' => ('-', usize::from(previous != '-')),
            _ => (c, usize::from(!c.is_ascii_whitespace())),
        };
        previous = plain;
        std::iter::repeat_n((at, plain), count)
    })
}
