// Brings the difference between two versions' sources into the running page. That is done only where
// the page's scripts would have made nothing of the change, had they started afresh.

import { takeStamp } from "./source-map.js";
import { kindOf } from "./stand-ins.js";

/** @import { SourceMap } from "./source-map.js" */

/** A change to one of these runs or loads something. */
const LOADING = `script, template, link, base, meta[http-equiv], iframe, frame, object, embed,
  noframes, :is(video, audio) > *`;
/** Scripts look for these as they start. */
const WIRED = "button, input, select, textarea, form, dialog, canvas, code, [role], [tabindex]";
/** Attributes that only the browser reads. */
const PLAIN_ATTRIBUTE = /^(?!data-|id$|is$|on|v-|x-|ng-|hx-|[:@])/;
/** Finding counterparts among changed siblings takes their number squared. */
const MAX_COMPARISONS = 250_000;
/** Shorter words turn up in a page by chance. */
const LEAST_COPIED = 4;

/** @type {(condition: unknown) => asserts condition} */
const reloadUnless = (condition) => {
  if (!condition) throw new Error("The page must be loaded again");
};

/**
 * `DOMParser` runs no scripts, so it would take what is in a `<noscript>` for markup.
 * @param {string} html
 */
const opaque = (html) => html.replace(/<(\/?)noscript\b/gi, "<$1noframes");

/** One edit, worked out in full before the page is touched. */
export class Morph {
  #source;
  /**
   * Of the elements of both sources.
   * @type {WeakMap<Element, number>}
   */
  #numbers = new WeakMap();
  /**
   * The page's elements, as the new version numbers them.
   * @type {Map<number, Element>}
   */
  #renumbered = new Map();
  /** @type {(() => void)[]} */
  #steps = [];
  #before;
  #hasScripts;
  /** Only words and inline styles may change. */
  #keepsStructure;

  /**
   * Throws if the edit cannot be made in place.
   * @param {SourceMap} source
   * @param {string} before The stamped HTML that the page has.
   * @param {string} after
   * @param {boolean} isStrict The page must still be as it was written, and keep what scripts look for.
   */
  constructor(source, before, after, isStrict) {
    this.#source = source;
    const [old, fresh] = [this.#parse(before), this.#parse(after)];
    const loadingIn = (/** @type {Element} */ root) =>
      [...root.querySelectorAll(LOADING)].map((each) => each.outerHTML).join();
    reloadUnless(loadingIn(old) === loadingIn(fresh));
    // In the page, these have become shadow roots.
    for (const root of [old, fresh]) {
      for (const each of root.querySelectorAll("template[shadowrootmode]")) each.remove();
    }
    this.#before = old;
    this.#hasScripts = old.querySelector("script:not([type$=json])") !== null;
    this.#keepsStructure = isStrict && this.#hasScripts;
    const isAsWritten = () => opaque(document.documentElement.outerHTML) === old.outerHTML;
    reloadUnless(!isStrict || (!old.querySelector("canvas") && isAsWritten()));
    this.#compare(old, fresh);
  }

  apply() {
    for (const step of this.#steps) step();
    this.#source.renumber(this.#renumbered);
  }

  /** @param {string} html */
  #parse(html) {
    const root = new DOMParser().parseFromString(opaque(html), "text/html").documentElement;
    root.querySelector("script[data-version]")?.remove();
    for (const element of subtreeOf(root)) {
      const node = takeStamp(element);
      if (node !== null) this.#numbers.set(element, node);
    }
    return root;
  }

  /**
   * @param {Element} old
   * @returns {Element | null | undefined}
   */
  #known(old) {
    const node = this.#numbers.get(old);
    if (node !== undefined) return this.#source.known(node);
    // The parser supplied it, as it does a `<tbody>`.
    if (old.matches("html, head, body")) return document.querySelector(old.localName);
    const parent = old.firstElementChild && this.#known(old.firstElementChild)?.parentElement;
    return parent?.localName === old.localName ? parent : null;
  }

  /** @param {Element} old */
  #live(old) {
    const live = this.#known(old);
    reloadUnless(live?.isConnected);
    return live;
  }

  /**
   * @param {Element | undefined} fresh
   * @param {Element | null | undefined} live
   */
  #number(fresh, live) {
    const node = fresh && this.#numbers.get(fresh);
    if (node !== undefined && live && !this.#renumbered.has(node)) this.#renumbered.set(node, live);
  }

  /**
   * @param {Element} old
   * @param {Element} fresh
   */
  #compare(old, fresh) {
    if (old.isEqualNode(fresh)) {
      const twins = subtreeOf(fresh);
      for (const [at, each] of subtreeOf(old).entries()) this.#number(twins[at], this.#known(each));
      return;
    }
    this.#number(fresh, this.#known(old));
    for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
      if (old.getAttribute(name) !== fresh.getAttribute(name)) this.#setAttribute(old, fresh, name);
    }
    /** @type {[Element | null, Element | null]} */
    let previous = [null, null];
    for (const pair of [...counterparts([...old.children], [...fresh.children]), null]) {
      const gone = nodesBetween(old, previous[0], pair?.[0]);
      const come = nodesBetween(fresh, previous[1], pair?.[1]);
      const isSame = gone.length === come.length && gone.every((it, at) => isEqual(it, come[at]));
      if (!isSame || gone.some((it) => it instanceof Element)) {
        this.#replace(old, previous[0], gone, come);
      }
      if (pair) this.#compare(...pair);
      previous = pair ?? previous;
    }
  }

  /**
   * Classes and styles are changed one by one, since scripts keep their own among them.
   * @param {Element} old
   * @param {Element} fresh
   * @param {string} name
   */
  #setAttribute(old, fresh, name) {
    const [live, attribute] = [this.#live(old), fresh.getAttributeNode(name)];
    reloadUnless(!this.#keepsStructure || name === "style");
    const isOwn = name === "class" || name === "style";
    reloadUnless(!this.#hasScripts || isOwn || (PLAIN_ATTRIBUTE.test(name) && !isCustom(old)));
    if (live.getAttribute(name) === old.getAttribute(name)) {
      const copy = attribute && document.importNode(attribute);
      this.#steps.push(() => (copy ? live.setAttributeNode(copy) : live.removeAttribute(name)));
    } else if (name === "class") {
      const only = (/** @type {Element} */ one, /** @type {Element} */ other) =>
        [...one.classList].filter((each) => !other.classList.contains(each));
      this.#steps.push(() => live.classList.remove(...only(old, fresh)));
      this.#steps.push(() => live.classList.add(...only(fresh, old)));
    } else {
      reloadUnless(name === "style" && live instanceof HTMLElement);
      const [was, now] = [old, fresh].map((each) => /** @type {HTMLElement} */ (each).style);
      reloadUnless(was && now);
      for (const property of new Set([...was, ...now])) {
        const [value, priority] = [
          now.getPropertyValue(property),
          now.getPropertyPriority(property),
        ];
        if (value === was.getPropertyValue(property)) continue;
        reloadUnless(live.style.getPropertyValue(property) === was.getPropertyValue(property));
        this.#steps.push(() => live.style.setProperty(property, value, priority));
      }
    }
  }

  /**
   * Puts the nodes that `come` in the place of those that are `gone`, which follow `previous`.
   * @param {Element} parent
   * @param {Element | null} previous
   * @param {ChildNode[]} gone
   * @param {ChildNode[]} come
   */
  #replace(parent, previous, gone, come) {
    const [holder, anchor] = [this.#live(parent), previous && this.#live(previous)];
    // The page must still have them as the source did.
    let next = anchor ? anchor.nextSibling : holder.firstChild;
    const lives = gone.map((old) => {
      const live = next;
      reloadUnless(
        live && (old instanceof Element ? live === this.#known(old) : isEqual(live, old)),
      );
      next = live.nextSibling;
      return live;
    });
    if (this.#hasScripts) {
      reloadUnless(gone.length > 0 || !next || next instanceof Element);
      reloadUnless(parent.children.length > 0 || !next);
      reloadUnless(!gone.some((old) => this.#isCopied(old)));
      const elements = [...gone, ...come].filter((each) => each instanceof Element);
      reloadUnless(!this.#keepsStructure || elements.length === 0);
      reloadUnless(!elements.some((each) => this.#isScripted(each, parent)));
    }
    const copies = come.map((fresh) => {
      const copy = document.importNode(fresh, true);
      if (fresh instanceof Element && copy instanceof Element) {
        const twins = subtreeOf(fresh);
        for (const [at, each] of subtreeOf(copy).entries()) this.#number(twins[at], each);
      }
      return copy;
    });
    this.#steps.push(() => {
      const [[live], [copy]] = [lives, copies];
      // A script may hold on to a text node.
      if (lives.length * copies.length === 1 && live instanceof Text && copy instanceof Text) {
        live.data = copy.data;
        return;
      }
      for (const each of lives) each.remove();
      if (anchor) anchor.after(...copies);
      else holder.prepend(...copies);
    });
  }

  /**
   * Whether a script has repeated these words, as in a table of contents.
   * @param {ChildNode} old
   */
  #isCopied(old) {
    const words = old.textContent?.trim() ?? "";
    const countIn = (/** @type {Element} */ root) => root.textContent.split(words).length;
    return (
      words.length >= LEAST_COPIED && countIn(document.documentElement) > countIn(this.#before)
    );
  }

  /**
   * Whether scripts would look after this element: it is a control, or of a kind that they have
   * changed or hidden, as one slide is among others.
   * @param {Element} element
   * @param {Element} parent In the old source.
   */
  #isScripted(element, parent) {
    const all = subtreeOf(element);
    const isWired = (/** @type {Element} */ each) =>
      each.matches(`${WIRED}, ${LOADING}`) ||
      isCustom(each) ||
      each.getAttributeNames().some((name) => name !== "id" && !PLAIN_ATTRIBUTE.test(name));
    if (all.some(isWired)) return true;
    const classes = new Set(all.flatMap((each) => [...each.classList]));
    const siblings = [...parent.children].filter((each) => each.localName === element.localName);
    const kin = [...classes].flatMap((name) => [...this.#before.getElementsByClassName(name)]);
    const isHidden = (/** @type {Element} */ old) =>
      getComputedStyle(this.#live(old)).display === "none";
    const isChanged = (/** @type {Element} */ old) =>
      attributesOf(old) !== attributesOf(this.#live(old));
    return siblings.some(isHidden) || [...siblings, ...kin].some((it) => isChanged(it));
  }
}

/**
 * Pairs old and new siblings in order: first those that are equal, then those of a kind.
 * @param {Element[]} olds
 * @param {Element[]} news
 * @param {((a: Element, b: Element) => boolean)[]} tests
 * @returns {[Element, Element][]}
 */
function counterparts(olds, news, tests = [isEqual, isOfOneClass, isOfOneKind]) {
  const [test, ...weaker] = tests;
  if (!test) return [];
  /** @type {(a?: Element, b?: Element) => boolean} */
  const fits = (a, b) => a !== undefined && b !== undefined && test(a, b);
  const zip = (/** @type {Element[]} */ as, /** @type {Element[]} */ bs) =>
    as.map((each, at) => /** @type {[Element, Element]} */ ([each, bs[at]]));
  const most = Math.min(olds.length, news.length);
  let [head, tail] = [0, 0];
  while (head < most && fits(olds[head], news[head])) head++;
  while (head + tail < most && fits(olds.at(-1 - tail), news.at(-1 - tail))) tail++;
  const [oldEnd, newEnd] = [olds.length - tail, news.length - tail];
  reloadUnless((oldEnd - head) * (newEnd - head) <= MAX_COMPARISONS);

  const pairs = zip(olds.slice(0, head), news);
  let [oldFrom, newFrom] = [head, head];
  for (let at = head; at <= newEnd; at++) {
    let found = at === newEnd ? oldEnd : oldFrom;
    while (found < oldEnd && !fits(olds[found], news[at])) found++;
    if (found === oldEnd && at < newEnd) continue;
    pairs.push(...counterparts(olds.slice(oldFrom, found), news.slice(newFrom, at), weaker));
    if (at < newEnd) pairs.push(...zip(olds.slice(found, found + 1), news.slice(at, at + 1)));
    [oldFrom, newFrom] = [found + 1, at + 1];
  }
  return [...pairs, ...zip(olds.slice(oldEnd), news.slice(newEnd))];
}

/**
 * @param {Node} a
 * @param {Node} [b]
 */
function isEqual(a, b) {
  return a.isEqualNode(b ?? null);
}

/** @type {(a: Element, b: Element) => boolean} */
const isOfOneKind = (a, b) => kindOf(a) === kindOf(b);

/** @type {(a: Element, b: Element) => boolean} */
const isOfOneClass = (a, b) =>
  isOfOneKind(a, b) && a.getAttribute("class") === b.getAttribute("class");

/** @param {Element} element */
function isCustom(element) {
  return element.localName.includes("-");
}

/** @param {Element} element */
function attributesOf(element) {
  return JSON.stringify([...element.attributes].map(({ name, value }) => [name, value]));
}

/** @param {Element} root */
function subtreeOf(root) {
  return [root, ...root.querySelectorAll("*")];
}

/**
 * @param {Element} parent
 * @param {Element | null} after
 * @param {Element} [before]
 */
function nodesBetween(parent, after, before) {
  const nodes = [];
  let node = after ? after.nextSibling : parent.firstChild;
  for (; node && node !== before; node = node.nextSibling) nodes.push(node);
  return nodes;
}
