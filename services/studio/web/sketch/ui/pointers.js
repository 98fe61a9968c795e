// Turns a mouse, a pen, fingers and the wheel into gestures and changes of view.

import { around, centreOf, distance } from "../core/geometry.js";
import { draftAt, drawing, gestureFor, gripAt } from "./gestures.js";
import { itemAt, solidAt } from "./picking.js";

/** @import { Gesture, Point } from "../core/types.js" */
/** @import { SketchCanvas } from "./sketch-canvas.js" */

const DRAG_PX = { touch: 8, other: 3 };
const DOUBLE_TAP_MS = 400;
const WHEEL_LINE_PX = 16;

/**
 * @param {SketchCanvas} canvas
 * @param {HTMLElement} surface
 * @returns {() => boolean} Abandons the gesture under way, and says whether there was one.
 */
export function followPointers(canvas, surface) {
  const { editor, view } = canvas;
  /** @type {Map<number, Point>} Where each pointer that is down was last, in the window. */
  const down = new Map();
  /** @type {{ gesture: Gesture & { pans?: boolean }, from: Point, hasMoved: boolean } | undefined} */
  let press;
  /** @type {(Point & { time: number }) | undefined} */
  let lastClick;
  /** By the system's own double-click speed, which people set to suit their hands. */
  let isSecondPress = false;

  const inWindow = (/** @type {MouseEvent} */ { clientX, clientY }) => {
    const { x, y } = surface.getBoundingClientRect();
    return { x: clientX - x, y: clientY - y };
  };
  const release = () => {
    const ended = press;
    press = undefined;
    canvas.show({});
    if (ended?.hasMoved && !ended.gesture.pans) editor.endGesture();
    return !!ended;
  };

  /** @type {(at: Point, event: PointerEvent) => void} */
  const hover = (at, event) => {
    const { name } = editor.state.value.tool;
    const grip = name === "select" ? gripAt(canvas, at, event) : undefined;
    surface.dataset.grip = grip ? `${"n s"[grip.y * 2]}${"w e"[grip.x * 2]}`.trim() : "";
    if (name === "select") canvas.show({ hovered: itemAt(editor, at, view.zoom) });
    else if (name === "flow" || name === "note") canvas.show({ hovered: solidAt(editor, at) });
    else if (name !== "hand") canvas.show({ draft: draftAt(canvas, at, undefined, event) });
  };

  surface.addEventListener("pointerdown", (event) => {
    if (event.button > 1) return;
    surface.focus({ preventScroll: true, focusVisible: false });
    surface.setPointerCapture(event.pointerId);
    isSecondPress = false;
    const from = inWindow(event);
    down.set(event.pointerId, from);
    // A second finger makes it a pinch.
    if (down.size > 1) release();
    else press = { gesture: gestureFor(canvas, view.toCanvas(from), event), from, hasMoved: false };
  });

  surface.addEventListener("pointermove", (event) => {
    const [at, was] = [inWindow(event), down.get(event.pointerId)];
    if (!was) return hover(view.toCanvas(at), event);
    down.set(event.pointerId, at);
    const other = [...down.values()].find((point) => point !== at);
    if (other) {
      view.pan((at.x - was.x) / 2, (at.y - was.y) / 2);
      return view.scale(
        (distance(at, other) || 1) / (distance(was, other) || 1),
        centreOf(around([at, other])),
      );
    }
    if (!press) return;
    if (!press.hasMoved) {
      if (distance(at, press.from) < DRAG_PX[event.pointerType === "touch" ? "touch" : "other"])
        return;
      press.hasMoved = true;
      if (!press.gesture.pans) editor.beginGesture();
    }
    press.gesture.move(view.toCanvas(at), event);
  });

  surface.addEventListener("pointerup", (event) => {
    const [at, { tool }] = [inWindow(event), editor.state.value];
    const point = view.toCanvas(at);
    // The press began on the palette, which put a block or a frame in hand.
    if (!down.delete(event.pointerId) && tool.type && event.button === 0) {
      surface.focus({ preventScroll: true, focusVisible: false });
      drawing(canvas, point, event).end(point, false);
    }
    const isClick = press && !press.hasMoved && tool.name === "select" && !event.shiftKey;
    press?.gesture.end(point, press.hasMoved);
    release();
    const first = lastClick;
    lastClick = isClick ? { ...at, time: event.timeStamp } : undefined;
    if (!isClick || !first || distance(at, first) >= 12) return;
    if (isSecondPress || event.timeStamp - first.time < DOUBLE_TAP_MS)
      editor.state.update({ typing: itemAt(editor, point, view.zoom) });
  });

  surface.addEventListener(
    "lostpointercapture",
    ({ pointerId }) => down.delete(pointerId) && release(),
  );
  surface.addEventListener("pointerleave", () => press || canvas.show({}));
  surface.addEventListener("mousedown", (event) => {
    isSecondPress = event.detail === 2;
    // The mouse events that follow a tap would take the focus from a label that it opened.
    event.preventDefault();
  });
  surface.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX;
      const [x, y] = [event.deltaX * unit, event.deltaY * unit];
      // A trackpad's pinch comes as small steps with Ctrl, and a wheel's notch as one large one.
      if (event.ctrlKey || event.metaKey)
        view.scale(Math.exp((-Math.sign(y) * Math.min(Math.abs(y), 24)) / 100), inWindow(event));
      else if (event.shiftKey) view.pan(-x - y, 0);
      else view.pan(-x, -y);
    },
    { passive: false },
  );
  return release;
}
