// Reviewers are designers and writers. Tags, states and errors become plain words here.

import { ApiError, isOverQuota } from "./api.js";
import { hasChange } from "./notes.js";

/** @import { Author, Finding, Note, Run, Version } from "./types.js" */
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
    Content: "main",
    Section: "section article aside",
    Dialog: "dialog",
    Divider: "hr",
    "Page settings": "head title meta link script style",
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
export function noteState(note, running) {
  const { disposition, status, held, reverted_in, taken_back } = note;
  switch (disposition) {
    case "asked":
      return { tone: "asked", label: "Needs your answer" };
    case "failed":
      return { tone: "failed", label: "Couldn’t be done" };
    case "dropped":
      return { tone: "dropped", label: reverted_in && !hasChange(note) ? "Undone" : "Dropped" };
    case "accepted":
      return { tone: "done", label: "Accepted" };
    case "addressed":
      return { tone: "done", label: status === "resolved" ? "Done" : "Changed" };
    default:
      if (held) return { tone: "waiting", label: "Up next" };
      if (running) return { tone: "working", label: "In progress" };
      return { tone: "waiting", label: taken_back ? "Open again" : "Sent" };
  }
}

/** @type {Record<Run["status"], { tone: Tone, label: string }>} */
export const RUN_STATES = {
  running: { tone: "working", label: "The agent is working" },
  committed: { tone: "done", label: "The agent has finished" },
  failed: { tone: "failed", label: "The agent couldn’t finish" },
  cancelled: { tone: "dropped", label: "The work was cancelled" },
};

/** @type {Record<Finding["kind"], string>} */
export const FINDINGS = {
  collateral: "Something else changed too",
  overflow: "Something no longer fits",
  overlap: "Things now overlap",
  contrast: "Text became hard to read",
  no_visible_effect: "The change can’t be seen",
  broken: "Something stopped working",
};

/**
 * They came by the review's own link, by a share link, or as a member of the team.
 * @param {Author} author
 */
function isReviewer({ id }) {
  return /^(viewer:|link-|member-)/.test(id);
}

/** @param {Version} version */
export function versionName({ version }) {
  return version.replace(/^v/, "Version ");
}

/** @param {Version} version */
export function versionAuthor({ author, origin, metadata }) {
  if (isReviewer(author)) return author.name;
  if (origin === "outside_edit" || origin === "assets") return "The page’s author";
  return metadata?.agent || (origin === "opened" ? author.name : "Agent");
}

/**
 * @param {number} count
 * @param {string} thing
 */
export function counted(count, thing) {
  return `${count.toLocaleString("en")} ${thing}${count === 1 ? "" : "s"}`;
}

/**
 * Such as "a, b and 3 more".
 * @param {string[]} names
 */
export function someOf(names) {
  const listed = names.length > 3 ? [...names.slice(0, 2), `${names.length - 2} more`] : names;
  return new Intl.ListFormat("en-GB").format(listed);
}

/**
 * Such as "notes 1 and 3".
 * @param {Note[]} notes All of them.
 * @param {(note: Note) => boolean} isMeant
 */
export function noteNames(notes, isMeant) {
  const numbers = notes.flatMap((note, index) => (isMeant(note) ? [String(index + 1)] : []));
  const list = new Intl.ListFormat("en-GB").format(numbers);
  return numbers.length === 0 ? "a note" : `${numbers.length === 1 ? "note" : "notes"} ${list}`;
}

/** @param {Version} version */
export function versionFiles({ paths, fileCount }) {
  return fileCount > 2 ? `${counted(fileCount, "file")}: ${paths.join(", ")}` : paths.join(", ");
}

/**
 * What a version did, in a few words.
 * @param {Version} version
 * @param {Note[]} notes
 */
export function versionSummary({ id, origin, fork, author, annotationIds, metadata }, notes) {
  if (annotationIds.length > 0)
    return `Changed for ${noteNames(notes, (n) => annotationIds.includes(n.id))}`;
  return (
    metadata?.promptSummary ||
    {
      opened: "The original",
      patch: isReviewer(author) ? "Wording fixed" : "Edited",
      rewrite: "Rewritten",
      checkout: fork ? "A copy to try things on" : "An earlier version restored",
      revert: `Undid ${noteNames(notes, (note) => note.reverted_in === id)}`,
      drawing: "Drawn",
      undo: "A step undone",
      redo: "A step redone",
      outside_edit: "The file was edited",
      assets: "Styles or images changed",
      recorded: "Edited",
      before_recorded: "Before an edit",
    }[origin]
  );
}

/** The codes that a refused edit has. Any other word in capitals may be the page's own. */
const OUR_CODES = `ANCHOR_AMBIGUOUS ANCHOR_NOT_FOUND ANCHOR_QUOTE_MISMATCH ANNOTATION_NOT_FOUND
  BASE_VERSION_STALE BRANCH_RELEASING HAS_CHANGE INVALID_PARAMS NO_DANGEROUS_NODE NO_OUT_OF_BOUNDS
  PARSE_OK PATCH_ALL_FAILED PATCH_EMPTY PATCH_GATE_FAILED PATCH_INVALID_ACTION
  PATCH_VERIFICATION_FAILED RUN_ALREADY_FINISHED SELECTOR_UNIQUE TAG_BALANCED VERSION_NOT_FOUND`;
const ERROR_CODE = new RegExp(`[([]?\\b(?:${OUR_CODES.replace(/\s+/g, "|")})\\b[)\\]:]?`, "g");
const SELECTOR_PATH = /`?(?:[\w.#-]+ > )*(?:\w+:nth-of-type\(\d+\)(?: > )?)+`?/g;

/**
 * Agents paste our error codes and selectors into their steps and failures. A reply is never cut.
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
  UNAUTHENTICATED: "Your access to this review has ended.",
  FORBIDDEN: "Your link or role doesn’t allow that.",
  LIMIT_EXCEEDED: "That is too long to send. Shorten it, or split it in two.",
  ANCHOR_NOT_FOUND: "That part of the page is gone. Click another part, then send again.",
  BRANCH_RELEASING: "The agent is working on the page. Try again when it has finished.",
  BASE_VERSION_STALE: "The page changed just then. Please try again.",
  FILE_NOT_ACCESSIBLE: "The page’s file can’t be written to.",
  PREVIEW_FILE_NOT_FOUND: "The page’s file has been moved or deleted.",
  RUN_ALREADY_FINISHED: "The agent had already stopped.",
  STORAGE_FULL: "The disk is full. Free some space, then try again.",
  RATE_LIMITED: "The server is busy. Try again in a moment.",
  UNAVAILABLE: "The server is busy. Try again in a moment.",
};

/** A failure whose message is already in plain words. */
export class Problem extends Error {}

/** @param {unknown} error */
export function explain(error) {
  if (error instanceof Problem || isOverQuota(error)) return error.message;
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
