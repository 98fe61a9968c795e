/**
 * Runs before a page's own scripts, and makes time and chance the same in every render.
 * Timers run only when `settle.js` advances the clock, so a carousel always stops on one slide.
 */
export default function freeze() {
  const EPOCH = Date.UTC(2026, 0, 15, 12);
  const FRAME_MS = 16;
  const MAX_CALLBACKS = 2000;
  const WHOLE_TICKS = 50;
  const MAX_ERRORS = 20;

  // Rules are tried at other sizes, and a page that heard of it might fold its menu for good.
  addEventListener("resize", (event) => event.isTrusted && event.stopImmediatePropagation(), true);

  /** What timers go by. */
  let elapsed = 0;
  // Work takes time, so each reading is later than the last: scripts make ids of it, and wait on it in loops.
  let [dateReadings, fineReadings] = [0, 0];
  const today = () => EPOCH + elapsed + ++dateReadings;
  // Schedulers read this one all the time, and put off their work when it has moved far.
  const now = () => elapsed + Math.min(++fineReadings, WHOLE_TICKS) + fineReadings / 256;
  performance.now = now;
  Date.now = today;
  globalThis.Date = new Proxy(Date, {
    construct: (real, given, made) =>
      Reflect.construct(real, given.length ? given : [today()], made),
    apply: (real) => new real(today()).toString(),
  });
  for (const name of /** @type {const} */ (["formatToParts", "format"])) {
    const real = Object.getOwnPropertyDescriptor(Intl.DateTimeFormat.prototype, name);
    Object.defineProperty(Intl.DateTimeFormat.prototype, name, {
      get() {
        const format = real?.get?.call(this) ?? real?.value.bind(this);
        return (date = today()) => format(date);
      },
    });
  }

  // The browser's own are 0 until its window is ready, which differs from render to render.
  Object.assign(window, { outerWidth: screen.width, outerHeight: screen.height });

  let seed = 1;
  Math.random = () => {
    seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
    return seed / 2 ** 32;
  };
  /** @param {number} base */
  const digit = (base) => Math.floor(Math.random() * base);
  Object.assign(crypto, {
    /** @param {ArrayBufferView} view */
    getRandomValues(view) {
      const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
      bytes.set(bytes.map(() => digit(256)));
      return view;
    },
    randomUUID: () =>
      "xxxxxxxx-xxxx-4xxx-8xxx-xxxxxxxxxxxx".replace(/x/g, () => digit(16).toString(16)),
  });

  /** @type {Map<number, {due: number, run: () => void, every: number | undefined}>} */
  const timers = new Map();
  let lastId = 0;
  /** @type {(run: () => void, delay: number, every?: number) => number} */
  const schedule = (run, delay, every) => {
    timers.set(++lastId, { due: elapsed + Math.floor(delay), run, every });
    return lastId;
  };
  /** @type {(repeats: boolean) => (callback: unknown, delay?: unknown, ...given: unknown[]) => number} */
  const timer =
    (repeats) =>
    (callback, delay, ...given) => {
      const call = typeof callback === "function" ? callback : new Function(String(callback));
      const wait = Math.max(Number(delay) || 0, repeats ? 4 : 1);
      return schedule(() => call.apply(globalThis, given), wait, repeats ? wait : undefined);
    };
  /** @param {number} id */
  const cancel = (id) => void timers.delete(id);

  /** Everything counts as in view, since the whole page is captured: lazy content loads and fades in. */
  class SeesEverything extends IntersectionObserver {
    #report;
    /** @type {Map<Element, number>} */
    #pending = new Map();

    /**
     * @param {Function} report
     * @param {IntersectionObserverInit} [options]
     */
    constructor(report, options) {
      super(() => {}, options);
      this.#report = report;
    }

    /** @override @param {Element} target */
    observe(target) {
      const report = () => {
        const box = target.getBoundingClientRect();
        const isIntersecting = target.checkVisibility();
        const intersectionRatio = Number(isIntersecting);
        const boxes = { boundingClientRect: box, intersectionRect: box, rootBounds: box };
        this.#report([{ target, time: now(), isIntersecting, intersectionRatio, ...boxes }], this);
      };
      if (!this.#pending.has(target)) this.#pending.set(target, schedule(report, FRAME_MS));
    }

    /** @override @param {Element} target */
    unobserve(target) {
      cancel(this.#pending.get(target) ?? 0);
      this.#pending.delete(target);
    }

    /** @override */
    disconnect() {
      for (const target of this.#pending.keys()) this.unobserve(target);
    }
  }

  const frame = requestAnimationFrame.bind(globalThis);
  const wait = setTimeout.bind(globalThis);
  const Channel = MessageChannel;
  /** Lets promises and events run, as they do between real timers. */
  const nextTask = () =>
    new Promise((resolve) => {
      const { port1, port2 } = new Channel();
      port1.onmessage = resolve;
      port2.postMessage(null);
    });

  /** @param {number} span Milliseconds. */
  async function advance(span) {
    const end = elapsed + span;
    for (let count = 0; count < MAX_CALLBACKS; count++) {
      let next;
      for (const entry of timers) if (entry[1].due <= (next ? next[1].due - 1 : end)) next = entry;
      if (!next) break;
      const [id, due] = next;
      elapsed = Math.max(elapsed, due.due);
      if (due.every) due.due += Math.floor(due.every);
      else cancel(id);
      try {
        due.run();
      } catch (error) {
        reportError(error);
      }
      await nextTask();
    }
    elapsed = Math.max(elapsed, end);
  }

  /** @type {{message: string, file: string, element: number | null}[]} */
  const errors = [];
  /** @type {(what: string, file: string) => void} */
  const record = (what, file) => {
    const message = what.slice(0, 300).toWellFormed();
    const stamps = Reflect.get(window, Symbol.for("agentic-html.stamps"));
    const element = Number(stamps?.of(document.currentScript)) || null;
    if (errors.length < MAX_ERRORS && errors.every((known) => known.message !== message))
      errors.push({ message, file, element });
  };
  addEventListener("error", ({ message, filename }) => record(String(message), filename ?? ""));
  addEventListener("unhandledrejection", ({ reason }) => {
    // A browser that nobody uses may not play sound or read the clipboard.
    if (!(reason instanceof Error) || /^(NotAllowed|Abort)Error$/.test(reason.name)) return;
    const file = reason.stack?.match(/(https?:\S+?):\d+:\d+/)?.[1];
    record(`Uncaught (in promise) ${reason}`, file ?? "");
  });

  /** What `tour.js` is to scroll. @type {Set<EventTarget>} */
  const listening = new Set();
  EventTarget.prototype.addEventListener = new Proxy(EventTarget.prototype.addEventListener, {
    apply(listen, target, given) {
      if (given[0] === "scroll") listening.add(target ?? window);
      return Reflect.apply(listen, target, given);
    },
  });

  Object.assign(globalThis, {
    setTimeout: timer(false),
    setInterval: timer(true),
    /** @param {FrameRequestCallback} callback */
    requestAnimationFrame: (callback) => schedule(() => callback(now()), FRAME_MS),
    /** @param {IdleRequestCallback} callback */
    requestIdleCallback: (callback) =>
      schedule(() => callback({ didTimeout: false, timeRemaining: () => 50 }), FRAME_MS),
    clearTimeout: cancel,
    clearInterval: cancel,
    cancelAnimationFrame: cancel,
    cancelIdleCallback: cancel,
    IntersectionObserver: SeesEverything,
    print() {},
    open: () => null,
    [Symbol.for("agentic-html.clock")]: { advance, frame, wait, listening },
    [Symbol.for("agentic-html.errors")]: errors,
  });

  // It is this version that is to be judged, not the page that it redirects to.
  globalThis.navigation?.addEventListener("navigate", (event) => {
    if (window === top && !event.destination.sameDocument) event.preventDefault();
  });
}
