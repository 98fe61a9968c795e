// Stand-ins for the model APIs, which refuse what the real ones refuse.

import { serve } from "../../fixtures/shop/shop.js";

export const KEY = "key-1";

const usable = (name, schema) =>
  /^[\w-]{1,64}$/.test(name ?? "") &&
  schema?.type === "object" &&
  Object.keys(schema.properties).every((key) => /^[\w.-]{1,64}$/.test(key));
const only = (body, known) => Object.keys(body).every((key) => known.split(" ").includes(key));
/** What strict mode asks of a schema. */
const isClosed = ({ properties, required = [], additionalProperties }) =>
  additionalProperties === false && Object.keys(properties).every((key) => required.includes(key));

/**
 * For each API: the flag that picks it, its path, its rules by their error messages, and its reply
 * for a turn of `{call?, text?, ending?}`. The ending is `cut` or `refused`.
 */
export const APIS = {
  responses: {
    provider: "openai-responses",
    path: "/responses",
    rules: (body) => ({
      "Unknown parameter": only(body, "model instructions input tools parallel_tool_calls store"),
      "Missing required parameter: 'tools[0].name'": body.tools.every(
        (tool) => tool.type === "function" && usable(tool.name, tool.parameters),
      ),
      "Invalid strict schema": body.tools.every(
        (tool) => tool.strict === false || isClosed(tool.parameters),
      ),
    }),
    promptOf: (body) => body.input[0].content,
    reply: ({ call, text, ending }) => ({
      object: "response",
      status: ending === "cut" ? "incomplete" : "completed",
      incomplete_details: ending === "cut" ? { reason: "max_output_tokens" } : null,
      error: null,
      output: [
        { type: "reasoning", summary: [], content: [{ type: "reasoning_text", text: "Hm." }] },
        text && { type: "message", content: [{ type: "output_text", text }] },
        ending === "refused" && { type: "message", content: [{ type: "refusal", refusal: "No." }] },
        call && { type: "function_call", call_id: "call_1", ...asFunction(call) },
      ].filter(Boolean),
    }),
  },

  chatCompletions: {
    provider: "openai",
    path: "/chat/completions",
    rules: (body) => ({
      // A gateway passes `required` on to a model that refuses it.
      "Unknown parameter, or a forced tool_choice": only(body, "model messages tools"),
      "Missing required parameter: 'tools[0].function'": body.tools.every((tool) =>
        usable(tool.function?.name, tool.function?.parameters),
      ),
    }),
    promptOf: (body) => body.messages[1].content,
    reply: ({ call, text = null, ending }) => ({
      object: "chat.completion",
      choices: [
        {
          finish_reason: ending === "cut" ? "length" : call ? "tool_calls" : "stop",
          message: {
            role: "assistant",
            content: text,
            refusal: ending === "refused" ? "No." : null,
            tool_calls: call && [{ id: "call_1", type: "function", function: asFunction(call) }],
          },
        },
      ],
    }),
  },

  messages: {
    provider: "anthropic",
    path: "/v1/messages",
    rules: (body, headers) => ({
      "anthropic-version: header is required": "anthropic-version" in headers,
      "Extra inputs are not permitted": only(
        body,
        "model max_tokens system messages tools tool_choice",
      ),
      "max_tokens is required, and needs streaming if large": body.max_tokens <= 21_333,
      'tool_choice: type "tool" and "any" are not supported':
        (body.tool_choice?.type ?? "auto") === "auto",
      "Property keys should match pattern": body.tools.every((it) =>
        usable(it.name, it.input_schema),
      ),
    }),
    promptOf: (body) => body.messages[0].content,
    reply: ({ call, text, ending }) => ({
      type: "message",
      role: "assistant",
      stop_reason:
        { cut: "max_tokens", refused: "refusal" }[ending] ?? (call ? "tool_use" : "end_turn"),
      stop_details: ending === "refused" ? { type: "refusal", explanation: "No." } : null,
      content: [
        { type: "thinking", thinking: "Hm.", signature: "s" },
        text && { type: "text", text },
        call && { type: "tool_use", id: "toolu_1", name: call.name, input: call.input },
      ].filter(Boolean),
    }),
  },
};

function asFunction({ name, input }) {
  return { name, arguments: typeof input === "string" ? input : JSON.stringify(input) };
}

/** Plays these turns. One with a `status` is an error, and its wait must be kept. */
export function mockModel(t, api, turns) {
  const [left, error] = [[...turns], (message) => ({ type: "error", error: { message } })];
  let notBefore = 0;
  return serve(t, ({ url, headers, body }) => {
    if (url !== api.path) return [404, error("No such path")];
    if (headers.authorization !== `Bearer ${KEY}`) return [401, error("Invalid key")];
    const rules = { ...api.rules(JSON.parse(body), headers), "Too soon": Date.now() >= notBefore };
    const broken = Object.keys(rules).find((rule) => !rules[rule]);
    if (broken || left.length === 0) return [400, error(broken ?? "No turn is left")];
    const { status, headers: sent = {}, ...turn } = left.shift();
    // Timers may fire a little early.
    notBefore =
      Date.now() + Number(sent["retry-after-ms"] ?? 1000 * (sent["retry-after"] ?? 0)) - 20;
    return status ? [status, error("Busy"), sent] : [200, api.reply(turn)];
  });
}
