// What a form says of its version: that it has changed, and that its review is overdue.

import { byId } from "../page/dom.js";
import { DATA, worded } from "./data.js";
import { inUnit } from "./numbers.js";
import { patient } from "./patient.js";

export function unusedLine() {
  const entries = Object.values(patient.unused).map(({ label, text, unit }) =>
    `${label}: ${inUnit(text, unit)}`
  ).join("; ");
  return entries && worded("Entered, but not used by this version: {entries}.", { entries });
}

// By this device's clock, since a kept copy may be old.
export const overdueLine = () =>
  DATA.review && new Date(`${DATA.review}T23:59:59`) < new Date()
    ? worded("This form is past its review date.")
    : "";

export function showVersion() {
  // It names no version, since a new shift changes the chances under the same number.
  const changed = patient.isCarried
    ? worded("The form changed during this case. Check the entries.")
    : "";
  const many = Object.keys(patient.unused).length;
  const unused = many > 2
    ? worded("It does not use {many} of them: see the handover.", { many })
    : unusedLine();
  const text = [changed, unused].filter(Boolean).join(" ");
  if (byId("changed").textContent !== text) byId("changed").textContent = text;
  byId("overdue").textContent = overdueLine();
}
