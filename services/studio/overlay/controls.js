// What the reviewer has typed, ticked and opened, which the studio carries over a reload.

/** @import { Control, FromPage } from "../web/page/messages.js" */

const CONTROLS = "input:not([type=file], [type=hidden]), textarea, select, details, dialog";
const MAX_CONTROLS = 200;
const MAX_VALUE = 100_000;

export class Controls {
  /** @type {Set<EventTarget | null>} */
  #touched = new Set();
  #isUsed = false;
  #send;

  /**
   * Its listeners must come after the picker's, which keeps pointing from them.
   * @param {(message: FromPage) => void} send
   */
  constructor(send) {
    this.#send = send;
    for (const type of ["pointerdown", "keydown", "click", "input"]) {
      addEventListener(type, () => this.#use(), true);
    }
    for (const type of ["input", "change", "toggle", "close"]) {
      addEventListener(type, ({ target }) => this.#touch(target), true);
    }
    // A script or a form's reset can change a field without any event of the field's own.
    for (const type of ["click", "keyup", "submit", "reset"]) {
      addEventListener(type, () => setTimeout(() => this.#report()), true);
    }
  }

  /** @param {Control[]} controls */
  restore(controls) {
    const elements = controls.length > 0 ? controlsByKey() : new Map();
    for (const { key, values } of controls) {
      const element = elements.get(key);
      if (!element) continue;
      this.#use();
      if (String(valuesOf(element)) !== String(values)) setValues(element, values);
      this.#touched.add(element);
    }
    this.#report();
  }

  #use() {
    if (!this.#isUsed) this.#send({ type: "used" });
    this.#isUsed = true;
  }

  /** @param {EventTarget | null} target */
  #touch(target) {
    if (!this.#isUsed || !(target instanceof Element) || !target.matches(CONTROLS)) return;
    this.#touched.add(target);
    this.#report();
  }

  #report() {
    if (this.#touched.size === 0) return;
    const touched = [...controlsByKey()].filter(([, element]) => this.#touched.has(element));
    const controls = touched.map(([key, element]) => ({ key, values: valuesOf(element) }));
    const fit = controls.filter(({ values }) => values.every((it) => it.length <= MAX_VALUE));
    this.#send({ type: "controls", controls: fit.slice(0, MAX_CONTROLS) });
  }
}

/** Numbers shift with any edit, so a control goes by its name and its place among its namesakes. */
function controlsByKey() {
  const nameOf = (/** @type {Element} */ control) => {
    const [id, name, type] = ["id", "name", "type"].map((each) => control.getAttribute(each));
    const choice =
      control.matches("[type=radio], [type=checkbox]") && control.getAttribute("value");
    const label =
      control.getAttribute("placeholder") ?? control.querySelector("summary")?.textContent;
    return [control.localName, type, id || name || label, choice].join(" ").slice(0, 180);
  };
  const namesakes = [...Map.groupBy(document.querySelectorAll(CONTROLS), nameOf)];
  return new Map(namesakes.flatMap(([name, all]) => all.map((it, at) => [`${name} ${at}`, it])));
}

/**
 * @param {Element} control
 * @returns {string[]}
 */
function valuesOf(control) {
  if (control instanceof HTMLSelectElement) {
    return [...control.selectedOptions].slice(0, MAX_CONTROLS).map(({ value }) => value);
  }
  if (control.matches("details, dialog")) {
    return control.hasAttribute("open") ? [control.matches(":modal") ? "modal" : "open"] : [];
  }
  const { type, checked, value } = /** @type {HTMLInputElement} */ (control);
  return type === "checkbox" || type === "radio" ? (checked ? ["checked"] : []) : [value];
}

/**
 * @param {Element} control
 * @param {string[]} values
 */
function setValues(control, values) {
  const [value] = values;
  if (control instanceof HTMLDialogElement) {
    control.close();
    return value === "modal" ? control.showModal() : value && control.show();
  }
  if (control instanceof HTMLDetailsElement) return control.toggleAttribute("open", Boolean(value));
  if (control instanceof HTMLSelectElement) {
    for (const option of control.options) option.selected = values.includes(option.value);
  } else {
    const isTicked = control.matches("[type=checkbox], [type=radio]");
    // React puts a setter of its own on the element, and would then take the event for no change.
    const [name, to] = isTicked ? ["checked", Boolean(value)] : ["value", value];
    Reflect.set(Object.getPrototypeOf(control), name, to, control);
  }
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
}
