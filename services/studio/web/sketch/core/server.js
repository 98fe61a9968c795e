import { Api, hasCode, newKey } from "../../core/api.js";
import { inOrder, patched } from "./items.js";

/** @import { Arguments, Command, Exact, Reply, Schemas } from "../../core/commands.js" */
/** @import { Store } from "../../core/store.js" */
/** @import { Item, Items, Kit, Patches, State, ToolDefinition } from "./types.js" */

/** @typedef {{ kit: Kit, tools: ToolDefinition[] }} Loaded */

const FIRST_RETRY_MS = 250;
const SLOWEST_RETRY_MS = 3000;
const ATTEMPTS = 4;

/** @param {number} ms */
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Keeps the items equal to the server's, with this tab's changes shown ahead of their replies.
 * Changes go out one at a time, in the order in which they were made.
 */
export class Server extends Api {
  #state;
  #onEvent;
  /** @type {Items} */
  #confirmed = new Map();
  /** @type {number | undefined} */
  #version;
  /** @type {Set<Patches>} */
  #guesses = new Set();
  /** @type {Promise<unknown>} */
  #writing = Promise.resolve();
  /** @type {Promise<unknown>} */
  #reading = Promise.resolve();
  /** @type {Promise<void> | undefined} */
  #queuedRead;

  /**
   * @param {string} sessionId
   * @param {Store<State>} state
   * @param {(event: Schemas["Event"], ownId: string) => void} onEvent Hears of it once it shows.
   */
  constructor(sessionId, state, onEvent) {
    super(sessionId);
    this.#state = state;
    this.#onEvent = onEvent;
  }

  /**
   * Resolves once the sketch is loaded, and keeps it current from then on.
   * @returns {Promise<Loaded>}
   */
  connect() {
    return new Promise((resolve) => this.#stayConnected(resolve));
  }

  /** @param {(loaded: Loaded) => void} onLoad */
  async #stayConnected(onLoad) {
    for (let pause = FIRST_RETRY_MS; ; pause = Math.min(pause * 2, SLOWEST_RETRY_MS)) {
      try {
        const [{ viewer, last_seq, is_guest }, loaded] = await Promise.all([
          this.viewer(),
          this.call("get_sketch_kit", {}),
        ]);
        await this.#pull();
        this.#state.update({ connection: "live", isGuest: is_guest });
        onLoad(/** @type {Loaded} */ (loaded));
        pause = FIRST_RETRY_MS;
        await this.#listen(last_seq, viewer.id);
      } catch (error) {
        const isClosed = hasCode(error, "UNAUTHENTICATED");
        this.#state.update({ connection: isClosed ? "closed" : "offline" });
        if (isClosed) return;
      }
      await sleep(pause);
    }
  }

  /**
   * Resolves when the stream ends.
   * @param {number} afterSeq
   * @param {string} ownId
   */
  #listen(afterSeq, ownId) {
    const stream = this.follow(afterSeq);
    stream.onmessage = async ({ data }) => {
      const { event, presence } = JSON.parse(data);
      /** @type {State["others"] | undefined} */
      const viewers = presence?.viewers;
      if (viewers) this.#state.update({ others: viewers.filter(({ id }) => id !== ownId) });
      // A step is announced only once it shows, since people act on the notice.
      if (!event) return;
      await this.#pull().catch(() => stream.close());
      this.#onEvent(event, ownId);
    };
    return new Promise((resolve) => {
      stream.onclose = resolve;
    });
  }

  /** Resolves once the items show a change that was made outside the queue. */
  catchUp() {
    return this.#pull().catch(() => {});
  }

  /** Reads never overlap, so an old answer cannot undo a new one. */
  #pull() {
    this.#queuedRead ??= this.#reading.then(async () => {
      this.#queuedRead = undefined;
      const reply = await this.call("get_sketch_items", { since: this.#version });
      const { name, version } = reply;
      const changes = /** @type {[string, Item | null][]} */ (reply.changes);
      this.#version = version;
      for (const [id, item] of changes) {
        if (item) this.#confirmed.set(id, item);
        else this.#confirmed.delete(id);
      }
      if (name !== this.#state.value.name) this.#state.update({ name });
      if (changes.length > 0) this.#publish();
    });
    this.#reading = this.#queuedRead.catch(() => {});
    return this.#queuedRead;
  }

  #publish() {
    const all = new Map(this.#confirmed);
    for (const guess of this.#guesses) {
      for (const [id, item] of patched(all, guess)) all.set(id, item);
      for (const [id, fields] of guess) if (!fields) all.delete(id);
    }
    const items = inOrder(all);
    const { selection } = this.#state.value;
    const kept = selection.filter((id) => items.has(id));
    this.#state.update({ items, selection: kept.length < selection.length ? kept : selection });
  }

  /**
   * An item without this tab's changes that are still on their way.
   * @param {string} id
   */
  confirmed(id) {
    return this.#confirmed.get(id);
  }

  /**
   * Shows a change ahead of the server, until the returned function is called.
   * @param {Patches} guess
   */
  showAhead(guess) {
    this.#guesses.add(guess);
    this.#publish();
    return () => {
      if (this.#guesses.delete(guess)) this.#publish();
    };
  }

  /**
   * Calls a command, once this tab's earlier changes have been made.
   * @template {Command} Name
   * @template {Arguments<Name>} Given
   * @param {Name} name
   * @param {Exact<Name, Given>} args
   */
  async ask(name, args) {
    await this.#writing;
    return this.call(name, args);
  }

  /**
   * Calls a command that changes something, and resolves once the items show it.
   * @template {Command} Name
   * @template {Arguments<Name>} Given
   * @param {Name} name
   * @param {Exact<Name, Given>} args
   * @param {Patches} [guess] What to show meanwhile.
   * @returns {Promise<Reply<Name>>}
   */
  change(name, args, guess) {
    const hide = guess && this.showAhead(guess);
    const done = this.#writing.then(async () => {
      try {
        const reply = await this.#sendOnce(name, args);
        // The change is made. If this read fails, reconnecting makes up for it.
        await this.#pull().catch(() => {});
        return reply;
      } finally {
        hide?.();
      }
    });
    this.#writing = done.catch(() => {});
    return done;
  }

  /**
   * The key makes it safe to send again when no answer came.
   * @param {Command} name
   * @param {object} args
   */
  async #sendOnce(name, args) {
    const idempotency_key = newKey();
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.request(`v1/tools/${name}`, { idempotency_key, ...args });
      } catch (error) {
        if (attempt === ATTEMPTS || !hasCode(error, "OFFLINE")) throw error;
        await sleep(FIRST_RETRY_MS * 2 ** attempt);
      }
    }
  }

  /** Resolves once this tab's changes so far have been answered. */
  settled() {
    return this.#writing;
  }
}
