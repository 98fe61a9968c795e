// What takes a question or two: capture, the relay, a name, and making a page.

import { hasCode } from "../../core/api.js";
import { Home, onThisOrigin } from "../../core/home.js";
import { Problem, shortTime } from "../../core/words.js";
import { copyButton } from "../../ui/copy-button.js";
import { h } from "../../ui/dom.js";
import { openForm } from "../../ui/form.js";
import { openModal } from "../../ui/modal.js";
import { inWords } from "../core/editor.js";
import { replaceWith } from "../core/files.js";

/** @import { Child } from "../../ui/dom.js" */
/** @import { Editor } from "../core/editor.js" */

const NOT_PRIVATE =
  "The relay is not private storage. Anyone who has the link may be able to read the sketch until it expires.";

/** @type {(title: string, verb: string, fields: Child[], submit: () => Promise<unknown>) => void} */
const ask = (title, verb, fields, submit) =>
  openForm(title, "sketch-dialog", { fields, verb, submit, explain: inWords });

/** @type {(title: string, ...children: Child[]) => void} */
const tell = (title, ...children) =>
  openModal(title, "sketch-dialog", h("div", { class: "modal-body" }, ...children));

/** @type {(label: string, control: Node) => HTMLElement} */
const labelled = (label, control) => h("label", {}, label, control);

/** @type {(choices: (string | undefined)[][]) => HTMLOptionElement[]} */
const options = (choices) => choices.map(([value = "", label]) => h("option", { value }, label));

/** @param {Editor} editor */
export function askToRename({ server, state }) {
  const name = h("input", {
    value: state.value.name,
    required: "",
    maxlength: "200",
    autofocus: "",
    dir: "auto",
  });
  ask("Rename", "Save", [labelled("Name", name)], () =>
    server.change("rename_sketch", { name: name.value }),
  );
  name.select();
}

/**
 * @param {Editor} editor
 * @param {string | undefined} frame_id Without one, a frame is added.
 */
export function askToCapture(editor, frame_id) {
  const address = h("input", {
    inputmode: "url",
    placeholder: "https://example.com",
    autofocus: "",
  });
  const pages = h("select", {}, h("option", { value: "" }, "Choose a page"));
  const ownPages = h("label", { hidden: "" }, "Or one of your pages", pages);
  const width = h(
    "select",
    {},
    ...options([
      ["1280", "Desktop"],
      ["820", "Tablet"],
      ["390", "Phone"],
    ]),
  );
  const trace = h("input", { type: "checkbox" });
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
    if (!typed && !pages.value) throw new Problem("Give the address of a page.");
    const scheme = /^(localhost|127\.)/.test(typed) ? "http" : "https";
    const given = typed.includes("://") ? typed : `${scheme}://${typed}`;
    const url = typed ? given : location.origin + (await home.reviewUrl(pages.value));
    const args = {
      url,
      frame_id,
      trace: trace.checked,
      width: frame_id ? undefined : Number(width.value),
    };
    const ids = await editor.step("capture_page", args).catch((error) => {
      if (!hasCode(error, "PREVIEW_SESSION_NOT_FOUND")) throw error;
      throw new Problem("That review is closed, or its link lacks the token that it came with.");
    });
    editor.select(ids.slice(0, 1));
    editor.reveal(ids.slice(0, 1));
  });
}

/** @param {Editor} editor */
export function askToRelay({ server }) {
  const summary = h("textarea", { rows: "3", maxlength: "4000", autofocus: "", dir: "auto" });
  const life = h(
    "select",
    {},
    ...options([
      ["3600", "An hour"],
      ["86400", "A day"],
    ]),
  );
  const fields = [
    labelled("What changed", summary),
    labelled("The link works for", life),
    h("p", { class: "caution" }, NOT_PRIVATE),
  ];
  ask("Send by relay link", "Make a link", fields, async () => {
    const args = { summary: summary.value || undefined, ttl_s: Number(life.value) };
    const { url, expires_at } = await server.change("send_relay", args);
    const link = labelled(
      `It works until ${shortTime(expires_at)}`,
      h("input", { readonly: "", value: url }),
    );
    tell(
      "Your relay link",
      link,
      h("p", { class: "caution" }, NOT_PRIVATE),
      copyButton("Copy the link", () => url),
    );
  });
}

/** @param {Editor} editor */
export function askToOpenRelay(editor) {
  const link = h("input", { inputmode: "url", required: "", autofocus: "" });
  ask("Open from a relay link", "Look", [labelled("The link", link)], async () => {
    const { name, summary, napkin } = await editor.server.ask("read_relay", { relay: link.value });
    const about = [
      h("blockquote", { class: "comment", dir: "auto" }, summary),
      h("p", {}, "It takes the place of what is drawn here. You can undo that."),
    ];
    ask(`Open ${name || "this sketch"}?`, "Open", about, () => replaceWith(editor, name, napkin));
  });
}

/** @param {Editor} editor */
export function askToMakePage(editor) {
  if (editor.frames.length === 0)
    return editor.tell({ text: "Add a frame first. It is what becomes the page." });
  const frame = h(
    "select",
    { autofocus: "" },
    ...options(editor.frames.map(({ id, name }) => [id, name])),
  );
  frame.value = editor.studio.selection.frameId ?? frame.value;
  const about = h(
    "p",
    {},
    "It opens as HTML in a new review, with your notes on the matching elements. The sketch stays as it is.",
  );
  ask("Make it a page", "Make the page", [labelled("Frame", frame), about], async () => {
    const { url } = await editor.server.change("make_page", { frame_id: frame.value });
    const open = h(
      "a",
      { class: "button primary", href: onThisOrigin(url), autofocus: "" },
      "Open the review",
    );
    const copy = copyButton("Copy its link", () => url);
    tell(
      "The page is ready",
      h("p", {}, "Your agent can read its notes now."),
      h("div", { class: "form-actions" }, copy, open),
    );
  });
}
