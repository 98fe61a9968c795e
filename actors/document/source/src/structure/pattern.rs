//! Aligns an element's content with a tag's parts, as a regular expression that forgives at a price.
//!
//! Letters that a phrase explains are evidence, and what is missing or stray counts against it. Every
//! alignment with the best score is found, so that a tie can be told from a certainty.

use crate::outline::{Outline, Part};
use crate::spelling::essence;

pub(super) type Score = i32;

pub(super) const LETTER: Score = 2;
pub(super) const STRAY_NODE: Score = -16;
const MISSING_PHRASE: Score = -4;
const UNREACHED: Score = Score::MIN / 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Item {
    Letter(char),
    Node(usize),
}

/// What an alignment takes an item for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    Tag(usize),
    /// A letter of the phrase, which begins at this item.
    Phrase {
        phrase: usize,
        first: usize,
    },
    Hole(usize),
    Other,
}

pub(crate) struct Pattern {
    /// The edges that take nothing, with their prices.
    skips: Vec<(usize, usize, Score)>,
    steps: Vec<(usize, usize, Step)>,
    states: usize,
    end: usize,
}

enum Step {
    Phrase(usize, Vec<Item>),
    Tag(usize),
    AnyLetter,
    /// With the hole's offset, unless it is what lies around a fragment.
    Any(Option<usize>),
}

/// What it is worth to take a node for a tag, if it can be.
pub(crate) type Gain<'a> = &'a dyn Fn(usize, usize) -> Option<Score>;

impl Pattern {
    /// `missing` is the price of each tag's absence.
    pub(crate) fn new(parts: &[Part], outline: &Outline, missing: &dyn Fn(usize) -> Score) -> Self {
        let mut pattern = Self { skips: Vec::new(), steps: Vec::new(), states: 1, end: 0 };
        pattern.end = pattern.add(parts, 0, outline, missing);
        pattern
    }

    /// Matches any number of times, among anything else.
    pub(super) fn anywhere(mut self) -> Self {
        let (old_start, old_end) = (self.state(), self.end);
        let moved = |state: &mut usize| *state = if *state == 0 { old_start } else { *state };
        self.skips.iter_mut().for_each(|(from, ..)| moved(from));
        self.steps.iter_mut().for_each(|(from, ..)| moved(from));
        self.skips.insert(0, (0, old_start, 0));
        self.skips.push((old_end, 0, 0));
        self.steps.push((0, 0, Step::Any(None)));
        Self { end: 0, ..self }
    }

    fn state(&mut self) -> usize {
        self.states += 1;
        self.states - 1
    }

    /// Returns the state after the parts. No edge leads back into `from`.
    fn add(
        &mut self,
        parts: &[Part],
        mut from: usize,
        outline: &Outline,
        missing: &dyn Fn(usize) -> Score,
    ) -> usize {
        for part in parts {
            let to = self.state();
            let (price, step) = match part {
                Part::Tag(tag) => (missing(*tag), Some((from, Step::Tag(*tag)))),
                Part::Phrase(phrase) => {
                    let letters: Vec<_> =
                        essence(&outline.phrases[*phrase].text).map(|(_, c)| Item::Letter(c)).collect();
                    (MISSING_PHRASE - worth(letters.len()), Some((from, Step::Phrase(*phrase, letters))))
                }
                Part::Text => (0, Some((to, Step::AnyLetter))),
                Part::Hole(at) => (0, Some((to, Step::Any(Some(*at))))),
                Part::Choice(branches) => {
                    for branch in branches {
                        let end = self.add(branch, from, outline, missing);
                        self.skips.push((end, to, 0));
                    }
                    from = to;
                    continue;
                }
                Part::Repeat(inner) => {
                    self.skips.push((from, to, 0));
                    let end = self.add(inner, to, outline, missing);
                    self.skips.push((end, to, 0));
                    from = to;
                    continue;
                }
            };
            self.skips.push((from, to, price));
            self.steps.extend(step.map(|(start, step)| (start, to, step)));
            from = to;
        }
        from
    }

    /// In proportion to the time and the memory that an alignment takes.
    pub(crate) fn work(&self, items: &[Item]) -> usize {
        (items.len() + 1).saturating_mul(self.states)
    }

    pub(super) fn score(&self, items: &[Item], gain: Gain) -> Score {
        self.forward(items, gain)[items.len() * self.states + self.end]
    }

    /// The best score, and for each item what the alignments with that score take it for.
    pub(crate) fn readings(&self, items: &[Item], gain: Gain) -> (Score, Vec<Vec<Reading>>) {
        let (ahead, behind) = (self.forward(items, gain), self.backward(items, gain));
        let best = behind[0];
        let mut readings = vec![Vec::new(); items.len()];
        for at in 0..items.len() {
            self.each_move(items, at, gain, |from, to, length, score, reading| {
                if ahead[at * self.states + from] + score + behind[(at + length) * self.states + to] == best {
                    for known in
                        readings[at..at + length].iter_mut().filter(|known| !known.contains(&reading))
                    {
                        known.push(reading);
                    }
                }
            });
        }
        (best, readings)
    }

    /// Gives the two states, how many items are taken, the score and the reading.
    fn each_move(
        &self,
        items: &[Item],
        at: usize,
        gain: Gain,
        mut each: impl FnMut(usize, usize, usize, Score, Reading),
    ) {
        let stray = if matches!(items[at], Item::Node(_)) { STRAY_NODE } else { -LETTER };
        (0..self.states).for_each(|state| each(state, state, 1, stray, Reading::Other));
        for &(from, to, ref step) in &self.steps {
            match (step, items[at]) {
                (Step::Phrase(phrase, letters), _)
                    if !letters.is_empty() && items[at..].starts_with(letters) =>
                {
                    let reading = Reading::Phrase { phrase: *phrase, first: at };
                    each(from, to, letters.len(), worth(letters.len()), reading);
                }
                (&Step::Tag(tag), Item::Node(node)) => {
                    if let Some(score) = gain(node, tag) {
                        each(from, to, 1, score, Reading::Tag(tag));
                    }
                }
                (&Step::Any(Some(hole)), Item::Node(_)) => each(from, to, 1, 0, Reading::Hole(hole)),
                (Step::Any(_), _) | (Step::AnyLetter, Item::Letter(_)) => {
                    each(from, to, 1, 0, Reading::Other);
                }
                _ => {}
            }
        }
    }

    /// The best score for reaching each state after each number of items.
    fn forward(&self, items: &[Item], gain: Gain) -> Vec<Score> {
        let mut table = vec![UNREACHED; self.work(items)];
        table[0] = 0;
        for at in 0..=items.len() {
            let rest = &mut table[at * self.states..];
            relax(rest, self.skips.iter().copied());
            if at < items.len() {
                self.each_move(items, at, gain, |from, to, length, score, _| {
                    raise(rest, length * self.states + to, from, score);
                });
            }
        }
        table
    }

    /// The best score for going on from each state after each number of items.
    fn backward(&self, items: &[Item], gain: Gain) -> Vec<Score> {
        let mut table = vec![UNREACHED; self.work(items)];
        table[items.len() * self.states + self.end] = 0;
        for at in (0..=items.len()).rev() {
            let rest = &mut table[at * self.states..];
            if at < items.len() {
                self.each_move(items, at, gain, |from, to, length, score, _| {
                    raise(rest, from, length * self.states + to, score);
                });
            }
            relax(rest, self.skips.iter().rev().map(|&(from, to, price)| (to, from, price)));
        }
        table
    }
}

pub(super) fn worth(letters: usize) -> Score {
    LETTER * letters.min(1 << 12) as Score
}

/// Returns whether the cell got better.
fn raise(table: &mut [Score], cell: usize, from: usize, score: Score) -> bool {
    let reached = table[from].saturating_add(score).min(-UNREACHED);
    let is_better = table[from] > UNREACHED && reached > table[cell];
    if is_better {
        table[cell] = reached;
    }
    is_better
}

/// No skip gains anything, so this ends.
fn relax(row: &mut [Score], skips: impl Iterator<Item = (usize, usize, Score)> + Clone) {
    while skips.clone().fold(false, |changed, (from, to, price)| raise(row, to, from, price) | changed) {}
}
