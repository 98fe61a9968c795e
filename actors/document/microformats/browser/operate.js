// The loop of observing, deciding and acting.

/** @import { Decision, Episode, OperateOptions, State, Step } from "./types.js" */
import { extractContent } from "./content.js";
import { messageOf } from "./errors.js";
import { clear } from "./execute.js";
import { extractAll } from "./extract.js";
import { findAction } from "./naming.js";
import { httpUrl, reach } from "./origin.js";
import { quoted } from "./text.js";
import { toWebMCPTools } from "./tools.js";
import { isObject } from "./values.js";

/**
 * Works on a task until `decide` answers or the steps run out. It rejects only if the options are
 * wrong or the first page cannot be loaded; everything later is in the record.
 * @param {OperateOptions} options
 * @returns {Promise<Episode>}
 */
export async function operate(options) {
  checkOptions(options);
  const { task, start, maxSteps = 12 } = options;
  const visit = new Visit(options, await load(start, options));
  /** @type {Step[]} */
  const steps = [];
  let answer = null;
  while (answer === null && steps.length < maxSteps) {
    const { url, graph, content, observedAt } = visit.page;
    const [step, stepsLeft] = [{ n: steps.length + 1, url }, maxSteps - steps.length];
    const tools = toWebMCPTools(graph);
    /** @type {State} */
    const state = { url, graph, tools, content, history: [...steps], stepsLeft, task, observedAt };
    let action;
    try {
      action = await options.decide(state);
    } catch (thrown) {
      const error = `No decision was made: ${messageOf(thrown)}`;
      steps.push({ ...step, action: { type: "answer", text: "" }, error });
      break;
    }
    steps.push({ ...step, action, ...(await visit.follow(action)) });
    if (isDecision(action) && action.type === "answer") answer = action.text;
  }
  const exhausted = answer === null && steps.length === maxSteps;
  return { answer, steps, stepsUsed: steps.length, exhausted };
}

/** @param {OperateOptions} options */
function checkOptions(options) {
  const { start, origin = start, mode = "http", maxSteps = 1 } = options;
  for (const name of /** @type {const} */ (["decide", "fetchPage", "parse"])) {
    if (typeof options[name] !== "function") throw new TypeError(`${name} must be a function.`);
  }
  if (!httpUrl(start) || !httpUrl(origin)) {
    throw new TypeError("start and origin must be absolute HTTP URLs.");
  }
  if (mode !== "http" && mode !== "browser")
    throw new TypeError('mode must be "http" or "browser".');
  if (!Number.isInteger(maxSteps) || maxSteps < 1)
    throw new TypeError("maxSteps must be 1 or more.");
}

/**
 * @param {string} wanted
 * @param {OperateOptions} options
 */
async function load(wanted, { fetchPage, parse }) {
  const { html, url, status = 200 } = await fetchPage(wanted);
  if (status >= 400) throw new Error(`The server answered with HTTP ${status}.`);
  const root = await parse(html);
  const [graph, content] = [extractAll(root), extractContent(root)];
  const { href = wanted } = httpUrl(url, wanted) ?? {};
  return { url: href, root, graph, content, observedAt: new Date().toISOString() };
}

/**
 * @param {unknown} action
 * @returns {action is Decision}
 */
function isDecision(action) {
  if (!isObject(action)) return false;
  const { type, text, url, tool, target, args } = action;
  if (type === "answer") return typeof text === "string";
  if (type === "navigate") return typeof url === "string";
  const hasNames = typeof tool === "string" && typeof (target ?? "") === "string";
  return type === "invoke" && hasNames && isObject(args ?? {});
}

/** @typedef {Omit<Step, "n" | "url" | "action">} Consequence */

class Visit {
  /**
   * @param {OperateOptions} options
   * @param {Awaited<ReturnType<typeof load>>} page
   */
  constructor(options, page) {
    this.options = options;
    this.page = page;
  }

  /**
   * @param {unknown} action
   * @returns {Promise<Consequence>}
   */
  async follow(action) {
    if (!isDecision(action)) {
      const forms = "navigate with a url, invoke with a tool, or answer with a text";
      return { error: `The decision is malformed: its type must be ${forms}.` };
    }
    if (action.type === "navigate") return this.#navigate(action.url);
    return action.type === "invoke" ? this.#invoke(action) : {};
  }

  /** @param {string} url */
  #allows(url) {
    return !this.options.origin || reach(url, this.options.origin) === "same-origin";
  }

  /** @param {string} to */
  async #navigate(to) {
    const url = httpUrl(to, this.page.url)?.href;
    if (!url) return { error: `${quoted(to)} is not an HTTP URL.` };
    if (!this.#allows(url)) return { error: `${quoted(to)} is outside the task's origin.` };
    try {
      this.page = await load(url, this.options);
      return {};
    } catch (error) {
      return { error: messageOf(error) };
    }
  }

  /**
   * @param {Extract<Decision, {type: "invoke"}>} decision
   * @returns {Promise<Consequence>}
   */
  async #invoke({ tool, target, args }) {
    const { url, root, graph } = this.page;
    if (!findAction(graph, tool, target)) {
      const whose = target ? ` for ${quoted(target)}` : "";
      return { error: `This page has no action ${quoted(tool)}${whose}.` };
    }
    if (!this.#allows(url)) return { refused: "This page is outside the task's origin." };
    const find = () => findAction(extractAll(root), tool, target);
    let outcome = await clear(tool, find, args, { ...this.options, origin: url });
    if (typeof outcome === "function") {
      outcome = await outcome();
      const { fetchPage, refreshPage = fetchPage } = this.options;
      this.page = await load(url, { ...this.options, fetchPage: refreshPage }).catch(
        () => this.page,
      );
    }
    if (outcome.error) return { errorInfo: outcome.error, error: outcome.error.message };
    return outcome.ok ? { result: outcome.result } : { refused: outcome.refused };
  }
}
