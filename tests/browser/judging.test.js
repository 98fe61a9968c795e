// Each note's before and after, and the history.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { violations } from "./support/axe.js";
import { closeBrowser } from "./support/browser.js";
import { eventually } from "./support/eventually.js";
import { Studio, shows } from "./support/studio.js";

after(closeBrowser);

test("without a browser a note shows its words before and after, to accept, reopen or undo", async (t) => {
  const studio = await Studio.open(t);
  const { server, cards } = studio;
  const original = server.read("index.html");
  const [basil, mint, chives] = await studio.submit({
    "#basil h3": "Sage",
    "#mint h3": "Dill",
    "#chives h3": "Leek",
  });
  await studio.setText("#basil h3", "Sage", basil);
  await studio.setText("#mint h3", "Dill", mint);
  await studio.setText("#chives h3", "Leek", chives);
  await studio.setText("#chives h3", "Garlic");
  const press = (index, name) => cards.nth(index).getByRole("button", { name }).click();
  await shows(cards.first().locator("del"), "Basil");
  await shows(cards.first().locator("ins"), "Sage");

  await press(0, "Undo this change");
  await shows(cards.first(), "Undone");
  assert.equal(
    server.read("index.html"),
    original.replace(">Mint<", ">Dill<").replace(">Chives<", ">Garlic<"),
  );
  await press(2, "Undo this change");
  await shows(studio.notices, "Version 5 (edited) is in the way");
  await shows(cards.nth(2).locator("ins"), "Leek");

  await press(1, "Accept");
  await shows(cards.nth(1), "Accepted");
  const waiting = server.call("wait_for_submission", { session_id: studio.sessionId });
  await press(2, "Reopen");
  assert.deepEqual(
    (await waiting).annotations.map(({ id }) => id),
    [chives],
  );
});

for (const previewPort of [false, true]) {
  test(`any two versions can be compared${previewPort ? ", with --preview-port" : ""}`, async (t) => {
    const studio = await Studio.open(t, { previewPort });
    const { server, page } = studio;
    await studio.setText("#headline", "Second");
    server.write("style.css", `${server.read("style.css")} h1 { color: rgb(1, 2, 3) }`);
    const colour = (frame) =>
      frame.locator("#headline").evaluate((h1) => getComputedStyle(h1).color);
    await eventually(async () => assert.equal(await colour(studio.frame), "rgb(1, 2, 3)"));

    await studio.button("History").click();
    const [before, after] = ["Before", "After"].map((side) =>
      page.frameLocator(`iframe[title=${side}]`),
    );
    await shows(page.locator("version-graph"), "Styles or images changed");
    await page.getByRole("combobox", { name: "Before" }).selectOption({ label: "Version 1" });
    await shows(before.locator("#headline"), "Grow dinner");
    await shows(after.locator("#headline"), "Second");
    assert.deepEqual(
      [await colour(before), await colour(after)].map((c) => c === "rgb(1, 2, 3)"),
      [false, true],
    );
    await shows(page.locator(".verdict"), "couldn’t be checked");

    await studio.button("Slider").click();
    await page.locator("version-pane[aria-busy]").first().waitFor({ state: "detached" });
    await eventually(async () => {
      await page.mouse.move(500, 300);
      await page.mouse.wheel(0, 60);
      const [left, right] = await Promise.all(
        [before, after].map((f) => f.locator("html").evaluate(() => scrollY)),
      );
      assert.ok(left > 0 && right > 0);
    });

    const track = await page.getByRole("slider").boundingBox();
    const thumb = (percent) => [track.x + 16 + ((track.width - 32) * percent) / 100, track.y + 16];
    // The browser sends a press by what it last painted.
    await eventually(async () => {
      await page.mouse.move(...thumb(await page.getByRole("slider").inputValue()));
      await page.mouse.down();
      await page.mouse.move(...thumb(25), { steps: 3 });
      await page.mouse.up();
      assert.equal(await page.getByRole("slider").inputValue(), "25");
    });
    const clip = await page
      .locator(".pane-window")
      .last()
      .evaluate((pane) => getComputedStyle(pane).clipPath);
    assert.equal(clip, "inset(0px 0px 0px 25%)");

    await studio.button("Source").click();
    await shows(page.locator(".source-diff del"), "Grow dinner");
    await shows(
      page.locator(".source-diff details", { hasText: /^index/ }).locator("ins"),
      '<h1 id="headline">Second</h1>',
    );
  });
}

test("a version can be downloaded, forked and restored", async (t) => {
  const studio = await Studio.open(t);
  const { server, page } = studio;
  const original = server.read("index.html");
  const { new_version_id: head } = await studio.setText("#headline", "Second");
  await studio.giveName("Maya");
  await studio.button("History").click();
  await page.getByRole("button", { name: /^Version 1/ }).click();
  const [name, files] = await studio.downloadZip(() => studio.button("Download").click());
  assert.deepEqual([name, files["index.html"]], ["index.zip", original]);

  await studio.button("Fork").click();
  const fork = page.getByRole("button", { name: /^Version 3/, pressed: true });
  await shows(fork, "Fork");
  await shows(fork, "Maya");
  const lanes = await page
    .locator("version-graph circle")
    .evaluateAll((dots) => dots.map((dot) => dot.cx.baseVal.value));
  assert.ok(lanes[0] === lanes[1] && lanes[2] > lanes[1], `${lanes}`);
  assert.equal(await studio.head(), head);

  await studio.button("Restore version 3").click();
  await shows(studio.frame.locator("#headline"), "Grow dinner");
  assert.equal(server.read("index.html"), original);
});

test("with a browser, notes show crops and findings are drawn on the page", async (t) => {
  const studio = await Studio.open(t, {
    renders: true,
    flags: ["--render-viewports", "1280x800", "--render-timeout-s", "120"],
    html: `<!doctype html><body style="margin: 60px; font: 24px sans-serif">
      <p id=words style="width: 300px">Easy to read</p><p id=unseen hidden>Hidden words</p>`,
  });
  const { page, cards } = studio;
  const slowly = { timeout: 120_000 };
  await studio.comment("Draw");
  await studio.circle("#words");
  await page.keyboard.insertText("Paler");
  const { id } = await studio.send();
  await cards.getByAltText("The marked area").waitFor(slowly);

  const [unseen] = await studio.submit({ "#unseen": "Reword" });
  await studio.patch({
    selector: "#unseen",
    action: "set_text",
    content: "Secret words",
    annotation_id: unseen,
  });
  await shows(cards.last().locator("ins"), "Secret");
  await studio.patch({
    selector: "#words",
    action: "modify_style",
    content: "color: #eee; padding-bottom: 90px",
    annotation_id: id,
  });
  await cards.first().locator(".crops").waitFor(slowly);
  const darkest = await cards
    .first()
    .locator(".crop img")
    .evaluateAll((images) =>
      images.map((image) => {
        const canvas = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext(
          "2d",
        );
        canvas.drawImage(image, 0, 0);
        const { data } = canvas.getImageData(0, 0, image.naturalWidth, image.naturalHeight);
        return data.reduce((least, value) => Math.min(least, value));
      }),
    );
  assert.ok(darkest[0] < 60 && darkest[1] > 200, `${darkest}`);
  const scales = await cards
    .locator(".crop img")
    .evaluateAll((images) => images.map((image) => image.width / image.naturalWidth));
  assert.ok(Math.abs(scales[0] - scales[1]) < 0.01, `${scales}`);
  assert.equal(await cards.last().locator(".crops").count(), 0);
  await isAccessible(page, "crops");
  // A note that is reopened and withdrawn leaves its change, and so keeps its pictures.
  for (const name of ["Reopen", "Withdraw"])
    await cards.first().getByRole("button", { name }).click();
  await shows(cards.first(), "Dropped");
  const small = await cards.first().locator(".crop img").last().boundingBox();
  await cards.first().locator(".crops").press("Enter");
  const large = page.getByRole("dialog").getByAltText("After");
  assert.ok((await large.boundingBox()).width > 2 * small.width);
  for (const [key, hidden] of [
    ["ArrowLeft", 48],
    ["Space", 100],
    ["Space", 0],
  ]) {
    await page.keyboard.press(key);
    const clip = await large.evaluate((image) => getComputedStyle(image.parentElement).clipPath);
    assert.equal(clip, `inset(0px 0px 0px ${hidden}%)`);
  }
  await isAccessible(page, "enlarged crops");
  await studio.button("Close").click();

  const [beside] = await studio.submit({ "#words": "Say more below" });
  const more = { selector: "#words", action: "insert_after", content: "<h2>More</h2>" };
  await studio.patch({ ...more, annotation_id: beside });
  const card = cards.filter({ hasText: "Say more below" });
  // A card makes its pictures only once it has been in view.
  await card.scrollIntoViewIfNeeded();
  const picture = card.locator(".crop img").last();
  await picture.waitFor(slowly);
  assert.ok((await picture.evaluate((image) => image.naturalWidth)) > 400, "not only the element");

  await cards.first().getByRole("button", { name: "Compare the whole page" }).click();
  await page.getByRole("button", { name: "Text became hard to read" }).waitFor(slowly);
  await eventually(async () => {
    const [mark, pane] = [
      await page.locator(".finding").boundingBox(),
      await page.locator("iframe[title=After]").boundingBox(),
    ];
    const [x, y] = [mark.x - pane.x, mark.y - pane.y].map((offset) => (offset * 1280) / pane.width);
    assert.ok(Math.abs(x - 60) < 12 && Math.abs(y - 60) < 12, `${x}, ${y}`);
  });
  await isAccessible(page, "findings");
});

async function isAccessible(page, state) {
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    assert.deepEqual(await violations(page, `${state}, ${colorScheme}`), []);
  }
}
