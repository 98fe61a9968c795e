// Failures sorted by what an agent can do about them.

/** @import { ActionError, ErrorKind, Reply } from "./types.js" */
import { head } from "./text.js";
import { whole } from "./values.js";

const MESSAGE_LENGTH = 300;
/** @type {Record<number, ErrorKind>} */
const KINDS = {
  400: "validation",
  401: "auth",
  403: "forbidden",
  404: "not-found",
  408: "server",
  409: "conflict",
  410: "not-found",
  412: "conflict",
  422: "validation",
  429: "rate-limit",
};
const RETRYABLE = ["conflict", "rate-limit", "server", "network"];

/**
 * A failure without a response.
 * @param {ErrorKind} kind
 * @param {string} message
 * @returns {ActionError}
 */
export const actionError = (kind, message) => ({
  kind,
  retryable: RETRYABLE.includes(kind),
  message,
});

/** @param {unknown} thrown */
export const messageOf = (thrown) => (thrown instanceof Error ? thrown.message : String(thrown));

/**
 * Sorts a failed response.
 * @param {number} status
 * @param {any} [body] parsed JSON, or text
 * @param {Reply["headers"]} [headers]
 * @returns {ActionError}
 */
export function classifyResponse(status, body, headers = {}) {
  const kind = KINDS[status] ?? (status < 400 ? "unknown" : status < 500 ? "client" : "server");
  const members = ["message", "error", "error_description", "detail", "title"];
  const said = [body, ...members.map((key) => body?.[key])].find(
    (text) => typeof text === "string" && text.trim(),
  );
  const pairs = Symbol.iterator in headers ? [...headers] : Object.entries(headers);
  const [, at = ""] = pairs.find(([name]) => name.toLowerCase() === "retry-after") ?? [];
  const wait = whole(at) ?? Math.round((Date.parse(at) - Date.now()) / 1000);
  const saysWhen = [429, 500, 502, 503, 504, 529].includes(status) && !Number.isNaN(wait);
  return {
    status,
    message: head(said?.trim() ?? `HTTP ${status}`, MESSAGE_LENGTH),
    kind,
    retryable: RETRYABLE.includes(kind),
    ...(kind === "conflict" && { requiresFreshState: true }),
    ...(saysWhen && { retryAfter: Math.max(0, wait) }),
  };
}
