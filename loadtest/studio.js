// The frame rate of a 1 MB page in the studio, with 200 notes, against the same page alone:
// npm run bench:studio

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { closeBrowser } from "../tests/browser/support/browser.js";
import { CORPUS } from "../tests/browser/support/corpus.js";
import { Studio } from "../tests/browser/support/studio.js";
import { size } from "./size.js";

const NOTES = size(5, 200);
const ROUNDS = size(1, 7);
const ROUND_MS = size(200, 2000);
/** A mouse reports about once a frame, whether or not the page keeps up. */
const INPUT_MS = 1000 / 60;

/** The input for the `step`th frame, in a page whose corner is at `x`, `y`. */
const ACTIONS = {
  hovering: (step, { x, y }) => ({
    type: "mouseMoved",
    x: x + 300 + 200 * Math.sin(step / 9),
    y: y + 350 + 300 * Math.sin(step / 23),
  }),
  scrolling: (_, { x, y }) => ({
    type: "mouseWheel",
    x: x + 400,
    y: y + 300,
    deltaX: 0,
    deltaY: 40,
  }),
};

function countFrames(duration) {
  return new Promise((resolve) => {
    const start = performance.now();
    let frames = 0;
    const count = () => {
      const elapsed = performance.now() - start;
      if (elapsed >= duration) return resolve((1000 * frames) / elapsed);
      frames++;
      requestAnimationFrame(count);
    };
    requestAnimationFrame(count);
  });
}

/** The rate of the slowest of the page's frames, while `action` goes on. */
async function frameRate({ page, frames, devtools, corner }, action) {
  await page.bringToFront();
  await frames.at(-1).evaluate(() => scrollTo({ top: 0, behavior: "instant" }));
  const rates = Promise.all(frames.map((frame) => frame.evaluate(countFrames, ROUND_MS)));
  const inputs = [];
  for (const end = performance.now() + ROUND_MS; performance.now() < end; await sleep(INPUT_MS)) {
    inputs.push(devtools.send("Input.dispatchMouseEvent", action(inputs.length, corner)));
  }
  await Promise.all(inputs);
  return Math.min(...(await rates));
}

async function subject(page, frames, corner) {
  return { page, frames, corner, devtools: await page.context().newCDPSession(page) };
}

/** The notes are on the page's first elements, so that the pins are in view all the way. */
async function addNotes(studio) {
  const version_id = await studio.head();
  const { matches } = await studio.server.call("find_elements", {
    version_id,
    css: "p, li, h2, h3",
    limit: NOTES,
  });
  for (let start = 0; start < NOTES; start += 100) {
    await studio.submit(
      Object.fromEntries(
        matches.slice(start, start + 100).map(({ selector }) => [selector, "Tighten this"]),
      ),
    );
  }
  await studio.cards.nth(NOTES - 1).waitFor();
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

const cleanups = [];
try {
  const html = fs.readFileSync(path.join(CORPUS, "pages/bench-large.html"));
  const studio = await Studio.open({ after: (cleanup) => cleanups.push(cleanup) }, { html });
  await addNotes(studio);
  const { x, y, width, height } = await studio.frameElement.boundingBox();
  const frame = await (await studio.frameElement.elementHandle()).contentFrame();
  const framed = await subject(studio.page, [studio.page.mainFrame(), frame], { x, y });

  const page = await studio.page.context().newPage();
  await page.setViewportSize({ width, height });
  await page.route(frame.url(), (route) => route.fulfill({ body: html, contentType: "text/html" }));
  await page.goto(frame.url());
  const bare = await subject(page, [page.mainFrame()], { x: 0, y: 0 });

  const table = {};
  for (const [name, action] of Object.entries(ACTIONS)) {
    const rounds = [];
    while (rounds.length < ROUNDS)
      rounds.push([await frameRate(bare, action), await frameRate(framed, action)]);
    table[name] = {
      "bare fps": Number(median(rounds.map(([alone]) => alone)).toFixed(1)),
      "studio fps": Number(median(rounds.map(([, inStudio]) => inStudio)).toFixed(1)),
      ratio: Number(median(rounds.map(([alone, inStudio]) => inStudio / alone)).toFixed(2)),
      "pins in view": await studio.page.locator(".pin:visible").count(),
    };
  }
  console.table(table);
  console.log(
    `Medians of ${ROUNDS} rounds; ${os.availableParallelism()} cores, load ${os.loadavg()[0].toFixed(1)}`,
  );
} finally {
  for (const cleanup of cleanups) await cleanup();
  await closeBrowser();
}
