import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";
import { TIMEOUT_MS } from "./eventually.js";

/**
 * This replaces Playwright's list, which turns off storage partitioning and with it `localStorage`
 * in a frame from another site. What stays off would reach for the network.
 */
const DISABLED_FEATURES = [
  ...["AimEnabled", "HttpsFirstBalancedModeAutoEnable", "HttpsUpgrades", "LensOverlay"],
  ...["MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints", "PreconnectToSearch"],
  "Translate",
];

/** Every window would otherwise load its address bar's pop-ups, in processes of their own. */
const UNUSED_FEATURES = ["WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup", "WebUIOmniboxPopup"];

let launching;

/** A context of the file's one Chromium. It can reach nothing but loopback. */
export async function newContext(t, options = {}) {
  launching ??= chromium.launch({
    executablePath: findChromium(),
    args: [
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE *.localhost",
      "--no-proxy-server",
      "--disable-quic",
      // Without a graphics card, drawing directly costs far less than emulating one.
      "--disable-gpu",
      "--enable-features=WebMCP",
      `--disable-features=${[...DISABLED_FEATURES, ...UNUSED_FEATURES]}`,
    ],
  });
  const browser = await launching;
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
  context.setDefaultTimeout(TIMEOUT_MS);
  t.after(() => context.close());
  return context;
}

export async function closeBrowser() {
  await (await launching)?.close();
}

function findChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const found = process.env.PATH.split(path.delimiter)
    .flatMap((folder) => names.map((name) => path.join(folder, name)))
    .find((file) => fs.existsSync(file));
  if (!found) throw new Error(`None of ${names.join(", ")} is on PATH`);
  return found;
}
