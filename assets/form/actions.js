// The publisher's own actions. Only those that are reached are shown: falling short of a
// threshold must never read as reassurance.

/** @import { Grounds, Weighed } from "./schema.d.ts" */
import { byId, element } from "../page/dom.js";
import { DATA, worded } from "./data.js";

// By convention, a likelihood ratio under 2 seldom matters.
const TELLING_RATIO = 2;

/** @param {Grounds} grounds */
const isMostlyEntered = ({ entered, asked }) => entered > asked / 2;
const onFew = () => worded("Few findings are entered.");

/**
 * A threshold near the base rate is reached by next to nothing. So an action also takes findings
 * that point to its class, as one grave sign does, or a record like those that it was tested on.
 * @param {Weighed} row
 */
function saysEnough({ chance, grounds }) {
  const { before } = grounds;
  const isTelling = chance > before &&
    chance * (1 - before) >= TELLING_RATIO * before * (1 - chance);
  return isTelling || isMostlyEntered(grounds);
}

/**
 * A chance that is shown as the threshold has reached it.
 * @param {Weighed[]} rows
 */
function weighActions(rows) {
  const reached = DATA.actions.flatMap((action) =>
    rows
      .filter((row) => row.key === action.when && Math.round(100 * row.chance) >= action.percent)
      .map((row) => ({ ...row, ...action }))
  );
  const due = reached.filter(saysEnough);
  // Silence at a threshold that is reached would read as reassurance too.
  return {
    due,
    waiting: reached.length && !due.length
      ? worded("Too little is entered to say whether to act.")
      : "",
  };
}

/** @param {Weighed[]} rows */
export function showActions(rows) {
  const { due, waiting } = weighActions(rows);
  byId("figures").prepend(
    ...due.map(({ text, reason, quality, grounds }) =>
      element(
        "p",
        { className: "action", role: "alert" },
        element("b", { dir: "auto" }, text),
        element("span", {}, `${reason}. ${isMostlyEntered(grounds) ? quality : onFew()}`),
      )
    ),
  );
  if (waiting) byId("figures").append(element("p", { className: "aside" }, waiting));
}

/** @param {Weighed[]} rows */
export function actionLines(rows) {
  const { due, waiting } = weighActions(rows);
  return waiting
    ? [waiting]
    : due.map(({ text, reason, grounds }) =>
      `${worded("ACTION")}: ${text} (${reason})${isMostlyEntered(grounds) ? "" : `. ${onFew()}`}`
    );
}
