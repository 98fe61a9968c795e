/** @import { Review } from "./review.js" */
/** @import { Draft, Message, Picture, State } from "./types.js" */

/** @typedef {{ draft: Draft, message: Message, pictures: Picture[] }} Sendable */

/**
 * Each page has one unsent note. The present page's is in the state and the comment box, and the
 * others are parked until the reviewer comes back.
 * @param {Review} review
 */
export function parkDrafts({ state, saved }) {
  let from = /** @type {string | null} */ (saved.get("page"));
  state.watch(["path"], ({ path, draft, pictures, parked, viewer }) => {
    if (!path) return;
    const left = from ?? viewer?.path ?? path;
    from = path;
    saved.set("page", path);
    if (left === path) return;

    const message = /** @type {Message | null} */ (saved.get("comment"));
    const [back, others] = [
      parked.find((each) => each.path === path),
      parked.filter((each) => each.path !== path),
    ];
    if (message || pictures.length > 0 || draft?.retyping) {
      others.push({ path: left, draft, message, pictures });
    }
    saved.set("comment", back?.message ?? null);
    state.update({
      parked: others,
      draft: back?.draft ?? null,
      draftMoved: null,
      pictures: back?.pictures ?? [],
    });
  });
}

/**
 * Those that have both words and a subject.
 * @param {Omit<State["parked"][number], "path">[]} unsent
 */
export function sendable(unsent) {
  return /** @type {Sendable[]} */ (
    unsent.filter(({ draft, message }) => message && draft && !draft.retyping)
  );
}
