// What the reviewer sees at a point, which an invisible element on top of it would hide from a click.

import { covers, isShown } from "./geometry.js";

/** These show something of their own. */
const PICTURED = `img, picture, video, audio, canvas, iframe, embed, object, input, select,
  textarea, progress, meter, hr, svg image, svg use`;

/**
 * @param {number} x
 * @param {number} y
 * @returns {{ seen: Element | null, layers: Element[] }} `layers` lie over what is seen.
 */
export function lookAt(x, y) {
  const stack = document.elementsFromPoint(x, y);
  /** @type {Element[]} */
  const candidates = [];
  for (const element of stack) {
    if (!isShown(element) && getComputedStyle(element).display !== "contents") continue;
    const isPainted = paintsAt(element, x, y);
    const isAround = candidates.some((each) => element.contains(each));
    if (!isAround && (isPainted || !isBlankLayer(element, x, y))) candidates.push(element);
    if (isPainted) break;
  }
  // Among boxes that show nothing just here, people mean the closest.
  const sizeOf = (/** @type {Element} */ element) => {
    const { width, height } = element.getBoundingClientRect();
    return width * height;
  };
  const seen = candidates.sort((a, b) => sizeOf(a) - sizeOf(b))[0] ?? stack[0] ?? null;
  return { seen, layers: seen ? stack.slice(0, stack.indexOf(seen)) : [] };
}

/**
 * Runs `find` while the layers at a point let the pointer through. An animation changes no markup.
 * @template T
 * @param {number} x
 * @param {number} y
 * @param {() => T} find
 */
export function beneathLayers(x, y, find) {
  const through = { pointerEvents: ["none", "none"] };
  const lifted = lookAt(x, y).layers.map((layer) => layer.animate(through, 1000));
  const found = find();
  for (const animation of lifted) animation.cancel();
  return found;
}

/**
 * An empty element laid over others, or one whose `::after` reaches out, as a card's link does.
 * @param {Element} element
 * @param {number} x
 * @param {number} y
 */
function isBlankLayer(element, x, y) {
  /** @param {string} [pseudo] */
  const isLaidOver = (pseudo) =>
    ["absolute", "fixed"].includes(getComputedStyle(element, pseudo).position);
  if (element instanceof SVGGeometryElement) return true;
  if (!covers(element, x, y)) return ["::before", "::after"].some(isLaidOver);
  if (!isLaidOver()) return false;
  // Words for screen readers alone take up a pixel.
  const hasSize = (/** @type {Element} */ child) => child.getBoundingClientRect().width > 1;
  return ownTextsOf(element).length === 0 && ![...element.children].some(hasSize);
}

/**
 * @param {Element} element
 * @param {number} x
 * @param {number} y
 */
function paintsAt(element, x, y) {
  if (element.matches(PICTURED) || element.shadowRoot) return true;
  const style = getComputedStyle(element);
  if (element instanceof SVGGeometryElement) {
    return (!isClear(style.fill) && style.fillOpacity !== "0") || !isClear(style.stroke);
  }
  const isDrawn = (/** @type {string} */ pseudo) => {
    const drawn = getComputedStyle(element, pseudo);
    if (["none", "normal"].includes(drawn.content) || drawn.opacity === "0") return false;
    return drawn.content !== '""' || hasGround(drawn);
  };
  const isOnLine = (/** @type {Text} */ text) => {
    const words = new Range();
    words.selectNodeContents(text);
    const isOn = (/** @type {DOMRect} */ line) =>
      x >= line.left && x < line.right && y >= line.top && y < line.bottom;
    return [...words.getClientRects()].some(isOn);
  };
  if (["::before", "::after"].some(isDrawn)) return true;
  const isOutlined = style.borderTopWidth !== "0px" && !isClear(style.borderTopColor);
  const isPainted = hasGround(style) || (isOutlined && !element.firstElementChild);
  return (isPainted && covers(element, x, y)) || ownTextsOf(element).some(isOnLine);
}

/** @param {CSSStyleDeclaration} style */
function hasGround({ backgroundColor, backgroundImage, backdropFilter = "none" }) {
  return !isClear(backgroundColor) || backgroundImage !== "none" || backdropFilter !== "none";
}

/** @param {string} colour As it is computed. */
function isClear(colour) {
  return /^none$|^rgba\(.*, 0\)$|\/ 0\)$/.test(colour);
}

/** @param {Element} element */
function ownTextsOf(element) {
  const texts = [...element.childNodes].filter((node) => node instanceof Text);
  return texts.filter(({ data }) => data.trim());
}
