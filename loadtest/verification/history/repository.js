// A repository's commits and files, read with git. Nothing is checked out.

import { execFileSync, spawnSync } from "node:child_process";

const MAX_FILE_BYTES = 64 << 20;

export class Repository {
  /** @param {string} folder A clone, with a work tree or without. */
  constructor(folder) {
    this.command = ["-C", folder];
  }

  /** What git prints, or undefined if it fails. */
  try(...words) {
    const run = spawnSync("git", [...this.command, ...words], { maxBuffer: MAX_FILE_BYTES });
    return run.status === 0 ? run.stdout : undefined;
  }

  lines(...words) {
    return execFileSync("git", [...this.command, ...words], {
      encoding: "utf8",
      maxBuffer: MAX_FILE_BYTES,
    })
      .split("\n")
      .filter(Boolean);
  }

  has(commit) {
    return this.try("cat-file", "-e", `${commit}^{commit}`) !== undefined;
  }

  /** A commit's files. Those that were asked for and found are in `read`. */
  files(commit) {
    const read = new Map();
    const get = (path) => {
      const bytes = read.get(path) ?? this.try("cat-file", "blob", `${commit}:${path}`);
      if (bytes) read.set(path, bytes);
      return bytes;
    };
    return { get, read };
  }
}
