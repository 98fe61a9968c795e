// Some browsers, such as Safari on macOS, cannot reach the `*.localhost` that pages are served under.

/** The server gives a browser with this cookie its pages on ports of their own. */
const PORTS_COOKIE = "agentic_html_ports";
const PROBE_TIMEOUT_MS = 10_000;

/**
 * Opens the studio again, with pages on ports, if that is the only way to them.
 * @param {URL} frameRoot
 * @param {() => boolean} hasAnswered A page has loaded from there.
 */
export async function fallBackToPorts(frameRoot, hasAnswered) {
  if (!frameRoot.hostname.endsWith(".localhost") || document.cookie.includes(PORTS_COOKIE)) return;
  const reaches = (/** @type {URL | string} */ url) =>
    fetch(url, { method: "HEAD", signal: AbortSignal.timeout(PROBE_TIMEOUT_MS) }).then(
      ({ ok }) => ok,
      () => false,
    );
  const probe = new URL("/__agentic-html/overlay.js", frameRoot);
  if (await reaches(probe)) return;
  // The server may only have been down, or busy.
  if (!(await reaches("/v1/health")) || hasAnswered() || (await reaches(probe))) return;
  // biome-ignore lint/suspicious/noDocumentCookie: Safari has no `cookieStore` over plain HTTP
  document.cookie = `${PORTS_COOKIE}=1; Path=/s/; SameSite=Lax`;
  if (document.cookie.includes(PORTS_COOKIE)) location.reload();
}
