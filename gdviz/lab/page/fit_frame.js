// The plot of the points, which the line's handles and the points' own share.

import { heightsOf } from "./curve.js";
import { Plot, padded, rangeOf } from "./plot.js";
import { knownData, OPENING } from "./settings.js";

/** @import { Descent } from "./descent.js" */
/** @import { Range } from "./settings.js" */

const PIXELS_BETWEEN_SAMPLES = 2;
/** In heights of the cloud of points. More would squeeze them. */
const MOST_ROOM_FOR_THE_LINE = 1.5;

export const fit = new Plot("#fit");

/**
 * It holds the teacher's points and the student's, with room to drag one further out, and some of the first line.
 * @type {(points: number[][], firstLine: number[]) => void}
 */
export function frameFit(points, firstLine) {
  const data = knownData();
  const every = [...data.points, ...points];
  fit.across = padded(rangeOf(every.map(([x]) => x)), 0.08);
  if (data.classes.length) {
    fit.up = [-0.08, 1.08];
    return;
  }
  const ys = rangeOf(every.map(([, y]) => y));
  fit.up = padded(rangeOf([...ys, heightToShow(OPENING.start, ys)]), 0.1);
  // The axis stays as it is while the student's own line crosses it.
  const isInView = curveOf(firstLine).ys.some((y) => y >= 0 && y <= fit.height);
  if (!isInView) fit.up = rangeOf([...fit.up, ...padded(rangeOf([...ys, heightToShow(firstLine, ys)]), 0.1)]);
}

/**
 * A height to include so that a quarter of a line shows, or NaN.
 * @type {(line: number[], ys: Range) => number}
 */
function heightToShow([weight, intercept = 0], ys) {
  const [left, right] = fit.across;
  const xs = [0.25, 0.5, 0.75].map((share) => left + share * (right - left));
  const [lowest, highest] = padded(ys, MOST_ROOM_FOR_THE_LINE);
  const heights = heightsOf(xs.map((x) => weight * x + intercept)).filter((y) => y > lowest && y < highest);
  const middle = (ys[0] + ys[1]) / 2;
  return heights.sort((first, second) => Math.abs(first - middle) - Math.abs(second - middle))[0] ?? Number.NaN;
}

/** @param {number[]} point */
export function placeInFit([x, y]) {
  return [fit.x(x), fit.y(y)];
}

/**
 * A curve's pixels across the plot.
 * @param {number[]} line
 */
export function curveOf([weight, intercept]) {
  const count = Math.ceil(fit.width / PIXELS_BETWEEN_SAMPLES);
  const xs = Array.from({ length: count + 1 }, (_, place) => (fit.width * place) / count);
  const heights = heightsOf(xs.map((x) => weight * fit.valuesAt([x, 0])[0] + intercept));
  return { xs, ys: heights.map((height) => fit.y(height)) };
}

/**
 * Each point by its number.
 * @param {Descent} descent
 */
export function pointsOf({ problem }) {
  return "points" in problem ? problem.points : new Map();
}
