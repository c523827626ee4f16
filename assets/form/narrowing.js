// Of three classes or more, those that other findings have ruled out can be turned off.

import { element } from "../page/dom.js";
import { DATA, worded } from "./data.js";
import { patient } from "./patient.js";

/** @param {() => void} update */
export function narrowing(update) {
  const boxes = DATA.possibilities.map(({ name }, k) => {
    const box = element("input", { type: "checkbox", checked: !patient.entries[`excluded.${k}`] });
    box.onchange = () => {
      patient.enter(`excluded.${k}`, box.checked ? null : "yes");
      update();
    };
    return element("label", { className: "choice" }, box, name);
  });
  return element(
    "section",
    {},
    element("h2", {}, worded("Classes in doubt")),
    element(
      "p",
      { className: "aside" },
      worded("Turn off any that other findings have ruled out."),
    ),
    element("div", { className: "choices" }, ...boxes),
  );
}
