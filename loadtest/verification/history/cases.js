// Turns a commit into an edit: the files that its page loads before and after, and a harm to add.

import { VIEWPORTS } from "../browser.js";
import { ask, KINDS as MADE_UP, SCRIPTS, STILL } from "../cases.js";

export const KINDS = [...MADE_UP, "broken"];

/** Loads a page at each viewport, and leaves it at the first. Returns the paths of the files that it read. */
async function load(tab, files, page, viewports, added = new Map()) {
  // A page that is resized may still be in a transition when it is pictured.
  await tab.setViewportSize(viewports.at(-1));
  await tab.visit({ get: (path) => added.get(path) ?? files.get(path) }, page);
  await tab.addStyleTag({ content: STILL });
  for (const viewport of viewports.toReversed()) {
    await tab.setViewportSize(viewport);
    await tab.evaluate(() => {
      for (const image of document.images) image.loading = "eager";
      return Promise.allSettled([
        document.fonts.ready,
        ...[...document.images].map((it) => it.decode()),
      ]);
    });
  }
  return [...files.read.keys()];
}

/** `turn` chooses the kind of harm, its recipe and the viewport at which it is done. */
export async function makeCase(tab, repository, { commit, page }, turn) {
  const seed = Math.floor(turn / KINDS.length);
  const viewports = seed % 2 ? VIEWPORTS.toReversed() : VIEWPORTS;
  const [before, after] = [`${commit}^`, commit].map((it) => repository.files(it));
  const oracle = new Map([...SCRIPTS, ["blank.html", "<p>"]]);
  const earlier = await load(tab, before, page, viewports);
  await tab.visit(oracle, "blank.html");
  oracle.set(page, await ask(tab, "probe", "withPaths", after.get(page).toString()));
  const paths = [...new Set([...earlier, ...(await load(tab, after, page, viewports, oracle))])];
  for (const step of KINDS.keys()) {
    const harm = await ask(tab, "harms", "harm", {
      kind: KINDS[(turn + step) % KINDS.length],
      seed,
    });
    if (harm) return { paths, harm };
  }
  return { paths, harm: null };
}

/** Whether Playwright's pictures of the two versions are the same, at each viewport. */
export async function looksTheSame(tab, { repository, commit, page }) {
  // A game deals its tiles at random.
  await tab.addInitScript(() => {
    let seed = 1;
    Math.random = () => {
      seed = (seed * 16807) % 2147483647;
      return seed / 2147483647;
    };
  });
  for (const viewport of VIEWPORTS) {
    const pictures = [];
    for (const revision of [`${commit}^`, commit]) {
      await load(tab, repository.files(revision), page, [viewport]);
      pictures.push(await tab.screenshot({ fullPage: true }));
    }
    if (!pictures[0].equals(pictures[1])) return false;
  }
  return true;
}
