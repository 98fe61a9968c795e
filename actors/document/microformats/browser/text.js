// Cutting text, never inside a surrogate pair.

/** @param {string} text */
export const squeeze = (text) => text.trim().replace(/\s+/g, " ");

/**
 * @param {string} text
 * @param {number} length
 */
export const head = (text, length) => text.slice(0, length).replace(/[\ud800-\udbff]$/, "");

/**
 * @param {string} text
 * @param {number} length
 */
export const tail = (text, length) => text.slice(-length).replace(/^[\udc00-\udfff]/, "");

/**
 * @param {string} text
 * @param {number} length
 */
export const clip = (text, length) =>
  text.length > length ? `${head(text, length).trimEnd()}…` : text;

/**
 * Page text inside one of our sentences: short, and with its control characters escaped.
 * @param {string} text
 */
export const quoted = (text) => JSON.stringify(clip(text, 80));
