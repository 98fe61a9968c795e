// An action with its hints and parameters.

/** @import { Item } from "./tree.js" */
/** @import { Action, Hints, Param, Resource } from "./types.js" */
import { amount, flag, isObject, parseJson, whole, withHidden } from "./values.js";
import { typehintOf, wordOf } from "./vocabulary.js";

/** What one parameter counts for in a page's budget, since nested actions repeat them. */
const PARAM_SIZE = 96;

/** @typedef {Map<string | undefined, Item>} ById */

/**
 * @param {Item} item
 * @param {Resource | undefined} owner
 * @param {{elements: ById, resources: ById}} lookups
 * @returns {Action}
 */
export function readAction(item, owner, { elements, resources }) {
  const target = item.tree.copy(item.filled("target") ?? owner?.id);
  const [response, headers] = ["response", "headers"]
    .map((name) => parseJson(item.annotation(name)))
    .map((value) => (isObject(value) ? value : undefined));
  const hints = readHints(item);
  const inputs = item.descendants().filter((it) => it.filled("param") && !it.excluded);
  const action = {
    name: item.filled("name"),
    method: wordOf(item, "method") ?? "POST",
    endpoint: item.filled("endpoint"),
    target,
    description: describe(item, elements) || undefined,
    onSuccess: item.filled("on-success"),
    response,
    idempotent: flag(item.annotation("idempotent")),
    crossOrigin: flag(item.annotation("cross-origin")),
    headers,
    hints: Object.values(hints).some((hint) => hint !== undefined) ? hints : undefined,
    params: inputs.length > 0 ? inputs.map(readParam) : undefined,
  };
  return withHidden(action, {
    element: item.node,
    tag: item.tag,
    targetVersion: target === owner?.id ? owner?.version : resources.get(target)?.filled("version"),
    hasUnreadableCost: item.annotation("cost") !== undefined && hints.cost === undefined,
  });
}

/**
 * @param {Item} item
 * @param {ById} elements
 */
function describe(item, elements) {
  const describedBy = () =>
    (item.attribute("aria-describedby")?.match(/\S+/g) ?? [])
      .map((id) => elements.get(id)?.text().trim())
      .filter(Boolean)
      .join(" ");
  return (
    item.annotation("description") ||
    item.attribute("aria-label") ||
    describedBy() ||
    item.attribute("title") ||
    item.text().trim()
  );
}

/**
 * @param {Item} item
 * @returns {Hints}
 */
function readHints(item) {
  const cost = amount(item.annotation("cost"));
  return {
    role: wordOf(item, "role"),
    risk: wordOf(item, "risk"),
    humanPreferred: flag(item.annotation("human-preferred")) || undefined,
    reversible: flag(item.annotation("reversible")),
    cost,
    costCurrency: cost === undefined ? undefined : item.filled("cost-currency"),
  };
}

/**
 * @param {Item} item
 * @returns {Param}
 */
function readParam(item) {
  item.tree.spend(PARAM_SIZE);
  const isRequired =
    item.has("required") ||
    [item.annotation("required"), item.attribute("aria-required")].includes("true");
  const param = {
    name: item.tree.copy(item.annotation("param") ?? ""),
    typehint: typehintOf(item),
    required: isRequired || undefined,
    value: item.tree.copy(heldBy(item)),
    min: whole(item.annotation("min")),
    max: whole(item.annotation("max")),
    disabled: item.isDisabled || undefined,
  };
  const isPassedOver = inputType(item) === "radio" && !isOn(item, "checked");
  return withHidden(param, { chosen: isPassedOver ? undefined : param.value });
}

/** @param {Item} item */
const inputType = (item) => (item.tag === "input" ? item.attribute("type")?.toLowerCase() : "");

/**
 * A browser's control has a state apart from its attributes, and shows it by having a default.
 * @param {Item} item
 * @param {"checked" | "selected"} state
 */
function isOn(item, state) {
  const isLive = "defaultChecked" in item.node || "defaultSelected" in item.node;
  return isLive ? Reflect.get(item.node, state) === true : item.has(state);
}

/**
 * What the control holds now, so that a person confirms what would really be submitted.
 * @param {Item} item
 * @returns {string | undefined}
 */
function heldBy(item) {
  const stated = item.attribute("value");
  const { value, defaultValue } = /** @type {{value?: string, defaultValue?: string}} */ (
    item.node
  );
  const typed = defaultValue === undefined || value === defaultValue ? undefined : value;
  if (item.tag === "select") {
    const options = item.descendants().filter((it) => it.tag === "option" && !it.excluded);
    const option = options.find((it) => isOn(it, "selected")) ?? options[0];
    return option && (option.attribute("value") ?? option.text());
  }
  if (item.tag === "textarea") return (typed ?? item.text()) || stated;
  if (inputType(item) === "checkbox") return String(isOn(item, "checked"));
  // A typed password must not reach a model. The real form still submits it.
  const showsTyping = item.tag === "input" && !/^(radio|password)$/.test(inputType(item) ?? "");
  return showsTyping ? (typed ?? stated) : stated;
}
