// The cost over the parameters, with the paths on it: contours for two parameters, and a curve for one.

import { bands, levelLabels } from "./bands.js";
import { contoursOf } from "./contours.js";
import { descentOf } from "./descent.js";
import { allowArrowKeys, allowDragging, distance, placeHandle } from "./dragging.js";
import { changeDetector, find, shape } from "./elements.js";
import { clamp } from "./numbers.js";
import { Plot, padded, rangeOf } from "./plot.js";
import { offers, settings } from "./settings.js";
import { moveStart } from "./start.js";
import { change, onRedraw, shown, state } from "./state.js";
import { dots, marker, stroke, through } from "./strokes.js";
import { say, typeset } from "./typeset.js";

/** @import { Descent } from "./descent.js" */
/** @import { Finder } from "./dragging.js" */
/** @import { Problem } from "./problem.js" */
/** @import { Range } from "./settings.js" */

const STAR = "M0-10 2.9-3.6 9.5-3.1 4.6 1.6 5.9 8.1 0 4.8-5.9 8.1-4.6 1.6-9.5-3.1-2.9-3.6Z";
const CURVE_SAMPLES = 400;
/** A path this many times as long as the plot is wide would fill in solid, and so is drawn thin. */
const TANGLED = 10;
/** In pixels. Steps that lie closer together get no dots. */
const DOT_GAP = 9;
const MOST_DOTS = 300;

const surface = new Plot("#surface");
const startHandle = find("#start-handle");
const hasNewLandscape = changeDetector();
const hasNewView = changeDetector();
/** @type {Problem | null} */
let problemAtRest = null;

/** @type {(problem: Problem, theta: ArrayLike<number>) => number[]} */
function placeOnSurface(problem, theta) {
  return [surface.x(theta[0]), surface.y(problem.size === 2 ? theta[1] : problem.cost(theta))];
}

/** Python's window, unless the start or the minimum has left it. @param {Descent} descent */
function frameSurface(descent) {
  const { window, stretch } = settings.views[descent.setup.view];
  const { problem } = descent;
  /** @type {(ranges: Range[]) => Range[]} */
  const fitted = ([across, up]) => {
    if (!up) return [across];
    const perPixel = Math.max((across[1] - across[0]) / surface.width / stretch, (up[1] - up[0]) / surface.height);
    const halves = [(perPixel * stretch * surface.width) / 2, (perPixel * surface.height) / 2];
    return [across, up].map(([low, high], axis) => [(low + high) / 2 - halves[axis], (low + high) / 2 + halves[axis]]);
  };
  const needed = [descent.thetaAt(0), ...(settings.function ? [] : problem.minima)];
  let ranges = fitted(window);
  const isOutside = (/** @type {number[]} */ theta) =>
    ranges.some((range, axis) => theta[axis] !== clamp(theta[axis], ...padded(range, 0.01)));
  if (needed.some(isOutside)) {
    ranges = fitted(
      window.map((range, axis) => padded(rangeOf([...range, ...needed.map((theta) => theta[axis])]), 0.1)),
    );
  }
  surface.across = ranges[0];
  surface.up = ranges[1] ?? padded(rangeOf(costCurve(problem).costs), 0.16);
}

/** @param {Problem} problem */
function costCurve(problem) {
  const [low, high] = surface.across;
  const thetas = Array.from({ length: CURVE_SAMPLES + 1 }, (_, place) => low + ((high - low) * place) / CURVE_SAMPLES);
  return { thetas, costs: thetas.map((theta) => problem.cost([theta])) };
}

/** @param {Descent} descent */
function drawLandscape(descent) {
  const { problem } = descent;
  // While a point is dragged, the cost changes in every frame, and a rough picture has to do.
  if (!state.dragging) problemAtRest = problem;
  const isRough = problem !== problemAtRest;
  if (!hasNewLandscape(problem, surface.layout, isRough)) return;
  if (problem.size === 1) {
    const { thetas, costs } = costCurve(problem);
    const [xs, ys] = [thetas.map((theta) => surface.x(theta)), costs.map((cost) => surface.y(cost))];
    surface.still.replaceChildren(stroke(through(surface, xs, ys).d, "cost-curve"));
    return;
  }
  const contours = contoursOf(surface, problem, settings.views[descent.setup.view].rises, isRough);
  // Labels keep clear of the present path. Most of its length is in its first steps.
  const positions = Array.from({ length: 60 }, (_, part) => descent.last * (part / 59) ** 3);
  const stars = problem.minima.map((theta) => placeOnSurface(problem, theta));
  const names = stars.flatMap(([x, y]) => [-2, 2].map((side) => [x + side * surface.em, y]));
  const busy = [...positions.map((position) => placeOnSurface(problem, descent.thetaAt(position))), ...stars, ...names];
  surface.still.replaceChildren(...bands(surface, contours), ...(isRough ? [] : levelLabels(surface, contours, busy)));
}

/** In pixels, up to a position. A ghost may have been trained under another scaling. @type {(d: Descent, p: number) => Float64Array[]} */
function pixelsOf(descent, position) {
  const [from, onto] = [descent.problem, shown().descent.problem];
  const length = Math.ceil(position) + 1;
  const [xs, ys] = [new Float64Array(length), new Float64Array(length)];
  for (let step = 0; step < length; step++) {
    let theta = descent.thetaAt(Math.min(step, position));
    if (from !== onto && "scaling" in from) theta = onto.toTrained(from.scaling.toRaw(theta).slice(0, from.size));
    xs[step] = surface.x(theta[0]);
    if (onto.size === 2) ys[step] = surface.y(theta[1]);
    else ys[step] = surface.y(from === onto && step <= position ? descent.costs[step] : onto.cost(theta));
  }
  return [xs, ys];
}

/** @type {(descent: Descent, position: number, className: string) => SVGElement[]} */
function pathOf(descent, position, className) {
  const [xs, ys] = pixelsOf(descent, position);
  const { d, length } = through(surface, xs, ys);
  if (length > TANGLED * surface.width) return [stroke(d, `${className} thin`)];
  const apart = [];
  for (let step = 1; step <= position && apart.length < MOST_DOTS; step++) {
    if (Math.hypot(xs[step] - xs[step - 1], ys[step] - ys[step - 1]) > DOT_GAP) apart.push([xs[step], ys[step]]);
  }
  return [stroke(d, className), dots(surface, apart, className)];
}

/** @type {(ghost: Descent, place: number) => SVGElement[]} */
function ghostOnSurface(ghost, place) {
  const className = `path ghost ghost-${place + 1}`;
  const end = pixelsOf(ghost, ghost.last).map((values) => values[ghost.last]);
  return [...pathOf(ghost, ghost.last, className), dots(surface, [end], `${className} end`)];
}

/**
 * A name on that side of a mark which has room, and which faces away from another place.
 * @type {(text: string, at: number[], other: number[]) => SVGElement}
 */
function nameBeside(text, [x, y], [otherX, otherY]) {
  const { em, width, height } = surface;
  const half = 0.3 * text.length * em;
  const middle = clamp(x, half, width - half);
  const sides = [
    [middle, y - 1.25 * em],
    [middle, y + 1.25 * em],
    [x - half - em, y],
    [x + half + em, y],
  ];
  const fitting = sides.filter(
    ([left, top]) => left >= half && left <= width - half && top > em / 2 && top < height - em / 2,
  );
  /** @param {number[]} side */
  const facing = (side) => ((side[0] - x) * (otherX - x) + (side[1] - y) * (otherY - y)) / distance(side, [x, y]);
  const [left, top] = fitting.sort((first, second) => facing(first) - facing(second))[0] ?? sides[0];
  return shape("text", { class: "name", x: left, y: top, dy: "0.35em" }, text);
}

function drawSurface() {
  const { descent, position } = shown();
  const { problem } = descent;
  const { axes } = settings.views[descent.setup.view];
  if (hasNewView(axes)) {
    find(".x-name", surface.figure).replaceChildren(...typeset(axes[0]));
    find(".y-name", surface.figure).replaceChildren(...typeset(axes[1] ?? settings.symbols.costAxis));
  }
  if (!surface.width || !surface.height) return;
  if (!state.dragging) frameSurface(descent);
  surface.drawAxes();
  drawLandscape(descent);

  const start = placeOnSurface(problem, descent.thetaAt(0));
  const stars = problem.minima.map((theta) => placeOnSurface(problem, theta)).filter((star) => surface.holds(star));
  const isClear = stars.length === 1 && distance(stars[0], start) > 3 * surface.em;
  // A curve rises on both sides of its minimum, which leaves room only below.
  const awayFrom = isClear && problem.size === 1 ? [stars[0][0], 0] : start;
  surface.moving.replaceChildren(
    ...(position < descent.last ? pathOf(descent, descent.last, "path ahead") : []),
    ...pathOf(descent, position, "path"),
    // Above the path, which often takes the same way.
    ...state.ghosts.map(descentOf).flatMap(ghostOnSurface),
    ...marker(surface, placeOnSurface(problem, descent.thetaAt(position))),
    ...stars.map((star) =>
      shape("path", { class: "star", d: STAR, transform: `translate(${star}) scale(${surface.em / 20})` }),
    ),
    ...(isClear ? [nameBeside(say("minimum"), stars[0], awayFrom)] : []),
    nameBeside(say("start"), start, stars[0] ?? start),
  );
  placeHandle(startHandle, start);
}

/** @param {number[]} place */
function moveStartTo(place) {
  const { size } = shown().descent.problem;
  const slack = surface.perPixel.map((each) => each / 2);
  moveStart(surface.valuesAt(place).slice(0, size), slack);
}

function startTarget() {
  const { descent } = shown();
  return { at: placeOnSurface(descent.problem, descent.thetaAt(0)), begin: beginMovingStart };
}

function beginMovingStart() {
  change({ selected: null });
  return moveStartTo;
}

/** @type {Finder} */
function targetOnSurface(place, reach, isTouch) {
  const target = startTarget();
  if (distance(place, target.at) <= 1.5 * reach) return target;
  // A mouse may pick the start up from anywhere. A finger there means to scroll, or to tap.
  return isTouch ? null : { ...target, at: place };
}

export function startSurfacePlot() {
  find(".heading", surface.figure).append(
    ...(settings.function ? typeset(settings.function.formula) : [say("surface")]),
  );
  surface.measure();
  onRedraw(drawSurface);
  startHandle.inert = !offers("start");
  if (!offers("start")) return;
  allowArrowKeys(startHandle, startTarget);
  allowDragging(surface, targetOnSurface, (place) => {
    if (distance(place, startTarget().at) > surface.em) moveStartTo(place);
  });
}
