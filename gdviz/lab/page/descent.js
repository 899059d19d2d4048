// The training loop. It knows no optimizer: each is a program.

import { batchAt } from "./batches.js";
import { HUGE, verdictOn } from "./divergence.js";
import { problemOf } from "./problem.js";
import { Evaluator, evaluateOnce } from "./program.js";
import { settings } from "./settings.js";

/** @import { Setup } from "./settings.js" */

/** One run, trained as it is made. */
export class Descent {
  /** @param {Setup} setup */
  constructor(setup) {
    this.setup = setup;
    this.problem = problemOf(setup);
    this.optimizer = settings.optimizers[setup.optimizer];
    this.lr = setup.lr ?? settings.views[setup.view].rates[setup.optimizer];
    const { rows, size } = this.problem;
    this.batch = setup.batch !== null && setup.batch < rows ? setup.batch : null;
    const perEpoch = this.batch ? Math.ceil(rows / this.batch) : 1;
    // The command line trains for whole epochs.
    this.epochs = Math.ceil(setup.steps / perEpoch);
    this.steps = this.epochs * perEpoch;
    // Where the loss is a sum, an epoch's batches add up to the cost, so each has its share of the penalty.
    this.share = "isSummed" in this.problem && this.problem.isSummed ? 1 / perEpoch : 1;
    /** For each parameter, its value at each step. */
    this.path = Array.from({ length: size }, () => new Float64Array(this.steps + 1));
    this.costs = new Float64Array(this.steps + 1);
    /** The last step that has numbers, or else the first that has none. */
    this.trained = this.#train(this.steps, true).step;
    this.verdict = verdictOn(this);
    this.last = this.verdict.lastShown;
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
   * The rows of the update that leaves a step, or null for all.
   * @param {number} step
   */
  batchAt(step) {
    return this.batch ? batchAt(this.problem.rows, this.batch, step) : null;
  }

  /**
   * Every term of the update that leaves a step, with a value for each parameter.
   * @param {number} step
   */
  termsAt(step) {
    return this.#train(step + 1, false).terms;
  }

  /**
   * @param {number} updates
   * @param {boolean} records Whether to write the path and the costs.
   */
  #train(updates, records) {
    const { problem, path, costs } = this;
    const update = this.#newUpdate();
    const { theta, theta1, g, lr, t } = update.terms;
    // theta is last, since a memory's new value may be the old theta itself.
    const carried = [...Object.keys(this.optimizer.memory), "theta"];
    const [befores, afters] = ["", "1"].map((ending) => carried.map((name) => update.terms[name + ending]));
    const rates = this.#rates();
    let step = 0;
    for (let now = theta; ; now = theta1) {
      if (records) {
        for (let column = 0; column < problem.size; column++) path[column][step] = now[column];
        costs[step] = problem.cost(now);
        if (!(Math.abs(costs[step]) < HUGE && Math.abs(now[0]) < HUGE && Math.abs(now[problem.size - 1]) < HUGE)) break;
      }
      if (step === updates) break;
      for (let column = 0; column < problem.size; column++) {
        for (let term = 0; step && term < carried.length; term++) befores[term][column] = afters[term][column];
        lr[column] = rates[step];
        t[column] = step + 1;
      }
      problem.gradient(theta, g, this.batchAt(step), this.share, this.optimizer.proximal);
      update.run();
      step++;
    }
    return { step, terms: update.terms };
  }

  #newUpdate() {
    const update = new Evaluator(this.optimizer.update, this.problem.size);
    update.input("theta").set(this.problem.toTrained(this.setup.start));
    update.input("momentum").fill(this.setup.momentum);
    update.input("strength").fill((settings.data?.l1 ?? 0) * this.share, 0, this.problem.weights);
    for (const [name, value] of Object.entries(this.optimizer.memory)) update.input(name).fill(value);
    return update;
  }

  #rates() {
    if (!settings.schedule) return new Float64Array(this.steps).fill(this.lr);
    const schedule = new Evaluator(settings.schedule.program, this.steps);
    schedule.terms.done.set(schedule.terms.done.map((_, step) => step / this.steps));
    schedule.run();
    return schedule.terms.share.map((share) => this.lr * share);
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
