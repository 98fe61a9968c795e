import { anchorOf, DRAFT_KEY } from "../core/review.js";
import { Frame } from "../page/frame.js";

/** @import { Review } from "../core/review.js" */
/** @import { FrameEvent } from "../page/frame.js" */
/** @import { Rect, Scroll, Target, Watched } from "../page/messages.js" */

/** A page that never finishes parsing is shown as it is after this long. */
const LOAD_PATIENCE_MS = 8000;

/**
 * Shows the latest version. A new one loads behind the old, is scrolled to the same place, and only
 * then takes over, so nothing flashes or jumps.
 */
export class PageView extends HTMLElement {
  #review;
  /** @type {Frame | null} */
  #shown = null;
  /** @type {Frame | null} */
  #incoming = null;
  /** @type {{ search: string, hash: string, scrolls: Scroll[] }} */
  #place = { search: "", hash: "", scrolls: [] };
  /** @type {WeakMap<Frame, Watched[]>} */
  #watchedNotes = new WeakMap();

  /** @param {Review} review */
  constructor(review) {
    super();
    this.#review = review;
    const { state } = review;
    state.watch(["head", "connection"], ({ head, connection }) => {
      const newest = this.#incoming ?? this.#shown;
      if (connection === "live" && head && newest?.version !== head) this.reload();
    });
    state.watch(["mode"], () => this.#sendMode(this.#shown));
    state.watch(["notes", "draft", "draftMoved"], () => this.#sendWatched());
    state.watch(["selectedNote"], ({ selectedNote }) => this.#reveal(selectedNote));

    // Tab skips a frame that holds no control. Coming back out of the frame has no `relatedTarget`.
    this.tabIndex = 0;
    this.role = "group";
    this.ariaLabel = "Page";
    this.addEventListener("focus", ({ relatedTarget }) => relatedTarget && this.focus());

    // A frame in another process is not always told that the pointer has left it.
    addEventListener("pointermove", () => review.layout.update({ hover: null }));

    // A loading page's script may grab the focus from someone who is typing.
    document.addEventListener("focusout", ({ target }) => {
      const incoming = this.#incoming?.element;
      if (!incoming || !(target instanceof HTMLTextAreaElement)) return;
      setTimeout(() => document.activeElement === incoming && target.focus());
    });
  }

  reload() {
    const { viewer } = this.#review.state.value;
    if (!viewer) return;
    const url = new URL(viewer.frame_url);
    url.search = this.#place.search || url.search;
    url.hash = this.#place.hash;
    const frame = new Frame(url, (event) => {
      if (frame === this.#incoming) this.#onIncoming(frame, event);
      else this.#onShown(frame, event);
    });
    this.#incoming?.remove();
    this.#incoming = frame;
    frame.element.inert = true;
    this.prepend(frame.element);
    setTimeout(() => frame.version && this.#show(frame), LOAD_PATIENCE_MS);
  }

  /**
   * Scrolls a note's element into view.
   * @param {string | null} noteId
   */
  #reveal(noteId) {
    const { notes, head } = this.#review.state.value;
    const note = notes.find(({ id }) => id === noteId);
    const anchor = note && anchorOf(note);
    if (anchor && this.#shown?.version === head) this.#shown.send({ type: "reveal", ...anchor });
  }

  /** @override */
  focus() {
    this.#shown?.element.focus();
  }

  /**
   * @param {Frame} frame
   * @param {FrameEvent} event
   */
  #onIncoming(frame, event) {
    switch (event.type) {
      case "hello":
        return this.#sendMode(frame);
      case "loaded":
        return frame.send({ type: "restore", scrolls: this.#place.scrolls });
      case "restored":
        return this.#show(frame);
      case "silent":
        frame.remove();
        this.#incoming = null;
        return this.#review.state.update({ page: "failed" });
    }
  }

  /**
   * @param {Frame} frame
   * @param {FrameEvent} event
   */
  #onShown(frame, event) {
    const { state, layout } = this.#review;
    switch (event.type) {
      case "hello":
        this.#sendMode(frame);
        this.#sendWatched();
        return state.update({ page: "shown" });
      case "silent":
        layout.update({ hover: null, boxes: new Map() });
        return state.update({ page: "left" });
      case "place":
        this.#place = event;
        return;
      case "layout": {
        const boxes = new Map(event.boxes.map(({ key, box }) => [key, box]));
        return layout.update({ hover: event.hover, boxes });
      }
      case "pick":
        return this.#onPick(frame, event.target, event.box);
      case "link":
        if (state.value.mode === "use") state.update({ link: URL.parse(event.url) });
        return;
      case "escape":
        if (document.activeElement === frame.element) this.dispatchEvent(new Event("escape"));
        return;
    }
  }

  /**
   * @param {Frame} frame
   * @param {Target} target
   * @param {Rect} box
   */
  #onPick({ version }, target, box) {
    const { state, layout } = this.#review;
    if (state.value.mode !== "comment" || !version) return;
    layout.update({ boxes: new Map(layout.value.boxes).set(DRAFT_KEY, box) });
    this.#review.setDraft({
      version,
      target,
      viewport: { width: this.clientWidth || 1, height: this.clientHeight || 1 },
      fragment: this.#place.hash.slice(1),
    });
  }

  /** @param {Frame} frame */
  #show(frame) {
    if (frame !== this.#incoming) return;
    const hadFocus = document.activeElement === this.#shown?.element;
    // The reviewer may have scrolled on while it loaded.
    if (this.#shown) frame.send({ type: "restore", scrolls: this.#place.scrolls });
    this.#shown?.remove();
    this.#shown = frame;
    this.#incoming = null;
    frame.element.inert = false;
    if (hadFocus) this.focus();
    this.#sendMode(frame);
    this.#sendWatched();
    this.#review.state.update({ page: "shown" });
  }

  /** @param {Frame | null} frame */
  #sendMode(frame) {
    frame?.send({ type: "mode", commenting: this.#review.state.value.mode === "comment" });
  }

  /** Node numbers belong to one version, so a frame that is behind keeps the notes that it has. */
  #sendWatched() {
    const frame = this.#shown;
    if (!frame) return;
    const { head, notes, draft, draftMoved } = this.#review.state.value;
    if (frame.version === head) {
      const elements = notes.flatMap((note) => {
        const anchor = note.disposition !== "dropped" && anchorOf(note);
        return anchor ? [{ key: note.id, ...anchor }] : [];
      });
      this.#watchedNotes.set(frame, elements);
    }
    const elements = [...(this.#watchedNotes.get(frame) ?? [])];
    if (draft?.version === frame.version) {
      elements.push({ key: DRAFT_KEY, node: draft.target.node });
    } else if (draftMoved?.anchor && draftMoved.version === frame.version) {
      elements.push({ key: DRAFT_KEY, ...draftMoved.anchor });
    }
    frame.send({ type: "watch", elements });
  }
}

customElements.define("page-view", PageView);
