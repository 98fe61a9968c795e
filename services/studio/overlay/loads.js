/** @import { FromPage } from "../web/page/messages.js" */

/**
 * Names what the page loads, so that the studio knows which changes concern it.
 * @param {(message: FromPage) => void} send
 */
export function reportLoads(send) {
  new PerformanceObserver((entries) => {
    for (const url of entries.getEntries().map(({ name }) => URL.parse(name))) {
      if (url?.origin === origin) send({ type: "fetched", urlPath: url.pathname });
    }
  }).observe({ type: "resource", buffered: true });
}
