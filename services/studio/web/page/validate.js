// The page's scripts can send anything. What passes here is rebuilt from known fields, in bounds.

/** @import { FromPage, Hello } from "./messages.js" */

/**
 * Returns the value as a `T`, or throws.
 * @template T
 * @typedef {(value: unknown) => T} Parser
 */

/** @returns {never} */
function refuse() {
  throw new TypeError("Not a message from the overlay");
}

/** @type {Parser<number>} */
const pixels = (value) => (typeof value === "number" && Math.abs(value) < 1e9 ? value : refuse());

/** @type {Parser<number>} */
const index = (value) => (Number.isInteger(value) && pixels(value) >= 0 ? pixels(value) : refuse());

/** @type {Parser<boolean>} */
const flag = (value) => (typeof value === "boolean" ? value : refuse());

/** @type {(max: number, pattern?: RegExp) => Parser<string>} */
const text = (max, pattern) => (value) =>
  typeof value === "string" && value.length <= max && (pattern?.test(value) ?? true)
    ? value
    : refuse();

/** @type {<T>(parse: Parser<T>) => Parser<T | null>} */
const nullable = (parse) => (value) => (value === null ? null : parse(value));

/** @type {<T>(max: number, parse: Parser<T>) => Parser<T[]>} */
const list = (max, parse) => (value) =>
  Array.isArray(value) && value.length <= max ? Array.from(value, parse) : refuse();

/**
 * @template T
 * @param {{ [Field in keyof T]: Parser<T[Field]> }} fields
 * @returns {Parser<T>}
 */
function record(fields) {
  const parsers = /** @type {[string, Parser<unknown>][]} */ (Object.entries(fields));
  return (value) => {
    const entries = parsers.map(([name, parse]) => [name, parse(Object(value)[name])]);
    return /** @type {T} */ (Object.fromEntries(entries));
  };
}

const rect = record({ x: pixels, y: pixels, width: pixels, height: pixels });
const name = text(200);

/** @type {{ [M in FromPage as M["type"]]: Parser<Omit<M, "type">> }} */
const BODIES = {
  loaded: record({}),
  restored: record({}),
  escape: record({}),
  link: record({ url: text(8192, /^https?:\/\//) }),
  place: record({
    search: text(8192, /^(\?|$)/),
    hash: text(8192, /^(#|$)/),
    scrolls: list(32, record({ path: list(2048, index), x: pixels, y: pixels })),
  }),
  layout: record({
    hover: nullable(record({ tag: name, box: rect })),
    boxes: list(10_000, record({ key: name, box: rect })),
  }),
  pick: record({
    target: record({ node: nullable(index), tag: name, text: name, scriptMade: flag, rect }),
    box: rect,
  }),
};

/**
 * @param {unknown} data
 * @returns {FromPage | null}
 */
export function parseMessage(data) {
  const type = /** @type {FromPage["type"]} */ (Object(data).type);
  if (typeof type !== "string" || !Object.hasOwn(BODIES, type)) return null;
  try {
    return /** @type {FromPage} */ ({ type, ...BODIES[type](data) });
  } catch {
    return null;
  }
}

/**
 * @param {unknown} data
 * @returns {Hello | null}
 */
export function parseHello(data) {
  const { type, version } = Object(data);
  const valid = type === "agentic-html:hello" && typeof version === "string";
  return valid && version.length <= 200 ? { type, version } : null;
}
