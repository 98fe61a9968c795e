// Makes the edits. Each comes from a recipe, and is tried in Playwright before it counts.

import fs from "node:fs";
import path from "node:path";
import { launch, ORIGIN, show, VIEWPORTS } from "./browser.js";

export const KINDS = ["collateral", "overflow", "overlap", "contrast", "no_visible_effect"];

const FOLDER = path.join(import.meta.dirname, "page");
export const SCRIPTS = fs
  .readdirSync(FOLDER)
  .map((name) => [`oracle/${name}`, fs.readFileSync(path.join(FOLDER, name))]);
export const STILL = "* { transition: none !important; animation: none !important }";

/** Calls a function that one of the files under `page/` exports. */
export function ask(page, file, name, argument) {
  const call = async ([url, name, argument]) => (await import(url))[name](argument);
  return page.evaluate(call, [`${ORIGIN}/oracle/${file}.js`, name, argument]);
}

/** The page at each viewport, with its rules planted. */
async function stage(browser, source, blank) {
  const html = await ask(blank, "probe", "withPaths", source.html);
  const files = new Map([...source.assets, ...SCRIPTS, ["index.html", html]]);
  const tabs = await Promise.all(VIEWPORTS.map((viewport) => show(browser, viewport, files)));
  for (const tab of tabs) await tab.addStyleTag({ content: STILL });
  await tabs[0].waitForTimeout(500);
  const plantings = await ask(tabs[0], "propose", "plantings");
  for (const tab of tabs) {
    for (const patch of plantings) await ask(tab, "probe", "apply", patch);
    await tab.evaluate(() =>
      document.getElementById("planted").setAttribute("data-path", "#planted"),
    );
  }
  return { source, tabs, plantings, cases: [] };
}

/**
 * `perKind` harmful edits of each kind, and as many harmless ones as all of those.
 * Styled pages are drawn twice as often as the others.
 * @param {import("./pages.js").Source[]} sources
 */
export async function makeCases(sources, perKind) {
  const browser = await launch();
  const blank = await show(browser, VIEWPORTS[0], new Map([...SCRIPTS, ["index.html", "<p>"]]));
  const stages = [];
  for (const source of sources) stages.push(await stage(browser, source, blank));
  const draws = [...stages, ...stages.filter(({ source }) => source.styled)];

  let seed = 0;
  for (const kind of ["harmless", ...KINDS]) {
    const recipes = await ask(blank, "propose", "recipeNames", kind);
    let wanted = kind === "harmless" ? perKind * KINDS.length : perKind;
    for (let turn = 0; wanted > 0; turn++) {
      if (turn > 100 * perKind) throw new Error(`the pages have too few places for ${kind}`);
      // Every recipe meets every page in time, whatever the two counts have in common.
      const round = Math.floor(turn / draws.length);
      const { tabs, cases } = draws[turn % draws.length];
      const recipe = recipes[((turn % draws.length) + round) % recipes.length];
      // Some of the harm is done on a phone, and need not show on a desktop.
      const [first, second] = kind.startsWith("over") && seed % 2 ? tabs.toReversed() : tabs;
      const taken = cases.map(({ patch }) => JSON.stringify(patch));
      const edit = await ask(first, "propose", "propose", { kind, recipe, seed: seed++, taken });
      if (!edit || (kind === "harmless" && !(await ask(second, "propose", "isHarmless", edit))))
        continue;
      cases.push({ kind, recipe, patch: edit.patch });
      wanted--;
    }
  }
  await browser.close();
  return stages.map(({ source, plantings, cases }) => ({ page: source.name, plantings, cases }));
}
