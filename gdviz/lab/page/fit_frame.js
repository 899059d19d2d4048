// The plot of the points, which the line's handles and the points' own share.

import { heightsOf } from "./curve.js";
import { Plot, padded, rangeOf } from "./plot.js";
import { knownData, OPENING } from "./settings.js";

/** @import { Descent } from "./descent.js" */

const PIXELS_BETWEEN_SAMPLES = 2;

export const fit = new Plot("#fit");

/** It holds the teacher's points and the student's, with room to drag one further out. @param {number[][]} points */
export function frameFit(points) {
  const data = knownData();
  const every = [...data.points, ...points];
  fit.across = padded(rangeOf(every.map(([x]) => x)), 0.08);
  if (data.classes.length) {
    fit.up = [-0.08, 1.08];
    return;
  }
  // The middle of the first line is in view too, unless that would squeeze the points.
  const ys = rangeOf(every.map(([, y]) => y));
  const [weight, intercept = 0] = OPENING.start;
  const [middle] = heightsOf([(weight * (fit.across[0] + fit.across[1])) / 2 + intercept]);
  const [lowest, highest] = padded(ys, 1);
  fit.up = padded(middle > lowest && middle < highest ? rangeOf([...ys, middle]) : ys, 0.1);
}

/** @param {number[]} point */
export function placeInFit([x, y]) {
  return [fit.x(x), fit.y(y)];
}

/** A curve's pixels across the plot. @param {number[]} line */
export function curveOf([weight, intercept]) {
  const count = Math.ceil(fit.width / PIXELS_BETWEEN_SAMPLES);
  const xs = Array.from({ length: count + 1 }, (_, place) => (fit.width * place) / count);
  const heights = heightsOf(xs.map((x) => weight * fit.valuesAt([x, 0])[0] + intercept));
  return { xs, ys: heights.map((height) => fit.y(height)) };
}

/** Each point by its number. @param {Descent} descent */
export function pointsOf({ problem }) {
  return "points" in problem ? problem.points : new Map();
}
