// The cost to descend on: a function's, or a model's on the points.

import { DataProblem } from "./data_problem.js";
import { HUGE } from "./divergence.js";
import { Evaluator } from "./program.js";
import { settings } from "./settings.js";

/** @import { CostFunction, Edits, Setup } from "./settings.js" */
/** @typedef {FunctionProblem | DataProblem} Problem */

class FunctionProblem {
  /** @param {CostFunction} definition */
  constructor(definition) {
    this.size = settings.opening.start.length;
    this.rows = 1;
    this.weights = 0;
    this.minima = definition.minima;
    this.curvature = definition.curvature;
    this.value = new Evaluator(definition.value, 1);
    this.slope = new Evaluator(definition.gradient, 1);
    this.valueAt = [this.value.input("theta0"), this.value.input("theta1")];
    this.slopeAt = [this.slope.input("theta0"), this.slope.input("theta1")];
    this.slopes = [this.slope.terms.g0, this.slope.terms.g1];
  }

  /** @param {ArrayLike<number>} theta */
  cost(theta) {
    for (let column = 0; column < this.size; column++) this.valueAt[column][0] = theta[column];
    this.value.run();
    return this.value.terms.value[0];
  }

  /** @type {(theta: ArrayLike<number>, into: Float64Array) => void} */
  gradient(theta, into) {
    for (let column = 0; column < this.size; column++) this.slopeAt[column][0] = theta[column];
    this.slope.run();
    for (let column = 0; column < this.size; column++) into[column] = this.slopes[column][0];
  }

  /** @param {ArrayLike<number>} start */
  toTrained(start) {
    return Array.from(start);
  }

  /** @param {Setup} setup */
  startOf(setup) {
    return setup.start;
  }
}

/** Enough for a run and its ghosts. A slider passes through many more. */
const MOST_PROBLEMS = 8;
/** @type {WeakMap<Edits, Map<string, Problem>>} */
const problems = new WeakMap();

/**
 * The same object for the same cost, so that its surface is drawn only once.
 * @param {Setup} setup
 */
export function problemOf(setup) {
  const { edits, view, layers, activation, degree, loss, l1, l2, test } = setup;
  const key = JSON.stringify([view, layers, activation, degree, loss, l1, l2, test]);
  const known = problems.get(edits) ?? new Map();
  /** @type {Problem} */
  const problem =
    known.get(key) ?? (settings.function ? new FunctionProblem(settings.function) : new DataProblem(setup));
  if (!known.has(key) && known.size === MOST_PROBLEMS) known.clear();
  problems.set(edits, known.set(key, problem));
  return problem;
}

/**
 * Whether a run could start there.
 * @type {(setup: Setup, start: number[]) => boolean}
 */
export function hasValueAt(setup, start) {
  const problem = problemOf(setup);
  return !start.some(Number.isNaN) && Math.abs(problem.cost(problem.startOf({ ...setup, start }))) < HUGE;
}
