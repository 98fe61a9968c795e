// The HTTP request for an action, and the transport for callers who bring none.

/** @import { Action, ActionRequest, Prepared, Reply } from "./types.js" */
import { sendable, valuesOf } from "./arguments.js";
import { send } from "./controls.js";
import { httpUrl, reach } from "./origin.js";
import { isSafe } from "./prepare.js";
import { clip } from "./text.js";
import { isIdempotent } from "./tools.js";
import { parseJson, plainText } from "./values.js";

/** A reply to an action goes into a model's context, on every later turn too. */
const MAX_RESULT_LENGTH = 16 << 10;

/**
 * @param {Action} action
 * @param {Prepared} prepared
 * @param {Record<string, unknown>} inputs
 * @param {string} [pageUrl] without one, a relative endpoint stays relative
 * @returns {ActionRequest}
 */
export function requestFor(action, prepared, inputs, pageUrl) {
  const url = httpUrl(prepared.url, pageUrl)?.href ?? prepared.url;
  const headers = Object.fromEntries(asText(Object.entries(prepared.headers)));
  const fields = String(new URLSearchParams(asText(sendable(valuesOf(action, inputs)))));
  const request = {
    method: action.method,
    url,
    headers,
    crossOrigin: reach(prepared.url, pageUrl) !== "same-origin",
    idempotent: isIdempotent(action),
  };
  if (isSafe(action)) {
    const [bare = ""] = url.split("#");
    return fields ? { ...request, url: bare + (bare.includes("?") ? "&" : "?") + fields } : request;
  }
  const [, media] = Object.entries(headers).find(([name]) => /^content-type$/i.test(name)) ?? [];
  if (media === undefined) headers["Content-Type"] = "application/json";
  const isForm = /^application\/x-www-form-urlencoded/i.test(media ?? "");
  const { body } = prepared;
  return { ...request, body, encodedBody: isForm ? fields : JSON.stringify(body) };
}

/**
 * @param {[string, unknown][]} pairs
 * @returns {[string, string][]}
 */
const asText = (pairs) => pairs.map(([name, value]) => [name, plainText(value)]);

/**
 * @param {ActionRequest} request
 * @returns {Promise<Reply>}
 */
export async function sendByFetch({ method, url, headers, encodedBody, crossOrigin }) {
  const body = encodedBody ?? null;
  const reply = await send({ method, url, headers: Object.entries(headers), body, crossOrigin });
  const text = clip(reply.text, MAX_RESULT_LENGTH);
  return {
    status: reply.status,
    body: parseJson(text) ?? (text || null),
    headers: Object.fromEntries(reply.headers),
  };
}
