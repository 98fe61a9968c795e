// The format's closed sets of words.

export const WORDS = /** @type {const} */ ({
  trust: ["system", "verified", "untrusted"],
  provenance: ["publisher", "user", "third-party", "quotation", "generated"],
  typehint: [
    ...["string", "number", "integer", "boolean", "currency", "date", "datetime"],
    ...["url", "email", "enum", "json"],
  ],
  method: ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"],
  role: ["primary", "secondary", "danger"],
  risk: ["low", "medium", "high"],
});

/**
 * An element's word for one of those annotations, if it is a known one.
 * @template {keyof typeof WORDS} Name
 * @param {import("./tree.js").Item} item
 * @param {Name} name
 * @returns {(typeof WORDS)[Name][number] | undefined}
 */
export function wordOf(item, name) {
  const given = name === "method" ? item.annotation(name)?.toUpperCase() : item.annotation(name);
  return WORDS[name].find((word) => word === given);
}

/**
 * The graph leaves out the default, `string`.
 * @param {import("./tree.js").Item} item
 */
export function typehintOf(item) {
  const typehint = wordOf(item, "typehint");
  return typehint === "string" ? undefined : typehint;
}
