import { Problem } from "../core/words.js";

/** @import { Frame } from "../page/frame.js" */
/** @import { FromApp } from "../page/app-messages.js" */
/** @import { Reply } from "../core/commands.js" */
/** @import { Review } from "../core/review.js" */

/** @typedef {Reply<"capture_app">} Capture */
/** @typedef {FromApp & { type: "captured" }} Reading */

const READ_WITHIN_MS = 20_000;
const MAX_KEPT = 100;
/** The server's limit. Our own browser then goes without. */
const MAX_STORAGE_CHARS = 1_500_000;
const NO_READING = { capture: "", storage: "{}" };

/** The page as it was when something in it was pointed at, kept on the server for a note to point into. */
export class Captures {
  #review;
  /** @type {Frame | null} */
  #frame = null;
  /** @type {Map<number, (reading: typeof NO_READING) => void>} */
  #awaited = new Map();
  #lastId = 0;
  /**
   * By route and subject.
   * @type {Map<string, Promise<Capture>>}
   */
  #taken = new Map();
  /**
   * Those that the server has, which outlast a reload of the studio.
   * @type {Map<string, Capture>}
   */
  #kept;

  /** @param {Review} review */
  constructor(review) {
    this.#review = review;
    this.#kept = new Map(/** @type {[string, Capture][] | null} */ (review.saved.get("captures")));
  }

  /** @param {Frame} frame It has a new page, which will not answer for the last one. */
  connect(frame) {
    this.#frame = frame;
    for (const resolve of this.#awaited.values()) resolve(NO_READING);
  }

  /** @param {Reading} reading */
  receive(reading) {
    this.#awaited.get(reading.id)?.(reading);
  }

  /**
   * Captures the page now, for a note on some of its elements or on all of it.
   * @param {string} path
   * @param {number[]} nodes In the order in which they were pointed at.
   */
  take(path, nodes) {
    const [subject, taking] = [subjectOf(path, nodes), this.upload(path, nodes)];
    keepLast(this.#taken, subject, taking);
    this.#kept.delete(subject);
    taking.then(
      (capture) => {
        if (this.#taken.get(subject) !== taking) return;
        keepLast(this.#kept, subject, capture);
        this.#review.saved.set("captures", [...this.#kept]);
      },
      // Whoever needs it takes another.
      () => this.#taken.get(subject) === taking && this.#taken.delete(subject),
    );
    return taking;
  }

  /**
   * @param {string} path
   * @param {number[]} nodes
   * @returns {Promise<Capture | undefined>}
   */
  async of(path, nodes) {
    const subject = subjectOf(path, nodes);
    return this.#taken.get(subject)?.catch(() => undefined) ?? this.#kept.get(subject);
  }

  /**
   * @param {string} path
   * @param {number[]} nodes The elements that must be in it.
   */
  async upload(path, nodes) {
    const [{ api, viewport }, id] = [this.#review, ++this.#lastId];
    /** @type {typeof NO_READING} */
    const { capture, storage } = await new Promise((resolve) => {
      if (this.#frame?.path !== path || !this.#frame.version) return resolve(NO_READING);
      this.#awaited.set(id, resolve);
      this.#frame.send({ type: "capture", id, nodes });
      setTimeout(resolve, READ_WITHIN_MS, NO_READING);
    });
    this.#awaited.delete(id);
    if (!capture)
      throw new Problem("The app no longer shows that part. Point at it again, then send.");
    const signIn = storage.length > MAX_STORAGE_CHARS ? undefined : storage;
    return api.call("capture_app", { path, viewport, capture, storage: signIn });
  }
}

/**
 * The last element to be pointed at was captured with the others.
 * @param {string} path
 * @param {number[]} nodes
 */
function subjectOf(path, nodes) {
  return `${nodes.at(-1) ?? "page"} ${path}`;
}

/**
 * @template Key, Value
 * @param {Map<Key, Value>} map
 * @param {Key} key
 * @param {Value} value
 * @param {number} [most]
 */
export function keepLast(map, key, value, most = MAX_KEPT) {
  map.delete(key);
  map.set(key, value);
  for (const oldest of [...map.keys()].slice(0, -most)) map.delete(oldest);
}
