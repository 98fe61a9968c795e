// The DOM in document order, without what only the dev server or the review put there.

import { inlineSheets, isLocalSheet } from "./sheets.js";
import { shownAttributes, withoutScriptedStates } from "./state.js";

/**
 * @typedef {object} ListedNode An element if it has a name, and else text.
 * @property {number} depth
 * @property {string} [name]
 * @property {[string, string][]} [attributes]
 * @property {boolean} [foreign] Of SVG or MathML.
 * @property {number} [number]
 * @property {string} [text]
 *
 * @typedef {Map<Element, number>} Indexes Where each element is in the list.
 */

const LEFT_OUT = [
  "script, noscript, template, base",
  "link:not([rel~=stylesheet], [rel~=icon])",
  "vite-error-overlay, vite-plugin-checker-error-overlay, astro-dev-toolbar",
  "nextjs-portal, next-route-announcer, #__next-build-watcher, #svelte-announcer",
  "#webpack-dev-server-client-overlay, #react-refresh-overlay, #djDebug",
  "#__vue-devtools-container__, #vue-inspector-container, #nuxt-devtools-container",
  "#svelte-inspector-host",
].join();

/**
 * @param {Map<string, string>} texts Of the linked stylesheets.
 * @param {(element: Element) => number} [numberOf]
 */
export function listNodes(texts, numberOf) {
  /** @type {ListedNode[]} */
  const nodes = [];
  /** @type {Indexes} */
  const indexes = new Map();

  /** @type {(sheet: CSSStyleSheet, depth: number) => void} */
  const addSheet = (sheet, depth) => {
    if (sheet.disabled || isOverlaySheet(sheet)) return;
    for (const { css, from } of inlineSheets(sheet, texts)) {
      /** @type {[string, string][]} */
      const attributes = [["data-from", from]];
      if (sheet.media.mediaText) attributes.push(["media", sheet.media.mediaText]);
      nodes.push({ depth, name: "style", attributes });
      nodes.push({ depth: depth + 1, text: withoutScriptedStates(css) });
    }
  };

  /** @type {(parent: Node, depth: number) => void} */
  const addChildren = (parent, depth) => {
    for (let child = parent.firstChild; child; child = child.nextSibling) {
      if (child instanceof Text) nodes.push({ depth, text: child.data });
      else if (child instanceof Element) addElement(child, depth);
    }
  };

  /** @type {(element: Element, depth: number) => void} */
  const addElement = (element, depth) => {
    if (element.matches(LEFT_OUT) || element.localName.startsWith("agentic-")) return;
    if (element instanceof HTMLStyleElement || element instanceof HTMLLinkElement) {
      if (element.sheet && isLocalSheet(element.sheet)) return addSheet(element.sheet, depth);
    }
    const isInPage = element.getRootNode() === document;
    if (isInPage) indexes.set(element, nodes.length);
    nodes.push({
      depth,
      name: element.localName,
      attributes: [...shownAttributes(element)],
      foreign: !(element instanceof HTMLElement) || undefined,
      number: isInPage ? numberOf?.(element) : undefined,
    });
    if (element.shadowRoot) {
      nodes.push({ depth: depth + 1, name: "template", attributes: [["shadowrootmode", "open"]] });
      addChildren(element.shadowRoot, depth + 2);
      for (const sheet of element.shadowRoot.adoptedStyleSheets) addSheet(sheet, depth + 2);
    }
    if (element instanceof HTMLTextAreaElement)
      nodes.push({ depth: depth + 1, text: element.value });
    else addChildren(element, depth + 1);
    // Adopted sheets come after all others. In the body they would spoil its `:last-child`.
    const sheetsInBody = () => document.body?.querySelector("style, link[rel~=stylesheet]");
    if (depth === 1 && element === (sheetsInBody() ? document.body : document.head)) {
      for (const sheet of document.adoptedStyleSheets) addSheet(sheet, depth + 1);
    }
  };

  addElement(document.documentElement, 0);
  return { nodes, indexes };
}

/**
 * The studio's overlay adopts a sheet while the reviewer points.
 * @param {CSSStyleSheet} sheet
 */
function isOverlaySheet({ ownerNode, cssRules: [first] }) {
  const isLayer = !ownerNode && first instanceof CSSLayerBlockRule && first.name === "";
  return isLayer && first.cssText.includes("cursor: crosshair !important");
}
