import { wordDiff } from "../core/word-diff.js";
import { beforeAndAfter, CAPTIONS } from "./crops.js";
import { button, fill, h } from "./dom.js";
import { openHistory } from "./history/version-history.js";
import { noteReach } from "./note-reach.js";

/** @import { Side } from "../core/history.js" */
/** @import { Review } from "../core/review.js" */
/** @import { Note } from "../core/types.js" */

/** How much unchanged text is kept on either side of a change. */
const CONTEXT_CHARS = 60;

/** One note's own before and after: its words at once, and then pictures if they can be made. */
export class NoteResult extends HTMLElement {
  /**
   * @param {Review} review
   * @param {Note} note
   */
  constructor(review, note) {
    super();
    this.#load(review, note).catch((error) => {
      console.warn(error);
      const again = () => this.replaceWith(new NoteResult(review, note));
      fill(this, button({ class: "link" }, again, "Show what changed"));
    });
  }

  /**
   * @param {Review} review
   * @param {Note} note
   */
  async #load(review, note) {
    const sides = await review.history.sides(note);
    if (!sides)
      return fill(this, h("p", { class: "aside" }, "The page wasn’t changed for this note."));
    const [before, after] = sides;
    // Losing track of an element does not mean that it was removed. Another may have its place.
    const isLost = Boolean(before.selector) && !after.selector;
    const place = isLost ? await review.history.inItsPlace(note, sides) : null;
    const isRemoved = note.kind !== "text" && Boolean(place?.isCutOut);
    const words = isRemoved ? removal(before) : isLost ? replacement(place) : change(before, after);
    const shown = h("div", {}, words);
    const pair = { before: before.version, after: after.version };
    const reach = await review.history.reach(note);
    const compare = () => openHistory(review, { ...pair, path: note.path });
    const whole = button({ class: "link" }, compare, "Compare the whole page");
    const waiting = h(
      "p",
      { class: "pending" },
      h("span", { class: "spinner" }),
      "Taking pictures…",
    );
    const foot = h("div", { class: "result-foot" }, whole, waiting);
    fill(this, shown, ...noteReach(review, note, pair, reach), foot);

    const crops = sides.map((side) => (side.selector ? review.history.crop(note, side) : ""));
    /** @type {string[]} */
    let urls = await Promise.all(crops).catch(() => []);
    if (urls.includes("") && !isRemoved) urls = [];
    // The change may lie beside the element, as a new item in its menu does.
    const isBeside =
      before.html === after.html &&
      !note.script_made &&
      !reach.files.some((path) => /\.css$/i.test(path));
    if (isBeside || urls[0] === urls[1]) {
      const pictures = await review.history.pagePictures(note, pair, [note.path]).catch(() => []);
      urls = pictures[0]?.urls ?? urls;
    }
    waiting.remove();
    // A server without a browser has no picture. The words then stay.
    if (urls[0] !== urls[1]) fill(shown, await beforeAndAfter(urls));
  }
}

/** @param {string} text */
function aside(text) {
  return h("p", { class: "aside" }, text);
}

/** @param {Side} before */
function removal({ text }) {
  return text
    ? table([h("del", {}, text)], [h("i", {}, "Removed")])
    : aside("This part was removed.");
}

/** @param {{ before: string, after: string } | null} place */
function replacement(place) {
  const hasNewWords = place && place.before !== place.after;
  return hasNewWords
    ? texts(place.before, place.after)
    : aside("This part of the page was rewritten.");
}

/**
 * @param {Side} before
 * @param {Side} after
 */
function change(before, after) {
  if (before.text !== after.text) return texts(before.text, after.text);
  if (before.html === after.html) {
    return aside("The change lies elsewhere in the source, such as in a style or a part nearby.");
  }
  return h(
    "div",
    { class: "markup" },
    aside("Its markup changed."),
    texts(before.html, after.html),
  );
}

/**
 * @param {string} before
 * @param {string} after
 */
function texts(before, after) {
  /** @type {(Node | string)[][]} */
  const [old = [], next = []] = [];
  let copied = 0;
  /** @param {string} same */
  const keep = (same) => {
    const [head, tail] = [same.slice(0, CONTEXT_CHARS), same.slice(-CONTEXT_CHARS)];
    const parts = [copied > 0 ? head : "", "…", copied + same.length < before.length ? tail : ""];
    for (const side of [old, next])
      side.push(same.length > 2 * CONTEXT_CHARS ? parts.join("") : same);
  };
  for (const { start, end, text } of phrases(before, after)) {
    keep(before.slice(copied, start));
    if (end > start) old.push(h("del", {}, before.slice(start, end)));
    if (text) next.push(h("ins", {}, text));
    copied = end;
  }
  keep(before.slice(copied));
  return table(old, next);
}

/** @param {(Node | string)[][]} sides */
function table(...sides) {
  const rows = sides.flatMap((parts, index) => [
    h("dt", {}, CAPTIONS[index]),
    h("dd", { dir: "auto" }, ...parts),
  ]);
  return h("dl", { class: "text-change" }, ...rows);
}

/**
 * Changes with only a space between them read as one.
 * @param {string} before
 * @param {string} after
 */
function phrases(before, after) {
  /** @type {ReturnType<typeof wordDiff>} */
  const joined = [];
  for (const edit of wordDiff(before, after)) {
    const last = joined.at(-1);
    if (last && before.slice(last.end, edit.start) === " ") {
      Object.assign(last, { end: edit.end, text: `${last.text} ${edit.text}` });
    } else {
      joined.push(edit);
    }
  }
  return joined;
}

customElements.define("note-result", NoteResult);
