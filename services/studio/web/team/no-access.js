// What a review's address shows to someone whom it does not admit: why, and the way in.

import { Saved } from "../core/saved.js";
import { button, fill, h } from "../ui/dom.js";
import { form } from "../ui/form.js";
import { icon } from "../ui/icons.js";
import { Account, explain, Team } from "./api.js";
import { asReviewPath, signInLink, switchLink } from "./sign-in.js";

/** @import { Child } from "../ui/dom.js" */
/** @import { Me } from "./types.js" */

const main = document.body.appendChild(h("main"));
const here = asReviewPath(location.pathname);
const sessionId = location.pathname.split("/")[2] ?? "";
const cameByLink = new URLSearchParams(location.search).get("problem") === "link";

/**
 * @param {string} title
 * @param {Child} advice
 * @param {Child[]} ways
 */
function show(title, advice, ...ways) {
  document.title = `${title} · Review`;
  const unsent = /** @type {{ text: string } | null} */ (new Saved(sessionId).get("comment"));
  fill(
    main,
    h(
      "div",
      { class: "sign-in no-access" },
      h("span", { class: "emblem" }, icon("lock")),
      h("h1", {}, title),
      h("p", {}, advice),
      ...ways,
      unsent && h("p", {}, "You hadn’t sent this note yet:"),
      unsent && h("blockquote", { class: "comment", dir: "auto" }, unsent.text),
    ),
  );
}

/** @param {Me["teams"][number]} team */
function showClosed({ tenant_id, role }) {
  const mayReopen = role === "agent" || role === "admin";
  const reopen = form({
    fields: [],
    verb: "Reopen it",
    explain,
    async submit() {
      await new Team(`/team/${tenant_id}/`).call("resume_preview", { session_id: sessionId });
      location.replace(location.pathname);
    },
  });
  show(
    "This review is closed",
    `Its notes and versions are kept.${mayReopen ? "" : " An admin of your team can reopen it."}`,
    mayReopen && reopen,
    h("a", { class: "button", href: `/team/?team=${tenant_id}` }, "Your team’s reviews"),
  );
}

/** @param {Me} me */
function explainWhy({ has_sign_in, name, teams, review }) {
  const team = teams.find(({ tenant_id }) => tenant_id === review?.tenant_id);
  if (team && !review?.open) return showClosed(team);
  if (team) {
    const again = h("a", { class: "button primary", href: location.pathname }, "Try again");
    return show("This review could not be opened", "Check that cookies are allowed.", again);
  }
  const withKey = h("a", { class: "button", href: `/team/?next=${here ?? ""}` }, "Use an API key");
  const wayIn = !has_sign_in
    ? withKey
    : name
      ? switchLink("Switch account", here)
      : signInLink(here);
  if (cameByLink) {
    const advice = "It has expired or been withdrawn, or the review is over. Ask for a new link.";
    return show("This link no longer works", advice, h("p", {}, "Are you in the team?"), wayIn);
  }
  if (name) {
    const who = ["You are signed in as ", h("bdi", {}, name), ", and none of your teams has it."];
    const own = h("a", { class: "button", href: "/team/" }, "Your team’s reviews");
    return show("This account can’t open that review", h("span", {}, ...who), wayIn, own);
  }
  show(
    "This review is for its team",
    "If you came as a guest, open your link again, or ask for a new one.",
    wayIn,
  );
}

new Account().me(sessionId).then(explainWhy, (error) => {
  const again = button({}, () => location.reload(), "Try again");
  show("This review could not be opened", explain(error), again);
});
