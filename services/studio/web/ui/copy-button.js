import { button, h } from "./dom.js";
import { openModal } from "./modal.js";

const CONFIRM_MS = 2000;

/**
 * Where the browser keeps its clipboard shut, the text is shown to copy by hand.
 * @param {string} label
 * @param {() => string} text
 */
export function copyButton(label, text) {
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text());
      element.textContent = "Copied";
      setTimeout(() => element.replaceChildren(label), CONFIRM_MS);
    } catch {
      const field = h(
        "textarea",
        { readonly: "", autofocus: "", rows: "6", "aria-label": label },
        text(),
      );
      openModal("Copy this", "name-dialog", h("div", { class: "modal-body" }, field));
      field.select();
    }
  };
  const element = button({ "aria-live": "polite" }, copy, label);
  return element;
}
