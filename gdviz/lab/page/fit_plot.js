// The points, the fitted curve and its equation.

import { heightsOf, lineAt } from "./curve.js";
import { allowDragging } from "./dragging.js";
import { changeDetector, find, shape } from "./elements.js";
import { curveOf, fit, frameFit, placeInFit, pointsOf } from "./fit_frame.js";
import { drawLineHandles, handleNear, lineNear, startLineHandles } from "./line_handles.js";
import { clamp, short, steady } from "./numbers.js";
import { rangeOf } from "./plot.js";
import { drawPointHandle, pointNear, startPointHandles } from "./point_handles.js";
import { knownData, offers } from "./settings.js";
import { onRedraw, shown, shownGhosts, state } from "./state.js";
import { dots, stroke, through } from "./strokes.js";
import { inPlace, say, typeset } from "./typeset.js";

/** @import { Descent } from "./descent.js" */

/** A line that has blown up is out of sight, so this many of the ones before it stay to show the swings. */
const SWINGS = 8;
const LONGEST_CLASS_NAME = 12;
/** So few are drawn large enough to show from under the line. */
const FEW_POINTS = 40;

const hasNewPoints = changeDetector();
let longestEquation = 0;

/** @type {(descent: Descent, position: number, className: string) => SVGElement} */
function curveAt(descent, position, className) {
  const { xs, ys } = curveOf(lineAt(descent, position));
  return stroke(through(fit, xs, ys).d, className);
}

/** @type {(points: number[][], line: number[]) => SVGElement} */
function residuals(points, [weight, intercept]) {
  const heights = heightsOf(points.map(([x]) => weight * x + intercept));
  const gaps = points.map(([x, y], row) => `M${fit.x(x)} ${fit.y(y)}V${clamp(fit.y(heights[row]), 0, fit.height)}`);
  return stroke(gaps.join(""), "residuals");
}

/**
 * At the edge beyond which it lies.
 * @param {number[]} line
 */
function noteIfOutOfView(line) {
  const [top, bottom] = rangeOf(curveOf(line).ys);
  if (bottom >= 0 && top <= fit.height) return [];
  const y = bottom < 0 ? 1.1 * fit.em : fit.height - 0.5 * fit.em;
  return [shape("text", { class: "name", x: fit.width / 2, y }, say("line_out"))];
}

/** @param {number[][]} points */
function drawPoints(points) {
  const groups = knownData().classes.map((_, label) => points.filter(([, y]) => y === label));
  const places = points.map(placeInFit);
  fit.still.classList.toggle("few", points.length <= FEW_POINTS);
  const layers = groups.map((group, label) => dots(fit, group.map(placeInFit), `points class-${label}`));
  fit.still.replaceChildren(
    dots(fit, places, "point-rims"),
    ...(groups.length ? layers : [dots(fit, places, "points")]),
  );
}

function classTicks() {
  const names = knownData().classes.map((name) =>
    name.length > LONGEST_CLASS_NAME ? `${name.slice(0, LONGEST_CLASS_NAME - 1)}…` : name,
  );
  return names.length ? [names[0], short(0.5), names[1]].map((text, half) => ({ value: half / 2, text })) : undefined;
}

/** @param {number[]} line */
function drawEquation([weight, intercept]) {
  const { equation, yScale, yShift } = knownData();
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

function drawFit() {
  if (!fit.width || !fit.height) return;
  const { descent, position, step } = shown();
  const points = [...pointsOf(descent).values()];
  if (!state.dragging) frameFit(points, lineAt(descent, 0));
  fit.drawAxes({ yTicks: classTicks() });
  if (hasNewPoints(descent.setup.edits, fit.layout)) drawPoints(points);
  drawEquation(lineAt(descent, step));

  const batch = step < descent.last ? [...(descent.batchAt(step) ?? [])] : [];
  const swings = [];
  for (let back = 1; descent.verdict.reason && back <= Math.min(SWINGS, step); back++) {
    swings.push(curveAt(descent, step - back, "line swing"));
  }
  fit.moving.replaceChildren(
    ...(state.position === null ? [] : [residuals(points, lineAt(descent, position))]),
    dots(
      fit,
      batch.map((row) => placeInFit(points[row])),
      "batch",
    ),
    ...shownGhosts().map((each) => curveAt(each.ghost, each.position, `line ghost ${each.className}`)),
    ...swings,
    curveAt(descent, 0, "first-line"),
    ...noteIfOutOfView(lineAt(descent, position)),
    curveAt(descent, position, "line"),
  );
  if (offers("start")) drawLineHandles();
  if (offers("points")) drawPointHandle();
}

export function startFitPlot() {
  const { xName, yName } = knownData();
  find(".x-name", fit.figure).append(...typeset(xName));
  find(".y-name", fit.figure).append(...typeset(yName));
  fit.measure();
  onRedraw(drawFit);
  if (offers("start")) startLineHandles();
  if (offers("points")) startPointHandles();
  // The line runs through the points, so a point wins only where the pointer is right on it, or no line is near.
  allowDragging(fit, (place, reach) => {
    const [movesLine, movesPoints] = [offers("start"), offers("points")];
    return (
      (movesLine && handleNear(place, reach)) ||
      (movesPoints && pointNear(place, 0.4 * reach)) ||
      (movesLine && lineNear(place, 0.6 * reach)) ||
      (movesPoints && pointNear(place, reach)) ||
      null
    );
  });
}
