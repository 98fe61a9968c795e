// The inspector's controls. Each shows one field of an item, and sets it when it is changed.

import { fill, h } from "../../ui/dom.js";

/** @import { Child } from "../../ui/dom.js" */
/** @import { Editor } from "../core/editor.js" */
/** @import { Draft, Fields, Item, WordsField } from "../core/types.js" */

/** @type {(label: string, control: Node) => HTMLElement} */
const labelled = (label, control) => h("label", { class: "field" }, h("span", {}, label), control);

export class ItemFields {
  #editor;
  /** As it was last shown. */
  #item;
  /** @type {((item: Item) => void)[]} */
  #showers = [];

  /**
   * @param {Editor} editor
   * @param {Item} item
   */
  constructor(editor, item) {
    this.#editor = editor;
    this.#item = item;
  }

  /** @param {Item} item */
  show(item) {
    this.#item = item;
    for (const show of this.#showers) show(item);
  }

  /**
   * Controls that come and go with `keyOf`. The rest of the form is never built again, so nobody's
   * change can take the focus from a field that is being typed in.
   * @param {(item: Item) => unknown} keyOf
   * @param {(item: Item, fields: ItemFields) => Child[]} build
   */
  part(keyOf, build) {
    const element = h("div", { class: "part" });
    /** @type {{ key: unknown, fields: ItemFields } | undefined} */
    let built;
    this.#showers.push((item) => {
      const key = keyOf(item);
      if (!built || built.key !== key) {
        const hadFocus = element.contains(document.activeElement);
        built = { key, fields: new ItemFields(this.#editor, item) };
        fill(element, ...build(item, built.fields));
        const control = element.querySelector("input, select, button");
        if (hadFocus && control instanceof HTMLElement) control.focus({ preventScroll: true });
      }
      built.fields.show(item);
    });
    return element;
  }

  /** @param {Fields} fields */
  set(fields) {
    return this.#editor.set(this.#item.id, fields);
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
      show(this.#item);
    });
    control.addEventListener("change", () => {
      isBeingTyped = false;
      const item = this.#editor.get(this.#item.id);
      if (item && control.reportValidity()) write(control.value, item);
      else if (item) show(item);
    });
    this.#showers.push(show);
    return labelled(label, control);
  }

  /** @type {(label: string, name: WordsField, rows?: number) => HTMLElement} */
  text(label, name, rows) {
    const attributes = { maxlength: "4000", dir: "auto" };
    const control = rows
      ? h("textarea", { ...attributes, rows: String(rows) })
      : h("input", attributes);
    const { drafts } = this.#editor;
    /** @type {Draft | undefined} */
    let draft;
    const show = (/** @type {Item} */ item) => {
      if (!draft) control.value = item[name] ?? "";
    };
    const finish = () => {
      const finished = draft;
      draft = undefined;
      if (finished) drafts.send(finished);
      show(this.#item);
    };
    control.addEventListener("input", () => {
      draft ??= drafts.begin(this.#item, name);
      drafts.keep(draft, control.value);
    });
    control.addEventListener("change", finish);
    control.addEventListener("blur", finish);
    this.#showers.push(show);
    return labelled(label, control);
  }

  /** @type {(label: string, choices: () => (string | undefined)[][], read: (item: Item) => unknown, write: (value: string) => unknown) => HTMLElement} */
  choice(label, choices, read, write) {
    const control = h("select");
    let offered = "";
    this.#showers.push(() => {
      const now = choices();
      if (JSON.stringify(now) === offered) return;
      offered = JSON.stringify(now);
      fill(control, ...now.map(([value = "", title]) => h("option", { value }, title)));
    });
    return this.bind(label, control, read, write);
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

  /** @param {(item: Item) => number | undefined} usual */
  fontSize(usual) {
    const control = h("input", { type: "number", min: "6", max: "400", step: "any" });
    this.#showers.push((item) => {
      control.placeholder = String(usual(item));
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
