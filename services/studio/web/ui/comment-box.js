import { canRetype } from "../core/composer.js";
import { DRAFT, markKey } from "../core/notes.js";
import { button, clamp, fill, h, isComposing } from "./dom.js";
import { icon } from "./icons.js";
import { MessageForm } from "./message-form.js";
import { PictureTray } from "./picture-tray.js";
import { draftSubject } from "./subject.js";

/** @import { Review } from "../core/review.js" */
/** @import { Draft } from "../core/types.js" */
/** @import { Rect } from "../page/messages.js" */

const GAP = 10;

/**
 * Where a new note is written, or words are retyped, beside their element.
 * Fires `close` when it gives up the focus.
 */
export class CommentBox extends HTMLElement {
  #review;
  #note;
  #wording;
  /**
   * Where what it is about was last seen, in the page's pixels.
   * @type {Rect | undefined}
   */
  #box;

  /**
   * @param {Review} review
   * @param {(up: number) => void} step Moves the draft to an ancestor, or for -1 to a child.
   */
  constructor(review, step) {
    super();
    this.#review = review;
    const { state, layout, saved, composer } = review;
    this.role = "dialog";
    this.ariaLabel = "New note";
    const about = h("div", { class: "about" });
    const tray = new PictureTray(review, (complaint) => this.#note.complain(complaint));
    const retype = button(
      { class: "quiet" },
      () => composer.setRetyping(true),
      icon("pen"),
      "Edit text",
    );
    this.#note = new MessageForm({
      saved,
      name: "comment",
      label: "Your note",
      placeholder: "What should change?",
      tools: [tray.attachButton, retype],
      send: (text, key) => composer.send(text, key),
      close: (discards) => {
        if (discards) state.update({ pictures: [] });
        composer.close();
      },
    });
    this.#wording = this.#wordingForm();
    this.#note.firstChild?.after(tray);
    this.append(about, this.#note, this.#wording);

    // This comes first, since the watches below save the text that they find in the form.
    state.watch(["parked"], () => this.#note.restore());
    let shown = state.value.draft;
    state.watch(["draft", "mode", "page"], ({ draft, mode, page }) => {
      const [wasHidden, hadFocus] = [this.hidden, this.contains(document.activeElement)];
      const moved = draft !== null && draft !== shown;
      this.hidden = !draft || mode === "use" || page === "loading";
      this.#note.hidden = Boolean(draft?.retyping);
      this.#wording.hidden = !draft?.retyping;
      retype.hidden = !draft || !canRetype(draft);
      if (moved) this.#turnTo(draft);
      shown = draft;
      // The keyboard would cover a selection that a finger is still making.
      const isSelecting = draft?.targets[0]?.quote && matchMedia("(pointer: coarse)").matches;
      if (!this.hidden && !isSelecting && (moved || wasHidden)) this.focus();
      if (this.hidden && hadFocus) this.dispatchEvent(new Event("close"));
    });
    state.watch(["draft", "draftMoved"], ({ draft, draftMoved }) => {
      const gone = "This part of the page is gone. Click another to move your note there.";
      const isGone = draftMoved?.pointers[0] === null;
      fill(about, draft && draftSubject(draft, step), isGone && h("p", { class: "aside" }, gone));
    });
    state.watch(["pictures"], () => this.isConnected && this.#note.changed());
    layout.watch(["boxes", "frame"], () => this.#position());
    new ResizeObserver(() => this.#position()).observe(this);

    this.addEventListener("keydown", (event) => {
      const up = { ArrowUp: 1, ArrowDown: -1 }[event.key];
      if (!up || !event.altKey || isComposing(event) || !about.querySelector(".crumbs")) return;
      event.preventDefault();
      step(up);
    });
    /** @type {(event: Event, transfer: DataTransfer | null) => void} */
    const attach = (event, transfer) => {
      if (!transfer?.files.length) return;
      event.preventDefault();
      tray.add([...transfer.files]);
    };
    this.#note.addEventListener("paste", (event) => attach(event, event.clipboardData));
    this.#note.addEventListener("drop", (event) => attach(event, event.dataTransfer));
    this.#note.addEventListener("dragover", (event) => event.preventDefault());
  }

  /** @override */
  focus() {
    (this.#note.hidden ? this.#wording : this.#note).focus();
  }

  /** The words are typed here and only shown in the page, whose scripts must not be able to save any. */
  #wordingForm() {
    const { state, saved, composer } = this.#review;
    const form = new MessageForm({
      saved,
      name: "wording",
      label: "The new wording",
      placeholder: "",
      verb: "Save",
      tools: [
        button({ class: "quiet" }, () => composer.setRetyping(false), icon("comment"), "Comment"),
      ],
      send: async (text, key) => {
        const words = text.replace(/\s+/g, " ");
        if (words === state.value.draft?.targets[0]?.wording) composer.close();
        else await composer.fixWording(words, key);
      },
      close: () => composer.close(),
    });
    const show = () => state.update({ retyped: form.text.replace(/\s+/g, " ") });
    form.addEventListener("change", show);
    show();
    return form;
  }

  /** @param {Draft} draft */
  #turnTo({ path, version, targets: [target], retyping, suggestion = "" }) {
    const { saved } = this.#review;
    // The last suggestion was about something else. Words of their own stay.
    const last = /** @type {string | null} */ (saved.get("suggestion")) ?? "";
    if (suggestion) {
      this.#note.text = `${this.#note.text.replace(last, "").trim()}\n${suggestion}`.trim();
      this.#box = undefined;
    } else if (last && this.#note.text === last) {
      this.#note.text = "";
    }
    saved.set("suggestion", suggestion || null);
    this.#note.changed();
    if (!retyping || !target?.wording) return;
    // What was retyped is kept for when they come back to that very element, and for no look-alike.
    const element = JSON.stringify([version, path, target.node, target.wording]);
    if (saved.get("wording of") !== element || !this.#wording.text)
      this.#wording.text = target.wording;
    else this.#wording.changed();
    saved.set("wording of", element);
  }

  #position() {
    const stage = this.parentElement;
    if (this.hidden || !stage) return;
    const { left, scale } = this.#review.layout.value.frame;
    const box = this.#seenBox();
    const { offsetWidth: width, offsetHeight: height } = this;
    const [maxX, maxY] = [stage.clientWidth - width - GAP, stage.clientHeight - height - GAP];
    const onStage = box && {
      x: left + box.x * scale,
      y: box.y * scale,
      width: box.width * scale,
      height: box.height * scale,
    };
    const { x, y } = onStage ? beside(onStage, width, height, maxX, maxY) : { x: maxX, y: GAP };
    this.style.translate = `${Math.round(clamp(x, GAP, maxX))}px ${Math.round(clamp(y, GAP, maxY))}px`;
  }

  #seenBox() {
    const { targets = [], area } = this.#review.state.value.draft ?? {};
    const last = targets.at(-1);
    const placed = this.#review.layout.value.boxes.get(markKey(DRAFT, targets.length - 1));
    if (!last) return undefined;
    if (!placed) return this.#box;
    const { box, lines } = placed;
    const [first, final] = [lines[0], lines.at(-1)];
    if (area) {
      const { region } = area;
      this.#box = {
        ...region,
        x: region.x + box.x - last.rect.x,
        y: region.y + box.y - last.rect.y,
      };
    } else {
      this.#box = first && final ? { ...first, height: final.y + final.height - first.y } : box;
    }
    return this.#box;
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
