// One action: looked up, gated, confirmed and carried out. WebMCP flattens what a tool throws, so
// every failure is returned.

/** @import { AgentDOM } from "./agent-dom.js" */
/** @import { Action, ActionRequest, ErrorKind, ExecuteOptions, Outcome } from "./types.js" */
import { checkArguments } from "./arguments.js";
import { drive } from "./controls.js";
import { actionError, classifyResponse, messageOf } from "./errors.js";
import { toolName } from "./naming.js";
import { pageUrlOf, prepareAction } from "./prepare.js";
import { requestFor, sendByFetch } from "./request.js";
import { quoted } from "./text.js";
import { bindingOf } from "./tools.js";

/**
 * Carries out a model's tool call through every gate. Without `onConfirm`, whatever needs
 * confirmation is refused. Pacing and retries are the caller's.
 * @param {AgentDOM} dom
 * @param {string} name an action's own, or the one in an SDK's tool list
 * @param {unknown} [args]
 * @param {ExecuteOptions & {target?: string}} [options]
 * @returns {Promise<Outcome>}
 */
export const executeTool = (dom, name, args = {}, options = {}) =>
  execute(name, () => dom.getAction(name, options.target), args, options);

/**
 * @param {string} name
 * @param {() => Action | undefined} find looks at the page as it is now
 * @param {unknown} args
 * @param {ExecuteOptions} options
 */
export async function execute(name, find, args, options) {
  const cleared = await clear(name, find, args, options);
  return typeof cleared === "function" ? cleared() : cleared;
}

/**
 * The call, if it passes the gates. Otherwise, how it was stopped.
 * @param {string} name
 * @param {() => Action | undefined} find
 * @param {unknown} args
 * @param {ExecuteOptions} options
 * @returns {Promise<Outcome | (() => Promise<Outcome>)>}
 */
export async function clear(name, find, args, { origin, mode, sendRequest, onConfirm }) {
  const plan = () => {
    const action = find();
    if (!action) return undefined;
    const pageUrl = pageUrlOf(action, origin);
    const inputs = checkArguments(action, args ?? {});
    return { action, pageUrl, inputs, prepared: prepareAction(action, inputs, pageUrl) };
  };
  try {
    const planned = plan();
    if (!planned) return failure("client", `This page has no action ${quoted(name)}.`);
    const { action, pageUrl, inputs, prepared } = planned;
    if (prepared.blocked) return { ok: false, refused: prepared.warnings[0] ?? "" };
    const { type } = bindingOf(action);
    const isDriven = mode === "browser" && type !== "http";
    if (!isDriven && !action.endpoint) {
      return failure("client", "The action has no endpoint to send to.");
    }
    if (prepared.confirmationRequired) {
      const shown = JSON.stringify(prepared);
      if (!(await agrees(onConfirm, { tool: toolName(action), prepared: JSON.parse(shown) }))) {
        return { ok: false, refused: `No person confirmed it. ${prepared.warnings.join(" ")}` };
      }
      const now = plan();
      if (now?.action.element !== action.element || JSON.stringify(now.prepared) !== shown) {
        return { ok: false, refused: "The page changed while the person was deciding." };
      }
    }
    if (isDriven) return async () => useControl(action, inputs);
    return () => request(requestFor(action, prepared, inputs, pageUrl), sendRequest);
  } catch (error) {
    return failure("validation", messageOf(error));
  }
}

/**
 * @param {ExecuteOptions["onConfirm"]} onConfirm
 * @param {Parameters<NonNullable<ExecuteOptions["onConfirm"]>>[0]} question
 */
async function agrees(onConfirm, question) {
  try {
    return (await onConfirm?.(question)) === true;
  } catch {
    return false;
  }
}

/** @type {(kind: ErrorKind, message: string) => Outcome} */
const failure = (kind, message) => ({ ok: false, error: actionError(kind, message) });

/**
 * @param {Action} action
 * @param {Record<string, unknown>} inputs
 * @returns {Outcome}
 */
function useControl(action, inputs) {
  try {
    drive(/** @type {HTMLElement} */ (action.element), inputs, action.crossOrigin === true);
    return { ok: true, result: { bound: action.tag === "form" ? "dom-form" : "dom-element" } };
  } catch (error) {
    return failure("validation", messageOf(error));
  }
}

/**
 * @param {ActionRequest} wanted
 * @param {ExecuteOptions["sendRequest"]} sendRequest
 * @returns {Promise<Outcome>}
 */
async function request(wanted, sendRequest = sendByFetch) {
  try {
    const reply = await sendRequest(wanted);
    if (!Number.isInteger(reply?.status)) {
      return failure("client", "The request was sent, but sendRequest gave no {status, body}.");
    }
    if (reply.status < 400) return { ok: true, result: reply };
    return { ok: false, error: classifyResponse(reply.status, reply.body, reply.headers) };
  } catch (error) {
    return failure("network", messageOf(error));
  }
}
