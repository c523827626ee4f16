// A question whose answer is tapped.

/** @import { Question } from "./schema.d.ts" */
import { element } from "../page/dom.js";
import { worded } from "./data.js";
import { patient } from "./patient.js";

/**
 * One tap for each answer, with `unknown` chosen until another is.
 * @param {Question} question
 * @param {[text: string, value: string | number][]} answers
 * @param {string} unknown
 * @param {() => void} update
 */
export function choices({ key, label }, answers, unknown, update) {
  /** @type {(text: string, value: string | number | null) => HTMLElement} */
  const choice = (text, value) => {
    const input = element("input", {
      type: "radio",
      name: `entry-${key}`,
      checked: (patient.entries[key] ?? null) === value,
    });
    input.onchange = () => {
      patient.enter(key, value);
      update();
    };
    return element(
      "label",
      { className: value === null ? "choice unknown" : "choice" },
      input,
      text,
    );
  };
  const all = [
    ...answers.map(([text, value]) => choice(worded(text), value)),
    choice(unknown, null),
  ];
  return element(
    "fieldset",
    { id: `entry-${key}` },
    element("legend", {}, label),
    element("div", { className: "choices" }, ...all),
  );
}
