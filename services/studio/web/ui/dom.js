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
