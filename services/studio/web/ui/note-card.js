import { noteState, shortTime, withoutJargon } from "../core/words.js";
import { button, fill, h } from "./dom.js";
import { MessageForm } from "./message-form.js";
import { subject } from "./subject.js";

/** @import { Review } from "../core/review.js" */
/** @import { Note, Reply } from "../core/types.js" */

/** One note and its thread. Its controls outlive updates, so focus and typing are undisturbed. */
export class NoteCard extends HTMLElement {
  #review;
  #note;
  #rendered = "";
  #replying = false;
  #heading;
  #body = h("div", { class: "note-body" });
  #form;
  #replyButton;
  #remedies;

  /**
   * @param {Review} review
   * @param {Note} note
   */
  constructor(review, note) {
    super();
    this.#review = review;
    this.#note = note;
    this.role = "listitem";
    this.#heading = h("button", { type: "button", class: "note-heading" });
    this.#form = new MessageForm({
      saved: review.saved,
      name: `reply:${note.id}`,
      label: "Your reply",
      placeholder: "Write a reply",
      send: async (text, key) => {
        await review.reply(this.#note, text, key);
        this.#setReplying(false);
      },
      close: () => this.#setReplying(false),
    });
    this.#replying = !this.#form.empty;
    this.#replyButton = button({}, () => this.#setReplying(true));
    const dropTitle = "Drop this note and send the others again";
    this.#remedies = [
      button({}, () => review.retry(this.#note), "Retry"),
      button({ title: dropTitle }, () => review.dropAndRetry(this.#note), "Drop and retry"),
    ];
    const actions = h("div", { class: "note-actions" }, ...this.#remedies, this.#replyButton);
    this.append(this.#heading, this.#body, actions, this.#form);

    this.addEventListener("click", ({ target }) => {
      const onControl = target instanceof Element && target.closest(".note-actions, message-form");
      if (onControl) return;
      review.select(review.state.value.selectedNote === note.id ? null : note.id);
    });
  }

  /**
   * @param {Note} note
   * @param {number} number
   */
  update(note, number) {
    const { run, selectedNote } = this.#review.state.value;
    const { tone, label } = noteState(note, run?.status === "running");
    this.#heading.ariaPressed = String(note.id === selectedNote);
    const rendered = JSON.stringify([note, number, label]);
    if (rendered === this.#rendered) return;
    this.#rendered = rendered;
    this.#note = note;

    this.dataset.tone = tone;
    fill(
      this.#heading,
      h("span", { class: "badge" }, String(number)),
      h("span", { class: "note-state" }, label),
      h("time", { datetime: note.timestamp }, shortTime(note.timestamp)),
    );
    const quote = note.anchor_element?.quote ?? note.original_quote;
    const reason = withoutJargon(note.failure, "The agent gave no reason.");
    const orphaned = note.anchor_status === "orphaned";
    fill(
      this.#body,
      subject(note.anchor_element?.nodePreview?.tag, quote?.exact),
      this.#byline(note),
      h("p", { class: "comment", dir: "auto" }, note.comment),
      orphaned && h("p", { class: "aside" }, "This part of the page has been removed."),
      ...note.replies.map((reply) => this.#reply(reply)),
      tone === "failed" && h("p", { class: "failure", dir: "auto" }, reason),
    );
    this.#renderControls();
  }

  /**
   * Only other people's notes are signed.
   * @param {Note} note
   */
  #byline({ author }) {
    const own = author?.id === this.#review.state.value.viewer?.viewer.id;
    return !own && author?.name ? h("bdi", { class: "author" }, author.name) : null;
  }

  /** @param {Reply} reply */
  #reply({ from, author, message }) {
    const own = author?.id === this.#review.state.value.viewer?.viewer.id;
    const name = from === "agent" ? "Agent" : own ? "You" : author?.name || "Reviewer";
    return h(
      "div",
      { class: "reply" },
      h("bdi", { class: "author" }, name),
      h("p", { class: "comment", dir: "auto" }, message),
    );
  }

  /** @param {boolean} replying */
  #setReplying(replying) {
    this.#replying = replying;
    this.#renderControls();
    if (!replying) return;
    this.#form.focus();
    this.#form.scrollIntoView({ block: "nearest" });
  }

  #renderControls() {
    const { disposition } = this.#note;
    const focused = document.activeElement;
    const asked = disposition === "asked";
    for (const remedy of this.#remedies) remedy.hidden = disposition !== "failed" || this.#replying;
    this.#replyButton.hidden = disposition === "dropped" || this.#replying;
    this.#replyButton.textContent = asked ? "Answer" : "Reply";
    this.#replyButton.className = asked ? "primary" : "quiet";
    this.#form.hidden = !this.#replying;
    if (this.contains(focused) && focused?.closest("[hidden]")) this.#heading.focus();
  }
}

customElements.define("note-card", NoteCard);
