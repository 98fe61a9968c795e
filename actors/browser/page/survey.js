/**
 * Lists what a settled page shows as the blocks of a wireframe, from back to front.
 * @param {{maxHeight: number, maxParts: number}} options
 */
export default function survey({ maxHeight, maxParts }) {
  const LABEL_CHARS = 4000;
  const TITLE_CHARS = 200;
  /** Of a table's rows, and of its columns, the sketch draws this many. */
  const MOST_CELLS = 40;
  /** From the left of a drawn checkbox, and of a toggle, to its words. */
  const INDENTS = { checkbox: 28, radio: 28, toggle: 50 };
  const ICON_SIDE = 56;
  /** @type {Record<string, string>} */
  const INPUTS = {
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
    hr: "divider",
  };
  const LETTERS = /[\p{L}\p{N}]+/gu;
  const CHOICES =
    "input:is([type=checkbox], [type=radio]), [role=checkbox], [role=radio], [role=switch]";
  const GAUGES = "progress, meter, [role=progressbar], [role=meter]";
  const CONTROLS = `input, select, textarea, button, ${CHOICES}, ${GAUGES}`;
  const NOT_WORDS = `img, svg, video, canvas, iframe, ${CONTROLS}`;

  window.scrollTo({ left: 0, top: 0, behavior: "instant" });
  const page = new DOMRect(0, 0, innerWidth, maxHeight);
  /** @type {object[]} */
  const parts = [];
  /** @typedef {[blockType: string, fields?: object, place?: DOMRect]} Block */
  /**
   * A checkbox and its label are one block. The label has it, and the box has nothing left.
   * @type {Map<Node, Block | null>}
   */
  const joined = new Map();

  /** @type {(a: DOMRect, b: DOMRect) => DOMRect} */
  const intersect = (a, b) => {
    const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
    const [right, bottom] = [Math.min(a.right, b.right), Math.min(a.bottom, b.bottom)];
    return new DOMRect(x, y, Math.max(0, right - x), Math.max(0, bottom - y));
  };
  /** @param {string | null | undefined} text */
  const tidy = (text, most = LABEL_CHARS) =>
    [...(text ?? "").replace(/\s+/g, " ").trim()].slice(0, most).join("");
  /** @param {Element} element */
  const isShown = (element) =>
    element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
    getComputedStyle(element).clip !== "rect(0px, 0px, 0px, 0px)";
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
      !joined.has(node) &&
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
   * The sketch has another font. A little less size keeps the words whole.
   * @param {CSSStyleDeclaration} style
   */
  const drawnSizeOf = (style) => Math.max(6, Math.round(sizeOf(style) * 0.9));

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
    // With a little more room, for the sketch's font.
    const { x, y, width, height } = range.getBoundingClientRect();
    const spare = Math.min(width * 0.1 + 4, 40);
    const left = x - (align === "center" ? spare / 2 : align === "right" ? spare : 0);
    const fontSize = drawnSizeOf(style);
    if (label && width > 1)
      add(blockType, new DOMRect(left, y, width + spare, height), clip, { label, fontSize, align });
  };

  /**
   * Links with only separators between them are a menu. Each is a block, so that it can have a flow.
   * @type {typeof addWords}
   */
  const addRun = (run, parent, clip) => {
    const links = run.flatMap((node) => {
      if (!(node instanceof Element)) return [];
      return node.matches("a[href]") ? [node] : [...node.querySelectorAll("a[href]")];
    });
    /** @param {Node[]} nodes */
    const lettersOf = (nodes) =>
      nodes.flatMap((it) => (it instanceof Comment ? [] : (it.textContent?.match(LETTERS) ?? [])));
    const isMenu = links.length > 1 && lettersOf(links).join("") === lettersOf(run).join("");
    for (const words of isMenu ? links.filter(isShown).map((link) => [link]) : [run])
      addWords(words, parent, clip);
  };

  /**
   * The box around an element's words, without its padding or a mark that is drawn before them.
   * @param {Element} element
   */
  const boxOfWords = (element) => {
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const range = new Range();
    /** @type {DOMRect[]} */
    const boxes = [];
    while (texts.nextNode()) {
      range.selectNode(texts.currentNode);
      if (texts.currentNode.textContent?.trim()) boxes.push(...range.getClientRects());
    }
    const shown = boxes.filter(({ width }) => width > 1);
    const [x, y] = [Math.min(...shown.map((it) => it.x)), Math.min(...shown.map((it) => it.y))];
    const right = Math.max(...shown.map((it) => it.right));
    const bottom = Math.max(...shown.map((it) => it.bottom));
    return shown.length > 0 ? new DOMRect(x, y, right - x, bottom - y) : undefined;
  };

  /**
   * @param {Element} control
   * @param {Element} [label] What shows for it. It may have no words, or be the control itself.
   * @returns {Block}
   */
  const choiceBlock = (control, label = control) => {
    const [box, words] = [label.getBoundingClientRect(), boxOfWords(label)];
    const isPill = !words && box.width > 1.5 * box.height && box.width < 3 * box.height;
    const isRadio = control.matches("[type=radio], [role=radio]");
    const type = isRadio ? "radio" : control.role === "switch" || isPill ? "toggle" : "checkbox";
    const active = control.matches(":checked, [aria-checked=true]");
    if (!words) return [type, { active }, box];
    const start = isShown(control) ? control.getBoundingClientRect().x : box.x;
    const left = Math.max(Math.min(start, words.x - 16), words.x - 2 * INDENTS[type], 0);
    const place = new DOMRect(left, words.y, INDENTS[type] + words.width, words.height);
    const fontSize = drawnSizeOf(getComputedStyle(label));
    return [type, { label: wordsOf(label), fontSize, active }, place];
  };

  /**
   * Many pages hide the real box, and draw one in its label.
   * @param {HTMLInputElement} input
   */
  const joinWithLabel = (input) => {
    const label = [...(input.labels ?? [])].find(isShown);
    const others = [...(label?.querySelectorAll(`img, ${CONTROLS}`) ?? [])];
    if (!label || others.some((other) => other !== input)) return;
    const [box, words] = [input.getBoundingClientRect(), boxOfWords(label)];
    const style = getComputedStyle(label);
    const isBeside = words && words.x >= box.x && words.x - box.right < 48;
    const isLevel = words && words.y < box.bottom && box.y < words.bottom;
    const isPlain = !words || !(hasFill(style) || hasEdge(style));
    if (isPlain && (!isShown(input) || box.width <= 4 || (isBeside && isLevel)))
      joined.set(label, choiceBlock(input, label)).set(input, null);
  };

  /**
   * Also one that is only drawn: a thin track, filled from the left by its first child.
   * @param {Element} element
   */
  const isGauge = (element) => {
    if (element.matches(GAUGES)) return true;
    const [track, bar] = [element.getBoundingClientRect(), element.firstElementChild];
    if (!bar || track.height < 2 || track.height > 32 || track.width < 5 * track.height)
      return false;
    const filled = bar.getBoundingClientRect();
    const [outer, inner] = [getComputedStyle(element), getComputedStyle(bar)];
    return (
      (hasFill(outer) || hasEdge(outer)) &&
      (hasFill(inner) || inner.backgroundImage !== "none") &&
      outer.background !== inner.background &&
      Math.abs(filled.x - track.x) <= 2 &&
      Math.abs(filled.height - track.height) <= 4 &&
      /^[\d\s.,/%]*$/.test(wordsOf(element)) &&
      !element.querySelector("a, button, input")
    );
  };

  /**
   * The label of a table block, if one can show every cell whole. It draws columns of one width,
   * with a line in each cell.
   * @param {HTMLTableElement} table
   * @param {number} fontSize
   */
  const labelOfTable = (table, fontSize) => {
    const isMoreThanWords = (/** @type {Element} */ it) =>
      it.matches(`table, caption, ${NOT_WORDS}`) || looksLikeButton(it) || isGauge(it);
    const shownRows = [...table.rows].filter(isShown);
    const rows = shownRows.map(({ cells }) => [...cells].filter(isShown).map(wordsOf));
    const columns = rows[0]?.length ?? 0;
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    if (!pen || columns < 2 || Math.max(columns, rows.length) > MOST_CELLS) return undefined;
    pen.font = `bold ${fontSize}px Arial`;
    const room = table.getBoundingClientRect().width / columns - 16;
    const fits = (/** @type {string} */ words) =>
      !words.includes("|") && pen.measureText(words).width * 1.05 <= room;
    const label = rows.map((cells) => cells.join(" | ")).join("\n");
    const isWhole = rows.every((cells) => cells.length === columns && cells.every(fits));
    const isPlain = () => ![...table.querySelectorAll("*")].some(isMoreThanWords);
    return isWhole && label.length <= LABEL_CHARS && isPlain() ? label : undefined;
  };

  /**
   * A block that stands for the element and all that is in it, if there is one.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {DOMRect} box
   * @param {string} behind The colour that it lies on.
   * @returns {Block | undefined}
   */
  const wholeBlock = (element, style, box, behind) => {
    const fontSize = drawnSizeOf(style);
    if (element.matches(CHOICES)) return choiceBlock(element);
    if (isGauge(element)) {
      // The sketch draws a bar of this height.
      return ["progress", {}, new DOMRect(box.x, box.y + box.height / 2 - 4, box.width, 8)];
    }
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
      return [blockType, { label, fontSize }];
    }
    const cells = element instanceof HTMLTableElement && labelOfTable(element, fontSize);
    if (cells) return ["table", { label: cells, fontSize }];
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
    if (parts.length >= maxParts || !(isShown(element) || style.display === "contents")) return;
    const whole = joined.has(element)
      ? joined.get(element)
      : wholeBlock(element, style, box, behind);
    if (whole) add(whole[0], whole[2] ?? box, clip, whole[1]);
    if (whole !== undefined) return;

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
        addRun(run, element, inner);
        run = [];
        visit(child, inner, fill);
      }
    }
    addRun(run, element, inner);
    const cell = element instanceof HTMLTableRowElement && element.cells[0];
    const isRuled = (/** @type {Element} */ it) => getComputedStyle(it).borderBottomWidth !== "0px";
    if (cell && [element, cell].some(isRuled))
      add("divider", new DOMRect(box.x, box.bottom - 1, box.width, 1), clip);
  };

  for (const input of document.querySelectorAll("input"))
    if (input.matches(CHOICES)) joinWithLabel(input);
  if (document.body) visit(document.body, page, "rgb(255, 255, 255)");
  const height = document.documentElement.scrollHeight;
  return { title: tidy(document.title, TITLE_CHARS), height, parts };
}
