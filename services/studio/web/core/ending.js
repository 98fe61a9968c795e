/** @import { Review } from "./review.js" */
/** @import { State } from "./types.js" */

/** Someone who reloads the page is gone for a moment, and must not find the review over. */
const RELOAD_MS = 5000;

/** Done speaks for one reviewer. The review ends when everyone who is here has pressed it. */
export class Ending {
  #review;
  /** @type {number | undefined} */
  #timer;

  /** @param {Review} review */
  constructor(review) {
    this.#review = review;
    const { state } = review;
    state.watch(["draft"], ({ draft }) => draft && this.carryOn());
    // A review that starts again needs a new Done.
    state.watch(["finished"], ({ finished }) => finished && this.carryOn());
    let awaited = stillReviewing(state.value);
    state.watch(["presence", "othersDone", "done", "connection"], (now) => {
      const before = awaited;
      awaited = stillReviewing(now);
      const isOver = now.done && now.connection === "live" && awaited.length === 0;
      const haveSaidSo = before.length > 0 && before.every(({ id }) => now.othersDone.includes(id));
      clearTimeout(this.#timer);
      if (isOver) this.#timer = setTimeout(() => this.endForAll(), haveSaidSo ? 0 : RELOAD_MS);
    });
  }

  async done() {
    const { state } = this.#review;
    if (stillReviewing(state.value).length === 0 || state.value.finished) await this.endForAll();
    else state.update({ done: true });
  }

  carryOn() {
    if (this.#review.state.value.done) this.#review.state.update({ done: false });
  }

  endForAll() {
    return this.#review.attempt(async () => {
      await this.#review.api.call("finish_review", {});
      this.#review.state.update({ finished: true });
    });
  }
}

/**
 * The others who are here, and have not pressed Done.
 * @param {State} state
 */
export function stillReviewing({ presence, othersDone, viewer }) {
  const isAwaited = (/** @type {string} */ id) =>
    id !== viewer?.viewer.id && !othersDone.includes(id);
  return presence?.viewers.filter(({ id }) => isAwaited(id)) ?? [];
}
