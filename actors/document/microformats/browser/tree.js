// A flat copy of any DOM, so that nothing else needs a selector engine and nothing recurses.

/** @import { DomNode } from "./types.js" */
import { isObject } from "./values.js";

const [ELEMENT, TEXT, DOCUMENT] = [1, 3, 9];
/** A reading may copy or visit this many times the page's size, and a little more for small pages. */
const BUDGET_FACTOR = 16;
const BUDGET_FLOOR = 4 << 20;
const NODE_SIZE = 16;
/** Parsers disagree on whether these have children. */
const OPAQUE = ["template", "noscript"];

/**
 * A form's inputs shadow its members: `<input name="attributes">` hides `form.attributes`.
 * @param {object} node
 * @param {string} key
 * @returns {any}
 */
export function member(node, key) {
  const prototype = Object.getPrototypeOf(node);
  return Reflect.get(prototype && key in prototype ? prototype : node, key, node);
}

/**
 * Reads the whole page that `root` is in, since trust is inherited and descriptions go by id.
 * @param {DomNode | null} root `null`, which is what linkedom makes of no HTML, is an empty page
 */
export function snapshot(root) {
  const start = root ?? { nodeType: DOCUMENT, nodeName: "#document", childNodes: [] };
  if (!isObject(start) || typeof member(start, "nodeType") !== "number") {
    throw new TypeError("Give a DOM element or document. HTML must be parsed first.");
  }
  /** @type {DomNode} */
  let top = start;
  while (member(top, "parentNode")) top = member(top, "parentNode");
  const { elements } = new Tree(top);
  const found = elements.find(({ node }) => node === start);
  if (!found) throw new TypeError("The root is inside a template or noscript, which is not read.");
  if (member(top, "nodeType") !== DOCUMENT) return found;
  // linkedom adds no `html` around a page that has none, and gives its first element as the root.
  const [document] = elements;
  const [first, second] = elements.filter(({ parent }) => parent === document);
  return found === document || found === first ? ((second ? document : first) ?? found) : found;
}

class Tree {
  /**
   * Elements and texts in document order, so a subtree is a run of them.
   * @type {(Item | string)[]}
   */
  nodes = [];
  #budget = BUDGET_FLOOR;

  /** @param {DomNode} top */
  constructor(top) {
    const open = [this.#open(top, undefined)];
    for (let last = open.at(-1); last; last = open.at(-1)) {
      const node = last.children.pop();
      const type = node && member(node, "nodeType");
      if (!node) {
        last.item.end = this.nodes.length;
        open.pop();
      } else if (type === ELEMENT) {
        open.push(this.#open(node, last.item));
      } else if (type === TEXT && node.nodeValue) {
        this.nodes.push(node.nodeValue);
        this.#budget += BUDGET_FACTOR * (NODE_SIZE + node.nodeValue.length);
      }
    }
    this.elements = this.nodes.filter((node) => typeof node !== "string");
  }

  /**
   * @param {DomNode} node
   * @param {Item | undefined} parent
   */
  #open(node, parent) {
    const item = new Item(this, node, parent);
    this.nodes.push(item);
    this.#budget += BUDGET_FACTOR * NODE_SIZE;
    for (const [name, value] of item.attributes) {
      this.#budget += BUDGET_FACTOR * (name.length + value.length);
    }
    /** @type {DomNode[]} */
    const children = OPAQUE.includes(item.tag) ? [] : Array.from(member(node, "childNodes"));
    return { item, children: children.reverse() };
  }

  /** @param {number} work */
  spend(work) {
    this.#budget -= work;
    if (this.#budget < 0) {
      throw new RangeError("The page's annotations repeat its content too many times to be read.");
    }
  }

  /**
   * Counts a text that the result is about to repeat.
   * @template {string | undefined} Text
   * @param {Text} text
   */
  copy(text) {
    this.spend(text?.length ?? 0);
    return text;
  }
}

/** An element, with what it takes from those around it. None of that can be undone further in. */
export class Item {
  /** @type {Map<string, string>} */
  attributes = new Map();
  excluded = false;
  /** Written by someone other than the publisher. */
  quarantined = false;
  isInDisabledSet = false;

  /**
   * @param {Tree} tree
   * @param {DomNode} node
   * @param {Item | undefined} parent
   */
  constructor(tree, node, parent) {
    this.tree = tree;
    this.node = node;
    this.parent = parent;
    this.start = tree.nodes.length;
    this.end = this.start + 1;
    this.tag = String(member(node, "nodeName")).toLowerCase();
    for (const { name, value } of Array.from(member(node, "attributes") ?? [])) {
      if (!this.has(name.toLowerCase())) this.attributes.set(name.toLowerCase(), value);
    }
    this.excluded = parent?.excluded || this.isDistrusted || this.annotation("ignore") === "true";
    this.quarantined =
      parent?.quarantined ||
      this.isDistrusted ||
      (this.annotation("provenance") ?? "publisher") !== "publisher";
    this.isInDisabledSet =
      parent?.isInDisabledSet || (this.tag === "fieldset" && this.has("disabled"));
  }

  /** @param {string} name */
  attribute(name) {
    return this.attributes.get(name);
  }

  /** @param {string} name */
  has(name) {
    return this.attributes.has(name);
  }

  /** @param {string} name what follows `data-agent-` */
  annotation(name) {
    return this.attributes.get(`data-agent-${name}`);
  }

  /**
   * An annotation for which empty means unset.
   * @param {string} name
   */
  filled(name) {
    return this.annotation(name) || undefined;
  }

  get isResource() {
    return this.attribute("data-agent") === "resource";
  }

  get isAction() {
    return this.attribute("data-agent") === "action";
  }

  get isDisabled() {
    return this.isInDisabledSet || this.has("disabled");
  }

  /** A misspelt level is no reason to trust anything. */
  get isDistrusted() {
    return !["system", "verified", undefined].includes(this.annotation("trust"));
  }

  get isCode() {
    return this.tag === "script" || this.tag === "style";
  }

  /** @param {Item} other */
  contains(other) {
    return this.start <= other.start && other.start < this.end;
  }

  /**
   * The first of this element and those around it that passes the test.
   * @param {(item: Item) => unknown} test
   */
  nearest(test) {
    for (let item = /** @type {Item | undefined} */ (this); item; item = item.parent) {
      this.tree.spend(1);
      if (test(item)) return item;
    }
    return undefined;
  }

  /** @returns {Item[]} */
  descendants() {
    this.tree.spend(this.end - this.start);
    return this.tree.nodes.slice(this.start + 1, this.end).filter((it) => typeof it !== "string");
  }

  /** @returns {Item[]} */
  subtree() {
    return [this, ...this.descendants()];
  }

  /**
   * The untrimmed text, by default without code and excluded regions.
   * @param {(item: Item) => boolean} [skip]
   */
  text(skip = (item) => item.isCode || item.excluded) {
    let text = "";
    for (let index = this.start; index < this.end; ) {
      const node = this.tree.nodes[index] ?? "";
      this.tree.spend(1);
      if (typeof node === "string") text += this.tree.copy(node);
      index = typeof node !== "string" && skip(node) ? node.end : index + 1;
    }
    return text;
  }

  /** A script's source. */
  source() {
    return this.text(() => false);
  }
}
