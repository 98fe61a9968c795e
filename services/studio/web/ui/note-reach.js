// What a note's change did beyond its own element: the files, and the other pages.

import { counted } from "../core/words.js";
import { beforeAndAfter } from "./crops.js";
import { button, fill, h } from "./dom.js";
import { openHistory } from "./history/version-history.js";

/** @import { Review } from "../core/review.js" */
/** @import { Note } from "../core/types.js" */
/** @typedef {{ before: string, after: string }} Pair */

const FILES_NAMED = 3;
/** History has them all. */
const MAX_LISTED = 50;

/**
 * Empty where a lone page alone was changed.
 * @param {Review} review
 * @param {Note} note
 * @param {Pair} pair
 * @param {{ files: string[], pages: string[] }} reach
 */
export function noteReach(review, note, pair, { files, pages }) {
  const others = pages.filter((path) => path !== note.path);
  const isPlain = review.state.value.pages.length < 2 && files.every((path) => path === note.path);
  return [
    files.length > 0 && !isPlain && changedFiles(files),
    others.length > 0 && otherPages(review, note, pair, others),
  ];
}

/** @param {string[]} files */
function changedFiles(files) {
  if (files.length <= FILES_NAMED) {
    return h("p", { class: "reach" }, "Changed ", h("bdi", {}, files.join(", ")));
  }
  const rows = files.slice(0, MAX_LISTED).map((path) => h("li", {}, h("bdi", {}, path)));
  const summary = h("summary", {}, `Changed ${files.length} files`);
  return h("details", { class: "reach" }, summary, h("ul", {}, ...rows, rest(files)));
}

/**
 * Their pictures take seconds to make, so they wait until the list is opened.
 * @param {Review} review
 * @param {Note} note
 * @param {Pair} pair
 * @param {string[]} paths
 */
function otherPages(review, note, pair, paths) {
  const rows = new Map(
    paths.slice(0, MAX_LISTED).map((path) => {
      const compare = () => openHistory(review, { ...pair, path });
      const attributes = { class: "link", title: "Compare this page" };
      return [path, h("li", {}, button(attributes, compare, h("bdi", {}, path)))];
    }),
  );
  const [status, list] = [h("p", { role: "status" }), h("ul", {}, ...rows.values(), rest(paths))];
  const summary = h("summary", {}, `Also affects ${counted(paths.length, "other page")}`);
  const details = h("details", { class: "reach" }, summary, status, list);

  const addPictures = async () => {
    fill(status, h("span", { class: "spinner" }), "Taking pictures…");
    const pictures = await review.history.pagePictures(note, pair, [...rows.keys()]);
    for (const { path, urls } of pictures.toReversed()) {
      const row = rows.get(path);
      if (!row) continue;
      row.append(await beforeAndAfter(urls));
      list.prepend(row);
    }
    fill(status, pictures.length < paths.length && "Choose a page to compare it.");
  };
  const onToggle = () =>
    addPictures().catch((error) => {
      console.warn("The other pages have no pictures", error);
      fill(status, "No pictures could be taken. Choose a page to compare it.");
    });
  details.addEventListener("toggle", onToggle, { once: true });
  return details;
}

/** @param {string[]} all */
function rest(all) {
  return all.length > MAX_LISTED && h("li", {}, `and ${all.length - MAX_LISTED} more`);
}
