// A form of typed values. The server works out the result, which is cleared at every change and so
// is never on screen for other values than those shown.

/** @import { Answer, Detail, Details, Question } from "./schema.d.ts" */
import { byId, element } from "../page/dom.js";
import { actionLines, showActions } from "./actions.js";
import { chanceLines, showChances } from "./chances.js";
import { choices } from "./choices.js";
import { curvesOf } from "./curves.js";
import { DATA, worded } from "./data.js";
import { distributionOf } from "./distribution.js";
import { showHandover } from "./handover.js";
import { narrowing } from "./narrowing.js";
import {
  answersTo,
  asEntered,
  inferredUnitsNote,
  isEntered,
  numberField,
  unitOf,
} from "./numbers.js";
import { patient, showAge } from "./patient.js";
import { server } from "./server.js";
import { startForm } from "./shell.js";

const TYPING_PAUSE = 300;
let latestChange = 0;

function buildFields() {
  const { questions, passing, possibilities } = DATA;
  const sections = [...new Set(questions.map(({ group }) => group))].map((group) => {
    const fields = questions.filter((question) => question.group === group).map(fieldFor);
    return element(
      "section",
      {},
      element("h2", {}, group),
      element("div", { className: "fields" }, ...fields),
    );
  });
  byId("inputs").replaceChildren(
    ...sections,
    ...(passing ? [passingSection(passing)] : []),
    ...inferredUnitsNote([...questions, ...(passing ? [{ ...passing, label: DATA.outcome }] : [])]),
    ...(possibilities.length > 2 ? [narrowing(updateValues)] : []),
  );
}

/** @param {Question} question */
function fieldFor(question) {
  if (!question.levels.length) return numberField(question, `entry-${question.key}`, updateValues);
  return choices(
    question,
    question.levels.map((level) => [level, level]),
    worded("Not known"),
    updateValues,
  );
}

/** @param {Question} passing */
function passingSection(passing) {
  const use = passing.units.length > 1
    ? worded("Optional. The result is in this unit too.")
    : worded("Optional.");
  return element(
    "section",
    {},
    element("h2", {}, DATA.outcome),
    element("p", { className: "aside" }, use),
    element("div", { className: "fields" }, fieldFor(passing)),
  );
}

// A number's form also says in which unit it wants the result, and what it has actions for.
function request() {
  const { passing, actions } = DATA;
  if (!passing) return patient.entries;
  const conditions = actions.map(({ when }) => when).join(" ");
  return { ...patient.entries, [`${passing.key}.unit`]: unitOf(passing), conditions };
}

async function updateValues() {
  const change = ++latestChange;
  showAge();
  if (!DATA.questions.some(isEntered)) {
    return showAnswer({ waiting: worded(DATA.prompt) });
  }
  showAnswer({ waiting: worded("Working it out…") });
  await new Promise((resume) => setTimeout(resume, TYPING_PAUSE));
  if (change !== latestChange) return;
  const answer = await server.predict(request());
  if (change !== latestChange) return;
  showAnswer(answer ?? { refusal: worded("No connection, so there is no result. Trying again…") });
  if (!answer) setTimeout(() => change === latestChange && updateValues(), server.retryDelay());
}

/** @param {Answer} answer */
function showAnswer(answer) {
  const { waiting, refusal, query, wrong = [], notes = [], chances, conditions = [] } = answer;
  const { curves, distribution, details } = answer;
  const derived = (answer.derived ?? []).map(([name, value]) => `${name}: ${value}`);
  const lines = linesOf(answer);
  const weighed = conditions.map((own) => ({ key: own.when, ...own }));
  const [figures, message] = [byId("figures"), refusal ?? waiting];
  const rows = chances?.map((row) => ({ ...DATA.possibilities[row.index], ...row }));
  if (rows) showChances(rows);
  else if (message) {
    figures.replaceChildren(element("p", { className: refusal ? "alert" : "aside" }, message));
  } else {
    const caption = element("caption", {}, DATA.outcome);
    figures.replaceChildren(element("table", {}, caption, ...lines.map(lineRow)));
    showActions(weighed);
  }
  const queried = DATA.questions.find(({ key }) => key === query?.key);
  if (query && queried) figures.append(answersTo(queried, query, updateValues));
  if (derived.length) {
    figures.append(
      element("p", { className: "aside" }, `${worded("Worked out")}. ${derived.join("; ")}`),
    );
  }
  const told = notes.length > 2
    ? [notes[0], worded("{number} more warnings: see the handover.", { number: notes.length - 1 })]
    : notes;
  figures.append(...told.map((note) => element("p", { className: "alert" }, note)));
  for (const { key } of [...DATA.questions, ...(DATA.passing ? [DATA.passing] : [])]) {
    byId(`entry-${key}`).ariaInvalid = String(wrong.includes(key));
  }
  const inWords = lines.map(([name, value]) => `${name}: ${value}`);
  byId("reasons").replaceChildren(
    ...(curves && rows ? curvesOf(curves, rows[0].colour) : []),
    ...(distribution ? distributionOf(distribution, inWords.join(". ")) : []),
    ...(details ? detailsOf(details) : []),
  );

  const result = rows
    ? chanceLines(rows)
    : [...inWords.map((line) => `  ${line}`), ...actionLines(weighed)];
  showHandover(entryLines(), [
    ...(derived.length ? [`${worded("Worked out")}:`, ...derived.map((line) => `  ${line}`)] : []),
    `${DATA.outcome}:`,
    ...(result.length ? result : [`  ${worded("no result")}`]),
    ...(refusal ? [refusal] : notes),
  ]);
}

/**
 * @param {Answer} answer
 * @returns {[string, string][]}
 */
function linesOf({ lines = [], distribution }) {
  /** @type {[string, string][]} */
  const named = lines.map(([name, value]) => [worded(name), value]);
  const passing = distribution?.passing;
  return passing ? [...named, [`${DATA.passing?.label} ${passing.value}`, passing.chance]] : named;
}

/** @param {[string, string]} line */
function lineRow([name, value]) {
  return element("tr", {}, element("th", {}, name), element("td", { className: "chance" }, value));
}

function entryLines() {
  const values = DATA.questions.filter(isEntered).map((question) => `  ${asEntered(question)}`);
  const blank = DATA.questions.filter((question) => !isEntered(question)).map(({ label }) => label);
  return [
    `${worded("Values")}:`,
    ...values,
    `${worded("Not entered")}: ${blank.join("; ") || worded("none")}`,
  ];
}

/** @param {Details} details */
function detailsOf({ title, caption, rows }) {
  return [
    element("h2", {}, title),
    element("p", { className: "aside" }, caption),
    element("table", {}, ...rows.map(detailRow)),
  ];
}

/** @param {Detail} detail */
function detailRow({ name, text, bands = [], pointer, isHeading }) {
  const track = element("div", { className: bands.length ? "track" : "" });
  for (const { from, to, colour } of bands) {
    const band = track.appendChild(element("i"));
    Object.assign(band.style, {
      left: `${from * 100}%`,
      width: `${(to - from) * 100}%`,
      background: colour,
    });
  }
  if (pointer !== undefined) track.appendChild(element("b")).style.left = `${pointer * 100}%`;
  return element(
    "tr",
    { className: isHeading ? "heading" : "" },
    element("th", { scope: "row" }, name),
    element("td", {}, track),
    element("td", {}, text),
  );
}

startForm(buildFields, updateValues);
