// Turning a page's text into typed values.

/** With the limit on nested resources, this keeps a graph within the 128 levels that parsers accept. */
export const MAX_DEPTH = 48;
const COMMA_GROUPS = /^[+-]?[1-9]\d{0,2}(,\d{3})+(?!,?\d)/;
const DOT_GROUPS = /^([+-]?[1-9]\d{0,2}(?:\.\d{3}){2,})(?!\.?\d)(,?)/;

/**
 * Reads text as its type hint says. Text that cannot be read that way stays a string.
 * @param {string} text
 * @param {string} [typehint]
 * @returns {unknown}
 */
export function coerce(text, typehint) {
  switch (typehint) {
    case "number": {
      const plain = text.trim().replaceAll("−", "-");
      return finite(Number.parseFloat(ungroup(plain) ?? plain)) ?? text;
    }
    case "integer":
      return Number.isSafeInteger(whole(text)) ? whole(text) : text;
    case "currency":
      return amount(text) ?? text;
    case "boolean":
      return flag(text) ?? text;
    case "json":
      return parseJson(text) ?? text;
    default:
      return text;
  }
}

/**
 * An amount of money, in either convention and with any symbols around it.
 * @param {string} [text]
 */
export function amount(text = "") {
  const kept = text.replaceAll("−", "-").replace(/\p{Alphabetic}\.|[^\d.,-]/gu, "");
  const hasDecimalComma = kept.lastIndexOf(",") > kept.lastIndexOf(".");
  const plain = hasDecimalComma
    ? kept.replaceAll(".", "").replace(",", ".")
    : kept.replaceAll(",", "");
  return finite(Number.parseFloat(ungroup(kept) ?? plain));
}

/** @param {string} text */
function ungroup(text) {
  if (COMMA_GROUPS.test(text)) return text.replace(COMMA_GROUPS, (all) => all.replaceAll(",", ""));
  if (!DOT_GROUPS.test(text)) return undefined;
  return text.replace(
    DOT_GROUPS,
    (_, digits, comma) => digits.replaceAll(".", "") + (comma && "."),
  );
}

/** @param {string} [text] */
export function whole(text) {
  return text?.trim() ? finite(Number(text)) : undefined;
}

/** @param {number} number */
function finite(number) {
  return Number.isFinite(number) ? number : undefined;
}

/** @param {unknown} word */
export function flag(word) {
  return word === "true" || word === "false" ? word === "true" : undefined;
}

/**
 * Undefined for what is broken, too deep, or has a number that would print as null.
 * @param {string} [text]
 */
export function parseJson(text = "") {
  /** @type {(value: unknown, levels: number) => boolean} */
  const fits = (value, levels) =>
    typeof value === "object" && value !== null
      ? levels > 0 && Object.values(value).every((inner) => fits(inner, levels - 1))
      : value !== Infinity && value !== -Infinity;
  try {
    const value = JSON.parse(text);
    return fits(value, MAX_DEPTH) ? value : undefined;
  } catch {
    return undefined;
  }
}

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
export function isObject(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** @param {unknown} value */
export function plainText(value) {
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** @param {string} [typehint] */
export function isNumeric(typehint) {
  return typehint === "integer" || typehint === "number" || typehint === "currency";
}

/**
 * Joins members that belong in the JSON with some that do not.
 * @template {object} Shown
 * @template {object} Hidden
 * @param {Shown} shown
 * @param {Hidden} hidden
 */
export function withHidden(shown, hidden) {
  for (const [key, value] of Object.entries(hidden)) Object.defineProperty(shown, key, { value });
  return /** @type {Shown & Hidden} */ (shown);
}
