import { Frame } from "../page/frame.js";
import { fallBackToPorts } from "../page/reach.js";
import { addressOf } from "./notes.js";

/** @import { Review } from "../core/review.js" */
/** @import { AppReview } from "./review.js" */
/** @import { State } from "../core/types.js" */
/** @import { Stage } from "../page/browsing.js" */
/** @import { FrameEvent } from "../page/frame.js" */

const MAX_ROUTES = 100;
/** An app's scripts go on starting up after its load event. */
const STARTUP_MS = 1000;

/** A running app has one frame for good. It reloads and routes itself, and the studio follows. */
export class AppBrowsing {
  /** @type {Frame | null} */
  shown = null;
  /**
   * The same frame while a page starts up in it, and may grab the focus.
   * @type {Frame | null}
   */
  incoming = null;
  #review;
  #app;
  #stage;
  /** @type {State["destination"]} */
  #reached = null;
  /** @type {number | undefined} */
  #startupTimer;

  /**
   * @param {Review} review
   * @param {AppReview} app
   * @param {Stage} stage
   */
  constructor(review, app, stage) {
    this.#app = app;
    this.#review = review;
    this.#stage = stage;
    const { state } = review;
    state.watch(["head", "connection"], () => this.#catchUp());
    // A card sets both, one after the other.
    state.watch(["destination", "selectedNote"], () => queueMicrotask(() => this.#travel()));
    const root = state.value.viewer?.frame_root;
    if (root) fallBackToPorts(new URL(root), () => Boolean(this.shown?.version));
    // An app on a port of its own may be given another.
    state.watch(["viewer"], ({ viewer }) => {
      if (this.shown && !this.shown.element.src.startsWith(viewer?.frame_root ?? "")) this.reload();
    });
  }

  /** Kept for the tab, so that reloading the studio comes back to it. The history is the app's own. */
  get #address() {
    const { api, site, state } = this.#review;
    const opened = site.routeOf(state.value.viewer?.frame_url ?? "") ?? "";
    return sessionStorage.getItem(api.base) ?? `/${opened}`;
  }

  /** @param {string} [address] */
  reload(address = this.#address) {
    const { site } = this.#review;
    const frame = new Frame(site.urlOf(address.slice(1)), "The app under review", (event) =>
      this.#onEvent(frame, event),
    );
    this.shown?.remove();
    this.shown = frame;
    this.#stage.add(frame);
    this.#app.connect(frame);
  }

  #catchUp() {
    const [{ head, connection, page }, frame] = [this.#review.state.value, this.shown];
    if (connection !== "live" || !head) return;
    if (!frame || page === "left") return this.reload();
    if (frame.version === null || frame.version === head) return;
    frame.version = head;
    frame.send({ type: "changed" });
    this.#stage.brief(frame);
  }

  #travel() {
    const [{ destination, notes, selectedNote }, frame] = [this.#review.state.value, this.shown];
    const path = destination === this.#reached ? undefined : destination?.path;
    const note = notes.find(({ id }) => id === selectedNote);
    const address = note && note.path === (path ?? note.path) ? addressOf(note, true) : path;
    this.#reached = destination;
    if (!frame || !address) return;
    if (frame.version === null) return this.reload(address);
    const [here, fragment] = frame.address.split("#");
    if (address === addressOf({ path: here ?? "", fragment }, true)) return;
    frame.send({ type: "go", address });
  }

  /**
   * @param {Frame} frame
   * @param {FrameEvent} event
   */
  #onEvent(frame, event) {
    const { state, layout, site } = this.#review;
    switch (event.type) {
      case "hello":
        clearTimeout(this.#startupTimer);
        [frame.version, frame.element.inert, this.incoming] = [state.value.head, false, frame];
        layout.update({ hover: null, gesture: null, boxes: new Map() });
        this.#app.connect(frame);
        return this.#arrive(frame);
      case "loaded":
        this.#startupTimer = setTimeout(() => {
          this.incoming = null;
        }, STARTUP_MS);
        return;
      case "place":
        return frame.address === this.#address || this.#arrive(frame);
      case "silent":
        frame.element.inert = false;
        layout.update({ hover: null, gesture: null, boxes: new Map() });
        return state.update({ page: "left" });
      case "link":
        if (state.value.mode !== "use" || site.routeOf(event.url) !== null) return;
        return state.update({ link: URL.parse(event.url) });
      default:
        return this.#stage.report(frame, this.#app.hear(event));
    }
  }

  /** @param {Frame} frame */
  #arrive(frame) {
    const { api, state } = this.#review;
    sessionStorage.setItem(api.base, frame.address);
    frame.path = frame.address.replace(/#.*/, "");
    const { pages, notes } = state.value;
    if (!pages.includes(frame.path)) {
      // A search box may write a new query for each letter.
      /** @type {(path: string, index: number) => boolean} */
      const isKept = (path, index) =>
        (index < MAX_ROUTES && !path.includes("?")) || notes.some((note) => note.path === path);
      state.update({ pages: [...pages.filter(isKept), frame.path] });
    }
    this.#review.arriveAt(frame.path);
    const fragment = frame.address.slice(frame.path.length + 1);
    this.#app.state.update({ route: addressOf({ path: frame.path, fragment }, true) });
    this.#stage.brief(frame);
  }
}
