// The team's page of a hosted server: its reviews for every member, and its access for an admin.

import { PREFERENCES } from "../core/saved.js";
import { button, fill, h } from "../ui/dom.js";
import { keySection, memberSection } from "./access.js";
import { agentSection } from "./agents.js";
import { Account, explain, Team } from "./api.js";
import { resumeRequest } from "./detour.js";
import { reviewSections } from "./reviews.js";
import { asReviewPath, keyForm, signInLink, signInProblem, switchLink } from "./sign-in.js";
import { webhookSection } from "./webhooks.js";

/** @import { Child } from "../ui/dom.js" */
/** @import { Me, Role } from "./types.js" */

const account = new Account();
const query = new URLSearchParams(location.search);
const next = asReviewPath(query.get("next"));
const main = document.body.appendChild(h("main"));

/**
 * @param {string} title
 * @param {Child[]} controls
 */
function header(title, ...controls) {
  document.title = `${title} · Review`;
  const logo = h("img", { src: "/studio/icon.svg", alt: "", width: "28", height: "28" });
  return h(
    "header",
    {},
    h("h1", {}, logo, h("bdi", {}, title)),
    controls.length > 0 && h("div", { class: "account" }, ...controls),
  );
}

/**
 * @param {Team} team
 * @param {{ role: Role, isMember: boolean, hasSignIn: boolean }} standing
 */
function sections(team, { role, isMember, hasSignIn }) {
  const isAdmin = role === "admin";
  const { upload, inbox, usage, links } = reviewSections(team, role);
  return [
    upload,
    inbox,
    usage,
    links,
    isMember && agentSection(team),
    isAdmin && keySection(team),
    isAdmin && webhookSection(team),
    isAdmin && hasSignIn && memberSection(team),
  ];
}

/** @param {Me} me */
function showSignIn({ has_sign_in }) {
  const withKey = keyForm(async (team, { name, team: { name: teamName, role } }) => {
    if (next) return team.enter(next).then(() => location.assign(next));
    const leave = button({}, () => location.reload(), "Forget the key");
    fill(
      main,
      header(teamName, h("bdi", { class: "who" }, name), leave),
      ...sections(team, { role, isMember: false, hasSignIn: has_sign_in }),
    );
  });
  const ways = has_sign_in
    ? [
        signInLink(next),
        switchLink("Use another account", next),
        h("details", {}, h("summary", {}, "Use an API key instead"), withKey),
      ]
    : [withKey];
  const problem = signInProblem(query.get("problem"));
  fill(main, h("div", { class: "sign-in" }, header("Your team’s reviews"), problem, ...ways));
}

/**
 * It shows once there is a choice. A team that adds the member is there when they come back to the tab.
 * @param {Me} me
 * @param {string} chosen
 */
function teamChoice(me, chosen) {
  const select = h("select", { "aria-label": "Team" });
  /** @param {Me} now */
  const offer = ({ teams }) => {
    if (teams.length === select.length) return;
    fill(select, ...teams.map(({ tenant_id, name }) => h("option", { value: tenant_id }, name)));
    Object.assign(select, { value: chosen, hidden: teams.length < 2 });
  };
  offer(me);
  addEventListener("focus", () => account.me().then(offer, console.warn));
  select.addEventListener("change", () => {
    PREFERENCES.set("team", select.value);
    location.assign(`?${new URLSearchParams({ team: select.value })}`);
  });
  return select;
}

/** @param {Me} me */
function show(me) {
  const wanted = query.get("team") ?? PREFERENCES.get("team");
  const chosen = me.teams.find(({ tenant_id }) => tenant_id === wanted) ?? me.teams[0];
  if (!chosen) return showSignIn(me);
  if (resumeRequest()) return;
  // Otherwise the team that has just added them could take this one's place.
  if (!wanted) PREFERENCES.set("team", chosen.tenant_id);
  const signOut = button(
    {},
    () => account.signOut().then(() => location.assign("/team/"), showFailure),
    "Sign out",
  );
  const top = header(
    chosen.name,
    teamChoice(me, chosen.tenant_id),
    h("bdi", { class: "who" }, me.name),
    switchLink("Switch account", next),
    signOut,
  );
  const team = new Team(`/team/${chosen.tenant_id}/`);
  fill(
    main,
    top,
    signInProblem(query.get("problem")),
    ...sections(team, { role: chosen.role, isMember: true, hasSignIn: true }),
  );
}

/** @param {unknown} error */
function showFailure(error) {
  fill(
    main,
    h(
      "div",
      { class: "no-match", role: "alert" },
      explain(error),
      button({}, () => location.reload(), "Try again"),
    ),
  );
}

account.me().then(show, showFailure);
