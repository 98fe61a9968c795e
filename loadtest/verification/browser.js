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
 * A tab in a context of its own. `visit` opens a page that can load the given files and nothing else.
 * @typedef {{get(path: string): Buffer | string | undefined}} Files
 */
export async function newTab(browser, viewport = VIEWPORTS[0]) {
  const tab = await browser.newPage({ viewport, bypassCSP: true });
  tab.setDefaultTimeout(180_000);
  /** @type {Files} */
  let files;
  await tab.route("**", (route) => {
    const { origin, pathname } = new URL(route.request().url());
    const body = origin === ORIGIN && files.get(decodeURI(pathname.slice(1)));
    return body
      ? route.fulfill({ body, contentType: TYPES[pathname.split(".").at(-1)] })
      : route.abort();
  });
  /** @type {(files: Files, name: string) => Promise<unknown>} */
  const visit = (given, name) => {
    files = given;
    return tab.goto(`${ORIGIN}/${name}`);
  };
  return Object.assign(tab, { visit });
}

/** Opens `index.html` in a new tab. @param {Files} files */
export async function show(browser, viewport, files) {
  const tab = await newTab(browser, viewport);
  await tab.visit(files, "index.html");
  return tab;
}
