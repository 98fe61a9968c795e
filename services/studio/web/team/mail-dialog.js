// Turns a reviewer's e-mail on or off. A studio loads it on demand, and only where the server sends mail.

import { h } from "../ui/dom.js";
import { openForm } from "../ui/form.js";
import { openModal } from "../ui/modal.js";
import { explain } from "./api.js";

/** @import { Review } from "../core/review.js" */

const TITLE = "E-mail";
const WHAT = "replies to your notes, mentions of you, the agent’s questions and its finished work";

/** @param {Review} review */
export async function openMailDialog({ api, state }) {
  const { is_on, is_unconfirmed, address = "" } = await api.call("get_mail", {});
  if (is_on || !state.value.viewer?.is_guest) {
    const words = `${is_on ? "You get" : "Get"} e-mail${address && ` at ${address}`} about ${WHAT}.`;
    return openForm(TITLE, "name-dialog", {
      fields: [h("p", {}, words)],
      verb: is_on ? "Turn off" : "Turn on",
      submit: () => api.call("set_mail", { on: !is_on }),
      explain,
    });
  }
  const attributes = { type: "email", required: "", autocomplete: "email", autofocus: "" };
  const field = h("input", { ...attributes, value: address });
  const words = is_unconfirmed
    ? "This address is not confirmed yet. Follow the link that was sent to it, or send another."
    : `Get e-mail about ${WHAT}.`;
  const submit = async () => {
    await api.call("set_mail", { on: true, address: field.value });
    const next = h("p", {}, `Follow the link that was sent to ${field.value}.`);
    openModal("Check your mail", "name-dialog", h("div", { class: "modal-body" }, next));
  };
  const fields = [h("p", {}, words), h("label", {}, "Your address", field)];
  openForm(TITLE, "name-dialog", { fields, verb: "Send the link", submit, explain });
}
