import { CommentBox } from "./comment-box.js";
import { h } from "./dom.js";
import { NotePanel } from "./note-panel.js";
import { NoticeStack } from "./notice-stack.js";
import { PageMarkers } from "./page-markers.js";
import { PageView } from "./page-view.js";
import { ToolBar } from "./tool-bar.js";

/** @import { Review } from "../core/review.js" */

/** Lays out a review and passes the keyboard's focus between its parts. */
export class ReviewStudio extends HTMLElement {
  /** @param {Review} review */
  constructor(review) {
    super();
    const toolBar = new ToolBar(review);
    const page = new PageView(review);
    const commentBox = new CommentBox(review);
    const notices = new NoticeStack(review, () => page.reload());
    const spinner = h("span", { class: "spinner" });
    const loading = h("div", { class: "loading" }, spinner, "Opening the page…");
    const layers = [page, new PageMarkers(review), loading, commentBox, notices];
    this.append(toolBar, h("main", { class: "stage" }, ...layers), new NotePanel(review));

    commentBox.addEventListener("close", () => page.focus());
    page.addEventListener("escape", () => {
      review.setDraft(null);
      toolBar.focus();
    });
    review.state.watch(["page"], (state) => {
      loading.hidden = state.page !== "loading";
    });
  }
}

customElements.define("review-studio", ReviewStudio);
