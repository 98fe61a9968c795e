// A `decide` for `operate` that asks a model, as `agentic-html operate` does.

/** @import { ModelOptions, State } from "./types.js" */
import { toCompactGraph } from "./compact.js";
import { classifyResponse, messageOf } from "./errors.js";
import { apiOf, requestTo } from "./provider.js";
import { decisionOf } from "./reply.js";
import { selectTools } from "./select.js";
import { parseJson, whole } from "./values.js";

const TIMEOUT_MS = 600_000;
const RETRIES = 2;
const FIRST_BACKOFF_SECONDS = 0.5;
const LONGEST_WAIT_SECONDS = 60;
/** A smaller graph is sent whole, as narrowing can leave out what a later step needs. */
const MAX_WHOLE_GRAPH_LENGTH = 60_000;

/**
 * @param {ModelOptions} options
 * @returns {(state: State) => Promise<unknown>}
 */
export function decideWith(options) {
  const [api, apiKey] = [apiOf(options), options.apiKey?.trim()];
  if (!options.model) throw new TypeError("model is required.");
  // `fetch` would refuse it too, but with the key in its message.
  if (/[^!-~]/.test(apiKey ?? "")) throw new TypeError("apiKey holds a character that no key has.");
  return async (state) => {
    const { url, ...request } = requestTo(api, { ...options, apiKey }, prompt(state));
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const { fetch: post = fetch } = options;
    const response = await withRetries(() =>
      post(url, { ...request, method: "POST", redirect: "manual", signal }),
    );
    const text = await response.text();
    const body = parseJson(text);
    if (response.ok) return decisionOf(api, body);
    const { status } = response;
    const why = body?.error?.message ?? classifyResponse(status, body ?? text).message;
    const seconds = askedWait(response);
    const wait = seconds === undefined ? "" : ` It asks for a wait of ${seconds} seconds.`;
    throw new Error(`The model's endpoint answered with HTTP ${status}: ${why}${wait}`);
  };
}

/**
 * The state without its tools, which say nothing that the graph does not.
 * @param {State} state
 */
function prompt({ url, graph: full, content, history, stepsLeft, task, observedAt }) {
  let graph = toCompactGraph(full);
  if (JSON.stringify(graph).length > MAX_WHOLE_GRAPH_LENGTH) {
    graph = toCompactGraph(full, selectTools(full, task));
  }
  return JSON.stringify({ task, page: { url, observedAt, graph, content }, history, stepsLeft });
}

/** @param {() => Promise<Response>} attempt */
async function withRetries(attempt) {
  for (let made = 0; ; made++) {
    let wait = FIRST_BACKOFF_SECONDS * 2 ** made;
    try {
      const response = await attempt();
      wait = askedWait(response) ?? wait;
      if (made === RETRIES || !invitesRetry(response) || wait > LONGEST_WAIT_SECONDS)
        return response;
      await response.body?.cancel();
    } catch (error) {
      if (made === RETRIES)
        throw new Error(`The request failed: ${messageOf(error)}.`, { cause: error });
    }
    await new Promise((resolve) => setTimeout(resolve, wait * 1000));
  }
}

/**
 * The rule of both providers' SDKs.
 * @param {Response} response
 */
function invitesRetry({ ok, status, headers }) {
  const said = headers.get("x-should-retry");
  const byStatus = [408, 409, 429].includes(status) || status >= 500;
  return !ok && said !== "false" && (said === "true" || byStatus);
}

/**
 * In seconds.
 * @param {Response} response
 */
function askedWait({ status, headers }) {
  const milliseconds = whole(headers.get("retry-after-ms") ?? "") ?? -1;
  return milliseconds >= 0
    ? milliseconds / 1000
    : classifyResponse(status, null, headers).retryAfter;
}
