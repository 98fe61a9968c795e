//! Edits inside comments, which the tree shows nothing of.

use super::{Batch, MAX_PROBLEMS};
use crate::tag::{DecodedTag, TagReader, raw_text_len};
use crate::tree_edit::TreeEdit;
use crate::{NodeKind, Patch, Tree};

/// The patches that reword the inside of a comment and end it there, which puts the rest of it on the page.
///
/// A single `replace_text` in a plain comment may mean to. Nothing does in Outlook's markup, or with `all`.
pub(super) fn broken_comments(batch: &Batch) -> Vec<String> {
    let old = batch.old.written();
    let ended = batch.changes.iter().flat_map(|change| ended_early(batch.patches, old, change));
    let describe = |(patch, offset)| {
        format!(
            "{}: the comment at line {} would end early, and the rest of it would show on the page. Keep `-->` \
             out of it; write `--&gt;`.",
            batch.label(patch),
            old.line_of(offset)
        )
    };
    ended.take(MAX_PROBLEMS + 1).map(describe).collect()
}

/// The patch and the offset for each such comment among the nodes that a change rewrites.
fn ended_early(patches: &[Patch], old: &Tree, change: &TreeEdit) -> Vec<(usize, usize)> {
    const OPENER: &str = "<!--";
    let (source, mut found) = (old.source(), Vec::new());
    let mut cuts = change.rewrites(source).peekable();
    let comments = change.nodes.clone().filter_map(|index| old.node_at(index));
    for comment in comments.filter(|&id| old.kind(id) == NodeKind::Comment) {
        let span = old.span(comment);
        let Some(data) =
            old.outer_source(comment).strip_prefix(OPENER).and_then(|rest| rest.strip_suffix("-->"))
        else {
            continue;
        };
        let (mut at, end) = (span.start + OPENER.len(), span.start + OPENER.len() + data.len());
        while cuts.next_if(|(_, range, _)| range.start < at).is_some() {}
        let (mut reworded, mut culprit) = (String::new(), None);
        while let Some((patch, range, text)) = cuts.next_if(|(_, range, _)| range.end <= end) {
            reworded.extend([&source[at..range.start], text]);
            at = range.end;
            let is_meant_to_stay = patches[patch].all || old.is_conditional_comment(comment);
            culprit = culprit.or(is_meant_to_stay.then_some(patch));
        }
        reworded.push_str(&source[at..end]);
        let ends = ["-->", "--!>"].iter().any(|closer| reworded.contains(closer))
            || [">", "->"].iter().any(|abrupt| reworded.starts_with(abrupt));
        found.extend(culprit.filter(|_| ends).map(|patch| (patch, span.start)));
    }
    found
}

/// The start tags in a comment's text, each script with its body. No tree is built, as a conditional comment
/// often holds half a table.
pub(super) fn tags_in(mut text: &str) -> impl Iterator<Item = (DecodedTag, &str)> {
    std::iter::from_fn(move || {
        let starts_tag = |&at: &usize| text.as_bytes().get(at + 1).is_some_and(u8::is_ascii_alphabetic);
        text = &text[memchr::memchr_iter(b'<', text.as_bytes()).find(starts_tag)?..];
        let mut reader = TagReader::new(text.as_bytes(), 0);
        reader.by_ref().for_each(drop);
        let (source, rest) = text.split_at(reader.position());
        // The comment's own end would finish a tag that is left open, in a value or not.
        let tag = [">", "\">", "'>"].iter().find_map(|end| DecodedTag::read(&[source, end].concat()));
        let tag = tag.unwrap_or_default();
        let body;
        (body, text) = rest.split_at(if tag.name == "script" { raw_text_len(rest, "script") } else { 0 });
        Some((tag, body))
    })
}
