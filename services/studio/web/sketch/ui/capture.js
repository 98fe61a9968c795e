// Capture and Trace: the question, and a notice for each capture while it runs.

import { hasCode } from "../../core/api.js";
import { Home } from "../../core/home.js";
import { Problem } from "../../core/words.js";
import { button, fill, h } from "../../ui/dom.js";
import { iconButton } from "../../ui/icons.js";
import { capture } from "../core/capturing.js";
import { inWords } from "../core/editor.js";
import { ask, labelled, options } from "./dialogs.js";

/** @import { CaptureOf } from "../core/capturing.js" */
/** @import { Editor } from "../core/editor.js" */

/** @typedef {{ of: CaptureOf, name: string, typed: string }} Asked */

const WIDTHS = [
  ["1280", "Desktop"],
  ["820", "Tablet"],
  ["390", "Phone"],
];

/**
 * @param {Editor} editor
 * @param {string | undefined} frame_id Without one, a frame is added.
 * @param {Asked} [failed] What to start from.
 */
export function askToCapture(editor, frame_id, failed) {
  const address = h("input", {
    inputmode: "url",
    placeholder: "https://example.com",
    autofocus: "",
    value: failed?.typed ?? "",
  });
  const pages = h("select", {}, h("option", { value: "" }, "Choose a page"));
  const ownPages = h("label", { hidden: "" }, "Or one of your pages", pages);
  const [width, trace] = [h("select", {}, ...options(WIDTHS)), h("input", { type: "checkbox" })];
  width.value = String(failed?.of.width ?? width.value);
  trace.checked = failed?.of.trace ?? false;
  const home = new Home();
  // Only the project's owner can list them. Anyone else can paste a review's link.
  home.sessions().then(
    (sessions) => {
      const open = sessions.filter(({ open, kind }) => open && kind === "page");
      pages.append(...options(open.map(({ session_id, name }) => [session_id, name])));
      ownPages.hidden = open.length === 0;
    },
    () => {},
  );
  const fields = [
    labelled("The address of a page, or of a review", address),
    ownPages,
    !frame_id && labelled("Width", width),
    h("label", { class: "tick" }, trace, "Trace it into blocks"),
  ];
  ask("Capture a page", "Capture", fields, async () => {
    const typed = address.value.trim();
    const scheme = /^(localhost|127\.)/.test(typed) ? "http" : "https";
    const given = typed.includes("://") ? typed : `${scheme}://${typed}`;
    if (typed ? !URL.canParse(given) : !pages.value)
      throw new Problem("Give the address of a page.");
    const url = typed ? given : location.origin + (await home.reviewUrl(pages.value));
    const name = typed ? new URL(given).host : (pages.selectedOptions[0]?.text ?? "");
    const size = frame_id ? { frame_id } : { width: Number(width.value) };
    /** @type {Asked} */
    const detail = { of: { url, trace: trace.checked, ...size }, name, typed };
    editor.dispatchEvent(new CustomEvent("capture", { detail }));
  });
}

/**
 * Carries out each capture that is asked for. Its notice stays while the person works on.
 * @param {Editor} editor
 */
export function captures(editor) {
  const element = h("div", { class: "captures", role: "status" });
  editor.addEventListener("capture", (event) => {
    if (event instanceof CustomEvent)
      follow(editor, event.detail, element.appendChild(h("div", { class: "notice" })));
  });
  return element;
}

/** @type {(editor: Editor, asked: Asked, notice: HTMLElement) => Promise<void>} */
async function follow(editor, asked, notice) {
  const [stopper, before] = [new AbortController(), editor.state.value];
  /** It ends when the person goes on with something else. */
  const waiting = new AbortController();
  for (const type of ["keydown", "pointerdown", "wheel"]) {
    addEventListener(type, () => waiting.abort(), { capture: true, signal: waiting.signal });
  }
  /** @type {(text: string, ...controls: HTMLElement[]) => void} */
  const showBusy = (text, ...controls) =>
    fill(notice, h("span", { class: "spinner" }), h("p", {}, text), ...controls);
  const cancel = () => {
    stopper.abort();
    showBusy("Cancelling…");
  };
  showBusy(`Capturing ${asked.name}…`, button({}, cancel, "Cancel"));
  try {
    const frame = await capture(editor, asked.of, stopper.signal);
    notice.remove();
    if (!frame) return editor.tell({ text: "The capture was cancelled." });
    const { selection, typing, mode } = editor.state.value;
    const isWaiting =
      !waiting.signal.aborted && selection === before.selection && !typing && mode === "edit";
    if (isWaiting && !stopper.signal.aborted) return editor.show([frame]);
    const late = stopper.signal.aborted ? " before it could be cancelled" : "";
    const text = `${asked.name} was captured${late}.`;
    editor.tell({ text, actions: [["Show it", () => editor.show([frame])]] });
  } catch (error) {
    const again = () => {
      notice.remove();
      askToCapture(editor, asked.of.frame_id, asked);
    };
    notice.classList.add("problem");
    fill(
      notice,
      h("p", {}, `${asked.name} was not captured. ${whyNot(error)}`),
      button({}, again, "Try again"),
      iconButton("close", "Dismiss", () => notice.remove()),
    );
  } finally {
    waiting.abort();
  }
}

/** @param {unknown} error */
function whyNot(error) {
  if (hasCode(error, "PREVIEW_SESSION_NOT_FOUND"))
    return "That review is closed, or its link lacks the token that it came with.";
  return hasCode(error, "BRANCH_RELEASING") ? "An agent has locked the sketch." : inWords(error);
}

/**
 * @param {Editor} editor
 * @param {string} frame_id
 */
export async function traceFrame(editor, frame_id) {
  const added = await editor.attempt(() => editor.step("trace_frame", { frame_id }));
  if (added?.length === 0) editor.tell({ text: "Trace found nothing new to add." });
}
