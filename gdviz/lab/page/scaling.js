// Between x as it is and x as training sees it, for points and for parameters.

import { sum } from "./matrix.js";
import { knownData } from "./settings.js";

/** @import { Model } from "./model.js" */
/** @import { View } from "./settings.js" */

/** @param {ArrayLike<number>} values */
export function meanAndSpread(values) {
  const mean = sum(values) / values.length;
  const squares = Array.from(values, (value) => (value - mean) ** 2);
  return [mean, Math.sqrt(sum(squares) / values.length)];
}

/** @param {ArrayLike<number>} values */
export function rootMeanSquare(values) {
  return Math.hypot(...meanAndSpread(values));
}

/**
 * Without an intercept, x is not shifted, so its size is measured from 0.
 * @type {(kind: string, column: number[]) => number[]}
 */
function shiftAndScale(kind, column) {
  const { bias } = knownData();
  if (kind === "standard") return bias ? meanAndSpread(column) : [0, rootMeanSquare(column)];
  const [least, most] = [Math.min(...column), Math.max(...column)];
  if (kind === "range") return [(least + most) / 2, (most - least) / 2];
  return bias ? [least, most - least] : [0, Math.max(-least, most)];
}

/** @type {(count: number, chosen: number) => number} */
function binomial(count, chosen) {
  return chosen ? (binomial(count - 1, chosen - 1) * count) / chosen : 1;
}

export class Scaling {
  /**
   * @param {View} view
   * @param {Model} model
   * @param {number[][]} columns Each x, and then y.
   */
  constructor(view, model, columns) {
    const { powersTakeRange, classes, yShift, yScale } = knownData();
    const [xs, ys] = [columns.slice(0, -1), columns[model.features]];
    this.model = model;
    this.kind = view.kind === "standard" && model.degree > 1 && powersTakeRange ? "range" : view.kind;
    const followsPoints = this.kind !== "none" && this.kind !== "fixed";
    const pairs = xs.map((column, x) =>
      followsPoints ? shiftAndScale(this.kind, column) : [view.shift[x] ?? 0, view.scale[x] ?? 1],
    );
    this.shift = pairs.map((pair) => pair[0]);
    this.scale = pairs.map((pair) => pair[1]);
    /** A network's units start with values near 1 in size, so its y has to be on that scale too. */
    this.scalesY = followsPoints && model.isNetwork && !classes.length;
    const [shift, scale] = this.scalesY ? shiftAndScale(this.kind, ys) : [yShift, yScale];
    this.yShift = shift;
    this.yScale = scale || 1;
  }

  /**
   * As training sees them.
   * @param {number[][]} columns Each x, and then perhaps y.
   */
  scaled(columns) {
    const shifts = [...this.shift, this.yShift];
    const scales = [...this.scale, this.yScale];
    return columns.map((values, column) => values.map((value) => (value - shifts[column]) / scales[column]));
  }

  /**
   * For a model without hidden layers: the parameters that give the same sums on scaled x. Any biases are last.
   * @param {ArrayLike<number>} raw
   */
  toTrained(raw) {
    const { terms, size, widths, features } = this.model;
    const [outputs, powers] = [widths[1], [...terms, Array(features).fill(0)]];
    /** @type {(of: number[], within: number[]) => number} A scaled term's part in a raw one, by the binomial theorem. */
    const share = (of, within) =>
      of.reduce((product, power, x) => {
        if (power > within[x]) return 0;
        return product * binomial(within[x], power) * this.scale[x] ** power * this.shift[x] ** (within[x] - power);
      }, 1);
    return Array.from({ length: size }, (_, place) => {
      const [term, output] = [Math.floor(place / outputs), place % outputs];
      let total = 0;
      for (let from = output; from < size; from += outputs) {
        if (raw[from]) total += raw[from] * share(powers[term], powers[(from - output) / outputs]);
      }
      return total;
    });
  }

  /**
   * The reverse, for one output and no powers. It always has a bias, since a shift of x makes one.
   * @param {ArrayLike<number>} theta
   */
  toRaw(theta) {
    const weights = this.scale.map((scale, column) => theta[column] / scale);
    const bias = theta[weights.length] ?? 0;
    return [...weights, bias - sum(weights.map((weight, column) => weight * this.shift[column]))];
  }
}
