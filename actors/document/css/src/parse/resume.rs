//! Parses the next version of a sheet by reading only the outermost rules that changed.
//!
//! Where an outermost item begins, the parser has no state. So it can start at the last such place before the
//! change, and stop at the first after it that both versions share.

use super::{Body, Fault, Item, Limits, ParseError, Parsed, Reader};

/// Texts are compared this many bytes at a time.
const STRIDE: usize = 256;

pub(crate) fn resume(old_text: &str, old: &Parsed, text: &str, limits: Limits) -> Result<Parsed, ParseError> {
    let (before, after) = (old_text.as_bytes(), text.as_bytes());
    let prefix = equal_len(before.chunks(STRIDE).zip(after.chunks(STRIDE)), |a, b| {
        a.iter().zip(b).take_while(|(a, b)| a == b).count()
    });
    let suffix = equal_len(before[prefix..].rchunks(STRIDE).zip(after[prefix..].rchunks(STRIDE)), |a, b| {
        a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count()
    });

    let earlier = &old.items[..old.items.partition_point(|item| (item.start as usize) < prefix)];
    let kept = earlier.iter().rposition(|item| item.depth == 0);
    let (kept, from) = kept.map_or((0, 0), |index| (index, old.items[index].start));
    let old_item_at = |offset: usize| {
        let from_end = Some(after.len() - offset).filter(|&length| length <= suffix)?;
        let index = old.items.binary_search_by_key(&(before.len() - from_end), |item| item.start as usize);
        index.ok().filter(|&index| old.items[index].depth == 0)
    };
    let reader = Reader::new(text, from as usize, Body::Rules, limits)?;
    let (middle, stop) = reader.read(|offset| old_item_at(offset).is_some())?;

    let rest = stop.and_then(old_item_at).map_or(&[][..], |index| &old.items[index..]);
    let rest_start = rest.first().map_or(u32::MAX, |item| item.start);
    let shift = |offset: u32| after.len() as u32 - (before.len() as u32 - offset);
    let mut items = Vec::with_capacity(kept + middle.items.len() + rest.len());
    items.extend_from_slice(&old.items[..kept]);
    items.extend(middle.items);
    items.extend(rest.iter().map(|&item| {
        let inside = if item.inside > 0 { shift(item.inside) } else { 0 };
        Item { start: shift(item.start), end: shift(item.end), inside, ..item }
    }));
    if items.len() > limits.max_items {
        return Err(ParseError::TooLarge);
    }

    let earlier = old.faults.iter().copied().filter(|fault| fault.offset < from);
    let later = old.faults.iter().filter(|fault| fault.offset >= rest_start);
    let later = later.map(|&fault| Fault { offset: shift(fault.offset), ..fault });
    Ok(Parsed { items, faults: earlier.chain(middle.faults).chain(later).collect() })
}

/// How many bytes two texts share, given as chunks in the order of reading. `same` counts within two that differ.
fn equal_len<'a>(
    chunks: impl Iterator<Item = (&'a [u8], &'a [u8])>,
    same: impl Fn(&[u8], &[u8]) -> usize,
) -> usize {
    let mut length = 0;
    for (a, b) in chunks {
        if a != b {
            return length + same(a, b);
        }
        length += a.len();
    }
    length
}
