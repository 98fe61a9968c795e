/**
 * Lists what a settled page shows as the blocks of a wireframe, from back to front.
 * @param {{maxHeight: number, maxParts: number}} options
 */
export default function survey({ maxHeight, maxParts }) {
  const LABEL_CHARS = 600;
  const ICON_SIDE = 56;
  /** @type {Record<string, string>} */
  const INPUTS = {
    checkbox: "checkbox",
    radio: "radio",
    range: "slider",
    search: "search",
    button: "button",
    submit: "button",
    reset: "button",
  };
  /** @type {Record<string, string>} */
  const ELEMENTS = {
    textarea: "textarea",
    select: "select",
    video: "video",
    iframe: "video",
    canvas: "chart",
    progress: "progress",
    meter: "progress",
    hr: "divider",
  };
  const NOT_WORDS = "img, svg, video, canvas, iframe, input, select, textarea, button";

  window.scrollTo({ left: 0, top: 0, behavior: "instant" });
  const page = new DOMRect(0, 0, innerWidth, maxHeight);
  /** @type {object[]} */
  const parts = [];

  /** @type {(a: DOMRect, b: DOMRect) => DOMRect} */
  const intersect = (a, b) => {
    const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
    const [right, bottom] = [Math.min(a.right, b.right), Math.min(a.bottom, b.bottom)];
    return new DOMRect(x, y, Math.max(0, right - x), Math.max(0, bottom - y));
  };
  /** @param {string | null | undefined} text */
  const tidy = (text) =>
    [...(text ?? "").replace(/\s+/g, " ").trim()].slice(0, LABEL_CHARS).join("");
  /** @param {Element} element */
  // biome-ignore lint/performance/useDomNodeTextContent: only the words that show are wanted
  const shownText = (element) => (element instanceof HTMLElement ? element.innerText : "");
  /** @param {Element} element */
  const wordsOf = (element) => tidy(shownText(element));
  /** @param {CSSStyleDeclaration} style */
  const hasFill = (style) => !/^rgba\(.*, 0\)$|\/ 0\)$/.test(style.backgroundColor);
  /** @param {CSSStyleDeclaration} style */
  const hasEdge = (style) =>
    Number.parseFloat(style.borderLeftWidth) * Number.parseFloat(style.borderTopWidth) > 0;
  /** @param {Element} element */
  const looksLikeButton = (element) => {
    const style = getComputedStyle(element);
    const isBoxed = hasFill(style) || hasEdge(style) || style.backgroundImage !== "none";
    return element.matches("a, button") && isBoxed && element.getBoundingClientRect().height < 90;
  };
  /** @type {(node: Node) => boolean} */
  const isRunningText = (node) =>
    !(node instanceof Element) ||
    node.matches("br") ||
    (getComputedStyle(node).display === "inline" &&
      !node.matches(NOT_WORDS) &&
      !looksLikeButton(node) &&
      [...node.childNodes].every(isRunningText));

  /** @type {(blockType: string, box: DOMRect, clip: DOMRect, more?: object) => void} */
  const add = (blockType, box, clip, more) => {
    const { x, y, width, height } = intersect(box, clip);
    if (width < 4 || height < (blockType === "divider" ? 1 : 4)) return;
    const place = Object.entries({ x, y, width, height }).map(([name, at]) => [
      name,
      Math.round(at),
    ]);
    parts.push({ blockType, ...Object.fromEntries(place), ...more });
  };
  /** @param {CSSStyleDeclaration} style */
  const sizeOf = (style) =>
    Math.min(400, Math.max(6, Math.round(Number.parseFloat(style.fontSize))));

  /**
   * @param {Node[]} run Neighbours that read as one text.
   * @param {Element} parent
   * @param {DOMRect} clip
   */
  const addWords = (run, parent, clip) => {
    const said = run.filter((node) => !(node instanceof Comment) && node.textContent?.trim());
    const [first, last] = [said[0], said.at(-1)];
    if (!first || !last) return;
    const range = new Range();
    range.setStartBefore(first);
    range.setEndAfter(last);
    const owner = first === last && first instanceof Element ? first : parent;
    const style = getComputedStyle(owner);
    const spoken = run.map((node) =>
      node instanceof Element ? shownText(node) || " " : node instanceof Text ? node.data : "",
    );
    const [label, size] = [tidy(spoken.join("")), sizeOf(style)];
    const isHeading = owner.closest("h1, h2, h3, h4, h5, h6") || size >= 24;
    const blockType = isHeading ? "heading" : owner.closest("a[href]") ? "link" : "text";
    const align = ["center", "right"].find((side) => style.textAlign.endsWith(side));
    // The sketch has another font. A little more room and a little less size keep the words whole.
    const { x, y, width, height } = range.getBoundingClientRect();
    const spare = Math.min(width * 0.1 + 4, 40);
    const left = x - (align === "center" ? spare / 2 : align === "right" ? spare : 0);
    const fontSize = Math.max(6, Math.round(size * 0.9));
    if (label && width > 1)
      add(blockType, new DOMRect(left, y, width + spare, height), clip, { label, fontSize, align });
  };

  /**
   * A block that stands for the element and all that is in it, if there is one.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {DOMRect} box
   * @param {string} behind The colour that it lies on.
   * @returns {[string, object?] | undefined}
   */
  const wholeBlock = (element, style, box, behind) => {
    const fontSize = Math.max(6, Math.round(sizeOf(style) * 0.9));
    if (element.matches("img, svg")) {
      if (Math.max(box.width, box.height) <= ICON_SIDE) return ["icon"];
      const isRound = Number.parseFloat(style.borderRadius) >= Math.min(50, box.width / 2);
      return isRound
        ? ["avatar"]
        : ["image", { label: box.height > 100 ? tidy(element.getAttribute("alt")) : "" }];
    }
    if (element instanceof HTMLInputElement) {
      const blockType = INPUTS[element.type] ?? "input";
      const label = tidy(blockType === "button" ? element.value : element.placeholder);
      return [blockType, { label, fontSize, active: element.checked }];
    }
    if (element instanceof HTMLTableElement && !element.querySelector(`table, ${NOT_WORDS}`)) {
      const rows = [...element.rows].slice(0, 20);
      const lines = rows.map(({ cells }) =>
        [...cells].map((cell) => wordsOf(cell).slice(0, 24)).join(" | "),
      );
      return ["table", { label: lines.join("\n").slice(0, 3000), fontSize }];
    }
    if (element.matches("button") || looksLikeButton(element)) {
      const label = wordsOf(element);
      const active = hasFill(style) && style.backgroundColor !== behind;
      return label ? ["button", { label, fontSize, active }] : ["icon"];
    }
    const blockType = ELEMENTS[element.localName];
    const chosen = element instanceof HTMLSelectElement && element.selectedOptions[0]?.text;
    return blockType
      ? [blockType, { label: tidy(chosen || element.getAttribute("placeholder")) }]
      : undefined;
  };

  /**
   * @param {Element} element
   * @param {DOMRect} clip
   * @param {string} behind The colour that it lies on.
   */
  const visit = (element, clip, behind) => {
    const [style, box] = [getComputedStyle(element), element.getBoundingClientRect()];
    const isShown = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    if (parts.length >= maxParts || !(isShown || style.display === "contents")) return;
    const whole = wholeBlock(element, style, box, behind);
    if (whole) return add(whole[0], box, clip, whole[1]);

    const fill = hasFill(style) ? style.backgroundColor : behind;
    const isPicture = style.backgroundImage.includes("url(");
    const standsOut = fill !== behind || hasEdge(style) || style.boxShadow !== "none" || isPicture;
    if (standsOut && element !== document.body && box.height >= 24 && box.width >= 40) {
      const holder = box.width > innerWidth * 0.9 ? "section" : "card";
      add(isPicture && !wordsOf(element) ? "image" : holder, box, clip);
    }
    const clips = style.overflow !== "visible" && element !== document.body;
    const inner = clips ? intersect(clip, box) : clip;
    /** @type {Node[]} */
    let run = [];
    for (const child of [...(element.shadowRoot?.childNodes ?? []), ...element.childNodes]) {
      if (isRunningText(child)) run.push(child);
      else if (child instanceof Element) {
        addWords(run, element, inner);
        run = [];
        visit(child, inner, fill);
      }
    }
    addWords(run, element, inner);
  };

  if (document.body) visit(document.body, page, "rgb(255, 255, 255)");
  const height = document.documentElement.scrollHeight;
  return { title: tidy(document.title), height, parts };
}
