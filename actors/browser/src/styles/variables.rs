//! The custom properties that a value rests on.

use cssparser::{ParseError, Parser, Token};

use crate::cascade::{Cascade, Winner};

const MAX_VARIABLES: usize = 32;
const MAX_DEPTH: usize = 32;

/// Each one's name and declaration, in the order of use.
pub(super) fn used_by<'a>(cascade: &'a Cascade, user: Winner<'a>) -> Vec<(String, Option<Winner<'a>>)> {
    let mut search = Search { cascade, found: Vec::new() };
    search.scan(&mut Parser::new(&user.declaration.value), user.generation, 0);
    search.found
}

struct Search<'a> {
    cascade: &'a Cascade,
    found: Vec<(String, Option<Winner<'a>>)>,
}

impl Search<'_> {
    /// A `var()` is resolved on the element that declares it, which is `generation`.
    fn scan(&mut self, value: &mut Parser, generation: usize, depth: usize) {
        while depth < MAX_DEPTH
            && let Ok(token) = value.next()
        {
            let is_variable = match token {
                Token::Function(name) => name.eq_ignore_ascii_case("var"),
                Token::ParenthesisBlock => false,
                _ => continue,
            };
            // It is no fault to stop before the end.
            let _ = value.parse_nested_block(|inside| {
                let is_answered = is_variable && self.follow(inside.expect_ident()?, generation, depth);
                if !is_answered {
                    self.scan(inside, generation, depth + 1);
                }
                Ok::<_, ParseError<()>>(())
            });
        }
    }

    /// Whether the variable has a value, so that its fallback goes unused.
    fn follow(&mut self, name: &str, generation: usize, depth: usize) -> bool {
        let winner = self.cascade.winner(name, generation);
        let entry = (name.to_owned(), winner);
        if self.found.len() < MAX_VARIABLES && !self.found.contains(&entry) {
            self.found.push(entry);
            match winner.map(|it| (it.declaration.value.as_str(), it.generation)) {
                Some(("inherit" | "unset", generation)) => return self.follow(name, generation + 1, depth),
                Some((value, generation)) => self.scan(&mut Parser::new(value), generation, depth + 1),
                None => {}
            }
        }
        winner.is_some_and(|it| !it.declaration.value.eq_ignore_ascii_case("initial"))
    }
}
