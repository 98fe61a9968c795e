// Submissions and their answers, which a model wrote. A note is on the first match of `on`.
//
// An answer is a patch without its target. That comes from the wait's reply alone: the note's selector, or
// with `ruleOf` the rule among its styles that sets that property. `edit` is a change made with other tools.

import fs from "node:fs";
import path from "node:path";
import { CORPUS } from "../../tests/browser/support/corpus.js";
import { REPO } from "../../tests/browser/support/server.js";

const page = (name) => ({
  files: { "index.html": fs.readFileSync(path.join(CORPUS, "pages", name)) },
});
const demo = { from: path.join(REPO, "services/cli/demo") };
const bootstrap = {
  files: {
    "index.html": fs.readFileSync(path.join(REPO, "tests/fixtures/frameworks/bootstrap.html")),
    "vendor/bootstrap.min.css": fs.readFileSync(
      path.join(REPO, "node_modules/bootstrap/dist/css/bootstrap.min.css"),
    ),
  },
};
const reword = (on, content) => ({
  on,
  comment: `Say "${content}"`,
  answer: { action: "set_text", content },
  leaves: content,
});

export const SUBMISSIONS = [
  {
    name: "Bootstrap: three buttons",
    project: bootstrap,
    notes: [reword("#menu", "Herbs"), reword("#open", "Buy"), reword("#sold-out", "Gone")],
  },
  {
    name: "Demo site: words, a deletion and a rule",
    project: demo,
    notes: [
      reword("h1", "Bread worth waking up for"),
      { on: ".banner", comment: "Remove this", answer: { action: "delete" } },
      {
        on: ".join",
        comment: "Make every button green",
        ruleOf: "color",
        answer: { action: "modify_style", content: "color: seagreen" },
        leaves: "seagreen",
      },
    ],
  },
  {
    name: "Demo site: an edit made with other tools",
    project: demo,
    notes: [{ on: ".loaves", comment: "More room between the cards" }],
    edit: ["site.css", "gap: 20px", "gap: 32px"],
  },
  {
    name: "Bootstrap dashboard: three headings",
    project: page("dashboard-bootstrap.html"),
    notes: [reword("h1", "This month"), reword("h4", "Move the servers"), reword("h6", "Parts")],
  },
  {
    name: "Minified page: one paragraph",
    project: page("minified-h5bp.html"),
    notes: [reword("body p", "A front end to start from")],
  },
  {
    name: "Tailwind site: three notes, verified",
    project: { from: path.join(CORPUS, "site") },
    verify: true,
    notes: [
      reword("h2", "Use the tools you have"),
      reword("h3", "Always up"),
      reword("#mobile-menu-2 a", "Start"),
    ],
  },
  {
    name: "Tailwind site: five notes",
    project: { from: path.join(CORPUS, "site") },
    notes: [
      reword("h1", "Products that people keep"),
      reword("h3", "Always up"),
      {
        on: "h2",
        comment: "Centre this",
        answer: { action: "modify_style", content: "text-align: center" },
        leaves: 'style="text-align: center',
      },
      {
        on: "img[alt='hero image']",
        comment: "Describe this picture",
        answer: { action: "set_attribute", name: "alt", content: "A team at a whiteboard" },
        leaves: 'alt="A team at a whiteboard"',
      },
      { on: ".github-button", comment: "Remove this", answer: { action: "delete" } },
    ],
  },
];
