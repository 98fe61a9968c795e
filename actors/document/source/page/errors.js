// Why the app did not build, as its dev server tells it.

import { localPath } from "./urls.js";

const MAX_ERROR_LENGTH = 2000;
const MAX_MODULES_RETRIED = 4;

/** @returns {Promise<string | undefined>} */
export async function buildError() {
  const message = overlayError() || errorPage(document) || (await moduleError()) || serverError();
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colours
  return message?.replace(/\x1b\[[\d;]*m/g, "").slice(0, MAX_ERROR_LENGTH) || undefined;
}

/**
 * @param {ParentNode | null | undefined} root
 * @param {string[]} selectors
 */
function textsAt(root, ...selectors) {
  const texts = selectors.map((selector) => root?.querySelector(selector)?.textContent?.trim());
  return texts.filter(Boolean).join("\n");
}

/** @param {Document | null} page */
function shownText(page) {
  // biome-ignore lint/performance/useDomNodeTextContent: that would have its scripts and styles
  return page?.body?.innerText.trim() ?? "";
}

function overlayError() {
  // Astro puts its own content in Vite's element.
  const vite = document.querySelector("vite-error-overlay")?.shadowRoot;
  if (vite) return textsAt(vite, ".message-body, #message-content", ".file, #code header h2");
  for (const portal of document.querySelectorAll("nextjs-portal")) {
    const dialog = portal.shadowRoot?.querySelector("[data-nextjs-dialog]");
    const label = textsAt(dialog, "#nextjs__container_errors_label");
    // The same dialog lists warnings, when the reviewer opens it.
    if (!dialog || /console|recoverable/i.test(label)) continue;
    const where = "[data-nextjs-terminal], [data-nextjs-codeframe]";
    return textsAt(dialog, "#nextjs__container_errors_desc", where) || label;
  }
  const frame = document.querySelector(
    "#webpack-dev-server-client-overlay, #react-refresh-overlay",
  );
  return frame instanceof HTMLIFrameElement ? shownText(frame.contentDocument) : "";
}

/**
 * Werkzeug's or Django's.
 * @param {Document} page
 */
function errorPage(page) {
  if (page.querySelector(".debugger .traceback")) return textsAt(page, ".debugger .errormsg");
  if (!page.querySelector("#summary .exception_value") || !page.querySelector("#traceback")) return;
  return textsAt(page, "#summary h1", "#summary .exception_value");
}

/** @param {string} type */
function failedLoads(type) {
  const entries = /** @type {PerformanceResourceTiming[]} */ (performance.getEntriesByType(type));
  return entries.filter((entry) => entry.responseStatus >= 500);
}

/** A module that failed and has been mended since is no error, so each is asked for again. */
async function moduleError() {
  const modules = failedLoads("resource").filter(
    ({ name, initiatorType }) => /script|link|other/.test(initiatorType) && localPath(name),
  );
  for (const { name } of modules.slice(-MAX_MODULES_RETRIED)) {
    const reply = await fetch(name).catch(() => undefined);
    if (reply?.status !== 500) continue;
    const body = await reply.text().catch(() => "");
    // Vite answers with a page whose script holds the error.
    const quoted = body.match(/"message":("(?:[^"\\]|\\.)*")/)?.[1];
    const plain = body.replace(/<(script|style)[\s\S]*?<\/\1>|<[^>]*>/g, " ").trim();
    return `${new URL(name).pathname} answered 500: ${(quoted && unquoted(quoted)) || plain}`;
  }
}

/** @param {string} quoted */
function unquoted(quoted) {
  try {
    return String(JSON.parse(quoted));
  } catch {
    return quoted;
  }
}

function serverError() {
  const [failed] = failedLoads("navigation");
  // A router may have moved on from the page that failed.
  if (failed?.name !== location.href) return undefined;
  return `The page answered ${failed.responseStatus}: ${shownText(document)}`;
}
