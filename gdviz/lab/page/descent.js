// One run: its settings, and its parameters and costs as far as it is trained.

import { batchAt } from "./batches.js";
import { HUGE, verdictOn } from "./divergence.js";
import { problemOf } from "./problem.js";
import { evaluateOnce } from "./program.js";
import { settings } from "./settings.js";
import { suitableRate } from "./suiting.js";
import { Updates } from "./updates.js";

/** @import { Verdict } from "./divergence.js" */
/** @import { Setup } from "./settings.js" */

export class Descent {
  #updates;

  /** @param {Setup} setup */
  constructor(setup) {
    const problem = problemOf(setup);
    this.setup = setup;
    this.problem = problem;
    this.optimizer = settings.optimizers[setup.optimizer];
    this.rule = (setup.l1 > 0 && this.optimizer.proximal) || this.optimizer.plain;
    this.isProximal = this.rule !== this.optimizer.plain;
    this.batch = setup.batch !== null && setup.batch < problem.rows ? setup.batch : null;
    /** @type {number} */
    this.lr = setup.lr ?? suitableRate(this, setup.optimizer);
    this.perEpoch = this.batch ? Math.ceil(problem.rows / this.batch) : 1;
    /** A network trains while it is watched. Its steps, wherever they are shown or kept, are whole epochs. */
    this.isLive = "model" in problem && problem.model.isNetwork;
    this.unit = this.isLive ? "epoch" : "step";
    /** The updates from one step to the next. */
    this.stride = this.isLive ? this.perEpoch : 1;
    // The command line trains for whole epochs.
    this.epochs = Math.ceil((setup.steps * this.stride) / this.perEpoch);
    this.steps = (this.epochs * this.perEpoch) / this.stride;
    // Where the loss is a sum, an epoch's batches add up to the cost, so each has its share of the penalty.
    this.share = "isSummed" in problem && problem.isSummed ? 1 / this.perEpoch : 1;
    /** For each parameter, its value at each step. */
    this.path = Array.from({ length: problem.size }, () => new Float64Array(this.steps + 1));
    this.costs = new Float64Array(this.steps + 1);
    this.testCosts = setup.test ? new Float64Array(this.steps + 1) : null;
    /** The last step that has numbers, or else the first that has none. */
    this.trained = 0;
    /** The last step to show, of those that are trained. */
    this.last = 0;
    /** @type {Verdict} It has no reason until the run is finished. */
    this.verdict = { divergedAt: null, reason: null, lastShown: this.steps };
    this.#updates = new Updates(this);
    this.isFinished = false;
    this.#record();
    // A surface shows the whole path while a slider moves.
    if (problem.size <= 2) this.train();
  }

  /** Trains up to a step, unless the time runs out first. Returns whether it is there. */
  train(until = this.steps, milliseconds = Infinity) {
    const deadline = performance.now() + milliseconds;
    while (!this.isFinished && this.trained < until) {
      this.#updates.advance(this.stride);
      this.trained++;
      this.#record();
      if (deadline < Infinity && performance.now() > deadline) break;
    }
    return this.isFinished || this.trained >= until;
  }

  #record() {
    const { problem, path, trained } = this;
    const { theta } = this.#updates;
    const cost = problem.cost(theta);
    let isSound = Math.abs(cost) < HUGE;
    for (let column = 0; column < problem.size; column++) {
      path[column][trained] = theta[column];
      isSound &&= Math.abs(theta[column]) < HUGE;
    }
    this.costs[trained] = cost;
    if (this.testCosts && "testCost" in problem) this.testCosts[trained] = problem.testCost(theta);
    this.isFinished = !isSound || trained === this.steps;
    if (this.isFinished) this.verdict = verdictOn(this);
    this.last = Math.min(trained, this.verdict.lastShown);
  }

  /** The rate above which it must diverge, where that is known. */
  get limit() {
    const { curvature } = this.problem;
    if (!curvature || !this.optimizer.limit || this.batch || settings.schedule) return null;
    return evaluateOnce(this.optimizer.limit, { curvature, momentum: this.setup.momentum }, "limit");
  }

  /**
   * The parameters at a step, or between two.
   * @param {number} position
   */
  thetaAt(position) {
    const [step, part] = [Math.floor(position), position % 1];
    return this.path.map((values) => (part ? values[step] + part * (values[step + 1] - values[step]) : values[step]));
  }

  /**
   * The rows of an update, counted from 0, or null for all.
   * @param {number} update
   */
  batchAt(update) {
    return this.batch ? batchAt(this.problem.rows, this.batch, update) : null;
  }

  /**
   * Every term of the update that leaves a step.
   * @param {number} step
   */
  termsAt(step) {
    const again = new Updates(this);
    again.advance(step + 1);
    return again.terms;
  }
}

/** @type {WeakMap<Setup, Descent>} */
const descents = new WeakMap();

/** @param {Setup} setup */
export function descentOf(setup) {
  const descent = descents.get(setup) ?? new Descent(setup);
  descents.set(setup, descent);
  return descent;
}
