import { newKey } from "../core/api.js";
import { explain } from "../core/words.js";
import { button, h, isComposing } from "./dom.js";

/** @import { Saved } from "../core/saved.js" */
/** @import { Message } from "../core/types.js" */

/**
 * @typedef {object} MessageFormOptions
 * @property {Saved} saved
 * @property {string} name What the text is saved under.
 * @property {string} label
 * @property {string} placeholder
 * @property {string} [verb] By default, Send.
 * @property {Node[]} [tools] They stand beside the buttons.
 * @property {(text: string, key: string) => Promise<void>} send
 * @property {(discards: boolean) => void} close Called when the reviewer backs out.
 */

/** A phone's keyboard has no Shift-Enter, so there Enter starts a line. */
const ENTER_SENDS = !matchMedia("(pointer: coarse)").matches;

/**
 * A text box with Send. The text is kept until the server has it, and arrives once.
 * Fires `change` whenever the text does.
 */
export class MessageForm extends HTMLElement {
  #options;
  #field;
  #sendButton;
  #error = h("p", { class: "form-error", role: "alert" });
  /** The idempotency key. It lasts as long as the message stays the same. */
  #key = newKey();

  /** @param {MessageFormOptions} options */
  constructor(options) {
    super();
    this.#options = options;
    const { label, placeholder, verb = "Send", tools = [] } = options;
    this.#field = h("textarea", { "aria-label": label, placeholder, rows: "2", dir: "auto" });
    this.#sendButton = button({ class: "primary" }, () => this.#send(), verb);
    const cancel = button({ class: "quiet" }, () => this.#cancel(), "Cancel");
    const toolRow = h("span", { class: "form-tools" }, ...tools);
    const actions = h("div", { class: "form-actions" }, toolRow, cancel, this.#sendButton);
    this.append(this.#field, this.#error, actions);

    this.restore();
    this.#field.addEventListener("input", () => this.changed());
    this.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /** Shows the text that is saved. */
  restore() {
    const { saved, name } = this.#options;
    const unsent = /** @type {Message | null} */ (saved.get(name));
    this.#field.value = unsent?.text ?? "";
    this.#key = unsent?.key ?? newKey();
    this.#sendButton.disabled = this.text === "";
  }

  get text() {
    return this.#field.value.trim();
  }

  set text(text) {
    this.#field.value = text;
    this.changed();
  }

  /** @override */
  focus() {
    this.#field.focus({ preventScroll: true });
  }

  /** The text, or what it is about, has changed: this is now another message. */
  changed() {
    const { saved, name } = this.#options;
    this.#key = newKey();
    saved.set(name, this.text ? { text: this.#field.value, key: this.#key } : null);
    this.#sendButton.disabled = this.text === "";
    this.complain("");
    this.dispatchEvent(new Event("change"));
  }

  /** @param {string} complaint */
  complain(complaint) {
    this.#error.textContent = complaint;
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (isComposing(event)) return;
    const isPlain = ENTER_SENDS && !event.shiftKey && event.target === this.#field;
    if (event.key === "Enter" && (isPlain || event.metaKey || event.ctrlKey)) {
      event.preventDefault();
      this.#sendButton.click();
    } else if (event.key === "Escape" && !this.#field.readOnly) {
      // A stray key must not cost anyone their words, so they are there when it next opens.
      event.preventDefault();
      this.#options.close(false);
    }
  }

  async #send() {
    this.#field.readOnly = true;
    this.complain("");
    try {
      const { text } = this;
      await this.#options.send(text, this.#key);
      // Another page's words may have taken their place meanwhile.
      if (this.text === text) this.text = "";
    } catch (error) {
      this.complain(`Not sent. ${explain(error)}`);
    } finally {
      this.#field.readOnly = false;
    }
  }

  #cancel() {
    if (this.#field.readOnly) return;
    this.text = "";
    this.#options.close(true);
  }
}

customElements.define("message-form", MessageForm);
