//! Which literal must change for an element to show other words.

use agentic_html_model::Literal;

/// The one literal in which `shown` and `wanted` differ, and its new text. The rest of `shown` may be computed.
pub(super) fn new_words<'a>(
    shown: &str,
    wanted: &str,
    literals: &'a [Literal],
) -> Option<(&'a Literal, String)> {
    let mut fitting = literals.iter().filter_map(|literal| {
        let words = literal.text.trim();
        let (before, after) = shown.split_once(words).filter(|(_, after)| !after.contains(words))?;
        let new = wanted.strip_prefix(before)?.strip_suffix(after)?;
        // "$5" does not become "$15" by a longer "$".
        let is_word = |letter: Option<char>| letter.is_some_and(char::is_alphanumeric);
        let runs_on = |beside, was: Option<char>, is| was != is && is_word(beside) && is_word(is);
        let joins_a_value = runs_on(before.chars().next_back(), words.chars().next(), new.chars().next())
            || runs_on(after.chars().next(), words.chars().next_back(), new.chars().next_back());
        (!joins_a_value).then(|| (literal, literal.text.replacen(words, new, 1)))
    });
    let first = fitting.next()?;
    // Words that are added where two literals meet could go into either.
    fitting.next().is_none().then_some(first)
}

#[cfg(test)]
mod tests {
    use agentic_html_model::Position;

    use super::*;

    #[test]
    fn only_a_change_inside_one_literal_is_made() {
        let literal = |text: &str| {
            let at = Position { path: "App.jsx".into(), line: 1, column: 1 };
            Literal { at, range: 0..0, text: text.into(), instances: 1 }
        };
        let literals = [literal("You have "), literal(" new notes")];
        for (wanted, expected) in [
            ("There are 3 new notes", Some("There are ")),
            ("You have 3 messages", Some(" messages")),
            ("You have 4 new notes", None),
            ("There are 3 messages", None),
        ] {
            let found = new_words("You have 3 new notes", wanted, &literals);
            assert_eq!(found.map(|(_, text)| text).as_deref(), expected, "{wanted}");
        }
        assert_eq!(new_words("$5", "$15", &[literal("$")]), None);
        assert_eq!(new_words("5%", "50%", &[literal("%")]), None);
        assert_eq!(new_words("$5", "€5", &[literal("$")]).unwrap().1, "€");
        assert_eq!(new_words("Go Go", "Go Stop", &[literal("Go")]), None);
    }
}
