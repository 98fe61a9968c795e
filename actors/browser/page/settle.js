/**
 * @typedef {object} Clock What `freeze.js` leaves behind.
 * @property {(span: number) => Promise<void>} advance
 * @property {typeof requestAnimationFrame} frame The real one.
 * @property {typeof setTimeout} wait The real one.
 * @property {Set<EventTarget>} listening What has a listener for scrolling.
 */

/**
 * Brings a page to rest: lets a moment of its time pass, loads what is lazy and ends its animations.
 * Frames of the same origin are included.
 * @param {{span: number}} options Milliseconds of the page's time.
 */
export default async function settle({ span }) {
  const TIMEOUT_MS = 3000;
  const STILL =
    "*, ::before, ::after { caret-color: transparent !important; scroll-behavior: auto !important }";

  /** @type {(view: Window) => Clock | undefined} */
  const clockOf = (view) => Reflect.get(view, Symbol.for("agentic-html.clock"));
  const clock = clockOf(window);
  if (!clock) throw new Error("the page replaced its window");

  /** @type {(root: Document | ShadowRoot) => (Document | ShadowRoot)[]} */
  const rootsIn = (root) => [
    root,
    ...[...root.querySelectorAll("*")].flatMap((element) => {
      const inner =
        element.shadowRoot ?? /** @type {HTMLIFrameElement} */ (element).contentDocument;
      return inner ? rootsIn(inner) : [];
    }),
  ];

  /** @param {Document | ShadowRoot} root */
  function stopMotion(root) {
    for (const animation of root.getAnimations()) {
      try {
        animation.finish();
        // One that scrolling drives may end by fading out again.
        const target = /** @type {KeyframeEffect | null} */ (animation.effect)?.target;
        const isScrolled = animation.timeline !== target?.ownerDocument.timeline;
        if (isScrolled && !target?.checkVisibility({ opacityProperty: true })) animation.cancel();
      } catch {
        // It has no end.
        animation.cancel();
      }
    }
    for (const marquee of root.querySelectorAll("marquee")) marquee.stop();
    for (const video of root.querySelectorAll("video")) {
      video.autoplay = false;
      video.pause();
      if (video.currentTime) video.currentTime = 0;
    }
  }

  /** @param {Document | ShadowRoot} root */
  async function rest(root) {
    const view = "defaultView" in root ? root.defaultView : null;
    if (view) {
      const sheet = new view.CSSStyleSheet();
      sheet.replaceSync(STILL);
      Reflect.set(sheet, Symbol.for("agentic-html.sheet"), true);
      root.adoptedStyleSheets.push(sheet);
      stopMotion(root);
      await clockOf(view)?.advance(span);
    }
    for (const lazy of root.querySelectorAll("[loading=lazy i]"))
      lazy.setAttribute("loading", "eager");
    // Layout is what asks for fonts and backgrounds.
    view?.document.documentElement?.getBoundingClientRect();
    const images = [...root.querySelectorAll("img")].filter((image) => !image.complete);
    await Promise.race([
      Promise.allSettled([view?.document.fonts.ready, ...images.map((image) => image.decode())]),
      new Promise((resolve) => clock?.wait(resolve, TIMEOUT_MS)),
    ]);
    stopMotion(root);
  }

  for (const root of rootsIn(document)) await rest(root);
  // Resize observers and the events that end animations wait for a frame.
  await new Promise((resolve) => clock.frame(resolve));
  stopMotion(document);
}
