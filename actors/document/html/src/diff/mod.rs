//! Unified diffs that stay short on any page.

mod blocks;
mod render;

use serde::{Deserialize, Serialize};

use crate::edit::narrow;
use crate::{Document, Edit, Splice};
use render::Clip;

/// A unified diff of two versions' decoded text.
///
/// `…` stands for text left out of a line, and a line that starts with `\` counts lines left out. The
/// numbers always describe the whole change.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diff {
    pub additions: usize,
    pub deletions: usize,
    pub hunks: Vec<Hunk>,
    pub raw: String,
    /// Something was left out, so `raw` is for reading and not for `patch(1)`.
    #[serde(default)]
    pub clipped: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hunk {
    pub old_start: usize,
    pub old_lines: usize,
    pub new_start: usize,
    pub new_lines: usize,
    /// The lines under the `@@` header.
    pub content: String,
}

/// For the reply to an edit, whose author knows what it was.
const BRIEF: Clip = Clip { context: 120, line: 320, side: 1000, total: 32 << 10 };
/// For a comparison that someone asked for.
const FULL: Clip = Clip { context: 300, line: 600, side: 64 << 10, total: 512 << 10 };

impl Diff {
    /// The diff of a known edit. Only the spliced bytes are compared.
    pub fn of_edit(old: &Document, new: &Document, edit: &Edit) -> Diff {
        let splices = in_text_offsets(old, new, edit).unwrap_or_else(|| vec![everything(old, new)]);
        Diff::of_splices(old.text(), new.text(), splices, &BRIEF)
    }

    /// The diff of any two versions.
    pub fn between(old: &Document, new: &Document) -> Diff {
        Diff::of_splices(old.text(), new.text(), vec![everything(old, new)], &FULL)
    }

    fn of_splices(old: &str, new: &str, splices: Vec<Splice>, clip: &Clip) -> Diff {
        let changes = narrow(old.as_bytes(), new.as_bytes(), splices.into_iter());
        render::render(old, new, &blocks::blocks(old, new, &changes), clip)
    }
}

fn everything(old: &Document, new: &Document) -> Splice {
    Splice { old: 0..old.text().len(), new: 0..new.text().len(), ..Splice::default() }
}

/// The edit's splices, if both texts are their files' own bytes after any byte-order mark and the edit is
/// really theirs. Otherwise an edit in one place can change how bytes elsewhere decode.
fn in_text_offsets(old: &Document, new: &Document, edit: &Edit) -> Option<Vec<Splice>> {
    let mark = |page: &Document| page.bytes().strip_suffix(page.text().as_bytes()).map(<[u8]>::len);
    let mark = mark(old).filter(|length| Some(*length) == mark(new))?;
    let (old, new) = (old.text().as_bytes(), new.text().as_bytes());
    let (mut old_at, mut new_at) = (0, 0);
    let mut splices = Vec::with_capacity(edit.splices.len());
    for splice in &edit.splices {
        let shift = |range: &std::ops::Range<usize>, text: &[u8]| {
            let range = range.start.checked_sub(mark)?..range.end.checked_sub(mark)?;
            text.get(range.clone()).map(|_| range)
        };
        let splice =
            Splice { old: shift(&splice.old, old)?, new: shift(&splice.new, new)?, ..Splice::default() };
        if old.get(old_at..splice.old.start)? != new.get(new_at..splice.new.start)? {
            return None;
        }
        (old_at, new_at) = (splice.old.end, splice.new.end);
        splices.push(splice);
    }
    (old[old_at..] == new[new_at..]).then_some(splices)
}
