// What became of an element that a later version no longer has, as far as the source's diff shows.

/** @import { Diff } from "./types.js" */

/**
 * @param {Diff["hunks"]} hunks The page's.
 * @param {string} html The element's source before.
 * @returns {{ before: string, after: string, isCutOut: boolean } | null} The words in its place.
 */
export function placeChange(hunks, html) {
  const blocks = hunks.flatMap(({ content }) =>
    (content.match(/(?:^[-+\\].*\n)+/gm) ?? []).map((block) => ({
      removed: linesWith("-", block),
      added: linesWith("+", block),
    })),
  );
  const [source, start] = [squeezed(html), squeezed(html).slice(0, 40)];
  /** @param {(typeof blocks)[number]} block */
  const touchesIt = ({ removed }) =>
    squeezed(removed) !== "" &&
    (squeezed(removed).includes(start) || source.includes(squeezed(removed)));
  const own = blocks.length === 1 ? blocks : blocks.filter(touchesIt);
  if (own.length === 0) return null;
  const [old, next] = [
    own.map((it) => it.removed).join("\n"),
    own.map((it) => it.added).join("\n"),
  ];
  const isCutOut = isOneCut(squeezed(old), squeezed(next), source.length);
  return { before: wordsIn(old), after: wordsIn(next), isCutOut };
}

/**
 * @param {string} sign
 * @param {string} block
 */
function linesWith(sign, block) {
  const lines = block.split("\n").filter((line) => line.startsWith(sign));
  return lines.map((line) => line.slice(1)).join("\n");
}

/**
 * Whether `next` is `old` without one stretch, which is long enough to be the element.
 * @param {string} old
 * @param {string} next
 * @param {number} length
 */
function isOneCut(old, next, length) {
  let same = 0;
  while (same < next.length && old[same] === next[same]) same++;
  // The diff shows only the ends of a long stretch.
  const isWhole = next === "" || old.includes("…") || old.length - next.length >= length;
  return isWhole && old.endsWith(next.slice(same));
}

/** @param {string} text */
function squeezed(text) {
  return text.replace(/\s/g, "");
}

/** @param {string} source It may begin or end inside a tag. */
function wordsIn(source) {
  return source
    .replace(/^[^<]*>|<[^>]*(>|$)/g, " ")
    .replace(/&(amp|nbsp);/g, (_, name) => (name === "amp" ? "&" : " "))
    .replace(/\s+/g, " ")
    .trim();
}
