import { headline, partKey, partName } from "../../core/agent-view.js";
import { cover, h } from "../dom.js";

/** @import { Review } from "../../core/review.js" */
/** @import { Annotated } from "../../core/types.js" */

const LABEL_HEIGHT = 20;

/** Outlines the resources, actions and issues that are in view. The panel says the same in words. */
export class OfferOutlines extends HTMLElement {
  #review;
  /** @type {Map<Annotated, HTMLElement>} */
  #outlines = new Map();

  /** @param {Review} review */
  constructor(review) {
    super();
    this.#review = review;
    this.ariaHidden = "true";
    review.state.watch(["offer"], ({ offer }) => {
      const parts = offer && offer !== "failed" ? offer.parts : [];
      this.#outlines = new Map(parts.map((part) => [part, outlineOf(part)]));
      this.replaceChildren(...this.#outlines.values());
    });
    review.state.watch(["selectedPart"], ({ selectedPart }) => {
      for (const [part, outline] of this.#outlines) {
        outline.classList.toggle("selected", part === selectedPart);
      }
    });
    review.layout.watch(["boxes", "frame"], () => this.#place());
  }

  #place() {
    const { boxes, frame } = this.#review.layout.value;
    for (const [part, outline] of this.#outlines) {
      const box = boxes.get(partKey(part))?.box;
      if (outline.hidden === Boolean(box)) outline.hidden = !box;
      if (box) cover(outline, box, frame.scale).classList.toggle("at-top", box.y < LABEL_HEIGHT);
    }
  }
}

/** @param {Annotated} part */
function outlineOf(part) {
  const [issue] = part.issues ?? [];
  const label = h("bdi", {}, partName(part) || (issue && headline(issue)));
  return h("div", { class: "part-outline", "data-tone": toneOf(part), hidden: "" }, label);
}

/** @param {Annotated} part */
function toneOf({ issues, action }) {
  if (issues) return issues.some(({ level }) => level === "error") ? "failed" : "asked";
  return action ? "action" : "resource";
}

customElements.define("offer-outlines", OfferOutlines);
