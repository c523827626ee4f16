// How a patient's risk builds up over time, beside the cohort's.

/** @import { Curves } from "./schema.d.ts" */
import { element } from "../page/dom.js";
import { percent } from "./chances.js";
import { worded } from "./data.js";

const [WIDTH, HEIGHT] = [320, 200];
const PLOT = { left: 42, right: WIDTH - 20, top: 10, bottom: HEIGHT - 42 };
const GRID_STEPS = [1, 2, 5, 10, 20, 25]; // in percent
const MOST_GRID_STEPS = 4;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * @param {Curves} curves
 * @param {string} colour The patient's.
 */
export function curvesOf(curves, colour) {
  const [own, usual] = [worded("This patient"), worded("The whole cohort")];
  const mark = element("i");
  mark.style.color = colour;
  const picture = drawn(curves, colour);
  picture.ariaLabel = [
    `${worded(curves.title)}. ${worded(curves.axis)}.`,
    `${own}: ${readOff(curves.patient, curves)}.`,
    `${usual}: ${readOff(curves.usual, curves)}.`,
  ].join(" ");
  return [
    element("h2", {}, worded(curves.title)),
    element("p", { className: "aside" }, worded(curves.caption)),
    element("span", { className: "key" }, mark, own),
    element("span", { className: "key usual" }, element("i"), usual),
    picture,
  ];
}

/**
 * For a reader who cannot see it.
 * @param {number[]} risks
 * @param {Curves} curves
 */
function readOff(risks, { ticks }) {
  const at = (/** @type {number} */ place) => risks[Math.round(place * (risks.length - 1))];
  return ticks.slice(1).map(([place, text]) =>
    worded("{chance} by {time}", { chance: percent(at(place)), time: text })
  ).join(", ");
}

/**
 * @param {Curves} curves
 * @param {string} colour
 */
function drawn({ axis, ticks, patient, usual }, colour) {
  const highest = 100 * Math.max(...patient, ...usual);
  const step = GRID_STEPS.find((size) => size * MOST_GRID_STEPS >= highest) ?? 25;
  const steps = Math.max(1, Math.ceil(highest / step));
  const x = (/** @type {number} */ place) => PLOT.left + place * (PLOT.right - PLOT.left);
  const y = (/** @type {number} */ percent) =>
    PLOT.bottom - percent / (steps * step) * (PLOT.bottom - PLOT.top);
  const points = (/** @type {number[]} */ risks) =>
    risks.map((risk, at) => `${x(at / (risks.length - 1))},${y(100 * risk)}`).join(" ");
  const grid = Array.from({ length: steps + 1 }, (_, at) => at * step).flatMap((level) => [
    shape("line", { x1: PLOT.left, x2: PLOT.right, y1: y(level), y2: y(level) }),
    shape("text", { x: PLOT.left - 5, y: y(level) + 4, "text-anchor": "end" }, `${level}%`),
  ]);
  const times = ticks.flatMap(([place, text]) => [
    shape("line", { x1: x(place), x2: x(place), y1: PLOT.top, y2: PLOT.bottom + 4 }),
    shape("text", { x: x(place), y: PLOT.bottom + 18, "text-anchor": "middle" }, text),
  ]);
  return shape(
    "svg",
    { class: "curves", role: "img", viewBox: `0 0 ${WIDTH} ${HEIGHT}` },
    ...grid,
    ...times,
    shape("text", { x: x(0.5), y: HEIGHT - 5, "text-anchor": "middle" }, worded(axis)),
    shape("polyline", { class: "usual", points: points(usual) }),
    shape("polyline", { class: "own", stroke: colour, points: points(patient) }),
  );
}
