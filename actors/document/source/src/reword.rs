//! Gives a literal new words, and checks that nothing else in its file reads differently.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::languages::Language;
use crate::outline::{Outline, Part, Phrase};
use crate::spelling::{Letter, Spelling, collapse, essence};

/// Beyond so many words, they are not compared one by one, which may take quadratic time.
const MAX_COMPARED_WORDS: usize = 4000;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum WordingError {
    #[error(
        "the file is not UTF-8 text in a language that can be reworded. Edit it yourself, and call record_edit"
    )]
    Language,
    #[error("the words are no longer at that place in the file. Read the element again with get_region")]
    Moved,
    #[error("{0:?} cannot be written safely in this literal. Edit the file yourself, and call record_edit")]
    Unwritable(char),
    #[error(
        "with these words the rest of the file would not parse as before. Edit it yourself, and call record_edit"
    )]
    Disturbs,
}

/// Source to remove, and what takes its place.
type Splice = (Range<usize>, String);

/// The splice that makes the literal at `range` show `text`, escaped for its language. It changes as few
/// bytes as it can, and the file parses as before but for that literal.
pub fn reword(
    path: &str,
    file: &[u8],
    range: Range<usize>,
    text: &str,
) -> Result<(Range<usize>, Vec<u8>), WordingError> {
    let (Some(language), Ok(source)) = (Language::of(path), str::from_utf8(file)) else {
        return Err(WordingError::Language);
    };
    let (before, text) = (language.read(source), collapse(text));
    let index = before.phrases.iter().position(|phrase| phrase.range == range).ok_or(WordingError::Moved)?;
    let phrase = &before.phrases[index];
    let attempts: [&dyn Fn() -> Result<Splice, char>; 4] = [
        &|| changed_words(source, phrase, &text, false),
        &|| changed_words(source, phrase, &text, true),
        &|| Ok((range.clone(), phrase.spelling.escape(&text, true)?)),
        &|| in_double_quotes(source, phrase, &text),
    ];
    for attempt in attempts {
        let (cut, written) = attempt().map_err(WordingError::Unwritable)?;
        let after = language.read(&[&source[..cut.start], &written, &source[cut.end..]].concat());
        if differs_only_there(&before, &after, index, &text, written.len() as isize - cut.len() as isize) {
            return Ok((cut, written.into_bytes()));
        }
    }
    Err(WordingError::Disturbs)
}

/// Refuses a character that `text` adds to `old`, and that no escape gets past the project's build.
///
/// In a Svelte project, mdsvex decodes Markdown's references and then compiles the result.
pub fn check_writable<'a>(
    path: &str,
    mut project: impl Iterator<Item = &'a str>,
    [old, text]: [&str; 2],
) -> Result<(), WordingError> {
    let is_markdown = matches!(Language::of(path), Some(Language::Markdown { .. }));
    let added = ['{', '}', '<'].into_iter().find(|&c| text.matches(c).count() > old.matches(c).count());
    match added.filter(|_| is_markdown && project.any(|other| other.ends_with(".svelte"))) {
        Some(c) => Err(WordingError::Unwritable(c)),
        None => Ok(()),
    }
}

/// What tells one word from another. Markdown keeps its straight quotes where the page has curled them.
fn word_key(word: &str, spelling: Spelling) -> String {
    if spelling == Spelling::Markdown { essence(word).map(|(_, c)| c).collect() } else { word.to_owned() }
}

/// Rewrites only the words that differ, so that the line breaks and escapes among the others stay.
fn changed_words(source: &str, phrase: &Phrase, text: &str, thorough: bool) -> Result<Splice, char> {
    let old: Vec<Letter> = phrase.spelling.letters(source, phrase.range.clone());
    let new: Vec<char> = text.chars().collect();
    let offset = |letter: usize| old.get(letter).map_or(phrase.range.end, |letter| letter.source.start);
    let shown: Vec<char> = old.iter().map(|letter| letter.shown).collect();
    let mut splice: Option<Splice> = None;
    for (removed, added) in differences(&shown, &new, phrase.spelling) {
        let written = phrase.spelling.escape(&String::from_iter(&new[added]), thorough)?;
        let (cut, all) =
            splice.get_or_insert_with(|| (offset(removed.start)..offset(removed.start), String::new()));
        all.extend([&source[cut.end..offset(removed.start)], &written]);
        cut.end = offset(removed.end);
    }
    Ok(splice.unwrap_or((phrase.range.start..phrase.range.start, String::new())))
}

/// The ranges of the old letters that give way to ranges of the new.
fn differences(old: &[char], new: &[char], spelling: Spelling) -> Vec<(Range<usize>, Range<usize>)> {
    // Words and the spaces between them, and where each begins.
    let split = |letters: &[char]| {
        let (mut keys, mut starts) = (Vec::new(), vec![0]);
        for word in letters.chunk_by(|&one, &next| one != ' ' && next != ' ') {
            keys.push(word_key(&String::from_iter(word), spelling));
            starts.push(starts[starts.len() - 1] + word.len());
        }
        (keys, starts)
    };
    let ((old_keys, old_starts), (new_keys, new_starts)) = (split(old), split(new));
    let mut ranges = vec![(0..old.len(), 0..new.len())];
    if old_keys.len() + new_keys.len() <= MAX_COMPARED_WORDS {
        let changes = capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys)
            .into_iter()
            .filter(|change| change.tag() != DiffTag::Equal);
        let letters = |starts: &[usize], words: Range<usize>| starts[words.start]..starts[words.end];
        ranges = changes
            .map(|change| {
                (letters(&old_starts, change.old_range()), letters(&new_starts, change.new_range()))
            })
            .collect();
    }
    for (removed, added) in &mut ranges {
        while removed.start < removed.end && added.start < added.end && old[removed.start] == new[added.start]
        {
            (removed.start, added.start) = (removed.start + 1, added.start + 1);
        }
        while removed.start < removed.end
            && added.start < added.end
            && old[removed.end - 1] == new[added.end - 1]
        {
            (removed.end, added.end) = (removed.end - 1, added.end - 1);
        }
    }
    ranges
}

/// The last resort, for YAML with no quotes and for TOML or Python with single ones.
fn in_double_quotes(source: &str, phrase: &Phrase, text: &str) -> Result<Splice, char> {
    let Range { start, end } = phrase.range;
    let quoted = format!("\"{}\"", Spelling::String { quote: '"', reserved: "" }.escape(text, true)?);
    let has_quotes = source[..start].ends_with('\'') && source[end..].starts_with('\'');
    Ok((if has_quotes { start - 1..end + 1 } else { start..end }, quoted))
}

/// Whether the phrase at `index` now shows `text`, and all else is as it was, `growth` bytes on if after it.
fn differs_only_there(before: &Outline, after: &Outline, index: usize, text: &str, growth: isize) -> bool {
    let changed = &before.phrases[index];
    let moved = |offset: usize| {
        if offset > changed.range.start { offset.saturating_add_signed(growth) } else { offset }
    };
    let words = |text: &str| text.split(' ').map(|word| word_key(word, changed.spelling)).collect::<Vec<_>>();
    let is_kept =
        |(old, new): (&Phrase, &Phrase)| old.text == new.text && moved(old.range.start) == new.range.start;
    // A phrase with no words is not listed.
    let next = index + usize::from(!text.is_empty());
    let phrases_agree = after.phrases.len() + index + 1 == before.phrases.len() + next
        && (text.is_empty() || words(&after.phrases[index].text) == words(text))
        && before.phrases[..index].iter().zip(&after.phrases).all(is_kept)
        && before.phrases[index + 1..].iter().zip(&after.phrases[next..]).all(is_kept);
    let tags_agree = before.tags.len() == after.tags.len()
        && before.tags.iter().zip(&after.tags).all(|(old, new)| {
            (&old.name, old.parent, old.attributes.len(), holes(&old.parts))
                == (&new.name, new.parent, new.attributes.len(), holes(&new.parts))
                && moved(old.start_tag.start) == new.start_tag.start
        });
    phrases_agree && tags_agree && after.faults == before.faults
}

fn holes(parts: &[Part]) -> usize {
    let mut count = 0;
    Part::visit(parts, &mut |part| count += usize::from(matches!(part, Part::Hole(_))));
    count
}
