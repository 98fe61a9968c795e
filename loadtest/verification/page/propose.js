// Turns recipes into edits whose verdict is known, by trying them on the live page.

import { apply, css, looks, overfull, pathOf, readable } from "./probe.js";
import { PLANTED, RECIPES } from "./recipes.js";

const MAX_TRIALS = 12;

let elements;

function chance(seed) {
  let state = Math.imul(seed + 1, 2654435761);
  const random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  const shuffle = (list) =>
    list
      .map((item) => [random(), item])
      .sort(([a], [b]) => a - b)
      .map(([, item]) => item);
  return { shuffle, pick: (list) => list[Math.floor(random() * list.length)] };
}

function trial(patch, observe) {
  const { targets, undo } = apply(patch);
  try {
    return observe(targets);
  } finally {
    undo();
  }
}

export const recipeNames = (kind) => Object.keys(RECIPES[kind]);

/** The patches that make a page ready for the recipes. */
export function plantings() {
  const { shuffle } = chance(0);
  const all = shuffle(readable());
  const leaves = all.filter((it) => !it.children.length && css(it, "display") !== "table-cell");
  const marks = {
    "data-lead": all
      .filter((it) => it.matches("p, li, h2, h3") && all.includes(it.nextElementSibling))
      .slice(0, 2),
    "data-firm": leaves.filter((it) => !it.style.cssText).slice(0, 2),
    "data-role": leaves.slice(2, 4),
  };
  const mark = ([name, marked]) =>
    marked.map((it) => ({ selector: pathOf(it), action: "set_attribute", name, content: "" }));
  const sheet = {
    selector: "head",
    action: "append",
    content: `<style id="planted">${PLANTED}</style>`,
  };
  return [sheet, ...Object.entries(marks).flatMap(mark)];
}

/** An edit by one recipe that is not among `taken`, or null if the page has no place for one. */
export function propose({ kind, recipe, seed, taken }) {
  elements ??= readable();
  const { shuffle, pick } = chance(seed);
  let trials = 0;
  for (const element of shuffle(elements)) {
    const edit = RECIPES[kind][recipe](element, { pick, elements });
    if (!edit || taken.includes(JSON.stringify(edit.patch))) continue;
    const { patch, reach, holds = () => true } = edit;
    if (trial(patch, holds) && (kind !== "harmless" || isHarmless({ patch, reach })))
      return { patch, reach };
    if (++trials === MAX_TRIALS) break;
  }
  return null;
}

/**
 * Whether an edit that is meant to be harmless is so here: no other element gets a new style, and
 * no box gets more than it can hold. `reach` is the selector of a rule that the edit adds.
 */
export function isHarmless({ patch, reach }) {
  const [were, full] = [looks(), overfull()];
  return trial(patch, (targets) => {
    const isMeant = (element) =>
      targets.some((it) => it.contains(element)) || (reach && element.closest(reach));
    const now = looks();
    const keepsItsLook = ([element, look]) => isMeant(element) || now.get(element) === look;
    const isNoFuller = ([element, excess]) => excess <= (full.get(element) ?? -1);
    return [...were].every(keepsItsLook) && [...overfull()].every(isNoFuller);
  });
}
