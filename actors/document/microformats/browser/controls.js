// The two ways in which a browser carries out an action that has passed the gates.
// `agentic-html operate --mode browser` evaluates this file too, so it imports nothing.

/**
 * Enters values in a control's inputs as a person would, then submits or clicks it.
 * @param {HTMLElement} control
 * @param {Record<string, unknown>} inputs by `data-agent-param`
 * @param {boolean} crossOrigin whether the control may lead to another origin
 */
export function drive(control, inputs, crossOrigin) {
  // The control's own window, which is not ours if it is in a frame.
  const view = control.ownerDocument?.defaultView;
  if (!view?.HTMLFormElement?.prototype.requestSubmit || !control.isConnected) {
    throw new Error("Browser mode needs the page that a browser is showing, not a parsed copy.");
  }
  // The gates saw the annotated endpoint, but the browser follows the HTML.
  const url = new URL(destination(control) || view.location.href, view.document.baseURI);
  if (!/^https?:$/.test(url.protocol) || (url.origin !== view.location.origin && !crossOrigin)) {
    throw new Error(`The control leads to ${url.href}, which is not on the page's origin.`);
  }
  for (const input of control.querySelectorAll("[data-agent-param]:not(:disabled)")) {
    const name = input.getAttribute("data-agent-param") ?? "";
    if (Object.hasOwn(inputs, name))
      enter(/** @type {HTMLInputElement} */ (input), name, inputs[name]);
  }
  if (!(control instanceof view.HTMLFormElement)) return control.click();
  // A form's inputs shadow its members, so these come from the prototype.
  const { checkValidity, requestSubmit } = view.HTMLFormElement.prototype;
  if (!control.hasAttribute("novalidate") && !checkValidity.call(control)) {
    const input = /** @type {HTMLInputElement | null} */ (control.querySelector(":invalid"));
    throw new Error(`The form refused ${input?.name}: ${input?.validationMessage}`);
  }
  requestSubmit.call(control);
}

/**
 * As `drive`, for a control that was chosen outside the browser.
 * @param {{index: number, name: string, inputs: Record<string, unknown>, crossOrigin: boolean}} wanted
 */
export function driveAt({ index, name, inputs, crossOrigin }) {
  const control = document.querySelectorAll('[data-agent="action"]')[index];
  if (!(control instanceof HTMLElement) || (control.dataset.agentName ?? "") !== name) {
    throw new Error("The page has changed since it was read.");
  }
  drive(control, inputs, crossOrigin);
}

/** @param {HTMLElement} control */
function destination(control) {
  if (control.localName === "form") return control.getAttribute("action");
  const { form, type } = /** @type {HTMLButtonElement} */ (control);
  const submits = form && /^(submit|image)$/.test(type);
  const action = submits && (control.getAttribute("formaction") ?? form.getAttribute("action"));
  return action || control.closest("a[href]")?.getAttribute("href");
}

/**
 * @param {HTMLInputElement} input or any other control
 * @param {string} name
 * @param {unknown} value
 */
function enter(input, name, value) {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  if (input.localName === "input" && /^(checkbox|radio)$/.test(input.type)) {
    const isRadio = input.type === "radio";
    const wanted = text === (isRadio ? input.value : "true");
    if (isRadio && !radioValues(input, name).includes(text)) throw noSuchChoice(name, text);
    if (wanted !== input.checked && (wanted || !isRadio)) input.click();
    return;
  }
  // Frameworks intercept the element's own setter, and would take the event for no change.
  const setter = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(input), "value")?.set;
  if (setter) setter.call(input, text);
  else input.setAttribute("value", text);
  if (input.localName === "select" && input.value !== text) throw noSuchChoice(name, text);
  for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
}

/**
 * @param {HTMLInputElement} radio
 * @param {string} name
 */
function radioValues(radio, name) {
  const inputs = radio.closest('[data-agent="action"]')?.querySelectorAll("input") ?? [];
  const group = [...inputs].filter((input) => input.dataset.agentParam === name && !input.disabled);
  return group.map((input) => input.value);
}

/**
 * @param {string} name
 * @param {string} text
 */
function noSuchChoice(name, text) {
  return new Error(`${JSON.stringify(text)} is not one of the choices for ${name}.`);
}

/**
 * Sends a request, which no redirect can take to another origin. Outside a browser, where `fetch`
 * has no origin to keep to, a redirect is itself the reply.
 * @param {{method: string, url: string, headers: [string, string][], body: string | null, crossOrigin: boolean}} request
 */
export async function send({ method, url, headers, body, crossOrigin }) {
  /** @type {RequestInit} */
  const atHome = globalThis.location ? { mode: "same-origin" } : { redirect: "manual" };
  /** @type {RequestInit} */
  const reach = crossOrigin ? { credentials: "omit", redirect: "error" } : atHome;
  const signal = AbortSignal.timeout(30_000);
  const response = await fetch(url, { method, headers, body, signal, ...reach });
  const shown = [...response.headers].filter(([name]) =>
    /^(content-type|etag|location|retry-after)$/.test(name),
  );
  return { status: response.status, headers: shown, text: await response.text() };
}
