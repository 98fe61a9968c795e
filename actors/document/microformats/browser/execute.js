// One action: looked up, gated, confirmed and carried out. WebMCP flattens what a tool throws, so
// every failure is returned.

/** @import { Action, Confirm, Prepared } from "./types.js" */
import { checkArguments, sendable, valuesOf } from "./arguments.js";
import { drive, send } from "./controls.js";
import { extract } from "./extract.js";
import { isSafe, prepareAction } from "./prepare.js";
import { bindingOf, byUniqueName, toolName } from "./tools.js";
import { parseJson, plainText, whole } from "./values.js";

/** @type {Record<string, number[]>} */
const STATUSES = {
  validation: [400, 422],
  auth: [401],
  forbidden: [403],
  "not-found": [404, 410],
  conflict: [409, 412],
  "rate-limit": [429],
  server: [408],
};
const RETRYABLE = ["conflict", "rate-limit", "server", "network"];

/**
 * Carries out a tool of the live page. Without `confirm`, whatever needs confirmation is refused.
 * @param {string} name as `registerTools` registers it
 * @param {unknown} [args]
 * @param {{confirm?: Confirm, root?: Element}} [options]
 */
export async function executeTool(name, args = {}, { confirm, root } = {}) {
  const plan = () => {
    const action = byUniqueName(extract(root)).get(name);
    return action && { action, prepared: prepareAction(action, args) };
  };
  try {
    const planned = plan();
    if (!planned) return failure("client", `This page has no action "${name}".`);
    const { action, prepared } = planned;
    if (prepared.blocked) return { ok: false, refused: prepared.warnings[0] };
    if (prepared.confirmationRequired) {
      const shown = JSON.stringify(prepared);
      if (!(await agrees(confirm, toolName(action), prepared))) {
        return { ok: false, refused: `No person confirmed it. ${prepared.warnings.join(" ")}` };
      }
      const now = plan();
      if (now?.action.element !== action.element || JSON.stringify(now.prepared) !== shown) {
        return { ok: false, refused: "The page changed while the person was deciding." };
      }
    }
    const inputs = checkArguments(action, args);
    const { type } = bindingOf(action);
    if (type === "http") return await request(action, prepared, inputs);
    drive(/** @type {HTMLElement} */ (action.element), inputs, action.crossOrigin === true);
    return { ok: true, result: { bound: type } };
  } catch (error) {
    return failure("validation", /** @type {Error} */ (error).message);
  }
}

/**
 * @param {Confirm | undefined} confirm
 * @param {string} tool
 * @param {Prepared} prepared
 */
async function agrees(confirm, tool, prepared) {
  try {
    return (await confirm?.({ tool, prepared })) === true;
  } catch {
    return false;
  }
}

/**
 * @param {string} kind
 * @param {string} message
 */
function failure(kind, message) {
  return { ok: false, error: { kind, retryable: RETRYABLE.includes(kind), message } };
}

/**
 * @param {Action} action
 * @param {Prepared} prepared
 * @param {Record<string, unknown>} inputs
 */
async function request(action, prepared, inputs) {
  if (!action.endpoint) return failure("client", "The action has no endpoint to send to.");
  const url = new URL(action.endpoint, location.href);
  const headers = new Headers(asText(Object.entries(prepared.headers)));
  const fields = asText(sendable(valuesOf(action, inputs)));
  let body = null;
  if (isSafe(action)) {
    for (const [name, value] of fields) url.searchParams.append(name, value);
  } else if (/^application\/x-www-form-urlencoded/i.test(headers.get("content-type") ?? "")) {
    body = String(new URLSearchParams(fields));
  } else {
    if (!headers.has("content-type")) headers.set("content-type", "application/json");
    body = JSON.stringify(prepared.body);
  }
  const crossOrigin = url.origin !== location.origin;
  return send({
    method: action.method,
    url: url.href,
    headers: [...headers],
    body,
    crossOrigin,
  }).then(outcome, (error) => failure("network", error.message));
}

/**
 * @param {[string, unknown][]} pairs
 * @returns {[string, string][]}
 */
const asText = (pairs) => pairs.map(([name, value]) => [name, plainText(value)]);

/** @param {Awaited<ReturnType<typeof send>>} reply */
function outcome({ status, text, ...reply }) {
  const body = parseJson(text) ?? (text || null);
  const headers = Object.fromEntries(reply.headers);
  if (status < 400) return { ok: true, result: { status, body, headers } };

  const listed = Object.keys(STATUSES).find((kind) => STATUSES[kind]?.includes(status));
  const kind = listed ?? (status >= 500 ? "server" : "client");
  const said = [
    body,
    body?.message,
    body?.error,
    body?.error_description,
    body?.detail,
    body?.title,
  ];
  const message =
    said.find((it) => typeof it === "string" && it.trim())?.trim() ?? `HTTP ${status}`;
  const at = [429, 500, 502, 503, 504].includes(status) ? headers["retry-after"] : undefined;
  const wait = whole(at) ?? Math.round((Date.parse(at ?? "") - Date.now()) / 1000);
  const error = {
    status,
    message: message.slice(0, 300),
    kind,
    retryable: RETRYABLE.includes(kind),
    requiresFreshState: kind === "conflict" || undefined,
    retryAfter: Number.isNaN(wait) ? undefined : Math.max(0, wait),
  };
  return { ok: false, error };
}
