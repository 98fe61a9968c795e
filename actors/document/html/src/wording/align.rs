//! Decides which new words take the place of which old ones, and so which of them are in a link or an emphasis.
//!
//! The studio previews a rewording with the same steps, in `overlay/align.js`. A browser test compares the two.

use std::ops::Range;

use super::letters::{Letter, spell};

/// The most cells of the table that compares two texts.
const MOST_PAIRS: usize = 1 << 23;
/// From here on come the scripts that put no spaces between words.
const IDEOGRAPHS: char = '\u{2e80}';

// What it is worth to pair two tokens.
const PINNED: u32 = 10_000;
const SAME_WORD: u32 = 12;
const SAME_SIGN: u32 = 6;
/// A link whose words are all replaced stays a link.
const STARTS_MARKUP: u32 = 5;
const OTHER_WORD: u32 = 2;
const OTHER_SIGN: u32 = 1;

/// New text, and its place by the index of an old letter.
pub(super) struct Change {
    pub(super) place: Place,
    pub(super) index: usize,
    pub(super) text: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Over,
    Before,
    After,
    /// Between this letter and the one before it, outside any element that holds only one of them.
    Between,
}

/// A word, or any other character but a space.
pub(super) struct Token {
    key: String,
    is_word: bool,
    range: Range<usize>,
}

pub(super) fn tokens(text: &[char]) -> Vec<Token> {
    tokens_from(0, text)
}

fn tokens_from(mut at: usize, text: &[char]) -> Vec<Token> {
    let joins = |c: &char| c.is_alphanumeric() && *c < IDEOGRAPHS;
    let mut tokens = Vec::new();
    for piece in text.chunk_by(|a, b| joins(a) && joins(b)) {
        let range = at..at + piece.len();
        at = range.end;
        if piece != [' '] {
            let key = String::from_iter(piece).to_lowercase();
            tokens.push(Token { key, is_word: piece[0].is_alphanumeric(), range });
        }
    }
    tokens
}

/// Where a phrase starts among the old tokens and among the new, if it is once in each.
pub(super) fn once_in_both(phrase: &[Token], old: &[Token], new: &[Token]) -> Option<(usize, usize)> {
    let once_in = |text: &[Token]| {
        let is_phrase = |window: &[Token]| window.iter().zip(phrase).all(|(a, b)| a.key == b.key);
        let mut found = text.windows(phrase.len()).enumerate().filter(|(_, window)| is_phrase(window));
        found.next().filter(|_| found.next().is_none()).map(|(at, _)| at)
    };
    if phrase.is_empty() { None } else { once_in(old).zip(once_in(new)) }
}

/// What makes `letters` read `new`, in order. `None` if the two are too long to compare.
pub(super) fn changes(letters: &[Letter], new: &[char]) -> Option<Vec<Change>> {
    let (shown, mut old_tokens, new_tokens, mut at) = (spell(letters), Vec::new(), tokens(new), 0);
    for stretch in letters.chunk_by(|a, b| a.moves_with == b.moves_with) {
        old_tokens.extend(tokens_from(at, &spell(stretch)));
        at += stretch.len();
    }
    let (first, last) = (old_tokens.first()?.range.start, old_tokens.last()?.range.end);
    let (mut changes, mut old_end, mut new_end) = (Vec::new(), first, 0);
    for (was, now) in pairs(letters, &old_tokens, &new_tokens)? {
        let (was, now) =
            (&old_tokens[was].range, new_tokens[now.start].range.start..new_tokens[now.end - 1].range.end);
        fill_gap(&mut changes, letters, old_end..was.start, &new[new_end..now.start]);
        (old_end, new_end) = (was.end, now.end);
        respell(&mut changes, was.start, &shown[was.clone()], &new[now]);
    }
    fill_gap(&mut changes, letters, old_end..last, &new[new_end..]);
    Some(changes)
}

/// Old tokens, each with the new ones that take its place.
fn pairs(letters: &[Letter], old: &[Token], new: &[Token]) -> Option<Vec<(usize, Range<usize>)>> {
    if old.len() * new.len() > MOST_PAIRS {
        return None;
    }
    let (pins, letter) = (pins(letters, old, new), |i: usize| &letters[old[i].range.start]);
    let starts_markup =
        |i: usize| letter(i).depth > 0 && (i == 0 || letter(i - 1).first.node != letter(i).first.node);
    let worth = |i: usize, j: usize| match (old[i].key == new[j].key, old[i].is_word) {
        _ if pins[i] == Some(j) => PINNED,
        (true, true) => SAME_WORD,
        (true, false) => SAME_SIGN,
        _ if old[i].is_word != new[j].is_word => 0,
        _ if starts_markup(i) => STARTS_MARKUP,
        (false, true) => OTHER_WORD,
        (false, false) => OTHER_SIGN,
    };
    // The most that the tokens from each pair of places on are worth.
    let mut best = vec![vec![0; new.len() + 1]; old.len() + 1];
    for (i, j) in (0..old.len()).rev().flat_map(|i| (0..new.len()).rev().map(move |j| (i, j))) {
        best[i][j] = (worth(i, j) + best[i + 1][j + 1]).max(best[i + 1][j]).max(best[i][j + 1]);
    }

    let (mut pairs, mut i, mut j) = (Vec::<(usize, Range<usize>)>::new(), 0, 0);
    while j < new.len() {
        if i < old.len() && worth(i, j) > 0 && best[i][j] == worth(i, j) + best[i + 1][j + 1] {
            pairs.push((i, j..j + 1));
            (i, j) = (i + 1, j + 1);
        } else if i < old.len() && best[i][j] == best[i + 1][j] {
            i += 1;
        } else {
            // Several words may replace one.
            if let Some((was, now)) = pairs.last_mut()
                && old[*was].is_word
                && old[*was].key != new[now.start].key
                && goes_on(&new[now.end..=j])
            {
                now.end = j + 1;
            }
            j += 1;
        }
    }
    Some(pairs)
}

/// Whether these tokens are one more word, or the rest of one such as `what's`.
fn goes_on(tokens: &[Token]) -> bool {
    match tokens {
        [word] => word.is_word,
        [joiner, word] => word.is_word && matches!(&*joiner.key, "-" | "'" | "’"),
        _ => false,
    }
}

/// For each old token, the new one that it must stay. Markup keeps its own words, wherever they have gone.
fn pins(letters: &[Letter], old: &[Token], new: &[Token]) -> Vec<Option<usize>> {
    let mut pins = vec![None; old.len()];
    for run in letters.chunk_by(|a, b| a.first.node == b.first.node).filter(|run| run[0].depth > 0) {
        let phrase = tokens(&spell(run));
        if let Some((from, to)) = once_in_both(&phrase, old, new) {
            (0..phrase.len()).for_each(|offset| pins[from + offset] = Some(to + offset));
        }
    }
    pins
}

/// Changes the token at `start` letter for letter, since markup may begin or end inside it.
fn respell(changes: &mut Vec<Change>, start: usize, old: &[char], new: &[char]) {
    let same = |(a, b): &(&char, &char)| a == b;
    let head = old.iter().zip(new).take_while(same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
    let (count, new) = (old.len() - head - tail, &new[head..new.len() - tail]);
    if count == 0 && !new.is_empty() {
        let (place, index) =
            if head == 0 { (Place::Before, start) } else { (Place::After, start + head - 1) };
        changes.push(Change { place, index, text: String::from_iter(new) });
    }
    for offset in 0..count {
        let text = new.iter().skip(offset).take(if offset + 1 == count { usize::MAX } else { 1 }).collect();
        changes.push(Change { place: Place::Over, index: start + head + offset, text });
    }
}

/// Replaces what lies between two pairs. One space stays: a line break, or else the one in least markup.
fn fill_gap(changes: &mut Vec<Change>, letters: &[Letter], old: Range<usize>, new: &[char]) {
    let spaces = old.clone().filter(|&index| letters[index].is_space());
    let kept = spaces.min_by_key(|&index| (!letters[index].is_break, letters[index].depth));
    let (kept, head, tail) = match kept.zip(new.iter().position(|&c| c == ' ')) {
        Some((kept, space)) => (Some(kept), &new[..space], &new[space + 1..]),
        None => (None, new, &[][..]),
    };
    let between = |index, text: &[char]| {
        (!text.is_empty()).then(|| Change { place: Place::Between, index, text: String::from_iter(text) })
    };
    let removed = old.clone().filter(|&index| Some(index) != kept);
    changes.extend(between(old.start, head));
    changes.extend(removed.map(|index| Change { place: Place::Over, index, text: String::new() }));
    changes.extend(between(old.end, tail));
}
