import { button, fill, h, svg } from "../../ui/dom.js";
import { around } from "../core/geometry.js";
import { boxOf, isNew, needsOf, patched } from "../core/items.js";
import { curveOf } from "../draw/arrow.js";
import { Scene } from "../draw/scene.js";
import { iconButton } from "./icons.js";
import { labelEditor } from "./label-editor.js";
import { captions, markings } from "./overlay.js";
import { pinsOf } from "./picking.js";
import { followPointers } from "./pointers.js";
import { View } from "./view.js";

/** @import { Editor } from "../core/editor.js" */
/** @import { Item, Lookup, Point } from "../core/types.js" */
/** @import { Showing } from "./overlay.js" */

export const ZOOM_STEP = 1.25;
const SETTLE_MS = 200;
const DOT_SPACING = 24;

/**
 * The drawing, in two layers. What a gesture changes is lifted out of the still one, so a frame of
 * a drag costs the same however much else there is.
 */
export class SketchCanvas extends HTMLElement {
  view = new View(this);
  /** The space bar is down. */
  isPanning = false;
  #still;
  #lifted;
  #stillCaptions = svg("g", {});
  #liftedCaptions = svg("g", {});
  #markings = svg("g", {});
  #surface = h("div", {
    class: "surface",
    tabindex: "0",
    role: "application",
    "aria-label":
      "Canvas. J and K select, the arrows move, Enter types, and ? lists the other keys",
  });
  /** @type {Showing} */
  #showing = {};
  /** @type {Item[]} From back to front. */
  #liftedItems = [];
  /** @type {Item[]} */
  #stillItems = [];
  #pins = pinsOf(new Map());

  /** @param {Editor} editor */
  constructor(editor) {
    super();
    this.editor = editor;
    const { view } = this;
    this.#still = new Scene(editor);
    this.#lifted = new Scene(editor, true);
    const layer = (/** @type {string} */ name, /** @type {Node[]} */ ...children) =>
      svg("svg", { class: `wire ${name}`, "aria-hidden": "true" }, ...children);
    const [dots, still] = [h("div", { class: "dots" }), layer("still", this.#still.element)];
    const top = layer("top", this.#lifted.element, this.#markings, this.#liftedCaptions);
    this.#surface.append(dots, still, top, layer("captions", this.#stillCaptions));
    this.abandon = followPointers(this, this.#surface);

    const percent = button({ class: "quiet", title: "Actual size" }, () =>
      view.scale(1 / view.zoom),
    );
    const zoomBar = h(
      "div",
      { class: "zoom-bar", role: "group", "aria-label": "Zoom" },
      iconButton("minus", "Zoom out", () => view.scale(1 / ZOOM_STEP)),
      percent,
      iconButton("plus", "Zoom in", () => view.scale(ZOOM_STEP)),
      iconButton("fit", "Show everything", () => editor.reveal([])),
    );
    this.append(
      this.#surface,
      labelEditor(editor, view, () => this.focus()),
      zoomBar,
    );

    /** @type {number | undefined} */
    let settling;
    view.place.watch(["x", "y", "zoom"], ({ x, y, zoom }) => {
      still.style.transform = `translate(${x}px, ${y}px) scale(${zoom})`;
      this.#lifted.element.setAttribute("transform", `translate(${x} ${y}) scale(${zoom})`);
      const spacing = DOT_SPACING * 2 ** (((Math.log2(zoom) % 1) + 1) % 1);
      dots.style.backgroundSize = `${spacing}px ${spacing}px`;
      dots.style.translate = `${x % spacing}px ${y % spacing}px`;
      percent.textContent = `${Math.round(zoom * 100)}%`;
      // While it moves the browser reuses its pixels, and afterwards it draws them sharp again.
      still.classList.add("moving");
      clearTimeout(settling);
      settling = setTimeout(() => this.#settle(still), SETTLE_MS);
      this.#renderCaptions();
      this.#renderLifted();
    });
    editor.state.watch(["items"], ({ items }) => {
      const isFirst = this.#stillItems.length + this.#liftedItems.length === 0;
      this.#pins = pinsOf(items);
      this.#renderStill();
      this.#renderLifted();
      if (isFirst && this.isConnected && items.size > 0) view.reveal(this.#extent([]));
    });
    editor.state.watch(["selection", "tool"], ({ tool }) => {
      this.#surface.dataset.tool = tool.name;
      this.show({ ...this.#showing, draft: undefined });
    });
    editor.state.watch(["typing", "unsent"], () => this.#renderLifted());
    editor.addEventListener("reveal", (event) => {
      const ids = /** @type {CustomEvent<string[]>} */ (event).detail;
      if (ids.length > 0) view.reveal(this.#extent(ids));
      else if (editor.state.value.items.size > 0) view.fit(this.#extent([]));
    });
  }

  connectedCallback() {
    const saved = /** @type {Point & { zoom: number } | null} */ (this.editor.saved.get("view"));
    // The panels around it have their sizes once the whole studio is in the document.
    queueMicrotask(() => (saved ? this.view.place.update(saved) : this.editor.reveal([])));
  }

  /** @override */
  focus() {
    this.#surface.focus({ preventScroll: true });
  }

  /** @param {Showing} showing */
  show(showing) {
    const liftsOthers = showing.patches?.size !== this.#showing.patches?.size;
    this.#showing = showing;
    if (liftsOthers) this.#renderStill();
    this.#renderLifted();
  }

  /** @param {Element} still */
  #settle(still) {
    still.classList.remove("moving");
    if (this.editor.state.value.items.size > 0)
      this.editor.saved.set("view", this.view.place.value);
  }

  /** @param {string[]} ids None means everything. */
  #extent(ids) {
    const { get, state } = this.editor;
    const items =
      ids.length > 0 ? ids.flatMap((id) => get(id) ?? []) : [...state.value.items.values()];
    const drawn = items.filter(({ image }) => !image);
    return around(
      drawn.flatMap((item) => (item.toFrameId ? curveOf(item, get) : [boxOf(item, get)])),
    );
  }

  #renderStill() {
    const [{ items }, { patches }] = [this.editor.state.value, this.#showing];
    [this.#stillItems, this.#liftedItems] = [[], []];
    for (const item of items.values()) {
      const isLifted = patches && [item.id, ...needsOf(item)].some((id) => patches.has(id));
      (isLifted ? this.#liftedItems : this.#stillItems).push(item);
    }
    this.#still.render(this.#stillItems, this.editor.get);
    this.#renderCaptions();
  }

  #renderCaptions() {
    fill(
      this.#stillCaptions,
      ...captions(this.#stillItems, this.editor.get, this.view, this.#pins),
    );
  }

  /** The new notes and texts whose words are being typed, or are on their way. */
  #unadded() {
    const { get, state } = this.editor;
    const { typing, unsent } = state.value;
    const finished = unsent.map(({ draft }) => ({ ...draft.item, [draft.field]: draft.words }));
    return [typing ?? [], finished].flat().filter((it) => isNew(it) && needsOf(it).every(get));
  }

  #renderLifted() {
    const [{ editor, view }, { patches = new Map(), draft }] = [this, this.#showing];
    const changed = patched(new Map(this.#liftedItems.map((item) => [item.id, item])), patches);
    /** @type {Lookup} */
    const get = (id) => changed.get(id ?? "") ?? editor.get(id);
    const lifted = this.#liftedItems.map((item) => changed.get(item.id) ?? item);
    const selected = editor.state.value.selection.flatMap((id) => get(id) ?? []);
    const coming = [draft ?? [], this.#unadded()].flat();
    this.#lifted.render(
      [...lifted, ...coming.map((it, n) => ({ ...it, id: `${it.id}-${n}` }))],
      get,
    );
    this.#lifted.element.classList.toggle("draft", !!draft);
    fill(this.#liftedCaptions, ...captions(lifted, get, view, this.#pins));
    fill(this.#markings, ...markings(selected, this.#showing, get, view, this.#pins));
  }
}

customElements.define("sketch-canvas", SketchCanvas);
