// The paramedic's form: signs to tap, and a result worked out here in the browser.

let latestUpdate = 0;

const typedText = (node) => patient.entries[`${node}.typed`];

// NaN unless it is one number beyond doubt: "1,200" could be 1.2 or 1200.
function typedNumber(node) {
  const text = (typedText(node) ?? "").normalize("NFKC").replace("−", "-");
  const isNumber = /^[-+]?(\d+[.,]?\d*|[.,]\d+)$/.test(text) && !/^[-+]?[1-9]\d{0,2},\d{3}$/.test(text);
  return isNumber ? Number(text.replace(",", ".")) : NaN;
}

// Undefined for a sign that is not assessed.
function stateOf(node) {
  const { typed } = DATA.signs[node];
  if (!typed) return patient.entries[node];
  const value = typedNumber(node);
  return Number.isNaN(value) ? undefined : typed.cuts.filter((cut) => value >= cut).length;
}

function finding(node) {
  const { label, states, yesNo, typed } = DATA.signs[node];
  if (typed) return `${label}: ${typedText(node)} ${typed.unit}`.trimEnd();
  const state = worded(states[stateOf(node)]);
  return `${label}: ${yesNo ? state.toLowerCase() : state}`;
}

function buildSigns() {
  const groups = [...new Set(DATA.groups.map(worded))];
  const sections = groups.flatMap((group) => {
    const nodes = DATA.signs.flatMap((sign, node) => ((sign.group || worded(DATA.groups.at(-1))) === group ? [node] : []));
    return nodes.length ? [element("section", {}, element("h2", {}, group), ...nodes.map(signField))] : [];
  });
  byId("inputs").replaceChildren(...sections);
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
  const { label, typed: { unit, range: [low, high] } } = DATA.signs[node];
  const input = element("input", { id: `typed-${node}`, inputMode: low < 0 ? "text" : "decimal", autocomplete: "off", placeholder: `${low} to ${high}`, value: typedText(node) ?? "" });
  const doubt = element("p", { className: "alert" });
  doubt.setAttribute("role", "status");
  const showDoubt = () => {
    const value = typedNumber(node);
    const isUnread = Boolean(typedText(node)) && Number.isNaN(value);
    input.setAttribute("aria-invalid", isUnread);
    doubt.textContent = "";
    if (isUnread) doubt.textContent = "Not counted. Type one number, without a unit or a thousands mark.";
    if (value < low || value > high) doubt.textContent = `Outside the training range, ${`${low} to ${high} ${unit}`.trimEnd()}. Check the number and its unit.`;
  };
  input.oninput = () => { patient.enter(`${node}.typed`, input.value.trim() || null); showDoubt(); updateSigns(); };
  showDoubt();
  return element("div", { id: `entry-${node}`, className: "field typed" },
    element("label", { htmlFor: input.id }, label), doubt, element("div", {}, input, element("span", { className: "aside" }, unit)));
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
  const unassessed = DATA.signs.filter((_, node) => !(node in findings)).map((sign) => sign.label);
  const entered = [
    "Findings:", ...(assessed.length ? assessed.map((node) => `  ${finding(node)}`) : ["  none"]),
    `${worded("Not assessed")}: ${unassessed.join("; ") || "none"}`,
  ];
  const results = chances(findings);
  if (Number.isNaN(results[0].chance)) return showImpossible(entered);
  const answers = DATA.signs.map((sign, node) => (sign.typed ? typedNumber(node) : stateOf(node)));
  const ends = DATA.uncertainty ? ranges(answers, results.map(({ chance }) => chance)) : [];
  const grounds = DATA.actions.length ? groundsOf(findings) : [];
  const rows = results.map((result, k) => ({ ...DATA.classes[k], ...result, ...ends[k], grounds: grounds[k] }));
  showChances(DATA.outcome, rows);
  showHandover([...entered, `${DATA.outcome}:`, ...chanceLines(rows)], entered);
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
