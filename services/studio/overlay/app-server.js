/** @import { FromPage } from "../web/page/messages.js" */

const STATUS_URL = "/__agentic-html/status";
const STATUS_POLL_MS = 1000;
/** The scripts by which dev servers update a page themselves. */
const HOT_CLIENTS =
  /\/@vite\/client|\/_next\/static\/|\/\.11ty\/|live-?reload|browser-?(sync|reload)|hot-update|\bhmr\b/i;
/** A server that restarts on a save has noticed it by then. */
const NOTICED_WITHIN_MS = 1200;
/** A hot reload's message can come before the studio's word of the same edit. */
const HEARD_WITHIN_MS = 2000;
/** A hot client has this long to reload the page after a restart. */
const RECONNECTS_WITHIN_MS = 3000;
/** Short, since the reviewer may close a menu as soon as they have seen it change. */
const STILL_MS = 300;
/** By then the page has reloaded, if it had to be told to. */
const UNHEARD_STILL_MS = NOTICED_WITHIN_MS + 600;
const REBUILDS_WITHIN_MS = 10_000;

/** Tells the studio whether the dev server runs, and reloads a page that nothing else will. */
export class DevServerWatch {
  /** The app may wrap it, to mock its API or count its requests. */
  #fetch = fetch.bind(window);
  /** @type {(message: FromPage) => void} */
  #send = () => {};
  #isUp;
  #wasPosted;
  #isStale;
  #hasHotClient = false;
  #heardAt = Number.NEGATIVE_INFINITY;
  #mutations = new MutationObserver(() => this.#awaitStillness(STILL_MS));
  /** @type {number | undefined} */
  #stillTimer;
  /** @type {number | undefined} */
  #rebuildTimer;

  /**
   * @param {boolean} isDown This page only says so.
   * @param {boolean} wasPosted It is the answer to a form.
   */
  constructor(isDown, wasPosted) {
    this.#isUp = !isDown;
    this.#isStale = isDown;
    this.#wasPosted = wasPosted;
  }

  /** @param {(message: FromPage) => void} send */
  start(send) {
    this.#send = send;
    send({ type: "server", isUp: this.#isUp });
    new PerformanceObserver((entries) => {
      this.#hasHotClient ||= entries.getEntries().some(({ name }) => HOT_CLIENTS.test(name));
    }).observe({ type: "resource", buffered: true });
    this.#poll();
    if (this.#isUp) addEventListener("load", () => this.#watchRebuild());
  }

  /** The server has pushed something to the page. */
  hear() {
    this.#heardAt = performance.now();
  }

  sourceChanged() {
    const since = performance.now() - HEARD_WITHIN_MS;
    this.#watchRebuild();
    // The page may have changed already, with nobody watching.
    if (this.#heardAt > since) this.#awaitStillness(STILL_MS);
    setTimeout(() => {
      if (this.#hasHotClient || this.#heardAt > since) return;
      this.#isStale = true;
      this.#check();
    }, NOTICED_WITHIN_MS);
  }

  #poll() {
    setTimeout(async () => {
      if (!document.hidden) await this.#check();
      this.#poll();
    }, STATUS_POLL_MS);
  }

  async #check() {
    // If our own server is away, the studio says so.
    const reply = await this.#fetch(origin + STATUS_URL).catch(() => null);
    if (!reply?.ok) return;
    const [wasUp, isUp] = [this.#isUp, (await reply.text()) === "up"];
    this.#isUp = isUp;
    if (isUp !== wasUp) this.#send({ type: "server", isUp });
    if (isUp && this.#isStale) this.#reload();
    if (!isUp || wasUp || !this.#hasHotClient) return;
    setTimeout(() => {
      this.#isStale = true;
    }, RECONNECTS_WITHIN_MS);
  }

  #reload() {
    this.#isStale = false;
    // A reload would send the form again.
    if (this.#wasPosted) location.replace(location.href.replace(/#.*/, ""));
    else location.reload();
  }

  /** Nothing says when an edit has reached the page, so each pause in its changes is reported for a while. */
  #watchRebuild() {
    this.#mutations.observe(document, {
      subtree: true,
      childList: true,
      characterData: true,
      attributes: true,
    });
    clearTimeout(this.#rebuildTimer);
    this.#rebuildTimer = setTimeout(() => this.#mutations.disconnect(), REBUILDS_WITHIN_MS);
    this.#awaitStillness(UNHEARD_STILL_MS);
  }

  /** @param {number} pause */
  #awaitStillness(pause) {
    clearTimeout(this.#stillTimer);
    const report = () => this.#isUp && !this.#isStale && this.#send({ type: "still" });
    this.#stillTimer = setTimeout(report, pause);
  }
}
