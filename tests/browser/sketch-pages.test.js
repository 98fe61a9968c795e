// The pages that frames become, measured in the browser.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { closeBrowser, newContext } from "./support/browser.js";
import { Canvas, SAMPLE } from "./support/canvas.js";
import { FULL } from "./support/corpus.js";
import { eventually } from "./support/eventually.js";
import { generatedFrame, sketchOf } from "./support/frames.js";
import { Server } from "./support/server.js";
import { Studio } from "./support/studio.js";

after(closeBrowser);

const TOLERANCE = 8;
const PHONE_WIDTH = 360;
const FRAMES_A_SKETCH = 40;

const block = (blockType, label, x, y, width, height) => ({
  blockType,
  label,
  x,
  y,
  width,
  height,
});

/** Shows the frames of a sketch as pages, one at a time. */
async function viewer(t) {
  const [server, context] = await Promise.all([Server.start(t), newContext(t)]);
  const page = await context.newPage();
  const measure = async (width, height) => {
    await page.setViewportSize({ width, height });
    return page.evaluate(() => {
      const boxes = [...document.querySelectorAll("[id^=block-]")].map((it) => {
        const isLifted = getComputedStyle(it).position === "absolute";
        return [it.id, { ...it.getBoundingClientRect().toJSON(), isLifted }];
      });
      const { scrollWidth, clientWidth } = document.documentElement;
      return { boxes: Object.fromEntries(boxes), overflow: scrollWidth - clientWidth };
    });
  };
  const show = async (frame_id) => {
    const { content } = await server.call("export_sketch", { format: "html", frame_id });
    await page.setContent(content);
  };
  return {
    server,
    page,
    measure,
    show,
    load: (napkin) => server.call("create_sketch", { napkin }),
  };
}

/** The edges of a block as far as its frame shows it. */
function edgesOf({ x, y, width, height }, frame) {
  const [right, bottom] = [Math.min(x + width, frame.width), Math.min(y + height, frame.height)];
  return { left: Math.max(x, 0), top: Math.max(y, 0), right, bottom };
}

/** Returns how far the worst edge is from where it was drawn. */
async function checkFrame({ show, measure }, frame, name) {
  await show(frame.id);
  const { boxes, overflow } = await measure(frame.width, frame.height);
  let worst = 0;
  for (const drawn of frame.elements) {
    const [edges, box] = [edgesOf(drawn, frame), boxes[drawn.id]];
    const about = `${name}: ${JSON.stringify(drawn)} is at ${JSON.stringify(box)}`;
    const shows = Math.min(edges.right - edges.left, edges.bottom - edges.top);
    if (shows <= 0) assert.equal(box, undefined, about);
    if (shows < 1) continue;
    assert.ok(box, about);
    worst = Math.max(worst, ...Object.entries(edges).map(([side, at]) => Math.abs(box[side] - at)));
    assert.ok(worst <= TOLERANCE, about);
    assert.ok(!(frame.isTidy && box.isLifted), about);
  }
  assert.equal(overflow, 0, name);
  for (const width of [PHONE_WIDTH, Math.ceil(frame.width * 0.75)])
    assert.equal((await measure(width, frame.height)).overflow, 0, `${name} at ${width} px`);
  return worst;
}

test("each block of a generated frame lies where it was drawn, and no page scrolls sideways", async (t) => {
  const view = await viewer(t);
  let [worst, blocks] = [0, 0];
  for (let first = 1; first <= (FULL ? 1000 : FRAMES_A_SKETCH); first += FRAMES_A_SKETCH) {
    const drawn = Array.from({ length: FRAMES_A_SKETCH }, (_, at) => generatedFrame(first + at));
    const { napkin, frames } = sketchOf(drawn);
    await view.load(napkin);
    for (const [at, frame] of frames.entries()) {
      worst = Math.max(worst, await checkFrame(view, frame, `seed ${first + at}`));
      blocks += frame.elements.length;
    }
  }
  assert.ok(blocks > 10 * FRAMES_A_SKETCH);
  t.diagnostic(`${blocks} blocks, and the worst edge is ${worst.toFixed(1)} px off`);
});

test("a page keeps its bottom bar and its overlays, and on a phone its columns stay whole", async (t) => {
  const view = await viewer(t);
  const phone = [
    block("heading", "Inbox", 24, 24, 342, 40),
    block("text", "Under the dialog", 60, 340, 200, 24),
    block("navigation", "Mail, Search, Me", 0, 784, 390, 60),
    block("button", "Off to the side", 420, 100, 144, 44),
    block("modal", "Delete it?", 35, 300, 320, 200),
    block("button", "Delete", 195, 440, 144, 44),
  ];
  const desktop = [80, 464, 848].flatMap((x) => [
    block("image", "", x, 80, 352, 200),
    block("heading", "Basil", x, 296, 352, 40),
    block("text", "Loves warmth.", x, 344, 352, 24),
  ]);
  desktop.push(block("badge", "New", 1160, 66, 64, 28));
  const { napkin, frames } = sketchOf([
    { width: 390, height: 844, elements: phone },
    { width: 1280, height: 800, elements: desktop },
  ]);
  await view.load(napkin);

  await checkFrame(view, frames[0], "phone");
  const { boxes } = await view.measure(390, 844);
  assert.equal(boxes["block-4"].top, 784);
  const lifted = Object.keys(boxes).filter((id) => boxes[id].isLifted);
  assert.deepEqual(lifted, ["block-6"]);
  const dialog = view.page.getByRole("dialog", { name: "Delete it?" });
  assert.deepEqual((await dialog.innerText()).split(/\n+/), ["Delete it?", "Delete"]);

  await checkFrame(view, frames[1], "desktop");
  const narrow = (await view.measure(PHONE_WIDTH, 800)).boxes;
  const stacked = frames[1].elements.map(({ id }) => narrow[id]);
  const [badge, picture] = [stacked.pop(), stacked[6]];
  for (const [at, box] of stacked.entries())
    assert.ok(box.width > 280 && box.top >= (stacked[at - 1]?.bottom ?? 0), JSON.stringify(narrow));
  assert.equal(Math.round(picture.top - badge.top), 14);
  assert.ok(badge.left < picture.right && badge.right > picture.right);

  await view.load(SAMPLE);
  const sample = JSON.parse(SAMPLE);
  for (const frame of sample.frames) {
    const elements = sample.elements.filter(({ frameId }) => frameId === frame.id);
    await checkFrame(view, { ...frame, elements, isTidy: true }, frame.name);
  }
});

test("a note on an area marks that area of the page, with or without a block under it", async (t) => {
  const areas = [
    { x: 40, y: 48, width: 80, height: 60 },
    { x: 200, y: 500, width: 120, height: 64 },
  ];
  const operations = [
    { type: "addFrame", name: "Shelf", frameType: "phone" },
    { type: "addElement", frameId: "$0", ...block("image", "", 24, 24, 342, 240) },
    ...areas.map((bounds) => ({ type: "addNote", frameId: "$0", bounds, note: "A pot here" })),
  ];
  const canvas = await Canvas.open(t, { operations });
  const { url, version_id } = await canvas.call("make_page", { frame_id: "frame-1" });
  const { annotations } = await canvas.server.call("get_annotations", { version_id });
  assert.deepEqual(
    annotations.map(({ kind, region, anchor_element }) => [kind, region, anchor_element.selector]),
    [
      ["region", areas[0], "#block-2"],
      ["region", areas[1], "body"],
    ],
  );

  await canvas.page.goto(url);
  const picture = new Studio(canvas.server, canvas.page).frame.locator("#block-2");
  await eventually(async () => {
    const origin = await picture.boundingBox();
    const marks = await canvas.page.locator("page-markers .area").all();
    const boxes = await Promise.all(marks.map((mark) => mark.boundingBox()));
    assert.equal(boxes.length, areas.length);
    for (const [at, { x, y }] of boxes.entries()) {
      const [across, down] = [x - origin.x, y - origin.y].map((it) => (it * 342) / origin.width);
      const off = [across + 24 - areas[at].x, down + 24 - areas[at].y];
      assert.ok(Math.hypot(...off) <= TOLERANCE, `note ${at} is off by ${off}`);
    }
  });
});

test("a flow becomes a site in one review, whose links lead where the prototype does", async (t) => {
  const frame = (name) => ({ type: "addFrame", name, frameType: "phone" });
  const add = (frameId, ...drawn) => ({ type: "addElement", frameId, ...block(...drawn) });
  const flow = (fromFrameId, elementId, toFrameId, intent) => {
    return { type: "addFlow", fromFrameId, elementId, toFrameId, intent };
  };
  const bounds = { x: 24, y: 24, width: 342, height: 40 };
  const operations = [
    ...["Shop", "Cart", "Cart", "Index", "Unused"].map(frame),
    add("$0", "card", "Basil", 24, 24, 342, 200),
    add("$1", "button", "Pay", 24, 24, 144, 44),
    add("$2", "heading", "Declined", 24, 24, 342, 40),
    add("$3", "heading", "Thank you", 24, 24, 342, 40),
    flow("$0", "$5", "$1"),
    flow("$1", "$6", "$3", "paid"),
    flow("$1", "$6", "$2", "declined"),
    flow("$2", "$7", "$1"),
    flow("$3", undefined, "$0", "again"),
    { type: "addNote", frameId: "$3", elementId: "$8", bounds, note: "Warmer, please." },
  ];
  const canvas = await Canvas.open(t, { operations });
  const { page, server } = canvas;
  await canvas.button("Make it a page").click();
  await page.getByLabel("Make a site").check();
  await canvas.button("Make it").click();
  await page.getByText("It has 4 pages.").waitFor();
  await page.getByRole("link", { name: "Open the review" }).click();
  const studio = new Studio(server, page);
  await studio.ready();
  assert.equal(await studio.frame.locator("body").evaluate(() => innerWidth), 390);

  const session_id = new URL(page.url()).pathname.split("/")[2];
  const { version_id, annotations } = await server.call("wait_for_submission", { session_id });
  const { files } = await server.call("list_files", { version_id });
  const paths = ["cart-2.html", "cart.html", "index-2.html", "index.html", "style.css"];
  assert.deepEqual(files.map(({ path }) => path).sort(), paths);
  const [{ path, anchor_element }] = annotations;
  assert.deepEqual([path, anchor_element.selector], ["index-2.html", "#block-9"]);

  await studio.usePage();
  const follow = async (name, path) => {
    await studio.painted();
    await studio.frame.getByRole("link", { name, exact: true }).click();
    await studio.isOn(path);
  };
  const pay = () => studio.frame.getByRole("button", { name: "Pay" }).click();
  await follow("Cart", "cart.html");
  await pay();
  await follow("declined → Cart", "cart-2.html");
  await follow("Declined", "cart.html");
  await pay();
  await follow("paid → Index", "index-2.html");
  await follow("again → Shop", "index.html");
});

test("a block of any type keeps its place as a link, and a click on it leads on", async (t) => {
  const view = await viewer(t);
  // Every third block has two flows, so its last button asks which to take.
  const buttons = [60, 120, 180].map((y) => block("button", "Go", 40, y, 144, 44));
  const card = {
    width: 390,
    height: 400,
    elements: [block("card", "", 20, 20, 300, 240), ...buttons],
  };
  const { napkin, frames } = sketchOf([...[3, 4, 5, 6].map(generatedFrame), card]);
  const flows = frames.flatMap(({ id, elements }, index) =>
    elements.flatMap((it, at) => {
      const flow = {
        fromFrameId: id,
        elementId: it.id,
        toFrameId: frames[(index + 1) % frames.length].id,
      };
      return at % 3 ? [flow] : [flow, flow];
    }),
  );
  const numbered = flows.map((flow, at) => ({ id: `flow-${at + 1}`, ...flow }));
  await view.load(JSON.stringify({ ...JSON.parse(napkin), flows: numbered }));
  const { version_id, paths } = await view.server.call("make_page", {
    frame_id: "frame-1",
    site: true,
  });
  const read = async (path) => {
    const { content_base64 } = await view.server.call("export_version", { version_id, path });
    return String(Buffer.from(content_base64, "base64"));
  };
  for (const [at, frame] of frames.entries()) {
    const show = async () => {
      await view.page.setContent(await read(paths[at]));
      await view.page.addStyleTag({ content: await read("style.css") });
    };
    await checkFrame({ ...view, show }, frame, paths[at]);
    await view.page.setViewportSize({ width: frame.width, height: frame.height });
    const dead = await view.page.evaluate(() =>
      [...document.querySelectorAll("[id^=block-]")]
        .filter((it) => {
          const way = "a[href$='.html'], [popovertarget]";
          const own = it.matches(way) ? it : it.querySelector(`:scope > :is(${way})`);
          if (!own) return true;
          // Another block may lie across it, but one that holds it must not take its click.
          const [a, b] = [it, own].map((element) => element.getBoundingClientRect());
          const x = (Math.max(a.left, b.left) + Math.min(a.right, b.right)) / 2;
          const y = (Math.max(a.top, b.top) + Math.min(a.bottom, b.bottom)) / 2;
          const taker = document.elementFromPoint(x, y)?.closest("[id^=block-]");
          return !taker || (taker !== it && taker.contains(it));
        })
        .map((it) => it.outerHTML),
    );
    assert.deepEqual(dead, []);
  }

  // Each quotation mark takes six bytes, in two attributes.
  const elements = Array(360).fill(block("input", '"'.repeat(4000), 0, 0, 200, 40));
  await view.load(sketchOf([{ width: 390, height: 400, elements }]).napkin);
  await assert.rejects(view.show("frame-1"), /The page would pass/);
});
