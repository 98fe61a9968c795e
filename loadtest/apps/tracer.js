// A browser on a running app, and the tracer as the `trace_capture` example runs it. Unlike the
// server's own browser, this one can be signed in, and can open menus before a capture.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { newContext } from "../../tests/browser/support/browser.js";
import { BINARY } from "../../tests/browser/support/server.js";

const EXAMPLE = path.join(path.dirname(BINARY), "examples/trace_capture");
/** A dev server compiles a page when it is first asked for. */
const LOAD_TIMEOUT_MS = 300_000;
const STILL_MS = 1500;
const MAX_WAITS = 20;

const run = (...args) => execFileSync(EXAMPLE, args, { encoding: "utf8", maxBuffer: 1 << 28 });

/** `cookie` is `name=value`, for the app's origin. */
export async function openPage(origin, cookie) {
  const context = await newContext({ after() {} });
  context.setDefaultTimeout(LOAD_TIMEOUT_MS);
  const [, name, value] = cookie?.match(/^([^=]+)=(.*)$/) ?? [];
  if (name) await context.addCookies([{ name, value, url: origin }]);
  return context.newPage();
}

/** Loads a page, and waits until its elements have stopped coming. */
export async function load(page, url) {
  // A URL that differs only after its `#` would not be loaded again.
  await page.goto("about:blank");
  // A dev server that sees a change may reload the page in the meantime.
  await page.goto(url, { waitUntil: "networkidle" }).catch(() => page.waitForLoadState("load"));
  if (!page.url().startsWith("http")) throw new Error(`${url} did not load. Is it on 127.0.0.1?`);
  let before;
  for (let waits = 0; waits < MAX_WAITS; waits++) {
    const count = await page.evaluate(countElements).catch(() => NaN);
    if (count === before) return;
    before = count;
    await sleep(STILL_MS);
  }
}

/** The page's elements in the order captured, each with a `selector` and what was traced. */
export async function tracePage(page, folder) {
  const { json, elements } = await page.evaluate(`(async () => {
    const seen = [];
    const json = await ${run()}((element) => seen.push(element) - 1);
    return { json, elements: seen.map(${describe}) };
  })()`);
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "agentic-html-"));
  const [capture, fetched] = [path.join(scratch, "capture"), path.join(scratch, "served")];
  try {
    fs.writeFileSync(capture, json);
    for (const served = {}; ; ) {
      fs.writeFileSync(fetched, JSON.stringify(served));
      const { wants, traces, ...rest } = JSON.parse(run(folder, capture, fetched));
      if (!wants) {
        const traced = elements.map((element, number) => ({ ...element, ...traces[number] }));
        return { ...rest, json, served, elements: traced };
      }
      for (const wanted of wants) {
        const reply = await fetch(new URL(wanted, page.url()));
        served[wanted] = reply.status === 200 ? await reply.text() : null;
      }
    }
  } finally {
    fs.rmSync(scratch, { recursive: true });
  }
}

/** Runs in the page. An app that shows no text has not started, nor has Next.js until it hydrates. */
function countElements() {
  if (self.__next_f && !Object.keys(document.body).some((key) => key.startsWith("__react")))
    return NaN;
  // biome-ignore lint/performance/useDomNodeTextContent: that would have its scripts
  return document.body.innerText.trim() ? document.querySelectorAll("*").length : NaN;
}

/** Runs in the page. */
function describe(element) {
  const steps = [];
  for (let step = element; step.parentElement; step = step.parentElement) {
    const alike = [...step.parentElement.children].filter((one) => one.tagName === step.tagName);
    steps.unshift(`${CSS.escape(step.localName)}:nth-of-type(${alike.indexOf(step) + 1})`);
  }
  const { width, height } = element.getBoundingClientRect();
  const isShown = element.checkVisibility({ visibilityProperty: true }) && width + height > 0;
  const texts = [...element.childNodes].filter((child) => child instanceof Text);
  return {
    selector: [":root", ...steps].join(" > "),
    visible: isShown && element !== document.body && document.body.contains(element),
    text: texts
      .map((text) => text.data)
      .join("")
      .trim(),
    testId: element.dataset?.testid,
  };
}
