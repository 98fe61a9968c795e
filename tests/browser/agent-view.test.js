// What the page offers to agents, as the studio shows it.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { closeBrowser } from "./support/browser.js";
import { eventually } from "./support/eventually.js";
import { SHOP } from "./support/scenes.js";
import { outlines, Studio, shows } from "./support/studio.js";

after(closeBrowser);

const card = ({ offers }, hasText) => offers.locator(".part", { hasText });
const outline = ({ page }, hasText) => page.locator(".part-outline", { hasText });

test("resources and actions are outlined and listed, and follow new versions", async (t) => {
  const studio = await Studio.open(t, { html: SHOP });
  const { page, frame, offers } = studio;
  await page.keyboard.press("a");
  await outlines(outline(studio, "Product basil"), frame.locator("#basil"));
  await outlines(outline(studio, "Add to cart"), frame.locator("#add"));
  await outlines(outline(studio, "Buy now"), frame.locator("#buy"));
  assert.deepEqual(await offers.locator(".part-heading").allInnerTexts(), [
    "The page’s description can’t be read",
    "A setting has an unknown value",
    "An action has no name",
    ...["Product basil", "Product mint", "Add to cart", "Buy now", "Unnamed action"],
  ]);
  await shows(card(studio, "Product basil"), "2.5 EUR");

  await offers.getByRole("button", { name: "Unnamed action" }).click();
  await outlines(page.locator(".part-outline.selected"), frame.locator("#subscribe"));
  await outline(studio, "Product basil").waitFor({ state: "hidden" });

  const markup = "<img class=injected src=x>";
  const content = `<p id=new data-agent=resource data-agent-type=gift data-agent-id="${markup}">Gift</p>`;
  await studio.patch({ selector: "footer", action: "prepend", content });
  await outlines(outline(studio, `Gift ${markup}`), frame.locator("#new"));
  assert.equal(await page.locator(".injected").count(), 0);

  await studio.button("Back to the notes").click();
  await shows(page.locator("note-panel"), "No notes yet");
  assert.equal(await page.locator(".part-outline").count(), 0);
});

test("an issue becomes a note on its element, seen or not, and goes once it is fixed", async (t) => {
  const studio = await Studio.open(t, { html: SHOP });
  const { page } = studio;
  const makeNote = async (headline) => {
    await card(studio, headline).getByRole("button", { name: "Make a note" }).click();
    await studio.typing();
  };
  await studio.pick("h1");
  await page.keyboard.insertText("My own words");
  await studio.button("Agent’s view").click();
  await makeNote("has no name");
  await makeNote("unknown value");
  const risk = await studio.send();
  assert.equal(risk.anchor_element.selector, "#buy");
  assert.match(risk.comment, /^My own words\nFix this for agents: data-agent-risk .*"severe"\.$/);

  await makeNote("can’t be read");
  assert.equal((await studio.send()).anchor_element.selector, "#meta");
  await studio.button("See note 1").click();
  await shows(studio.cards.first(), "severe");

  await studio.button("Agent’s view").click();
  await card(studio, "unknown value").waitFor();
  studio.server.write("index.html", SHOP.replace("severe", "high"));
  await shows(card(studio, "Buy now").last(), "High risk");
  assert.equal(await card(studio, "unknown value").count(), 0);
});

test("a long catalogue is cut short but keeps its problems, and a failed read can be retried", async (t) => {
  const item = (id) => `<p data-agent=resource data-agent-type=seed data-agent-id=${id}>${id}</p>`;
  const items = Array.from({ length: 520 }, (_, id) => item(id));
  const html = `<!doctype html>${items.join("")}<p data-agent=resource>Last</p>`;
  const studio = await Studio.open(t, { html });
  await studio.page.context().setOffline(true);
  await studio.button("Agent’s view").click();
  await shows(studio.offers, "couldn’t be read");
  await studio.page.context().setOffline(false);
  await studio.offers.getByText("Try again").click();
  await shows(studio.offers, "21 more aren’t shown");
  await shows(studio.offers, "An item doesn’t say what it is");
  await eventually(async () => assert.equal(await studio.offers.locator(".part").count(), 501));
});
