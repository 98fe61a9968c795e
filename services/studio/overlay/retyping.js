// Shows the reviewer's words in the page just as the engine's `wording` will write them to the file.

import { changesFor, onceInBoth, tokensOf } from "./align.js";
import { NOT_PROSE } from "./text.js";

/** @import { Change, Glyph } from "./align.js" */

/**
 * A character of a text node, or a `<br>`.
 * @typedef {{ node: Text | HTMLBRElement, start: number, end: number }} Piece
 */
/** @typedef {Glyph & { first: Piece, more: Piece[] }} PlacedGlyph */

/** These only say something about their words, so they move and go with them. */
const INLINE_MARKUP =
  /^(a|abbr|b|cite|code|del|em|font|i|ins|kbd|mark|q|s|small|span|strong|sub|sup|u)$/;

/** The words are typed in the studio. What this does to the page can always be taken back. */
export class Retyping {
  /** @type {(() => void)[]} */
  #undoings = [];
  /** @type {[Element | null, string]} */
  #wanted = [null, ""];
  #readers = 0;

  /**
   * @param {Element | null} element
   * @param {string} text Empty puts the page's own words back.
   */
  show(element, text) {
    this.undo();
    this.#wanted = [element, text];
    if (this.#readers > 0) return;
    const [root, typed] = [element && text && holderOfAll(element), [...text]];
    if (!root) return;
    const moved = this.#reorder(root, typed);
    const glyphs = glyphsOf(root);
    const worded = new Set([...root.querySelectorAll("*")].filter(hasWords));
    for (const change of changesFor(glyphs, typed, moved).reverse())
      this.#make(change, glyphs, root);

    /** @param {Element} each */
    const isSpent = (each) =>
      isInlineMarkup(each) && worded.has(each) && !hasWords(each) && !each.hasAttribute("id");
    /** @type {(node: Node) => boolean} */
    const isBare = (node) =>
      node instanceof Text ||
      (node instanceof Element && isSpent(node) && [...node.childNodes].every(isBare));
    for (const emptied of [...worded].filter(isBare)) this.#unwrap(emptied);
  }

  undo() {
    this.#wanted = [null, ""];
    for (const undo of this.#undoings.splice(0).reverse()) undo();
  }

  /**
   * If the edit throws, the typed words stay until the reload.
   * @param {() => void} edit
   */
  giveWayTo(edit) {
    const wanted = this.#wanted;
    this.undo();
    try {
      edit();
    } catch (error) {
      this.show(...wanted);
      throw error;
    }
  }

  /**
   * The page keeps its own words until `read` is done, whatever is typed meanwhile.
   * @template T
   * @param {() => Promise<T>} read
   */
  async withheld(read) {
    this.#readers++;
    this.show(...this.#wanted);
    try {
      return await read();
    } finally {
      this.#readers--;
      this.show(...this.#wanted);
    }
  }

  /**
   * Links whose words come in another order now change places.
   * @param {Element} root
   * @param {string[]} typed
   */
  #reorder(root, typed) {
    /** @param {Element} element */
    const words = (element) => tokensOf(glyphsOf(element).map(({ shown }) => shown));
    const [old, next] = [words(root), tokensOf(typed)];
    const found = [...root.children].filter(isInlineMarkup).flatMap((child) => {
      const at = onceInBoth(words(child), old, next)?.to;
      return at === undefined ? [] : [{ child, at }];
    });
    const order = found.toSorted((a, b) => a.at - b.at);
    const [from = [], to = []] = [found, order].map((list) =>
      list.filter((_, index) => found[index] !== order[index]).map(({ child }) => child),
    );
    rearrange(from, to);
    this.#undoings.push(() => rearrange(to, from));
    return to;
  }

  /**
   * @param {Change} change
   * @param {PlacedGlyph[]} glyphs
   * @param {Element} root
   */
  #make({ place, index, text }, glyphs, root) {
    const [previous, { first, more = [] } = {}] = [glyphs[index - 1], glyphs[index] ?? {}];
    if (place === "between") {
      return this.#insertBetween(previous?.more.at(-1) ?? previous?.first, first, text, root);
    }
    if (!first) return;
    if (place !== "over") return this.#insertBeside(first, place, text);
    for (const piece of more.toReversed()) this.#replace(piece, "");
    this.#replace(first, text);
  }

  /**
   * It goes outside any element that holds only one of the two.
   * @param {Piece | undefined} before
   * @param {Piece | undefined} after
   * @param {string} text
   * @param {Element} root
   */
  #insertBetween(before, after, text, root) {
    const holder = before && after ? aroundBoth(before.node, after.node) : root;
    if (before?.node.parentNode === holder) return this.#insertBeside(before, "after", text);
    if (after?.node.parentNode === holder) return this.#insertBeside(after, "before", text);
    const inside = (before ?? after)?.node ?? null;
    const child = [...(holder?.children ?? [])].find((each) => each.contains(inside));
    if (child) this.#add(child, before ? "after" : "before", text);
  }

  /**
   * @param {Piece} piece
   * @param {"before" | "after"} side
   * @param {string} text
   */
  #insertBeside({ node, start, end }, side, text) {
    const at = side === "before" ? start : end;
    if (node instanceof Text) this.#replace({ node, start: at, end: at }, text);
    else this.#add(node, side, text);
  }

  /**
   * @param {Piece} piece
   * @param {string} text
   */
  #replace({ node, start, end }, text) {
    if (!(node instanceof Text)) return;
    const old = node.substringData(start, end - start);
    node.replaceData(start, end - start, text);
    // A script may have written its own words there since.
    this.#undoings.push(() => {
      if (start > node.length || !node.data.startsWith(text, start)) return;
      node.replaceData(start, text.length, old);
    });
  }

  /**
   * @param {Element} neighbour
   * @param {"before" | "after"} side
   * @param {string} text
   */
  #add(neighbour, side, text) {
    const added = new Text(text);
    neighbour[side](added);
    this.#undoings.push(() => added.remove());
  }

  /** @param {Element} element */
  #unwrap(element) {
    const children = [...element.childNodes];
    element.replaceWith(...children);
    this.#undoings.push(() => {
      children[0]?.before(element);
      element.append(...children);
    });
  }
}

/**
 * A space at either end is kept.
 * @param {Element} root
 */
function glyphsOf(root) {
  /** @type {PlacedGlyph[]} */
  const glyphs = [];
  /** @type {(shown: string, piece: Piece, depth: number) => void} */
  const push = (shown, piece, depth) => {
    const [last, isBreak] = [glyphs.at(-1), piece.node instanceof HTMLBRElement];
    if (shown === " " && last?.shown === " ") {
      last.more.push(piece);
      last.isBreak ||= isBreak;
    } else {
      glyphs.push({ shown, run: piece.node, depth, isBreak, first: piece, more: [] });
    }
  };
  /** @type {(element: Element, depth: number) => void} */
  const visit = (element, depth) => {
    for (const node of element.matches(NOT_PROSE) ? [] : element.childNodes) {
      if (node instanceof HTMLBRElement) push(" ", { node, start: 0, end: 0 }, depth);
      if (node instanceof Element) visit(node, depth + 1);
      if (!(node instanceof Text)) continue;
      for (const { 0: run, 1: spaces, index: start } of node.data.matchAll(/(\s+)|\S/gu)) {
        push(spaces ? " " : run, { node, start, end: start + run.length }, depth);
      }
    }
  };
  visit(root, 0);
  return glyphs;
}

/**
 * The innermost element that holds every word.
 * @param {Element} element
 */
function holderOfAll(element) {
  const worded = glyphsOf(element).filter(({ shown }) => shown !== " ");
  const [first, last] = [worded[0], worded.at(-1)];
  return first && last ? aroundBoth(first.run, last.run) : null;
}

/**
 * @param {Node} a
 * @param {Node} b
 */
function aroundBoth(a, b) {
  let outer = a.parentElement;
  while (outer && !outer.contains(b)) outer = outer.parentElement;
  return outer;
}

/** @param {Element} element */
function hasWords(element) {
  return element.textContent.trim() !== "";
}

/** @param {Element} element */
function isInlineMarkup(element) {
  return element instanceof HTMLElement && INLINE_MARKUP.test(element.localName);
}

/**
 * Puts each of `to` where its counterpart in `from` stands.
 * @param {Element[]} from
 * @param {Element[]} to
 */
function rearrange(from, to) {
  const places = from.map((element) => {
    const place = new Text();
    element.replaceWith(place);
    return place;
  });
  for (const [index, element] of to.entries()) places[index]?.replaceWith(element);
}
