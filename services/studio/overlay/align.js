// Decides which new words take the place of which old ones, and so which of them are in a link.
//
// These are the steps of the engine's `wording/align.rs`, which writes the file and explains them.
// A browser test compares the two.

/**
 * One character of the collapsed text. Those of one text node have the same `run`.
 * @typedef {{ shown: string, run: Node, depth: number, isBreak: boolean }} Glyph
 */
/** @typedef {{ key: string, isWord: boolean, start: number, end: number }} Token */
/** @typedef {"over" | "before" | "after" | "between"} Place */
/** @typedef {{ place: Place, index: number, text: string }} Change */

const MOST_PAIRS = 2 ** 23;
const WORTH = { pinned: 10_000, sameWord: 12, sameSign: 6, startsMarkup: 5, word: 2, sign: 1 };

/**
 * @param {string[]} text Its characters.
 * @param {(index: number) => boolean} [isEdge] No word goes on past one.
 */
export function tokensOf(text, isEdge) {
  /** @type {Token[]} */
  const tokens = [];
  let wasJoining = false;
  text.forEach((shown, start) => {
    const isWord = /[\p{Alphabetic}\p{N}]/u.test(shown);
    const [joins, last] = [isWord && shown < "\u2e80", tokens.at(-1)];
    if (last && joins && wasJoining && !isEdge?.(start))
      Object.assign(last, { key: last.key + shown, end: start + 1 });
    else if (shown !== " ") tokens.push({ key: shown, isWord, start, end: start + 1 });
    wasJoining = joins;
  });
  return tokens.map((token) => ({ ...token, key: token.key.toLowerCase() }));
}

/**
 * Where a phrase starts among the old tokens and among the new, if it is once in each.
 * @param {Token[]} phrase
 * @param {Token[]} old
 * @param {Token[]} next
 */
export function onceInBoth(phrase, old, next) {
  const [from, to] = [old, next].map((text) => {
    const found = [...text.keys()].filter((at) =>
      phrase.every(({ key }, offset) => text[at + offset]?.key === key),
    );
    return phrase.length > 0 && found.length === 1 ? found[0] : undefined;
  });
  return from === undefined || to === undefined ? null : { from, to };
}

/**
 * What makes `glyphs` read `typed`, in order.
 * @param {Glyph[]} glyphs
 * @param {string[]} typed
 * @param {Element[]} moved The children that have changed places.
 * @returns {Change[]}
 */
export function changesFor(glyphs, typed, moved) {
  const movesWith = glyphs.map(({ run }) => moved.find((child) => child.contains(run)));
  const isEdge = (/** @type {number} */ index) => movesWith[index] !== movesWith[index - 1];
  const shown = glyphs.map((glyph) => glyph.shown);
  const [old, next] = [tokensOf(shown, isEdge), tokensOf(typed)];
  if (old.length * next.length > MOST_PAIRS) return [];
  let [oldEnd, newEnd] = [old[0]?.start ?? 0, 0];
  const changes = pairsOf(glyphs, old, next).flatMap(({ was, now }) => {
    const gap = fillGap(glyphs, oldEnd, was.start, typed.slice(newEnd, now.start));
    [oldEnd, newEnd] = [was.end, now.end];
    const [from, to] = [shown.slice(was.start, was.end), typed.slice(now.start, now.end)];
    return [...gap, ...respell(was.start, from, to)];
  });
  return [...changes, ...fillGap(glyphs, oldEnd, old.at(-1)?.end ?? 0, typed.slice(newEnd))];
}

/**
 * Old tokens, each with the new text that takes its place.
 * @param {Glyph[]} glyphs
 * @param {Token[]} old
 * @param {Token[]} next
 */
function pairsOf(glyphs, old, next) {
  const [worth, width] = [worthOfPairs(glyphs, old, next), next.length + 1];
  const table = new Uint32Array((old.length + 1) * width);
  /** @type {(i: number, j: number) => number} */
  const best = (i, j) => table[i * width + j] ?? 0;
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = next.length - 1; j >= 0; j--) {
      const paired = worth(i, j) + best(i + 1, j + 1);
      table[i * width + j] = Math.max(paired, best(i + 1, j), best(i, j + 1));
    }
  }

  /** @type {{ was: Token, now: Token }[]} */
  const pairs = [];
  let [i, j, unpaired] = [0, 0, 0];
  for (let now = next[j]; now; now = next[j]) {
    const [was, last] = [old[i], pairs.at(-1)];
    if (was && worth(i, j) > 0 && best(i, j) === worth(i, j) + best(i + 1, j + 1)) {
      pairs.push({ was, now: { ...now } });
      [i, j, unpaired] = [i + 1, j + 1, j + 1];
    } else if (was && best(i, j) === best(i + 1, j)) {
      i++;
    } else {
      const skipped = next.slice(unpaired, j++).map(({ key }) => key);
      const goesOn = now.isWord && /^[-'\u2019]?$/.test(skipped.join(""));
      if (goesOn && last?.was.isWord && last.was.key !== last.now.key) {
        [last.now.end, unpaired] = [now.end, j];
      }
    }
  }
  return pairs;
}

/**
 * @param {Glyph[]} glyphs
 * @param {Token[]} old
 * @param {Token[]} next
 * @returns {(i: number, j: number) => number}
 */
function worthOfPairs(glyphs, old, next) {
  const pins = old.map(() => -1);
  const marked = glyphs.filter(({ depth }) => depth > 0);
  for (const run of Map.groupBy(marked, (glyph) => glyph.run).values()) {
    const phrase = tokensOf(run.map(({ shown }) => shown));
    const found = onceInBoth(phrase, old, next);
    if (found) for (const offset of phrase.keys()) pins[found.from + offset] = found.to + offset;
  }
  const firsts = old.map(({ start }) => glyphs[start]);
  return (i, j) => {
    const [was, now, first] = [old[i], next[j], firsts[i]];
    if (pins[i] === j) return WORTH.pinned;
    if (!was || was.isWord !== now?.isWord) return 0;
    if (was.key === now.key) return was.isWord ? WORTH.sameWord : WORTH.sameSign;
    if (first?.depth && first.run !== firsts[i - 1]?.run) return WORTH.startsMarkup;
    return was.isWord ? WORTH.word : WORTH.sign;
  };
}

/**
 * @param {number} start
 * @param {string[]} old
 * @param {string[]} next
 * @returns {Change[]}
 */
function respell(start, old, next) {
  let [head, tail] = [0, 0];
  const shorter = Math.min(old.length, next.length);
  while (head < shorter && old[head] === next[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === next.at(-1 - tail)) tail++;
  const [length, added] = [old.length - head - tail, next.slice(head, next.length - tail)];
  if (length === 0 && added.length > 0) {
    const [text, index] = [added.join(""), start + Math.max(head - 1, 0)];
    return [{ place: head === 0 ? "before" : "after", index, text }];
  }
  return Array.from({ length }, (_, offset) => ({
    place: "over",
    index: start + head + offset,
    text: added.slice(offset, offset + 1 === length ? undefined : offset + 1).join(""),
  }));
}

/**
 * @param {Glyph[]} glyphs
 * @param {number} start
 * @param {number} end
 * @param {string[]} next
 * @returns {Change[]}
 */
function fillGap(glyphs, start, end, next) {
  const old = glyphs.slice(start, end).map((glyph, offset) => ({ ...glyph, at: start + offset }));
  const space = next.indexOf(" ");
  const [kept] = old
    .filter(({ shown }) => shown === " " && space >= 0)
    .sort((a, b) => Number(b.isBreak) - Number(a.isBreak) || a.depth - b.depth);
  const [head, tail] = kept ? [next.slice(0, space), next.slice(space + 1)] : [next, []];
  /** @type {(index: number, text: string[]) => Change[]} */
  const between = (index, text) =>
    text.length > 0 ? [{ place: "between", index, text: text.join("") }] : [];
  /** @type {Change[]} */
  const removed = old
    .filter((glyph) => glyph !== kept)
    .map(({ at }) => ({ place: "over", index: at, text: "" }));
  return [...between(start, head), ...removed, ...between(end, tail)];
}
