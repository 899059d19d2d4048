// Dragging the line: by either of two handles to turn it, or anywhere else to shift it.

import { lineAt, sumFor } from "./curve.js";
import { allowArrowKeys, distance, placeHandle } from "./dragging.js";
import { find } from "./elements.js";
import { curveOf, fit } from "./fit_frame.js";
import { clamp } from "./numbers.js";
import { knownData } from "./settings.js";
import { moveStart } from "./start.js";
import { change, shown, state } from "./state.js";

/** @import { Target } from "./dragging.js" */

/** As shares of the stretch in which the line can be handled. */
const HANDLE_PLACES = [0.12, 0.88];
/** A sigmoid or an exponential is handled where it is this share of the plot's height clear of its flat ends. */
const CLEAR_OF_FLAT = 0.02;
/** In pixels, between a handle and what the line turns about. */
const SHORTEST_LEVER = 8;

const lineHandles = [find("#left-handle"), find("#right-handle")];
/** @type {number[][]} While the line is dragged, its handles stay where the student has them. */
let handlePlaces = [];
let isHeld = false;

/** The heights, in pixels, between which the curve can be put. */
function reachableHeights() {
  const { classes, needsPositiveMean } = knownData();
  const clear = CLEAR_OF_FLAT * fit.height;
  if (classes.length) return [fit.y(1) + clear, fit.y(0) - clear];
  return [0, needsPositiveMean ? Math.min(fit.y(0) - clear, fit.height) : fit.height];
}

/** @param {number[]} line */
function handlesOn(line) {
  const { xs, ys } = curveOf(line);
  const [top, bottom] = reachableHeights();
  const usable = xs.map((x, place) => [x, ys[place]]).filter(([, y]) => y >= top && y <= bottom);
  const places = usable.length ? HANDLE_PLACES.map((share) => usable[Math.floor(share * usable.length)]) : [];
  // With no intercept, the line turns about its own fixed point, and one handle is enough.
  return knownData().bias ? places : places.slice(1);
}

/** @param {boolean} canMove */
export function drawLineHandles(canMove) {
  if (!state.dragging || !isHeld) handlePlaces = canMove ? handlesOn(lineAt(shown().descent, 0)) : [];
  if (!state.dragging) isHeld = false;
  lineHandles.forEach((handle, which) => {
    placeHandle(handle, handlePlaces[which] ?? null);
  });
}

/**
 * Puts the start's curve through a place.
 * @param {number[]} place
 * @param {number[]} line The one that was picked up.
 * @param {number[] | null} pivot Where it stays as it is. Without one, it keeps its slope.
 */
function putThrough(place, line, pivot) {
  const { problem } = shown().descent;
  if (!("scaling" in problem)) return null;
  const [top, bottom] = reachableHeights();
  const reached = [clamp(place[0], 0, fit.width), clamp(place[1], top, bottom)];
  const [x, y] = fit.valuesAt(reached);
  const sum = sumFor(y);
  let fixed = pivot && fit.valuesAt(pivot)[0];
  if (!knownData().bias) fixed = problem.scaling.shift[0];
  if (fixed !== null && Math.abs(fit.x(fixed) - reached[0]) < SHORTEST_LEVER) return null;
  const weight = fixed === null ? line[0] : (sum - (line[0] * fixed + line[1])) / (x - fixed);
  // Rounding may move the curve by a quarter of a pixel.
  const slack = Math.abs(sumFor(y + fit.perPixel[1] / 4) - sum);
  const span = (fit.across[1] - fit.across[0]) / Math.abs(problem.scaling.scale[0]);
  moveStart(problem.toTrained([weight, sum - weight * x].slice(0, problem.size)), [slack / span, slack]);
  return reached;
}

/** @type {(which: number) => Target | null} */
function handleTarget(which) {
  if (!handlePlaces[which]) return null;
  const begin = () => {
    const line = lineAt(shown().descent, 0);
    change({ selected: null });
    return (/** @type {number[]} */ place) => {
      isHeld = true;
      handlePlaces[which] = putThrough(place, line, handlePlaces[1 - which] ?? null) ?? handlePlaces[which];
    };
  };
  return { at: handlePlaces[which], begin, isHandle: true };
}

/** @type {(place: number[], reach: number) => Target | null} */
export function handleNear(place, reach) {
  const which = handlePlaces.findIndex((handle) => distance(handle, place) <= reach);
  return handleTarget(which);
}

/**
 * The start's line or the present one, which then becomes the start.
 * @type {(place: number[], reach: number) => Target | null}
 */
export function lineNear(place, reach) {
  const { descent, position } = shown();
  for (const line of [lineAt(descent, position), lineAt(descent, 0)]) {
    const { xs, ys } = curveOf(line);
    const onCurve = xs.map((x, index) => [x, ys[index]]);
    const at = onCurve.reduce((best, other) => (distance(other, place) < distance(best, place) ? other : best));
    const begin = () => {
      change({ selected: null });
      return (/** @type {number[]} */ to) => void putThrough(to, line, null);
    };
    if (distance(at, place) <= reach) return { at, begin };
  }
  return null;
}

export function startLineHandles() {
  lineHandles.forEach((handle, which) => {
    allowArrowKeys(handle, () => handleTarget(which));
  });
}
