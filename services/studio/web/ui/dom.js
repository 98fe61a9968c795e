/** @typedef {Node | string | false | null | undefined} Child */

/**
 * Makes an element. Strings become text nodes; the studio never parses markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  fill(element, ...children);
  return element;
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  fill(element, ...children);
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children Those that are empty are left out.
 */
export function fill(element, ...children) {
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
}

/**
 * A button that ignores presses while its action is under way. It is not disabled meanwhile, since
 * that would drop the keyboard's focus.
 * @param {Record<string, string>} attributes
 * @param {() => unknown} action
 * @param {Child[]} children
 */
export function button(attributes, action, ...children) {
  const element = h("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", async () => {
    if (element.ariaDisabled) return;
    const result = action();
    if (!(result instanceof Promise)) return;
    element.ariaDisabled = "true";
    await result.finally(() => {
      element.ariaDisabled = null;
    });
  });
  return element;
}

/**
 * @param {number} value
 * @param {number} min Wins over `max`.
 * @param {number} max
 */
export function clamp(value, min, max) {
  return Math.max(min, Math.min(value, max));
}

/**
 * Buttons of which one is pressed. `press` shows which.
 * @template {string} Choice
 * @param {string} label
 * @param {[Choice, Record<string, string>, ...Child[]][]} choices
 * @param {(choice: Choice) => void} choose
 * @param {{ isOneStop?: boolean }} [options] Tab then stops only at the pressed one, and arrows move on.
 */
export function choiceGroup(label, choices, choose, { isOneStop = false } = {}) {
  const buttons = choices.map(([value, attributes, ...children]) =>
    button({ ...attributes, value }, () => choose(value), ...children),
  );
  const role = isOneStop ? "toolbar" : "group";
  const element = h("div", { class: "switch", role, "aria-label": label }, ...buttons);
  element.addEventListener("keydown", ({ key, target }) => {
    const step = isOneStop && { ArrowLeft: -1, ArrowRight: 1 }[key];
    const from = buttons.indexOf(/** @type {HTMLButtonElement} */ (target));
    if (step) buttons.at((from + step) % buttons.length)?.focus();
  });
  return {
    element,
    /** @param {Choice} choice */
    press(choice) {
      for (const each of buttons) {
        each.ariaPressed = String(each.value === choice);
        if (isOneStop) each.tabIndex = each.value === choice ? 0 : -1;
      }
    },
  };
}

/**
 * @param {HTMLElement} element Positioned at its parent's corner.
 * @param {import("../page/messages.js").Rect} box
 * @param {number} scale
 */
export function cover(element, { x, y, width, height }, scale) {
  element.style.transform = `translate(${x * scale}px, ${y * scale}px)`;
  element.style.width = `${width * scale}px`;
  element.style.height = `${height * scale}px`;
  return element;
}

/**
 * Safari ends a composition before the key that ended it arrives, with this code.
 * @param {KeyboardEvent} event
 */
export function isComposing(event) {
  return event.isComposing || event.keyCode === 229;
}
