// A drag in a large sketch against one in a small sketch, and a batch after a long history against
// one after a short history: npm run bench:sketch

import os from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { closeBrowser } from "../tests/browser/support/browser.js";
import { Canvas } from "../tests/browser/support/canvas.js";
import { IS_SMOKE, size } from "./size.js";

const TARGET = 1.5;
const ROUNDS = size(1, 5);
const ROUND_MS = size(1000, 2000);
/** A mouse reports about once a frame, whether or not the page keeps up. */
const INPUT_MS = 1000 / 60;
const HISTORY = Number(process.env.HISTORY ?? size(2, 2000));
const BATCHES = size(2, 40);
const TYPES = ["button", "input", "heading", "text", "image", "checkbox", "card", "tabs"];

/** Each frame leads to the next from its first block. */
function napkinOf(frameCount, blocksEach) {
  const [frames, elements, flows] = [[], [], []];
  for (let number = 1; number <= frameCount; number++) {
    const [id, first] = [`frame-${number}`, elements.length + 1];
    const place = { x: ((number - 1) % 10) * 760, y: Math.floor((number - 1) / 10) * 920 };
    frames.push({
      id,
      name: `Screen ${number}`,
      frameType: "custom",
      ...place,
      width: 640,
      height: 800,
    });
    for (let index = 0; index < blocksEach; index++) {
      const box = { x: 16 + (index % 4) * 156, y: 16 + (index >> 2) * 76, width: 140, height: 60 };
      const blockType = TYPES[index % TYPES.length];
      elements.push({
        id: `block-${first + index}`,
        frameId: id,
        blockType,
        label: `Label ${index}`,
        ...box,
      });
    }
    const toFrameId = `frame-${(number % frameCount) + 1}`;
    flows.push({ id: `flow-${number}`, fromFrameId: id, elementId: `block-${first}`, toFrameId });
  }
  return JSON.stringify({ format: "agentic-html/napkin", version: 1, frames, elements, flows });
}

const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];
const median = (values) => quantile(values, 0.5);
const rounded = (value) => Number(value.toFixed(2));

function frameTimes(duration) {
  return new Promise((resolve) => {
    const stamps = [];
    const count = () => {
      stamps.push(performance.now());
      if (stamps.at(-1) - stamps[0] < duration) requestAnimationFrame(count);
      else resolve(stamps.slice(1).map((stamp, index) => stamp - stamps[index]));
    };
    requestAnimationFrame(count);
  });
}

/** From the press on, so that lifting the block out of the drawing counts too. */
async function dragP95(canvas) {
  const { page } = canvas;
  await page.bringToFront();
  const devtools = await page.context().newCDPSession(page);
  const start = await canvas.at("block-1", 0.3);
  await page.mouse.move(start.x, start.y);
  const times = page.evaluate(frameTimes, ROUND_MS);
  await page.mouse.down();
  const inputs = [];
  for (const end = performance.now() + ROUND_MS; performance.now() < end; await sleep(INPUT_MS)) {
    const [x, y] = [
      start.x + 200 - 200 * Math.cos(inputs.length / 19),
      start.y + 100 - 100 * Math.cos(inputs.length / 7),
    ];
    inputs.push(
      devtools.send("Input.dispatchMouseEvent", {
        type: "mouseMoved",
        button: "left",
        buttons: 1,
        x,
        y,
      }),
    );
  }
  await Promise.all(inputs);
  if ((await page.locator('.top [data-id="block-1"]').count()) !== 1)
    throw new Error("Nothing was dragged");
  const p95 = quantile(await times, 0.95);
  for (const key of ["Escape", "Escape"]) await page.keyboard.press(key);
  await page.mouse.up();
  await sleep(500);
  return p95;
}

async function batchTime(server, { session_id }, step) {
  const operations = [
    { type: "moveElement", frameId: "frame-1", elementId: "block-2", x: step, y: 8 },
  ];
  const started = performance.now();
  const { ok, error } = await server.call("napkin_apply_operations", {
    session_id,
    operations,
    include_description: false,
  });
  if (!ok) throw new Error(error);
  return performance.now() - started;
}

/** The two take turns, so that both meet the same machine. */
async function compare(rounds, base, other) {
  const pairs = [];
  while (pairs.length < rounds) pairs.push([await base(pairs.length), await other(pairs.length)]);
  return {
    "base, ms": rounded(median(pairs.map(([a]) => a))),
    "other, ms": rounded(median(pairs.map(([, b]) => b))),
    ratio: rounded(median(pairs.map(([a, b]) => b / a))),
  };
}

const cleanups = [];
const context = { after: (cleanup) => cleanups.push(cleanup) };
try {
  const [napkin, table] = [napkinOf(50, 40), {}];
  const small = await Canvas.open(context, { napkin: napkinOf(1, 10) });
  const { server } = small;
  const large = await Canvas.visit(context, server, await server.call("create_sketch", { napkin }));
  table["drag p95: 10 blocks, 2,000 in view"] = await compare(
    ROUNDS,
    () => dragP95(small),
    () => dragP95(large),
  );
  await Promise.all([small, large].map(({ page }) => page.close()));

  const [young, old] = [
    await server.call("create_sketch", { napkin }),
    await server.call("create_sketch", { napkin }),
  ];
  for (let step = 0; step < HISTORY; step++) await batchTime(server, old, step);
  table[`a batch: new sketch, after ${HISTORY} versions`] = await compare(
    BATCHES,
    (step) => batchTime(server, young, step),
    (step) => batchTime(server, old, step),
  );
  console.table(table);
  console.log(`Medians; ${os.availableParallelism()} cores, load ${os.loadavg()[0].toFixed(1)}`);
  if (!IS_SMOKE && Object.values(table).some(({ ratio }) => ratio > TARGET)) process.exitCode = 1;
} finally {
  for (const cleanup of cleanups) await cleanup();
  await closeBrowser();
}
