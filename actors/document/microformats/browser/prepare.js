// The gates that an action passes before anything is sent.

/** @import { Action, Prepared } from "./types.js" */
import { checkArguments, nest, valuesOf } from "./arguments.js";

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
 * Works out an action's request without sending it. Throws if `args` break the page's rules.
 * @param {Action} action
 * @param {unknown} [args]
 * @param {string} [pageUrl]
 * @returns {Prepared}
 */
export function prepareAction(action, args, pageUrl = location.href) {
  const url = action.endpoint ?? "";
  const resolved = URL.canParse(url, pageUrl) ? new URL(url, pageUrl) : undefined;
  const isHome = resolved?.origin === new URL(pageUrl).origin;
  const blocked = !/^https?:$/.test(resolved?.protocol ?? "") || !(isHome || action.crossOrigin);
  const warnings = reasonsToConfirm(action);
  if (blocked) warnings.unshift(`The endpoint "${url}" is not an HTTP URL on the page's origin.`);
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
  const body = nest(valuesOf(action, args === undefined ? {} : checkArguments(action, args)));
  return { method: action.method, url, headers, body, confirmationRequired, blocked, warnings };
}
