#!/usr/bin/env node
// Makes the npm packages' tarballs, and prints their paths. It publishes nothing.

import { execFileSync, execSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const USAGE = `usage: deploy/npm/pack.js [--out FOLDER] [--binary FILE] PACKAGE...
  launcher  agentic-html, which runs the binary of its platform's package
  platform  @agentic-html/<os>-<cpu>: the --binary, which must be for this machine
  library   agentic-microformats. It needs \`npm ci\` first`;
/** Those that the release workflow builds. */
const PLATFORMS = ["darwin-arm64", "linux-arm64", "linux-x64", "win32-x64"];

const REPO = fileURLToPath(new URL("../..", import.meta.url));
const inRepo = (/** @type {string} */ file) => path.join(REPO, file);
const [, VERSION] = /^version = "(.+)"/m.exec(fs.readFileSync(inRepo("Cargo.toml"), "utf8")) ?? [];

/**
 * Each fills an empty folder, and gives what it adds to the `package.json` there.
 * @type {Record<string, (folder: string) => object>}
 */
const PACKAGES = {
  launcher(folder) {
    fs.cpSync(inRepo("deploy/npm/launcher"), folder, { recursive: true });
    fs.copyFileSync(inRepo("README.md"), path.join(folder, "README.md"));
    const binaries = PLATFORMS.map((platform) => [`@agentic-html/${platform}`, VERSION]);
    return { optionalDependencies: Object.fromEntries(binaries) };
  },

  platform(folder) {
    const { platform, arch } = process;
    const binary = path.resolve(options.binary ?? fail("The platform package needs --binary."));
    const said = execFileSync(binary, ["--version"], { encoding: "utf8" }).trim();
    if (said !== `agentic-html ${VERSION}`) fail(`${binary} is ${said}, not ${VERSION}.`);
    const name = platform === "win32" ? "agentic-html.exe" : "agentic-html";
    fs.copyFileSync(binary, path.join(folder, name));
    // deploy/release leaves them beside the binary.
    const notices = path.join(path.dirname(binary), "THIRD-PARTY-LICENSES");
    if (fs.existsSync(notices)) fs.copyFileSync(notices, path.join(folder, path.basename(notices)));
    return {
      name: `@agentic-html/${platform}-${arch}`,
      description: `The agentic-html binary for ${platform} on ${arch}`,
      license: "MIT",
      os: [platform],
      cpu: [arch],
      libc: platform === "linux" ? ["glibc"] : undefined,
      preferUnplugged: true,
    };
  },

  library(folder) {
    const source = inRepo("actors/document/microformats/browser");
    const filter = (/** @type {string} */ file) => !/(\.ts|tsconfig\.json)$/.test(file);
    fs.cpSync(source, folder, { recursive: true, filter });
    const types = path.join(folder, "types");
    const emit = ["--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--outDir", types];
    const tsc = [inRepo("node_modules/typescript/bin/tsc"), "--project", source, ...emit];
    execFileSync(process.execPath, tsc, { stdio: ["ignore", 2, 2] });
    fs.rmSync(path.join(types, "cli"), { recursive: true });
    return {};
  },
};

const { values: options, positionals: wanted } = parseArgs({
  allowPositionals: true,
  options: { out: { type: "string", default: inRepo("target/dist") }, binary: { type: "string" } },
});
if (wanted.length === 0 || !wanted.every((name) => Object.hasOwn(PACKAGES, name))) fail(USAGE);

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "agentic-html-pack-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));
fs.mkdirSync(options.out, { recursive: true });
for (const name of new Set(wanted)) console.log(pack(name, path.join(scratch, name)));

/**
 * @param {string} name
 * @param {string} folder
 */
function pack(name, folder) {
  fs.mkdirSync(folder);
  const [added, file] = [PACKAGES[name](folder), path.join(folder, "package.json")];
  const own = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8")) : {};
  fs.writeFileSync(file, `${JSON.stringify({ ...own, ...added, version: VERSION }, null, 2)}\n`);
  fs.copyFileSync(inRepo("LICENSE"), path.join(folder, "LICENSE"));
  const tarball = execSync("npm pack --loglevel error", { cwd: folder, encoding: "utf8" }).trim();
  fs.copyFileSync(path.join(folder, tarball), path.join(options.out, tarball));
  return path.join(options.out, tarball);
}

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(message);
  process.exit(2);
}
