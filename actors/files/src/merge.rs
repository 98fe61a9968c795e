//! A three-way merge of bytes, whatever their encoding.
//!
//! It is as fine as words, since a page may be one long line.

use std::{collections::HashMap, ops::Range};

use agentic_html_engine::{Edit, Splice};

use crate::reach::{doubtful_start_tag, whole_words};

/// Both sides changed the same place, each in its own way.
#[derive(Debug, PartialEq, Eq)]
pub struct Overlap {
    /// In the base, from 1.
    pub line: usize,
}

/// `base` with the changes of both sides.
pub fn merge(base: &[u8], ours: &[u8], theirs: &[u8]) -> Result<Vec<u8>, Overlap> {
    let overlap_at =
        |at: usize| Overlap { line: 1 + base[..at].iter().filter(|&&byte| byte == b'\n').count() };
    let (mut all, mut of_theirs) = (hunks(base, ours), hunks(base, theirs));
    let [made_by_us, made_by_them] = [&all, &of_theirs].map(|hunks| {
        hunks.iter().map(|hunk| (hunk.identity.clone(), hunk.old.start)).collect::<HashMap<_, _>>()
    });
    of_theirs.retain(|hunk| !made_by_us.contains_key(&hunk.identity));
    // Their other changes were made around this one, so they cannot be at odds with it.
    let is_shared = |ours: &Hunk| made_by_them.get(&ours.identity) == Some(&ours.old.start);
    for hunk in &of_theirs {
        let first_near = all.partition_point(|ours| ours.reach.end < hunk.reach.start);
        let mut near = all[first_near..].iter().take_while(|ours| ours.reach.start <= hunk.reach.end);
        if near.any(|ours| ours.collides_with(hunk) && !is_shared(ours)) {
            return Err(overlap_at(hunk.old.start));
        }
    }
    all.extend(of_theirs);
    all.sort_by_key(|hunk| (hunk.old.start, hunk.old.end));

    let (mut merged, mut at) = (Vec::with_capacity(ours.len().max(theirs.len())), 0);
    for hunk in &all {
        merged.extend(&base[at..hunk.old.start]);
        merged.extend(hunk.new);
        at = hunk.old.end;
    }
    merged.extend(&base[at..]);

    // One side has changed the encoding, and the other has written in the old one.
    let is_surely_utf8 = |bytes: &[u8]| !bytes.is_ascii() && str::from_utf8(bytes).is_ok();
    match str::from_utf8(&merged) {
        Err(error) if is_surely_utf8(ours) || is_surely_utf8(theirs) => {
            Err(overlap_at(error.valid_up_to().min(base.len())))
        }
        _ => Ok(merged),
    }
}

struct Hunk<'a> {
    old: Range<usize>,
    new: &'a [u8],
    /// `old`, with what the other side must have left alone around it.
    reach: Range<usize>,
    /// The same change, moved as far left as it can go. A diff may put a new item of a list before or
    /// after the tags that the items share, and it must not be added twice for that.
    identity: (Range<usize>, &'a [u8]),
}

impl Hunk<'_> {
    fn collides_with(&self, other: &Self) -> bool {
        let insert_at_one_place =
            self.old.is_empty() && (self.old == other.old || self.identity.0 == other.identity.0);
        insert_at_one_place || (self.reach.start < other.reach.end && other.reach.start < self.reach.end)
    }
}

/// In order, both of their `old` and of their `reach`.
fn hunks<'a>(base: &[u8], side: &'a [u8]) -> Vec<Hunk<'a>> {
    let splices = Edit::between(base, side).splices;
    let splices: Vec<_> = splices.into_iter().flat_map(|splice| split(base, side, splice)).collect();
    let mut hunks = Vec::<Hunk>::with_capacity(splices.len());
    for (index, splice) in splices.iter().enumerate() {
        let (old, new) = (splice.old.clone(), splice.new.clone());
        let floor = hunks.last().map_or(0, |before| before.old.end);
        let ceiling = splices.get(index + 1).map_or(base.len(), |after| after.old.start);
        let mut reach = whole_words(base, old.clone(), floor..ceiling);
        for (bytes, changed) in [(base, &old), (side, &new)] {
            let tag = doubtful_start_tag(&base[..old.start], bytes, changed.clone());
            reach.start = reach.start.min(tag.unwrap_or(old.start));
        }

        let from_ends = base[..old.end].iter().rev().zip(side[..new.end].iter().rev());
        let slide = from_ends.take(old.start - floor).take_while(|(was, is)| was == is).count();
        let identity = (old.start - slide..old.end - slide, &side[new.start - slide..new.end - slide]);
        hunks.push(Hunk { old, new: &side[new], reach, identity });
    }
    // One may reach back past those before it.
    let mut start = base.len();
    for hunk in hunks.iter_mut().rev() {
        start = start.min(hunk.reach.start);
        hunk.reach.start = start;
    }
    hunks
}

/// A diff joins neighbouring changes that have no space between them. Where the markup around them is
/// the same on both sides, they are taken apart again.
fn split(base: &[u8], side: &[u8], splice: Splice) -> Vec<Splice> {
    let is_markup = |byte: &u8| b"<>{}:=\"".contains(byte);
    let (old, new) = (&base[splice.old.clone()], &side[splice.new.clone()]);
    if !old.iter().filter(|byte| is_markup(byte)).eq(new.iter().filter(|byte| is_markup(byte))) {
        return vec![splice];
    }
    let (mut old_at, mut new_at, mut parts) = (splice.old.start, splice.new.start, Vec::new());
    for (was, is) in old.split(is_markup).zip(new.split(is_markup)) {
        let head = was.iter().zip(is).take_while(|(a, b)| a == b).count();
        let tail = was[head..].iter().rev().zip(is[head..].iter().rev()).take_while(|(a, b)| a == b).count();
        let (old, new) = (old_at + head..old_at + was.len() - tail, new_at + head..new_at + is.len() - tail);
        parts.extend((was != is).then(|| Splice { old, new, ..Splice::default() }));
        (old_at, new_at) = (old_at + was.len() + 1, new_at + is.len() + 1);
    }
    parts
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    /// Which side is which must not matter.
    fn merged(base: &str, ours: &str, theirs: &str) -> Option<String> {
        let [one_way, other_way] = [(ours, theirs), (theirs, ours)]
            .map(|(ours, theirs)| merge(base.as_bytes(), ours.as_bytes(), theirs.as_bytes()).ok());
        assert_eq!(one_way, other_way, "{base} | {ours} | {theirs}");
        one_way.map(|bytes| String::from_utf8(bytes).unwrap())
    }

    #[test]
    fn changes_to_different_words_merge_even_on_one_line() {
        for [base, ours, theirs, both] in [
            ["<h1>Ship</h1><p>Now", "<h1>Sail</h1><p>Now", "<h1>Ship</h1><p>Soon", "<h1>Sail</h1><p>Soon"],
            ["a{top:0;left:0}", "a{top:1em;left:0}", "a{top:0;left:2em}", "a{top:1em;left:2em}"],
            ["<p>A</p>\r\n", "<hr>\r\n<p>A</p>\r\n", "<p>A</p>\r\n<br>", "<hr>\r\n<p>A</p>\r\n<br>"],
            ["<p>A<p>B", "<p>One<p>B", "<p>One<p>Two", "<p>One<p>Two"],
        ] {
            assert_eq!(merged(base, ours, theirs).as_deref(), Some(both));
        }
    }

    #[test]
    fn changes_to_one_place_are_refused() {
        for [base, ours, theirs] in [
            ["<h1>Ship</h1>", "<h1>Shop</h1>", "<h1>Ships</h1>"],
            ["<h1>Ship</h1>\n<p>Now", "<p>Now", "<h1>Sail</h1>\n<p>Now"],
            ["<p>A</p>", "<p>A</p><hr>", "<p>A</p><br>"],
            ["<p>é</p>", "<p>è</p>", "<p>ĩ</p>"],
        ] {
            assert_eq!(merged(base, ours, theirs), None, "{base} | {ours} | {theirs}");
        }
        assert_eq!(merge(b"a\nb\nc", b"a\nb\nx", b"a\nb\ny"), Err(Overlap { line: 3 }));
    }

    #[test]
    fn no_value_is_made_of_a_part_from_each_side() {
        for [base, ours, theirs] in [
            ["<p>$9.99</p>", "<p>$12.99</p>", "<p>$9.49</p>"],
            ["<p>1,000</p>", "<p>2,000</p>", "<p>1,500</p>"],
            ["<p>10:30</p>", "<p>11:30</p>", "<p>10:45</p>"],
            ["<p>2030-01-31</p>", "<p>2030-02-31</p>", "<p>2030-01-30</p>"],
            ["<img src=a/b.png>", "<img src=c/b.png>", "<img src=a/b.svg>"],
        ] {
            assert_eq!(merged(base, ours, theirs), None, "{base} | {ours} | {theirs}");
        }
    }

    #[test]
    fn a_change_to_one_item_never_lands_on_its_neighbour() {
        let base = ["ant", "bee", "cow", "dog", "eel"];
        // How many items go, and which come.
        let splices: [(usize, &[&str]); 4] = [(1, &[]), (0, &["new"]), (2, &["NEXT"]), (1, &["new", "THIS"])];
        let shapes = [
            "<li@>#</li>",
            "<li@>#</li>\r\n",
            "<li@>#",
            "<div@>\n<p>#</p>\n</div>\n",
            "<li><b@>Buy</b> #</li>",
        ];
        for (shape, (gone, added)) in shapes.iter().flat_map(|shape| splices.map(|splice| (shape, splice))) {
            for (at, marked) in (0..4).flat_map(|at| (0..5).map(move |marked| (at, marked))) {
                let page = |is_spliced: bool, mark: &str| {
                    let item = |word: &str, mark: &str| shape.replace('#', word).replace('@', mark);
                    let mark_of = |index: usize| if index == marked { mark } else { "" };
                    let mut items: Vec<_> = (0..5).map(|index| item(base[index], mark_of(index))).collect();
                    let new = added.iter().map(|&word| match word {
                        "THIS" => item("reworded", mark_of(at)),
                        "NEXT" => item("reworded", mark_of(at + 1)),
                        word => item(word, ""),
                    });
                    if is_spliced {
                        items.splice(at..at + gone, new);
                    }
                    format!("<main>{}</main>", items.concat())
                };
                let (ours, theirs) = (page(true, ""), page(false, " hidden"));
                match merged(&page(false, ""), &ours, &theirs) {
                    Some(both) => {
                        assert_eq!(both, page(true, " hidden"), "\n{ours}\n{theirs}");
                        assert!(both.contains("hidden"), "\n{ours}\n{theirs}");
                    }
                    None => assert!(marked.abs_diff(at) <= 1, "\n{ours}\n{theirs}"),
                }
            }
        }
    }

    #[test]
    fn a_deletion_that_both_made_leaves_the_next_item_free_to_change() {
        let [base, ours, theirs] =
            ["<li>a</li><li>b</li><li>c</li>", "<li>b</li><li>c</li>", "<li>b</li><li id=c>c</li>"];
        assert_eq!(merged(base, ours, theirs).as_deref(), Some(theirs));
    }

    #[test]
    fn encodings_are_kept_and_never_mixed() {
        assert_eq!(merge(b"caf\xe9 a b", b"caf\xe9 x b", b"caf\xe9 a \xe8").unwrap(), b"caf\xe9 x \xe8");
        assert!(merge(b"caf\xe9 a b", "café a b".as_bytes(), b"caf\xe9 a \xe8").is_err());
        let wide = |text: &str| -> Vec<u8> {
            format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
        };
        assert_eq!(merge(&wide("<p>a<p>b"), &wide("<p>語<p>b"), &wide("<p>a<p>é")), Ok(wide("<p>語<p>é")));
    }

    #[test]
    fn a_merge_of_random_edits_is_right_or_refused() {
        let mut random = StdRng::seed_from_u64(7);
        let mut clean = 0;
        for _ in 0..500 {
            let end = ["", "\n"][random.random_range(0..2)];
            let [mut base, mut ours, mut theirs, mut both] = <[String; 4]>::default();
            for index in 0..30 {
                let item = |word: &str| format!("<li>{word}{index}</li>{end}");
                let edited = match random.random_range(0..3) {
                    0 => String::new(),
                    1 => item("changed"),
                    _ => item("item") + &item("added"),
                };
                // Only every third item is edited, by one side or by both alike.
                let editors = if index % 3 == 0 { random.random_range(0..4) } else { 0 };
                for (text, mask) in [(&mut base, 0), (&mut ours, 1), (&mut theirs, 2), (&mut both, 3)] {
                    *text += &if editors & mask == 0 { item("item") } else { edited.clone() };
                }
            }
            if let Ok(merged) = merge(base.as_bytes(), ours.as_bytes(), theirs.as_bytes()) {
                assert_eq!(String::from_utf8(merged).unwrap(), both, "\n{base}\n{ours}\n{theirs}");
                clean += 1;
            }
        }
        assert!(clean > 450, "only {clean} merged");
    }
}
