// The paramedic's form: signs to tap, and a result worked out here in the browser.

const finding = (node) => `${DATA.signs[node].label}: ${DATA.signs[node].states[patient.entries[node]].replace(/^(Present|Absent)$/, (word) => word.toLowerCase())}`;
let latestUpdate = 0;

function buildSigns() {
  const sections = DATA.groups.flatMap((group) => {
    const nodes = DATA.signs.flatMap((sign, node) => ((sign.group || DATA.groups.at(-1)) === group ? [node] : []));
    return nodes.length ? [element("section", {}, element("h2", {}, group), ...nodes.map(signField))] : [];
  });
  byId("inputs").replaceChildren(...sections);
}

function signField(node) {
  const sign = DATA.signs[node];
  const answers = sign.states.map((state, index) => [state, index]);
  const field = choices(node, sign.label, sign.yesNo ? answers.reverse() : answers, "Not assessed", updateSigns);
  if (sign.neverSuggest) field.firstChild.after(element("p", { className: "alert" }, "Do not test for this. Enter it only if it is already known."));
  return field;
}

async function updateSigns() {
  const update = ++latestUpdate;
  const findings = { ...patient.entries };
  const assessed = Object.keys(findings).map(Number);
  const rows = chances(findings).map((result, k) => ({ ...DATA.classes[k], ...result }));
  showChances(DATA.outcome, rows);
  showAge();
  const unassessed = DATA.signs.filter((_, node) => !(node in findings)).map((sign) => sign.label);
  showHandover([
    "Findings:", ...(assessed.length ? assessed.map((node) => `  ${finding(node)}`) : ["  none"]),
    `Not assessed: ${unassessed.join("; ") || "none"}`,
    `${DATA.outcome}:`, ...chanceLines(rows),
  ]);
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
  byId(`entry-${next}`)?.classList.add("suggested");
  const text = next === undefined ? "…" : next === null ? "nothing that would add much" : DATA.signs[next].label;
  byId("next").replaceChildren("Check next: ", element("b", {}, text));
}

function showReasons(effects, findings) {
  const size = ([, moves]) => Math.max(...moves.map(Math.abs));
  const items = effects.sort((a, b) => size(b) - size(a)).map(([node, moves]) => {
    const largest = moves.map((move, k) => [Math.round(move * 100), DATA.classes[k].name])
      .filter(([points]) => points).sort((a, b) => Math.abs(b[0]) - Math.abs(a[0])).slice(0, 3);
    const said = largest.map(([points, name]) => `${name} ${points > 0 ? "up" : "down"} ${Math.abs(points)}`).join(" · ");
    return element("li", {}, finding(node), element("div", { className: "aside" }, said || "next to no effect"));
  });
  const range = DATA.networks.length > 1
    ? `The chance is the mean of ${DATA.networks.length} networks, and the range runs from the lowest to the highest. ` : "";
  byId("reasons").replaceChildren(
    element("h2", {}, "What moved the result"),
    element("p", { className: "aside" }, findings ? "In percentage points, against leaving that one finding out." : "No findings yet."),
    element("ul", {}, ...items),
    element("p", { className: "aside" }, `${range}The base rate, marked on each bar, is the class's share of the training patients.`));
}

startForm(buildSigns, updateSigns);
