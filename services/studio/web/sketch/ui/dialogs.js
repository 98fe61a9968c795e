// What takes a question or two: a name and the relay, and the parts of every such dialog.

import { shortTime } from "../../core/words.js";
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
export const ask = (title, verb, fields, submit) =>
  openForm(title, "sketch-dialog", { fields, verb, submit, explain: inWords });

/** @type {(title: string, ...children: Child[]) => void} */
export const tell = (title, ...children) =>
  openModal(title, "sketch-dialog", h("div", { class: "modal-body" }, ...children));

/** @type {(label: string, control: Node) => HTMLElement} */
export const labelled = (label, control) => h("label", {}, label, control);

/** @type {(choices: (string | undefined)[][]) => HTMLOptionElement[]} */
export const options = (choices) =>
  choices.map(([value = "", label]) => h("option", { value }, label));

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
