// Picks commits for `commits.json`, from their diffs alone. Usage: node choose.js COUNT CLONE

import path from "node:path";
import { Repository } from "./repository.js";

/** More than this is a redesign, not an edit. */
const MAX_LINES = 300;
const NOT_A_PAGE = /(^|\/)(vendor|node_modules|bower_components|src|test|_\w+)\//;
/** A line of a diff that is blank, a comment or a page's metadata. */
const UNSEEN = /^.\s*($|\/?\*|<!--|<\/?(meta|title|script|link)\b)/;

const [count, folder] = process.argv.slice(2);
const repository = new Repository(folder);

/** The page that a commit edited, itself or through a stylesheet. Undefined if there is none. */
function pageOf(commit) {
  const diff = (...words) =>
    repository.lines("show", "-w", "--format=", "--no-renames", commit, ...words);
  const changed = diff("--name-only", "--", "*.html", "*.css");
  const edited = changed.filter((it) => it.endsWith(".html") && !NOT_A_PAGE.test(it));
  const isEdited = (page) => {
    const [was, is] = [`${commit}^`, commit].map((it) => repository.files(it).get(page));
    if (!was || !is?.includes("<head")) return false;
    const isLinked = (file) =>
      is.includes(`${path.posix.relative(path.posix.dirname(page), file)}"`);
    const own = changed.filter(
      (file) => file === page || (file.endsWith(".css") && isLinked(file)),
    );
    const lines = own.length
      ? diff("-U0", "--", ...own).filter((line) => /^[-+](?![-+]{2})/.test(line))
      : [];
    return lines.length <= MAX_LINES && lines.some((line) => !UNSEEN.test(line));
  };
  return [...new Set([...edited.slice(0, 2), "index.html", "dist/index.html"])].find(isEdited);
}

const chosen = {};
// In the order of their hashes, which is as good as drawing lots.
for (const commit of repository
  .lines("log", "--no-merges", "--format=%H", "--", "*.html", "*.css")
  .sort()) {
  if (Object.keys(chosen).length === Number(count)) break;
  const page = pageOf(commit);
  if (page) chosen[commit.slice(0, 12)] = page;
}
console.log(JSON.stringify(chosen));
