// What a task's words say about the resources it needs.

/** @import { Intent } from "./types.js" */

const STOP_WORDS = new Set(
  `a also an and any are as at be but by can do does exactly for from get has have if in into is it
  its me my no not of on onto or our out please single so than that the then there these they this
  to up use want was were what when which who will with would you your`.split(/\s+/),
);

/** Words that make a task range over resources it does not name. */
const AGGREGATE_CUES = new Set(
  `all any average best biggest both bottom cheapest compare comparison costliest count each
  enumerate every first highest largest last list longest lowest many max maximum min minimum much
  newest oldest priciest shortest smallest sum top total worst than except besides
  without`.split(/\s+/),
);
const AGGREGATE_PHRASES = [/\bmost\s+\w+/, /\bleast\s+\w+/, /\bone of the\b/];

/**
 * @param {string} text
 * @returns {Intent}
 */
export function readIntent(text) {
  const raw = tokensOf(text);
  const cue =
    raw.find((token) => AGGREGATE_CUES.has(token)) ??
    AGGREGATE_PHRASES.map((phrase) => phrase.exec(text.toLowerCase())?.[0]).find(Boolean);
  const tokens = [...new Set(raw.filter((token) => !STOP_WORDS.has(token)).map(stem))];
  return { tokens, aggregate: cue !== undefined, ...(cue && { aggregateCue: cue }) };
}

/**
 * Runs of ASCII letters and digits in lower case, with `camelCase` taken apart.
 * @param {string} [text]
 * @returns {string[]}
 */
export const tokensOf = (text = "") =>
  text
    .replace(/[a-z](?=[A-Z])/g, "$& ")
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? [];

/** @param {string} token */
export const stem = (token) => (token.length > 3 ? token.replace(/(?<!s)s$/, "") : token);
