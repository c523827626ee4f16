// A form of typed values. The server works out the result, which is cleared at every change and so
// is never on screen for other values than those shown.

const TYPING_PAUSE = 300;
let latestChange = 0;

function buildFields() {
  const sections = [...new Set(DATA.fields.map((field) => field.group))].map((group) => {
    const fields = DATA.fields.filter((field) => field.group === group).map(fieldFor);
    return element("section", {}, element("h2", {}, group), element("div", { className: "fields" }, ...fields));
  });
  byId("inputs").replaceChildren(...sections, ...inferredUnitsNote(DATA.fields), ...(DATA.canNarrow ? [narrowing()] : []));
}

function fieldFor(field) {
  return field.levels.length ? choices(field.key, field.label, field.levels.map((level) => [level, level]), "Not known", updateValues) : numberField(field, `entry-${field.key}`, updateValues);
}

function narrowing() {
  const boxes = DATA.classes.map(({ name }, k) => {
    const box = element("input", { type: "checkbox", checked: !patient.entries[`excluded.${k}`] });
    box.onchange = () => { patient.enter(`excluded.${k}`, box.checked ? null : "yes"); updateValues(); };
    return element("label", { className: "choice" }, box, name);
  });
  return element("section", {}, element("h2", {}, "Classes in doubt"),
    element("p", { className: "aside" }, "Turn off any that other findings have ruled out."), element("div", { className: "choices" }, ...boxes));
}

async function updateValues() {
  const change = ++latestChange;
  showAge();
  if (!DATA.fields.some(entered)) return showAnswer({ waiting: "Enter what is known, and leave the rest blank." });
  showAnswer({ waiting: "Working it out…" });
  await new Promise((resume) => setTimeout(resume, TYPING_PAUSE));
  if (change !== latestChange) return;
  const answer = await ask();
  if (change === latestChange) showAnswer(answer);
  if (answer.isLost) setTimeout(() => change === latestChange && updateValues(), server.retryDelay());
}

async function ask() {
  return (await server.post("predict", patient.entries)) ?? { refusal: "No connection, so there is no result. Trying again…", isLost: true };
}

function showAnswer({ waiting, refusal, query, wrong = [], notes = [], chances, lines = [], details }) {
  const rows = chances?.map((row) => ({ ...DATA.classes[row.index], ...row }));
  if (rows) showChances(DATA.outcome, rows);
  else if (waiting || refusal) byId("figures").replaceChildren(element("p", { className: refusal ? "alert" : "aside" }, refusal ?? waiting));
  else byId("figures").replaceChildren(element("table", {}, ...lines.map(([name, value]) => element("tr", {}, element("th", {}, name), element("td", { className: "chance" }, value)))));
  if (query) byId("figures").append(answersTo(DATA.fields.find((field) => field.key === query.key), query, updateValues));
  const told = notes.length > 2 ? [notes[0], `${notes.length - 1} more warnings: see the handover.`] : notes;
  byId("figures").append(...told.map((note) => element("p", { className: "alert" }, note)));
  for (const field of DATA.fields) byId(`entry-${field.key}`).ariaInvalid = wrong.includes(field.key);
  byId("reasons").replaceChildren(...(details ? detailsOf(details) : []));

  const values = DATA.fields.filter(entered).map((field) => `  ${field.label}: ${patient.entries[field.key]} ${unitOf(field)}`.trimEnd());
  const result = rows ? chanceLines(rows) : lines.map(([name, value]) => `  ${name}: ${value}`);
  const blank = DATA.fields.filter((field) => !entered(field)).map((field) => field.label);
  const entries = ["Values:", ...values, `Not entered: ${blank.join("; ") || "none"}`];
  showHandover([...entries, `${DATA.outcome}:`, ...(result.length ? result : ["  no result"]), ...(refusal ? [refusal] : notes)], entries);
}

// rows: [{name, text, bands, pointer}]. Bands and the pointer are placed in shares of the track's width.
function detailsOf({ title, caption, rows }) {
  const band = ({ from, to, colour }) => {
    const made = element("i");
    Object.assign(made.style, { left: `${from * 100}%`, width: `${(to - from) * 100}%`, background: colour });
    return made;
  };
  const line = ({ name, text, bands = [], pointer, isHeading }) => {
    const mark = element("b");
    mark.style.left = `${pointer * 100}%`;
    const track = element("div", { className: bands.length ? "track" : "" }, ...bands.map(band), ...(pointer === undefined ? [] : [mark]));
    return element("tr", { className: isHeading ? "heading" : "" }, element("th", { scope: "row" }, name), element("td", {}, track), element("td", {}, text));
  };
  return [element("h2", {}, title), element("p", { className: "aside" }, caption), element("table", {}, ...rows.map(line))];
}

startForm(buildFields, updateValues);
