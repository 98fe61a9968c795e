//! How far around a change the bytes belong with it, so that another change there is a conflict.

use std::{collections::HashMap, ops::Range};

/// Two elements that begin alike for longer than this are not looked for.
const LOOK_BACK: usize = 64 << 10;
/// The next of its kind closes one of these.
const END_TAG_OPTIONAL: [&[u8]; 8] = [b"p", b"li", b"dt", b"dd", b"tr", b"td", b"th", b"option"];

/// `changed`, with the rest of the words at its ends. A price, a date or a path is one word.
pub(crate) fn whole_words(bytes: &[u8], changed: Range<usize>, within: Range<usize>) -> Range<usize> {
    let before = (within.start..changed.start).rev().take_while(|&at| is_of_a_word(bytes, at)).count();
    let after = (changed.end..within.end).take_while(|&at| is_of_a_word(bytes, at)).count();
    changed.start - before..changed.end + after
}

fn is_of_a_word(bytes: &[u8], at: usize) -> bool {
    match bytes[at] {
        b':' | b',' => {
            let neighbours = [text(bytes[..at].iter().rev()).next(), text(bytes[at + 1..].iter()).next()];
            neighbours.iter().all(|byte| byte.is_some_and(|byte| byte.is_ascii_digit()))
        }
        byte => !byte.is_ascii_whitespace() && !b"<>{}();=\"".contains(&byte),
    }
}

/// Half the bytes of UTF-16 are zero.
fn text<'a>(bytes: impl Iterator<Item = &'a u8>) -> impl Iterator<Item = u8> {
    bytes.copied().filter(|&byte| byte != 0)
}

/// Where in `before` an element starts that `changed` ends, only to start another of its name.
///
/// A diff of `<li>a</li><li>b</li>` and `<li>b</li>` may keep the first `<li>` and drop `a</li><li>`. The
/// bytes come out the same, but a class that the other side gave to the first would land on the second.
pub(crate) fn doubtful_start_tag(before: &[u8], bytes: &[u8], changed: Range<usize>) -> Option<usize> {
    let mut unclosed = ended_and_started_again(bytes, changed);
    let (mut start, mut places) = (None, (before.len().saturating_sub(LOOK_BACK)..before.len()).rev());
    while let Some(at) = places.next().filter(|_| !unclosed.is_empty()) {
        let Some(Tag { name, is_end }) = Tag::at(before, at) else { continue };
        match unclosed.get_mut(&name) {
            Some(depth) if is_end => *depth += 1,
            Some(depth) if *depth > 1 => *depth -= 1,
            Some(_) => start = unclosed.remove(&name).map(|_| at),
            None => {}
        }
    }
    start
}

/// By name, how many elements `changed` ends that began before it, if it leaves one of that name open.
fn ended_and_started_again(bytes: &[u8], changed: Range<usize>) -> HashMap<Vec<u8>, usize> {
    #[derive(Default)]
    struct Count {
        ended: usize,
        open: usize,
    }
    // The first tag's bracket may be one that both sides have.
    let bracket = [&b"<"[..], b"</"].into_iter().find(|bracket| bytes[..changed.start].ends_with(bracket));
    let mut places = (changed.start - bracket.map_or(0, <[u8]>::len)..changed.end).peekable();
    while places.next_if(|&at| bytes[at].is_ascii_whitespace()).is_some() {}

    let mut counts = HashMap::<_, Count>::new();
    for (offset, at) in places.enumerate() {
        let Some(Tag { name, is_end }) = Tag::at(bytes, at) else { continue };
        let ends_the_last = offset > 0 && END_TAG_OPTIONAL.contains(&&*name) && !counts.contains_key(&name);
        let count = counts.entry(name).or_default();
        match (is_end, count.open) {
            (true, 0) => count.ended += 1,
            (true, _) => count.open -= 1,
            (false, _) => {
                count.ended += usize::from(ends_the_last);
                count.open += 1;
            }
        }
    }
    let both = counts.into_iter().filter(|(_, count)| count.ended > 0 && count.open > 0);
    both.map(|(name, count)| (name, count.ended)).collect()
}

struct Tag {
    name: Vec<u8>,
    is_end: bool,
}

impl Tag {
    fn at(bytes: &[u8], at: usize) -> Option<Self> {
        let mut rest = text(bytes[at..].strip_prefix(b"<")?.iter()).peekable();
        let is_end = rest.next_if_eq(&b'/').is_some();
        let name = rest.take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'-');
        let name: Vec<_> = name.map(|byte| byte.to_ascii_lowercase()).collect();
        (!name.is_empty()).then_some(Self { name, is_end })
    }
}
