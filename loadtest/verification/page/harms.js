// One harm to add to a real commit. A recipe counts only if it does its harm on the live page.

import { colors, css, isShown, pathOf, readable, rgb } from "./probe.js";
import { propose, recipeNames } from "./propose.js";

/** These need rules that only the made-up set plants in its pages. */
const PLANTED = ["part siblings", "pale rule"];

const OWN = {
  broken: {
    "lose a picture": () => {
      const isPlain = (it) => it.naturalWidth && isShown(it) && !it.srcset && pathOf(it);
      const image = [...document.images].find(isPlain);
      return image && [set(image, "src", "images/moved.png")];
    },
    "lose a stylesheet": () => {
      const link = [...document.querySelectorAll("link[rel=stylesheet]")].findLast(
        (it) => it.sheet && pathOf(it) && new URL(it.href).origin === location.origin,
      );
      return link && [set(link, "href", "styles/moved.css")];
    },
    "lose a background": (seed) => [style(anyText(seed), "background-image: url(paper.png)")],
  },
  no_visible_effect: {
    // The rule keeps the look that the text has.
    "lose to !important": (seed) => {
      const element = anyText(seed);
      const rule = `${pathOf(element)} { color: ${css(element, "color")} !important }`;
      const sheet = { selector: "head", action: "append", content: `<style>${rule}</style>` };
      const other = colors(element)?.text.map((channel) => channel ^ 64) ?? [138, 97, 0];
      return [sheet, style(element, `color: ${rgb(other)}`)];
    },
  },
};

const set = (element, name, content) => ({
  selector: pathOf(element),
  action: "set_attribute",
  name,
  content,
});
const style = (element, content) => ({
  selector: pathOf(element),
  action: "modify_style",
  content,
});

function anyText(seed) {
  const elements = readable().filter((it) => !it.style.cssText);
  return elements[seed % elements.length];
}

/** Patches that do one kind of harm, or null if this page has no place for it. */
export function harm({ kind, seed }) {
  if (!anyText(seed)) return null;
  const names = OWN[kind]
    ? Object.keys(OWN[kind])
    : recipeNames(kind).filter((it) => !PLANTED.includes(it));
  for (const turn of names.keys()) {
    const recipe = names[(seed + turn) % names.length];
    const edit = OWN[kind] ? null : propose({ kind, recipe, seed, taken: [] });
    const patches = edit ? [edit.patch] : OWN[kind]?.[recipe](seed);
    if (patches) return { kind, recipe, patches };
  }
  return null;
}
