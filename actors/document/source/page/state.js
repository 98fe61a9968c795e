// What an element shows that its markup does not say, written as attributes.

import { portableCss, portableSrcset, portableUrl } from "./urls.js";

const URL_ATTRIBUTES = new Set(["href", "src", "poster", "action", "formaction", "xlink:href"]);
/** These differ from load to load, or are only for tools. */
const UNSTEADY_ATTRIBUTE =
  /^(nonce|data-astro-source-.*|data-vite-dev-id|data-agentic-.*|data-v-inspector|server-render-time|client-render-time)$/;
const SECRET_FIELD = /password|one-time-code|cc-number|cc-csc/;
const MAX_PICTURE_LENGTH = 2 << 20;
/** Stands in for `:modal` and `:popover-open`, which only a script can bring about. */
const TOP_LAYER = "data-top-layer";

/** @param {Element} element */
export function shownAttributes(element) {
  /** @type {Map<string, string>} */
  const attributes = new Map();
  // A form's fields hide its properties, by their names.
  for (const name of Element.prototype.getAttributeNames.call(element)) {
    const value = element.getAttribute(name) ?? "";
    if (UNSTEADY_ATTRIBUTE.test(name)) continue;
    if (URL_ATTRIBUTES.has(name)) attributes.set(name, portableUrl(value));
    else if (name === "srcset") attributes.set(name, portableSrcset(value));
    else if (name === "style") attributes.set(name, portableCss(value));
    else attributes.set(name, value);
  }
  /** @type {(name: string, value: string | false | undefined) => void} */
  const put = (name, value) => {
    if (typeof value === "string") attributes.set(name, value);
    else attributes.delete(name);
  };
  /** @param {string} css */
  const addStyle = (css) => put("style", [attributes.get("style"), css].filter(Boolean).join(";"));

  if (element instanceof HTMLInputElement) {
    const { type, value, checked, autocomplete } = element;
    if (type === "checkbox" || type === "radio") put("checked", checked && "");
    else if (/hidden|file/.test(type) || SECRET_FIELD.test(type + autocomplete))
      put("value", false);
    else if (value !== element.defaultValue) put("value", value);
  } else if (element instanceof HTMLOptionElement) {
    put("selected", element.selected && "");
  } else if (element instanceof HTMLMetaElement && /csrf|nonce/i.test(element.name)) {
    put("content", false);
  } else if (element instanceof HTMLImageElement && element.src.startsWith("blob:")) {
    put("src", pictureOf(element, element.naturalWidth, element.naturalHeight));
  } else if (element instanceof HTMLCanvasElement) {
    const picture = pictureOf(element, element.width, element.height);
    if (picture) addStyle(`background:url(${picture}) 0 0/100% 100% no-repeat content-box`);
  }
  if (element.matches("dialog:modal, :popover-open")) {
    put(TOP_LAYER, element.matches(":modal") ? "modal" : "popover");
    addStyle(topLayerStyle(element));
  }
  return attributes;
}

/**
 * Makes the selectors of states that need a script match in a page that has none.
 * @param {string} css
 */
export function withoutScriptedStates(css) {
  return css
    .replace(/(?<!\\):defined\b/g, ":is(*, :root)")
    .replace(/(?<!\\):modal(?![\w-])/g, `[${TOP_LAYER}="modal"]`)
    .replace(/(?<!\\):popover-open\b/g, `[${TOP_LAYER}="popover"]`);
}

/** @param {Element} element */
function topLayerStyle(element) {
  const style = getComputedStyle(element);
  const kept = ["display", "position", "top", "right", "bottom", "left", "max-width", "max-height"];
  const declarations = [...kept, "margin", "overflow"].map(
    (property) => `${property}:${style.getPropertyValue(property)}`,
  );
  const backdrop = `0 0 0 200vmax ${getComputedStyle(element, "::backdrop").backgroundColor}`;
  const shadows = style.boxShadow === "none" ? [backdrop] : [style.boxShadow, backdrop];
  return [...declarations, "z-index:2147483647", `box-shadow:${shadows}`].join(";");
}

/**
 * @param {CanvasImageSource} image
 * @param {number} width
 * @param {number} height
 */
function pictureOf(image, width, height) {
  try {
    const copy = Object.assign(document.createElement("canvas"), { width, height });
    copy.getContext("2d")?.drawImage(image, 0, 0);
    const png = copy.toDataURL();
    const url = png.length > MAX_PICTURE_LENGTH ? copy.toDataURL("image/webp", 0.8) : png;
    return url.length > MAX_PICTURE_LENGTH ? undefined : url;
  } catch {
    // It is empty, or holds pixels from another origin.
    return undefined;
  }
}
