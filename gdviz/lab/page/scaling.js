// Between x as it is and x as training sees it, for points and for parameters.

import { sum } from "./program.js";

/** @import { View } from "./settings.js" */

/** @param {ArrayLike<number>} values */
export function meanAndSpread(values) {
  const mean = sum(values) / values.length;
  const squares = Array.from(values, (value) => (value - mean) ** 2);
  return [mean, Math.sqrt(sum(squares) / values.length)];
}

export class Scaling {
  /**
   * @param {Pick<View, "kind" | "shift" | "scale">} view
   * @param {number[][]} columns Of x.
   */
  constructor({ kind, shift, scale }, columns) {
    const pairs = columns.map((column, index) => {
      if (kind === "standard") return meanAndSpread(column);
      if (kind === "minmax") return [Math.min(...column), Math.max(...column) - Math.min(...column)];
      return [shift[index], scale[index]];
    });
    this.shift = pairs.map((pair) => pair[0]);
    this.scale = pairs.map((pair) => pair[1]);
  }

  /**
   * The parameters that give the same sums on scaled x. Any bias is last.
   * @param {ArrayLike<number>} raw
   */
  toTrained(raw) {
    const theta = this.scale.map((scale, column) => raw[column] * scale);
    if (raw.length > theta.length) {
      theta.push(raw[theta.length] + sum(this.shift.map((shift, column) => raw[column] * shift)));
    }
    return theta;
  }

  /**
   * The reverse. It always has a bias, since a shift of x makes one.
   * @param {ArrayLike<number>} theta
   */
  toRaw(theta) {
    const weights = this.scale.map((scale, column) => theta[column] / scale);
    const bias = theta[weights.length] ?? 0;
    return [...weights, bias - sum(weights.map((weight, column) => weight * this.shift[column]))];
  }
}
