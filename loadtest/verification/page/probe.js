// Looks at a live page, and tries patches on it. It shares no code with the product.

const PATH = "data-path";
const LOOK = [
  ...["color", "background-color", "background-image", "border-width", "border-radius"],
  ...["box-shadow", "font", "letter-spacing", "text-transform", "text-decoration-line"],
  ...["opacity", "visibility", "display", "content", "padding", "list-style-type"],
];

/** A page's source, with each element's selector written on it before scripts can move it. */
export function withPaths(html) {
  const page = new DOMParser().parseFromString(html, "text/html");
  const mark = (element, path) => {
    element.setAttribute(PATH, path);
    const counts = {};
    for (const child of element.children) {
      counts[child.localName] = (counts[child.localName] ?? 0) + 1;
      mark(
        child,
        `${path} > ${CSS.escape(child.localName)}:nth-of-type(${counts[child.localName]})`,
      );
    }
  };
  mark(page.head, "head");
  mark(page.body, "body");
  const doctype = page.doctype ? new XMLSerializer().serializeToString(page.doctype) : "";
  return doctype + page.documentElement.outerHTML;
}

export const pathOf = (element) => element.getAttribute(PATH);
export const find = (path) => document.querySelector(`[${PATH}="${CSS.escape(path)}"]`);
export const css = (element, name) => getComputedStyle(element).getPropertyValue(name);
export const box = (element) => element.getBoundingClientRect();
export const sideways = () => document.scrollingElement.scrollWidth - innerWidth;

export function lineage(element) {
  return element ? [element, ...lineage(element.parentElement)] : [];
}

/** The boxes of the text directly in an element. */
export function lines(element) {
  const texts = [...element.childNodes].filter((node) => node instanceof Text && node.data.trim());
  return texts.flatMap((text) => {
    const range = new Range();
    range.selectNode(text);
    return [...range.getClientRects()].filter((line) => line.width > 1);
  });
}

export const isShown = (element) =>
  element.checkVisibility({ opacityProperty: true, visibilityProperty: true });

/** Source elements with words of their own, which a reader can scroll to and see. */
export function readable() {
  const found = [...document.body.querySelectorAll(`[${PATH}]`)].filter((element) => {
    if (!(element instanceof HTMLElement && /\p{L}{3}/u.test(element.textContent))) return false;
    if (!isShown(element) || !lines(element).length || element.matches("[x-text]")) return false;
    element.scrollIntoView({ block: "center", behavior: "instant" });
    const [line] = lines(element);
    const [x, y] = [line.x + line.width / 2, line.y + line.height / 2];
    return scrollX === 0 && document.elementFromPoint(x, y) === element;
  });
  for (const element of document.querySelectorAll("*"))
    element.scrollTo({ top: 0, left: 0, behavior: "instant" });
  return found;
}

export const channels = (color) => color.match(/[\d.]+/g).map(Number);
export const rgb = (color) => `rgb(${color.slice(0, 3).map(Math.round)})`;
export const mix = (from, to, share) =>
  [0, 1, 2].map((i) => Math.round(from[i] + (to[i] - from[i]) * share));

export function contrast(...colors) {
  const linear = (value) => (value <= 10 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4);
  const [a, b] = colors.map(
    ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05,
  );
  return Math.max(a / b, b / a);
}

/** The colours of an element's text and ground, or null unless both are plain. */
export function colors(element) {
  const text = channels(css(element, "color"));
  if (text.length > 3 || lineage(element).some((outer) => css(outer, "opacity") !== "1"))
    return null;
  for (const outer of lineage(element)) {
    const ground = channels(css(outer, "background-color"));
    if (
      css(outer, "background-image") !== "none" ||
      ground[3] > 0 ||
      css(outer, "box-shadow").includes("9999px")
    )
      return null;
    if (ground.length === 3) return { text, ground };
  }
  return { text, ground: [255, 255, 255] };
}

/** How every shown element looks, apart from its place and size. */
export function looks() {
  const look = (element, part) => {
    const style = getComputedStyle(element, part);
    return part && style.content === "none"
      ? ""
      : LOOK.map((name) => style.getPropertyValue(name)).join();
  };
  const shown = [...document.body.querySelectorAll("*")].filter(isShown);
  return new Map(
    shown.map((it) => [it, [null, "::before", "::after"].map((part) => look(it, part)).join()]),
  );
}

/** The boxes whose content does not fit them, the page among them. */
export function overfull() {
  const spills = (element) =>
    element.clientWidth > 0 &&
    (element.scrollWidth > element.clientWidth + 1 ||
      (element.scrollHeight > element.clientHeight + 4 &&
        !/auto|scroll/.test(css(element, "overflow-y"))));
  const boxes = [...document.body.querySelectorAll("*")].filter(spills);
  return new Map([
    ...boxes.map((it) => [it, it.scrollWidth - it.clientWidth]),
    [document, sideways()],
  ]);
}

/** Applies a patch to the live page. Returns the elements that it is for, and its undoing. */
export function apply({ selector, action, content, name, old_content, destination, position }) {
  const element = find(selector);
  const keep = (parent) => {
    const children = [...parent.childNodes];
    const restore = () => {
      for (const child of [...parent.childNodes]) if (!children.includes(child)) child.remove();
      children.reduceRight((next, child) => {
        if (child.parentNode !== parent || child.nextSibling !== next)
          parent.insertBefore(child, next);
        return child;
      }, null);
    };
    return restore;
  };
  if (action === "modify_style" || action === "set_attribute") {
    const [key, old] = [name ?? "style", element.getAttribute(name ?? "style")];
    element.setAttribute(key, name ? content : `${old ?? ""};${content}`);
    // Reading it first makes Chromium remove a `style` attribute for good.
    const undo = () =>
      old === null
        ? element.getAttribute(key) && element.removeAttribute(key)
        : element.setAttribute(key, old);
    return { targets: [element], undo };
  }
  const undo = keep(
    ["set_text", "replace_text", "append"].includes(action) ? element : element.parentNode,
  );
  const template = Object.assign(document.createElement("template"), { innerHTML: content ?? "" });
  const added = [...template.content.children];
  const actions = {
    set_text: () => element.replaceChildren(content),
    replace_text: () => element.replaceChildren(element.textContent.replace(old_content, content)),
    append: () => element.append(...added),
    insert_before: () => element.before(...added),
    insert_after: () => element.after(...added),
    replace: () => element.replaceWith(...added),
    delete: () => element.remove(),
    move: () => find(destination)[position](element),
  };
  actions[action]();
  return { targets: /insert|append/.test(action) ? added : [element, ...added], undo };
}
