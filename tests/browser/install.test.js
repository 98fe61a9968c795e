// Installing without Rust: through npx, and by the script for release archives.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { serve } from "../fixtures/shop/shop.js";
import { BARE_ENV, run, shellWord } from "./support/command.js";
import { pack, scratchFolder, succeed } from "./support/packages.js";
import { BINARY, REPO } from "./support/server.js";

const hash = (algorithm, bytes, encoding) => createHash(algorithm).update(bytes).digest(encoding);

/** An npm registry that has these tarballs and nothing else. */
async function registryOf(t, tarballs) {
  const replies = new Map();
  const { url } = await serve(t, (it) => replies.get(decodeURIComponent(it.url)) ?? [404, {}]);
  for (const file of tarballs) {
    const manifest = JSON.parse(await succeed("tar", ["-xzOf", file, "package/package.json"]));
    const [bytes, route] = [fs.readFileSync(file), `/-/${path.basename(file)}`];
    const dist = { tarball: url + route, integrity: `sha512-${hash("sha512", bytes, "base64")}` };
    const { name, version } = manifest;
    const versions = { [version]: { ...manifest, dist } };
    replies.set(`/${name}`, [200, { name, "dist-tags": { latest: version }, versions }]);
    replies.set(route, [200, bytes]);
  }
  return url;
}

/** A folder for PATH with these programs alone. */
function only(folder, programs) {
  fs.mkdirSync(folder);
  for (const name of programs) {
    const places = process.env.PATH.split(path.delimiter).map((it) => path.join(it, name));
    fs.symlinkSync(places.find(fs.existsSync), path.join(folder, name));
  }
  return folder;
}

test("npx runs the loop with no Rust, and what it sets up outlives npm's cache", async (t) => {
  const folders = [];
  t.after(() => Promise.all(folders.map((cwd) => run(["stop"], { cwd }))));
  const home = scratchFolder(t);
  const [cwd, cache, binary] = ["project", "cache", "agentic-html"].map((it) =>
    path.join(home, it),
  );
  fs.mkdirSync(path.join(cwd, ".git"), { recursive: true });
  fs.mkdirSync(path.join(cwd, "docs"));
  folders.push(cwd);
  // Its symbols would only make packing slower.
  await succeed("strip", ["-o", binary, BINARY]);
  const env = {
    ...BARE_ENV,
    HOME: home,
    PATH: only(path.join(home, "bin"), ["node", "npx", "sh"]),
    npm_config_cache: cache,
    npm_config_registry: await registryOf(
      t,
      await pack(home, "launcher", "platform", "--binary", binary),
    ),
    npm_config_update_notifier: "false",
  };
  const npx = async (words, from = cwd) =>
    JSON.parse(
      await succeed("npx", ["-y", "agentic-html", ...words, "--json"], { cwd: from, env }),
    );
  const read = (file) => fs.readFileSync(path.join(cwd, file), "utf8");

  fs.writeFileSync(path.join(cwd, "page.html"), "<h1 class=top>Ship</h1>");
  const { url, version_id } = await npx(["preview", "page.html"]);
  const note = [{ anchor_element: { selector: "h1" }, comment: "Say more" }];
  await npx(["annotations", "submit", version_id, "--annotations", JSON.stringify(note)]);
  assert.match(JSON.stringify(await npx(["wait"])), /Say more/);
  const patches = [{ selector: "h1", action: "set_text", content: "Ship it" }];
  const words = ["--version-id", version_id, "--patches", JSON.stringify(patches)];
  await npx(["patch", "apply", ...words]);
  assert.equal(read("page.html"), "<h1 class=top>Ship it</h1>");
  const wrong = await run(["-y", "agentic-html", "inspect", "none.html"], {
    program: "npx",
    cwd,
    env,
  });
  assert.equal(wrong.status, 2, "the binary's exit status is the launcher's");

  await npx(["skills", "install", "claude", "codex", "vscode"], path.join(cwd, "docs"));
  assert.deepEqual((await npx(["skills", "install", "claude"])).changed_locally, []);
  const advice = read(".claude/skills/agentic-html/SKILL.md").match(/write `npx -y agentic-html`/g);
  assert.equal(advice.length, 1);
  assert.match(
    read(".codex/config.toml"),
    /command = "npx"\nargs = \["-y", "agentic-html", "mcp"\]/,
  );
  assert.equal(JSON.parse(read(".vscode/mcp.json")).servers["agentic-html"].command, "npx");

  fs.rmSync(cache, { recursive: true });
  assert.equal((await fetch(url)).status, 200, "the server goes on without its file");
  await succeed(BINARY, ["stop"], { cwd });
  const client = new Client({ name: "test", version: "1" });
  const entry = JSON.parse(read(".mcp.json")).mcpServers["agentic-html"];
  await client.connect(new StdioClientTransport({ ...entry, cwd, env }));
  try {
    const call = { name: "agentic_html_preview_html", arguments: { file_path: "page.html" } };
    const { isError, content } = await client.callTool(call);
    assert.ok(!isError, content[0].text);
  } finally {
    await client.close();
  }
});

test("the install script takes deploy/release's archive only if its checksum matches", async (t) => {
  const folder = scratchFolder(t);
  // A script that runs the binary is much quicker to compress.
  const binary = path.join(folder, "agentic-html");
  fs.writeFileSync(binary, `#!/bin/sh\nexec ${shellWord(BINARY)} "$@"\n`, { mode: 0o755 });
  const env = { ...process.env, CARGO_TARGET_DIR: folder };
  const archive = (await succeed(path.join(REPO, "deploy/release"), [binary], { env })).trim();
  const [name, bytes] = [path.basename(archive), fs.readFileSync(archive)];

  await t.test("cargo binstall's templates name that archive, and the binary in it", async () => {
    const manifest = fs.readFileSync(path.join(REPO, "services/cli/Cargo.toml"), "utf8");
    const version = (await succeed(BINARY, ["--version"])).trim().split(" ")[1];
    const target = (await succeed("rustc", ["--print", "host-tuple"], { env })).trim();
    const values = {
      repo: "R",
      name: "agentic-html",
      bin: "agentic-html",
      "binary-ext": "",
      version,
      target,
    };
    const filled = (key) =>
      manifest.match(`\n${key} = "(.*)"`)[1].replace(/\{ (\S+) \}/g, (_, gap) => values[gap]);
    assert.equal(filled("pkg-url"), `R/releases/download/v${version}/${name}`);
    assert.ok((await succeed("tar", ["-tzf", archive])).split("\n").includes(filled("bin-dir")));
  });

  const sums = `${"0".repeat(64)}  agentic-html-1.0.0-other.tar.gz\n${hash("sha256", bytes, "hex")}  ${name}\n`;
  const files = {};
  const { url } = await serve(t, (it) => (it.url in files ? [200, files[it.url]] : [404]));
  const to = path.join(folder, "my bin");
  const install = (from, listed, served) => {
    Object.assign(files, { "/SHA256SUMS": listed, [`/${name}`]: served });
    return run([path.join(REPO, "deploy/install.sh"), "--from", from, "--to", to], {
      program: "sh",
    });
  };
  assert.match((await install(url, sums, bytes)).stdout, /Installed agentic-html \d/);
  assert.match(await succeed(path.join(to, "agentic-html"), ["--help"]), /preview/);

  fs.writeFileSync(path.join(to, "agentic-html"), "the one from before");
  for (const [attempt, complaint] of [
    [[url, sums, Buffer.concat([bytes, Buffer.from([0])])], /does not match its checksum/],
    [[url, sums.split("\n")[0], bytes], /lists no archive/],
    [[`${url}/gone`, sums, bytes], /could not download/],
    [[url.replace("http", "ftp"), sums, bytes], /must be an https URL/],
  ]) {
    const { status, stderr } = await install(...attempt);
    assert.match(stderr, complaint);
    assert.deepEqual([status, fs.readdirSync(to)], [1, ["agentic-html"]]);
    assert.equal(fs.readFileSync(path.join(to, "agentic-html"), "utf8"), "the one from before");
  }
});
