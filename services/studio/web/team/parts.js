// What the sections of the team's page are made of.

import { copyButton } from "../ui/copy-button.js";
import { button, fill, h } from "../ui/dom.js";
import { openForm } from "../ui/form.js";
import { openModal } from "../ui/modal.js";
import { explain } from "./api.js";

/** @import { Child } from "../ui/dom.js" */
/** @import { FormOptions } from "../ui/form.js" */
/** @import { Role } from "./types.js" */

export const DAY_S = 86_400;

/** @type {[Role, string][]} */
export const ROLES = [
  ["viewer", "Viewer: reads"],
  ["reviewer", "Reviewer: writes notes"],
  ["agent", "Agent: opens, edits and shares pages"],
  ["admin", "Admin: manages the team"],
];

/**
 * A section whose body is made by `load`, now and at each `reload`.
 * @param {string} title
 * @param {() => Promise<Child>} load
 * @param {Child} [action]
 */
export function section(title, load, action) {
  const body = h("div", {}, h("p", { class: "no-match" }, "Loading…"));
  // A slow answer must not replace a later one.
  let latest = 0;
  const reload = async () => {
    const asked = ++latest;
    try {
      const content = await load();
      if (asked === latest) fill(body, content);
    } catch (error) {
      if (asked !== latest) return;
      fill(
        body,
        h(
          "div",
          { class: "no-match", role: "alert" },
          explain(error),
          button({}, reload, "Try again"),
        ),
      );
    }
  };
  reload();
  const heading = h("div", { class: "section-heading" }, h("h2", {}, title), action);
  return { element: h("section", { "aria-label": title }, heading, body), reload };
}

/**
 * @param {{ title: Child, detail: Child, actions?: Child[] }[]} rows
 * @param {string} none What to say when there are no rows.
 */
export function list(rows, none) {
  const items = rows.map(({ title, detail, actions = [] }) =>
    h("li", {}, h("div", {}, h("bdi", {}, title), h("small", {}, detail)), ...actions),
  );
  return items.length > 0
    ? h("ul", { class: "rows" }, ...items)
    : h("p", { class: "no-match" }, none);
}

/**
 * A row's button.
 * @param {string} verb
 * @param {string} subject Tells it from its neighbours, for those who cannot see the row.
 * @param {() => unknown} action
 */
export function rowButton(verb, subject, action) {
  return button({ class: "quiet", "aria-label": `${verb} ${subject}` }, action, verb);
}

/**
 * @param {string} label
 * @param {Record<string, string>} attributes
 */
export function field(label, attributes) {
  return h(
    "label",
    {},
    label,
    h("input", { required: "", autocomplete: "off", autofocus: "", ...attributes }),
  );
}

/**
 * @param {string} label
 * @param {string} name
 * @param {[string | number, string][]} options
 * @param {string | number} chosen
 */
export function choice(label, name, options, chosen) {
  const select = h(
    "select",
    { name },
    ...options.map(([value, words]) => h("option", { value: String(value) }, words)),
  );
  select.value = String(chosen);
  return h("label", {}, label, select);
}

/** @type {(title: string, fields: Child[], verb: string, submit: FormOptions["submit"]) => void} */
export const ask = (title, fields, verb, submit) =>
  openForm(title, "team-dialog", { fields, verb, submit, explain });

/**
 * @param {string} title
 * @param {string | undefined} secret Only the reply to a repeated call lacks it.
 */
export function reveal(title, secret) {
  if (!secret) throw new Error("The reply has no secret");
  const warning = h("p", {}, "Copy it now. It is not stored, so it cannot be shown again.");
  const body = h(
    "div",
    { class: "modal-body" },
    warning,
    h("code", {}, secret),
    copyButton("Copy", () => secret),
  );
  openModal(title, "team-dialog", body);
}

/** @param {string} timestamp */
export function when(timestamp) {
  return new Date(timestamp).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}
