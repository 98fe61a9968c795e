/**
 * Readies a settled page for its picture, and reports what a snapshot cannot: the sizes that style
 * sheets ask for, as opposed to those that layout arrives at, and what its scripts threw.
 * @param {{focus: number | null}} options An element to bring into view in the boxes that scroll it.
 * @returns {{sizes: Record<string, string>, errors: object[]}} The sizes are by stamp.
 */
export default function pose({ focus }) {
  const STAMP = "data-agentic-node";

  /** @type {Record<string, string>} */
  const sizes = {};
  const deferred = [];
  for (const element of /** @type {NodeListOf<HTMLElement>} */ (
    document.querySelectorAll(`[${STAMP}]`)
  )) {
    const style = element.computedStyleMap();
    if (String(style.get("content-visibility")) === "auto") deferred.push(element);
    const asked = ["width", "height"].map((side) => {
      if ([side, `max-${side}`].some((name) => /^0(px|%)$/.test(String(style.get(name)))))
        return "0";
      // Scripts write inline sizes in answer to reflow.
      return element.style?.getPropertyValue(side) ? "auto" : String(style.get(side));
    });
    if (asked.some((side) => side !== "auto"))
      sizes[element.getAttribute(STAMP) ?? ""] ??= asked.join(" by ");
  }
  for (const element of deferred) element.style.contentVisibility = "visible";

  const behavior = "instant";
  document.querySelector(`[${STAMP}="${focus}"]`)?.scrollIntoView({ block: "center", behavior });
  // A fragment, a focused field or the line above may have scrolled the window.
  window.scrollTo({ left: 0, top: 0, behavior });
  return { sizes, errors: Reflect.get(window, Symbol.for("agentic-html.errors")) };
}
