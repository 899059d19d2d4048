// Whether a run has got to its least cost, and from which step.

import { leastCost } from "./least_cost.js";
import { sum } from "./matrix.js";
import { problemOf } from "./problem.js";
import { settings } from "./settings.js";
import { inputSizes } from "./suiting.js";

/** @import { DataProblem } from "./data_problem.js" */
/** @import { Descent } from "./descent.js" */

/**
 * @typedef {object} Goal
 * @property {number | null} least Null where it is not known, as for a network.
 * @property {number} near A cost under this has arrived.
 * @property {number} unlearnt The cost of the best constant prediction, or a function's at the start.
 */

/** A cost has arrived within this share of the least. */
const ABOVE_THE_LEAST = 0.01;
/** Where the least is about 0, this share of the fall may be left instead. A classifier is good long before its least. */
const FALL_LEFT = { numbers: 1e-4, classes: 0.04 };
/** Where the least is not known, this share of a constant prediction's cost. */
const COST_LEFT = { numbers: 0.02, classes: 0.1 };
const NO_COST = 1e-12;
/** The least cost of a model with more parameters takes too long to find. */
const MOST_SOLVED = 100;
/** Beside inputs as large as high powers of unscaled x, rounding errors stop the search short of the least. */
const LARGEST_INPUT = 1e9;
/** Above this share of a constant prediction's cost, a model has hardly learnt. */
const NOT_LEARNT = 0.8;
/** A cost has levelled off if the second half of the run took less than this share off it. */
const LEVEL = 0.03;
/** Before this many steps, a cost that has not moved may only be slow to start. */
export const STEPS_TO_JUDGE = 100;

/** @type {WeakMap<DataProblem, Goal>} */
const goals = new WeakMap();

/** @param {DataProblem} problem */
function goalOfModel(problem) {
  const { model, loss, size, minima, setup, penalty } = problem;
  const kind = loss.forClasses ? "classes" : "numbers";
  const unlearnt = leastCost(problem, (place) => !model.weightMask[place]);
  const isOutOfReach = size > MOST_SOLVED || (penalty && Math.max(...inputSizes(problem)) > LARGEST_INPUT);
  if (model.isNetwork || isOutOfReach) return { least: null, near: COST_LEFT[kind] * unlearnt, unlearnt };
  // Without a penalty, scaling x leaves the least cost as it is, and spares the search from rounding errors.
  const easiest = /** @type {DataProblem} */ (
    penalty ? problem : problemOf({ ...setup, view: settings.views.length - 1 })
  );
  const least = minima.length ? problem.cost(minima[0]) : leastCost(easiest, () => true);
  const fallLeft = FALL_LEFT[kind] * (unlearnt - least);
  return { least, near: least + Math.max(ABOVE_THE_LEAST * least, fallLeft, NO_COST), unlearnt };
}

/** @type {(descent: Descent) => Goal} */
export function goalOf(descent) {
  const { problem, costs, last } = descent;
  if ("model" in problem) {
    const goal = goals.get(problem) ?? goalOfModel(problem);
    goals.set(problem, goal);
    return goal;
  }
  // On a function, any valley counts.
  const end = descent.thetaAt(last);
  /** @param {number[]} theta */
  const fromEnd = (theta) => Math.hypot(...theta.map((value, column) => value - end[column]));
  const [nearest] = problem.minima.toSorted((first, second) => fromEnd(first) - fromEnd(second));
  const least = nearest ? problem.cost(nearest) : Number.NaN;
  const slack = Math.max(FALL_LEFT.numbers * (costs[0] - least), NO_COST);
  // A run that ends lower is in a valley that the page does not know.
  const isKnown = costs[last] >= least - slack;
  return { least: isKnown ? least : null, near: isKnown ? least + slack : -Infinity, unlearnt: costs[0] };
}

/**
 * The step from which it stays there, if that is no later than this one. To pass through is not to arrive.
 * @type {(descent: Descent, step: number) => number | null}
 */
export function arrivalBy(descent, step) {
  const { near } = goalOf(descent);
  const end = descent.isLive ? step : descent.last;
  const arrival = descent.costs.subarray(0, end + 1).findLastIndex((cost) => !(cost <= near)) + 1;
  return arrival <= step && !descent.verdict.reason ? arrival : null;
}

/**
 * The mean of the last quarter up to a step, so that one lucky step does not count.
 * @type {(costs: Float64Array, step: number) => number}
 */
export function costAround(costs, step) {
  const latest = costs.subarray(Math.ceil(0.75 * step), step + 1);
  return sum(latest) / latest.length;
}

/** @type {(descent: Descent, step: number) => boolean} */
export function hasLearnt(descent, step) {
  return costAround(descent.costs, step) < NOT_LEARNT * goalOf(descent).unlearnt;
}

/**
 * Where the least is not known, this is all that can be said of a run that has learnt and gains no more.
 * @type {(descent: Descent, step: number) => boolean}
 */
export function hasLevelledOff(descent, step) {
  if (goalOf(descent).least !== null || step < STEPS_TO_JUDGE || !hasLearnt(descent, step)) return false;
  const [halfway, now] = [Math.floor(step / 2), step].map((each) => costAround(descent.costs, each));
  return Math.abs(halfway - now) < LEVEL * Math.abs(now);
}
