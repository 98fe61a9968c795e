// Reviewers are designers and writers. Tags, states and errors become plain words here.

import { ApiError } from "./api.js";

/** @import { Note, Run } from "./types.js" */
/** @typedef {"waiting" | "working" | "asked" | "failed" | "done" | "dropped"} Tone */

const ELEMENT_NAMES = new Map(
  Object.entries({
    Page: "html body",
    Heading: "h1 h2 h3 h4 h5 h6",
    Paragraph: "p",
    Text: "span strong em b i u s small mark sub sup abbr time cite font dt dd text tspan",
    Link: "a area",
    Button: "button summary",
    Image: "img picture figure",
    Graphic: "svg g path rect circle ellipse line polygon polyline use canvas",
    Caption: "figcaption caption legend",
    Video: "video",
    Audio: "audio",
    "Embedded page": "iframe embed object",
    List: "ul ol dl",
    "List item": "li",
    Table: "table thead tbody tfoot",
    "Table row": "tr",
    "Table cell": "td th",
    Form: "form fieldset",
    Field: "input textarea select",
    Label: "label",
    Quote: "blockquote q",
    Code: "pre code kbd",
    Navigation: "nav",
    Header: "header",
    Footer: "footer",
    Section: "section article main aside",
    Dialog: "dialog",
    Divider: "hr",
  }).flatMap(([name, tags]) => tags.split(" ").map((tag) => [tag, name])),
);

/** @param {string} tag */
export function elementName(tag) {
  return ELEMENT_NAMES.get(tag.toLowerCase()) ?? "Block";
}

/**
 * @param {Note} note
 * @param {boolean} running A run is under way.
 * @returns {{ tone: Tone, label: string }}
 */
export function noteState({ disposition, status, held }, running) {
  switch (disposition) {
    case "asked":
      return { tone: "asked", label: "Needs your answer" };
    case "failed":
      return { tone: "failed", label: "Couldn’t be done" };
    case "dropped":
      return { tone: "dropped", label: "Dropped" };
    case "accepted":
      return { tone: "done", label: "Accepted" };
    case "addressed":
      return { tone: "done", label: status === "resolved" ? "Done" : "Changed" };
    default:
      if (held) return { tone: "waiting", label: "Up next" };
      if (running) return { tone: "working", label: "In progress" };
      return { tone: "waiting", label: "Sent" };
  }
}

/** @type {Record<Run["status"], { tone: Tone, label: string }>} */
export const RUN_STATES = {
  running: { tone: "working", label: "The agent is working" },
  committed: { tone: "done", label: "The agent has finished" },
  failed: { tone: "failed", label: "The agent couldn’t finish" },
  cancelled: { tone: "dropped", label: "The work was cancelled" },
};

const ERROR_CODE =
  /[([]?\b(?:ANCHOR|ANNOTATION|BASE|BRANCH|HAS|INVALID|NO|PARSE|PATCH|RUN|SELECTOR|TAG|VERSION)_[A-Z_]+\b[)\]:]?/g;
const SELECTOR_PATH = /`?(?:[\w.#-]+ > )*(?:\w+:nth-of-type\(\d+\)(?: > )?)+`?/g;

/**
 * Agents paste our error codes and selectors into what they tell the reviewer.
 * @param {string | undefined} text
 * @param {string} fallback For when nothing else is left.
 */
export function withoutJargon(text, fallback) {
  const plain = (text ?? "").replace(ERROR_CODE, "").replace(SELECTOR_PATH, "this element");
  return /[\p{L}\p{N}]/u.test(plain) ? plain.replace(/ {2,}/g, " ").trim() : fallback;
}

/** @type {Record<string, string>} */
const EXPLANATIONS = {
  OFFLINE: "There is no connection. Try again in a moment.",
  UNAUTHENTICATED: "This review has closed.",
  FORBIDDEN: "Your link doesn’t allow that.",
  LIMIT_EXCEEDED: "That is too long to send. Shorten it, or split it in two.",
  ANCHOR_NOT_FOUND: "That part of the page is gone. Click another part, then send again.",
  BRANCH_RELEASING: "The agent is working on the page. Try again when it has finished.",
  RUN_ALREADY_FINISHED: "The agent had already stopped.",
  STORAGE_FULL: "The disk is full. Free some space, then try again.",
  RATE_LIMITED: "The server is busy. Try again in a moment.",
  UNAVAILABLE: "The server is busy. Try again in a moment.",
};

/** @param {unknown} error */
export function explain(error) {
  console.warn(error);
  const known = error instanceof ApiError && EXPLANATIONS[error.code];
  return known || "Something went wrong. Please try again.";
}

/** @param {string} timestamp */
export function shortTime(timestamp) {
  const date = new Date(timestamp);
  return date.toDateString() === new Date().toDateString()
    ? date.toLocaleTimeString([], { hour: "numeric", minute: "2-digit" })
    : date.toLocaleDateString([], { day: "numeric", month: "short" });
}
