//! Follows a trace through the edits that were made since, so that no place is given that has moved.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    sync::Arc,
};

use agentic_html_engine::{Edit, NodeId};
use agentic_html_model::{Literal, Position, Source, Trace, VersionNo};

use crate::{CapturedPage, Result, Session, Snapshot};

/// Where an element of a captured page is written in `snapshot`.
pub async fn trace_of(
    session: &Session,
    page: &CapturedPage,
    element: NodeId,
    snapshot: &Snapshot,
) -> Result<Trace> {
    trace_in(session, page.trace(element), page.capture.version, snapshot).await
}

/// `trace` is of version `from`. What an edit has written over is left out, or is only a guess.
pub async fn trace_in(session: &Session, trace: Trace, from: VersionNo, to: &Snapshot) -> Result<Trace> {
    if session.call.is_guest {
        return Ok(Trace::default());
    }
    let then = session.snapshot(session.id().id(from)).await?;
    let tags = trace.source.iter().flat_map(|source| source.used_from.iter().chain([&source.at]));
    let positions = tags.chain(trace.literals.iter().map(|literal| &literal.at));
    let paths: BTreeSet<_> = positions.map(|at| at.path.clone()).collect();
    let mut files = Vec::new();
    for path in paths {
        if then.files.digest(&path) != to.files.digest(&path) {
            let sides = [session.read_or_empty(&then, &path).await?, session.read_or_empty(to, &path).await?];
            files.push((path, sides));
        }
    }
    if files.is_empty() {
        return Ok(trace);
    }
    session.cores().run(move || Shift::new(files).trace(trace)).await
}

/// A file as it was, and as it is.
type Sides = [Arc<[u8]>; 2];

/// The files that changed.
struct Shift(BTreeMap<String, (Sides, Edit)>);

impl Shift {
    fn new(files: Vec<(String, Sides)>) -> Self {
        let compared = files.into_iter().map(|(path, sides)| {
            let edit = Edit::between(&sides[0], &sides[1]);
            (path, (sides, edit))
        });
        Self(compared.collect())
    }

    fn trace(&self, Trace { source, mut candidates, literals }: Trace) -> Trace {
        let source = source.and_then(|source| {
            let Some(at) = self.position(&source.at) else {
                candidates.push(source.at.into());
                return None;
            };
            let used_from = source.used_from.iter().filter_map(|it| self.position(it)).collect();
            Some(Source { at, used_from, ..source })
        });
        // With one of several gone, another could pass for all of the element's words.
        let literals = literals.into_iter().map(|it| self.literal(it)).collect::<Option<_>>();
        Trace { source, candidates, literals: literals.unwrap_or_default() }
    }

    fn literal(&self, literal: Literal) -> Option<Literal> {
        let Some((_, edit)) = self.0.get(&literal.at.path) else { return Some(literal) };
        let Range { start, end } = literal.range;
        if edit.splices.iter().any(|splice| splice.old.start <= end && start <= splice.old.end) {
            return None;
        }
        let (at, moved) = (self.position(&literal.at)?, moved(edit, start)?);
        Some(Literal { at, range: moved..moved + (end - start), ..literal })
    }

    fn position(&self, at: &Position) -> Option<Position> {
        let Some(([old, new], edit)) = self.0.get(&at.path) else { return Some(at.clone()) };
        let (old, new) = (str::from_utf8(old).ok()?, str::from_utf8(new).ok()?);
        let line_starts: usize = old.split_inclusive('\n').take(at.line.checked_sub(1)?).map(str::len).sum();
        let (in_line, _) = old[line_starts..].char_indices().nth(at.column.checked_sub(1)?)?;
        let (offset, now) = (line_starts + in_line, moved(edit, line_starts + in_line)?);
        let (before, rest) = new.split_at_checked(now)?;
        if first_word(rest) != first_word(&old[offset..])
            || (opens_a_comment(before) && !opens_a_comment(&old[..offset]))
        {
            return None;
        }
        let column = before.rsplit('\n').next()?.chars().count() + 1;
        Some(Position { path: at.path.clone(), line: before.matches('\n').count() + 1, column })
    }
}

/// With the character before it, as in `<h1`.
fn first_word(text: &str) -> &str {
    let mut letters = text.char_indices().skip(1);
    &text[..letters
        .find(|(_, it)| !it.is_alphanumeric() && !"-_.:".contains(*it))
        .map_or(text.len(), |(at, _)| at)]
}

/// Whether what follows may lie in a comment, in any of the languages that write tags.
fn opens_a_comment(before: &str) -> bool {
    let line = before.rsplit('\n').next().unwrap_or_default();
    let pairs = [("/*", "*/"), ("<!--", "-->"), ("{#", "}")];
    line.trim_start().starts_with("//")
        || pairs.iter().any(|(open, close)| before.rfind(open) > before.rfind(close))
}

/// Where the byte at `offset` is now, unless it was written over.
fn moved(edit: &Edit, offset: usize) -> Option<usize> {
    match edit.splices.iter().rfind(|splice| splice.old.start <= offset) {
        Some(splice) => Some(splice.new.end + offset.checked_sub(splice.old.end)?),
        None => Some(offset),
    }
}

#[cfg(test)]
mod tests {
    use agentic_html_model::SourceKind;

    use super::*;

    #[test]
    fn a_place_moves_with_its_tag_and_is_lost_with_it() {
        let at = |line, column| Position { path: "App.jsx".into(), line, column };
        let old = "<main>\n  <h1>Plans</h1>\n</main>\n";
        let trace = Trace {
            source: Some(Source { at: at(2, 3), kind: SourceKind::Tag, instances: 1, used_from: Vec::new() }),
            candidates: Vec::new(),
            literals: vec![Literal { at: at(2, 7), range: 13..18, text: "Plans".into(), instances: 1 }],
        };
        let shifted = |new: &str| {
            let files = vec![("App.jsx".into(), [old.as_bytes().into(), new.as_bytes().into()])];
            let Trace { source, literals, .. } = Shift::new(files).trace(trace.clone());
            (source.map(|it| it.at), literals.first().map(|it| new[it.range.clone()].to_owned()))
        };
        assert_eq!(
            shifted("// é\n\n<main>\n  <h1>Plans</h1>\n</main>\n"),
            (Some(at(4, 3)), Some("Plans".into()))
        );
        assert_eq!(shifted("<main>\n  <h1>Plans for you</h1>\n</main>\n"), (Some(at(2, 3)), None));
        for new in ["", "<main>\n  <img src=a>\n</main>\n", "<main>\n  {/* <h1>Plans</h1> */}\n</main>\n"] {
            assert_eq!(shifted(new), (None, None), "{new}");
        }
    }
}
