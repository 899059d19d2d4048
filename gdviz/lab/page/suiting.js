// A rate and a window that suit a problem. Python chose those of the teacher's. For any other they are estimated here.

import { greatestCurvature } from "./curvature.js";
import { rowOf } from "./matrix.js";
import { evaluateOnce } from "./program.js";
import { inEachDecade, padded, rangeOf } from "./ranges.js";
import { rootMeanSquare } from "./scaling.js";
import { knownData, OPENING, settings } from "./settings.js";

/** @import { DataProblem } from "./data_problem.js" */
/** @import { Descent } from "./descent.js" */
/** @import { Problem } from "./problem.js" */
/** @import { Range } from "./settings.js" */

/** In units of 1 / the greatest curvature. Plain descent is stable up to 2. */
const CALM_RATE = 0.8;
/** The share of the way that a first step in a round bowl may cover, where there is a surface to watch it on. */
const WATCHABLE_RATE = 0.2;
const ROUND_DIGITS = [1, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9];
/** How far a weighted sum has to go where a sigmoid or an exponential follows it. */
const USUAL_WAY = 4;
/** The residuals at the end, as a share of those at the start. */
const USUAL_NOISE = 0.2;
/** The window has room beyond the minimum for this share of the way there, since students will overshoot. */
const OVERSHOOT = 0.7;

/** @type {WeakMap<Problem, {way: number, curvature: number}>} */
const estimates = new WeakMap();

/**
 * How far the weighted sums are from their goal at the opening start, and the greatest curvature on the way.
 * @param {DataProblem} problem
 */
export function estimateFor(problem) {
  const known = estimates.get(problem);
  if (known) return known;
  const { training, model } = problem;
  const ys = training.targets.values;
  training.runAt(problem.startOf(OPENING));
  const residual = rootMeanSquare(ys.map((y, place) => y - training.output.values[place])) || 1;
  const gain = model.output.gain ? evaluateOnce(model.output.gain, { input: rootMeanSquare(ys) }, "result") : 1;
  const estimate = {
    way: model.output.isLinear && !knownData().classes.length ? residual : USUAL_WAY,
    curvature: greatestCurvature(problem, USUAL_NOISE * residual, gain),
  };
  estimates.set(problem, estimate);
  return estimate;
}

/** @param {DataProblem} problem */
export function inputSizes({ training, weights }) {
  return Array.from({ length: weights }, (_, term) => rootMeanSquare(rowOf(training.values[0], term)));
}

/**
 * Whether Python's rates and levels were chosen for this loss and this model.
 * @param {Problem} problem
 */
export function isTeachersModel(problem) {
  if (!("model" in problem)) return true;
  return problem.setup.loss === OPENING.loss && problem.model.degree === OPENING.degree && !OPENING.layers.length;
}

/** @type {(descent: Pick<Descent, "problem" | "setup" | "batch">, name: string) => number} */
export function suitableRate({ problem, setup, batch }, name) {
  const chosen = isTeachersModel(problem) ? settings.views[setup.view].rates[name] : undefined;
  if (!("model" in problem)) return chosen ?? 0;
  const { networkRates, distanceInRates } = settings.optimizers[name];
  if (problem.model.isNetwork) return networkRates[batch ? "batch" : "full"];
  // A stronger ridge makes the bowl steeper.
  if (chosen && (distanceInRates || setup.l2 <= OPENING.l2)) return chosen;
  const { way, curvature } = estimateFor(problem);
  const isWatched = problem.size <= 2 && !chosen && problem.scaling.kind === "standard";
  const rate = distanceInRates
    ? way / Math.max(1, ...inputSizes(problem)) / distanceInRates
    : (isWatched ? WATCHABLE_RATE : CALM_RATE) / curvature;
  return Math.min(chosen ?? Infinity, inEachDecade(ROUND_DIGITS, rate / 10, rate * 1.0001).at(-1) ?? rate);
}

/**
 * What must be in view of a surface, and the proportions in which a bowl looks round.
 * @type {(problem: Problem, view: number) => {window: Range[], stretch: number}}
 */
export function suitableWindow(problem, view) {
  const { window, stretch } = settings.views[view];
  if (window || !("model" in problem)) return { window: window ?? [], stretch };
  const [start, sizes] = [problem.startOf(OPENING), [...inputSizes(problem), 1]];
  const ranges = start.map((from, axis) => {
    const [reach, goal] = [estimateFor(problem).way / sizes[axis] / 2, problem.minima[0]?.[axis] ?? from];
    return padded(rangeOf([from, goal + OVERSHOOT * (goal - from), goal - reach, goal + reach]), 0.16);
  });
  return { window: ranges, stretch: sizes[1] / sizes[0] };
}
