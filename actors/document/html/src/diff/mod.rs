//! Unified diffs that stay short on any page.

mod blocks;
mod render;

use crate::edit::narrow;
use crate::encoding::sniff;
use crate::{Document, Edit, Splice, Stylesheet};
use render::Clip;

/// A unified diff of two versions' decoded text.
///
/// `…` stands for text left out of a line, and a line that starts with `\` counts lines left out. The
/// numbers always describe the whole change.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Diff {
    pub additions: usize,
    pub deletions: usize,
    pub hunks: Vec<Hunk>,
    pub raw: String,
    /// Something was left out, so `raw` is for reading and not for `patch(1)`.
    pub clipped: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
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
        Diff::of_known((old.bytes(), old.text()), (new.bytes(), new.text()), edit)
    }

    pub fn of_sheet_edit(old: &Stylesheet, new: &Stylesheet, edit: &Edit) -> Diff {
        Diff::of_known((old.bytes(), old.text()), (new.bytes(), new.text()), edit)
    }

    /// The diff of any two versions.
    pub fn between(old: &Document, new: &Document) -> Diff {
        Diff::of_splices(old.text(), new.text(), vec![everything(old.text(), new.text())], &FULL)
    }

    /// The diff of any two text files.
    pub fn of_bytes(old: &[u8], new: &[u8]) -> Diff {
        let [old, new] = [old, new].map(|bytes| sniff::of_any_text(bytes).decode(bytes).0);
        Diff::of_splices(&old, &new, vec![everything(&old, &new)], &FULL)
    }

    /// With a file's path in the header of `raw`, for a diff of several files.
    pub fn named(mut self, path: &str) -> Diff {
        if let Some(hunks) = self.raw.strip_prefix(render::HEADER) {
            let path = path.replace(char::is_control, "\u{fffd}");
            self.raw = format!("--- a/{path}\n+++ b/{path}\n{hunks}");
        }
        self
    }

    fn of_known(old: File, new: File, edit: &Edit) -> Diff {
        let splices = in_text_offsets(old, new, edit).unwrap_or_else(|| vec![everything(old.1, new.1)]);
        Diff::of_splices(old.1, new.1, splices, &BRIEF)
    }

    fn of_splices(old: &str, new: &str, splices: Vec<Splice>, clip: &Clip) -> Diff {
        let changes = narrow(old.as_bytes(), new.as_bytes(), splices.into_iter());
        render::render(old, new, &blocks::blocks(old, new, &changes), clip)
    }
}

/// A file's bytes, and their text.
type File<'a> = (&'a [u8], &'a str);

fn everything(old: &str, new: &str) -> Splice {
    Splice { old: 0..old.len(), new: 0..new.len(), ..Splice::default() }
}

/// The edit's splices, if both texts are their files' own bytes after any byte-order mark and the edit is
/// really theirs. Otherwise an edit in one place can change how bytes elsewhere decode.
fn in_text_offsets(old: File, new: File, edit: &Edit) -> Option<Vec<Splice>> {
    let mark = |(bytes, text): File| bytes.strip_suffix(text.as_bytes()).map(<[u8]>::len);
    let mark = mark(old).filter(|length| Some(*length) == mark(new))?;
    let (old, new) = (old.1.as_bytes(), new.1.as_bytes());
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
