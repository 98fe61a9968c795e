//! Which patch of a batch made which target.

use std::collections::BTreeSet;
use std::ops::Range;

use agentic_html_engine::{Document, EditKind, NodeKind, Splice};

use super::intent::{Aim, Intent, Target};

impl Intent {
    /// 0 when the versions were compared as wholes.
    pub(super) fn patch_count(&self) -> usize {
        self.splices().filter_map(|splice| splice.patch).collect::<BTreeSet<_>>().len()
    }

    /// Its index in the batch. A rule's is not known.
    pub(super) fn patch_of(&self, target: &Target) -> Option<usize> {
        let (&[element], false) = (&target.elements[..], matches!(target.aim, Aim::Rules(_))) else {
            return None;
        };
        let Some(new) = element.after else {
            let tag = in_bytes(&self.before, self.before.tree().start_tag(element.before?)?);
            return self.splices().find(|splice| splice.old.contains(&tag.start))?.patch;
        };
        let tree = self.after.tree();
        let splice = if matches!(target.aim, Aim::Text) {
            let texts = tree.children(new).filter(|&child| tree.kind(child) == NodeKind::Text);
            let mut texts = texts.map(|text| in_bytes(&self.after, tree.span(text)));
            texts.find_map(|text| {
                self.splices().find(|it| it.new.start <= text.end && text.start <= it.new.end)
            })
        } else {
            let tag = in_bytes(&self.after, tree.start_tag(new)?);
            self.splices().find(|it| it.new.start < tag.end && tag.start < it.new.end)
        };
        splice?.patch
    }

    fn splices(&self) -> impl Iterator<Item = &Splice> {
        self.edit.splices.iter().filter(|_| self.edit.kind == EditKind::Patched)
    }
}

fn in_bytes(document: &Document, span: Range<usize>) -> Range<usize> {
    document.byte_offset(span.start)..document.byte_offset(span.end)
}
