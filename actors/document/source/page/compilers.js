// The places that Svelte's and Astro's compilers stamp on elements.

/**
 * @typedef {import("./nodes.js").Indexes} Indexes
 * @typedef {{file: string, line: number, column: number}} Place Counted from 1.
 * @typedef {{node: number, at: Place, users: Place[]}} Stamp
 */

const MAX_USERS = 32;

/**
 * @param {Indexes} indexes
 * @returns {Stamp[]}
 */
export function svelteClaims(indexes) {
  /** @param {any} at */
  const isPlace = (at) => typeof at?.file === "string" && at.line >= 0 && at.column >= 0;
  /** @param {Place} at */
  const fromOne = ({ file, line, column }) => ({ file, line, column: column + 1 });
  return [...indexes].flatMap(([element, node]) => {
    const meta = /** @type {any} */ (element).__svelte_meta;
    if (!isPlace(meta?.loc)) return [];
    const users = [];
    for (let around = meta.parent; around && users.length < MAX_USERS; around = around.parent) {
      if (around.type === "component" && isPlace(around)) users.push(fromOne(around));
    }
    return { node, at: fromOne(meta.loc), users };
  });
}

/** Astro's toolbar takes the stamps off the page, so they are read from a second copy. */
export async function fetchAstroOriginal() {
  if (!document.querySelector("astro-dev-toolbar")) return undefined;
  try {
    const html = await (await fetch(location.href, { headers: { accept: "text/html" } })).text();
    return new DOMParser().parseFromString(html, "text/html");
  } catch {
    return undefined;
  }
}

/**
 * @param {Indexes} indexes
 * @param {Document} [original]
 */
export function astroClaims(indexes, original = document) {
  /** @type {Stamp[]} */
  const stamps = [];
  /** @param {Element} parent */
  const shownChildren = (parent) =>
    [...parent.querySelectorAll(":scope > :not(script, style, link, noscript, template)")].filter(
      (child) => parent.ownerDocument !== document || indexes.has(child),
    );
  /** @type {(element: Element, twin: Element) => void} */
  const pair = (element, twin) => {
    const file = twin.getAttribute("data-astro-source-file");
    const [line, column] = (twin.getAttribute("data-astro-source-loc") ?? "")
      .split(":")
      .map(Number);
    const node = indexes.get(element);
    if (file && line && column && node !== undefined) {
      stamps.push({ node, at: { file, line, column }, users: [] });
    }
    const [ours, theirs] = [shownChildren(element), shownChildren(twin)];
    // Where a script has added or removed children, there is no telling which is which.
    if (ours.map((one) => one.localName).join() !== theirs.map((one) => one.localName).join())
      return;
    for (const [index, child] of ours.entries()) pair(child, theirs[index] ?? child);
  };
  if (original.querySelector("[data-astro-source-file]")) pair(document.body, original.body);
  return stamps;
}
