import { OfferOutlines } from "./agent-view/offer-outlines.js";
import { OfferPanel } from "./agent-view/offer-panel.js";
import { watchForNews } from "./attention.js";
import { CommentBox } from "./comment-box.js";
import { button, h, isComposing } from "./dom.js";
import { NotePanel } from "./note-panel.js";
import { NoticeStack } from "./notice-stack.js";
import { PageMarkers } from "./page-markers.js";
import { PageView } from "./page-view.js";
import { shortcutsOf } from "./shortcuts.js";
import { ToolBar } from "./tool-bar.js";

/** @import { Review } from "../core/review.js" */

/** Lays out a review, and passes keys and the keyboard's focus between its parts. */
export class ReviewStudio extends HTMLElement {
  /** @param {Review} review */
  constructor(review) {
    super();
    const toolBar = new ToolBar(review);
    const page = new PageView(review);
    const commentBox = new CommentBox(review, (up) => page.step(up));
    const panel = new NotePanel(review);
    const offers = new OfferPanel(review);
    const notices = new NoticeStack(review, () => page.reload());
    notices.prepend(page.loadNotice.element);
    const loading = h(
      "div",
      { class: "loading" },
      h("span", { class: "spinner" }),
      "Opening the page…",
    );
    const markers = new PageMarkers(review);
    markers.prepend(new OfferOutlines(review));
    const layers = [page, markers, loading, commentBox, notices];
    this.append(toolBar, h("main", { class: "stage" }, ...layers), panel, offers);
    review.state.watch(["viewer"], () => review.app?.mount(commentBox, notices));
    const unwatch = review.state.watch(["viewer"], ({ viewer }) => {
      if (!viewer?.read_only) return;
      unwatch();
      import("../team/read-only.js").then(({ makeReadOnly }) => makeReadOnly(review, this));
    });
    toolBar.prepend(button({ class: "skip" }, () => panel.focus(), "Skip to the notes"));
    watchForNews(review);

    review.state.watch(["page"], (state) => {
      loading.hidden = state.page !== "loading";
    });
    commentBox.addEventListener("close", () => page.focus());
    offers.addEventListener("close", () => toolBar.focus());

    const shortcuts = shortcutsOf(review, () => panel.focus())
      .set("g", () => toolBar.pages.open())
      .set("escape", () => {
        // While the page is in use the note is out of sight, and waits for them to come back.
        if (review.state.value.mode !== "use") review.composer.close();
        review.state.update({ repinning: null });
        const inPageOrNotes = [page, markers, panel].some((it) =>
          it.contains(document.activeElement),
        );
        if (inPageOrNotes) toolBar.focus();
      });
    /** @param {string} key */
    const shortcutFor = (key) =>
      this.isConnected &&
      !document.querySelector("dialog, :popover-open") &&
      shortcuts.get(key.toLowerCase());
    page.addEventListener("shortcut", (event) => {
      const key = /** @type {CustomEvent<string>} */ (event).detail;
      // The first letters of a note can reach the page before its box has the focus.
      const action = (commentBox.hidden || key === "Escape") && shortcutFor(key);
      if (action) action();
    });
    addEventListener("keydown", (event) => {
      const { target, ctrlKey, metaKey, altKey, defaultPrevented } = event;
      const isTyping = target instanceof Element && target.matches("input, textarea, select");
      if (isTyping || ctrlKey || metaKey || altKey || defaultPrevented || isComposing(event))
        return;
      const action = shortcutFor(event.key);
      if (!action) return;
      event.preventDefault();
      action();
    });
  }
}

customElements.define("review-studio", ReviewStudio);
