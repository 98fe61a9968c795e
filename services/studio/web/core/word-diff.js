/**
 * Characters `start` to `end` of the earlier text become `text`.
 * @typedef {{ start: number, end: number, text: string }} TextEdit
 */

/** Past this many pairs of words, the whole text counts as one change. */
const MAX_PAIRS = 1_000_000;

/**
 * The whole words to change in `before` so that it reads `after`, in order.
 * @param {string} before
 * @param {string} after
 * @returns {TextEdit[]}
 */
export function wordDiff(before, after) {
  const [old = [], next = []] = [before, after].map(
    (text) => text.match(/[\p{L}\p{N}]+|./gsu) ?? [],
  );
  if (old.length * next.length > MAX_PAIRS) return [{ start: 0, end: before.length, text: after }];

  // The length of the longest common subsequence of what follows each pair of places.
  const table = new Uint16Array((old.length + 1) * (next.length + 1));
  const cell = (/** @type {number} */ i, /** @type {number} */ j) => i * (next.length + 1) + j;
  const common = (/** @type {number} */ i, /** @type {number} */ j) => table[cell(i, j)] ?? 0;
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = next.length - 1; j >= 0; j--) {
      table[cell(i, j)] =
        old[i] === next[j]
          ? common(i + 1, j + 1) + 1
          : Math.max(common(i + 1, j), common(i, j + 1));
    }
  }

  /** @type {TextEdit[]} */
  const edits = [];
  for (let [i, j, at] = [0, 0, 0]; i < old.length || j < next.length; ) {
    if (old[i] === next[j]) {
      at += old[i++]?.length ?? 0;
      j++;
      continue;
    }
    const last = edits.at(-1);
    const edit = last?.end === at ? last : { start: at, end: at, text: "" };
    if (edit !== last) edits.push(edit);
    if (j === next.length || (i < old.length && common(i + 1, j) >= common(i, j + 1))) {
      at += old[i++]?.length ?? 0;
      edit.end = at;
    } else {
      edit.text += next[j++];
    }
  }
  return edits;
}
