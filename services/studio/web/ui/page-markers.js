import { DRAFT_KEY } from "../core/review.js";
import { elementName, noteState } from "../core/words.js";
import { button, clamp, h } from "./dom.js";

/** @import { Review } from "../core/review.js" */
/** @import { Rect } from "../page/messages.js" */

const PIN_SIZE = 24;

/** What is drawn over the page: the hover highlight, the chosen element's outline, and the pins. */
export class PageMarkers extends HTMLElement {
  #review;
  #hoverLabel = h("span", { class: "outline-label" });
  #hover = h("div", { class: "outline hover", "aria-hidden": "true" }, this.#hoverLabel);
  #chosen = h("div", { class: "outline chosen" });
  /** @type {Map<string, HTMLButtonElement>} */
  #pins = new Map();

  /** @param {Review} review */
  constructor(review) {
    super();
    this.#review = review;
    this.append(this.#hover, this.#chosen);
    review.state.watch(["notes", "run", "selectedNote"], () => this.#renderPins());
    review.state.watch(["notes", "mode", "draft", "selectedNote"], () => this.#position());
    review.layout.watch(["hover", "boxes"], () => this.#position());
  }

  #renderPins() {
    const { notes, run, selectedNote } = this.#review.state.value;
    notes.forEach((note, index) => {
      const pin = this.#pins.get(note.id) ?? this.#addPin(note.id);
      const { tone, label } = noteState(note, run?.status === "running");
      pin.textContent = String(index + 1);
      pin.ariaLabel = `Note ${index + 1}: ${label}`;
      pin.ariaPressed = String(note.id === selectedNote);
      pin.dataset.tone = tone;
    });
  }

  /** @param {string} id */
  #addPin(id) {
    const { state } = this.#review;
    const toggle = () => this.#review.select(state.value.selectedNote === id ? null : id);
    const pin = this.appendChild(button({ class: "pin", hidden: "" }, toggle));
    this.#pins.set(id, pin);
    return pin;
  }

  #position() {
    const { mode, draft, selectedNote } = this.#review.state.value;
    const { hover, boxes } = this.#review.layout.value;
    const { clientWidth, clientHeight } = this;
    const commenting = mode === "comment";

    outline(this.#hover, commenting ? hover?.box : undefined);
    this.#hoverLabel.textContent = hover && elementName(hover.tag);
    this.#hover.classList.toggle("at-top", (hover?.box.y ?? 0) < PIN_SIZE);
    const chosen = selectedNote ?? (draft && commenting ? DRAFT_KEY : null);
    outline(this.#chosen, chosen ? boxes.get(chosen) : undefined);

    /** @type {Set<string>} */
    const taken = new Set();
    for (const [id, pin] of this.#pins) {
      const box = boxes.get(id);
      pin.hidden = !box;
      if (!box) continue;
      // The pin's point touches the element's corner. Pins that share a corner line up from it.
      let x = Math.round(clamp(box.x - PIN_SIZE, 2, clientWidth - PIN_SIZE));
      const y = Math.round(clamp(box.y - PIN_SIZE + 4, 2, clientHeight - PIN_SIZE));
      while (taken.has(`${x} ${y}`)) x += PIN_SIZE + 2;
      taken.add(`${x} ${y}`);
      pin.style.translate = `${x}px ${y}px`;
    }
  }
}

/**
 * @param {HTMLElement} element
 * @param {Rect | undefined} box
 */
function outline(element, box) {
  element.hidden = !box;
  if (!box) return;
  element.style.translate = `${box.x}px ${box.y}px`;
  element.style.width = `${box.width}px`;
  element.style.height = `${box.height}px`;
}

customElements.define("page-markers", PageMarkers);
