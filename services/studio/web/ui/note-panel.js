import { button, fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { NoteCard } from "./note-card.js";
import { RunStatus } from "./run-status.js";

/** @import { Review } from "../core/review.js" */
/** @import { State } from "../core/types.js" */

/** The notes and the agent's progress: a sidebar, or on a phone a sheet that folds away. */
export class NotePanel extends HTMLElement {
  #review;
  /** @type {Map<string, NoteCard>} */
  #cards = new Map();
  #list = h("div", { role: "list" });
  #count = h("span", { class: "count" });
  #summary = h("span", { class: "panel-summary", role: "status" });
  #toggle = button(
    { class: "quiet panel-toggle", "aria-label": "Show notes", "aria-expanded": "false" },
    () => this.#setOpen(!this.hasAttribute("open")),
    icon("chevron"),
  );
  #empty = h(
    "div",
    { class: "empty" },
    h("span", { class: "emblem" }, icon("comment")),
    h("h3", {}, "No notes yet"),
    h("p", {}, "Click anything on the page and say what should change. The agent does the rest."),
    h(
      "p",
      { class: "keyboard-help" },
      ...["By keyboard: in the page, ", h("kbd", {}, "↑"), " ", h("kbd", {}, "↓")],
      ...[" then ", h("kbd", {}, "Enter")],
    ),
  );

  /** @param {Review} review */
  constructor(review) {
    super();
    this.#review = review;
    this.role = "complementary";
    this.ariaLabel = "Notes";
    const title = h("h2", {}, "Notes", this.#count);
    this.append(
      h("div", { class: "panel-header" }, title, this.#summary, this.#toggle),
      h("div", { class: "panel-body" }, this.#empty, this.#list),
      new RunStatus(review),
    );
    review.state.watch(["head", "notes", "run", "selectedNote"], (state) => this.#render(state));
    review.state.watch(["selectedNote"], ({ selectedNote }) => {
      if (!selectedNote) return;
      this.#setOpen(true);
      this.#cards.get(selectedNote)?.scrollIntoView({ block: "nearest" });
    });
  }

  /** @param {boolean} open */
  #setOpen(open) {
    this.toggleAttribute("open", open);
    this.#toggle.ariaExpanded = String(open);
  }

  /** @param {State} state */
  #render({ head, notes, viewer }) {
    this.#empty.hidden = head === null || notes.length > 0;
    this.#list.hidden = notes.length === 0;
    fill(this.#count, notes.length > 0 && String(notes.length));
    const summary = summarise(notes);
    if (summary !== this.#summary.textContent) this.#summary.textContent = summary;

    const firstRender = this.#cards.size === 0;
    notes.forEach((note, index) => {
      const known = this.#cards.get(note.id);
      const card = known ?? this.#list.appendChild(new NoteCard(this.#review, note));
      this.#cards.set(note.id, card);
      card.update(note, index + 1);
      const justSent = !known && !firstRender && note.author?.id === viewer?.viewer.id;
      if (justSent) card.scrollIntoView({ block: "nearest" });
    });
  }
}

/** @param {State["notes"]} notes */
function summarise(notes) {
  /** @param {string[]} dispositions */
  const count = (...dispositions) =>
    notes.filter((n) => dispositions.includes(n.disposition)).length;
  const stuck = count("asked", "failed");
  if (stuck > 0) return stuck === 1 ? "1 needs you" : `${stuck} need you`;
  const done = count("addressed", "accepted");
  return done > 0 ? `${done} of ${notes.length - count("dropped")} done` : "";
}

customElements.define("note-panel", NotePanel);
