import { beforeAndAfter } from "../ui/crops.js";
import { button, fill, h } from "../ui/dom.js";
import { openHistory } from "../ui/history/version-history.js";
import { noteReach } from "../ui/note-reach.js";

/** @import { Review } from "../core/review.js" */
/** @import { AppReview } from "./review.js" */
/** @import { Note } from "../core/types.js" */

/**
 * What was done for a note on a running app: the files at once, and then pictures if they can be made.
 * @param {Review} review
 * @param {AppReview} app
 * @param {Note} note
 */
export function appResult(review, app, note) {
  const element = h("div", { class: "app-result" });
  const load = () =>
    show(element, review, app, note).catch((error) => {
      console.warn(error);
      fill(element, button({ class: "link" }, load, "Show what changed"));
    });
  if (!app.isGuest) load();
  return element;
}

/**
 * @param {HTMLElement} element
 * @param {Review} review
 * @param {AppReview} app
 * @param {Note} note
 */
async function show(element, review, app, note) {
  const { history } = review;
  const versions = await history.versions();
  const undone = versions.findIndex(({ id }) => id === note.reverted_in);
  const edits = versions.slice(undone + 1).filter(({ id }) => note.addressed_in.includes(id));
  const [before, after] = [edits[0]?.beforeId ?? edits[0]?.parentId, edits.at(-1)?.id];
  if (!before || !after) {
    return fill(element, h("p", { class: "aside" }, "No edit was recorded for this note."));
  }
  const pair = { before, after };
  const files = noteReach(review, note, pair, {
    files: (await history.reach(note)).files,
    pages: [],
  });
  const compare = button({ class: "link" }, () => openHistory(review, pair), "Compare the source");
  fill(element, ...files, compare);

  await app.afterEdit;
  const pictures = [note.version_id, after].map((version_id) =>
    history.circled({ ...note, version_id }),
  );
  const [seen, now] = await Promise.all(pictures).catch(() => []);
  if (seen && now && seen !== now) element.prepend(await beforeAndAfter([seen, now]));
}
