// A caller's arguments, checked and laid over the page's own values.

/** @import { Action, Param } from "./types.js" */
import { enabledParams, paramAliases } from "./naming.js";
import { quoted } from "./text.js";
import { amount, coerce, flag, isNumeric, isObject, MAX_DEPTH, whole } from "./values.js";

/**
 * The arguments under their parameters' dotted names, typed. They may be given that way, nested, or
 * under the aliases that SDK tools show. Throws if they break the page's rules.
 * @param {Action} action
 * @param {unknown} args
 */
export function checkArguments(action, args) {
  if (!isObject(args)) throw new TypeError("The arguments must be an object.");
  const params = new Map(enabledParams(action).map((param) => [param.name, param]));
  const owners = new Map([...paramAliases(action)].map(([own, alias]) => [alias, own]));
  /** @type {Record<string, unknown>} */
  const checked = Object.create(null);
  const pending = Object.entries(args);
  for (const [name, value] of pending) {
    const param = params.get(owners.get(name) ?? name);
    if (param) {
      if (value != null) checked[param.name] = typed(param, value);
    } else if (isObject(value) && Object.keys(value).length > 0 && isShallow(name)) {
      for (const [key, inner] of Object.entries(value)) pending.push([`${name}.${key}`, inner]);
    } else {
      throw new TypeError(`${quoted(name)} is not among the parameters: [${[...params.keys()]}].`);
    }
  }
  const values = valuesOf(action, checked);
  const missing = enabledParams(action).find((it) => it.required && (values[it.name] ?? "") === "");
  if (missing) throw new TypeError(`"${missing.name}" is required.`);
  return checked;
}

/**
 * @param {Param} param
 * @param {unknown} value
 */
function typed({ name, typehint, min, max }, value) {
  /** @type {(holds: boolean, rule: string) => void} */
  const must = (holds, rule) => {
    if (!holds) throw new TypeError(`"${name}" must be ${rule}.`);
  };
  /** @type {(size: number, unit: string) => void} */
  const within = (size, unit) => {
    must(size >= (min ?? size), `at least ${min}${unit}`);
    must(size <= (max ?? size), `at most ${max}${unit}`);
  };
  if (isNumeric(typehint)) {
    const read = typehint === "currency" ? amount : whole;
    const number = typeof value === "string" ? read(value) : value;
    must(Number.isFinite(number), "a number");
    must(typehint !== "integer" || Number.isSafeInteger(number), "a whole number");
    within(Number(number), "");
    return number;
  }
  if (typehint === "boolean") {
    const answer = flag(value) ?? value;
    must(typeof answer === "boolean", "true or false");
    return answer;
  }
  if (typehint === "json") return typeof value === "string" ? coerce(value, typehint) : value;
  must(typeof value !== "object", "a string");
  within(String(value).length, " characters long");
  return String(value);
}

/**
 * What would be sent for each parameter, under its dotted name.
 * @param {Action} action
 * @param {Record<string, unknown>} checked
 */
export function valuesOf(action, checked) {
  /** @type {Record<string, unknown>} */
  const values = Object.create(null);
  for (const { name, typehint, chosen } of enabledParams(action)) {
    if (Object.hasOwn(checked, name)) values[name] = checked[name];
    else if (chosen !== undefined) values[name] = coerce(chosen, typehint);
  }
  return values;
}

/** @param {string} name */
const isShallow = (name) => name.split(".").length <= MAX_DEPTH;

/**
 * Without the names by which a server could be made to change its own prototypes.
 * @param {Record<string, unknown>} values
 */
export const sendable = (values) =>
  Object.entries(values).filter(
    ([name]) => isShallow(name) && !/(^|\.)(__proto__|prototype|constructor)(\.|$)/.test(name),
  );

/**
 * Makes objects of dotted names.
 * @param {Record<string, unknown>} values
 */
export function nest(values) {
  /** @type {Record<string, unknown>} */
  const body = {};
  for (const [name, value] of sendable(values)) {
    const segments = name.split(".");
    const last = segments.pop() ?? name;
    let holder = body;
    for (const segment of segments) {
      const held = holder[segment];
      const inner = isObject(held) ? { ...held } : {};
      holder[segment] = inner;
      holder = inner;
    }
    holder[last] = value;
  }
  return body;
}
