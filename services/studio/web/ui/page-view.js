import { partKey } from "../core/agent-view.js";
import { DRAFT, deviceOf, draftPointers, markKey, pointersOf } from "../core/notes.js";
import { Browsing } from "../page/browsing.js";
import { FocusKeeper } from "../page/focus-keeper.js";
import { LoadNotice } from "./load-notice.js";

/** @import { Review } from "../core/review.js" */
/** @import { Device, Pointer } from "../core/types.js" */
/** @import { Frame, FrameEvent } from "../page/frame.js" */
/** @import { Pick, Watched } from "../page/messages.js" */

/** @type {Record<Device, number>} */
const DEVICE_WIDTHS = { desktop: 1280, tablet: 768, phone: 390 };

/** Holds the page's frame, and tells it what to follow. Fires `shortcut` for a key pressed in it. */
export class PageView extends HTMLElement {
  #review;
  /**
   * Whether the session is of pages or of an app is not known at first.
   * @type {Browsing | import("../running-app/browsing.js").AppBrowsing | undefined}
   */
  #browsing;
  /** @type {WeakMap<Frame, Watched[]>} */
  #watchedNotes = new WeakMap();
  /** The selected note has yet to be scrolled into view, since its page may still be loading. */
  #mustReveal = false;
  #focusKeeper = new FocusKeeper(this);

  /** @param {Review} review */
  constructor(review) {
    super();
    this.#review = review;
    const { state, layout } = review;
    this.loadNotice = new LoadNotice(review);
    /** @type {import("../page/browsing.js").Stage} */
    const stage = {
      add: ({ element }) => this.prepend(Object.assign(element, { inert: true })),
      brief: (frame) => this.#brief(frame),
      report: (frame, event) => this.#onShown(frame, event),
    };
    state.watch(["viewer"], ({ viewer }) => {
      if (viewer) this.#browsing ??= review.app?.browsing(stage) ?? new Browsing(review, stage);
    });
    state.watch(["travelling"], ({ travelling }) => {
      this.ariaBusy = travelling ? "true" : null;
    });
    state.watch(["connection"], () => this.#shown && this.loadNotice.show(this.#shown));
    state.watch(["mode"], () => this.#sendMode());
    state.watch(["notes", "draft", "draftMoved", "offer"], () => this.#sendWatched());
    state.watch(["draft", "draftMoved", "retyped"], () => this.#sendRetyped());
    state.watch(["device"], () => this.#fit());
    state.watch(["selectedNote"], () => {
      this.#mustReveal = true;
      this.#reveal();
    });
    state.watch(["selectedPart"], ({ selectedPart }) => {
      if (selectedPart && this.#offered().includes(selectedPart)) {
        this.#shown?.send({ type: "reveal", node: selectedPart.node });
      }
    });

    // Tab skips a frame that holds no control. Coming back out of the frame has no `relatedTarget`.
    this.tabIndex = 0;
    this.role = "group";
    this.ariaLabel = "Page";
    this.addEventListener("focus", ({ relatedTarget }) => relatedTarget && this.focus());

    // A frame in another process is not always told that the pointer has left it.
    addEventListener(
      "pointermove",
      () => layout.value.hover && this.#shown?.send({ type: "leave" }),
    );
  }

  connectedCallback() {
    if (this.parentElement) new ResizeObserver(() => this.#fit()).observe(this.parentElement);
  }

  get #shown() {
    return this.#browsing?.shown ?? null;
  }

  reload() {
    this.#browsing?.reload();
  }

  /**
   * Moves the draft to an ancestor of its element, or for -1 to a child.
   * @param {number} up
   */
  step(up) {
    const [pointer] = draftPointers(this.#review.state.value, this.#shown?.version ?? null);
    const path = this.#review.state.value.draft?.path;
    if (pointer) this.#shown?.send({ type: "step", node: pointer.node, path, up });
  }

  /** @override */
  focus() {
    this.#shown?.element.focus();
    this.#focusKeeper.release();
  }

  /** A stage of the chosen kind is filled. Any other shows the page centred, or scaled down. */
  #fit() {
    if (!this.parentElement) return;
    const { clientWidth: room, clientHeight: height } = this.parentElement;
    const { device } = this.#review.state.value;
    const pageWidth = device && device !== deviceOf(room) ? DEVICE_WIDTHS[device] : room;
    const width = Math.min(pageWidth, room);
    const frame = {
      left: Math.floor((room - width) / 2),
      width,
      height,
      scale: width / pageWidth || 1,
    };
    this.style.left = `${frame.left}px`;
    this.style.width = `${pageWidth}px`;
    this.style.height = `${height / frame.scale}px`;
    this.style.scale = String(frame.scale);
    this.#review.layout.update({ frame });
  }

  /** Scrolls the selected note's element into view, once the page has taken the note's width. */
  #reveal() {
    const { notes, head, selectedNote } = this.#review.state.value;
    const note = notes.find(({ id }) => id === selectedNote);
    const pointer = note && pointersOf(note).find(Boolean);
    if (!pointer || this.#shown?.version !== head || this.#shown.path !== note.path) return;
    this.#mustReveal = false;
    this.#shown.send({ type: "reveal", node: pointer.node, fragment: note.fragment });
  }

  /**
   * @param {Frame} frame
   * @param {FrameEvent} event
   */
  #onShown(frame, event) {
    const { state, layout } = this.#review;
    const isUsed = state.value.mode === "use";
    switch (event.type) {
      case "layout": {
        const moved = event.boxes && new Map(event.boxes.map((placed) => [placed.key, placed]));
        const boxes = moved ?? layout.value.boxes;
        return layout.update({ hover: isUsed ? null : event.hover, boxes });
      }
      case "gesture":
        return layout.update({ gesture: isUsed ? null : event.gesture });
      case "pick":
        return isUsed || this.#onPick(frame, event);
      case "unloaded":
        return this.loadNotice.show(frame);
      case "grabbed":
        return this.#focusKeeper.onGrab();
      case "key":
        if ((isUsed && event.key !== "Escape") || document.activeElement !== frame.element) return;
        return this.dispatchEvent(new CustomEvent("shortcut", { detail: event.key }));
    }
  }

  /**
   * @param {Frame} frame
   * @param {Pick} pick
   */
  #onPick({ version, path, address }, pick) {
    const { state, layout, composer } = this.#review;
    if (!version || path !== state.value.path) return;
    if (pick.path !== undefined && !state.value.pages.includes(pick.path)) return;
    composer.pick(pick, version, pick.path ? "" : address.replace(/^[^#]*#?/, ""));
    // The box opens in its place, without waiting for the page to report it.
    const index = state.value.draft?.targets.indexOf(pick.target) ?? -1;
    if (index < 0) return;
    layout.update({ boxes: new Map(layout.value.boxes).set(markKey(DRAFT, index), pick.placed) });
  }

  /** @param {Frame} frame */
  #brief(frame) {
    this.dataset.version = frame.version ?? "";
    this.#sendMode();
    this.#sendWatched();
    this.#sendRetyped();
    this.loadNotice.show(frame);
    this.#review.state.update({ page: "shown" });
    if (this.#mustReveal) this.#reveal();
  }

  #sendMode() {
    for (const frame of [this.#shown, this.#browsing?.incoming])
      frame?.send({ type: "mode", mode: this.#review.state.value.mode });
  }

  /** Node numbers belong to one version, so a frame that is behind keeps the notes that it has. */
  #sendWatched() {
    const [frame, state] = [this.#shown, this.#review.state.value];
    if (!frame) return;
    if (frame.version === state.head) {
      // Any other page may be in one of its frames.
      const elements = state.notes.flatMap((note) => watched(note.id, pointersOf(note), note.path));
      this.#watchedNotes.set(frame, elements);
    }
    const drafted = watched(DRAFT, draftPointers(state, frame.version), state.draft?.path);
    const offered = this.#offered().map((part) => ({ key: partKey(part), node: part.node }));
    const noted = this.#watchedNotes.get(frame) ?? [];
    frame.send({ type: "watch", elements: [...noted, ...drafted, ...offered] });
  }

  /** What the agent's view lists, if that is of the version on screen. */
  #offered() {
    const { offer } = this.#review.state.value;
    if (!offer || offer === "failed") return [];
    return offer.version === this.#shown?.version && offer.path === this.#shown.path
      ? offer.parts
      : [];
  }

  /** A frame that is behind keeps the retyped words, which the next version is about to show. */
  #sendRetyped() {
    const [frame, state] = [this.#shown, this.#review.state.value];
    if (!frame || frame.version !== state.head) return;
    const [pointer] = draftPointers(state, frame.version);
    const text = pointer && state.draft?.retyping ? state.retyped : "";
    frame.send({ type: "retype", node: pointer?.node ?? null, path: state.draft?.path, text });
  }
}

/**
 * @param {string} id
 * @param {(Pointer | null)[]} pointers
 * @param {string} [path]
 * @returns {Watched[]}
 */
function watched(id, pointers, path) {
  return pointers.flatMap((pointer, index) =>
    pointer ? [{ key: markKey(id, index), ...pointer, path }] : [],
  );
}

customElements.define("page-view", PageView);
