import { deviceOf, hasChange, isOpen } from "../core/notes.js";
import { noteState, shortTime, withoutJargon } from "../core/words.js";
import { button, fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { MessageForm } from "./message-form.js";
import { openPictures } from "./modal.js";
import { NoteResult } from "./note-result.js";
import { noteSubject } from "./subject.js";

/** @import { Review } from "../core/review.js" */
/** @import { Author, Note, Reply } from "../core/types.js" */

/** Pictures cost a render each, so a card asks for its own only once it has been in view. */
const SIGHTINGS = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (target instanceof NoteCard) target.setInView(isIntersecting);
  }
});

/** One note and its thread. Its controls outlive updates, so focus and typing are undisturbed. */
export class NoteCard extends HTMLElement {
  #review;
  #note;
  #rendered = "";
  #resultOf = "";
  #isInView = false;
  #hasPictures = false;
  #heading = h("button", { type: "button", class: "note-heading" });
  #request = h("div", { class: "note-body" });
  #pictures = h("div", { class: "thumbnails" });
  #thread = h("div", { class: "note-body" });
  #result = h("div");
  #actions = h("div", { class: "note-actions" });
  /** @type {MessageForm | null} */
  #form = null;

  /**
   * @param {Review} review
   * @param {Note} note
   */
  constructor(review, note) {
    super();
    this.#review = review;
    this.#note = note;
    this.role = "listitem";
    this.append(
      this.#heading,
      this.#request,
      this.#pictures,
      this.#thread,
      this.#result,
      this.#actions,
    );
    if (review.saved.get(`reply:${note.id}`)) this.#addForm();

    this.addEventListener("click", ({ target }) => {
      const control = target instanceof Element && target.closest("button, details, message-form");
      if (control && control !== this.#heading) return;
      review.select(review.state.value.selectedNote === note.id ? null : note.id);
    });
    this.addEventListener("mouseenter", () => review.layout.update({ litNote: note.id }));
    this.addEventListener("mouseleave", () => review.layout.update({ litNote: null }));
    SIGHTINGS.observe(this);
  }

  /** @override */
  focus() {
    this.#heading.focus({ preventScroll: true });
  }

  /** @param {boolean} isInView */
  setInView(isInView) {
    this.#isInView = isInView;
    this.#renderEvidence();
  }

  /**
   * @param {Note} note
   * @param {number} number
   */
  update(note, number) {
    const { run, selectedNote, viewer } = this.#review.state.value;
    const { tone, label } = noteState(note, run?.status === "running");
    this.#note = note;
    this.#heading.ariaPressed = String(note.id === selectedNote);
    this.#renderEvidence();
    // Every edit renumbers the elements after it, which is nothing that a card shows.
    const rendered = JSON.stringify([note, number, label, this.#hasLostPage], (key, value) =>
      key === "node" ? 0 : value,
    );
    if (rendered === this.#rendered) return;
    this.#rendered = rendered;

    this.dataset.tone = tone;
    const device = note.viewport ? deviceOf(note.viewport.width) : "desktop";
    fill(
      this.#heading,
      h("span", { class: "badge" }, String(number)),
      h("span", { class: "note-state" }, viewer?.read_only ? label.replace("your", "an") : label),
      device !== "desktop" && h("span", { class: "chip" }, icon(device), device),
      h("time", { datetime: note.timestamp }, shortTime(note.timestamp)),
    );
    const isOwn = this.#nameOf(note.author) === "You";
    fill(
      this.#request,
      noteSubject(note),
      this.#review.app?.writtenAt(note),
      !isOwn && h("bdi", { class: "author" }, note.author.name),
      h("p", { class: "comment", dir: "auto" }, note.comment),
    );
    const reason = withoutJargon(note.failure, "The agent gave no reason.");
    fill(
      this.#thread,
      this.#hasLostPage
        ? h("p", { class: "aside" }, h("bdi", {}, note.path), " was moved or deleted.")
        : isAdrift(note) &&
            h("p", { class: "aside" }, "This part of the page has been removed or replaced."),
      note.taken_back &&
        h("p", { class: "taken-back" }, note.taken_back.replace(/ to v(\d+) /, " to version $1 ")),
      ...note.replies.map((reply) => this.#reply(reply)),
      tone === "dropped" &&
        hasChange(note) &&
        h(
          "p",
          { class: "aside" },
          "Dropping the note didn’t undo the change that was made for it.",
        ),
      tone === "failed" && h("p", { class: "failure", dir: "auto" }, reason),
    );
    this.#renderActions();
  }

  get #hasLostPage() {
    return !this.#review.state.value.pages.includes(this.#note.path);
  }

  /** @param {Author | undefined} author */
  #nameOf(author) {
    return author?.id === this.#review.state.value.viewer?.viewer.id ? "You" : author?.name;
  }

  /** @param {Reply} reply */
  #reply({ from, author, message }) {
    const isAgents = from === "agent";
    return h(
      "div",
      { class: "reply" },
      h("bdi", { class: "author" }, isAgents ? "Agent" : this.#nameOf(author)),
      h("p", { class: "comment", dir: "auto" }, message),
    );
  }

  #renderEvidence() {
    const [note, { app, history, state }] = [this.#note, this.#review];
    const { disposition, addressed_in: edits } = note;
    const isSelected = note.id === state.value.selectedNote;
    const hasResult =
      disposition === "accepted" ? isSelected : disposition === "addressed" || hasChange(note);
    const resultOf = hasResult ? (edits.at(-1) ?? state.value.head ?? "") : "";
    if (resultOf !== this.#resultOf && (this.#isInView || !hasResult)) {
      this.#resultOf = resultOf;
      fill(this.#result, hasResult && (app?.result(note) ?? new NoteResult(this.#review, note)));
    }
    if (!this.#isInView || this.#hasPictures) return;
    this.#hasPictures = true;
    for (const { image_id, name } of note.attachments) {
      this.#addPicture(name || "Attached image", history.attachment(image_id));
    }
    if (note.kind === "region") this.#addPicture("The marked area", history.circled(note));
    else if (app) this.#addPicture("As it was seen", history.circled(note));
  }

  /**
   * @param {string} caption
   * @param {Promise<string | undefined>} loading
   */
  async #addPicture(caption, loading) {
    const url = await loading.catch((error) => console.warn(`${caption} has no picture`, error));
    if (!url) return;
    const enlarge = () => openPictures("Image", [{ caption, url }]);
    this.#pictures.append(
      button({ class: "thumbnail" }, enlarge, h("img", { src: url, alt: caption })),
    );
  }

  #renderActions() {
    const [review, note] = [this.#review, this.#note];
    const { disposition: is, id } = note;
    /** @type {(label: string, action: () => unknown, attributes?: Record<string, string>) => Node} */
    const offer = (label, action, attributes = {}) => button(attributes, action, label);
    /** @param {`${"accept" | "retry" | "drop" | "reopen"}_annotation`} command */
    const act = (command) => () => {
      if (command === "retry_annotation" || command === "reopen_annotation")
        review.ending.carryOn();
      return review.act(command, { annotation_id: id });
    };
    const dropAndRetry = () => review.act("drop_annotation", { annotation_id: id, retry: true });
    const [primary, quiet] = [{ class: "primary" }, { class: "quiet" }];
    const repin = () => {
      review.goTo(note.path);
      review.state.update({ mode: "comment", repinning: id, selectedNote: null });
    };
    const dropTitle = { title: "Drop this note and send the others again" };

    const hadFocus = this.#actions.contains(document.activeElement);
    this.#actions.hidden = this.#form !== null;
    fill(
      this.#actions,
      is === "addressed" && offer("Accept", act("accept_annotation"), primary),
      is === "failed" && offer("Retry", act("retry_annotation")),
      is === "failed" && offer("Drop and retry", dropAndRetry, dropTitle),
      is === "asked" && offer("Answer", () => this.#startReply(), primary),
      isAdrift(note) && !this.#hasLostPage && offer("Pin again", repin),
      is === "addressed" && offer("Reopen", act("reopen_annotation")),
      is !== "asked" && is !== "dropped" && offer("Reply", () => this.#startReply(), quiet),
      (is === "accepted" || is === "dropped") && offer("Reopen", act("reopen_annotation"), quiet),
      (is === "open" || is === "asked") && offer("Withdraw", act("drop_annotation"), quiet),
      hasChange(note) &&
        !review.app?.isGuest &&
        button({ class: "quiet" }, () => review.undo(note), icon("undo"), "Undo this change"),
    );
    if (hadFocus) this.focus();
  }

  #startReply() {
    const form = this.#addForm();
    this.#renderActions();
    form.focus();
    form.scrollIntoView({ block: "nearest" });
  }

  #addForm() {
    const close = () => {
      if (this.#form?.contains(document.activeElement)) this.focus();
      this.#form?.remove();
      this.#form = null;
      this.#renderActions();
    };
    this.#form = new MessageForm({
      saved: this.#review.saved,
      name: `reply:${this.#note.id}`,
      label: "Your reply",
      placeholder: "Write a reply",
      send: (text, key) => this.#review.reply(this.#note, text, key).then(close),
      close,
    });
    return this.appendChild(this.#form);
  }
}

/**
 * It still needs an element, and has lost its own.
 * @param {Note} note
 */
function isAdrift(note) {
  return note.anchor_status === "orphaned" && isOpen(note);
}

customElements.define("note-card", NoteCard);
