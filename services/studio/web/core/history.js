import { placeChange } from "./place-change.js";

/** @import { Api } from "./api.js" */
/** @import { Store } from "./store.js" */
/** @import { Note, State, Version } from "./types.js" */

/**
 * A note's element in one version. It has no selector where it does not exist.
 * @typedef {{ version: string, selector: string, text: string, html: string }} Side
 */

const MAX_REMEMBERED = 200;
const MAX_TEXT = 2000;

/** The past: versions, and what each note's element looked like in them. Read only when asked for. */
export class History {
  #api;
  #state;
  /** @type {Map<string, Promise<unknown>>} */
  #remembered = new Map();
  /** @type {Promise<unknown>} */
  #rendering = Promise.resolve();

  /**
   * @param {Api} api
   * @param {Store<State>} state
   */
  constructor(api, state) {
    this.#api = api;
    this.#state = state;
  }

  /** @returns {Promise<Version[]>} Oldest first. */
  versions() {
    const { head, versionsSeen } = this.#state.value;
    return this.#once(["versions", head, versionsSeen], async () =>
      (await this.#api.pages("get_version_history", {})).flatMap(({ versions }) => versions),
    );
  }

  /**
   * A note's element just before the edits made for it, and just after.
   * @param {Note} note
   * @returns {Promise<[Side, Side] | null>} Null if nothing has been edited.
   */
  async sides(note) {
    const versions = await this.versions();
    const undone = versions.findIndex(({ id }) => id === note.reverted_in);
    const edits = versions.slice(undone + 1).filter(({ id }) => note.addressed_in.includes(id));
    // An agent need not say which note a patch is for.
    const before = edits[0]?.beforeId ?? edits[0]?.parentId ?? note.version_id;
    const after = edits.at(-1)?.id ?? this.#state.value.head;
    if (!after || after === before) return null;
    return Promise.all([this.#side(note, before), this.#side(note, after)]);
  }

  /**
   * @param {Note} note
   * @param {Side} side
   * @returns {Promise<string>} A data URL. Rejects if no picture can be made.
   */
  crop({ path, viewport, fragment }, { version: version_id, selector }) {
    const args = { version_id, path, selector, viewport, fragment };
    return this.#once(["crop", args], () =>
      this.#inTurn(async () => dataUrl(await this.#api.call("screenshot", args))),
    );
  }

  /**
   * What stands where a note's element stood.
   * @param {Note} note
   * @param {[Side, Side]} sides
   */
  async inItsPlace({ path }, [before, after]) {
    const args = { version_a: before.version, version_b: after.version, path };
    return placeChange((await this.#api.call("compare_versions", args)).diff.hunks, before.html);
  }

  /**
   * The files that were changed for a note, and the pages that use them.
   * @param {Note} note
   */
  reach({ id }) {
    return this.#api.call("get_reach", { annotation_id: id });
  }

  /**
   * Before and after, for those of `paths` that the server checks, at about the note's width.
   * @param {Note} note
   * @param {{ before: string, after: string }} pair
   * @param {string[]} paths
   */
  async pagePictures({ viewport }, { before, after }, paths) {
    const { views = [] } = (await this.verify(before, after, () => true)) ?? {};
    /** @param {(typeof views)[number]} view */
    const misfit = (view) => Math.abs(view.viewport.width - (viewport?.width ?? 1280));
    const nearest = views.toSorted((a, b) => misfit(a) - misfit(b));
    const chosen = paths.flatMap((path) => nearest.find((view) => view.path === path) ?? []);
    return Promise.all(
      chosen.map(async ({ path, before_image_id, after_image_id }) => ({
        path,
        urls: await Promise.all([before_image_id, after_image_id].map((id) => this.attachment(id))),
      })),
    );
  }

  /**
   * What was circled, as it was then.
   * @param {Note} note
   */
  circled({ version_id, id: annotation_id }) {
    const args = { version_id, annotation_id };
    return this.#inTurn(
      async () => (await this.#api.call("get_annotation_screenshot", args)).data_url,
    );
  }

  /** @param {string} image_id */
  async attachment(image_id) {
    return dataUrl(await this.#api.call("get_image", { image_id }));
  }

  /**
   * @param {string} version_a
   * @param {string} version_b
   * @param {() => boolean} isWanted Asked when its turn comes.
   */
  verify(version_a, version_b, isWanted) {
    const args = { version_a, version_b };
    return this.#inTurn(async () =>
      isWanted() ? (await this.#api.call("verify_versions", args)).verification : null,
    );
  }

  /**
   * @param {Note} note
   * @param {string} version
   * @returns {Promise<Side>}
   */
  async #side({ id, path }, version) {
    // A note that was sent from an old version adds itself to that version's list.
    const key = ["notes", version, this.#state.value.notes.length];
    const notes = await this.#once(key, () => this.#api.notes(version));
    const selector = notes.find((note) => note.id === id)?.anchor_element.selector ?? "";
    if (!selector) return { version, selector, text: "", html: "" };
    const args = { version_id: version, path, selector, max_chars: MAX_TEXT };
    const { text, outer_html: html } = await this.#api.call("get_region", args);
    return { version, selector, text, html };
  }

  /**
   * @template T
   * @param {unknown[]} names
   * @param {() => Promise<T>} read
   * @returns {Promise<T>}
   */
  #once(names, read) {
    const key = JSON.stringify(names);
    const reading = /** @type {Promise<T>} */ (this.#remembered.get(key) ?? read());
    this.#remembered.set(key, reading);
    reading.catch(() => this.#remembered.delete(key));
    const [oldest = ""] = this.#remembered.keys();
    if (this.#remembered.size > MAX_REMEMBERED) this.#remembered.delete(oldest);
    return reading;
  }

  /**
   * Renders go one at a time, which leaves the browser's few connections to everything else.
   * @template T
   * @param {() => Promise<T>} render
   */
  #inTurn(render) {
    const result = this.#rendering.then(render);
    this.#rendering = result.catch(() => {});
    return result;
  }
}

/** @param {{ media_type: string, content_base64: string }} image */
function dataUrl({ media_type, content_base64 }) {
  return `data:${media_type};base64,${content_base64}`;
}
