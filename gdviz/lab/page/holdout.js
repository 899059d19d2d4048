// The rows that `train/holdout.py` holds back for testing, so that the copied command tests on the same ones.

import { shuffledRows } from "./batches.js";

/** With more values than this, y is not taken for classes. */
const MOST_CLASSES = 10;

/**
 * Returns the points to train on and those to test on, each in the table's order.
 * @type {(points: number[][], share: number) => number[][][]}
 */
export function splitForTesting(points, share) {
  if (!share) return [points, []];
  const order = shuffledRows(points.length, 0);
  const turns = turnsOf(Array.from(order, (row) => points[row]));
  const byTurn = [...turns.keys()].sort((first, second) => turns[first] - turns[second]);
  const heldBack = new Set(byTurn.slice(0, Math.floor(share * points.length + 0.5)).map((place) => order[place]));
  return [false, true].map((isTest) => points.filter((_, row) => heldBack.has(row) === isTest));
}

/**
 * The lowest go first. Each class's are spread evenly, so any cut takes the same share of every class.
 * @param {number[][]} points
 */
function turnsOf(points) {
  const [y, all] = [points[0].length - 1, [...points.keys()]];
  const labels = [...new Set(points.map((point) => point[y]))];
  const groups =
    labels.length <= MOST_CLASSES ? labels.map((label) => all.filter((row) => points[row][y] === label)) : [all];
  const turns = new Float64Array(points.length);
  for (const rows of groups) {
    for (const [place, row] of rows.entries()) turns[row] = place ? 1 - (place + 0.5) / rows.length : 1;
  }
  // Training needs two values of every x.
  const others = points[0].slice(0, y).map((first, x) => points.findIndex((point) => point[x] !== first));
  for (const row of new Set([0, ...others])) turns[row] += 1;
  return turns;
}
