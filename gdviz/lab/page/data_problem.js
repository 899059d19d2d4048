// A model's cost on the points, put together as `maths/objective.py` does: a factor, the mean loss and a penalty.

import { findMinimum } from "./minimum.js";
import { pointsWith } from "./points.js";
import { Evaluator, evaluateOnce, sum } from "./program.js";
import { Scaling } from "./scaling.js";
import { knownData, settings } from "./settings.js";

/** @import { Edits, Program } from "./settings.js" */

/** So far that the gradient at 0 is lost in rounding, however large y is. A power of two divides exactly. */
const FAR_OUT = 2 ** 400;

/** A program for one point, on many points at once. */
class PerPoint extends Evaluator {
  /**
   * @param {Program} program
   * @param {number[][]} columns Each x, and then y.
   */
  constructor(program, columns) {
    super(program, columns[0].length);
    this.columns = columns;
    this.thetas = settings.opening.start.map((_, column) => this.input(`theta${column}`));
    this.values = columns.map((_, column) => this.input(column < columns.length - 1 ? `x${column}` : "y"));
    this.holdsEveryPoint = false;
    this.stepsAfterTheta = this.stepsAfter(this.thetas);
  }

  /**
   * Returns how many points it ran on.
   * @type {(theta: ArrayLike<number>, batch: Int32Array | null) => number}
   */
  runAt(theta, batch) {
    const count = batch ? batch.length : this.width;
    const hasNewPoints = batch !== null || !this.holdsEveryPoint;
    if (hasNewPoints) {
      this.columns.forEach((column, index) => {
        for (let i = 0; i < count; i++) this.values[index][i] = column[batch ? batch[i] : i];
      });
      this.holdsEveryPoint = !batch;
    }
    for (let column = 0; column < this.thetas.length; column++) this.thetas[column].fill(theta[column], 0, count);
    this.run(count, hasNewPoints ? this.steps : this.stepsAfterTheta);
    return count;
  }
}

export class DataProblem {
  /** @type {number[][] | undefined} */
  #minima;

  /**
   * @param {Edits} edits
   * @param {number} view
   */
  constructor(edits, view) {
    const data = knownData();
    this.points = pointsWith(edits);
    const points = [...this.points.values()];
    this.rows = points.length;
    this.size = settings.opening.start.length;
    this.weights = points[0].length - 1;
    this.rawColumns = Array.from({ length: this.weights }, (_, column) => points.map((point) => point[column]));
    const scaling = new Scaling(settings.views[view], this.rawColumns);
    this.scaling = scaling;
    /** As training sees them: each x, and then y. */
    this.columns = [
      ...this.rawColumns.map((xs, column) => xs.map((x) => (x - scaling.shift[column]) / scaling.scale[column])),
      points.map((point) => (point[this.weights] - data.yShift) / data.yScale),
    ];
    this.factor = evaluateOnce(data.factor, { rows: this.rows }, "factor");
    this.isSummed = this.factor === this.rows;
    this.loss = new PerPoint(data.loss, this.columns);
    this.slope = new PerPoint(data.gradient, this.columns);
    this.slopes = [this.slope.terms.g0, this.slope.terms.g1];
    this.penalty = data.penalty && new Evaluator(data.penalty, this.weights);
    this.curvature = data.isQuadratic ? this.#greatestCurvature() : null;
  }

  /** @param {ArrayLike<number>} theta */
  cost(theta) {
    this.loss.runAt(theta, null);
    const loss = (this.factor * sum(this.loss.terms.value)) / this.rows;
    return this.penalty ? loss + sum(this.#penaltyAt(theta, this.penalty).value) : loss;
  }

  /**
   * @param {ArrayLike<number>} theta
   * @param {Float64Array} into
   * @param {Int32Array | null} batch
   * @param {number} share Of the penalty, for this batch.
   * @param {boolean} proximal Whether to leave the L1 penalty out.
   */
  gradient(theta, into, batch = null, share = 1, proximal = false) {
    const count = this.slope.runAt(theta, batch);
    const multiplier = this.isSummed ? 1 : this.factor / count;
    for (let column = 0; column < this.size; column++) into[column] = sum(this.slopes[column], count) * multiplier;
    if (!this.penalty) return;
    const slopes = this.#penaltyAt(theta, this.penalty)[proximal ? "smooth_slope" : "slope"];
    for (let column = 0; column < this.weights; column++) into[column] += share * slopes[column];
  }

  /** @param {ArrayLike<number>} start */
  toTrained(start) {
    return this.scaling.toTrained(start);
  }

  /** One, or none where the cost falls for ever. */
  get minima() {
    this.#minima ??= findMinimum(this);
    return this.#minima;
  }

  /** @type {(theta: ArrayLike<number>, penalty: Evaluator) => Record<string, Float64Array>} */
  #penaltyAt(theta, penalty) {
    for (let column = 0; column < this.weights; column++) penalty.terms.weight[column] = theta[column];
    penalty.run();
    return penalty.terms;
  }

  /** The Hessian's greater eigenvalue. A quadratic cost's gradient changes by a column of it for each unit moved. */
  #greatestCurvature() {
    /** @param {number[]} theta */
    const perUnitAt = (theta) => {
      const gradient = new Float64Array(2);
      this.gradient(theta, gradient, null, 1, true);
      return gradient.map((slope) => slope / FAR_OUT);
    };
    const [[across, skew], [, up]] = [perUnitAt([FAR_OUT, 0]), perUnitAt([0, FAR_OUT])];
    return (across + up) / 2 + Math.hypot((across - up) / 2, skew);
  }
}
