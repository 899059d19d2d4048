// The plot of the cost over the parameters, and its landscape: contours for two parameters, and a curve for one.

import { bands, levelLabels } from "./bands.js";
import { contoursOf } from "./contours.js";
import { changeDetector } from "./elements.js";
import { clamp } from "./numbers.js";
import { Plot } from "./plot.js";
import { padded, rangeOf } from "./ranges.js";
import { settings } from "./settings.js";
import { state } from "./state.js";
import { stroke, through } from "./strokes.js";
import { suitableWindow } from "./suiting.js";

/** @import { Descent } from "./descent.js" */
/** @import { Problem } from "./problem.js" */
/** @import { Range } from "./settings.js" */

const CURVE_SAMPLES = 400;
/** In sizes of type: where, from its star, the word for the minimum may lie. */
const NAME_PLACES = [-1, 1].flatMap((side) => [
  [4 * side, 0],
  [1.5 * side, -1],
  [1.5 * side, 1],
]);

export const surface = new Plot("#surface");
const hasNewLandscape = changeDetector();
/** @type {Problem | null} */
let problemAtRest = null;

/** @type {(problem: Problem, theta: ArrayLike<number>) => number[]} */
export function placeOnSurface(problem, theta) {
  return [surface.x(theta[0]), surface.y(problem.size === 2 ? theta[1] : problem.cost(theta))];
}

/**
 * The window that suits, unless the start or the minimum has left it.
 * @param {Descent} descent
 */
export function frameSurface(descent) {
  const { problem, setup } = descent;
  const [{ window, stretch }, { heights }] = [suitableWindow(problem, setup.view), settings.views[setup.view]];
  /** @type {(ranges: Range[]) => Range[]} */
  const fitted = ([across, up]) => {
    if (!up) return [across];
    const perPixel = Math.max((across[1] - across[0]) / surface.width / stretch, (up[1] - up[0]) / surface.height);
    const halves = [(perPixel * stretch * surface.width) / 2, (perPixel * surface.height) / 2];
    return [across, up].map(([low, high], axis) => [(low + high) / 2 - halves[axis], (low + high) / 2 + halves[axis]]);
  };
  const [start, minima] = [descent.thetaAt(0), settings.function ? [] : problem.minima];
  let ranges = fitted(window);
  /** @type {(theta: number[], margin: number) => boolean} */
  const isOutside = (theta, margin) =>
    ranges.some((range, axis) => theta[axis] !== clamp(theta[axis], ...padded(range, margin)));
  // The start can be dragged right to the edge, but a star needs room.
  if (isOutside(start, 0.01) || minima.some((minimum) => isOutside(minimum, -0.05))) {
    const needed = [start, ...minima];
    ranges = fitted(
      window.map((range, axis) => padded(rangeOf([...range, ...needed.map((theta) => theta[axis])]), 0.1)),
    );
  }
  surface.across = ranges[0];
  surface.up = ranges[1] ?? padded(rangeOf([...(heights ?? costCurve(problem).costs), descent.costs[0]]), 0.16);
}

/** @param {Problem} problem */
function costCurve(problem) {
  const [low, high] = surface.across;
  const thetas = Array.from({ length: CURVE_SAMPLES + 1 }, (_, place) => low + ((high - low) * place) / CURVE_SAMPLES);
  return { thetas, costs: thetas.map((theta) => problem.cost([theta])) };
}

/**
 * At a pole, a curve jumps across the plot, against its slope. No line may join the two sides.
 * @type {(xs: number[], ys: number[]) => string}
 */
function branchesOf(xs, ys) {
  let [d, first] = ["", 0];
  for (let next = 1; next <= xs.length; next++) {
    const jump = ys[next] - ys[next - 1];
    const isAgainstSlope = jump * (ys[next - 1] - ys[next - 2]) < 0 && jump * (ys[next + 1] - ys[next]) < 0;
    const isPole = isAgainstSlope && Math.abs(jump) > surface.height;
    if (next < xs.length && !isPole) continue;
    d += through(surface, xs.slice(first, next), ys.slice(first, next)).d;
    first = next;
  }
  return d;
}

/** @param {Descent} descent */
export function drawLandscape(descent) {
  const { problem } = descent;
  // While a point is dragged, the cost changes in every frame, and a rough picture has to do.
  if (!state.dragging) problemAtRest = problem;
  const isRough = problem !== problemAtRest;
  if (!hasNewLandscape(problem, surface.layout, isRough)) return;
  if (problem.size === 1) {
    const { thetas, costs } = costCurve(problem);
    const [xs, ys] = [thetas.map((theta) => surface.x(theta)), costs.map((cost) => surface.y(cost))];
    surface.still.replaceChildren(stroke(branchesOf(xs, ys), "cost-curve"));
    return;
  }
  const contours = contoursOf(surface, problem, settings.views[descent.setup.view], isRough);
  // Labels keep clear of the present path. Most of its length is in its first steps.
  const positions = Array.from({ length: 60 }, (_, part) => descent.last * (part / 59) ** 3);
  const stars = problem.minima.map((theta) => placeOnSurface(problem, theta));
  const names = stars.flatMap(([x, y]) => NAME_PLACES.map((way) => [x + way[0] * surface.em, y + way[1] * surface.em]));
  const busy = [...positions.map((position) => placeOnSurface(problem, descent.thetaAt(position))), ...stars, ...names];
  surface.still.replaceChildren(...bands(surface, contours), ...(isRough ? [] : levelLabels(surface, contours, busy)));
}
