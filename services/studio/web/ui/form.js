// Forms that send once, and say why that failed.

import { fill, h } from "./dom.js";
import { openModal } from "./modal.js";

/** @import { Child } from "./dom.js" */

/**
 * @typedef {object} FormOptions
 * @property {Child[]} fields
 * @property {string} verb The words on its button.
 * @property {(values: Record<string, string>) => Promise<unknown>} submit
 * @property {(error: unknown) => string} explain
 */

/** @param {FormOptions} options */
export function form({ fields, verb, submit, explain }) {
  const error = h("p", { class: "form-error", role: "alert" });
  const send = h("button", { class: "primary" }, verb);
  const element = h("form", { class: "modal-body" }, ...fields, error, send);
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (send.ariaDisabled) return;
    send.ariaDisabled = "true";
    fill(error);
    fill(send, h("span", { class: "spinner" }), verb);
    const values = Object.fromEntries(
      Array.from(new FormData(element), ([name, value]) => [name, String(value)]),
    );
    await submit(values).catch((cause) => fill(error, explain(cause)));
    send.ariaDisabled = null;
    fill(send, verb);
  });
  return element;
}

/**
 * Shows a form in a dialog, which closes once `submit` has succeeded.
 * @param {string} title
 * @param {string} className
 * @param {FormOptions} options
 */
export function openForm(title, className, options) {
  /** @type {FormOptions["submit"]} */
  const submit = (values) => options.submit(values).then(() => dialog.close());
  const dialog = openModal(title, className, form({ ...options, submit }));
}
