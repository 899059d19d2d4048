// How low a model's cost can go, for any number of parameters. It is found by BFGS, which no ravine or kink slows much.

import { sum } from "./matrix.js";
import { inputSizes } from "./suiting.js";

/** @import { DataProblem } from "./data_problem.js" */

const MOST_SEARCHES = 200;
const MOST_TRIES = 60;
/** Wolfe's conditions: a move gains this share of what the slope promised, and leaves at most this share of it. */
const LEAST_GAIN = 1e-4;
const MOST_SLOPE_LEFT = 0.5;
const NO_GAIN = 1e-10;

/** @type {(first: ArrayLike<number>, second: ArrayLike<number>) => number} */
function dot(first, second) {
  return sum(Array.from(first, (value, place) => value * second[place]));
}

/**
 * Parameters that are not free stay at 0.
 * @type {(problem: DataProblem, isFree: (place: number) => boolean) => number}
 */
export function leastCost(problem, isFree) {
  const places = Array.from({ length: problem.size }, (_, place) => place).filter(isFree);
  /** @param {number[]} at A value for each free parameter. */
  function measured(at) {
    const [theta, gradient] = [new Float64Array(problem.size), new Float64Array(problem.size)];
    for (const [free, place] of places.entries()) theta[place] = at[free];
    problem.gradient(theta, gradient);
    return { at, cost: problem.cost(theta), slopes: places.map((place) => gradient[place]) };
  }
  /** @typedef {ReturnType<typeof measured>} Spot */
  /** @type {(from: Spot, way: number[]) => Spot | null} */
  function bestAlong(from, way) {
    const slope = dot(from.slopes, way);
    let [tooShort, tooLong, length] = [0, Infinity, 1];
    for (let tries = 0; slope < 0 && tries < MOST_TRIES; tries++) {
      const spot = measured(from.at.map((value, free) => value + length * way[free]));
      if (!(spot.cost <= from.cost + LEAST_GAIN * length * slope)) tooLong = length;
      else if (dot(spot.slopes, way) < MOST_SLOPE_LEFT * slope) tooShort = length;
      else return spot;
      length = tooLong === Infinity ? 4 * length : tooShort ? (tooShort + tooLong) / 2 : length / 10;
    }
    return null;
  }

  let spot = measured(places.map(() => 0));
  const negligible = NO_GAIN * spot.cost;
  const sizes = inputSizes(problem);
  /** The estimate of the Hessian's inverse. It starts from the inputs' sizes, which for powers differ vastly. */
  let inverse = places.map((row) => {
    const size = problem.model.weightMask[row] ? sizes[Math.floor(row / problem.model.widths[1])] : 1;
    return places.map((column) => Number(row === column) / Math.max(size, 1) ** 2);
  });
  for (let moves = 0; moves < MOST_SEARCHES && spot.cost > negligible; moves++) {
    const from = spot;
    const way = inverse.map((row) => -dot(row, from.slopes));
    spot = bestAlong(from, way) ?? from;
    if (spot === from) break;
    const move = spot.at.map((value, free) => value - from.at[free]);
    const turn = spot.slopes.map((slope, free) => slope - from.slopes[free]);
    const [bend, pull] = [dot(move, turn), inverse.map((row) => dot(row, turn))];
    const weight = 1 + dot(turn, pull) / bend;
    inverse = inverse.map((row, i) =>
      row.map((value, j) => value + (weight * move[i] * move[j] - move[i] * pull[j] - pull[i] * move[j]) / bend),
    );
  }
  return spot.cost;
}
