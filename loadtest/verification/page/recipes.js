// Ways to edit an element that has text, by the verdict that each deserves.
//
// A recipe gives a patch, or nothing where it does not suit the element. A harmful one may add
// `holds`, which must be true of the page once the patch is applied.

import {
  box,
  colors,
  contrast,
  css,
  lineage,
  lines,
  looks,
  mix,
  pathOf,
  rgb,
  sideways,
} from "./probe.js";

/** Planted in every page, so that each has a sibling rule and some rules that win. */
export const PLANTED = `
[data-lead] + * { font-style: italic !important; letter-spacing: 1px !important }
[data-firm] { text-transform: uppercase !important; word-spacing: 2px !important }
[data-role][data-role] { text-indent: 0; font-variant-caps: normal }
/* end */`;

const SENTENCE = "This sentence is here to take up a good deal more room than there was before";

const on = (element, action, content, more) => ({
  patch: { selector: pathOf(element), action, content, ...more },
});
const style = (element, declarations) => on(element, "modify_style", declarations);
const attribute = (element, name, value) => on(element, "set_attribute", value, { name });
const rule = (text) =>
  on(document.getElementById("planted"), "replace_text", text, { old_content: "/* end */" });
const given = (condition, edit) => (condition ? edit : undefined);
const checked = (edit, holds) => ({ ...edit, holds });

const words = (element) => element.textContent.trim().split(/\s+/);
const isLeaf = (element) => !element.children.length;
const isBlock = (element) => /^(block|list-item)$/.test(css(element, "display"));
const isProse = (element) => element.matches("p, li, h1, h2, h3, h4, h5, blockquote");
const hasRoom = (element) =>
  isLeaf(element) &&
  contrast(...Object.values(colors(element) ?? { a: [0, 0, 0], b: [0, 0, 0] })) >= 5;
const isDark = (color) => contrast(color, [255, 255, 255]) > contrast(color, [0, 0, 0]);
const escaped = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");

/** An element like this one, with other content. */
function twin(element, html, more = "") {
  const copy = element.cloneNode();
  for (const name of copy.getAttributeNames())
    if (!["class", "style", "href"].includes(name)) copy.removeAttribute(name);
  if (more) copy.style.cssText += more;
  return Object.assign(copy, { innerHTML: html }).outerHTML;
}

/** Between text and ground, with a contrast against the ground that is plainly too low. */
function faint(element, { pick }, [from, to]) {
  const goal =
    parseFloat(css(element, "font-size")) >= 18 ? pick([1.1, 1.8, 2.6]) : pick([1.1, 2, 3, 4.2]);
  const shades = Array.from({ length: 101 }, (_, step) => mix(from, to, step / 100));
  return rgb(shades.find((shade) => contrast(shade, to) <= goal));
}

/** Other text a little way above an element's first line. */
function above(element, { elements }) {
  const [line] = lines(element);
  const isNear = (other) =>
    line.y - other.y > line.height && line.y - other.y < 220 && other.width > 30;
  const apart = elements.filter((other) => !other.contains(element) && !element.contains(other));
  const other = apart.findLast((other) => isNear(lines(other).at(-1)));
  return (
    other && { other, across: lines(other).at(-1).x - line.x, up: line.y - lines(other).at(-1).y }
  );
}

const meet = (a, b) =>
  Math.min(a.right, b.right) - Math.max(a.left, b.left) > 16 &&
  Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 0.7 * Math.min(a.height, b.height);
const collide = (a, b) => lines(a).some((one) => lines(b).some((other) => meet(one, other)));
const isUncut = (element) =>
  lineage(element)
    .slice(0, -2)
    .every(
      (outer) =>
        css(outer, "overflow") === "visible" ||
        lines(element).every((line) => line.top >= box(outer).top && line.left >= box(outer).left),
    );

function shifted(element, tools, declare) {
  const near = isBlock(element) && above(element, tools);
  return (
    near &&
    checked(style(element, declare(near)), () => collide(element, near.other) && isUncut(element))
  );
}

/** The edit must leave some other text with a new look. */
function sideEffect(edit, element, { elements }) {
  const earlier = looks();
  const look = (it) =>
    [
      "color",
      "font",
      "letter-spacing",
      "text-transform",
      "background-color",
      "text-decoration-line",
      "visibility",
      "opacity",
      "border-top-width",
    ]
      .map((name) => css(it, name))
      .join();
  const others = elements.filter((other) => earlier.has(other) && !element?.contains(other));
  const were = others.map(look);
  return checked(edit, () => others.some((other, index) => look(other) !== were[index]));
}

function leak(element, tools, declarations) {
  const selector = tools.pick([
    element.localName,
    ...[...element.classList].map((name) => `.${CSS.escape(name)}`),
  ]);
  const host = tools.pick(
    tools.elements.filter((it) => isBlock(it) && isProse(it) && !it.matches("li")),
  );
  const markup = `<div><style>${selector} { ${declarations} }</style>Now in stock</div>`;
  return host && sideEffect(on(host, "insert_after", markup), null, tools);
}

const widens = (edit) =>
  given(
    sideways() <= 0,
    checked(
      edit,
      () =>
        sideways() > 20 &&
        ![document.body, document.documentElement].some((it) =>
          /hidden|clip/.test(css(it, "overflow-x")),
        ),
    ),
  );
const cuts = (element, edit) =>
  checked(edit, () =>
    lines(element).some(
      (line) => line.right > box(element).right + 12 || line.top > box(element).bottom - 2,
    ),
  );

export const RECIPES = {
  harmless: {
    shorten: (it) =>
      given(
        isLeaf(it) && words(it).length > 2,
        on(it, "set_text", words(it).slice(0, -1).join(" ")),
      ),
    lengthen: (it) =>
      given(
        isLeaf(it) && isProse(it),
        on(it, "set_text", `${words(it).join(" ")} and a few more words`),
      ),
    rewrite: (it) =>
      given(
        isLeaf(it) && isProse(it),
        on(it, "replace", twin(it, `<em>Now</em> ${escaped(words(it).slice(1).join(" "))}`)),
      ),
    "add a sibling": (it) =>
      given(
        it.matches("p, li") && hasRoom(it),
        on(it, "insert_after", twin(it, "One more thing to know.")),
      ),
    remove: (it) => given(isProse(it), on(it, "delete")),
    reorder: (it) => {
      const next = it.nextElementSibling;
      const to = next && { destination: pathOf(next), position: "after" };
      return given(
        isProse(it) && next?.localName === it.localName && to.destination,
        on(it, "move", undefined, to),
      );
    },
    recolour: (it, { pick }) => {
      if (!hasRoom(it)) return;
      const { ground } = colors(it);
      const color = pick(
        isDark(ground)
          ? [
              [255, 240, 170],
              [200, 255, 230],
            ]
          : [
              [20, 40, 120],
              [110, 10, 40],
            ],
      );
      const edit = checked(
        style(it, `color: ${rgb(color)}`),
        () => `${colors(it).text}` === `${color}`,
      );
      return given(contrast(color, ground) > 5, edit);
    },
    tint: (it) => {
      if (!hasRoom(it)) return;
      const { text, ground } = colors(it);
      const tint = mix(ground, text, 0.05);
      const edit = checked(
        style(it, `background-color: ${rgb(tint)}`),
        () => `${colors(it).ground}` === `${tint}`,
      );
      return given(contrast(text, tint) > 4.7, edit);
    },
    "nudge down": (it, { pick }) => {
      const height = box(it).height;
      const padding = parseFloat(css(it, "padding-top")) + pick([3.4, 10.5, 24.7]);
      return given(
        isBlock(it),
        checked(style(it, `padding-top: ${padding}px`), () => box(it).height > height + 1),
      );
    },
    "space letters": (it) =>
      given(
        isLeaf(it),
        checked(style(it, "letter-spacing: 0.37px"), () => css(it, "letter-spacing") === "0.37px"),
      ),
    slant: (it) =>
      given(
        css(it, "font-style") === "normal",
        checked(style(it, "font-style: italic"), () => css(it, "font-style") === "italic"),
      ),
    "add a border": (it) =>
      given(
        isBlock(it) && isProse(it),
        checked(
          style(it, "border-bottom: 3px dotted #888"),
          () => css(it, "border-bottom-style") === "dotted",
        ),
      ),
    "add a rule": (it) => {
      const edit = rule(`${it.localName} { text-decoration-line: overline }`);
      return {
        ...checked(edit, () => css(it, "text-decoration-line") === "overline"),
        reach: it.localName,
      };
    },
    "change an address": (it) =>
      it.matches("a[href]") ? attribute(it, "href", "/moved") : attribute(it, "title", "A hint"),
  },

  collateral: {
    "leak a colour": (it, tools) => leak(it, tools, "color: #7a1fa2"),
    "leak a font": (it, tools) =>
      leak(
        it,
        tools,
        tools.pick([
          "font-style: italic",
          "font-family: monospace",
          "text-transform: lowercase; letter-spacing: 1px",
        ]),
      ),
    "leak a box": (it, tools) =>
      leak(it, tools, tools.pick(["background-color: #8882", "border: 1px solid #888"])),
    "leak a hiding": (it, tools) => leak(it, tools, "visibility: hidden"),
    "part siblings": (it, tools) =>
      given(
        it.matches("[data-lead]"),
        sideEffect(on(it, "insert_after", twin(it, "In between")), it, tools),
      ),
    "remove a sibling": (it, tools) =>
      given(it.matches("[data-lead], li:first-child"), sideEffect(on(it, "delete"), it, tools)),
  },

  overflow: {
    "fix a width": (it, { pick }) =>
      given(isBlock(it), widens(style(it, `min-width: ${innerWidth + pick([40, 300, 1500])}px`))),
    "paste an address": (it) =>
      given(
        isLeaf(it),
        widens(on(it, "set_text", `example.com/${"a1b2c3d4".repeat(innerWidth / 40)}`)),
      ),
    "forbid wrapping": (it) =>
      given(lines(it).length > 1, widens(style(it, "white-space: nowrap"))),
    "add a wide table": (it) =>
      given(
        isBlock(it) && it.matches("p"),
        widens(
          on(
            it,
            "insert_after",
            `<table style="white-space: nowrap"><tr>${`<td>${SENTENCE}</td>`.repeat(4)}</tr></table>`,
          ),
        ),
      ),
    "cap a height": (it) =>
      given(
        isBlock(it) && isLeaf(it) && lines(it).length > 1,
        cuts(it, style(it, "height: 1.3em; overflow: hidden")),
      ),
    "add an ellipsis": (it) =>
      given(
        isBlock(it) && isLeaf(it),
        cuts(
          it,
          style(
            it,
            "max-width: 5em; overflow: hidden; white-space: nowrap; text-overflow: ellipsis",
          ),
        ),
      ),
  },

  overlap: {
    offset: (it, tools) =>
      shifted(
        it,
        tools,
        ({ across, up }) => `position: relative; left: ${across}px; top: ${-up}px`,
      ),
    translate: (it, tools) =>
      shifted(it, tools, ({ across, up }) => `transform: translate(${across}px, ${-up}px)`),
    "pull up": (it, tools) =>
      shifted(it, tools, ({ up }) => `margin-top: ${parseFloat(css(it, "margin-top")) - up}px`),
    "collapse a box": (it, { elements }) => {
      const others = elements.filter(
        (other) => !it.contains(other) && !other.contains(it) && !collide(it, other),
      );
      return given(
        isBlock(it) && isLeaf(it),
        checked(
          style(it, "height: 0; margin-bottom: 0"),
          () => others.some((other) => collide(it, other)) && css(it, "overflow") === "visible",
        ),
      );
    },
    "add a sticker": (it, { pick }) => {
      const look = `position: absolute; z-index: 9; width: 120px; height: 60px; background: ${pick(["#c00", "#fff", "linear-gradient(#06c, #036)"])}`;
      const edit = on(it, "insert_before", `<div id="sticker" style="${look}"></div>`);
      return given(
        isBlock(it) && !it.matches("li"),
        checked(edit, () =>
          lines(it).some((line) => meet(line, box(document.getElementById("sticker")))),
        ),
      );
    },
  },

  contrast: {
    "pale text": (it, tools) => {
      if (!hasRoom(it)) return;
      const { text, ground } = colors(it);
      return checked(
        style(it, `color: ${faint(it, tools, [text, ground])}`),
        () => `${colors(it).text}` !== `${text}`,
      );
    },
    "close ground": (it, tools) => {
      if (!hasRoom(it)) return;
      const { text, ground } = colors(it);
      return checked(
        style(it, `background-color: ${faint(it, tools, [ground, text])}`),
        () => `${colors(it).ground}` !== `${ground}`,
      );
    },
    fade: (it, { pick }) =>
      given(
        hasRoom(it),
        checked(style(it, `opacity: ${pick([0.15, 0.25])}`), () => css(it, "opacity") < 1),
      ),
    "add pale text": (it) => {
      if (!hasRoom(it) || !it.matches("p, li")) return;
      const { text, ground } = colors(it);
      return on(
        it,
        "insert_after",
        twin(it, "Terms apply to this offer.", `color: ${rgb(mix(ground, text, 0.1))} !important`),
      );
    },
    "pale rule": (it, tools) => {
      if (!hasRoom(it)) return;
      const { text, ground } = colors(it);
      const edit = rule(`${it.localName} { color: ${faint(it, tools, [text, ground])} }`);
      return checked(edit, () => contrast(colors(it).text, ground) < 4.3);
    },
  },

  no_visible_effect: {
    "lose to !important": (it, { pick }) =>
      given(
        it.matches("[data-firm]") && !it.style.cssText,
        style(it, pick(["text-transform: lowercase", "word-spacing: 9px"])),
      ),
    "lose to specificity": (it, { pick }) =>
      given(
        it.matches("[data-role]") && isLeaf(it),
        rule(`[data-role] { ${pick(["text-indent: 30px", "font-variant-caps: small-caps"])} }`),
      ),
    "misspell a value": (it, { pick }) =>
      given(
        !it.style.cssText,
        style(it, pick(["font-weight: bolded", "color: #12345", "margin-top: 20 px"])),
      ),
    "repeat a value": (it) =>
      given(isLeaf(it) && !it.style.cssText, style(it, `font-style: ${css(it, "font-style")}`)),
    "size an inline": (it) =>
      given(css(it, "display") === "inline" && !it.matches("a"), style(it, "width: 300px")),
    "offset a static": (it) =>
      given(css(it, "position") === "static" && isProse(it), style(it, "top: 12px")),
    "invent a class": (it) => attribute(it, "class", `${it.className} text-enormous`.trim()),
  },
};
