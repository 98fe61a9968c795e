import { hasCode } from "../core/api.js";
import { Frame } from "./frame.js";
import { fallBackToPorts } from "./reach.js";
import { Trail } from "./trail.js";

/** @import { Review } from "../core/review.js" */
/** @import { FrameEvent } from "./frame.js" */
/** @import { Scroll } from "./messages.js" */
/** @import { Stop } from "./trail.js" */

/**
 * A move to another address, as opposed to a newer version of the present one.
 * @typedef {object} Visit
 * @property {string} route
 * @property {Scroll[]} scrolls
 * @property {boolean} isStep Back should return from it.
 * @property {URL} [link] The link that asked for it.
 */

/**
 * @typedef {object} Stage
 * @property {(frame: Frame) => void} add Puts a frame behind the one in view.
 * @property {(frame: Frame) => void} brief The frame in view is new, or shows something new.
 * @property {(frame: Frame, event: FrameEvent) => void} report
 */

/** A page that never finishes parsing is shown as it is after this long. */
const LOAD_TIMEOUT_MS = 8000;
/** A link that turns into a download fires no event at all. */
const LINK_TIMEOUT_MS = 30_000;
/** A page that its scripts change refuses every edit, and asking it only puts off the reload. */
const MOST_REFUSALS = 2;

/**
 * Which page and version the frame shows. The next one loads behind it, is scrolled to its place,
 * and only then takes over. So nothing flashes or jumps, and a bad link leaves the page as it was.
 */
export class Browsing {
  /** @type {Frame | null} */
  shown = null;
  /** @type {Frame | null} */
  incoming = null;
  #review;
  #stage;
  #trail = new Trail((stop) => this.#go(stop, false));
  /** @type {Visit | null} */
  #visit = null;
  /** Counts requests to go somewhere, so that a slow one cannot overtake a later one. */
  #requests = 0;
  /**
   * A page that was asked for and is not loading yet, as when the studio is still connecting.
   * @type {Stop | null}
   */
  #wanted = null;
  /**
   * The frame that is being brought to a newer version without a reload.
   * @type {Frame | null}
   */
  #updating = null;
  /**
   * How many edits in a row each page has refused to take in place, while nobody had used it.
   * @type {Map<string, number>}
   */
  #refusals = new Map();

  /**
   * @param {Review} review
   * @param {Stage} stage
   */
  constructor(review, stage) {
    this.#review = review;
    this.#stage = stage;
    const { state } = review;
    state.watch(["head", "connection"], () => this.#catchUp());
    state.watch(["destination"], ({ destination }) => {
      this.#wanted = destination && { ...destination, route: null, scrolls: [] };
      if (this.#wanted) this.#go(this.#wanted, true);
    });
    // A page on a port of its own may be given another.
    state.watch(["viewer"], ({ viewer }) => {
      const newest = this.incoming ?? this.shown;
      if (newest && !newest.element.src.startsWith(viewer?.frame_root ?? "")) this.reload();
    });
    let isProbed = false;
    state.watch(["viewer"], ({ viewer }) => {
      if (isProbed || !viewer?.frame_root) return;
      isProbed = true;
      fallBackToPorts(new URL(viewer.frame_root), () =>
        Boolean((this.shown ?? this.incoming)?.version),
      );
    });
  }

  reload() {
    if (this.#visit || this.shown) this.#load(this.#visit);
    else this.#go(this.#wanted ?? this.#trail.here, this.#wanted !== null);
  }

  /** @returns {Promise<void>} */
  async #catchUp() {
    const { state, site } = this.#review;
    const [{ head, connection, page }, { shown, incoming }] = [state.value, this];
    if (connection !== "live" || !head || (incoming ?? shown)?.version === head) return;
    if (incoming || !shown || page !== "shown") return this.reload();
    if (this.#updating === shown) return;
    this.#updating = shown;
    // The same bytes have the same node numbers, and an update renumbers the page.
    const isKept = (await site.spares(shown, head)) || (await this.#update(shown, head));
    if (this.#updating === shown) this.#updating = null;
    if (shown !== this.shown) return;
    if (isKept) {
      shown.version = head;
      this.#stage.brief(shown);
    }
    if (!this.incoming) return isKept ? this.#catchUp() : this.reload();
  }

  /**
   * A reload is the surest way to show the new version. So a page that has nothing to lose by one
   * takes only an edit to itself, and only strictly.
   * @param {Frame} frame
   * @param {string} version_b
   */
  async #update(frame, version_b) {
    const refusals = frame.isUsed ? 0 : (this.#refusals.get(frame.path) ?? 0);
    if (!frame.version || refusals >= MOST_REFUSALS) return false;
    const versions = { version_a: frame.version, version_b };
    const changes = await this.#review.api.call("compare_versions", versions).catch(() => null);
    const paths = changes?.files.map(({ path }) => path);
    if (!paths || (!frame.isUsed && paths.join() !== frame.path)) return false;
    const isDone = await frame.update(version_b, paths);
    if (!frame.isUsed) this.#refusals.set(frame.path, isDone ? 0 : refusals + 1);
    return isDone;
  }

  /**
   * @param {Stop} stop
   * @param {boolean} isStep
   */
  async #go({ path, route, scrolls }, isStep) {
    if (!this.#review.state.value.head) return;
    const request = ++this.#requests;
    // From here on, the page that is being left must not write to the history.
    this.#review.state.update({ travelling: true });
    try {
      route ??= await this.#review.site.routeTo(path);
      if (request === this.#requests) this.#load({ route, scrolls, isStep });
    } catch (error) {
      if (request !== this.#requests) return;
      if (hasCode(error, "OFFLINE", "UNAVAILABLE", "RATE_LIMITED")) this.#failed();
      else this.#missed();
    }
  }

  /** @param {string} address */
  #followLink(address) {
    const { state, site } = this.#review;
    const [link, route] = [URL.parse(address), site.routeOf(address)];
    const isUsed = state.value.mode === "use";
    if (!link) return;
    if (route === null) return isUsed && state.update({ link });
    this.#requests++;
    // A page that moves on by itself would otherwise trap the Back button.
    this.#load({ route, scrolls: [], isStep: isUsed || Boolean(this.#visit?.isStep), link });
  }

  /** @param {Visit | null} visit */
  #load(visit) {
    const { site } = this.#review;
    const route = visit?.route ?? site.routeOf(this.shown?.address ?? "/") ?? "";
    const frame = new Frame(site.urlOf(route), "The page under review", (event) => {
      if (frame === this.incoming) this.#onIncoming(frame, event);
      else this.#onShown(frame, event);
    });
    this.#setIncoming(frame, visit);
    this.#stage.add(frame);
    setTimeout(() => frame.version && this.#show(frame), LOAD_TIMEOUT_MS);
    if (visit?.link) setTimeout(() => frame === this.incoming && this.#missed(), LINK_TIMEOUT_MS);
  }

  /**
   * @param {Frame | null} frame
   * @param {Visit | null} visit
   */
  #setIncoming(frame, visit) {
    if (this.incoming !== this.shown) this.incoming?.remove();
    [this.incoming, this.#visit, this.#wanted] = [frame, visit, null];
    this.#review.state.update({ travelling: visit !== null });
  }

  /**
   * @param {Frame} frame
   * @param {FrameEvent} event
   */
  #onIncoming(frame, event) {
    switch (event.type) {
      case "hello":
        return frame.send({ type: "mode", mode: this.#review.state.value.mode });
      case "loaded": {
        const scrolls = (this.#visit ?? this.shown)?.scrolls ?? [];
        const controls = this.#visit ? [] : this.shown?.controls;
        return frame.send({ type: "restore", scrolls, controls });
      }
      case "restored":
        return this.#show(frame);
      case "link":
        return this.#followLink(event.url);
      case "silent":
        return this.#missed();
    }
  }

  /**
   * @param {Frame} frame
   * @param {FrameEvent} event
   * @returns {Promise<unknown>}
   */
  async #onShown(frame, event) {
    const { state, site } = this.#review;
    switch (event.type) {
      case "hello": {
        // The page has reloaded itself, or put another in its place.
        const isKnown = await site.has(frame.path);
        if (frame !== this.shown) return;
        return isKnown ? this.#settle(frame, false) : this.#onShown(frame, { type: "silent" });
      }
      case "silent":
        this.#review.layout.update({ hover: null, gesture: null, boxes: new Map() });
        return state.update({ page: "left" });
      case "link":
        return this.#followLink(event.url);
      case "place":
        if (state.value.travelling || frame.path !== state.value.path) return;
        this.#record(frame, event.isStep && state.value.mode === "use");
        if (!event.isStep) this.#trail.keep(event.scrolls);
        else if (this.incoming) this.reload();
        return;
      default:
        return this.#stage.report(frame, event);
    }
  }

  /** @param {Frame} frame */
  async #show(frame) {
    const isKnown = frame === this.incoming && (await this.#review.site.has(frame.path));
    if (frame !== this.incoming) return;
    if (!isKnown) return this.#missed();
    const [old, visit] = [this.shown, this.#visit];
    const hadFocus = document.activeElement === old?.element;
    // The reviewer may have scrolled or typed on while it loaded.
    if (old && !visit)
      frame.send({ type: "restore", scrolls: old.scrolls, controls: old.controls });
    old?.remove();
    this.shown = frame;
    this.#setIncoming(null, null);
    frame.element.inert = false;
    if (hadFocus) frame.element.focus();
    this.#settle(frame, visit?.isStep ?? false);
  }

  /**
   * @param {Frame} frame
   * @param {boolean} isStep
   */
  #settle(frame, isStep) {
    this.#record(frame, isStep);
    this.#review.arriveAt(frame.path);
    this.#stage.brief(frame);
  }

  /**
   * @param {Frame} frame
   * @param {boolean} isStep
   */
  #record({ path, address }, isStep) {
    const { state, site } = this.#review;
    const [route, isEntry] = [site.routeOf(address) ?? "", path === state.value.viewer?.path];
    this.#trail.record({ path, route, isEntry }, isStep);
  }

  /** What was asked for is no page of the site. */
  #missed() {
    const { state } = this.#review;
    const [visit, { shown }, { path, route }] = [this.#visit, this, this.#trail.here];
    const isRefresh = shown && this.incoming && !visit;
    const canGoOn = isRefresh ? !state.value.pages.includes(shown.path) : shown || path || route;
    if (!canGoOn || state.value.connection !== "live") return this.#failed();

    this.#setIncoming(null, null);
    if (shown && visit?.link) state.update({ link: visit.link });
    else state.update({ problem: "That page isn’t part of this site, or no longer is." });
    if (shown && !isRefresh) {
      this.#record(shown, false);
      return this.#catchUp();
    }
    history.replaceState(null, "", location.pathname);
    this.#go(this.#trail.here, false);
  }

  #failed() {
    this.#setIncoming(null, null);
    this.#review.state.update({ page: "failed" });
  }
}
