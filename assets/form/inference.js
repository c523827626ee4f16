// What the form asks of its networks. The class is the last node.

const CLASS = DATA.sizes.length - 1;
const SOLVER = solverFor({ ...DATA, target: CLASS });

// The class probabilities, with the lowest and highest that any one network gives.
function chances(findings) {
  const each = SOLVER.inEachNetwork(findings, [CLASS]);
  return Array.from(each[0], (_, k) => {
    const given = each.map((table) => table[k]);
    const chance = given.reduce((sum, value) => sum + value) / given.length;
    return each.length > 1 ? { chance, low: Math.min(...given), high: Math.max(...given) } : { chance };
  });
}

const { information } = SOLVER;
const effectOf = (findings, sign, withIt) => SOLVER.effectOf(findings, sign, withIt.map(({ chance }) => chance));

const safeToCheck = (findings) => [...DATA.signs.keys()].filter((node) => !(node in findings || node in DATA.cautions));

// bits: [[sign, information]]. Null if no sign is worth a thousandth of a bit.
function mostInformative(bits) {
  return bits.reduce((best, entry) => (entry[1] > best[1] + 1e-12 ? entry : best), [null, 0.001])[0];
}

// Only an expert's network has zeros, which can rule a set of findings out.
const IMPOSSIBLE = "The model holds these findings to be impossible together, so it gives no result. Check them.";

function showNoResult(message, entered) {
  byId("figures").replaceChildren(element("p", { className: "alert" }, message));
  document.querySelector(".suggested")?.classList.remove("suggested");
  byId("next").replaceChildren();
  byId("reasons").replaceChildren();
  showHandover([...entered, message], entered);
}
