// Stylesheets as text, as the page has them now.

import { localPath, portableCss, portableUrl } from "./urls.js";

/** @typedef {{css: string, from: string}} InlineSheet */

const IMPORT_RULE = /@import\s*(?:url\([^)]*\)|"[^"]*"|'[^']*')[^;{}]*;/gi;

/** The text of each linked or imported stylesheet on this origin, by URL. */
export async function fetchSheets() {
  /** @type {Map<string, string>} */
  const texts = new Map();
  /** @param {CSSStyleSheet} sheet */
  const read = async (sheet) => {
    if (!isLocalSheet(sheet)) return;
    const imported = leadingRules(sheet).map((rule) => importedSheet(rule));
    await Promise.all(imported.map((inner) => inner && read(inner)));
    if (!sheet.href) return;
    const reply = await fetch(sheet.href, { headers: { accept: "text/css" } });
    if (reply.ok) texts.set(sheet.href, await reply.text());
  };
  // A sheet that cannot be fetched is written from its rules.
  await Promise.allSettled([...document.styleSheets].map(read));
  return texts;
}

/** @param {CSSStyleSheet} sheet */
export function isLocalSheet(sheet) {
  if (sheet.href && !sheet.href.startsWith("blob:") && !localPath(sheet.href)) return false;
  try {
    return sheet.cssRules !== null;
  } catch {
    // It was redirected to another origin.
    return false;
  }
}

/**
 * What the sheet imports, and then the sheet.
 * @param {CSSStyleSheet} sheet
 * @param {Map<string, string>} texts
 * @returns {InlineSheet[]}
 */
export function inlineSheets(sheet, texts) {
  const owner = sheet.ownerNode instanceof Element ? sheet.ownerNode : undefined;
  const href = sheet.href?.startsWith("blob:") ? undefined : (sheet.href ?? undefined);
  const from = href
    ? portableUrl(href)
    : (owner?.getAttribute("data-vite-dev-id") ?? (owner ? "inline" : "adopted"));
  const leading = leadingRules(sheet);
  const imports = leading.some((rule) => rule instanceof CSSImportRule) ? leading : [];
  const before = imports.flatMap((rule) => {
    const inner = importedSheet(rule);
    if (!inner || !isLocalSheet(inner)) return [{ css: portableCss(rule.cssText, href), from }];
    const sheets = inlineSheets(inner, texts);
    return sheets.map((one) => ({ ...one, css: underConditions(one.css, rule) }));
  });
  const written = (href ? texts.get(href) : owner?.textContent) ?? "";
  const text = imports.length > 0 ? written.replace(IMPORT_RULE, "") : written;
  return [...before, { css: portableCss(currentText(sheet, text), href), from }];
}

/**
 * Rules do not always serialise as they were written: a shorthand with a `var()` can be lost.
 * So the text is used, unless a script has changed the rules since.
 * @param {CSSStyleSheet} sheet
 * @param {string} text
 */
function currentText(sheet, text) {
  /** @param {CSSStyleSheet} of */
  const serialise = (of) =>
    [...of.cssRules].flatMap((rule) => (rule instanceof CSSImportRule ? [] : rule.cssText));
  const fresh = new CSSStyleSheet();
  fresh.replaceSync(text);
  const [written, live] = [serialise(fresh).join("\n"), serialise(sheet).join("\n")];
  return live.startsWith(written) ? text + live.slice(written.length) : live;
}

/**
 * The imports, and the layer statements among them.
 * @param {CSSStyleSheet} sheet
 */
function leadingRules(sheet) {
  const rules = [];
  for (const rule of sheet.cssRules) {
    if (!(rule instanceof CSSImportRule || rule instanceof CSSLayerStatementRule)) break;
    rules.push(rule);
  }
  return rules;
}

/** @param {CSSRule} rule */
function importedSheet(rule) {
  return rule instanceof CSSImportRule ? rule.styleSheet : null;
}

/**
 * @param {string} css
 * @param {CSSRule} rule
 */
function underConditions(css, rule) {
  if (!(rule instanceof CSSImportRule) || css.startsWith("@import")) return css;
  const preludes = [
    rule.layerName !== null && `@layer ${rule.layerName}`,
    rule.supportsText && `@supports (${rule.supportsText})`,
    rule.media.mediaText && `@media ${rule.media.mediaText}`,
  ];
  return preludes.reduce(
    (/** @type {string} */ inner, prelude) => (prelude ? `${prelude} {\n${inner}\n}` : inner),
    css,
  );
}
