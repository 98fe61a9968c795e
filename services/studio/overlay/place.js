// The reviewer's place in the page, which the studio carries over to the next version.

/** @import { FromPage, Scroll } from "../web/page/messages.js" */

/** How many scrolled boxes to remember besides the window. */
const MAX_SCROLLERS = 20;
/** How long a page that is still too short has to grow to the reviewer's place. */
const GROWTH_MS = 3000;

/** @type {ResizeObserver | undefined} */
let growth;

export function addressNow() {
  return location.pathname + location.search + location.hash;
}

/**
 * @param {(message: FromPage) => void} send
 * @returns {{ step: () => void, catchUp: () => void }} The first reports a step to a new address,
 * and the second an address that has changed unannounced.
 */
export function reportPlace(send) {
  /** @type {Element[]} */
  let scrollers = [];
  let lastUrl = "";
  const report = (isStep = false) => {
    lastUrl = location.href;
    scrollers = scrollers.filter((each) => each.isConnected).slice(-MAX_SCROLLERS);
    const scrolls = [
      { path: [], x: scrollX, y: scrollY },
      ...scrollers.map((each) => ({ path: pathTo(each), x: each.scrollLeft, y: each.scrollTop })),
    ];
    send({ type: "place", address: addressNow(), isStep, scrolls });
  };
  addEventListener(
    "scroll",
    ({ target }) => {
      if (target instanceof Element && !scrollers.includes(target)) scrollers.push(target);
      report();
    },
    { capture: true, passive: true },
  );
  addEventListener("hashchange", () => report());
  // Slide decks change the fragment with `history.replaceState`, which fires no event.
  const catchUp = () => location.href !== lastUrl && report();
  setInterval(catchUp, 250);
  return { step: () => report(true), catchUp };
}

/**
 * A smooth scroll to the URL's fragment could land after the restored place, and add to it.
 * @returns {() => void} Gives the page its own scrolling back.
 */
export function suspendSmoothScrolling() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync("@layer { :root { scroll-behavior: auto !important } }");
  document.adoptedStyleSheets.push(sheet);
  return () => {
    document.adoptedStyleSheets = document.adoptedStyleSheets.filter((each) => each !== sheet);
  };
}

/**
 * An app may draw its content only after it has loaded, so this is tried again as the page grows.
 * @param {Scroll[]} scrolls
 */
export function restoreScrolls(scrolls) {
  const apply = () => {
    for (const { path, x, y } of scrolls) {
      const scroller = path.length === 0 ? window : elementAt(path);
      scroller?.scrollTo({ left: x, top: y, behavior: "instant" });
    }
    return scrolls.every(({ path, y }) => path.length > 0 || scrollY > y - 1);
  };
  growth?.disconnect();
  if (apply()) return;
  const observer = new ResizeObserver(() => apply() && observer.disconnect());
  const stop = () => observer.disconnect();
  observer.observe(document.body ?? document.documentElement);
  growth = observer;
  setTimeout(stop, GROWTH_MS);
  for (const type of ["wheel", "touchmove"]) {
    addEventListener(type, stop, { once: true, capture: true, passive: true });
  }
}

/**
 * Stamps shift with any insertion earlier in the source. Paths to layout boxes rarely do.
 * @param {Element} element
 * @returns {number[]}
 */
function pathTo(element) {
  const parent = element.parentElement;
  return parent ? [...pathTo(parent), [...parent.children].indexOf(element)] : [];
}

/** @param {number[]} path */
function elementAt(path) {
  /** @type {Element | undefined} */
  let element = document.documentElement;
  for (const index of path) element = element?.children[index];
  return element;
}
