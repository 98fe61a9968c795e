// The inspector's controls. Each shows one field of an item, and sets it when it is changed.

import { h } from "../../ui/dom.js";

/** @import { Editor } from "../core/editor.js" */
/** @import { Fields, Item } from "../core/types.js" */

export class ItemFields {
  #editor;
  #id;
  /** @type {((item: Item) => void)[]} */
  #showers = [];

  /**
   * @param {Editor} editor
   * @param {string} id
   */
  constructor(editor, id) {
    this.#editor = editor;
    this.#id = id;
  }

  /** @param {Item} item */
  show(item) {
    for (const show of this.#showers) show(item);
  }

  /** @param {Fields} fields */
  set(fields) {
    return this.#editor.set(this.#id, fields);
  }

  /**
   * @param {string} label
   * @param {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} control
   * @param {(item: Item) => unknown} read
   * @param {(value: string, item: Item) => unknown} write
   */
  bind(label, control, read, write) {
    let isBeingTyped = false;
    const show = (/** @type {Item} */ item) => {
      if (!isBeingTyped) control.value = String(read(item) ?? "");
    };
    control.addEventListener("input", () => {
      isBeingTyped = true;
    });
    control.addEventListener("blur", () => {
      isBeingTyped = false;
    });
    control.addEventListener("change", () => {
      isBeingTyped = false;
      const item = this.#editor.get(this.#id);
      if (item && control.reportValidity()) write(control.value, item);
      else if (item) show(item);
    });
    this.#showers.push(show);
    return h("label", { class: "field" }, h("span", {}, label), control);
  }

  /** @type {(label: string, name: keyof Item, rows?: number) => HTMLElement} */
  text(label, name, rows) {
    const attributes = { maxlength: "4000", dir: "auto" };
    const control = rows
      ? h("textarea", { ...attributes, rows: String(rows) })
      : h("input", attributes);
    return this.bind(
      label,
      control,
      (item) => item[name],
      (value) => this.set({ [name]: value }),
    );
  }

  /** @type {(label: string, choices: (string | undefined)[][], read: (item: Item) => unknown, write: (value: string) => unknown) => HTMLElement} */
  choice(label, choices, read, write) {
    const options = choices.map(([value = "", title]) => h("option", { value }, title));
    return this.bind(label, h("select", {}, ...options), read, write);
  }

  /** @type {(label: string, name: keyof Item) => HTMLElement} */
  tick(label, name) {
    const box = h("input", { type: "checkbox" });
    box.addEventListener("change", () => this.set({ [name]: box.checked }));
    this.#showers.push((item) => {
      box.checked = !!item[name];
    });
    return h("label", { class: "tick" }, box, label);
  }

  /** @param {number | undefined} usual */
  fontSize(usual) {
    const control = h("input", {
      type: "number",
      min: "6",
      max: "400",
      step: "any",
      placeholder: String(usual),
    });
    const write = (/** @type {string} */ value) =>
      this.set({ fontSize: value ? Number(value) : null });
    return this.bind("Text size", control, (item) => item.fontSize, write);
  }

  box() {
    const sides = /** @type {const} */ ([
      ["x", "X"],
      ["y", "Y"],
      ["width", "Width"],
      ["height", "Height"],
    ]);
    const fields = sides.map(([name, label], index) => {
      const range = index < 2 ? { min: "-1000000", max: "1000000" } : { min: "1", max: "100000" };
      const control = h("input", { type: "number", step: "any", required: "", ...range });
      return this.bind(
        label,
        control,
        (item) => (item.bounds ?? item)[name],
        (value, { bounds }) =>
          this.set(
            bounds ? { bounds: { ...bounds, [name]: Number(value) } } : { [name]: Number(value) },
          ),
      );
    });
    return h("div", { class: "pairs" }, ...fields);
  }
}
