// Where the team's events are sent, and what became of each.

import { copyButton } from "../ui/copy-button.js";
import { button, fill, h } from "../ui/dom.js";
import { openModal } from "../ui/modal.js";
import { explain } from "./api.js";
import { ask, choice, field, list, rowButton, section, when } from "./parts.js";

/** @import { Commands } from "../core/api.js" */
/** @import { Schemas } from "../core/commands.js" */

/** Those that a team commonly wants. The first three are ticked. */
const EVENTS = new Map([
  ["annotations_submitted", "Notes are sent"],
  ["review_finished", "The reviewers are done"],
  ["run_done", "An agent’s run ends"],
  ["preview_opened", "A review is opened"],
  ["version_committed", "A page is edited"],
  ["annotation_updated", "A note changes"],
]);

/** @type {[Schemas["Webhook"]["format"], string][]} */
const FORMATS = [
  ["standard", "A program, such as an agent"],
  ["slack", "A Slack channel"],
];

/** @param {Commands} team */
export function webhookSection(team) {
  const create = () => {
    const ticks = [...EVENTS].map(([name, words], index) => {
      const box = Object.assign(h("input", { type: "checkbox", name }), { checked: index < 3 });
      return h("label", { class: "tick" }, box, words);
    });
    const fields = [
      field("URL", { name: "url", type: "url", placeholder: "https://" }),
      choice("It is read by", "format", FORMATS, "standard"),
      h("p", {}, "Send it a message when:"),
      ...ticks,
    ];
    ask("New webhook", fields, "Make the webhook", async ({ url = "", format, ...ticked }) => {
      const isSlack = format === "slack";
      const { secret } = await team.call("create_webhook", {
        url,
        format: isSlack ? "slack" : "standard",
        events: Object.keys(ticked),
      });
      if (!isSlack) showSecret(secret);
      reload();
    });
    const [first, ...others] = ticks.flatMap((tick) => tick.querySelector("input") ?? []);
    first?.form?.addEventListener("change", () => {
      first.required = !others.some(({ checked }) => checked);
    });
  };
  /** @type {(webhook_id: string, host: string) => void} */
  const rotate = (webhook_id, host) =>
    ask(
      `Rotate the secret for ${host}?`,
      [h("p", {}, "For a day, each delivery is signed with the old secret too.")],
      "Rotate",
      async () => showSecret((await team.call("rotate_webhook_secret", { webhook_id })).secret),
    );
  /** @type {(webhook_id: string, host: string) => void} */
  const remove = (webhook_id, host) =>
    ask(
      `Delete the webhook to ${host}?`,
      [h("p", {}, "Its log goes too, with whatever it has not been sent yet.")],
      "Delete",
      () => team.call("delete_webhook", { webhook_id }).then(reload),
    );
  const load = async () => {
    const { webhooks } = await team.call("list_webhooks", {});
    const rows = webhooks.map(({ webhook_id, url, format, events, disabled }) => {
      // The rest of a URL may be a secret, as Slack's is.
      const { host, hostname, port } = new URL(url);
      const subject = `the webhook to ${host}`;
      const log = () => openLog(team, webhook_id, host).addEventListener("close", reload);
      return {
        title: h("span", {}, hostname, port && h("span", { class: "port" }, `:${port}`)),
        detail: disabled
          ? "Disabled by its receiver. Replay its log to enable it."
          : events.map((name) => EVENTS.get(name) ?? name).join(" · "),
        actions: [
          rowButton("Log", `of ${subject}`, log),
          format !== "slack" && rowButton("Rotate", subject, () => rotate(webhook_id, host)),
          rowButton("Delete", subject, () => remove(webhook_id, host)),
        ],
      };
    });
    return list(rows, "A webhook wakes an agent, or posts to Slack, when something happens.");
  };
  const { element, reload } = section("Webhooks", load, button({}, create, "New webhook"));
  element.classList.add("webhooks");
  return element;
}

/** @param {string} [secret] Only the reply to a repeated call lacks it. */
function showSecret(secret) {
  if (!secret) throw new Error("The reply has no secret");
  const body = h(
    "div",
    { class: "modal-body" },
    h("p", {}, "The receiver checks each signature with it. Copy it now: it is not shown again."),
    h("code", {}, secret),
    copyButton("Copy", () => secret),
  );
  openModal("The webhook’s secret", "team-dialog", body);
}

/** @param {Schemas["Delivery"]} delivery */
function outcome({ status, attempts, last_attempts, next_attempt_at }) {
  const last = last_attempts.at(-1);
  const answer = last && (last.error ?? `Answered ${last.http_status}`);
  const next = next_attempt_at && attempts > 0 ? `Next try ${when(next_attempt_at)}` : "On its way";
  const state = { delivered: "Delivered", failed: "Failed", pending: next }[status];
  return [state, answer, attempts > 1 && `${attempts} attempts`].filter(Boolean).join(" · ");
}

/**
 * @param {Commands} team
 * @param {string} webhook_id
 * @param {string} host
 */
function openLog(team, webhook_id, host) {
  const problem = h("p", { class: "form-error", role: "alert" });
  /** @param {Promise<unknown>} call */
  const show = (call) => {
    fill(problem);
    return call.then(reload, (error) => fill(problem, explain(error)));
  };
  /** @param {string} [delivery_id] */
  const replay = (delivery_id) => show(team.call("replay_deliveries", { webhook_id, delivery_id }));
  const load = async () => {
    const { deliveries } = await team.call("list_deliveries", { webhook_id });
    const rows = deliveries.map((delivery) => {
      const { type, delivery_id, created_at } = delivery;
      const again = rowButton("Replay", `${type} of ${when(created_at)}`, () =>
        replay(delivery_id),
      );
      return {
        title: type,
        detail: `${when(created_at)} · ${outcome(delivery)}`,
        actions: [again],
      };
    });
    return list(rows, "Nothing has been sent in the last week.");
  };
  const refresh = button({}, () => reload(), "Refresh");
  const { element, reload } = section("Latest deliveries", load, refresh);
  const actions = h(
    "div",
    { class: "section-heading" },
    button({}, () => show(team.call("test_webhook", { webhook_id })), "Send a test"),
    button({}, () => replay(), "Replay all undelivered"),
  );
  const body = h("div", { class: "modal-body" }, actions, problem, element);
  return openModal(host, "team-dialog", body);
}
