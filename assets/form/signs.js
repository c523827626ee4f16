// The paramedic's form: signs to tap, and a result worked out here in the browser.

let latestUpdate = 0;

// For each sign, its field if it is a number to type.
const typedFields = () => DATA.signs.map(({ label, typed }, node) => typed && { ...typed, label, key: `${node}.typed` });
const typedNumber = (node) => readTyped(typedFields()[node]).value;

// Undefined for a sign that is not assessed.
function stateOf(node) {
  const { typed } = DATA.signs[node];
  if (!typed) return patient.entries[node];
  const value = typedNumber(node);
  return Number.isNaN(value) ? undefined : typed.cuts.filter((cut) => value >= cut).length;
}

function finding(node) {
  const { label, states, yesNo, typed } = DATA.signs[node];
  const field = typedFields()[node];
  if (typed) return `${label}: ${patient.entries[field.key]} ${unitOf(field)}`.trimEnd();
  const state = worded(states[stateOf(node)]);
  return `${label}: ${yesNo ? state.toLowerCase() : state}`;
}

function buildSigns() {
  const groups = [...new Set(DATA.groups.map(worded))];
  const sections = groups.flatMap((group) => {
    const nodes = DATA.signs.flatMap((sign, node) => ((sign.group || worded(DATA.groups.at(-1))) === group ? [node] : []));
    return nodes.length ? [element("section", {}, element("h2", {}, group), ...nodes.map(signField))] : [];
  });
  byId("inputs").replaceChildren(...sections, ...inferredUnitsNote(typedFields().filter(Boolean)));
}

function signField(node) {
  const sign = DATA.signs[node];
  const answers = sign.states.map((state, index) => [state, index]);
  if (sign.yesNo) answers.reverse();
  const field = sign.typed ? typedField(node) : choices(node, sign.label, answers, "Not assessed", updateSigns);
  field.firstChild.dataset.badge = worded("Check next").toLowerCase();
  return field;
}

function typedField(node) {
  const made = Object.assign(numberField(typedFields()[node], `typed-${node}`, updateSigns), { id: `entry-${node}` });
  made.classList.add("typed");
  made.lastChild.before(element("p", { id: `doubt-${node}`, className: "alert", role: "status" }));
  return made;
}

// Marks each typed number, and returns those that stand in the way of a result.
function checkTyped() {
  const readings = typedFields().flatMap((field, node) => (field ? [{ node, field, ...readTyped(field) }] : []));
  for (const { node, field, value, note } of readings) {
    byId(`typed-${node}`).ariaInvalid = entered(field) && Number.isNaN(value);
    byId(`doubt-${node}`).textContent = note ?? "";
  }
  return readings.filter(({ refusal }) => refusal);
}

function showRefusal({ field, refusal, query }, entries) {
  showNoResult(refusal, entries);
  if (query) byId("figures").append(answersTo(field, query, updateSigns));
}

// For each class, what actions.js needs to tell whether the entries say enough.
function groundsOf(findings) {
  const known = (nodes) => nodes.filter((node) => node in findings);
  const background = Object.fromEntries(known(DATA.background).map((node) => [node, findings[node]]));
  return chances(background).map(({ chance }) => ({ before: chance, entered: known(DATA.findings).length, asked: DATA.findings.length }));
}

async function updateSigns() {
  const update = ++latestUpdate;
  const assessed = [...DATA.signs.keys()].filter((node) => stateOf(node) !== undefined);
  const findings = Object.fromEntries(assessed.map((node) => [node, stateOf(node)]));
  showAge();
  const refused = checkTyped();
  const given = [...DATA.signs.keys()].filter((node) => node in findings || refused.some((reading) => reading.node === node));
  const unassessed = DATA.signs.filter((_, node) => !given.includes(node)).map((sign) => sign.label);
  const entries = [
    "Findings:", ...(given.length ? given.map((node) => `  ${finding(node)}`) : ["  none"]),
    `${worded("Not assessed")}: ${unassessed.join("; ") || "none"}`,
  ];
  if (refused.length) return showRefusal(refused.find(({ query }) => !query) ?? refused[0], entries);
  const results = chances(findings);
  if (Number.isNaN(results[0].chance)) return showNoResult(IMPOSSIBLE, entries);
  const answers = DATA.signs.map((sign, node) => (sign.typed ? typedNumber(node) : stateOf(node)));
  const ends = DATA.uncertainty ? ranges(answers, results.map(({ chance }) => chance)) : [];
  const grounds = DATA.actions.length ? groundsOf(findings) : [];
  const rows = results.map((result, k) => ({ ...DATA.classes[k], ...result, ...ends[k], grounds: grounds[k] }));
  showChances(DATA.outcome, rows);
  showHandover([...entries, `${DATA.outcome}:`, ...chanceLines(rows)], entries);
  showNext(undefined);
  showReasons([], assessed.length);

  // The rest takes many more sums. It gives way to the screen, and stops at the next tap.
  let deadline = 0;
  const isCurrent = async () => {
    if (performance.now() > deadline) {
      await new Promise((resume) => setTimeout(resume));
      deadline = performance.now() + 25;
    }
    return update === latestUpdate;
  };
  const [bits, effects] = [[], []];
  for (const node of safeToCheck(findings)) {
    if (!(await isCurrent())) return;
    bits.push([node, information(findings, node)]);
  }
  showNext(mostInformative(bits));
  for (const node of assessed) {
    if (!(await isCurrent())) return;
    effects.push([node, effectOf(findings, node, rows)]);
  }
  showReasons(effects, assessed.length);
}

// next: a sign, null if there is none, or undefined while it is being worked out.
function showNext(next) {
  document.querySelector(".suggested")?.classList.remove("suggested");
  const field = byId(`entry-${next}`);
  const none = Object.keys(DATA.cautions).length ? "nothing known to be safe that would add much" : "nothing that would add much";
  let advice = element("b", {}, next === null ? none : "…");
  if (field) {
    field.classList.add("suggested");
    advice = element("a", { href: `#${field.id}` }, DATA.signs[next].label);
    advice.onclick = (event) => {
      event.preventDefault();
      field.scrollIntoView();
      field.querySelector("input:checked, input:not([type])").focus({ preventScroll: true });
    };
  }
  byId("next").replaceChildren(`${worded("Check next")}: `, advice);
}

function showReasons(effects, findings) {
  const size = ([, moves]) => Math.max(...moves.map(Math.abs));
  const items = effects.sort((a, b) => size(b) - size(a)).map(([node, moves]) => {
    const largest = moves.map((move, k) => [Math.round(move * 100), DATA.classes[k].name])
      .filter(([points]) => points).sort((a, b) => Math.abs(b[0]) - Math.abs(a[0])).slice(0, 3);
    const said = largest.map(([points, name]) => `${name} ${points > 0 ? "up" : "down"} ${Math.abs(points)}`).join(" · ");
    return element("li", {}, finding(node), element("div", { className: "aside" }, said || "next to no effect"));
  });
  const averaged = DATA.networks.length > 1 ? `The chance is the mean of ${DATA.networks.length} networks. ` : "";
  byId("reasons").replaceChildren(
    element("h2", {}, "What moved the result"),
    element("p", { className: "aside" }, findings ? "In percentage points, against leaving that one finding out." : "No findings yet."),
    element("ul", {}, ...items),
    element("p", { className: "aside" }, `${averaged}The base rate, marked on each bar, is the class's share of the training patients.`));
}

startForm(buildSigns, updateSigns);
