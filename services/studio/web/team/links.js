// The links that let outsiders in.

import { button, h } from "../ui/dom.js";
import { ask, choice, DAY_S, field, list, reveal, rowButton, section, when } from "./parts.js";
import { titleOf } from "./review-row.js";

/** @import { Commands } from "../core/api.js" */
/** @import { Session } from "../core/types.js" */

const AT_FIRST = 5;
const AT_ONCE = 100;

/** What the server calls the link that comes with opening a review. */
const UNNAMED = "Any reviewer";
const ABOUT_LINKS =
  "A link works only for those who were given it. A review’s own link is made when a key or a " +
  "member opens the review, and is shown only to them. Whoever they pass it to can review " +
  "without an account.";

/** @param {string} name */
const linkFor = (name) => (name === UNNAMED ? "the review’s own link" : `the link for ${name}`);

/** @type {[number, string][]} */
const LIVES = [
  [DAY_S, "A day"],
  [7 * DAY_S, "A week"],
  [30 * DAY_S, "30 days"],
];

/**
 * @param {Commands} team
 * @param {Session} review
 * @param {() => unknown} made
 */
export function askToShare(team, review, made) {
  const fields = [
    field("The reviewer’s name", { name: "name", maxlength: "60" }),
    choice("It works for", "life", LIVES, 7 * DAY_S),
  ];
  ask(`Share ${titleOf(review)}`, fields, "Make the link", async ({ name = "", life }) => {
    const terms = { session_id: review.session_id, name, expires_in_s: Number(life) };
    reveal(`The link for ${name}`, (await team.call("create_share_link", terms)).url);
    made();
  });
}

/**
 * Every review has a link of its own, so only the latest are shown at first.
 * @param {Commands} team
 * @param {boolean} isAdmin Only an admin may know the keys and members that made them.
 */
export function linkSection(team, isAdmin) {
  let most = AT_FIRST;
  /** @type {Map<string, string>} */
  const titles = new Map();
  /** @param {{ link_id: string, name: string }} link */
  const revoke = ({ link_id, name }) => {
    const warning = h("p", {}, "It stops working at once. Their notes stay.");
    ask(`Revoke ${linkFor(name)}?`, [warning], "Revoke", () =>
      team.call("revoke_share_link", { link_id }).then(reload),
    );
  };
  const showMore = async () => {
    const known = most;
    most += AT_ONCE;
    await reload();
    element.querySelectorAll("li")[known]?.querySelector("button")?.focus();
  };
  const { element, reload } = section("Share links", async () => {
    const [pages, makers] = await Promise.all([
      team.pages("list_share_links", {}),
      isAdmin ? makersIn(team) : undefined,
    ]);
    const all = pages.flatMap(({ links }) => links).reverse();
    const shown = all.slice(0, most);
    const unknown = [...new Set(shown.map((link) => link.session_id))].filter(
      (id) => !titles.has(id),
    );
    while (unknown.length > 0) {
      const { sessions } = await team.call("list_sessions", {
        session_ids: unknown.splice(0, AT_ONCE),
      });
      for (const review of sessions) titles.set(review.session_id, titleOf(review));
    }
    const rows = shown.map((link) => ({
      title: link.name === UNNAMED ? "The review’s own link" : link.name,
      detail: [
        titles.get(link.session_id),
        makers?.get(link.made_by ?? ""),
        `Until ${when(link.expires_at)}`,
      ]
        .filter(Boolean)
        .join(" · "),
      actions: [rowButton("Revoke", linkFor(link.name), () => revoke(link))],
    }));
    const tally = h(
      "p",
      { class: "tally" },
      `The latest ${most} of ${all.length.toLocaleString("en")}`,
    );
    const foot = h("div", { class: "list-foot" }, tally, button({}, showMore, "More links"));
    const none = "Share a review to let in someone who has no account.";
    const about = rows.length > 0 && h("p", { class: "aside about-links" }, ABOUT_LINKS);
    return h("div", {}, about, list(rows, none), all.length > most && foot);
  });
  return { element, reload };
}

/**
 * Words for whoever has each key's or member's id.
 * @param {Commands} team
 */
async function makersIn(team) {
  const [{ keys }, { members }] = await Promise.all([
    team.call("list_api_keys", {}),
    team.call("list_members", {}),
  ]);
  return new Map([
    ...keys.map(({ key_id, name }) => /** @type {const} */ ([key_id, `Made by the key ${name}`])),
    ...members.map(
      ({ member_id, email }) => /** @type {const} */ ([member_id, `Made by ${email}`]),
    ),
  ]);
}
