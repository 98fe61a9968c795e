import { hasCode } from "./api.js";
import { noteNames, Problem, versionName, versionSummary } from "./words.js";

/** @import { ApiError } from "./api.js" */
/** @import { Review } from "./review.js" */
/** @import { Note } from "./types.js" */

/**
 * Undoes the edits made for one note, in all of their files or in none.
 * @param {Review} review
 * @param {Note} note
 * @returns {Promise<string>} What came of it, in words.
 */
export async function undoNote(review, note) {
  const { api, state, sync } = review;
  const done = state.value.notes.filter((each) => !each.taken_back).map(({ id }) => id);
  const { files } = await api
    .call("revert_annotation", { annotation_id: note.id })
    .catch(async (error) => {
      if (!hasCode(error, "PATCH_ALL_FAILED", "PATCH_GATE_FAILED")) throw error;
      throw new Problem(await refusal(review, note, error));
    });
  await sync.refresh();
  const where = files.length > 1 ? ` in ${files.length} files` : "";
  /** @param {Note} each */
  const wentToo = (each) => Boolean(each.taken_back) && done.includes(each.id);
  const others = state.value.notes.some(wentToo)
    ? `That also took back the change for ${noteNames(state.value.notes, wentToo)}.`
    : "The others are as they were.";
  return `That change was undone${where}. ${others}`;
}

/**
 * @param {Review} review
 * @param {Note} note
 * @param {ApiError} error
 */
async function refusal({ history, state }, note, error) {
  const { reason = "", path = note.path } = error.details.failed_patches?.[0] ?? {};
  if (reason.includes("nothing to undo"))
    return "That change is already gone, so nothing was undone.";
  const later = (await history.versions()).find(({ id }) => reason.split(" ").includes(id));
  const summary = later && versionSummary(later, state.value.notes).toLowerCase();
  const what = later ? `${versionName(later)} (${summary})` : "A later change";
  const where = path !== note.path || state.value.pages.length > 1 ? ` in ${path}` : "";
  return `This can’t be undone by itself. ${what} is in the way${where}. No file was changed.`;
}
