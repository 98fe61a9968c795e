// Captures the page as a flat list of nodes, which the server writes as HTML, with what the page's
// framework says of each element. The page's clock may be frozen, so nothing here sets a timer.

import { astroClaims, fetchAstroOriginal, svelteClaims } from "./compilers.js";
import { buildError } from "./errors.js";
import { listNodes } from "./nodes.js";
import { reactClaims } from "./react.js";
import { fetchSheets } from "./sheets.js";
import { vueClaims } from "./vue.js";

/** @param {(element: Element) => number} [numberOf] */
export async function capture(numberOf) {
  const [sheets, original, error] = await Promise.all([
    fetchSheets(),
    fetchAstroOriginal(),
    buildError(),
  ]);
  // Nothing is awaited from here on, so the nodes and the claims are of one moment.
  const { nodes, indexes } = listNodes(sheets, numberOf);
  const claims = {
    react: orNone(() => reactClaims(indexes)),
    vue: orNone(() => vueClaims(indexes)),
    stamps: orNone(() => [...svelteClaims(indexes), ...astroClaims(indexes, original)]),
  };
  const quirks = document.compatMode === "BackCompat";
  return JSON.stringify({ nodes, quirks, claims, error }, (_, value) =>
    typeof value === "string" ? value.toWellFormed() : value,
  );
}

/**
 * A framework's internals are not ours to rely on, and the page is of use without them.
 * @template T
 * @param {() => T[]} read
 */
function orNone(read) {
  try {
    return read();
  } catch {
    return [];
  }
}
