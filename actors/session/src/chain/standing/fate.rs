//! Whether a file still has a change.

use agentic_html_engine::{Edit, Splice};
use agentic_html_files::merge;
use memchr::{memchr, memmem};

/// Each costs a merge of the whole file.
const PARTS_COMPARED: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Stands,
    /// Something else was written where it was.
    Superseded,
    /// Where it was, the file is as it had been before.
    TakenBack,
}

/// One note's part of an edit to one file.
pub(crate) struct OwnChange {
    before: Vec<u8>,
    /// `before` with that part alone.
    after: Vec<u8>,
    moves: bool,
}

impl OwnChange {
    /// `splices` are some of those that lead from `before` to `after`.
    pub(crate) fn new(before: &[u8], after: &[u8], splices: &[Splice]) -> Self {
        let (mut own, mut at) = (Vec::new(), 0);
        for Splice { old, new, .. } in splices {
            own.extend_from_slice(before.get(at..old.start).unwrap_or_default());
            own.extend_from_slice(after.get(new.clone()).unwrap_or_default());
            at = old.end;
        }
        own.extend_from_slice(before.get(at..).unwrap_or_default());
        Self {
            before: before.into(),
            after: own,
            moves: splices.iter().any(|splice| splice.moved_from.is_some()),
        }
    }

    pub(crate) fn into_sides(self) -> [Vec<u8>; 2] {
        [self.before, self.after]
    }

    /// The change is made once more, in `now`. If that alters nothing it was there, and if it fits it was not.
    pub(crate) fn fate_in(&self, now: &[u8]) -> Fate {
        if now == self.after {
            return Fate::Stands;
        }
        match merge(&self.before, &self.after, now) {
            Ok(again) if again == now || self.is_elsewhere_in(now) => Fate::Stands,
            Ok(_) => Fate::TakenBack,
            Err(_) => self.fate_of_parts(now),
        }
    }

    /// One part may be what every build rewrites, such as a date. It is not to hide that the rest is gone.
    fn fate_of_parts(&self, now: &[u8]) -> Fate {
        let parts = Edit::between(&self.before, &self.after).splices;
        let again = |part: &[Splice]| {
            let alone = Self::new(&self.before, &self.after, part);
            merge(&alone.before, &alone.after, now).ok().map(|again| again == now)
        };
        let mut are_there = parts.chunks(1).take(PARTS_COMPARED).filter_map(again).peekable();
        let is_gone = parts.len() > 1 && are_there.peek().is_some() && are_there.all(|is_there| !is_there);
        if is_gone { Fate::TakenBack } else { Fate::Superseded }
    }

    /// What it wrote may have been moved, or a diff may have lined a run of like rows up in another way.
    fn is_elsewhere_in(&self, now: &[u8]) -> bool {
        let count = |text: &[u8], piece: &[u8]| memmem::find_iter(text, piece.trim_ascii()).count();
        let is_there = |Splice { old, new, .. }: Splice| {
            let (old, new) = (self.before[old].trim_ascii(), self.after[new].trim_ascii());
            match (old.is_empty(), new.is_empty()) {
                (true, false) => {
                    [new, words_of(new)].iter().any(|it| count(now, it) > count(&self.before, it))
                }
                (false, true) => count(now, old) < count(&self.before, old),
                (false, false) => {
                    count(now, new) > count(&self.before, new) && count(now, old) <= count(&self.after, old)
                }
                (true, true) => false,
            }
        };
        !self.moves && Edit::between(&self.before, &self.after).splices.into_iter().all(is_there)
    }
}

/// The longest run of text between the tags, or all of it if there is none.
fn words_of(markup: &[u8]) -> &[u8] {
    let runs =
        markup.split(|&byte| byte == b'<').filter_map(|tag| Some(tag[memchr(b'>', tag)? + 1..].trim_ascii()));
    runs.filter(|run| !run.is_empty()).max_by_key(|run| run.len()).unwrap_or(markup)
}

#[cfg(test)]
mod tests {
    use super::{Fate::*, *};

    #[test]
    fn a_change_is_taken_back_only_where_the_old_words_are_back() {
        let page = |title: &str, items: &str, foot: &str| {
            format!("<h1>{title}</h1>\n<ul>\n{items}</ul>\n<p>{foot}</p>\n")
        };
        let (one, two) = ("<li>One</li>\n", "<li>One</li>\n<li>Pricing</li>\n");
        let before = page("Old", one, "Foot");
        for (after, now, fate) in [
            (page("New", one, "Foot"), page("New", one, "Other"), Stands),
            (page("New", one, "Foot"), page("Old", one, "Other"), TakenBack),
            (page("New", one, "Foot"), page("Newer", one, "Foot"), Superseded),
            (page("Old", two, "Foot"), page("Built", one, "Again"), TakenBack),
            (page("Old", two, "Foot"), page("Old", "<li>Pricing</li>\n<li>One</li>\n", "Foot"), Stands),
            (
                page("Old", two, "Foot"),
                page("Old", "<li class=a>Pricing</li>\n<li>One</li>\n", "Foot"),
                Stands,
            ),
            (page("New", one, "Monday"), page("Old", one, "Tuesday"), TakenBack),
            (page("New", one, "Monday"), page("New", one, "Tuesday"), Superseded),
            (page("Old", "", "Foot"), page("Old", one, "Other"), TakenBack),
            (page("Old", "", "Foot"), page("Old", "", "Other"), Stands),
        ] {
            let edit = Edit::between(before.as_bytes(), after.as_bytes());
            let change = OwnChange::new(before.as_bytes(), after.as_bytes(), &edit.splices);
            assert_eq!(change.fate_in(now.as_bytes()), fate, "{after} then {now}");
        }
    }
}
