// A model of one x as a curve through the points, with its residuals and a line's equation.

import { lineAt } from "./curve.js";
import { find, shape } from "./elements.js";
import { curvePlaces, fit } from "./fit_frame.js";
import { rowOf } from "./matrix.js";
import { clamp, steady } from "./numbers.js";
import { rangeOf } from "./ranges.js";
import { knownData } from "./settings.js";
import { shown, shownGhosts, state } from "./state.js";
import { stroke, through } from "./strokes.js";
import { inPlace, say, typeset } from "./typeset.js";

/** @import { Descent } from "./descent.js" */

/** A line that has blown up is out of sight, so this many of the ones before it stay to show the swings. */
const SWINGS = 8;

let longestEquation = 0;

/**
 * In pixels. Of two classes, it is the chance of the second.
 * @type {(descent: Descent, position: number, columns: number[][]) => Float64Array}
 */
function curveHeights(descent, position, columns) {
  if (!("model" in descent.problem)) return new Float64Array();
  const predictions = descent.problem.predictionsAt(descent.thetaAt(position), columns);
  return rowOf(predictions, predictions.rows - 1).map((y) => fit.y(y));
}

/** @type {(descent: Descent, position: number, className: string) => SVGElement} */
function curveAt(descent, position, className) {
  const { xs, columns } = curvePlaces();
  return stroke(through(fit, xs, curveHeights(descent, position, columns)).d, className);
}

/** @type {(descent: Descent, position: number, points: number[][]) => SVGElement} */
function residuals(descent, position, points) {
  const heights = curveHeights(descent, position, [points.map(([x]) => x)]);
  const gaps = points.map(([x, y], row) => `M${fit.x(x)} ${fit.y(y)}V${clamp(heights[row], 0, fit.height)}`);
  return stroke(gaps.join(""), "residuals");
}

/**
 * At the edge beyond which it lies.
 * @type {(descent: Descent, position: number) => SVGElement[]}
 */
function noteIfOutOfView(descent, position) {
  const [top, bottom] = rangeOf(curveHeights(descent, position, curvePlaces().columns));
  if (bottom >= 0 && top <= fit.height) return [];
  const y = bottom < 0 ? 1.1 * fit.em : fit.height - 0.5 * fit.em;
  return [shape("text", { class: "name", x: fit.width / 2, y }, say("line_out"))];
}

/** @param {number[][]} points Those of training. */
export function curvesNow(points) {
  const { descent, position, step } = shown();
  const swings = [];
  for (let back = 1; descent.verdict.reason && back <= Math.min(SWINGS, step); back++) {
    swings.push(curveAt(descent, step - back, "line swing"));
  }
  return [
    ...(state.position === null || descent.isLive ? [] : [residuals(descent, position, points)]),
    ...shownGhosts().map((each) => curveAt(each.ghost, each.position, `line ghost ${each.className}`)),
    ...swings,
    curveAt(descent, 0, "first-line"),
    ...noteIfOutOfView(descent, position),
    curveAt(descent, position, "line"),
  ];
}

export function drawEquation() {
  const { equation, yScale, yShift } = knownData();
  const [weight, intercept] = lineAt(shown().descent, shown().step);
  // Far from x = 0, as with years, the two terms cancel, and four digits of each would give another line.
  const farness = Math.max(...fit.across.map(Math.abs)) / (fit.across[1] - fit.across[0]);
  const digits = clamp(4 + Math.floor(Math.log10(farness)), 4, 12);
  /** @type {Record<string, number>} */
  const values = { W: weight * yScale, b: intercept * yScale + yShift };
  const parts = typeset(equation, (name, place) => inPlace(steady(values[name], digits), place));
  const heading = find(".heading", fit.figure);
  heading.replaceChildren(...parts);
  // The style sheet shrinks a long equation to fit. It never grows again, or it would twitch.
  longestEquation = Math.max(longestEquation, heading.textContent?.length ?? 0);
  heading.style.setProperty("--letters", String(longestEquation));
}
