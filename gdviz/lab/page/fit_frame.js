// The plot of the points, which the line's handles and the points' own share.

import { heightsOf } from "./curve.js";
import { shape } from "./elements.js";
import { Plot } from "./plot.js";
import { padded, rangeOf } from "./ranges.js";
import { knownData, OPENING } from "./settings.js";

/** @import { Descent } from "./descent.js" */
/** @import { Range } from "./settings.js" */

const PIXELS_BETWEEN_SAMPLES = 2;
/** In heights of the cloud of points. More would squeeze them. */
const MOST_ROOM_FOR_THE_LINE = 1.5;

export const fit = new Plot("#fit");
/** Regions lie under the grid and the points. */
export const fitGround = shape("svg", { class: "moving ground", "aria-hidden": "true" });
fit.area.prepend(fitGround);

/** @typedef {{side: number, xs: Float64Array, ys: Float64Array, columns: number[][]}} Places Pixels, and each x. */
/** @type {Map<string, Places & {layout: string}>} */
const knownPlaces = new Map();

/** Whether the model is drawn as regions. Otherwise it is a curve. */
export function hasRegions() {
  const { xNames, classes } = knownData();
  return xNames.length > 1 || classes.length > 2;
}

/**
 * Even places over the plot, row by row from the top. They are the same lists until the axes move.
 * @type {(side: number, margin?: number, rows?: number) => Places}
 */
export function placesAcross(side, margin = 0, rows = side) {
  const features = knownData().xNames.length;
  const [key, layout] = [String([side, margin, rows]), String([fit.layout, features])];
  const known = knownPlaces.get(key);
  if (known?.layout === layout) return known;
  const share = (/** @type {number} */ line) => (line / (side - 1)) * (1 + 2 * margin) - margin;
  const xs = new Float64Array(side * rows).map((_, place) => share(place % side) * fit.width);
  const ys = xs.map((_, place) => share(Math.floor(place / side)) * fit.height);
  const [across, up] = fit.perPixel;
  const columns = [Array.from(xs, (x) => fit.across[0] + x * across), Array.from(ys, (y) => fit.up[1] - y * up)];
  const places = { layout, side, xs, ys, columns: columns.slice(0, features) };
  knownPlaces.set(key, places);
  return places;
}

/** One row of places, close enough for a curve. */
export function curvePlaces() {
  return placesAcross(Math.ceil(fit.width / PIXELS_BETWEEN_SAMPLES) + 1, 0, 1);
}

/**
 * It holds the teacher's points and the student's, with room to drag one further out, and some of any first line.
 * @type {(points: number[][], firstLine: number[] | null) => void}
 */
export function frameFit(points, firstLine) {
  const data = knownData();
  const every = [...data.points, ...points];
  fit.across = padded(rangeOf(every.map(([x]) => x)), 0.08);
  if (data.classes.length && data.xNames.length === 1) {
    fit.up = hasRegions() ? [-0.5, data.classes.length - 0.5] : [-0.08, 1.08];
    return;
  }
  const ys = rangeOf(every.map(([, y]) => y));
  fit.up = padded(ys, 0.1);
  if (!firstLine) return;
  if (OPENING.start.length <= 2) fit.up = padded(rangeOf([...ys, heightToShow(OPENING.start, ys)]), 0.1);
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
  const { xs: pixels, columns } = curvePlaces();
  const [xs, heights] = [Array.from(pixels), heightsOf(columns[0].map((x) => weight * x + intercept))];
  return { xs, ys: heights.map((height) => fit.y(height)) };
}

/**
 * Each point by its number.
 * @param {Descent} descent
 */
export function pointsOf({ problem }) {
  return "points" in problem ? problem.points : new Map();
}
