// The team's page of a hosted server: its pages for every member, and its access for an admin.

import { Commands, hasCode } from "../core/api.js";
import { button, fill, h } from "../ui/dom.js";
import { form } from "../ui/form.js";
import { keySection, memberSection } from "./access.js";
import { agentSection } from "./agents.js";
import { Account, explain } from "./api.js";
import { resumeRequest } from "./detour.js";
import { pageSections } from "./pages.js";
import { field } from "./parts.js";
import { usageSection } from "./usage.js";

/** @import { Child } from "../ui/dom.js" */
/** @import { Me, Role } from "./types.js" */

const PROBLEMS = new Map([
  ["interrupted", "The sign-in was cancelled, or took too long. Please try again."],
  ["failed", "The sign-in did not work. Try again, or tell whoever runs this server."],
  ["unverified", "Your account has no verified e-mail address."],
  ["stranger", "You are not a member of any team here. Ask its admin to add your address."],
]);

const account = new Account();
const query = new URLSearchParams(location.search);
const main = document.body.appendChild(h("main"));

/**
 * @param {string} title
 * @param {Child[]} controls
 */
function header(title, ...controls) {
  document.title = `${title} · Review`;
  const logo = h("img", { src: "/studio/icon.svg", alt: "", width: "28", height: "28" });
  return h("header", {}, h("h1", {}, logo, h("bdi", {}, title)), ...controls);
}

/**
 * @param {Commands} team
 * @param {{ role: Role, isMember: boolean, hasSignIn: boolean }} standing
 */
function sections(team, { role, isMember, hasSignIn }) {
  const isAdmin = role === "admin";
  return [
    isAdmin && usageSection(team),
    ...pageSections(team, { mayOpen: isMember, mayShare: isAdmin || role === "agent", isAdmin }),
    isMember && agentSection(team),
    isAdmin && keySection(team),
    isAdmin && hasSignIn && memberSection(team),
  ];
}

/** @param {Me} me */
function showSignIn({ has_sign_in }) {
  // The key stays in this tab's memory, and nowhere else.
  const withKey = form({
    fields: [
      field("An admin’s API key", { name: "key", type: "password", pattern: "\\s*[!-~]+\\s*" }),
    ],
    verb: "Use the key",
    explain,
    async submit({ key }) {
      const team = new Commands("/", { authorization: `Bearer ${String(key).trim()}` });
      const { tenant } = await team.call("get_tenant", {});
      const leave = button({}, () => location.reload(), "Forget the key");
      fill(
        main,
        header(tenant.name, leave),
        ...sections(team, { role: "admin", isMember: false, hasSignIn: has_sign_in }),
      );
    },
  });
  const problem = h(
    "p",
    { class: "form-error", role: "alert" },
    PROBLEMS.get(query.get("problem") ?? ""),
  );
  const signIn = h("a", { class: "button primary", href: "/team/sign-in" }, "Sign in");
  const ways = has_sign_in
    ? [signIn, h("details", {}, h("summary", {}, "Use an API key instead"), withKey)]
    : [withKey];
  fill(main, h("div", { class: "sign-in" }, header("Your team’s pages"), problem, ...ways));
}

/** @param {Me} me */
function show(me) {
  const chosen = me.teams.find(({ tenant_id }) => tenant_id === query.get("team")) ?? me.teams[0];
  if (!chosen) return showSignIn(me);
  if (resumeRequest()) return;
  const teams = h(
    "select",
    { "aria-label": "Team" },
    ...me.teams.map(({ tenant_id, name }) => h("option", { value: tenant_id }, name)),
  );
  teams.value = chosen.tenant_id;
  teams.addEventListener("change", () =>
    location.assign(`?${new URLSearchParams({ team: teams.value })}`),
  );
  const signOut = button(
    {},
    () => account.signOut().then(() => location.assign("/team/"), showFailure),
    "Sign out",
  );
  const top = header(
    chosen.name,
    me.teams.length > 1 && teams,
    h("bdi", { class: "who" }, me.name),
    signOut,
  );
  fill(
    main,
    top,
    ...sections(new Commands(`/team/${chosen.tenant_id}/`), {
      role: chosen.role,
      isMember: true,
      hasSignIn: true,
    }),
  );
}

/** @param {unknown} error */
function showFailure(error) {
  const words = hasCode(error, "UNAVAILABLE") ? "The server is away for a moment." : explain(error);
  fill(
    main,
    h(
      "div",
      { class: "no-match", role: "alert" },
      words,
      button({}, () => location.reload(), "Try again"),
    ),
  );
}

account.me().then(show, showFailure);
