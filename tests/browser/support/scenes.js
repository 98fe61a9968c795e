import { shows } from "./studio.js";

/** Brings a review of the sample site to the middle of a run, with a note being written. */
export async function reviewInProgress(studio) {
  const { server } = studio;
  const done = await studio.sendNote("#headline", "Make this feel more inviting");
  const asked = await studio.sendNote(".hero-art", "Can the pots be a different colour?");
  await studio.sendNote(".cta", "Say “Start growing” here");
  const run_id = await studio.startRun();
  const step = (summary) => server.call("report_step", { run_id, kind: "note", summary });
  await step("Reading your three notes");
  const content = "Fresh herbs, an arm’s length away";
  await studio.patch({
    selector: "#headline",
    action: "set_text",
    content,
    annotation_id: done.id,
  });
  await server.call("resolve_annotation", { annotation_id: done.id });
  await step("Rewrote the headline");
  const message = "Which would you like: cream or deep blue?";
  await server.call("reply_to_annotation", { annotation_id: asked.id, message, ask: true });
  await step("Changing the button");
  await shows(studio.frame.locator("#headline"), content);
  await shows(studio.page.getByRole("log"), "Changing the button");
  await studio.pick("#herbs h2");
  await studio.page.keyboard.type("Add thyme as a fourth");
  return run_id;
}
