// The studio of a member who may only look.

import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

/** @import { Review } from "../core/review.js" */

const ADVICE = "You can only look. An admin of your team can give you another role.";

export function viewOnlySign() {
  return h("span", { class: "chip view-only", title: ADVICE }, icon("eye"), "View only");
}

/**
 * @param {Review} review
 * @param {HTMLElement} studio
 */
export function makeReadOnly({ state }, studio) {
  document.head.append(h("link", { rel: "stylesheet", href: "/studio/team/read-only.css" }));
  studio.querySelector(".done")?.replaceWith(viewOnlySign());
  studio.querySelector(".empty p")?.replaceChildren(ADVICE);
  // Keys can still ask for a tool, or for a note on the whole page.
  state.watch(["mode", "draft"], ({ mode, draft }) => {
    if (mode !== "use" || draft) state.update({ mode: "use", draft: null });
  });
}
