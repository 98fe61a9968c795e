// Where an endpoint leads, as a browser would resolve it.

/** @typedef {"same-origin" | "cross-origin" | "nowhere"} Reach */

/**
 * The URL, if it is an HTTP one.
 * @param {string} [url]
 * @param {string} [base]
 */
export function httpUrl(url, base) {
  const parsed = url !== undefined && URL.canParse(url, base) ? new URL(url, base) : undefined;
  return /^https?:$/.test(parsed?.protocol ?? "") ? parsed : undefined;
}

/**
 * @param {string} endpoint
 * @param {string} [page] its URL or origin
 * @returns {Reach}
 */
export function reach(endpoint, page) {
  const home = httpUrl(page);
  if (!home) {
    // With no page to go by, only what is relative to any page stays at home.
    const one = reach(endpoint, "http://a.invalid");
    return one === reach(endpoint, "https://b.invalid") ? one : "cross-origin";
  }
  const url = httpUrl(endpoint, home.href);
  if (!url) return "nowhere";
  return url.origin === home.origin ? "same-origin" : "cross-origin";
}

/**
 * Why an endpoint must not be called, if it must not.
 * @param {Reach} reached
 * @param {boolean} [mayCross]
 */
export function objection(reached, mayCross) {
  if (reached === "nowhere") return "is not an HTTP URL";
  if (reached === "same-origin" || mayCross) return undefined;
  return `is not on the page's origin, and data-agent-cross-origin is not "true"`;
}
