import { h } from "../ui/dom.js";
import { section } from "./parts.js";

/** @import { Commands } from "../core/api.js" */

const UNITS = ["bytes", "kB", "MB", "GB", "TB"];

/** @param {number} number */
const count = (number) => number.toLocaleString();

/** @param {number} bytes */
function size(bytes) {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), UNITS.length - 1);
  return `${(bytes / 1000 ** power).toLocaleString([], { maximumFractionDigits: 1 })} ${UNITS[power]}`;
}

/**
 * @param {string} label
 * @param {number} used
 * @param {number | undefined} quota
 * @param {(amount: number) => string} spell
 */
function gauge(label, used, quota, spell) {
  const limit = h("small", {}, quota === undefined ? " no limit" : ` of ${spell(quota)}`);
  const bar =
    quota !== undefined &&
    h("progress", { value: String(used), max: String(quota), "aria-label": label });
  const isFull = quota !== undefined && used >= quota;
  const advice = "Full. Delete old reviews, or ask whoever runs this server for more.";
  const warning = isFull && h("p", { class: "form-error" }, advice);
  return h("div", {}, h("dt", {}, label), h("dd", {}, spell(used), limit, bar, warning));
}

/** @param {Commands} team */
export function usageSection(team) {
  return section("Usage", async () => {
    const { usage, quotas } = (await team.call("get_tenant", {})).tenant;
    const rates = Object.entries({
      "calls a minute": quotas.calls_per_minute,
      "renders an hour": quotas.renders_per_hour,
      "open streams": quotas.open_streams,
    }).flatMap(([words, quota]) => (quota === undefined ? [] : `${count(quota)} ${words}`));
    const gauges = [
      gauge("Reviews", usage.sessions, quotas.sessions, count),
      gauge("Storage", usage.bytes, quotas.bytes, size),
    ];
    return h(
      "div",
      {},
      h("dl", { class: "gauges" }, ...gauges),
      rates.length > 0 && h("p", { class: "aside" }, `At most ${rates.join(", ")}.`),
    );
  });
}
