// Keys that are pressed while something is being added are meant for it, so they wait for it.
// If it is refused, they are quoted, and so is the rest of what was being typed.

/** @import { Editor } from "../core/editor.js" */
/** @import { Notice } from "../core/types.js" */

/** After this long, a letter is a shortcut again. */
const PAUSE_MS = 2000;

/**
 * @param {Editor} editor
 * @returns {(event: KeyboardEvent, needsSelection: boolean) => boolean} Whether the key is taken.
 */
export function holding(editor) {
  /** @type {WeakMap<Promise<boolean>, KeyboardEvent[]>} */
  const held = new WeakMap();
  /** @type {{ refusal: Notice, keys: KeyboardEvent[], until: number } | undefined} */
  let stray;
  addEventListener("pointerdown", () => (stray = undefined), { capture: true });

  /** @type {(refusal: Notice, keys: KeyboardEvent[]) => void} */
  const quote = (refusal, keys) => {
    stray = { refusal, keys, until: performance.now() + PAUSE_MS };
    const text = `${refusal.text} Your last keys did nothing${lettersOf(keys)}.`;
    editor.tell({ ...refusal, text });
  };
  /** @type {(keys: KeyboardEvent[], hasCome: boolean) => void} */
  const release = (keys, hasCome) => {
    const { notice } = editor.state.value;
    const text = `The selection changed, so your last keys did nothing${lettersOf(keys)}.`;
    if (hasCome) keys.forEach(pressAgain);
    else if (notice?.isProblem) quote(notice, keys);
    else editor.tell({ text });
  };
  const takeStray = (/** @type {KeyboardEvent} */ event) => {
    const { notice, selection } = editor.state.value;
    if (stray && isTyping(event) && performance.now() < stray.until) {
      quote(stray.refusal, [...stray.keys, event]);
    } else if (event.key === "Enter" && notice?.isProblem && selection.length === 0) {
      // The refusal came before the first key did.
      quote(stray && notice.text.startsWith(stray.refusal.text) ? stray.refusal : notice, []);
    } else stray = undefined;
    if (stray) event.preventDefault();
    return !!stray;
  };
  return (event, needsSelection) => {
    const { arrival } = editor;
    if (!arrival) return takeStray(event);
    const keys = held.get(arrival) ?? [];
    if (!needsSelection && keys.length === 0) return false;
    event.preventDefault();
    stray = undefined;
    held.set(arrival, keys);
    if (keys.push(event) === 1) arrival.then((hasCome) => release(keys, hasCome));
    return true;
  };
}

/** @param {KeyboardEvent} event */
function isTyping({ key, ctrlKey, metaKey }) {
  return !ctrlKey && !metaKey && (key.length === 1 || key === "Enter" || key === "Backspace");
}

/**
 * What the keys would have typed, in brackets.
 * @param {KeyboardEvent[]} keys
 */
function lettersOf(keys) {
  let letters = "";
  for (const { key } of keys.filter(isTyping)) {
    if (key === "Backspace") letters = letters.slice(0, -1);
    else if (key !== "Enter") letters += key;
  }
  return letters && ` (“${letters}”)`;
}

/** @param {KeyboardEvent} event */
function pressAgain(event) {
  const [{ key, ctrlKey, metaKey }, target] = [event, document.activeElement];
  // A made-up key press types nothing.
  if (target instanceof HTMLTextAreaElement && !ctrlKey && !metaKey) {
    if (key.length === 1) document.execCommand("insertText", false, key);
    if (key === "Backspace") document.execCommand("delete");
  }
  for (const type of ["keydown", "keyup"]) target?.dispatchEvent(new KeyboardEvent(type, event));
}
