import { Api, ApiError } from "./api.js";
import { Saved } from "./saved.js";
import { Store } from "./store.js";
import { Sync } from "./sync.js";
import { explain } from "./words.js";

/** @import { Draft, Layout, Note, Replies, State } from "./types.js" */

/** The draft's key in `Layout.boxes`. */
export const DRAFT_KEY = "draft";

/** One session as the reviewer sees it, and everything that they can do to it. It knows no DOM. */
export class Review {
  #api;
  #sync;

  /** @param {string} sessionId */
  constructor(sessionId) {
    this.saved = new Saved(sessionId);
    /** @type {Store<State>} */
    this.state = new Store(
      /** @type {State} */ ({
        connection: "connecting",
        viewer: null,
        head: null,
        notes: [],
        run: null,
        finished: false,
        mode: "comment",
        draft: this.saved.get("draft"),
        draftMoved: null,
        selectedNote: null,
        page: "loading",
        link: null,
        problem: null,
      }),
    );
    /** @type {Store<Layout>} */
    this.layout = new Store(/** @type {Layout} */ ({ hover: null, boxes: new Map() }));
    this.#api = new Api(sessionId);
    this.#sync = new Sync(this.#api, this.state);
    this.state.watch(["head", "draft"], () => this.#followDraft());
    this.#sync.connect();
  }

  /** @param {State["mode"]} mode */
  setMode(mode) {
    this.state.update({ mode, link: null });
  }

  /** @param {string | null} noteId */
  select(noteId) {
    this.state.update({ selectedNote: noteId });
  }

  /** @param {Draft | null} draft */
  setDraft(draft) {
    this.saved.set("draft", draft);
    this.state.update({ draft, draftMoved: null, selectedNote: null });
  }

  /**
   * Rejects if the note may not have arrived. Calling again with the same key is then safe.
   * @param {string} comment
   * @param {string} key
   */
  async sendDraft(comment, key) {
    const { draft } = this.state.value;
    if (!draft) return;
    await this.#api.call("submit_annotations", {
      version_id: draft.version,
      annotations: [annotationOf(draft, comment)],
      idempotency_key: key,
    });
    await this.#sync.refresh();
    // They may have pointed at the next thing already.
    if (this.state.value.draft === draft) this.setDraft(null);
  }

  /**
   * Rejects as `sendDraft` does.
   * @param {Note} note
   * @param {string} message
   * @param {string} key
   */
  async reply(note, message, key) {
    const args = { annotation_id: note.id, message, idempotency_key: key };
    await this.#api.call("reply_to_annotation", args);
    await this.#sync.refresh();
  }

  /** @param {Note} note */
  retry(note) {
    return this.#act("retry_annotation", { annotation_id: note.id });
  }

  /** @param {Note} note */
  dropAndRetry(note) {
    return this.#act("drop_annotation", { annotation_id: note.id, retry: true });
  }

  cancelRun() {
    return this.#act("cancel_run", { run_id: this.state.value.run?.id });
  }

  finish() {
    return this.#act("finish_review", {});
  }

  /**
   * @param {URL} link
   * @returns {Promise<string | null>} The address of that page's review.
   */
  async follow(link) {
    try {
      return (await this.#api.follow(link)).url;
    } catch (error) {
      const refused = error instanceof ApiError && error.code !== "OFFLINE";
      const problem = refused
        ? "That link doesn’t lead to a page of this project."
        : explain(error);
      this.state.update({ link: null, problem });
      return null;
    }
  }

  /**
   * @param {keyof Replies} command
   * @param {object} args
   */
  async #act(command, args) {
    this.state.update({ problem: null });
    try {
      await this.#api.call(command, args);
    } catch (error) {
      this.state.update({ problem: explain(error) });
    }
    await this.#sync.refresh();
  }

  /**
   * Finds the draft's element in a newer version. Only the server can, and it does so for the
   * drafts that it holds. Sending does not depend on this: it names the draft's own version.
   */
  async #followDraft() {
    const { draft, head } = this.state.value;
    if (!draft || !head || draft.version === head) return;
    try {
      const annotation = annotationOf(draft, "…");
      const { draft_id } = await this.#api.call("save_draft", {
        version_id: draft.version,
        annotation,
      });
      const { version_id: version, drafts } = await this.#api.call("list_drafts");
      const moved = drafts.find(({ id }) => id === draft_id);
      const now = this.state.value;
      if (moved && now.draft === draft && now.head === version) {
        this.state.update({ draftMoved: { version, anchor: anchorOf(moved) } });
      }
      await this.#api.call("delete_draft", { draft_id });
    } catch (error) {
      console.warn("The draft's element was not followed to the new version", error);
    }
  }
}

/**
 * Where a note points in the head, or null if its element is gone.
 * @param {Note} note
 */
export function anchorOf(note) {
  return note.anchor_status === "orphaned" ? null : { node: note.anchor_element?.node ?? null };
}

/**
 * @param {Draft} draft
 * @param {string} comment
 */
function annotationOf({ target, viewport, fragment }, comment) {
  return {
    comment,
    anchor_element: { node: target.node ?? undefined, boundingRect: target.rect },
    script_made: target.scriptMade,
    viewport,
    fragment: fragment || undefined,
  };
}
