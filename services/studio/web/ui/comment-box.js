import { DRAFT_KEY } from "../core/review.js";
import { clamp, fill, h } from "./dom.js";
import { MessageForm } from "./message-form.js";
import { subject } from "./subject.js";

/** @import { Review } from "../core/review.js" */
/** @import { Rect } from "../page/messages.js" */

const GAP = 10;

/** Where a new note is written, beside its element. Fires `close` when it gives up the focus. */
export class CommentBox extends HTMLElement {
  /**
   * Where its element was last seen.
   * @type {Rect | undefined}
   */
  #box;

  /** @param {Review} review */
  constructor(review) {
    super();
    const { state, layout, saved } = review;
    this.role = "dialog";
    this.ariaLabel = "New note";
    const about = h("div");
    const form = new MessageForm({
      saved,
      name: "comment",
      label: "Your note",
      placeholder: "What should change?",
      send: (text, key) => review.sendDraft(text, key),
      close: () => review.setDraft(null),
    });
    this.append(about, form);

    let shownDraft = state.value.draft;
    state.watch(["draft", "mode", "page"], ({ draft, mode, page }) => {
      const [wasHidden, hadFocus] = [this.hidden, this.contains(document.activeElement)];
      const moved = draft !== null && draft !== shownDraft;
      shownDraft = draft;
      this.hidden = !draft || mode !== "comment" || page === "loading";
      if (moved) form.changed();
      if (!this.hidden && (moved || wasHidden)) form.focus();
      if (this.hidden && hadFocus) this.dispatchEvent(new Event("close"));
    });
    state.watch(["draft", "draftMoved"], ({ draft, draftMoved }) => {
      const gone = "This part of the page is gone. Click another to move your note there.";
      fill(
        about,
        draft && subject(draft.target.tag, draft.target.text),
        draftMoved?.anchor === null && h("p", { class: "aside" }, gone),
      );
    });
    layout.watch(["boxes"], ({ boxes }) => {
      this.#box = boxes.get(DRAFT_KEY) ?? this.#box;
      this.#position();
    });
    new ResizeObserver(() => this.#position()).observe(this);
    addEventListener("resize", () => this.#position());
  }

  #position() {
    const stage = this.parentElement;
    if (this.hidden || !stage) return;
    const { offsetWidth: width, offsetHeight: height } = this;
    const [maxX, maxY] = [stage.clientWidth - width - GAP, stage.clientHeight - height - GAP];
    const { x, y } = this.#box
      ? beside(this.#box, width, height, maxX, maxY)
      : { x: maxX / 2, y: maxY / 2 };
    this.style.translate = `${Math.round(clamp(x, GAP, maxX))}px ${Math.round(clamp(y, GAP, maxY))}px`;
  }
}

/**
 * Below the element if there is room, else above, right or left of it, else over its foot.
 * @param {Rect} box
 * @param {number} width
 * @param {number} height
 * @param {number} maxX
 * @param {number} maxY
 */
function beside(box, width, height, maxX, maxY) {
  const below = box.y + box.height + GAP;
  const above = box.y - height - GAP;
  const right = box.x + box.width + GAP;
  const left = box.x - width - GAP;
  if (below <= maxY) return { x: box.x, y: below };
  if (above >= GAP) return { x: box.x, y: above };
  if (right <= maxX) return { x: right, y: box.y };
  if (left >= GAP) return { x: left, y: box.y };
  return { x: box.x + GAP, y: below };
}

customElements.define("comment-box", CommentBox);
