/**
 * Scrolls to the foot of a page that listens for it, as a reader would, and back. What that reveals stays.
 * It takes the same page time however long the page is, so that two versions stop on the same slide.
 * @param {{maxHeight: number}} options
 */
export default async function tour({ maxHeight }) {
  const [DOWN_MS, PAUSE_MS, BACK_MS] = [1200, 300, 1000];
  const [MIN_STEPS, MAX_STEPS] = [20, 80];
  const REVEALING = [
    "opacity",
    "visibility",
    "transform",
    "translate",
    "scale",
    "filter",
    "clipPath",
  ];

  /** @type {import("./settle.js").Clock} */
  const clock = Reflect.get(window, Symbol.for("agentic-html.clock"));
  const page = document.scrollingElement;
  const heard = [...clock.listening];
  const panels = heard.filter((it) => it instanceof Element).filter((it) => it !== page);
  const isHeard = window.onscroll || document.onscroll || heard.length > panels.length;
  const scrollers = panels.filter((panel) => /auto|scroll/.test(getComputedStyle(panel).overflowY));
  if (page && isHeard) scrollers.push(page);
  if (!scrollers.length) return;

  const routes = scrollers.map((box) => ({
    box,
    home: box === page ? 0 : box.scrollTop,
    end: Math.min(box.scrollHeight - box.clientHeight, maxHeight),
  }));
  /** @type {(box: Element, top: number) => void} */
  const scroll = (box, top) => {
    const from = box.scrollTop;
    box.scrollTo({ top, behavior: "instant" });
    if (box.scrollTop === from) return;
    (box === page ? document : box).dispatchEvent(new Event("scroll", { bubbles: box === page }));
  };

  /** @param {Element} element */
  const opacityOf = (element) => {
    const { opacity, visibility } = getComputedStyle(element);
    return visibility === "visible" ? Number(opacity) : 0;
  };
  /** @type {(element: Element | null) => boolean} */
  const isPinned = (element) =>
    element !== null &&
    (/fixed|sticky/.test(getComputedStyle(element).position) || isPinned(element.parentElement));
  const isBelow = (/** @type {Element} */ element) =>
    element.getBoundingClientRect().bottom + scrollY > innerHeight;
  const awaited = [...document.querySelectorAll("body *")].filter(
    (it) => it.checkVisibility() && opacityOf(it) < 0.5 && isBelow(it) && !isPinned(it),
  );

  const finishMotion = () => {
    for (const animation of document.getAnimations()) {
      const { endTime } = animation.effect?.getComputedTiming() ?? {};
      if (Number.isFinite(endTime) && animation.playbackRate) animation.finish();
    }
  };
  /** How each looked at its plainest. @type {Map<Element, Keyframe>} */
  const revealed = new Map();
  const look = () => {
    if (awaited.length) finishMotion();
    for (const element of awaited) {
      if (opacityOf(element) < Number(revealed.get(element)?.opacity ?? 0.9)) continue;
      const style = getComputedStyle(element);
      revealed.set(
        element,
        Object.fromEntries(REVEALING.map((it) => [it, Reflect.get(style, it)])),
      );
    }
  };

  // The browser's own events come when it next draws, which is not the same in every render.
  const mute = (/** @type {Event} */ event) => event.isTrusted && event.stopImmediatePropagation();
  addEventListener("scroll", mute, true);
  const windows = Math.max(...routes.map(({ box, end }) => end / (box.clientHeight || 1)));
  const steps = Math.min(Math.max(Math.ceil(windows * 1.25), MIN_STEPS), MAX_STEPS);
  for (let step = 1; step <= steps; step++) {
    for (const { box, end } of routes) scroll(box, (end * step) / steps);
    await clock.advance(Math.floor(DOWN_MS / steps));
    look();
  }
  await clock.advance(PAUSE_MS + (DOWN_MS % steps));
  look();
  for (const { box, home } of routes) scroll(box, home);
  await clock.advance(BACK_MS);
  await new Promise((resolve) => clock.frame(resolve));
  removeEventListener("scroll", mute, true);

  // An animation holds a look without changing the page's own styles.
  finishMotion();
  for (const [element, frame] of revealed)
    if (opacityOf(element) < 0.5) element.animate([frame, frame], { fill: "forwards" });
}
