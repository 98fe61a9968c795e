// How many of a running app's visible elements are located, and whether any is located wrongly:
// node loadtest/apps/locate.js [--cookie NAME=VALUE] [--restart COMMAND] [--list] FOLDER URL...
//
// It marks every claimed place in FOLDER's files, and puts them back. Run it on a scratch clone.
// COMMAND restarts a dev server that does not take in every change while it runs.

import { execSync } from "node:child_process";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { closeBrowser } from "../../tests/browser/support/browser.js";
import { judge, Marks } from "./marks.js";
import { load, openPage, tracePage } from "./tracer.js";

const REBUILD_MS = 4000;

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { cookie: { type: "string" }, restart: { type: "string" }, list: { type: "boolean" } },
});
if (positionals.length < 2) throw new Error("Give the app's folder, and the URLs of its pages");
const [folder, urls] = [fs.realpathSync(positionals[0]), positionals.slice(1)];
const page = await openPage(new URL(urls[0]).origin, flags.cookie);

const pages = [];
for (const url of urls) {
  await load(page, url);
  const { elements, error, milliseconds } = await tracePage(page, folder);
  if (error) throw new Error(`${url}: ${error}`);
  pages.push({ url, milliseconds, elements: elements.filter((element) => element.visible) });
}

/** Marks the places that `claimsOf` gives for each element, and counts the verdicts. */
async function check(claimsOf) {
  const marks = new Marks(folder);
  const claims = pages.map(({ elements }) => elements.flatMap((one) => claimsOf(one, marks)));
  const counts = { right: 0, wrong: 0, unchecked: 0 };
  // An open page would reload at every change.
  await page.goto("about:blank");
  await marks.during(async () => {
    if (flags.restart) execSync(flags.restart, { stdio: "ignore" });
    else await sleep(REBUILD_MS);
    for (const [index, { url }] of pages.entries()) {
      await load(page, url);
      for (const [at, verdict] of (await page.evaluate(judge, claims[index])).entries()) {
        counts[verdict]++;
        const isListed = verdict === "wrong" || (flags.list && verdict === "unchecked");
        if (isListed) console.error(verdict, url, JSON.stringify(claims[index][at]));
      }
    }
  });
  return counts;
}

const tags = await check(({ selector, source }, marks) => {
  if (!source) return [];
  const { kind, path, line, column } = source;
  const inMarkdown = /\.(md|mdx|svx)$/.test(path);
  return {
    selector,
    kind,
    inMarkdown,
    word: marks.tag(source),
    at: [path, line, column].join(":"),
  };
});
const words = await check(({ selector, literals = [] }, marks) =>
  literals.map((literal) => ({ selector, kind: "words", word: marks.words(literal), ...literal })),
);
await closeBrowser();

const share = (elements, isCounted) =>
  `${elements.filter(isCounted).length} of ${elements.length} (${(
    (100 * elements.filter(isCounted).length) / Math.max(1, elements.length)
  ).toFixed(1)}%)`;
for (const { url, elements, milliseconds } of pages) {
  console.log(`${url}: ${share(elements, (one) => one.source)}, traced in ${milliseconds} ms`);
  for (const { selector, source, candidates } of flags.list ? elements : []) {
    if (!source) console.error("not located", selector, JSON.stringify(candidates));
  }
}
const all = pages.flatMap(({ elements }) => elements);
const texts = all.filter((one) => one.text);
console.log(`Located: ${share(all, (one) => one.source)}`, tags);
console.log(`At their own tag: ${share(all, (one) => one.source?.kind === "tag")}`);
console.log(`Texts with a literal: ${share(texts, (one) => one.literals?.length)}`, words);
process.exitCode = tags.wrong + words.wrong > 0 ? 1 : 0;
