// The document's fields, each from the most explicit source that has it.

/** @import { Found } from "./lookup.js" */
/** @import { Item } from "./tree.js" */
/** @import { Field } from "./types.js" */
import { article, SCRIPT } from "./json-ld.js";
import { firstOf, ownText } from "./lookup.js";
import { clip } from "./text.js";
import { withHidden } from "./values.js";

const EXCERPT_LENGTH = 320;
/** Each field's classes, in order of preference. The second is the label. */
const H_ENTRY = /** @type {const} */ ([
  ["title", ".p-name", ".entry-title"],
  ["authors", ".p-author", ".author"],
  ["published", ".dt-published", "time.published", ".entry-date"],
  ["modified", ".dt-updated", "time.updated"],
]);

export class Fields {
  /** @type {Record<string, Field<any>>} */
  document = {};
  /** @type {string[]} */
  provenance = [];

  /**
   * @param {Item} root
   * @param {Found | undefined} body
   * @param {string} bodyText squeezed
   */
  constructor(root, body, bodyText) {
    this.#jsonLd(root);
    this.#hEntry(root);
    this.#fill("language", root.attribute("lang"), "semantic-html", "html[lang]");
    this.#metaTags(root);
    this.#semanticHtml(root);
    if (body && bodyText) {
      const label = body.label(".entry-content");
      this.#fill("excerpt", clip(bodyText, EXCERPT_LENGTH), "derived", label);
      this.#fill("wordCount", bodyText.split(" ").length, "derived", label);
    }
  }

  /**
   * Whether the value was taken: it is not empty, and the field was.
   * @param {string} name
   * @param {any} given
   * @param {Field<unknown>["source"]} source
   * @param {string} selector
   */
  #fill(name, given, source, selector) {
    if (given === undefined || given.length === 0 || name in this.document) return false;
    const value = name === "authors" ? [given].flat() : given;
    /** @type {Field<unknown>["selectors"]} */
    const selectors = [{ type: "CssSelector", value: selector }];
    this.document[name] = withHidden({ value, source, selectors }, { selector });
    return true;
  }

  /** @param {Item} root */
  #jsonLd(root) {
    const fields = article(root);
    if (!fields) return;
    for (const [name, value] of Object.entries(fields)) this.#fill(name, value, "jsonld", SCRIPT);
    this.provenance.push("jsonld:Article");
  }

  /** @param {Item} root */
  #hEntry(root) {
    const entry = firstOf(root, ".h-entry", ".hentry", "article");
    const used = H_ENTRY.map(([name, ...selectors]) => {
      const found = entry && firstOf(entry.item, ...selectors);
      if (!found) return false;
      const isDate = name === "published" || name === "modified";
      const value = (isDate && found.item.attribute("datetime")) || ownText(found.item);
      return this.#fill(name, value, "microformats", found.label(selectors[1]));
    });
    if (used.includes(true)) this.provenance.push("microformats:h-entry");
  }

  /** @param {Item} root */
  #metaTags(root) {
    /** @type {(name: string, source: "opengraph" | "meta", selector: string) => boolean} */
    const fill = (name, source, selector) =>
      this.#fill(
        name,
        firstOf(root, selector)?.item.attribute("content")?.trim(),
        source,
        selector,
      );
    const titled = fill("title", "opengraph", 'meta[property="og:title"]');
    const summed = fill("summary", "opengraph", 'meta[property="og:description"]');
    if (titled || summed) this.provenance.push("opengraph");
    if (fill("summary", "meta", 'meta[name="description"]')) this.provenance.push("meta");
    fill("authors", "meta", 'meta[name="author"]');
  }

  /** @param {Item} root */
  #semanticHtml(root) {
    this.#fill("title", ownText(firstOf(root, "article h1", "h1")?.item), "semantic-html", "h1");
    const time = firstOf(root, "article time[datetime]", "time[datetime]");
    this.#fill("published", time?.item.attribute("datetime"), "semantic-html", "time[datetime]");
  }
}
