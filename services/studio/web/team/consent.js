// The page on which a member lets an MCP client act for them, or declines.

import { Commands } from "../core/api.js";
import { button, fill, h } from "../ui/dom.js";
import { form } from "../ui/form.js";
import { explain } from "./api.js";
import { rememberRequest } from "./detour.js";
import { choice } from "./parts.js";

/** @import { Child } from "../ui/dom.js" */
/** @import { AgentRequest, Role } from "./types.js" */

/** @type {Partial<Record<Role, string>>} */
const POWERS = {
  viewer: "read pages and notes",
  reviewer: "read pages, write notes and change wording",
  agent: "open, edit and share pages",
};

class Consent extends Commands {
  /** @returns {Promise<AgentRequest>} */
  describe() {
    return this.request(location.search);
  }

  /** @param {string} [tenant_id] Without a team, the answer is no. */
  async answer(tenant_id) {
    location.assign((await this.request(location.search, { tenant_id })).url);
  }
}

const consent = new Consent("/oauth/consent");
const main = document.body.appendChild(h("main"));

/** @param {Child[]} parts */
function show(...parts) {
  fill(main, h("div", { class: "sign-in" }, h("h1", {}, "Connect an agent"), ...parts));
}

/** @param {AgentRequest["teams"]} teams */
function allowForm(teams) {
  /** @type {[string, string][]} */
  const options = teams.map(({ tenant_id, name }) => [tenant_id, name]);
  const [picker, powers] = [choice("Team", "team", options, teams[0]?.tenant_id ?? ""), h("p")];
  const describe = () => {
    const role = teams[picker.querySelector("select")?.selectedIndex ?? 0]?.role ?? "viewer";
    fill(powers, `For 30 days it may ${POWERS[role]}. You can disconnect it on the team’s page.`);
  };
  picker.addEventListener("change", describe);
  describe();
  return form({
    fields: [picker, powers],
    verb: "Allow",
    explain,
    submit: ({ team }) => consent.answer(team),
  });
}

function signInLink() {
  const link = h("a", { class: "button primary", href: "/team/sign-in" }, "Sign in");
  link.addEventListener("click", rememberRequest);
  return link;
}

/** @param {AgentRequest} request */
function ask({ client_name, host, is_local, name, teams }) {
  const caution = is_local
    ? "That is this computer, where any program could be asking."
    : "Go on only if you trust that address.";
  show(
    h(
      "p",
      {},
      "A program that calls itself ",
      h("strong", {}, h("bdi", {}, client_name)),
      " asks to act for ",
      h("bdi", {}, name ?? "you"),
      ".",
    ),
    h("p", {}, "Its access goes to ", h("strong", {}, host), `. ${caution}`),
    h("p", {}, "If you did not just ask to connect it, close this page."),
    teams.length > 0 ? allowForm(teams) : signInLink(),
    button({}, () => consent.answer().catch(showFailure), "Deny"),
  );
}

/** @param {unknown} error */
function showFailure(error) {
  show(h("p", { class: "form-error", role: "alert" }, explain(error)));
}

consent.describe().then(ask, showFailure);
