// A run's updates, one after another. It knows no optimizer: each is a program.

import { matrix } from "./matrix.js";
import { Evaluator } from "./program.js";
import { settings } from "./settings.js";

/** @import { Descent } from "./descent.js" */

export class Updates {
  done = 0;
  #descent;
  #update;
  #schedule = settings.schedule && new Evaluator(settings.schedule.program, 1);
  #befores;
  #afters;

  /** @param {Descent} descent */
  constructor(descent) {
    const { problem, setup, rule, share } = descent;
    const forAll = { lr: matrix(1, 1), t: matrix(1, 1), momentum: matrix(1, 1, Float64Array.of(setup.momentum)) };
    const update = new Evaluator(rule.update, problem.size, forAll);
    update.input("theta").set(problem.startOf(setup));
    if ("model" in problem) update.input("strength").set(problem.model.weightMask.map((is) => is * setup.l1 * share));
    for (const [name, value] of Object.entries(rule.memory)) update.input(name).fill(value);
    // theta is last, since a memory's new value may be the old theta itself.
    const carried = [...Object.keys(rule.memory), "theta"];
    this.#befores = carried.map((name) => update.terms[name]);
    this.#afters = carried.map((name) => update.terms[`${name}1`]);
    this.#descent = descent;
    this.#update = update;
    /** Every term of the last update, with one value or with one for each parameter. */
    this.terms = update.terms;
    /** The parameters after it. */
    this.theta = update.terms.theta;
  }

  /** @param {number} count */
  advance(count) {
    const descent = this.#descent;
    const { theta, theta1, g, lr, t } = this.terms;
    for (let left = count; left > 0; left--) {
      for (let term = 0; this.done && term < this.#befores.length; term++) {
        const before = this.#befores[term];
        const after = this.#afters[term];
        for (let place = 0; place < before.length; place++) before[place] = after[place];
      }
      lr[0] = descent.lr * this.#shareOfRate();
      t[0] = this.done + 1;
      descent.problem.gradient(theta, g, descent.batchAt(this.done), descent.share, descent.isProximal);
      this.#update.run();
      this.theta = theta1;
      this.done++;
    }
  }

  #shareOfRate() {
    if (!this.#schedule) return 1;
    this.#schedule.terms.done[0] = this.done / (this.#descent.steps * this.#descent.stride);
    this.#schedule.run();
    return this.#schedule.terms.share[0];
  }
}
