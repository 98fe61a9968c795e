// Who may act for the team: programs by their keys, and people by their addresses.

import { button, h } from "../ui/dom.js";
import {
  ask,
  choice,
  DAY_S,
  field,
  list,
  ROLES,
  reveal,
  rowButton,
  section,
  when,
} from "./parts.js";

/** @import { Commands } from "../core/api.js" */
/** @import { Key, Role } from "./types.js" */

/** @type {[number, string][]} */
const LIVES = [
  [30 * DAY_S, "30 days"],
  [365 * DAY_S, "A year"],
  [0, "Until it is revoked"],
];

/** @param {Role} role */
const roleName = (role) => role.charAt(0).toUpperCase() + role.slice(1);

/** @param {string | undefined} value Of a choice among `ROLES`. */
const asRole = (value) => /** @type {Role} */ (value);

/** @param {Commands} team */
export function keySection(team) {
  const create = () => {
    const fields = [
      field("Who or what will hold it", { name: "name", maxlength: "200" }),
      choice("Role", "role", ROLES, "agent"),
      choice("It works for", "life", LIVES, 0),
      h(
        "label",
        { class: "tick" },
        h("input", { type: "checkbox", name: "syncs" }),
        "May send a file’s own edits, which are not checked",
      ),
    ];
    ask("New API key", fields, "Make the key", async ({ name = "", role, life, syncs }) => {
      const terms = {
        name,
        role: asRole(role),
        may_sync_source: Boolean(syncs),
        expires_in_s: Number(life) || undefined,
      };
      reveal(`The key for ${name}`, (await team.call("create_api_key", terms)).api_key);
      reload();
    });
  };
  /** @param {Key} key */
  const rotate = ({ key_id, name }) =>
    ask(
      `Rotate the key for ${name}?`,
      [h("p", {}, "It gets a new secret. The old one works for another hour.")],
      "Rotate",
      async () => {
        reveal(`The key for ${name}`, (await team.call("rotate_api_key", { key_id })).api_key);
      },
    );
  /** @param {Key} key */
  const revoke = ({ key_id, name }) =>
    ask(
      `Revoke the key for ${name}?`,
      [h("p", {}, "Whatever uses it stops working within seconds.")],
      "Revoke",
      () => team.call("revoke_api_key", { key_id }).then(reload),
    );
  const load = async () => {
    const rows = (await team.call("list_api_keys", {})).keys.map((key) => ({
      title: key.name,
      detail: `${roleName(key.role)} · ${key.expires_at ? `Until ${when(key.expires_at)}` : "Does not expire"}`,
      actions: [
        rowButton("Rotate", `the key for ${key.name}`, () => rotate(key)),
        rowButton("Revoke", `the key for ${key.name}`, () => revoke(key)),
      ],
    }));
    return list(rows, "Agents need a key to call this server.");
  };
  const { element, reload } = section("API keys", load, button({}, create, "New key"));
  return element;
}

/** @param {Commands} team */
export function memberSection(team) {
  const add = () => {
    const fields = [
      field("E-mail address", { name: "email", type: "email" }),
      choice("Role", "role", ROLES, "reviewer"),
    ];
    ask("Add a member", fields, "Add", ({ email = "", role }) =>
      team.call("set_member", { email, role: asRole(role) }).then(reload),
    );
  };
  /** @param {{ email: string, role: Role }} member */
  const change = ({ email, role }) =>
    ask(
      email,
      [choice("Role", "role", ROLES, role), h("p", {}, "They will have to sign in again.")],
      "Change",
      ({ role }) => team.call("set_member", { email, role: asRole(role) }).then(reload),
    );
  /** @param {{ email: string, member_id: string }} member */
  const remove = ({ email, member_id }) =>
    ask(
      `Remove ${email}?`,
      [h("p", {}, "They are signed out at once. Their notes stay.")],
      "Remove",
      () => team.call("remove_member", { member_id }).then(reload),
    );
  const load = async () => {
    const rows = (await team.call("list_members", {})).members.map((member) => ({
      title: member.email,
      detail: roleName(member.role),
      actions: [
        rowButton("Change", `the role of ${member.email}`, () => change(member)),
        rowButton("Remove", member.email, () => remove(member)),
      ],
    }));
    return list(rows, "Members sign in to see the team’s reviews.");
  };
  const { element, reload } = section("Members", load, button({}, add, "Add a member"));
  return element;
}
