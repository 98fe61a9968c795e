// The gates that an action passes before anything is sent.

/** @import { Action, Prepared } from "./types.js" */
import { checkArguments, nest, valuesOf } from "./arguments.js";
import { httpUrl, objection, reach } from "./origin.js";
import { quoted } from "./text.js";
import { member } from "./tree.js";

/** @param {Action} action */
export const isSafe = ({ method }) => ["GET", "HEAD", "OPTIONS"].includes(method);

/**
 * Everything about the action itself that calls for a person's agreement.
 * @param {Action} action
 */
export function reasonsToConfirm(action) {
  const { risk, reversible, role, humanPreferred, cost = 0, costCurrency } = action.hints ?? {};
  const mutates = !isSafe(action);
  const reasons = [
    risk === "high" && "The risk is high.",
    mutates && risk === "medium" && "It changes something, and the risk is medium.",
    mutates && !risk && "It changes something, and states no risk.",
    action.hasUnreadableCost && "It has a cost that cannot be read.",
    reversible === false && "It cannot be undone.",
    role === "danger" && "The page marks it as dangerous.",
    humanPreferred && "The page asks that a person decide.",
    cost > 0 && `It costs ${[cost, costCurrency].join(" ").trim()}.`,
  ];
  return reasons.filter((reason) => typeof reason === "string");
}

/**
 * The URL of the page that offers an action: `origin`, unless a browser's address says more.
 * @param {Action} action
 * @param {string} [origin]
 * @returns {string | undefined}
 */
export function pageUrlOf({ element }, origin) {
  const shown = httpUrl(member(element, "ownerDocument")?.defaultView?.location?.href);
  return shown && (origin ?? shown.origin) === shown.origin ? shown.href : origin;
}

/**
 * Works out an action's request without sending it. Throws if `args` break the page's rules.
 * @param {Action} action
 * @param {unknown} [args]
 * @param {string} [pageUrl]
 * @returns {Prepared}
 */
export function prepareAction(action, args, pageUrl = pageUrlOf(action)) {
  const url = action.endpoint ?? "";
  const reached = reach(url, pageUrl);
  const [isHome, refusal] = [reached === "same-origin", objection(reached, action.crossOrigin)];
  const blocked = refusal !== undefined;
  const warnings = reasonsToConfirm(action);
  if (blocked) warnings.unshift(`The endpoint ${quoted(url)} ${refusal}.`);
  const confirmationRequired = warnings.length > 0;
  if (action.hints?.risk === "medium" && isSafe(action)) warnings.push("The risk is medium.");

  const own = Object.entries(action.headers ?? {});
  const sent = own.filter(
    ([name]) => isHome || !/^\s*((proxy-)?authorization|cookie)\s*$/i.test(name),
  );
  if (action.targetVersion && !isSafe(action) && !sent.some(([name]) => /^if-match$/i.test(name))) {
    sent.push(["If-Match", action.targetVersion]);
  }
  const headers = Object.fromEntries(sent);
  const body = nest(valuesOf(action, args == null ? {} : checkArguments(action, args)));
  return { method: action.method, url, headers, body, confirmationRequired, blocked, warnings };
}
