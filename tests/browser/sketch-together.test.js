// A person and an agent edit the same blocks and undo, both at once and at random.
//
// Each keeps to fields and notes of their own. However their steps interleave, none may then be
// refused, and the sketch must end as exactly what each would have made alone.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { closeBrowser } from "./support/browser.js";
import { Canvas } from "./support/canvas.js";

after(closeBrowser);

const SEEDS = process.env.AGENTIC_HTML_TEST_FULL ? 25 : 2;
const PERSONS_TURNS = 25;
const BLOCKS = ["block-2", "block-3", "block-4"];
const START = [
  { type: "addFrame", x: 0, y: 0, width: 400, height: 500 },
  ...BLOCKS.map((_, row) => ({
    type: "addElement",
    frameId: "$0",
    blockType: "card",
    ...{ label: "", x: 40, y: 40 + 140 * row, width: 240, height: 100 },
  })),
];

/** Whole numbers below a bound, the same ones for the same seed. */
function chance(seed) {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

/** One author's work, as it would be with nobody else there. */
class Work {
  #done = [];
  #undone = [];

  constructor(fields) {
    this.now = BLOCKS.map((_, row) => ({ ...fields(row), notes: [] }));
  }

  /** Takes one turn. `actions` really do it, and `edit` changes the block that it is given alike. */
  async turn(random, actions) {
    const roll = random(10);
    const verb = roll < 3 ? "undo" : roll < 5 ? "redo" : "edit";
    const [from, to] = verb === "undo" ? [this.#done, this.#undone] : [this.#undone, this.#done];
    if (verb !== "edit" && from.length > 0) {
      to.push(this.now);
      this.now = from.pop();
      return actions[verb]();
    }
    this.#done.push(structuredClone(this.now));
    this.#undone = [];
    const row = random(BLOCKS.length);
    return actions.edit(BLOCKS[row], this.now[row], random(3));
  }
}

async function bePerson(canvas, random, work) {
  const { keyboard } = canvas.page;
  const places = {};
  for (const id of BLOCKS) places[id] = await canvas.at(id);
  for (let turn = 0; turn < PERSONS_TURNS; turn++) {
    await work.turn(random, {
      undo: () => keyboard.press("ControlOrMeta+z"),
      redo: () => keyboard.press("ControlOrMeta+Shift+z"),
      async edit(id, block, kind) {
        // Each click is far enough from the last not to make a double one.
        await canvas.click({ x: places[id].x - 60 + 20 * (turn % 7), y: places[id].y });
        if (kind === 0) {
          // A nudge starts from what the person sees, so their earlier undos must have come through.
          await canvas.tool("napkin_describe");
          block.y += 1;
          return keyboard.press("ArrowDown");
        }
        const words = `p${turn}`;
        if (kind === 1) block.label = words;
        else block.notes.push(words);
        await keyboard.press(kind === 1 ? "Enter" : "n");
        await keyboard.type(words);
        await keyboard.press("Enter");
      },
    });
  }
}

async function beAgent(canvas, random, work, isOver) {
  let turn = 0;
  for (; !isOver(); turn++) {
    await work.turn(random, {
      undo: () => canvas.step("napkin_undo"),
      redo: () => canvas.step("napkin_redo"),
      edit(elementId, block, kind) {
        const target = { frameId: "frame-1", elementId };
        if (kind === 0) {
          block.notes.push(`a${turn}`);
          const bounds = { x: 8, y: 8, width: 8, height: 8 };
          return canvas.apply({ type: "addNote", ...target, bounds, note: `a${turn}` });
        }
        const patch = { x: 30 + random(20), width: 230 + random(20) };
        Object.assign(block, patch);
        const rename = { type: "updateFrame", frameId: "frame-1", patch: { name: `Take ${turn}` } };
        return canvas.apply({ type: "updateElement", ...target, patch }, rename);
      },
    });
  }
  assert.ok(turn > 5, `the agent had only ${turn} turns`);
}

test("a person and an agent who edit and undo at once lose none of each other's work", async (t) => {
  const canvas = await Canvas.open(t);
  for (let seed = 1; seed <= SEEDS; seed++) {
    await t.test(`seed ${seed}`, async () => {
      await canvas.anew(START);
      const person = new Work((row) => ({ label: "", y: 40 + 140 * row }));
      const agent = new Work(() => ({ x: 40, width: 240 }));
      let isOver = false;
      await Promise.all([
        bePerson(canvas, chance(seed), person).finally(() => {
          isOver = true;
        }),
        beAgent(canvas, chance(-seed), agent, () => isOver),
      ]);
      const expected = BLOCKS.map((_, row) => {
        const [theirs, its] = [person.now[row], agent.now[row]];
        return { ...theirs, ...its, notes: [...theirs.notes, ...its.notes].sort() };
      });
      // The tab answers once all that the person did has been sent.
      const { frames, notes } = (await canvas.tool("napkin_describe")).description;
      const found = frames[0].elements.map(({ id, label, x, y, width }) => {
        const own = notes.filter(({ elementId }) => elementId === id).map(({ note }) => note);
        return { label, x, y, width, notes: own.sort() };
      });
      assert.deepEqual(found, expected);
    });
  }
});
