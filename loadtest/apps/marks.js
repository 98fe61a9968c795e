// Changes each claimed place in a way of its own, and looks for that change on the element.

import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** What may come before the text of a block or a span of Markdown. */
const MARKDOWN_OPENING = /^(?:[\s>#*_~|+-]|!?\[(?:[ x]\] )?|\d+[.)] )*`*/;

/** A dev server that sees many files change at once may miss one. */
const BETWEEN_WRITES_MS = 400;

async function write(file, text) {
  fs.writeFileSync(file, text);
  await sleep(BETWEEN_WRITES_MS);
}

export class Marks {
  #folder;
  /** By place: its file, its offset there, and the word that marks it. */
  #marks = new Map();
  #originals = new Map();

  constructor(folder) {
    this.#folder = folder;
  }

  /** The word that will mark the tag at a place, unless there is no way to mark it. */
  tag(place) {
    return this.#add(place, (rest, word) => {
      const name = rest.match(/^<[\w.:-]+/);
      if (name) return [name[0].length, ` data-${word}=""`];
      const classes = rest.match(/^\{\{[^}]*?class=["']/);
      if (classes) return [classes[0].length, `${word} `];
      if (!/\.(md|mdx|svx)$/.test(place.path)) return undefined;
      const fenced = rest.match(/^(`{3,}|~{3,})[\s\S]*?(?=\n\s*\1)/);
      if (fenced) return [fenced[0].length, word];
      const opening = rest.match(MARKDOWN_OPENING)[0];
      // A rule or a line break has no text.
      return opening.includes("\n") ? undefined : [opening.length, word];
    });
  }

  /** The word that will follow a literal. Before it, it would change the order of a sorted list. */
  words({ at, range }) {
    const literal = (rest) => Buffer.from(rest).toString("utf8", 0, range.end - range.start);
    return this.#add(at, (rest, word) => [literal(rest).length, word]);
  }

  #add({ path: name, line, column }, insertion) {
    const file = path.join(this.#folder, name);
    if (!this.#originals.has(file)) this.#originals.set(file, fs.readFileSync(file, "utf8"));
    const key = [name, line, column].join(":");
    if (!this.#marks.has(key)) {
      const lines = this.#originals.get(file).split(/(?<=\n)/);
      const rest = [...lines[line - 1]].slice(column - 1).join("") + lines.slice(line).join("");
      const word = `zq${this.#marks.size}qz`;
      const [offset, text] = insertion(rest, word) ?? [];
      const at = this.#originals.get(file).length - rest.length + offset;
      this.#marks.set(key, text && { file, at, text, word });
    }
    return this.#marks.get(key)?.word;
  }

  /** Runs `look` while the files are marked. */
  async during(look) {
    const marks = [...this.#marks.values()].filter(Boolean).sort((a, b) => b.at - a.at);
    try {
      for (const [file, original] of this.#originals) {
        let marked = original;
        for (const { at, text } of marks.filter((mark) => mark.file === file)) {
          marked = marked.slice(0, at) + text + marked.slice(at);
        }
        await write(file, marked);
      }
      return await look();
    } finally {
      for (const [file, original] of this.#originals) await write(file, original);
    }
  }
}

/**
 * Runs in the page. For each claim: "right", "wrong", or "unchecked" if its element is not where it was.
 * A tag's mark must be on the element, and a component's on it or on a component around it.
 */
export function judge(claims) {
  const hasInProps = (element, name) => {
    const key = Object.keys(element).find((one) => one.startsWith("__reactFiber$"));
    // A package may have made it by hand, inside an element of its own.
    if (!key && !element.__vueParentComponent) {
      return element.parentElement && hasInProps(element.parentElement, name);
    }
    for (let fiber = element[key]; fiber; fiber = fiber.return) {
      if (fiber.memoizedProps?.[name] === "") return true;
    }
    for (let instance = element.__vueParentComponent; instance; instance = instance.parent) {
      if (instance.vnode.props?.[name] === "") return true;
    }
    return false;
  };
  return claims.map(({ selector, word, kind, inMarkdown, text }) => {
    const inBlock =
      inMarkdown && kind === "component" && selector.match(/^.*?> (pre|h\d|picture):[^ ]*/)?.[0];
    const element = word && document.querySelector(inBlock || selector);
    if (!element) return "unchecked";
    const name = `data-${word}`;
    const texts = [...element.childNodes].filter((child) => child instanceof Text);
    // Longer words can change the layout, as when a chart leaves out labels.
    const shown = element.textContent.replace(/zq\d+qz/g, "").replace(/\s+/g, " ");
    if (kind === "words" && !shown.includes(text.replace(/\s+/g, " "))) return "unchecked";
    const isMarked =
      kind === "words"
        ? texts.some((text) => text.data.includes(word))
        : element.hasAttribute(name) ||
          element.classList.contains(word) ||
          (inMarkdown && element.outerHTML.includes(word)) ||
          (kind === "component" && (element.closest(`[${name}]`) || hasInProps(element, name)));
    return isMarked ? "right" : "wrong";
  });
}
