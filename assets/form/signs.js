// The paramedic's form: signs to tap, and a result worked out here in the browser.

/** @import { Findings } from "../network/schema.d.ts" */
/** @import { Query, Question } from "./schema.d.ts" */
import { byId, element, within } from "../page/dom.js";
import { chanceLines, showChances } from "./chances.js";
import { choices } from "./choices.js";
import { DATA, worded } from "./data.js";
import { showHandover } from "./handover.js";
import {
  chances,
  groundsOf,
  mostInformative,
  NETWORKS,
  safeToCheck,
  SIGNS,
  SOLVER,
} from "./inference.js";
import { answersTo, asEntered, inferredUnitsNote, isEntered, numberField } from "./numbers.js";
import { patient, showAge } from "./patient.js";
import { ranges } from "./range.js";
import { startForm } from "./shell.js";
import { readTyped } from "./typed.js";

const TYPED = SIGNS.filter((node) => DATA.questions[node].checks);

let latestUpdate = 0;

/**
 * A typed number is kept under a key of its own, since the sign's is for a state.
 * @param {number} node
 */
const asTyped = (node) => ({ ...DATA.questions[node], key: `${node}.typed` });

/**
 * The number typed or the state tapped. NaN for a sign that is not assessed.
 * @param {number} node
 */
const answerOf = (
  node,
) => (TYPED.includes(node) ? readTyped(asTyped(node)).value : Number(patient.entries[node]));

/**
 * @param {number} node
 * @param {number} answer
 */
const stateOf = (
  node,
  answer,
) => (TYPED.includes(node) ? NETWORKS.cuts[node].filter((cut) => answer >= cut).length : answer);

/** @param {number} node */
function finding(node) {
  if (TYPED.includes(node)) return asEntered(asTyped(node));
  const { label, levels, isYesNo } = DATA.questions[node];
  const state = worded(levels[answerOf(node)]);
  return `${label}: ${isYesNo ? state.toLowerCase() : state}`;
}

function buildSigns() {
  const sections = [...new Set(NETWORKS.groups.map((group) => worded(group)))].flatMap((group) => {
    const nodes = SIGNS.filter((node) => DATA.questions[node].group === group);
    return nodes.length
      ? [element("section", {}, element("h2", {}, group), ...nodes.map(signField))]
      : [];
  });
  byId("inputs").replaceChildren(...sections, ...inferredUnitsNote(DATA.questions));
}

/** @param {number} node */
function signField(node) {
  const sign = DATA.questions[node];
  /** @type {[string, number][]} */
  const answers = sign.levels.map((level, state) => [level, state]);
  if (sign.isYesNo) answers.reverse();
  const field = sign.checks
    ? typedField(node)
    : choices(sign, answers, worded("Not assessed"), updateSigns);
  field.children[0].setAttribute("data-badge", worded("Check next").toLowerCase());
  return field;
}

/** @param {number} node */
function typedField(node) {
  const made = numberField(asTyped(node), `typed-${node}`, updateSigns);
  made.id = `entry-${node}`;
  made.classList.add("typed");
  made.lastChild?.before(element("p", { id: `doubt-${node}`, className: "alert", role: "status" }));
  return made;
}

// Marks each typed number, and returns those that stand in the way of a result.
function checkTyped() {
  return TYPED.flatMap((node) => {
    const question = asTyped(node);
    const { value, note, refusal, query } = readTyped(question);
    byId(`typed-${node}`).ariaInvalid = String(isEntered(question) && Number.isNaN(value));
    byId(`doubt-${node}`).textContent = note ?? "";
    return refusal ? [{ node, question, refusal, query }] : [];
  });
}

/**
 * @param {string[]} entries
 * @param {{ refusal: string, question?: Question, query?: Query }} why
 */
function showNoResult(entries, { refusal, question, query }) {
  byId("figures").replaceChildren(element("p", { className: "alert" }, refusal));
  if (question && query) byId("figures").append(answersTo(question, query, updateSigns));
  document.querySelector(".suggested")?.classList.remove("suggested");
  byId("next").replaceChildren();
  byId("reasons").replaceChildren();
  showHandover(entries, [refusal]);
}

/** @param {number[]} given */
function entryLines(given) {
  const unassessed = DATA.questions.filter((_, node) => !given.includes(node)).map((sign) =>
    sign.label
  );
  return [
    `${worded("Findings")}:`,
    ...(given.length ? given.map((node) => `  ${finding(node)}`) : [`  ${worded("none")}`]),
    `${worded("Not assessed")}: ${unassessed.join("; ") || worded("none")}`,
  ];
}

function updateSigns() {
  latestUpdate++;
  const answers = SIGNS.map(answerOf);
  const assessed = SIGNS.filter((node) => !Number.isNaN(answers[node]));
  const findings = Object.fromEntries(assessed.map((node) => [node, stateOf(node, answers[node])]));
  showAge();
  const refused = checkTyped();
  const entries = entryLines(
    SIGNS.filter((node) => node in findings || refused.some((reading) => reading.node === node)),
  );
  if (refused.length) {
    return showNoResult(
      entries,
      refused.find(({ query }) => !query) ?? refused[0],
    );
  }
  const results = chances(findings);
  const shares = results.map(({ chance }) => chance);
  // Only an expert's network has zeros, which can rule a set of findings out.
  if (Number.isNaN(shares[0])) {
    const refusal = worded(
      "The model holds these findings to be impossible together, so it gives no result. Check them.",
    );
    return showNoResult(entries, { refusal });
  }
  const ends = NETWORKS.uncertainty ? ranges(NETWORKS.uncertainty, answers, shares) : [];
  const grounds = DATA.actions.length ? groundsOf(findings) : [];
  const rows = results.map((result, k) => ({
    ...DATA.possibilities[k],
    ...result,
    ...ends[k],
    grounds: grounds[k],
  }));
  showChances(rows);
  showHandover(entries, [`${DATA.outcome}:`, ...chanceLines(rows)]);
  advise(findings, assessed, shares);
}

/**
 * This takes many more sums than the result. It gives way to the screen, and stops at the next tap.
 * @param {Findings} findings
 * @param {number[]} assessed
 * @param {number[]} shares
 */
async function advise(findings, assessed, shares) {
  const update = latestUpdate;
  showNext(undefined);
  showReasons([], assessed.length);
  let deadline = 0;
  const isCurrent = async () => {
    if (performance.now() > deadline) {
      await new Promise((resume) => setTimeout(resume));
      deadline = performance.now() + 25;
    }
    return update === latestUpdate;
  };

  /** @type {[number, number][]} */
  const bits = [];
  for (const node of safeToCheck(findings)) {
    if (!(await isCurrent())) return;
    bits.push([node, SOLVER.information(findings, node)]);
  }
  showNext(mostInformative(bits));

  const effects = [];
  for (const node of assessed) {
    if (!(await isCurrent())) return;
    effects.push({ node, moves: SOLVER.effectOf(findings, node, shares) });
  }
  showReasons(effects, assessed.length);
}

/** @param {number | null | undefined} next Null if there is none; undefined until it is known. */
function showNext(next) {
  document.querySelector(".suggested")?.classList.remove("suggested");
  const none = Object.keys(DATA.cautions).length
    ? worded("nothing known to be safe that would add much")
    : worded("nothing that would add much");
  let advice = element("b", {}, next === null ? none : "…");
  if (typeof next === "number") {
    const field = byId(`entry-${next}`);
    field.classList.add("suggested");
    advice = element("a", { href: `#${field.id}` }, DATA.questions[next].label);
    advice.onclick = (event) => {
      event.preventDefault();
      field.scrollIntoView();
      within(field, "input:checked, input:not([type])", HTMLInputElement).focus({
        preventScroll: true,
      });
    };
  }
  byId("next").replaceChildren(`${worded("Check next")}: `, advice);
}

/**
 * @param {{ node: number, moves: number[] }[]} effects
 * @param {number} assessed
 */
function showReasons(effects, assessed) {
  /** @param {number[]} moves */
  const size = (moves) => Math.max(...moves.map(Math.abs));
  const items = effects.sort((a, b) => size(b.moves) - size(a.moves)).map(({ node, moves }) => {
    const largest = moves.map((move, k) => ({
      points: Math.round(move * 100),
      name: DATA.possibilities[k].name,
    }))
      .filter(({ points }) => points).sort((a, b) => Math.abs(b.points) - Math.abs(a.points)).slice(
        0,
        3,
      );
    const said = largest.map(({ points, name }) =>
      points > 0
        ? worded("{name} up {points}", { name, points })
        : worded("{name} down {points}", { name, points: -points })
    ).join(" · ");
    return element(
      "li",
      {},
      finding(node),
      element("div", { className: "aside" }, said || worded("next to no effect")),
    );
  });
  const networks = NETWORKS.networks.length;
  const averaged = networks > 1
    ? worded("The chance is the mean of {networks} networks.", { networks })
    : "";
  const baseRate = NETWORKS.classWeights
    ? worded("The base rate, marked on each bar, is the class's share where this form is used.")
    : worded("The base rate, marked on each bar, is the class's share of the training patients.");
  byId("reasons").replaceChildren(
    element("h2", {}, worded("What moved the result")),
    element(
      "p",
      { className: "aside" },
      assessed
        ? worded("In percentage points, against leaving that one finding out.")
        : worded("No findings yet."),
    ),
    element("ul", {}, ...items),
    element("p", { className: "aside" }, `${averaged} ${baseRate}`.trim()),
  );
}

startForm(buildSigns, updateSigns);
