// What a page says, from the markup it already has.

/** @import { Item } from "./tree.js" */
/** @import { Content, DomNode, Quarantined, Section, Selector } from "./types.js" */
import { Fields } from "./fields.js";
import { firstOf, ownText, readable } from "./lookup.js";
import { clip, head, squeeze, tail } from "./text.js";
import { snapshot } from "./tree.js";
import { wordOf } from "./vocabulary.js";

const QUOTE_CONTEXT = 24;
const QUARANTINED_LENGTH = 500;

/**
 * Reads a page's title, authors, dates and outline from its JSON-LD, Microformats2, Open Graph and
 * semantic HTML. The page needs no annotations.
 * @param {DomNode | null} root
 * @returns {Content}
 */
export function extractContent(root) {
  const scope = snapshot(root);
  const body = firstOf(scope, ".e-content", ".entry-content", "article", "main");
  const bodyText = squeeze(ownText(body?.item));
  const { document, provenance } = new Fields(scope, body, bodyText);
  const heading = firstOf(scope, ".p-name", ".entry-title", "article h1", "h1");
  const visible = `${ownText(heading?.item)}  ${bodyText}`;
  for (const name of ["title", "summary", "excerpt", "publisher", "authors"]) {
    const field = document[name];
    field?.selectors.push(...quotes(visible, [field.value].flat()[0]));
  }
  return {
    envelope: envelopeOf(scope),
    document,
    sections: body ? [...sectionsOf(body.item)] : [],
    quarantined: scope.subtree().flatMap((item) => quarantined(item) ?? []),
    provenance,
  };
}

/** @param {Item} root */
function envelopeOf(root) {
  const direction = root.attribute("dir")?.toLowerCase();
  return {
    language: root.attribute("lang") || undefined,
    direction: /** @type {const} */ (["ltr", "rtl"]).find((known) => known === direction),
    canonicalURL: firstOf(root, 'link[rel="canonical"]')?.item.attribute("href") || undefined,
    title: ownText(firstOf(root, "title")?.item) || undefined,
  };
}

/**
 * @param {string} visible
 * @param {string} exact
 * @returns {Selector[]}
 */
function quotes(visible, exact) {
  const at = exact.length < 2 ? -1 : visible.indexOf(exact);
  if (at < 0) return [];
  const prefix = tail(visible.slice(0, at), QUOTE_CONTEXT).trimStart() || undefined;
  const suffix = head(visible.slice(at + exact.length), QUOTE_CONTEXT).trimEnd() || undefined;
  return [{ type: "TextQuoteSelector", exact, prefix, suffix }];
}

/**
 * @param {Item} body
 * @returns {Generator<Section>}
 */
function* sectionsOf(body) {
  /** @type {{level: number, text: string}[]} */
  let open = [];
  for (const heading of readable(body).filter(({ tag }) => /^h[1-6]$/.test(tag))) {
    const [level, text] = [Number(heading.tag[1]), ownText(heading)];
    if (!text) continue;
    open = [...open.filter((outer) => outer.level < level), { level, text }];
    const headingPath = open.map((outer) => body.tree.copy(outer.text));
    yield { level, headingPath, id: heading.attribute("id") || undefined, text: "" };
  }
}

/**
 * @param {Item} item
 * @returns {Quarantined | undefined}
 */
function quarantined(item) {
  if (!item.quarantined || item.parent?.quarantined) return undefined;
  const isStated = (item.annotation("provenance") ?? "publisher") !== "publisher";
  const name = isStated ? "provenance" : "trust";
  const escaped = (item.annotation(name) ?? "")
    .replace(/["\\]/g, "\\$&")
    .replace(/[^ -~\u0080-\uffff]/g, (control) => `\\${control.charCodeAt(0).toString(16)} `);
  return {
    provenance: isStated ? (wordOf(item, "provenance") ?? "third-party") : "user",
    instructionAuthority: "none",
    text: clip(squeeze(item.text(({ isCode }) => isCode)), QUARANTINED_LENGTH),
    selectors: [{ type: "CssSelector", value: `[data-agent-${name}="${escaped}"]` }],
  };
}
