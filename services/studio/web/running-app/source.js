// Where a running app's element is written, in the comment box and on a note's card.

import { fill, h } from "../ui/dom.js";
import { rewordedCount } from "./review.js";

/** @import { AppReview, Trace } from "./review.js" */
/** @import { Review } from "../core/review.js" */
/** @import { Child } from "../ui/dom.js" */

/** @param {{ path: string, line: number }} place */
const named = ({ path, line }) => `${path}:${line}`;

/**
 * @param {string} lead
 * @param {{ path: string, line: number }} place
 * @param {string} title
 * @param {Child} [remark]
 */
function line(lead, place, title, remark) {
  const code = h("code", { title }, h("bdi", {}, named(place)));
  return h("p", { class: "written" }, h("span", {}, lead), code, remark && h("span", {}, remark));
}

/** @param {Trace} trace */
export function writtenAt({ source, source_candidates: guesses }) {
  if (!source) return guesses[0] && line("A guess:", guesses[0], guesses.map(named).join("\n"));
  const chain = [named(source), ...source.used_from.map((place) => `used at ${named(place)}`)];
  const lead = source.kind === "component" ? "Made by" : "Written in";
  return line(lead, source, chain.join("\n"), source.instances > 1 && `1 of ${source.instances}`);
}

/** @param {Trace} trace */
function rewording(trace) {
  const [words, count] = [trace.source?.words, rewordedCount(trace)];
  const warning = words
    ? `${count} elements show these words. Saving changes all of them.`
    : `Saving may change all ${count} elements that come from there.`;
  return [
    words ? line("Words in", words, named(words)) : writtenAt(trace),
    count > 1 && h("p", { class: "caution" }, warning),
    !words && h("p", { class: "aside" }, "Words that the app works out go to the agent as a note."),
  ];
}

/**
 * @param {Review} review
 * @param {AppReview} app
 */
export function draftSource({ state }, app) {
  const element = h("div", { class: "draft-source", role: "status" });
  const render = () => {
    const { trace } = app.state.value;
    if (!trace) fill(element);
    else fill(element, ...(state.value.draft?.retyping ? rewording(trace) : [writtenAt(trace)]));
  };
  app.state.watch(["trace"], render);
  state.watch(["draft"], render);
  return element;
}
