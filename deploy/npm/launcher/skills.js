// `skills install` writes MCP entries and a skill that run `agentic-html`. Under npx that is on PATH
// only for the moment, and npm may clear its cache at any time, so they are made to go through npx.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const NAME = "agentic-html";
/** An entry as the binary writes it, in JSON or TOML, up to its first argument. */
const ENTRY = /(command"?\s*[:=]\s*)"agentic-html"(,?\s*"?args"?\s*[:=]\s*\[\s*)(?="mcp")/;
const SKILL_TITLE = /^# agentic-html\n/m;

/**
 * If these words install skills that would not find the binary, gives what to do after they have.
 * @param {string} binary
 * @param {string[]} words
 */
export function prepareSkills(binary, words) {
  const installs = words.includes("skills") && words.includes("install");
  if (!installs || words.includes("--dry-run") || isOnPath()) return undefined;
  const flags = ["--dry-run", "--json"].filter((flag) => !words.includes(flag));
  const { stdout } = spawnSync(binary, [...words, ...flags], { encoding: "utf8" });
  // Anything else is help or an error, which the real run will show.
  /** @type {string[]} */
  const written = (stdout?.startsWith("{") && JSON.parse(stdout).written) || [];
  return () => pointAtNpx(projectOf(words, written), written);
}

/** Other than by the folders that npm adds for the length of a command. */
function isOnPath() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  return folders
    .filter((folder) => !/node_modules[\\/]\.bin$/.test(folder))
    .some((folder) => [NAME, `${NAME}.exe`].some((file) => fs.existsSync(path.join(folder, file))));
}

/**
 * The binary looks upwards for the project, and names the files from there.
 * @param {string[]} args
 * @param {string[]} written
 */
function projectOf(args, written) {
  const { values } = parseArgs({ args, strict: false, options: { project: { type: "string" } } });
  let folder = path.resolve(values.project ?? process.env.AGENTIC_HTML_PROJECT ?? ".");
  const holdsThem = () => written.every((file) => fs.existsSync(path.resolve(folder, file)));
  while (!holdsThem() && folder !== path.dirname(folder)) folder = path.dirname(folder);
  return folder;
}

/** What makes npx run this same package again. */
function npxArguments() {
  const home = fileURLToPath(new URL("../..", import.meta.url));
  const manifest = path.join(home, "package.json");
  if (!fs.existsSync(manifest)) return ["-y", NAME];
  if (path.basename(path.dirname(home)) !== "_npx") return ["--no-install", NAME];
  // What came from tarballs must not be looked for in the registry, where the name may be another's.
  const tarballs = Object.values(JSON.parse(fs.readFileSync(manifest, "utf8")).dependencies ?? {})
    .filter((source) => source.startsWith("file:"))
    .map((source) => `--package=${path.resolve(home, source.slice("file:".length))}`);
  return ["-y", ...tarballs, NAME];
}

/**
 * @param {string} project
 * @param {string[]} written
 */
function pointAtNpx(project, written) {
  const words = npxArguments();
  const listed = words.map((word) => `${JSON.stringify(word)}, `).join("");
  const typed = words.map((word) => (/\s/.test(word) ? `"${word}"` : word)).join(" ");
  const advice = `\n\`${NAME}\` is not on PATH here. In every command, write \`npx ${typed}\` in its place.\n`;
  for (const file of written.map((name) => path.resolve(project, name))) {
    if (/\.(json|toml)$/.test(file)) {
      edit(file, ENTRY, (_, command, args) => `${command}"npx"${args}${listed}`);
    } else if (path.basename(file) === "SKILL.md") {
      // The copy too, or the next install would take this for the person's own change.
      const copy = path.join(path.dirname(file), ".installed/SKILL.md.orig");
      for (const each of [file, copy]) edit(each, SKILL_TITLE, (title) => title + advice);
    }
  }
}

/**
 * These files hold other settings too, so each is replaced whole or not at all.
 * @param {string} link
 * @param {RegExp} pattern
 * @param {(...groups: string[]) => string} replacement
 */
function edit(link, pattern, replacement) {
  const file = fs.realpathSync(link);
  const [draft, { mode }] = [`${file}.${process.pid}.tmp`, fs.statSync(file)];
  fs.writeFileSync(draft, fs.readFileSync(file, "utf8").replace(pattern, replacement), { mode });
  fs.renameSync(draft, file);
}
