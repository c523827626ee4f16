// The result as a table of chances, and as lines for the handover.

/** @import { Row } from "./schema.d.ts" */
import { byId, element } from "../page/dom.js";
import { actionLines, showActions } from "./actions.js";
import { DATA, worded } from "./data.js";

const rangeName = () => DATA.has90Range ? worded("90% range") : worded("range");

/** @param {number} share */
export function percent(share) {
  if (share < 0.01) return "<1%";
  return share > 0.99 ? ">99%" : `${Math.round(share * 100)}%`;
}

/** @param {Row} row */
function span({ chance, low = chance, high = chance }) {
  const [from, to] = [low, high].map(percent);
  if (from === to) return to;
  const isOpen = /[<>]/.test(from + to);
  return isOpen ? worded("{from} to {to}", { from, to }) : `${from.slice(0, -1)}–${to}`;
}

/** @param {string[]} texts */
const cells = (...texts) => texts.map((text) => element("td", {}, text));

/** @param {Row[]} rows */
export function showChances(rows) {
  const ranged = rows[0].low !== undefined;
  const hasBaseRate = rows[0].baseRate !== null;
  const head = element(
    "tr",
    {},
    element("th", {}, DATA.outcome),
    ...cells(
      worded("chance"),
      ...(ranged ? [rangeName()] : []),
      ...(hasBaseRate ? [worded("base rate")] : []),
    ),
  );
  // The result stays in view, so it must stay small. What does not fit is told of, never cut off.
  const room = innerWidth >= 760 ? 10 : 4;
  const shown = rows.length > room ? [...rows].sort((a, b) => b.chance - a.chance) : rows;
  const rest = rows.length > room ? shown.splice(room - 1) : [];
  const body = shown.map((row) => {
    const fill = element("i");
    Object.assign(fill.style, { width: `${row.chance * 100}%`, background: row.colour });
    const track = element("div", { className: "track" }, fill);
    if (row.baseRate !== null) {
      track.appendChild(element("b")).style.left = `${row.baseRate * 100}%`;
    }
    return element(
      "tr",
      {},
      element("th", { scope: "row" }, row.name, track),
      element("td", { className: "chance" }, percent(row.chance)),
      ...cells(...(ranged ? [span(row)] : [])),
      ...cells(...(row.baseRate === null ? [] : [percent(row.baseRate)])),
    );
  });
  byId("figures").replaceChildren(
    element("table", {}, element("thead", {}, head), element("tbody", {}, ...body)),
  );
  showActions(rows);
  if (rest.length) {
    const more = worded("{number} more classes, the highest at {chance}: see the handover.", {
      number: rest.length,
      chance: percent(rest[0].chance),
    });
    byId("figures").append(element("p", { className: "aside" }, more));
  }
}

/** @param {Row[]} rows */
export function chanceLines(rows) {
  const lines = rows.map((row) => {
    const beside = [
      row.low !== undefined && `${rangeName()} ${span(row)}`,
      row.baseRate !== null && `${worded("base rate")} ${percent(row.baseRate)}`,
    ].filter(Boolean).join(", ");
    return `  ${row.name}  ${percent(row.chance)}${beside && ` (${beside})`}`;
  });
  return [...lines, ...actionLines(rows)];
}
