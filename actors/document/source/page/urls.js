// URLs that read the same from any origin, and after any hot reload.

/** A comment or a string, which is passed over, or a `url()`. */
const CSS_URL =
  /\/\*[\s\S]*?\*\/|\\.|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\burl\(\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^)"'\s]*))\s*\)/gi;

/**
 * The path and query of a URL on the page's origin.
 * @param {string} url
 * @param {string} [base]
 */
export function localPath(url, base = document.baseURI) {
  try {
    const { protocol, origin, pathname, search } = new URL(url, base);
    if (protocol === "blob:" || origin !== location.origin) return undefined;
    return pathname.replace(/^\/+/, "/") + search;
  } catch {
    return undefined;
  }
}

/**
 * @param {string} url
 * @param {string} [base]
 */
export function portableUrl(url, base = document.baseURI) {
  const path = /^\s*(#|data:|$)/i.test(url) ? undefined : localPath(url, base);
  if (path === undefined) return url;
  const timeless = path.replace(/([?&])[tv]=\d{13}(&|$)/, (_, before, after) => after && before);
  return timeless + (url.match(/#.*/)?.[0] ?? "");
}

/** @param {string} srcset */
export function portableSrcset(srcset) {
  return srcset.replace(/([^\s,]\S*[^\s,]|[^\s,])(\s[^,]*)?/g, (_, url, size = "") => {
    return portableUrl(url) + size;
  });
}

/**
 * @param {string} css
 * @param {string} [base]
 */
export function portableCss(css, base) {
  return css.replace(CSS_URL, (whole, double, single, bare) => {
    if (/^\/\*[#@] source(Mapping)?URL=/.test(whole)) return "";
    const url = double ?? single ?? bare;
    if (url === undefined || url.includes("\\")) return whole;
    const portable = portableUrl(url, base);
    return portable === url ? whole : `url(${JSON.stringify(portable)})`;
  });
}
