//! The statements of server-side templates. One reader serves them all, as their words seldom clash.

use std::ops::Range;

use super::builder::{Builder, Opened};
use super::expression::{add_strings, string_end, strings};
use crate::outline::{Attribute, Part, Role, Tag, Value};
use crate::spelling::Spelling;

const DELIMITERS: [(&str, &str); 6] =
    [("{{{", "}}}"), ("{{", "}}"), ("{%", "%}"), ("{#", "#}"), ("<%", "%>"), ("%sveltekit.", "%")];

pub(super) struct Statement {
    pub opener: &'static str,
    pub span: Range<usize>,
    /// Without the delimiters, and the marks that trim white space.
    code: Range<usize>,
}

pub(super) fn statement_at(source: &str, start: usize) -> Option<Statement> {
    let rest =
        source.as_bytes().get(start..).filter(|rest| matches!(rest.first(), Some(b'{' | b'<' | b'%')))?;
    let &(opener, closer) = DELIMITERS.iter().find(|(opener, _)| rest.starts_with(opener.as_bytes()))?;
    let inside = start + opener.len();
    let inner = &source[inside..inside + source[inside..].find(closer)?];
    let is_trimmed = |c: char| c.is_ascii_whitespace() || matches!(c, '-' | '+' | '~');
    let first = inside + inner.len() - inner.trim_start_matches(is_trimmed).len();
    let code = first..first + inner.trim_matches(is_trimmed).len();
    Some(Statement { opener, span: start..inside + inner.len() + closer.len(), code })
}

/// Returns where the markup goes on.
pub(super) fn read(builder: &mut Builder, statement: &Statement) -> usize {
    let (source, Range { start, end }) = (builder.source, statement.span.clone());
    let code = &source[statement.code.clone()];
    let (word, rest) = code.split_once(|c: char| c.is_ascii_whitespace()).unwrap_or((code, ""));
    let mut open = |name: &str, opened| builder.open_statement(name, opened, start);
    match (statement.opener, word) {
        ("{#", _) => {}
        ("{%", "comment" | "raw" | "verbatim") => {
            let closer =
                source[end..].find(&format!("end{word}")).and_then(|at| source[..end + at].rfind("{%"));
            builder.parts().extend((word != "comment").then_some(Part::Hole(start)));
            return closer.unwrap_or(end).max(end);
        }
        ("{%", "if" | "unless" | "ifchanged" | "ifequal" | "case" | "switch") => open(word, Opened::Choice),
        ("{%", "for" | "asyncEach" | "tablerow") => open(word, Opened::Repeat),
        ("{%", "block" | "call") => open(word, Opened::Block),
        ("{%", "macro" | "capture" | "partialdef") => open(word, Opened::Definition),
        ("{%", "set") if !rest.contains('=') => open(word, Opened::Definition),
        ("{%", "css" | "js") => open(word, Opened::Dropped),
        ("{%", "else" | "empty") => builder.branch(true, start),
        ("{%", "elif" | "elsif" | "elseif" | "when") => builder.branch(false, start),
        (
            "{%",
            "set" | "assign" | "with" | "extends" | "import" | "from" | "load" | "autoescape" | "spaceless",
        ) => {
            add_values(builder, statement, matches!(word, "set" | "assign" | "with"));
        }
        ("{%", "trans" | "translate") if rest.starts_with(['"', '\'']) => read_message(builder, statement),
        ("{%", _) if word.starts_with("end") => builder.close_statement(&word[3..], end),

        // Go's statements all end alike.
        ("{{", "if" | "with") => open("end", Opened::Choice),
        ("{{", "range") => open("end", Opened::Repeat),
        ("{{", "block") if !rest.is_empty() => open("end", Opened::Block),
        ("{{", "define") => open("end", Opened::Definition),
        ("{{", "else") => builder.branch(rest.is_empty(), start),
        ("{{", "end") => builder.close_statement("end", end),
        ("{{", "#each") => open("each", Opened::Repeat),
        ("{{", _) if word.starts_with('#') => open(&word[1..], Opened::Choice),
        ("{{", _) if word.starts_with("/*") || word.starts_with('!') || rest.starts_with(":=") => {}
        ("{{", _) if word.starts_with('/') => builder.close_statement(&word[1..], end),
        ("{{", _) if ["_(", "gettext("].iter().any(|call| code.starts_with(call)) => {
            read_message(builder, statement);
        }

        // Embedded JavaScript or Ruby. Which blocks are loops is not told, so all may repeat.
        ("<%", _) if !source[start + 2..].starts_with(['=', '-', '#']) => {
            if code.starts_with('}') || matches!(word, "end" | "else" | "elsif") {
                builder.close_statement("code", start);
            }
            let is_ruby_block = matches!(word, "if" | "unless" | "else" | "elsif") || code.ends_with('|');
            if code.ends_with('{') || code.ends_with(" do") || is_ruby_block {
                builder.open_statement("code", Opened::Repeat, start);
            }
        }
        _ => {
            let part = field_call(builder, statement).map_or(Part::Hole(start), Part::Tag);
            add_values(builder, statement, word != "include" && word != "partial");
            builder.push(part);
        }
    }
    end
}

fn add_values(builder: &mut Builder, statement: &Statement, may_be_shown: bool) {
    if may_be_shown {
        add_strings(builder, statement.code.clone(), None, |quote| Spelling::TemplateString { quote });
    }
}

/// A message shows its own words around its placeholders, unless it has been translated.
fn read_message(builder: &mut Builder, statement: &Statement) {
    let (source, hole) = (builder.source, Part::Hole(statement.span.start));
    let Some(string) = strings(source, statement.code.clone()).next() else { return builder.push(hole) };
    let spelling = Spelling::TemplateString { quote: char::from(source.as_bytes()[string.start]) };
    builder.open_statement("message", Opened::Choice, string.start);
    let (mut at, end) = (string.start + 1, string.end - 1);
    while let Some(placeholder) = source[at..end].find("%(").map(|found| at + found)
        && let Some(length) =
            source[placeholder..end].find(")s").or_else(|| source[placeholder..end].find(")d"))
    {
        builder.push_text(at..placeholder, spelling);
        builder.push(hole.clone());
        at = placeholder + length + 2;
    }
    builder.push_text(at..end, spelling);
    builder.branch(true, end);
    builder.push(hole);
    builder.close_statement("message", end);
}

/// A call such as `field(class="wide")` makes one element, which its classes tell from others.
fn field_call(builder: &mut Builder, statement: &Statement) -> Option<usize> {
    let (source, code) = (&builder.source[..statement.code.end], statement.code.clone());
    let arguments = code.start + source[code].find('(')?;
    let quote = ["class=", "class_="]
        .iter()
        .find_map(|name| Some(arguments + source[arguments..].find(name)? + name.len()))?;
    let end = string_end(source, quote).filter(|_| source[quote..].starts_with(['"', '\'']))?;
    let classes = source[quote + 1..end - 1].split_ascii_whitespace().map(str::to_owned).collect();
    let attributes = vec![Attribute { name: "class".to_owned(), value: Value::Computed(classes) }];
    let (start_tag, parts) = (statement.span.clone(), vec![Part::Hole(statement.span.start)]);
    Some(builder.add_tag(Tag {
        role: Role::Generator,
        start_tag,
        attributes,
        spreads: true,
        parts,
        ..Tag::default()
    }))
}
