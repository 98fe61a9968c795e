// Finding a note's element again when an app has drawn its page anew.

import assert from "node:assert/strict";
import path from "node:path";
import { after, test } from "node:test";
import { closeBrowser, newContext } from "./support/browser.js";
import { REPO } from "./support/server.js";

after(closeBrowser);

/** The note's element has the attribute `it`. A later page without one must yield nothing. */
const rows = (...names) =>
  `<h2>People</h2><ul>${names
    .map((name) => name.split("*"))
    .map(
      ([name, it]) =>
        `<li>${name} is an active admin <button ${it === "" ? "it" : ""}>Edit</button>`,
    )
    .join("")}</ul>`;
const dialog = (title, words, it = "") =>
  `<section><h2>${title}</h2><p>${words}</p><footer><button ${it}>Save</button></footer></section>`;

/** What happens, whether the source was edited, and the page at each step. */
const CASES = [
  ["rows are sorted", false, rows("Ann", "Bob*", "Cy"), rows("Bob*", "Cy", "Ann")],
  ["its row goes", false, rows("Ann", "Bob*", "Cy"), rows("Ann", "Cy")],
  ["the next rows come", false, rows("Ann", "Bob*"), rows("Cy", "Di"), rows("Ann", "Bob*")],
  ["a filter changes", false, rows("Ann", "Bob*"), rows("Bob*"), rows("Ann")],
  ["a lone row is replaced", false, rows("Bob*"), rows("Ann")],
  ["a lone row gets company", false, rows("Bob*"), rows("Ann", "Bob*")],
  [
    "so does a short one",
    false,
    "<li>B <button it>Go",
    "<li>A <button>Go</button><li>B <button it>Go",
  ],
  ["an edit swaps its row for another", true, rows("Ann", "Bob*", "Cy"), rows("Ann", "Cy", "Di")],
  [
    "every row is reworded",
    true,
    rows("Ann", "Bob*"),
    rows("Ann", "Bob*").replaceAll("Edit", "Change"),
  ],
  [
    "another dialog opens",
    false,
    dialog("Rename", "Give the project a name", "it"),
    dialog("Billing", "Enter your card's number"),
  ],
  ["it is reworded", true, "<h1 it>Plans</h1><p>Pick one", "<h1 it>Prices</h1><p>Pick one"],
  [
    "it is wrapped",
    true,
    "<h1 it>Plans</h1><p>Pick one",
    "<div><h1 it>Plans</h1></div><p>Pick one",
  ],
  ["it is deleted", true, "<p it>One</p><p>Two</p><p>Three</p>", "<p>Two</p><p>Three</p>"],
  ["a neighbour goes", false, "<p>One</p><p it>Two</p><p>Three</p>", "<p it>Two</p><p>Three</p>"],
  ["twins stay", false, "<i></i><i it></i><i></i>", "<i></i><i it></i><i></i>"],
  ["one of the twins goes", false, "<i></i><i it></i><i></i>", "<i></i><i></i>"],
];

/** Runs in the page. Says for each step whether the element was found, missed or mistaken. */
async function follow([isEdited, first, ...later]) {
  const { findAgain, printOf } = await import("/app-prints.js");
  document.body.innerHTML = first;
  let print = printOf(document.querySelector("[it]"), "v1");
  return later.map((html) => {
    document.body.innerHTML = html;
    const found = findAgain(print, null, isEdited);
    if (found) print = printOf(found, "v1", print);
    return found === document.querySelector("[it]") ? "right" : found ? "mistaken" : "missed";
  });
}

test("an element is found again, or not at all", async (t) => {
  const page = await (await newContext(t)).newPage();
  await page.route("**", (route) => {
    const { pathname } = new URL(route.request().url());
    const file = path.join(REPO, "services/studio/overlay", pathname);
    return route.fulfill(pathname === "/" ? { contentType: "text/html" } : { path: file });
  });
  await page.goto("http://overlay.localhost/");
  const wrong = [];
  for (const [name, ...steps] of CASES) {
    const outcomes = await page.evaluate(follow, steps);
    if (outcomes.some((outcome) => outcome !== "right")) wrong.push(`${name}: ${outcomes}`);
  }
  assert.deepEqual(wrong, []);
});
