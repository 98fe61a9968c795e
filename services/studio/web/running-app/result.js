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
  const holder = h("div", { class: "app-pictures" });
  element.prepend(holder);
  let [hasPair, turn] = [false, Promise.resolve()];
  const draw = async () => {
    const { pair, remark } = await pictures(review, note, after);
    if (hasPair && !pair) return;
    hasPair = Boolean(pair);
    fill(
      holder,
      pair && (await beforeAndAfter(pair)),
      remark && h("p", { class: "aside" }, remark),
    );
  };
  // An edit may reach the page in steps, or only once the reviewer is back where it shows.
  const first = app.state.value.pictured;
  const stop = app.state.watch(["pictured"], ({ pictured }) => {
    if (pictured !== first) {
      if (!element.isConnected) return stop();
      if (pictured.head !== after && (hasPair || !pictured.noteIds.includes(note.id))) return;
    }
    turn = turn.then(draw).catch(console.warn);
  });
}

/**
 * @param {Review} review
 * @param {Note} note
 * @param {string} after The version that answers it.
 * @returns {Promise<{ pair?: string[], remark?: string }>}
 */
async function pictures({ history, state }, note, after) {
  /** @param {string} version_id */
  const pictureIn = (version_id) => history.circled({ ...note, version_id }).catch(() => null);
  const seen = await pictureIn(note.version_id);
  if (!seen) return { remark: "No pictures could be made of this change." };
  const answered = await pictureIn(after);
  if (answered && answered !== seen) return { pair: [seen, answered] };

  // The next edit may have come before the page was captured with this one.
  const { head } = state.value;
  const latest = head && head !== after ? await pictureIn(head) : null;
  if (latest && latest !== seen) {
    return { pair: [seen, latest], remark: "“After” includes later edits." };
  }
  const why =
    (answered ?? latest)
      ? "The one taken after it shows no difference."
      : "There is none from after it: that part may be in a closed menu or dialog, or gone.";
  return { remark: `The picture is from before the change. ${why}` };
}
