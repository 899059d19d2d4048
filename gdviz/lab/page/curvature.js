// How steeply a cost without hidden layers can curve, which is what limits the rate.

import { matmul, matrix, matrixOf, rowOf, sum, transpose } from "./matrix.js";
import { evaluateOnce } from "./program.js";
import { knownData, knownMaths } from "./settings.js";

/** @import { DataProblem } from "./data_problem.js" */
/** @import { Matrix } from "./matrix.js" */

/** A matrix to the power 2³⁰ has nothing left of any direction but its steepest. */
const SQUARINGS = 30;

/**
 * The Hessian's greatest eigenvalue for a quadratic cost, and a bound on it for any other.
 * @param {DataProblem} problem
 * @param {number} residual A typical one.
 * @param {number} gain The output's slope by the weighted sum.
 */
export function greatestCurvature({ training, loss, factor, rows, setup, weights }, residual, gain = 1) {
  const own = Array.from({ length: weights }, (_, term) => rowOf(training.values[0], term));
  const inputs = matrixOf(knownData().bias ? [...own, Array(rows).fill(1)] : own);
  const [turned, hessian] = [matrix(rows, inputs.rows), matrix(inputs.rows, inputs.rows)];
  transpose(turned, inputs);
  matmul(hessian, inputs, turned);
  // Doubled, the bound for one logit holds for any number of them.
  const ofLoss = evaluateOnce(loss.curvature, { input: residual }, "result") * Math.min(training.output.rows, 2);
  hessian.values = hessian.values.map((product) => (product / rows) * factor * ofLoss * gain ** 2);
  const ofPenalty = evaluateOnce(knownMaths().penalty, { l2: setup.l2, weight: 1 }, "smooth_slope");
  for (let term = 0; term < weights; term++) hessian.values[term * (hessian.rows + 1)] += ofPenalty;
  return greatestEigenvalue(hessian);
}

/** @param {Matrix} symmetric */
function greatestEigenvalue(symmetric) {
  const side = symmetric.rows;
  /** @param {Matrix} square */
  const withTraceOfOne = ({ values }) => {
    const trace = sum(values.filter((_, place) => place % (side + 1) === 0));
    return { ...symmetric, values: values.map((value) => value / trace) };
  };
  let power = withTraceOfOne(symmetric);
  for (let squaring = 0; squaring < SQUARINGS; squaring++) {
    const squared = matrix(side, side);
    matmul(squared, power, power);
    power = withTraceOfOne(squared);
  }
  return sum(power.values.map((value, place) => value * symmetric.values[place]));
}
