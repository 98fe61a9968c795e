// An action with its hints and parameters.

/** @import { Action, Param, Resource } from "./types.js" */
import {
  among,
  annotation,
  attribute,
  filled,
  isDisabled,
  readable,
  textOf,
  typehintOf,
  withHidden,
} from "./page.js";
import { amount, flag, isObject, parseJson, whole } from "./values.js";

/**
 * @param {Element} element
 * @param {Resource | undefined} owner
 * @param {Map<string | undefined, Resource>} byId
 * @returns {Action}
 */
export function readAction(element, owner, byId) {
  const target = filled(element, "target") ?? owner?.id;
  const method = annotation(element, "method")?.toUpperCase();
  const [response, headers] = ["response", "headers"]
    .map((name) => parseJson(annotation(element, name)))
    .map((value) => (isObject(value) ? value : undefined));
  const hints = readHints(element);
  const params = readable(element, '[data-agent-param]:not([data-agent-param=""])').map(readParam);
  const action = {
    name: filled(element, "name"),
    method: among("GET HEAD OPTIONS PUT PATCH DELETE", method) ?? "POST",
    endpoint: filled(element, "endpoint"),
    target,
    description: describe(element) || undefined,
    onSuccess: filled(element, "on-success"),
    response,
    idempotent: flag(annotation(element, "idempotent")),
    crossOrigin: flag(annotation(element, "cross-origin")),
    headers,
    hints: Object.values(hints).some((hint) => hint !== undefined) ? hints : undefined,
    params: params.length > 0 ? params : undefined,
  };
  return withHidden(action, {
    element,
    targetVersion: (target === owner?.id ? owner : byId.get(target))?.version,
    hasUnreadableCost: annotation(element, "cost") !== undefined && hints.cost === undefined,
  });
}

/** @param {Element} element */
function describe(element) {
  const describedBy = () =>
    (attribute(element, "aria-describedby") ?? "")
      .split(/\s+/)
      .map((id) => element.ownerDocument.getElementById(id))
      .map((describer) => describer && textOf(describer).trim())
      .filter(Boolean)
      .join(" ");
  return (
    annotation(element, "description") ||
    attribute(element, "aria-label") ||
    describedBy() ||
    attribute(element, "title") ||
    textOf(element).trim()
  );
}

/** @param {Element} element */
function readHints(element) {
  const cost = amount(annotation(element, "cost"));
  return {
    role: among("primary secondary danger", annotation(element, "role")),
    risk: among("low medium high", annotation(element, "risk")),
    humanPreferred: flag(annotation(element, "human-preferred")) || undefined,
    reversible: flag(annotation(element, "reversible")),
    cost,
    costCurrency: cost === undefined ? undefined : filled(element, "cost-currency"),
  };
}

/**
 * @param {Element} element
 * @returns {Param}
 */
function readParam(element) {
  const isRequired =
    element.hasAttribute("required") ||
    [annotation(element, "required"), attribute(element, "aria-required")].includes("true");
  const param = {
    name: annotation(element, "param") ?? "",
    typehint: typehintOf(element),
    required: isRequired || undefined,
    value: liveValue(element),
    min: whole(annotation(element, "min")),
    max: whole(annotation(element, "max")),
    disabled: isDisabled(element) || undefined,
  };
  return withHidden(param, {
    chosen: element.matches('input[type="radio" i]:not(:checked)') ? undefined : param.value,
  });
}

/**
 * What the control holds now, so that a person confirms what would really be submitted.
 * @param {Element} control
 */
function liveValue(control) {
  const stated = attribute(control, "value");
  if (control instanceof HTMLSelectElement) {
    const option = control.selectedOptions[0] ?? control.options[0];
    return option && (attribute(option, "value") ?? textOf(option));
  }
  if (control instanceof HTMLTextAreaElement) return control.value || stated;
  if (!(control instanceof HTMLInputElement) || control.type === "radio") return stated;
  if (control.type === "checkbox") return String(control.checked);
  return control.value === control.defaultValue ? stated : control.value;
}
