// A model's cost on the points, put together as `maths/objective.py` does: a factor, the mean loss and a penalty.

import { greatestCurvature } from "./curvature.js";
import { firstWeightsOf, forDegree } from "./first_weights.js";
import { splitForTesting } from "./holdout.js";
import { matrix, matrixOf } from "./matrix.js";
import { findMinimum } from "./minimum.js";
import { Model } from "./model.js";
import { roundest } from "./numbers.js";
import { ForwardPass, LossPass, likeliestAt } from "./pass.js";
import { pointsWith } from "./points.js";
import { applied, Evaluator, evaluateOnce } from "./program.js";
import { meanAndSpread, Scaling } from "./scaling.js";
import { isLikeOpening, knownData, knownMaths, settings } from "./settings.js";

/** @import { Setup } from "./settings.js" */

/** Where the teacher gave none, a loss's threshold is this share of y's spread. */
const USUAL_THRESHOLD = 0.25;

/** @param {number[][]} points */
export function columnsOf(points) {
  return points[0].map((_, column) => points.map((point) => point[column]));
}

export class DataProblem {
  /** @type {number[][] | undefined} */
  #minima;
  /** @type {Map<number, LossPass>} By their number of points, since an epoch's last batch may be smaller. */
  #batchPasses = new Map();
  /** @type {WeakMap<number[][], ForwardPass>} */
  #probes = new WeakMap();

  /** @param {Setup} setup */
  constructor(setup) {
    const model = new Model(setup);
    this.setup = setup;
    this.model = model;
    this.size = model.size;
    this.weights = model.terms.length;
    /** Whether it is one weighted sum of one x, which has an equation and handles. */
    this.isLine = model.size <= 2 && model.features === 1;
    this.points = pointsWith(setup.edits);
    const sets = splitForTesting([...this.points.values()], setup.test);
    this.trainingPoints = sets[0];
    this.testPoints = sets[1];
    this.rows = this.trainingPoints.length;
    /** Of the training points: each x, and then y. */
    this.rawColumns = columnsOf(this.trainingPoints);
    this.scaling = new Scaling(settings.views[setup.view], model, this.rawColumns);
    /** The same, as training sees them. */
    this.columns = this.scaling.scaled(this.rawColumns);

    this.loss = knownMaths().losses[setup.loss];
    this.threshold = this.#threshold();
    this.factor = evaluateOnce(this.loss.factor, { rows: this.rows }, "factor");
    this.isSummed = this.factor === this.rows;
    this.training = this.#passOn(this.columns);
    this.testing = setup.test ? this.#passOn(this.scaling.scaled(columnsOf(this.testPoints))) : null;
    this.penalty = setup.l1 || setup.l2 ? new Evaluator(knownMaths().penalty, model.size, strengthsOf(setup)) : null;
    const isQuadratic = this.loss.isQuadratic && model.output.isLinear && !model.isNetwork;
    this.curvature = isQuadratic ? greatestCurvature(this, 1) : null;
  }

  /** @param {ArrayLike<number>} theta */
  cost(theta) {
    const loss = this.factor * this.training.meanLoss(theta);
    return this.penalty ? loss + this.#penaltyAt(theta, this.penalty).value[0] : loss;
  }

  /**
   * It has no penalty.
   * @param {ArrayLike<number>} theta
   */
  testCost(theta) {
    return this.factor * (this.testing?.meanLoss(theta) ?? Number.NaN);
  }

  /**
   * The share of right answers in training, and then in any test.
   * @param {ArrayLike<number>} theta
   */
  accuracies(theta) {
    return [this.training, this.testing].flatMap((pass, set) => {
      if (!pass) return [];
      pass.runAt(theta);
      const points = set ? this.testPoints : this.trainingPoints;
      return points.filter((point, row) => likeliestAt(pass.output, row) === point.at(-1)).length / points.length;
    });
  }

  /**
   * @param {ArrayLike<number>} theta
   * @param {Float64Array} into
   * @param {Uint16Array | null} batch
   * @param {number} share Of the penalty, for this batch.
   * @param {boolean} proximal Whether to leave the L1 penalty out.
   */
  gradient(theta, into, batch = null, share = 1, proximal = false) {
    const pass = batch ? this.#passOnBatch(batch) : this.training;
    pass.gradient(theta, this.isSummed ? 1 : this.factor / pass.targets.columns, into);
    if (!this.penalty) return;
    const slopes = this.#penaltyAt(theta, this.penalty)[proximal ? "smooth_slope" : "slope"];
    for (let place = 0; place < this.size; place++) into[place] += share * slopes[place];
  }

  /**
   * Every layer's values at some places. It is quickest for a list that it has seen before.
   * @param {ArrayLike<number>} theta
   * @param {number[][]} columns Each x, as it is.
   */
  valuesAt(theta, columns) {
    const { model, scaling } = this;
    const pass = this.#probes.get(columns) ?? new ForwardPass(model, model.inputsFrom(scaling.scaled(columns)));
    this.#probes.set(columns, pass);
    pass.runAt(theta);
    return pass.values;
  }

  /**
   * y in its own units, or the chance of the second of two classes, or a row of chances for each class.
   * @param {ArrayLike<number>} theta
   * @param {number[][]} columns
   */
  predictionsAt(theta, columns) {
    const { model, scaling } = this;
    const result = applied(model.output.prediction, this.valuesAt(theta, columns)[model.layers.length]);
    return { ...result, values: result.values.map((value) => value * scaling.yScale + scaling.yShift) };
  }

  /** @param {ArrayLike<number>} start For x as it is. */
  toTrained(start) {
    return this.scaling.toTrained(forDegree(this.model, Array.from(start)));
  }

  /** @param {Setup} setup */
  startOf(setup) {
    return this.model.isNetwork ? firstWeightsOf(this.model, setup) : this.toTrained(setup.start);
  }

  /** One, or none where the cost falls for ever. It is sought only where there is a surface to show it on. */
  get minima() {
    this.#minima ??= this.size <= 2 ? findMinimum(this) : [];
    return this.#minima;
  }

  /** It comes from the teacher's points, so it stays while one is dragged. */
  #threshold() {
    const { threshold, points, yScale } = knownData();
    if (threshold && isLikeOpening(this.setup)) return threshold;
    if (this.scaling.scalesY) return 1;
    const usual = (USUAL_THRESHOLD * meanAndSpread(columnsOf(points)[this.model.features])[1]) / Math.abs(yScale);
    return roundest(usual, usual / 4) || 1;
  }

  /** @param {number[][]} columns */
  #passOn(columns) {
    const { model, loss, threshold } = this;
    const [ys, outputs] = [columns[model.features], model.widths[model.layers.length]];
    const members = Array.from({ length: outputs }, (_, label) => ys.map((y) => Number(y === label)));
    const [program, targets] = outputs > 1 && loss.softmax ? [loss.softmax, members] : [loss.points, [ys]];
    return new LossPass(model, model.inputsFrom(columns.slice(0, -1)), matrixOf(targets), { program, threshold });
  }

  /** @param {Uint16Array} batch */
  #passOnBatch(batch) {
    const pass =
      this.#batchPasses.get(batch.length) ?? this.#passOn(this.columns.map((all) => all.slice(-batch.length)));
    this.#batchPasses.set(batch.length, pass);
    pass.take(this.training, batch);
    return pass;
  }

  /** @type {(theta: ArrayLike<number>, penalty: Evaluator) => Record<string, Float64Array>} */
  #penaltyAt(theta, penalty) {
    const [{ weight }, { weightMask }] = [penalty.terms, this.model];
    for (let place = 0; place < this.size; place++) weight[place] = theta[place] * weightMask[place];
    penalty.run();
    return penalty.terms;
  }
}

/** @param {Setup} setup */
function strengthsOf({ l1, l2 }) {
  return { l1: matrix(1, 1, Float64Array.of(l1)), l2: matrix(1, 1, Float64Array.of(l2)) };
}
