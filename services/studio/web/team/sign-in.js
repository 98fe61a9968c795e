// The ways into a team: signing in, as this or another account, and an API key.

import { h } from "../ui/dom.js";
import { form } from "../ui/form.js";
import { explain, TeamOfKey } from "./api.js";
import { field } from "./parts.js";

/** @import { KeyHolder } from "./types.js" */

const PROBLEMS = new Map([
  ["interrupted", "The sign-in was cancelled, or took too long. Please try again."],
  ["failed", "The sign-in did not work. Try again, or tell whoever runs this server."],
  ["unverified", "That account has no verified e-mail address."],
  ["stranger", "That account is not a member of any team here. Ask an admin to add its address."],
  ["full", "Your team’s storage is full. Ask whoever runs this server for more room."],
]);

/**
 * Why the last sign-in failed, if it did.
 * @param {string | null} problem
 */
export function signInProblem(problem) {
  return h("p", { class: "form-error", role: "alert" }, PROBLEMS.get(problem ?? ""));
}

/** @param {string} [next] The path of the review to come back to. */
export function signInLink(next) {
  const href = `/team/sign-in${next ? `?next=${next}` : ""}`;
  return h("a", { class: "button primary", href }, "Sign in");
}

/**
 * @param {string} words
 * @param {string} [next]
 */
export function switchLink(words, next) {
  const href = `/team/sign-in?switch${next ? `&next=${next}` : ""}`;
  return h("a", { class: "button", href }, words);
}

/** @param {(team: TeamOfKey, holder: KeyHolder) => unknown} use */
export function keyForm(use) {
  return form({
    fields: [
      field("Your team’s API key", { name: "key", type: "password", pattern: "\\s*[!-~]+\\s*" }),
    ],
    verb: "Use the key",
    explain,
    async submit({ key = "" }) {
      const team = new TeamOfKey(key.trim());
      await use(team, await team.holder());
    },
  });
}

/** @param {string | null} text */
export function asReviewPath(text) {
  return text?.match(/^\/s\/ses-\w+\/$/)?.[0];
}
