//! A delta is a list of steps over the parent's bytes. Each is three little-endian `u32`s (bytes to
//! keep, bytes to drop, bytes to insert) and then the bytes to insert. What the last step leaves of
//! the parent is kept.

use agentic_html_engine::Edit;

/// `None` unless the edit accounts for every byte, so a wrong edit costs space and never data.
pub(super) fn of(parent: &[u8], edit: &Edit, bytes: &[u8]) -> Option<Vec<u8>> {
    let mut delta = Vec::new();
    let (mut consumed, mut written) = (0, 0);
    for splice in &edit.splices {
        let inserted = bytes.get(splice.new.clone())?;
        for count in [splice.old.start.checked_sub(consumed)?, splice.old.len(), inserted.len()] {
            delta.extend(u32::try_from(count).ok()?.to_le_bytes());
        }
        delta.extend(inserted);
        if bytes.get(written..splice.new.start)? != parent.get(consumed..splice.old.start)? {
            return None;
        }
        (consumed, written) = (splice.old.end, splice.new.end);
    }
    (bytes.get(written..)? == parent.get(consumed..)?).then_some(delta)
}

/// Leaves the result in `bytes`.
pub(super) fn apply(mut parent: &[u8], mut delta: &[u8], bytes: &mut Vec<u8>) -> Option<()> {
    bytes.clear();
    bytes.reserve(parent.len() + delta.len());
    while !delta.is_empty() {
        let mut count = || Some(u32::from_le_bytes(delta.split_off(..4)?.try_into().ok()?) as usize);
        let (keep, drop, insert) = (count()?, count()?, count()?);
        bytes.extend_from_slice(parent.split_off(..keep)?);
        parent.split_off(..drop)?;
        bytes.extend_from_slice(delta.split_off(..insert)?);
    }
    bytes.extend_from_slice(parent);
    Some(())
}
