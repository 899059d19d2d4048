// Python's programs for each layer, joined into a forward and a backward pass on some points.

import { matrix, sum } from "./matrix.js";
import { Evaluator, runSteps } from "./program.js";

/** @import { Matrix } from "./matrix.js" */
/** @import { Model } from "./model.js" */
/** @import { Step } from "./program.js" */
/** @import { Program } from "./settings.js" */

export class ForwardPass {
  /** @type {Step[]} */
  #steps = [];

  /**
   * @param {Model} model
   * @param {Matrix} inputs A column for each point.
   */
  constructor(model, inputs) {
    this.theta = new Float64Array(model.size);
    /** Whoever writes to the inputs sets this. */
    this.hasNewInputs = true;
    /** The inputs, and then each layer's values, with a row for each unit. */
    this.values = [inputs];
    this.weights = model.layers.map((layer, place) => {
      const weights = matrix(layer.inputs, layer.units, this.theta.subarray(layer.firstWeight, layer.firstBias));
      // Without biases of its own, a layer has zeros.
      const own = layer.end > layer.firstBias ? this.theta.subarray(layer.firstBias, layer.end) : undefined;
      const given = { weights, biases: matrix(layer.units, 1, own), before: this.values[place] };
      const { steps, matrices } = new Evaluator(layer.programs.forward, 1, given);
      this.#steps.push(...steps);
      this.values.push(matrices.values);
      return weights;
    });
    this.output = this.values[model.layers.length];
  }

  /**
   * A step's cost and the next step's gradient share one pass.
   * @param {ArrayLike<number>} theta
   */
  runAt(theta) {
    let isNew = this.hasNewInputs;
    for (let place = 0; place < this.theta.length; place++) {
      if (this.theta[place] !== theta[place]) isNew = true;
      this.theta[place] = theta[place];
    }
    if (isNew) runSteps(this.#steps);
    this.hasNewInputs = false;
  }
}

export class LossPass extends ForwardPass {
  #losses;
  #lossSteps;
  #backwardSteps;
  /** @type {Float64Array[]} The parts of the gradient, in the order of a theta. */
  #slopes = [];

  /**
   * @param {Model} model
   * @param {Matrix} inputs
   * @param {Matrix} targets
   * @param {{program: Program, threshold: number}} loss
   */
  constructor(model, inputs, targets, { program, threshold }) {
    super(model, inputs);
    this.targets = targets;
    const loss = new Evaluator(program, inputs.columns, { output: this.output, y: targets });
    loss.input("threshold").fill(threshold);
    this.#losses = loss.terms.value;
    this.#lossSteps = loss.stepsFor("value");
    this.#backwardSteps = loss.stepsFor("slopes");
    let { slopes } = loss.matrices;
    for (const [place, layer] of [...model.layers.entries()].reverse()) {
      const [before, values] = this.values.slice(place);
      const back = new Evaluator(layer.programs.backward, 1, { weights: this.weights[place], before, values, slopes });
      const parts = layer.end > layer.firstBias ? ["by_weights", "by_biases"] : ["by_weights"];
      this.#backwardSteps.push(...back.stepsFor(...parts, ...(place ? ["by_before"] : [])));
      this.#slopes.unshift(...parts.map((part) => back.terms[part]));
      slopes = back.matrices.by_before;
    }
  }

  /** @param {ArrayLike<number>} theta */
  meanLoss(theta) {
    this.runAt(theta);
    runSteps(this.#lossSteps);
    return sum(this.#losses) / this.#losses.length;
  }

  /**
   * Writes the gradient of the summed losses, times a factor.
   * @type {(theta: ArrayLike<number>, factor: number, into: Float64Array) => void}
   */
  gradient(theta, factor, into) {
    this.runAt(theta);
    runSteps(this.#backwardSteps);
    let place = 0;
    for (const part of this.#slopes) for (let i = 0; i < part.length; i++) into[place++] = part[i] * factor;
  }

  /**
   * Replaces its points with some of another pass's.
   * @type {(from: LossPass, points: Uint16Array) => void}
   */
  take(from, points) {
    copyColumns(this.values[0], from.values[0], points);
    copyColumns(this.targets, from.targets, points);
    this.hasNewInputs = true;
  }
}

/** @type {(out: Matrix, from: Matrix, chosen: Uint16Array) => void} */
function copyColumns({ rows, columns, values }, from, chosen) {
  for (let row = 0; row < rows; row++) {
    for (let i = 0; i < columns; i++) values[row * columns + i] = from.values[row * from.columns + chosen[i]];
  }
}

/**
 * How much the model prefers a class to any other at a point, from one logit or from one for each class.
 * @type {(logits: Matrix, point: number, label: number) => number}
 */
export function leadOf({ rows, columns, values }, point, label) {
  if (rows === 1) return label ? values[point] : -values[point];
  let rival = -Infinity;
  for (let other = 0; other < rows; other++) {
    if (other !== label) rival = Math.max(rival, values[other * columns + point]);
  }
  return values[label * columns + point] - rival;
}

/**
 * In a tie, the first class wins.
 * @type {(logits: Matrix, point: number) => number}
 */
export function likeliestAt(logits, point) {
  let label = 0;
  while (label < logits.rows && leadOf(logits, point, label) < 0) label++;
  return label;
}
