// The pages that are edited, in two halves that share none.

import fs from "node:fs";
import path from "node:path";
import { REPO } from "../../tests/browser/support/server.js";

const HERE = import.meta.dirname;
const DATA = path.resolve(REPO, process.env.AGENTIC_HTML_TEST_DATA ?? "../shared");
const CORPUS = path.join(DATA, "corpus");

const LIBRARIES = {
  "alpine.js": "alpinejs/dist/cdn.min.js",
  "bootstrap.css": "bootstrap/dist/css/bootstrap.min.css",
  "bootstrap.js": "bootstrap/dist/js/bootstrap.bundle.min.js",
  "reveal.css": "reveal.js/dist/reveal.css",
  "reveal.js": "reveal.js/dist/reveal.js",
  "black.css": "reveal.js/dist/theme/black.css",
  "white.css": "reveal.js/dist/theme/white.css",
};

/**
 * @typedef {object} Source
 * @property {string} name
 * @property {boolean} styled Whether it has the style sheets that it was made for.
 * @property {string} html
 * @property {Map<string, Buffer>} assets
 */

/** @returns {Source} */
function fixture(name) {
  const html = fs.readFileSync(path.join(HERE, "fixtures", `${name}.html`), "utf8");
  const used = Object.entries(LIBRARIES).filter(([file]) => html.includes(`"${file}"`));
  const read = ([file, from]) => [file, fs.readFileSync(path.join(HERE, "node_modules", from))];
  return { name, styled: true, html, assets: new Map(used.map(read)) };
}

/** @returns {Source} */
function saved(name) {
  const html = fs.readFileSync(path.join(CORPUS, "pages", `${name}.html`), "utf8");
  return { name, styled: name.startsWith("email-"), html, assets: new Map() };
}

/** @returns {Source} */
export function site() {
  const folder = path.join(CORPUS, "site");
  const names = fs.readdirSync(folder, { recursive: true }).filter((name) => path.extname(name));
  const assets = new Map(names.map((name) => [name, fs.readFileSync(path.join(folder, name))]));
  const html = assets.get("index.html").toString();
  assets.delete("index.html");
  return { name: "site", styled: true, html, assets };
}

export const HALVES = {
  tuning: () => [
    ...["bootstrap-shop", "alpine-tasks", "reveal-talk"].map(fixture),
    ...["email-mailgun-billing", "email-cerberus-hybrid", "email-cerberus-responsive"].map(saved),
    ...["landing-bootstrap", "chinese-typography", "real-personal-blog"].map(saved),
    ...["rtl-persian-docs", "dashboard-bootstrap"].map(saved),
  ],
  "held-out": () => [
    site(),
    ...["bootstrap-admin", "alpine-help", "reveal-lesson"].map(fixture),
    saved("email-postmark-receipt"),
    ...["landing-app", "minified-h5bp", "real-v8-blog"].map(saved),
    ...["report-coverage-index", "bench-small", "rtl-persian-dashboard"].map(saved),
  ],
};

/** Opens a source as a session. @param {Source} source */
export function open(server, { name, html, assets }) {
  const upload = ([path, bytes]) => ({ path, content_base64: bytes.toString("base64") });
  return server.call("preview_html", {
    name: `${name}.html`,
    html,
    assets: [...assets].map(upload),
  });
}
