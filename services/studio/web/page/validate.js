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

/** @type {<T>(parse: Parser<T>) => Parser<T | undefined>} */
const optional = (parse) => (value) => (value === undefined ? undefined : parse(value));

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

/** @type {<T extends string>(...choices: T[]) => Parser<T>} */
const oneOf =
  (...choices) =>
  (value) =>
    choices.find((choice) => choice === value) ?? refuse();

const point = record({ x: pixels, y: pixels });
const rect = record({ x: pixels, y: pixels, width: pixels, height: pixels });
const name = text(200);
const prose = text(2000);
const address = text(8192, /^\//);
const lines = list(100, rect);
const stroke = list(1000, point);
const spot = { node: nullable(index), rect };

const target = record({
  ...spot,
  tag: name,
  text: name,
  scriptMade: flag,
  rendered: nullable(
    record({ selector: prose, text: prose, html: prose, rect, point: nullable(point) }),
  ),
  quote: nullable(record({ exact: prose, prefix: name, suffix: name })),
  wording: nullable(prose),
  above: list(3, name),
  below: nullable(name),
});

const print = record({
  version: name,
  selector: prose,
  tag: name,
  words: name,
  before: name,
  after: name,
  depth: index,
  isAlone: flag,
  twins: index,
  rivals: list(100, index),
  kin: index,
});

const hello = record({ type: oneOf("agentic-html:hello"), version: name, path: prose, address });

/** @type {{ [M in FromPage as M["type"]]: Parser<Omit<M, "type">> }} */
const BODIES = {
  loaded: record({}),
  restored: record({}),
  key: record({ key: text(6) }),
  link: record({ url: text(8192, /^https?:\/\//) }),
  fetched: record({ urlPath: address }),
  unloaded: record({ urls: list(50, text(2000, /^https?:\/\//)) }),
  used: record({}),
  controls: record({
    controls: list(200, record({ key: name, values: list(200, text(100_000)) })),
  }),
  updated: record({ isDone: flag }),
  grabbed: record({}),
  place: record({
    address,
    isStep: flag,
    scrolls: list(32, record({ path: list(2048, index), x: pixels, y: pixels })),
  }),
  layout: record({
    hover: nullable(record({ tag: name, box: rect })),
    boxes: nullable(list(10_000, record({ key: name, box: rect, lines }))),
  }),
  gesture: record({ gesture: nullable(record({ lines, stroke, box: nullable(rect) })) }),
  pick: record({
    intent: oneOf("pick", "add", "edit", "adjust"),
    target,
    area: nullable(record({ region: rect, ink: list(1, stroke), hits: list(20, record(spot)) })),
    placed: record({ box: rect, lines }),
    path: optional(prose),
  }),
  captured: record({ id: index, capture: text(1e8), storage: text(1e8) }),
  print: record({ node: index, print }),
  server: record({ isUp: flag }),
  still: record({}),
  missing: record({}),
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
  try {
    return hello(data);
  } catch {
    return null;
  }
}
