import { DRAFT, markKey, passes } from "../core/notes.js";
import { elementName, noteState } from "../core/words.js";
import { button, clamp, cover, fill, h, svg } from "./dom.js";

/** @import { Review } from "../core/review.js" */
/** @import { Note } from "../core/types.js" */
/** @import { Point, Rect } from "../page/messages.js" */

/**
 * What a note or the draft has on the page.
 * @typedef {object} Mark
 * @property {number} count How many elements it is about.
 * @property {Rect} [region]
 * @property {Point[][]} ink
 * @property {Rect} [origin] Where its first element was when the region was drawn.
 */

const PIN_SIZE = 24;

/** What is drawn over the page: highlights, outlines, ink and pins. */
export class PageMarkers extends HTMLElement {
  #review;
  #hoverLabel = h("span", { class: "outline-label" });
  #hover = h("div", { class: "outline hover", "aria-hidden": "true" }, this.#hoverLabel);
  #shapes = h("div");
  #gesture = h("div");
  /**
   * A pin is moved by a plain holder, whose style costs far less to work out than a button's.
   * @type {Map<string, { pin: HTMLButtonElement, holder: HTMLElement }>}
   */
  #pins = new Map();

  /** @param {Review} review */
  constructor(review) {
    super();
    this.#review = review;
    const { state, layout } = review;
    this.append(this.#shapes, this.#hover, this.#gesture);
    state.watch(["notes", "run", "selectedNote"], () => this.#labelPins());
    state.watch(["notes", "filter", "mode", "draft", "selectedNote"], () => this.#drawMarks());
    layout.watch(["boxes", "frame", "litNote"], () => this.#drawMarks());
    layout.watch(["frame"], ({ frame }) => cover(this, { ...frame, x: frame.left, y: 0 }, 1));
    layout.watch(["hover", "frame"], ({ hover, frame }) => {
      this.#hover.hidden = !hover;
      if (!hover) return;
      cover(this.#hover, hover.box, frame.scale);
      const name = elementName(hover.tag);
      if (this.#hoverLabel.textContent !== name) this.#hoverLabel.textContent = name;
      this.#hover.classList.toggle("at-top", hover.box.y < PIN_SIZE);
    });
    layout.watch(["gesture"], ({ gesture }) => {
      const { lines = [], stroke = [], box } = gesture ?? {};
      fill(
        this.#gesture,
        ...lines.map((line) => this.#shape("words chosen", line)),
        box && this.#shape("area chosen", box),
        stroke.length > 0 && this.#ink([stroke], "chosen"),
      );
    });
  }

  #labelPins() {
    const { notes, run, selectedNote } = this.#review.state.value;
    notes.forEach((note, index) => {
      const { pin } = this.#pins.get(note.id) ?? this.#addPin(note.id);
      const { tone, label } = noteState(note, run?.status === "running");
      pin.textContent = String(index + 1);
      pin.title = note.comment.slice(0, 200);
      pin.ariaLabel = `Note ${index + 1}: ${label}`;
      pin.ariaPressed = String(note.id === selectedNote);
      pin.dataset.tone = tone;
    });
  }

  /** @param {string} id */
  #addPin(id) {
    const { state } = this.#review;
    const toggle = () =>
      state.update({ selectedNote: state.value.selectedNote === id ? null : id });
    // The list of notes is the keyboard's way to them.
    const pin = button({ class: "pin", tabindex: "-1" }, toggle);
    const holder = this.appendChild(h("div", { class: "pin-holder", hidden: "" }, pin));
    this.#pins.set(id, { pin, holder });
    return { pin };
  }

  #drawMarks() {
    const { notes, filter, mode, draft, selectedNote } = this.#review.state.value;
    const { boxes, litNote, frame } = this.#review.layout.value;
    /** @type {Element[]} */
    const shapes = [];
    /** @type {Set<string>} */
    const taken = new Set();
    for (const note of notes) {
      const [pin, placed] = [this.#pins.get(note.id)?.holder, boxes.get(markKey(note.id))];
      const isChosen = note.id === selectedNote || note.id === litNote;
      const isClosed = note.disposition === "accepted" || note.disposition === "dropped";
      const isListed = passes(note, filter) && (!isClosed || filter.state === "closed");
      const isShown = Boolean(placed) && (isChosen || isListed);
      if (pin && pin.hidden === isShown) pin.hidden = !isShown;
      if (!isChosen && !isShown) continue;

      const mark = markOf(note);
      if (isChosen || note.disposition !== "addressed")
        shapes.push(...this.#shapesOf(note.id, mark, isChosen));
      if (!pin || !placed) continue;
      // The pin's point touches the corner. Pins that share a corner line up from it.
      const corner = movedRegion(mark, placed.box) ?? placed.lines[0] ?? placed.box;
      let x = Math.round(clamp(corner.x * frame.scale - PIN_SIZE, 2, frame.width - PIN_SIZE));
      const y = Math.round(
        clamp(corner.y * frame.scale - PIN_SIZE + 4, 2, frame.height - PIN_SIZE),
      );
      while (taken.has(`${x} ${y}`)) x += PIN_SIZE + 2;
      taken.add(`${x} ${y}`);
      pin.style.transform = `translate(${x}px, ${y}px)`;
    }
    if (draft && mode !== "use" && !selectedNote) {
      const { targets, area } = draft;
      const mark = { count: targets.length, ink: [], ...area, origin: targets[0]?.rect };
      shapes.push(...this.#shapesOf(DRAFT, mark, true));
    }
    if (shapes.length > 0 || this.#shapes.firstChild) fill(this.#shapes, ...shapes);
  }

  /**
   * Words and areas always show. An element is outlined only while it is chosen.
   * @param {string} id
   * @param {Mark} mark
   * @param {boolean} isChosen
   */
  #shapesOf(id, mark, isChosen) {
    const strength = isChosen ? "chosen" : "faint";
    const keys = Array.from({ length: mark.count }, (_, index) => markKey(id, index));
    return keys.flatMap((key) => {
      const { box, lines = [] } = this.#review.layout.value.boxes.get(key) ?? {};
      const region = box && movedRegion(mark, box);
      if (box && region && mark.ink.length > 0) {
        return /** @type {Element[]} */ ([
          this.#ink(
            mark.ink.map((stroke) => stroke.map(follower(mark, box))),
            strength,
          ),
        ]);
      }
      if (region) return [this.#shape(`area ${strength}`, region)];
      if (lines.length > 0) return lines.map((line) => this.#shape(`words ${strength}`, line));
      return box && isChosen ? [this.#shape("outline chosen", box)] : [];
    });
  }

  /**
   * @param {string} className
   * @param {Rect} box
   */
  #shape(className, box) {
    return cover(h("div", { class: className }), box, this.#review.layout.value.frame.scale);
  }

  /**
   * @param {Point[][]} strokes
   * @param {string} strength
   */
  #ink(strokes, strength) {
    const transform = `scale(${this.#review.layout.value.frame.scale})`;
    const path = svg("path", { d: strokes.map(curveThrough).join(""), transform });
    return svg("svg", { class: `ink ${strength}`, "aria-hidden": "true" }, path);
  }
}

/**
 * @param {Note} note
 * @returns {Mark}
 */
function markOf({ more_anchors, region, ink, anchor_element }) {
  const origin = anchor_element.nodePreview?.boundingRect;
  return { count: 1 + more_anchors.length, region, ink: ink.map(({ points }) => points), origin };
}

/**
 * What was drawn keeps its place beside its element. It also grows and shrinks with one that keeps
 * its shape, as a picture does and a paragraph does not.
 * @param {Mark} mark
 * @param {Rect} box The element's.
 * @returns {(point: Point) => Point}
 */
function follower(mark, box) {
  const { origin = box } = mark;
  const [wider, taller] = [box.width / origin.width, box.height / origin.height];
  const scale = Math.abs(wider - taller) < 0.05 ? wider : 1;
  return ({ x, y }) => ({ x: box.x + (x - origin.x) * scale, y: box.y + (y - origin.y) * scale });
}

/**
 * @param {Mark} mark
 * @param {Rect} box Its element's.
 */
function movedRegion(mark, box) {
  if (!mark.region || !mark.origin) return undefined;
  const [{ x, y, width, height }, follow] = [mark.region, follower(mark, box)];
  const [start, end] = [follow({ x, y }), follow({ x: x + width, y: y + height })];
  return { ...start, width: end.x - start.x, height: end.y - start.y };
}

/**
 * Curves from midpoint to midpoint, which takes the corners out of a sampled line.
 * @param {Point[]} points
 */
function curveThrough(points) {
  const parts = points.map(({ x, y }, index) => {
    const next = points[index + 1] ?? { x, y };
    return index === 0 ? `M${x} ${y}` : `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  return parts.join("");
}

customElements.define("page-markers", PageMarkers);
