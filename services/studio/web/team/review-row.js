// One review in the inbox: what it is, and whose turn it is.

import { counted, someOf } from "../core/words.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { when } from "./parts.js";

/** @import { Session } from "../core/types.js" */
/** @import { Tone } from "../core/words.js" */
/** @import { Child } from "../ui/dom.js" */

/** @type {[Intl.RelativeTimeFormatUnit, seconds: number][]} */
const UNITS = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
];
const LONGEST_AGO_S = 7 * 86_400;

/**
 * A site has many an `index.html`, so those go by their folder too.
 * @param {Pick<Session, "name" | "path">} review
 */
export function titleOf({ name, path = "" }) {
  const isBare = /^index\.x?html?$/i.test(name) && path.endsWith(`/${name}`);
  return isBare ? path.split("/").slice(-2).join("/") : name;
}

/**
 * @param {Session} review
 * @returns {[Tone, string]}
 */
function turnOf({ open, finished, running, waits }) {
  if (!open) return ["dropped", "Closed"];
  const mine = waits.find((wait) => wait.mine);
  if (mine)
    return ["asked", mine.need === "answer" ? "Needs your answer" : "Ready for you to check"];
  if (running) return ["working", "An agent is working"];
  const awaited = new Set(waits.map(({ person }) => person?.name ?? "an agent"));
  if (awaited.size > 0) return ["waiting", `Waits for ${someOf([...awaited])}`];
  return finished ? ["done", "Finished"] : ["dropped", "Waits for a reviewer"];
}

/** @param {string} timestamp */
export function ago(timestamp) {
  const seconds = (Date.now() - Date.parse(timestamp)) / 1000;
  if (seconds > LONGEST_AGO_S)
    return new Date(timestamp).toLocaleDateString([], { dateStyle: "medium" });
  const [unit, length] = UNITS.find(([, length]) => seconds >= length) ?? [];
  if (!unit || !length) return "just now";
  return new Intl.RelativeTimeFormat("en").format(-Math.floor(seconds / length), unit);
}

/**
 * @param {Session} review
 * @param {Node} picture
 * @param {Child[]} actions
 */
export function reviewRow(review, picture, actions) {
  const { session_id, kind, name, path, label, open_notes, matching_note, updated_at } = review;
  const [tone, turn] = turnOf(review);
  const place = [label !== name && label, kind === "sketch" ? "Sketch" : path];
  const link = h("a", { href: `/s/${session_id}/` }, h("bdi", {}, titleOf(review)));
  return h(
    "li",
    { class: "review", "data-id": session_id },
    picture,
    h(
      "div",
      { class: "about" },
      link,
      h("small", {}, h("bdi", {}, place.filter(Boolean).join(" · "))),
      matching_note && h("q", { dir: "auto" }, matching_note),
      h(
        "p",
        { class: "standing" },
        h("span", { class: "turn", "data-tone": tone }, turn),
        open_notes > 0 && h("span", {}, icon("comment"), counted(open_notes, "open note")),
        review.failed_verdict !== undefined &&
          h("span", { "data-tone": "failed" }, icon("alert"), "An edit failed its check"),
      ),
    ),
    h(
      "div",
      { class: "side" },
      h("time", { datetime: updated_at, title: when(updated_at) }, ago(updated_at)),
      h("div", {}, ...actions),
    ),
  );
}
