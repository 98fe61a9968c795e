// Playwright, kept off the network.

import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

export const VIEWPORTS = [
  { width: 1280, height: 800 },
  { width: 390, height: 844 },
];
export const ORIGIN = "http://page.localhost";

const TYPES = {
  css: "text/css",
  html: "text/html; charset=utf-8",
  js: "text/javascript",
  svg: "image/svg+xml",
};

export function launch() {
  const executablePath =
    process.env.AGENTIC_HTML_CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim();
  return chromium.launch({
    executablePath,
    args: ["--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server"],
  });
}

/**
 * Opens `index.html` in a context of its own, which can load the given files and nothing else.
 * @param {Map<string, Buffer | string>} files
 */
export async function show(browser, viewport, files) {
  const page = await browser.newPage({ viewport, bypassCSP: true });
  await page.route("**", (route) => {
    const { origin, pathname } = new URL(route.request().url());
    const body = origin === ORIGIN && files.get(pathname.slice(1));
    return body
      ? route.fulfill({ body, contentType: TYPES[pathname.split(".").at(-1)] })
      : route.abort();
  });
  await page.goto(`${ORIGIN}/index.html`);
  return page;
}
