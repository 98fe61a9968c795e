import { sendable } from "../core/drafts.js";
import { counted } from "../core/words.js";
import { button, fill, h } from "./dom.js";

/** @import { Review } from "../core/review.js" */

/** The notes that were begun on other pages, to go back to or to send. */
export class UnsentNotes extends HTMLElement {
  /** @param {Review} review */
  constructor(review) {
    super();
    const send = () => review.attempt(() => review.composer.sendAll());
    review.state.watch(["parked"], ({ parked }) => {
      const rows = sendable(parked).map(({ draft: { path }, message }) => {
        const resume = () => {
          review.setMode("comment");
          review.goTo(path);
        };
        const parts = [h("bdi", {}, path), h("bdi", {}, message.text)];
        return h("li", {}, button({ class: "quiet" }, resume, ...parts));
      });
      this.hidden = rows.length === 0;
      const title = "With the note that you are writing here, if there is one";
      fill(
        this,
        h("h3", {}, `${counted(rows.length, "unsent note")} elsewhere`),
        button({ class: "primary", title }, send, "Send all"),
        h("ul", {}, ...rows),
      );
    });
  }
}

customElements.define("unsent-notes", UnsentNotes);
