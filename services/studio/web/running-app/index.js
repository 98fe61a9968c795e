// What the studio needs only for a running app. It is loaded when the session turns out to be of one.

import { h } from "../ui/dom.js";
import { AppBrowsing } from "./browsing.js";
import { asAppNotes } from "./notes.js";
import { downNotice, missingNotice } from "./notice.js";
import { appResult } from "./result.js";
import { AppReview } from "./review.js";
import { draftSource, writtenAt } from "./source.js";

/** @import { Review } from "../core/review.js" */
/** @import { Note } from "../core/types.js" */
/** @import { Stage } from "../page/browsing.js" */

export class RunningApp extends AppReview {
  #review;
  #isMounted = false;
  asNotes = asAppNotes;
  writtenAt = writtenAt;

  /** @param {Review} review */
  constructor(review) {
    super(review);
    this.#review = review;
    document.head.append(h("link", { rel: "stylesheet", href: "/studio/running-app/style.css" }));
  }

  /**
   * @param {Element} commentBox
   * @param {Element} notices
   */
  mount(commentBox, notices) {
    if (this.#isMounted) return;
    this.#isMounted = true;
    commentBox.firstElementChild?.after(draftSource(this.#review, this));
    notices.prepend(downNotice(this.#review, this), missingNotice(this.#review, this));
  }

  /** @param {Stage} stage */
  browsing(stage) {
    return new AppBrowsing(this.#review, this, stage);
  }

  /** @param {Note} note */
  result(note) {
    return appResult(this.#review, this, note);
  }
}
