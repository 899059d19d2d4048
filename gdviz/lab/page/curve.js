// A line's or a sigmoid's height for a weighted sum of one x column, and the way back, in the data's own units.

import { matrixOf } from "./matrix.js";
import { applied } from "./program.js";
import { knownData, knownMaths } from "./settings.js";

/** @import { Descent } from "./descent.js" */

/** A weighted sum beyond this gives no new height on any curve that levels off. */
const WIDEST_SUM = 1e80;
const HALVINGS = 400;

/**
 * The curve's height for each weighted sum.
 * @param {number[]} sums
 */
export function heightsOf(sums) {
  const { output, yScale, yShift } = knownData();
  const { height } = knownMaths().outputs[output];
  return height ? Array.from(applied(height, matrixOf([sums])).values, (value) => value * yScale + yShift) : sums;
}

/**
 * The reverse, by halving, since each model's curve rises with its sum.
 * @param {number} height
 */
export function sumFor(height) {
  const sign = Math.sign(knownData().yScale);
  let [low, high] = [-WIDEST_SUM, WIDEST_SUM];
  for (let halving = 0; halving < HALVINGS; halving++) {
    const middle = (low + high) / 2;
    if (sign * heightsOf([middle])[0] < sign * height) low = middle;
    else high = middle;
  }
  return low;
}

/**
 * The weighted sum's slope and intercept, for x as it is.
 * @type {(descent: Descent, position: number) => number[]}
 */
export function lineAt(descent, position) {
  const theta = descent.thetaAt(position);
  return "scaling" in descent.problem ? descent.problem.scaling.toRaw(theta) : theta;
}
