// A model's shape: powers of x, and then dense layers. A line is one layer of one unit.

import { matrixOf } from "./matrix.js";
import { knownData, knownMaths } from "./settings.js";

/** @import { Setup } from "./settings.js" */

export class Model {
  /** @param {Pick<Setup, "layers" | "activation" | "degree">} setup */
  constructor({ layers: hidden, activation, degree }) {
    const { xNames, classes, bias, output } = knownData();
    const { activations, outputs, powers } = knownMaths();
    this.isNetwork = hidden.length > 0;
    this.degree = this.isNetwork ? 1 : degree;
    this.features = xNames.length;
    /** For each input of the first layer, the power of each x in it. */
    this.terms =
      this.degree > 1
        ? powers[this.features - 1].filter((term) => term.reduce((total, power) => total + power) <= degree)
        : xNames.map((_, own) => xNames.map((_, column) => Number(column === own)));
    // In a network, two classes share one output.
    const kind = this.isNetwork && classes.length === 2 ? "logistic" : output;
    this.output = outputs[kind];
    this.widths = [this.terms.length, ...hidden, kind === "softmax" ? classes.length : 1];
    this.size = 0;
    /** As in Python, a layer's weights have a row for each input, and its biases follow them. */
    this.layers = this.widths.slice(1).map((units, place) => {
      const [inputs, firstWeight] = [this.widths[place], this.size];
      const programs = place < hidden.length ? activations[activation] : this.output;
      this.size += (inputs + Number(bias)) * units;
      return { inputs, units, firstWeight, firstBias: firstWeight + inputs * units, end: this.size, programs };
    });
    /** 1 for each parameter that is a weight, and 0 for each bias. */
    this.weightMask = new Float64Array(this.size);
    for (const { firstWeight, firstBias } of this.layers) this.weightMask.fill(1, firstWeight, firstBias);
  }

  /**
   * A row for each term.
   * @param {number[][]} columns Each x, as training sees it.
   */
  inputsFrom(columns) {
    if (this.degree === 1) return matrixOf(columns);
    return matrixOf(
      this.terms.map((term) =>
        columns[0].map((_, row) => term.reduce((product, power, x) => product * columns[x][row] ** power, 1)),
      ),
    );
  }
}
