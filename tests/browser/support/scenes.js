// The states of the studio, reached as a reviewer reaches them. Each calls `look` when it is there.

import fs from "node:fs";
import path from "node:path";
import { REPO, SITE } from "./server.js";
import { shows } from "./studio.js";

export const PICTURE = {
  name: "swatch.png",
  mimeType: "image/png",
  buffer: Buffer.from(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==",
    "base64",
  ),
};

/** A shop for the sample site, annotated for agents with three mistakes. */
export const SHOP = fs.readFileSync(path.join(REPO, "tests/fixtures/annotated.html"), "utf8");

/** Brings a review of the sample site to the middle of a run, with a note being written. */
export async function reviewInProgress(studio) {
  const { server, page } = studio;
  const done = await studio.sendNote("#headline", "Make this feel more inviting");
  await studio.frame.locator(".hero-art").scrollIntoViewIfNeeded();
  await studio.comment("Draw");
  const art = await studio.frame.locator(".hero-art").boundingBox();
  await studio.drag(
    Array.from({ length: 27 }, (_, step) => ({
      x: art.x + art.width * (0.5 + (0.4 + step / 600) * Math.cos(step / 4 - 2)),
      y: art.y + art.height * (0.78 + 0.17 * Math.sin(step / 4 - 2)),
    })),
  );
  await page.keyboard.insertText("Can the pots be a different colour?");
  const asked = await studio.send();
  await studio.comment();

  const run_id = await studio.startRun();
  const step = (summary) => server.call("report_step", { run_id, kind: "note", summary });
  await studio.setText("#headline", "Fresh herbs, an arm’s length away", done.id);
  await server.call("resolve_annotation", { annotation_id: done.id });
  await step("Rewrote the headline");
  const message = "Cream or deep blue?";
  await server.call("reply_to_annotation", { annotation_id: asked.id, message, ask: true });
  await step("Waiting for your answer");
  await shows(page.getByRole("log"), "Waiting for your answer");
  await studio.pick(".cta");
  await page.keyboard.insertText("Say “Start growing” here");
  return run_id;
}

export async function tour(studio, look) {
  const { server, page } = studio;
  const toggleSheet = async () => {
    if (await studio.button("Show notes").isVisible()) await studio.button("Show notes").click();
  };
  await shows(studio.agent, "No agent");
  await look("empty");
  await studio.button("Agent’s view").click();
  await shows(studio.offers, "Nothing is marked");
  await look("agents-view-empty");
  await studio.button("Back to the notes").click();
  const run_id = await reviewInProgress(studio);
  await page.locator("picture-tray input").setInputFiles(PICTURE);
  await studio.box.getByRole("img").waitFor();
  await look("working");
  await studio.send();

  const [, , { id }] = await studio.notes();
  const failure = { message: "The button would not change.", offending_annotation_ids: [id] };
  await server.call("finish_run", { run_id, status: "failed", failure });
  await toggleSheet();
  await studio.button("Answer").click();
  await studio.button("Retry").waitFor();
  await look("failed");
  await page.keyboard.press("Escape");
  await toggleSheet();

  await studio.retype(".lead", "Three easy herbs, one bright window and five minutes a week.");
  await shows(studio.frame.locator(".lead"), "easy");
  await look("retyping");
  // The box lies over the frame and moves as the words do, so a click could land in the page.
  await studio.button("Save").press("Enter");
  await shows(studio.notices, "The wording is changed");
  await studio.button("More").click();
  await look("menu");
  await studio.button("Keyboard shortcuts").click();
  await look("shortcuts");
  await studio.button("Close").click();
  await studio.menu("Your name");
  await look("name");
  await studio.button("Close").click();
  await studio.button("Tablet width").click();
  await studio.button("Done").click();
  await shows(studio.notices, "Review finished");
  await look("finished");

  await server.call("fork_version", { version_id: studio.preview.version_id });
  await studio.patch({ selector: ".lead", action: "modify_style", content: "color: #eee" });
  await studio.button("History").click();
  await page.locator(".verdict[data-tone]").waitFor({ timeout: 90_000 });
  for (const view of ["Side by side", "Slider", "Source"]) {
    await studio.button(view).click();
    await look(`history-${view.toLowerCase().replaceAll(" ", "-")}`);
  }
  await studio.button("Close").click();

  await studio.patch({ selector: ".hero-art", action: "delete" });
  await toggleSheet();
  await studio.button("Pin again").scrollIntoViewIfNeeded();
  await look("orphaned");
  await toggleSheet();

  server.write("shop.html", SHOP);
  await studio.visit(await server.call("preview_html", { file_path: "shop.html" }));
  await studio.button("Agent’s view").click();
  await page.locator(".part-outline:visible").first().waitFor();
  await look("agents-view");
  await studio.button("Make a note").first().click();
  await studio.typing();
  await look("agents-view-note");
  await studio.button("Back to the notes").click();

  await server.kill("SIGTERM");
  await shows(studio.notices, "Reconnecting");
  await look("offline");
  await server.spawn();
  // A studio that is offline cannot be told why its access ends.
  await studio.notices.getByText("Reconnecting").waitFor({ state: "hidden" });
  await server.call("close_preview", { session_id: studio.sessionId });
  await shows(page.locator("main"), "closed");
  await look("closed");

  await server.call("preview_html", { file_path: "care.html" });
  await page.goto(server.origin);
  await shows(page.locator(".sessions"), "care.html");
  await look("home");
  const pages = ["care.html", "light.html"].map((name) => path.join(SITE, name));
  await dropFiles(page, pages);
  await page.getByRole("dialog", { name: "Which page?" }).waitFor();
  await look("home-choice");
}

/** Drags files or folders from the disk onto the window. */
export async function dropFiles(page, files) {
  const devtools = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await devtools.send("Input.dispatchDragEvent", { type, x: 180, y: 200, data });
  }
}
