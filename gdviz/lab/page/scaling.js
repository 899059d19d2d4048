// Between x as it is and x as training sees it, for points and for parameters.

import { sum } from "./program.js";
import { knownData } from "./settings.js";

/** @import { View } from "./settings.js" */

/** @param {ArrayLike<number>} values */
export function meanAndSpread(values) {
  const mean = sum(values) / values.length;
  const squares = Array.from(values, (value) => (value - mean) ** 2);
  return [mean, Math.sqrt(sum(squares) / values.length)];
}

/**
 * Without an intercept, x is not shifted, so its size is measured from 0.
 * @type {(kind: "standard" | "minmax", column: number[]) => number[]}
 */
function shiftAndScale(kind, column) {
  const { bias } = knownData();
  if (kind === "standard") {
    return bias ? meanAndSpread(column) : [0, Math.sqrt(sum(column.map((x) => x * x)) / column.length)];
  }
  const [least, most] = [Math.min(...column), Math.max(...column)];
  return bias ? [least, most - least] : [0, Math.max(-least, most)];
}

export class Scaling {
  /**
   * @param {Pick<View, "kind" | "shift" | "scale">} view
   * @param {number[][]} columns Of x.
   */
  constructor({ kind, shift, scale }, columns) {
    const pairs = columns.map((column, index) =>
      kind === "standard" || kind === "minmax" ? shiftAndScale(kind, column) : [shift[index], scale[index]],
    );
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
