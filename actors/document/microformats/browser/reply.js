// The decision in a model's reply.

/** @import { Api } from "./provider.js" */
import { isObject, parseJson } from "./values.js";

/**
 * What the replies of all three APIs come down to.
 * @typedef {object} Turn
 * @property {{name: string, arguments: unknown}} [call] the first tool call
 * @property {string} text
 * @property {string} [stop] why the model did not finish, if it did not
 * @property {string} [explanation]
 */

/**
 * The reply's first tool call, or else its text. A reply that was cut short is an error, since the
 * arguments of its call may be incomplete.
 * @param {Api} api
 * @param {unknown} reply
 */
export function decisionOf(api, reply) {
  const turn = isObject(reply) && READERS[api](reply);
  if (!turn) throw new Error("The endpoint's reply is not in the provider's format.");
  const { call, text, stop, explanation } = turn;
  if (stop) throw new Error(`The model stopped with ${stop}. ${explanation ?? ""}`.trimEnd());
  if (!call) {
    const written = decisionIn(text);
    const isMeant = written === "" || typeof written.type === "string";
    return isMeant ? written : { type: "answer", text: text.trim() };
  }
  // Anthropic and some compatible servers send the object itself.
  const given = typeof call.arguments === "string" ? decisionIn(call.arguments) : call.arguments;
  return isObject(given) ? Object.assign({ type: "" }, given, { type: call.name }) : given;
}

/**
 * The JSON object in a text, which may be fenced or explained. Failing that, the text.
 * @param {string} text
 */
const decisionIn = (text) =>
  parseJson(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1)) ?? text.trim();

/** @type {(list: unknown) => Record<string, any>[]} */
const objects = (list) => (Array.isArray(list) ? list.filter(isObject) : []);
/** @type {(parts: Record<string, any>[]) => string} */
const textOf = (parts) => parts.map(({ text }) => (typeof text === "string" ? text : "")).join("");

/** @type {Record<Api, (reply: Record<string, any>) => Turn | undefined>} */
const READERS = {
  responses({ output, status = "completed", incomplete_details, error }) {
    if (!Array.isArray(output)) return undefined;
    const messages = objects(output).filter(({ type }) => type === "message");
    const parts = messages.flatMap(({ content }) => objects(content));
    const refusal = parts.find((part) => part.refusal)?.refusal;
    const call = objects(output).find(({ type }) => type === "function_call");
    return {
      call: call && { name: call.name, arguments: call.arguments },
      text: textOf(parts),
      stop: incomplete_details?.reason ?? (status === "completed" ? refusal && "refusal" : status),
      explanation: refusal ?? error?.message,
    };
  },
  chatCompletions({ choices }) {
    const { message, finish_reason } = objects(choices)[0] ?? {};
    // Compatible servers have words of their own for a good ending.
    const isCut = ["length", "content_filter"].includes(finish_reason);
    return (
      message && {
        call: message.tool_calls?.[0]?.function,
        text: textOf([{ text: message.content }]),
        stop: isCut ? finish_reason : message.refusal && "refusal",
        explanation: message.refusal,
      }
    );
  },
  messages({ content, stop_reason, stop_details }) {
    if (!Array.isArray(content)) return undefined;
    const call = objects(content).find(({ type }) => type === "tool_use");
    return {
      call: call && { name: call.name, arguments: call.input },
      text: textOf(objects(content)),
      stop: ["tool_use", "end_turn", "stop_sequence"].includes(stop_reason) ? "" : stop_reason,
      explanation: stop_details?.explanation,
    };
  },
};
