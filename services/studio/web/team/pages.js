// The team's pages, and the links that let outsiders in.

import { h } from "../ui/dom.js";
import { ask, choice, DAY_S, field, list, reveal, rowButton, section, when } from "./parts.js";

/** @import { Session as Page } from "../core/types.js" */
/** @import { Commands } from "../core/api.js" */

const PAGES_SHOWN = 20;

/** @type {[number, string][]} */
const LIVES = [
  [DAY_S, "A day"],
  [7 * DAY_S, "A week"],
  [30 * DAY_S, "30 days"],
];

/**
 * @param {Commands} team
 * @param {{ mayOpen: boolean, mayShare: boolean, isAdmin: boolean }} rights Only a sign-in admits to a review.
 */
export function pageSections(team, { mayOpen, mayShare, isAdmin }) {
  /** @type {Promise<Page[]> | undefined} */
  let loading;
  const allPages = () => {
    loading ??= team.sessions().catch((error) => {
      loading = undefined;
      throw error;
    });
    return loading;
  };
  const links = mayShare ? linkSection(team, allPages, isAdmin) : null;

  /** @param {Page} page */
  const share = ({ session_id, name }) => {
    const fields = [
      field("The reviewer’s name", { name: "name", maxlength: "60" }),
      choice("It works for", "life", LIVES, 7 * DAY_S),
    ];
    ask(`Share ${name}`, fields, "Make the link", async ({ name = "", life }) => {
      const { url } = await team.call("create_share_link", {
        session_id,
        name,
        expires_in_s: Number(life),
      });
      reveal(`The link for ${name}`, url);
      links?.reload();
    });
  };
  /** @param {Page} page */
  const row = (page) => ({
    title: mayOpen && page.open ? h("a", { href: `/s/${page.session_id}/` }, page.name) : page.name,
    detail: `${page.open ? "" : "Closed · "}Changed ${when(page.updated_at)}`,
    actions: [mayShare && page.open && rowButton("Share", page.name, () => share(page))],
  });

  const search = h("input", {
    type: "search",
    placeholder: "Search",
    "aria-label": "Search pages",
  });
  const load = async () => {
    const all = await allPages();
    const found = all.filter(({ name }) =>
      name.toLocaleLowerCase().includes(search.value.toLocaleLowerCase()),
    );
    const none =
      all.length > 0 ? "No page matches." : "Pages that your agents open will be listed here.";
    const more =
      found.length > PAGES_SHOWN &&
      h("p", { class: "aside" }, `The latest of ${found.length}. Search for the others.`);
    return h("div", {}, list(found.slice(0, PAGES_SHOWN).map(row), none), more);
  };
  const pages = section("Pages", load, search);
  search.addEventListener("input", pages.reload);
  return [pages.element, links?.element];
}

/**
 * @param {Commands} team
 * @param {() => Promise<Page[]>} allPages
 * @param {boolean} isAdmin Only an admin may know the keys and members that made them.
 */
function linkSection(team, allPages, isAdmin) {
  /** @param {{ link_id: string, name: string }} link */
  const revoke = ({ link_id, name }) => {
    const warning = h("p", {}, "It stops working at once. Their notes stay.");
    ask(`Revoke the link for ${name}?`, [warning], "Revoke", () =>
      team.call("revoke_share_link", { link_id }).then(reload),
    );
  };
  const { element, reload } = section("Share links", async () => {
    const [{ links }, pages, makers] = await Promise.all([
      team.call("list_share_links", {}),
      allPages(),
      isAdmin ? makersIn(team) : undefined,
    ]);
    const names = new Map(pages.map(({ session_id, name }) => [session_id, name]));
    const rows = links.map((link) => ({
      title: link.name,
      detail: [
        names.get(link.session_id) ?? "A new page",
        makers?.get(link.made_by ?? ""),
        `Until ${when(link.expires_at)}`,
      ]
        .filter(Boolean)
        .join(" · "),
      actions: [rowButton("Revoke", `the link for ${link.name}`, () => revoke(link))],
    }));
    return list(rows, "Share a page to let in someone who has no account.");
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
