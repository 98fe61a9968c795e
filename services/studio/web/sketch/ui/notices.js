// What the canvas has to say: the latest news or a hint, and words that have yet to be saved.

import { hasCode } from "../../core/api.js";
import { copyButton } from "../../ui/copy-button.js";
import { button, fill, h } from "../../ui/dom.js";
import { iconButton } from "../../ui/icons.js";
import { inWords } from "../core/editor.js";
import { captures } from "./capture.js";

/** @import { Editor } from "../core/editor.js" */
/** @import { State } from "../core/types.js" */

const NOTICE_MS = 8000;
const QUOTED_LETTERS = 24;
/** @type {Partial<Record<string, string>>} */
const HINTS = {
  block: "Click in a frame to place it, or drag to draw it.",
  frame: "Click to place a frame, or drag to draw one.",
  shape: "Click to place it, or drag to draw it.",
  note: "Click a block, or drag around an area of a frame.",
  flow: "Drag from a block or a frame to the frame that it leads to.",
};

/** @param {Editor} editor */
export function notices(editor) {
  return h(
    "div",
    { class: "sketch-notices" },
    news(editor),
    captures(editor),
    waitingWords(editor),
  );
}

/** @param {Editor} editor */
function news(editor) {
  const element = h("div", { class: "notice news", role: "status" });
  /** @type {number | undefined} */
  let timer;
  /** @param {State} state */
  const render = ({ notice, connection, tool }) => {
    const actions = notice?.actions?.map(([label, action]) =>
      button(
        {},
        () => {
          editor.tell(null);
          action();
        },
        label,
      ),
    );
    const offline = connection === "offline" && "There is no connection. Reconnecting…";
    const text = notice?.text ?? (offline || HINTS[tool.name]);
    const dismiss = notice?.isProblem && iconButton("close", "Dismiss", () => editor.tell(null));
    element.classList.toggle("problem", !!notice?.isProblem);
    fill(element, text && h("p", {}, text), ...(actions ?? []), dismiss);
  };
  editor.state.watch(["notice", "connection", "tool"], render);
  editor.state.watch(["notice"], ({ notice }) => {
    clearTimeout(timer);
    if (notice && !notice.isProblem) timer = setTimeout(() => editor.tell(null), NOTICE_MS);
  });
  return element;
}

/** @param {Editor} editor */
function waitingWords(editor) {
  const element = h("div", { class: "notice", role: "status" });
  const waiting = () => editor.state.value.unsent.filter(({ error }) => error);
  const discard = () => {
    for (const { draft } of waiting()) editor.drafts.discard(draft);
  };
  const everything = () =>
    waiting()
      .map(({ draft }) => draft.words)
      .join("\n\n");
  let shown = "";
  editor.state.watch(["unsent"], () => {
    const [first, ...others] = waiting();
    const runId = hasCode(first?.error, "BRANCH_RELEASING") && first.error.details.activeRunId;
    const text = first ? explanation(first.draft.words, others.length, first.error) : "";
    // Each new try would otherwise be read out again.
    if (text + runId === shown) return;
    shown = text + runId;
    if (!first) return fill(element);
    fill(
      element,
      h("p", {}, text),
      runId ? button({}, () => editor.stopRun(runId), "Stop it") : copyButton("Copy", everything),
      button({}, discard, "Discard"),
    );
  });
  return element;
}

/** @type {(words: string, others: number, error: unknown) => string} */
function explanation(words, others, error) {
  const letters = [...words];
  const start = letters.slice(0, QUOTED_LETTERS).join("");
  const quote = `“${start}${letters.length > QUOTED_LETTERS ? "…" : ""}”`;
  const what = others > 0 ? `${quote} and ${others} more` : quote;
  if (hasCode(error, "BRANCH_RELEASING"))
    return `${what} will be saved when the agent has finished.`;
  if (hasCode(error, "OFFLINE", "UNAVAILABLE", "RATE_LIMITED"))
    return `${what} will be saved when the server answers.`;
  return `${what} could not be saved. ${inWords(error)}`;
}
