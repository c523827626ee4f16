// The 90% range, as Uncertainty.bounds in core/learners/uncertainty.py works it out.

/** @import { Uncertainty } from "./schema.d.ts" */
import { DATA } from "./data.js";

const Z_90 = 1.6448536269514722;
const Z_50 = 0.6744897501960817;
/** @type {(a: number[], b: number[]) => number} */
const dot = (a, b) => a.reduce((sum, value, at) => sum + value * b[at], 0);
/** @param {number[]} values */
const average = (values) => values.reduce((sum, value) => sum + value) / values.length;
/** @param {number[]} values */
const deviations = (values) => {
  const centre = average(values);
  return values.map((value) => value - centre);
};
/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/**
 * @param {Uncertainty} uncertainty
 * @param {number[]} answers
 */
function knownTerms({ inputs, bent, limits }, answers) {
  const coded = inputs.flatMap(({ sign, byState, softening, centre, scale }) => {
    const answer = answers[sign];
    if (!DATA.questions[sign].checks) {
      return byState[answer]?.map((term) => term ?? NaN) ?? byState[0].map(() => NaN);
    }
    const value = softening ? Math.asinh(answer / softening) : answer;
    return clamp((value - centre) / scale, ...(limits ?? [-Infinity, Infinity]));
  });
  return [...coded, ...bent.map((at) => Math.abs(coded[at]))];
}

/**
 * The typical points, moved to one known term after another. That equals moving to all at once.
 * @param {Uncertainty} uncertainty
 * @param {number[]} known
 */
function pointsGiven({ typical, patients }, known) {
  const points = typical.map((point) => [...point]);
  let distance = 0;
  known.forEach((value, term) => {
    if (Number.isNaN(value)) return;
    const own = points.map((point) => point[term]);
    const spread = deviations(own);
    const squares = dot(spread, spread);
    const slopes = points[0].map((_, other) =>
      points.reduce((sum, point, at) => sum + point[other] * spread[at], 0) / squares
    );
    distance += (value - average(own)) ** 2 * points.length / squares;
    points.forEach((point, at) =>
      slopes.forEach((slope, other) => {
        point[other] += slope * (value - own[at]);
      })
    );
  });
  return { points, leverage: (1 + distance) / patients };
}

/**
 * @param {Uncertainty} uncertainty
 * @param {number[]} point
 */
function referenceChances({ weights }, point) {
  const scores = [0, ...weights.map((own) => dot(own, point))];
  const sizes = scores.map((score) => Math.exp(score - Math.max(...scores)));
  return sizes.map((size) => Math.max(size / average(sizes) / sizes.length, 1e-9));
}

/**
 * The ends of the range for each of the model's chances.
 * @param {Uncertainty} uncertainty
 * @param {number[]} answers For each sign, the number typed, the state tapped, or NaN.
 * @param {number[]} modelChances
 */
export function ranges(uncertainty, answers, modelChances) {
  const { shifts, trust, flexibility } = uncertainty;
  const known = knownTerms(uncertainty, answers);
  const { points, leverage } = pointsGiven(uncertainty, known);
  const design = points.map((point) => [1, ...point]);
  const p = design.map((point) => referenceChances(uncertainty, point));
  const weights = DATA.inBrowser?.classWeights ?? p[0].map(() => 1);
  const means = p[0].map((_, k) => weights[k] * average(p.map((row) => row[k])));
  const excess = (1 - trust) * (flexibility - 1) *
    average(known.map((value) => Number(!Number.isNaN(value))));

  return modelChances.map((chance, k) => {
    const rivals = means.reduce((sum, value, j) => (j === k ? sum : sum + value), 0);
    const contrast = means.map((value, j) => weights[j] / (j === k ? value : -rivals));
    const moves = p.map((row) => dot(row, contrast));
    const gradient = means.slice(1).flatMap((_, other) => {
      const byScore = p.map((row, at) => row[other + 1] * (contrast[other + 1] - moves[at]));
      return design[0].map((_, term) => average(design.map((row, at) => row[term] * byScore[at])));
    });
    const ofWeights = shifts.reduce((sum, shift) => sum + dot(shift, gradient) ** 2, 0);
    const ofUnknowns = leverage * average(deviations(moves).map((move) => move ** 2));

    const possible = clamp(chance, 1e-9, 1 - 1e-9);
    const given = Math.log(possible / (1 - possible));
    const gap = Math.log(means[k] / rivals) - given;
    const sampling = ofWeights * (1 + excess) + ofUnknowns;
    const margin = Z_90 * Math.sqrt(sampling + trust * (1 - trust) * gap ** 2);
    /** @param {number} side */
    const reach = (side) => Math.max(margin + side * trust * gap, Z_50 * Math.sqrt(sampling));
    /** @param {number} side */
    const end = (side) => 1 / (1 + Math.exp(-(given + side * reach(side))));
    return { low: Math.min(end(-1), chance), high: Math.max(end(1), chance) };
  });
}
