import { explain } from "../core/words.js";
import { button, h } from "./dom.js";

/** @import { Saved } from "../core/saved.js" */

/**
 * @typedef {object} MessageFormOptions
 * @property {Saved} saved
 * @property {string} name What the text is saved under.
 * @property {string} label
 * @property {string} placeholder
 * @property {(text: string, key: string) => Promise<void>} send
 * @property {() => void} close Called when the reviewer backs out.
 */

const SEND_KEYS = /Mac|iPhone|iPad/.test(navigator.platform) ? "⌘ Enter" : "Ctrl Enter";

/** A text box with Send. The text is kept until the server has it, and arrives once. */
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
    const { label, placeholder, saved, name } = options;
    this.#field = h("textarea", { "aria-label": label, placeholder, rows: "2", dir: "auto" });
    this.#sendButton = button({ class: "primary" }, () => this.#send(), "Send");
    const cancel = button({ class: "quiet" }, () => this.#cancel(), "Cancel");
    const hint = h("span", { class: "shortcut" }, SEND_KEYS);
    const actions = h("div", { class: "form-actions" }, hint, cancel, this.#sendButton);
    this.append(this.#field, this.#error, actions);

    const unsent = /** @type {{ text: string, key: string } | null} */ (saved.get(name));
    this.#field.value = unsent?.text ?? "";
    this.#key = unsent?.key ?? this.#key;
    this.#sendButton.disabled = this.empty;
    this.#field.addEventListener("input", () => this.changed());
    this.addEventListener("keydown", (event) => this.#onKey(event));
  }

  get empty() {
    return this.#field.value.trim() === "";
  }

  /** @override */
  focus() {
    this.#field.focus({ preventScroll: true });
  }

  /** The text, or what it is about, has changed: this is now another message. */
  changed() {
    const { saved, name } = this.#options;
    this.#key = newKey();
    saved.set(name, this.empty ? null : { text: this.#field.value, key: this.#key });
    this.#sendButton.disabled = this.empty;
    this.#error.textContent = "";
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    // Safari ends a composition before the key that ended it arrives, with this code.
    if (event.isComposing || event.keyCode === 229) return;
    if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) {
      event.preventDefault();
      this.#sendButton.click();
    } else if (event.key === "Escape" && !this.#field.readOnly) {
      // A stray key must not cost anyone their words, so they are there when it next opens.
      this.#options.close();
    }
  }

  async #send() {
    this.#field.readOnly = true;
    this.#error.textContent = "";
    try {
      await this.#options.send(this.#field.value.trim(), this.#key);
      this.#field.value = "";
      this.changed();
    } catch (error) {
      this.#error.textContent = `Not sent. ${explain(error)}`;
    } finally {
      this.#field.readOnly = false;
    }
  }

  #cancel() {
    if (this.#field.readOnly) return;
    this.#field.value = "";
    this.changed();
    this.#options.close();
  }
}

/** `crypto.randomUUID` is missing on plain HTTP away from loopback. */
function newKey() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

customElements.define("message-form", MessageForm);
