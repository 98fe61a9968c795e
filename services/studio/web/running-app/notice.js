import { fill, h } from "../ui/dom.js";

/** @import { Review } from "../core/review.js" */
/** @import { AppReview } from "./review.js" */

/**
 * Says for as long as it lasts that the dev server has stopped.
 * @param {Review} review
 * @param {AppReview} app
 */
export function appNotice({ state }, app) {
  const notice = h("div", { class: "notice" });
  app.state.watch(["isUp"], ({ isUp }) => {
    if (isUp) return fill(notice);
    const server = h("b", {}, URL.parse(state.value.viewer?.dev_server ?? "")?.host);
    const rest = " has stopped. The review goes on when it is back, and anything you type is kept.";
    fill(notice, h("span", { class: "spinner" }), h("p", {}, "The dev server at ", server, rest));
  });
  return notice;
}
