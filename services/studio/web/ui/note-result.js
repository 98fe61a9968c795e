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
    const shown = h("div", {}, texts(before, after));
    const pair = { before: before.version, after: after.version };
    const reach = await review.history.reach(note);
    const compare = () => openHistory(review, { ...pair, path: note.path });
    const whole = button({ class: "link" }, compare, "Compare the whole page");
    fill(this, shown, ...noteReach(review, note, pair, reach), whole);

    const crops = sides.map((side) => (side.selector ? review.history.crop(note, side) : ""));
    let urls = await Promise.all(crops).catch(() => []);
    // The change may lie beside the element, as a new item in its menu does.
    const isBeside =
      before.html === after.html && !reach.files.some((path) => /\.css$/i.test(path));
    if (isBeside || urls[0] === urls[1]) {
      const pictures = await review.history.pagePictures(note, pair, [note.path]).catch(() => []);
      urls = pictures[0]?.urls ?? urls;
    }
    // A server without a browser has no picture. The words then stay.
    if (urls[0] !== urls[1]) fill(shown, await beforeAndAfter(urls));
  }
}

/**
 * @param {Side} before
 * @param {Side} after
 */
function texts(before, after) {
  if (before.text === after.text) {
    const what = !after.selector
      ? "This part was removed."
      : before.text && "The words here are the same.";
    return what && h("p", { class: "aside" }, what);
  }
  /** @type {(Node | string)[][]} */
  const [old = [], next = []] = [];
  let copied = 0;
  /** @param {string} same */
  const keep = (same) => {
    const [head, tail] = [same.slice(0, CONTEXT_CHARS), same.slice(-CONTEXT_CHARS)];
    const parts = [
      copied > 0 ? head : "",
      "…",
      copied + same.length < before.text.length ? tail : "",
    ];
    for (const side of [old, next])
      side.push(same.length > 2 * CONTEXT_CHARS ? parts.join("") : same);
  };
  for (const { start, end, text } of phrases(before.text, after.text)) {
    keep(before.text.slice(copied, start));
    if (end > start) old.push(h("del", {}, before.text.slice(start, end)));
    if (text) next.push(h("ins", {}, text));
    copied = end;
  }
  keep(before.text.slice(copied));
  const rows = [old, after.selector ? next : [h("i", {}, "Removed")]].flatMap((parts, index) => [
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
