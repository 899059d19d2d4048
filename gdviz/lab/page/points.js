// The teacher's points with a student's edits.

import { splitForTesting } from "./holdout.js";
import { sum } from "./matrix.js";
import { knownData } from "./settings.js";

/** @import { Edits, Setup } from "./settings.js" */

const MOST_POINTS_ADDED = 100;

/**
 * Each point's x columns and y, by its number, in the order of training.
 * @param {Edits} edits
 */
export function pointsWith(edits, data = knownData()) {
  const points = new Map(data.points.entries());
  for (const [number, point] of [...edits].sort(([first], [second]) => first - second)) {
    if (point) points.set(number, point);
    else points.delete(number);
  }
  return points;
}

/** @type {(edits: Edits, number: number, point: number[] | null) => Edits} */
export function withEdit(edits, number, point) {
  const changed = new Map(edits).set(number, point);
  if (!point && number >= knownData().points.length) changed.delete(number);
  return changed;
}

/** @param {Edits} edits */
export function unusedNumber(edits) {
  let number = knownData().points.length;
  while (edits.has(number)) number++;
  return number;
}

/**
 * The label that says why the trainer would refuse these points, or null.
 * @param {Pick<Setup, "edits" | "test">} setup
 */
export function objection({ edits, test }, data = knownData()) {
  const all = [...pointsWith(edits, data).values()];
  if ([...edits.keys()].some((number) => number >= data.points.length + MOST_POINTS_ADDED)) return "points_full";
  if (all.length < 2) return "two_points_needed";
  const [points, heldBack] = splitForTesting(all, test);
  if (test && (points.length < 2 || !heldBack.length)) return "too_few_to_test";
  if (data.xNames.some((_, x) => points.every((point) => point[x] === points[0][x]))) return "two_points_needed";
  const ys = points.map((point) => point[data.xNames.length]);
  const isClass = (/** @type {number[]} */ point) => point[data.xNames.length] in data.classes;
  if (data.classes.length && (new Set(ys).size < data.classes.length || !all.every(isClass))) return "classes_needed";
  return data.needsPositiveMean && sum(ys) <= 0 ? "positive_needed" : null;
}
