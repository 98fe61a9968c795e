// Tells a reviewer who has looked away that the agent has finished, or has a question.

import { PREFERENCES } from "../core/saved.js";
import { RUN_STATES } from "../core/words.js";

/** @import { Review } from "../core/review.js" */
/** @import { State } from "../core/types.js" */

const QUESTION = "The agent has a question";

/** @param {Review} review */
export function watchForNews({ state }) {
  let [before, unseen] = [state.value, ""];
  const retitle = () => {
    const { viewer, notes, run, path } = state.value;
    const isAsked = notes.some(({ disposition }) => disposition === "asked");
    const lead = isAsked ? QUESTION : run?.status === "running" ? "Working…" : unseen;
    document.title = [lead, path !== viewer?.path && path, viewer?.name, !lead && "Review"]
      .filter(Boolean)
      .join(" · ");
  };
  state.watch(["viewer", "notes", "run", "path"], (now) => {
    const news = before.head && newsBetween(before, now);
    before = now;
    if (news && news !== QUESTION) unseen = news;
    if (news && !document.hasFocus() && notifies()) {
      const notification = new Notification(news, {
        body: now.viewer?.name,
        tag: now.viewer?.session_id,
      });
      notification.onclick = () => focus();
    }
    retitle();
  });
  for (const type of ["focus", "pointerdown", "keydown"]) {
    addEventListener(type, () => {
      unseen = "";
      retitle();
    });
  }
}

/**
 * @param {State} before
 * @param {State} now
 */
function newsBetween(before, now) {
  /** @param {string} disposition */
  const has = (disposition) => now.notes.filter((note) => note.disposition === disposition);
  /** @param {string} disposition */
  const gained = (disposition) =>
    has(disposition).some(
      ({ id }) => before.notes.find((old) => old.id === id)?.disposition !== disposition,
    );
  const { run } = now;
  if (gained("asked")) return QUESTION;
  if (run?.status === "running") return null;
  if (run && run !== before.run && run.status !== "cancelled") return RUN_STATES[run.status].label;
  // An agent need not start a run.
  return gained("addressed") && has("open").length === 0 ? RUN_STATES.committed.label : null;
}

export function notifies() {
  return PREFERENCES.get("notify") === true && window.Notification?.permission === "granted";
}

/** @returns {Promise<boolean>} False if the browser refuses. */
export async function toggleNotifications() {
  const wanted = !notifies();
  PREFERENCES.set("notify", wanted);
  return !wanted || (await window.Notification?.requestPermission()) === "granted";
}
