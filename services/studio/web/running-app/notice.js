import { button, fill, h } from "../ui/dom.js";

/** @import { Review } from "../core/review.js" */
/** @import { AppReview } from "./review.js" */

/**
 * Says for as long as it lasts that the dev server has stopped.
 * @param {Review} review
 * @param {AppReview} app
 */
export function downNotice({ state }, app) {
  const notice = h("div", { class: "notice" });
  app.state.watch(["isUp"], ({ isUp }) => {
    if (isUp) return fill(notice);
    const server = h("b", {}, URL.parse(state.value.viewer?.dev_server ?? "")?.host);
    const rest = " has stopped. The review goes on when it is back, and anything you type is kept.";
    fill(notice, h("span", { class: "spinner" }), h("p", {}, "The dev server at ", server, rest));
  });
  return notice;
}

/**
 * Says why a card leads to no element.
 * @param {Review} review
 * @param {AppReview} app
 */
export function missingNotice({ state }, app) {
  const notice = h("div", { class: "notice" });
  app.state.watch(["missing"], ({ missing }) => {
    if (!missing) return fill(notice);
    const repin = () => state.update({ mode: "comment", repinning: missing, selectedNote: null });
    const words = "The app doesn’t show that part now. It may be in a menu, or gone.";
    fill(notice, h("p", {}, words), button({}, repin, "Pin again"));
  });
  return notice;
}
