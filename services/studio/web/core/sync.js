import { hasCode, isOverQuota } from "./api.js";

/** @import { Api } from "./api.js" */
/** @import { Store } from "./store.js" */
/** @import { ActivityEvent, State } from "./types.js" */

const FIRST_RETRY_MS = 250;
const SLOWEST_RETRY_MS = 3000;
const QUOTA_RETRY_MS = 10_000;
/** The stream's close code when the team has too many open. */
const OVER_QUOTA = 4429;

/**
 * These say that a finished review goes on.
 * @type {ActivityEvent["kind"][]}
 */
const RESUMES = ["annotations_submitted", "annotations_held", "preview_opened"];

/**
 * Keeps the state equal to the server's. An event only says that something changed, and the server
 * is then asked what is true, so no rule of its own is repeated here.
 */
export class Sync {
  /** The review was closed, as opposed to this viewer's access to it. */
  sawClosing = false;
  #api;
  #state;
  #loadApp;
  /** @type {WebSocket | null} */
  #stream = null;
  /** @type {number | null} */
  #lastSeq = null;
  /** @type {string | undefined} */
  #runId;
  #retryMs = FIRST_RETRY_MS;
  /** @type {number | undefined} */
  #retryTimer;
  /** @type {string | undefined} */
  #quotaProblem;
  /** The stream was refused. Each new try reads everything afresh, so the review goes on. */
  #isPolling = false;
  #notesStale = true;
  /**
   * The version whose pages are known.
   * @type {string | null}
   */
  #pagesOf = null;
  /** The end of the queue of reads. They never overlap, so an old answer cannot undo a new one. */
  #reading = Promise.resolve();
  #readQueued = false;

  /**
   * @param {Api} api
   * @param {Store<State>} state
   * @param {() => Promise<import("../running-app/index.js").RunningApp>} loadApp
   */
  constructor(api, state, loadApp) {
    this.#loadApp = loadApp;
    this.#api = api;
    this.#state = state;
    state.watch(["done"], () => this.#tellDone());
  }

  async connect() {
    this.#retryTimer = undefined;
    try {
      const viewer = await this.#api.viewer();
      if (viewer.dev_server) await this.#loadApp();
      this.#lastSeq ??= viewer.last_seq;
      this.#state.update({ viewer, finished: viewer.finished });
    } catch (error) {
      return this.#lost(error);
    }
    this.#hangUp();
    this.#stream = this.#api.follow(this.#lastSeq);
    this.#stream.onopen = () => {
      this.#state.update({ entryIsMissing: false });
      if (this.#state.value.done) this.#tellDone();
      this.refresh();
    };
    this.#stream.onclose = ({ code, reason }) => {
      this.#isPolling = code === OVER_QUOTA;
      if (this.#isPolling) this.#waitForQuota(reason);
      this.#lost(null);
    };
    this.#stream.onmessage = ({ data }) => {
      const { event, presence, done, missing } = JSON.parse(data);
      if (event) this.#onEvent(event);
      if (presence) this.#state.update({ presence, othersDone: done });
      if (this.#state.value.problem === this.#quotaProblem) this.#state.update({ problem: null });
      if (missing !== undefined) this.#state.update({ entryIsMissing: missing });
    };
  }

  #tellDone() {
    if (this.#stream?.readyState !== WebSocket.OPEN) return;
    this.#stream.send(this.#state.value.done ? "done" : "reviewing");
  }

  /** Resolves once the state shows everything that happened before this call, or cannot. */
  refresh() {
    this.#notesStale = true;
    return this.#queueRead();
  }

  refreshPages() {
    this.#pagesOf = null;
    return this.refresh();
  }

  /** @param {ActivityEvent} event */
  #onEvent({ kind, seq, runId, version }) {
    this.#lastSeq = seq;
    // The server may be gone before it could be asked.
    this.sawClosing = kind === "preview_closed" || kind === "session_deleted";
    if (this.sawClosing) return this.#close();
    if (kind.startsWith("run_")) this.#runId = runId;
    if (kind === "review_finished") this.#state.update({ finished: true });
    if (RESUMES.includes(kind)) this.#state.update({ finished: false });
    if (version) this.#state.update({ versionsSeen: seq });
    if (kind === "run_step") this.#queueRead();
    else if (kind === "pages_joined") this.refreshPages();
    else this.refresh();
  }

  #queueRead() {
    if (this.#readQueued) return this.#reading;
    this.#readQueued = true;
    this.#reading = this.#reading
      .then(() => {
        this.#readQueued = false;
        return this.#read();
      })
      .catch((error) => this.#lost(error));
    return this.#reading;
  }

  async #read() {
    /** @type {Partial<State>} */
    const changes = {};
    if (this.#notesStale) {
      this.#notesStale = false;
      const { branch } = await this.#api.call("get_branch", {});
      this.#runId = branch.activeRunId ?? this.#runId;
      const head = branch.latestVersionId;
      [changes.notes, changes.pages] = await Promise.all([
        this.#api.notes(head),
        this.#readPages(head),
      ]);
      const app = this.#state.value.viewer?.dev_server && (await this.#loadApp());
      if (app) Object.assign(changes, app.asNotes(changes.notes, this.#state.value));
      changes.head = head;
      const { pages, lostPages } = this.#state.value;
      if (changes.pages !== pages) {
        const present = new Set(changes.pages);
        changes.lostPages = [...lostPages, ...pages].filter((path) => !present.has(path));
      }
    }
    if (this.#runId) changes.run = await this.#readRun(this.#runId);
    if (this.#isPolling) changes.connection = "live";
    if (this.#stream?.readyState === WebSocket.OPEN) {
      changes.connection = "live";
      this.#retryMs = FIRST_RETRY_MS;
    }
    this.#state.update(changes);
  }

  /** @param {string} head */
  #readPages(head) {
    if (this.#pagesOf === head) return this.#state.value.pages;
    this.#pagesOf = head;
    return this.#api.paths(head, "page");
  }

  /** @param {string} run_id */
  async #readRun(run_id) {
    const known = this.#state.value.run;
    if (known?.id === run_id && known.status !== "running") return known;
    const steps = known?.id === run_id ? [...known.steps] : [];
    for (;;) {
      const page = await this.#api.call("get_run", { run_id, after_seq: steps.at(-1)?.seq ?? 0 });
      steps.push(...page.steps);
      if (!page.has_more) return { ...page.run, steps };
    }
  }

  #hangUp() {
    if (!this.#stream) return;
    this.#stream.onclose = null;
    this.#stream.close();
  }

  /** @param {string} problem It is shown until the stream works again. */
  #waitForQuota(problem) {
    this.#retryMs = QUOTA_RETRY_MS;
    this.#quotaProblem = problem;
    this.#state.update({ problem });
  }

  #close() {
    this.#hangUp();
    clearTimeout(this.#retryTimer);
    this.#state.update({ connection: "closed" });
  }

  /** @param {unknown} error Null when the stream ended, which does not say why. */
  #lost(error) {
    this.#pagesOf = null;
    this.#hangUp();
    if (this.#state.value.connection === "closed") return;
    if (hasCode(error, "UNAUTHENTICATED")) return this.#close();
    if (isOverQuota(error)) this.#waitForQuota(error.message);
    else if (error) {
      console.warn("Reconnecting", error);
      this.#state.update({ connection: "offline" });
    }
    if (this.#retryTimer !== undefined) return;
    this.#retryTimer = setTimeout(() => this.connect(), this.#retryMs);
    this.#retryMs = Math.min(this.#retryMs * 2, SLOWEST_RETRY_MS);
  }
}
