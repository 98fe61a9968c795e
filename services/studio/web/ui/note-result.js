import { wordDiff } from "../core/word-diff.js";
import { button, fill, h } from "./dom.js";
import { openHistory } from "./history/version-history.js";
import { openPictures } from "./modal.js";

/** @import { Side } from "../core/history.js" */
/** @import { Review } from "../core/review.js" */
/** @import { Note } from "../core/types.js" */

const CAPTIONS = ["Before", "After"];
/** Crops wider than this, for their height, are stacked. */
const WIDE = 1.8;
const HEIGHT = 140;
const STACKED_HEIGHT = 96;
/** A tall crop is cut off at its foot sooner than shrunk below this. */
const LEAST_WIDTH = 120;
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
    const compare = () => openHistory(review, { before: before.version, after: after.version });
    fill(this, shown, button({ class: "link" }, compare, "Compare the whole page"));

    const crops = sides.map((side) => (side.selector ? review.history.crop(note, side) : ""));
    // Hidden content, or a server without a browser, has no picture. The words then stay.
    const urls = await Promise.all(crops).catch(() => []);
    if (urls.some(Boolean) && urls[0] !== urls[1]) fill(shown, await pictures(urls));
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

/** @param {string[]} urls Empty for a side where the element does not exist. */
async function pictures(urls) {
  const sides = urls.map((url, index) => ({ url, caption: CAPTIONS[index] ?? "" }));
  const made = sides.filter(({ url }) => url);
  const images = sides.map(({ url }) => (url ? h("img", { src: url, alt: "" }) : null));
  await Promise.all(images.map((image) => image?.decode()));
  const isWide = images.some((image) => image && image.naturalWidth > WIDE * image.naturalHeight);
  scaleAlike(
    images.filter((image) => image !== null),
    isWide ? STACKED_HEIGHT : HEIGHT,
  );
  const crops = sides.map(({ caption }, index) =>
    h("span", { class: "crop" }, h("span", {}, caption), images[index] ?? h("i", {}, "Removed")),
  );
  const attributes = { class: isWide ? "crops stacked" : "crops", title: "Enlarge" };
  return button(attributes, () => openPictures("Before and after", made), ...crops);
}

/**
 * Fitted one by one, they would suggest that the element had changed its size.
 * @param {HTMLImageElement[]} images
 * @param {number} height The most that they should take.
 */
function scaleAlike(images, height) {
  const widest = Math.max(...images.map((image) => image.naturalWidth));
  const tallest = Math.max(...images.map((image) => image.naturalHeight));
  const scale = Math.min(1, Math.max(height / tallest, LEAST_WIDTH / widest));
  for (const image of images) {
    image.style.width = `min(${(100 * image.naturalWidth) / widest}%, ${scale * image.naturalWidth}px)`;
    image.style.maxHeight = `${height}px`;
  }
}

customElements.define("note-result", NoteResult);
