// A typed number with its unit, on either kind of form.

/** @import { Query, Question } from "./schema.d.ts" */
import { byId, element } from "../page/dom.js";
import { DATA, worded } from "./data.js";
import { patient } from "./patient.js";

// A number is stored with its unit. Until one is typed, the unit is the one last chosen for its
// variable on this device.
const UNITS_KEY = `bedside-units-${DATA.id}`;
/** @type {Map<string, string>} */
const chosenUnits = new Map(onDevice((store) => JSON.parse(store.getItem(UNITS_KEY) ?? "null")));

/**
 * @template T
 * @param {(store: Storage) => T} action
 */
function onDevice(action) {
  try {
    return action(localStorage);
  } catch {
    return null; // storage is blocked, so the units last until a reload
  }
}

/** @param {Question} question */
const unitKey = ({ key }) => `${key}.unit`;

/** @param {Question} question */
export const sureKey = ({ key }) => `${key}.sure`;

/** @param {Question} question */
export const isEntered = ({ key }) => key in patient.entries;

/** @param {Question} question */
export function unitOf(question) {
  const chosen = [patient.typed(unitKey(question)), chosenUnits.get(question.variable) ?? ""];
  return chosen.find((unit) => question.units.includes(unit)) ?? question.units[0] ?? "";
}

/** @type {(figure: string, unit: string) => string} as the server writes it: "250 ×10⁹/L" */
export const inUnit = (figure, unit) => `${figure} ${unit.replace(/^10[^0-9. ]/, "×$&")}`.trimEnd();

/** @param {Question} question */
export const asEntered = (question) => {
  const text = patient.typed(question.key);
  const shown = question.levels.length ? worded(text) : text;
  return `${question.label}: ${inUnit(shown, unitOf(question))}`;
};

/**
 * The training range is in the training table's unit, which is the first.
 * @param {Question} question
 */
function hintOf(question) {
  const [from, to] = question.hint.split(" to ");
  const isInItsUnit = unitOf(question) === (question.units[0] ?? "");
  return from && to && isInItsUnit ? worded("{from} to {to}", { from, to }) : "";
}

/**
 * @param {Question} question
 * @param {string} id
 * @param {() => void} update
 */
export function numberField(question, id, update) {
  const { key, label, units, hint, isInferred } = question;
  const input = element("input", {
    id,
    inputMode: hint.startsWith("-") ? "text" : "decimal",
    autocomplete: "off",
    placeholder: hintOf(question),
    value: patient.typed(key),
  });
  input.oninput = () => {
    const text = input.value.trim() || null;
    if (units.length > 1) patient.enter(unitKey(question), text && unitOf(question));
    patient.enter(sureKey(question), null);
    patient.enter(key, text);
    update();
  };
  const unit = units.length > 1
    ? unitMenu(question, update)
    : element("span", { className: "aside" }, unitOf(question));
  const mark = isInferred
    ? [" ", element("small", { className: "aside" }, worded("unit inferred"))]
    : [];
  return element(
    "div",
    { className: "field" },
    element("label", { htmlFor: id }, label),
    ...mark,
    element("div", {}, input, unit),
  );
}

/**
 * @param {Question} question
 * @param {() => void} update
 */
function unitMenu(question, update) {
  const options = question.units.map((name) =>
    new Option(name, name, false, name === unitOf(question))
  );
  const menu = element("select", {
    id: `unit-${question.key}`,
    ariaLabel: worded("Unit of {label}", { label: question.label }),
  }, ...options);
  menu.onchange = () => chooseUnit(question, menu.value, update);
  return menu;
}

/**
 * @param {Question} question
 * @param {string} unit
 * @param {() => void} update
 */
function chooseUnit(question, unit, update) {
  chosenUnits.set(question.variable, unit);
  onDevice((store) => store.setItem(UNITS_KEY, JSON.stringify([...chosenUnits])));
  if (isEntered(question)) patient.enter(unitKey(question), unit);
  const menu = byId(`unit-${question.key}`);
  if (menu instanceof HTMLSelectElement) menu.value = unit;
  menu.previousElementSibling?.setAttribute("placeholder", hintOf(question));
  update();
}

/**
 * One tap settles a query, either way.
 * @param {Question} question
 * @param {Query} query
 * @param {() => void} update
 */
export function answersTo(question, { unit, sure }, update) {
  /** @type {(text: string, onclick: () => void) => HTMLElement} */
  const button = (text, onclick) => element("button", { type: "button", onclick }, text);
  const confirm = button(worded("{value} is right", { value: sure }), () => {
    patient.enter(sureKey(question), sure);
    update();
  });
  const meant = worded("I meant {value}", {
    value: inUnit(patient.typed(question.key), unit ?? ""),
  });
  const correct = unit ? [button(meant, () => chooseUnit(question, unit, update))] : [];
  return element("div", { className: "actions" }, ...correct, confirm);
}

/** @param {Question[]} questions */
export function inferredUnitsNote(questions) {
  const inferred = questions.filter(({ isInferred }) => isInferred);
  if (!inferred.length) return [];
  const units = inferred.map(({ label, units }) => `${label} (${units[0]})`).join(", ");
  return [
    element(
      "p",
      { className: "aside" },
      worded(
        "“Unit inferred”: the training table stated none. By the size of its values, it had {units}.",
        { units },
      ),
    ),
  ];
}
