// The lowest point of a model's cost, which moves when a student moves a point.

import { meanAndSpread, rootMeanSquare } from "./scaling.js";
import { OPENING, settings } from "./settings.js";
import { estimateFor } from "./suiting.js";

/** @import { DataProblem } from "./data_problem.js" */

const RESTARTS = 3;
const MOST_MOVES = 150;
const SMALLEST_SIMPLEX = 1e-9;

/**
 * A list of one point, or of none where the cost falls for ever.
 * @param {DataProblem} problem
 */
export function findMinimum(problem) {
  const [mean, spread] = meanAndSpread(problem.columns[0]);
  const hasBias = problem.size > problem.weights;
  const start = problem.startOf(OPENING);
  const { way } = estimateFor(problem);

  /**
   * The search moves as on standardized x, where there is no ravine.
   * @param {number[]} move
   */
  function thetaAfter([across, up]) {
    if (!hasBias)
      return start.map(
        (value, column) => value + ([across, up][column] * way) / rootMeanSquare(problem.columns[column]),
      );
    const tilt = (across * way) / spread;
    return [start[0] + tilt, start[1] + up * way - tilt * mean];
  }
  /** @param {number[]} move */
  function costAfter(move) {
    const cost = problem.cost(thetaAfter(move));
    return Number.isNaN(cost) ? Infinity : cost;
  }

  // A simplex can collapse on a kink, and a new one gets past it.
  let best = [0, 0];
  for (let round = 0; round < RESTARTS; round++) best = nelderMead(costAfter, best, 0.2 * 0.1 ** round);
  const theta = thetaAfter(best);
  return fallsForEver(problem, theta) ? [] : [theta];
}

/**
 * On classes that can be separated, a steeper boundary never costs more.
 * @type {(problem: DataProblem, theta: number[]) => boolean}
 */
function fallsForEver(problem, theta) {
  if (!settings.data?.classes.length) return false;
  const cost = problem.cost(theta);
  const isFarOut = cost < 0.999 * problem.cost(theta.map(() => 0));
  return isFarOut && problem.cost(theta.map((value) => 2 * value)) <= cost * (1 + 1e-6);
}

/** @type {(cost: (at: number[]) => number, start: number[], size: number) => number[]} */
function nelderMead(cost, [x, y], size) {
  /** @param {number[]} at */
  const corner = (at) => ({ at, value: cost(at) });
  /** @type {(from: number[], to: number[], share: number) => number[]} */
  const along = (from, to, share) => from.map((value, axis) => value + share * (to[axis] - value));
  let corners = [corner([x, y]), corner([x + size, y]), corner([x, y + size])];
  for (let move = 0; move < MOST_MOVES; move++) {
    const [best, next, worst] = corners.sort((first, second) => first.value - second.value);
    if (Math.hypot(worst.at[0] - best.at[0], worst.at[1] - best.at[1]) < SMALLEST_SIMPLEX) break;
    const middle = along(best.at, next.at, 0.5);
    const mirrored = corner(along(worst.at, middle, 2));
    if (mirrored.value < best.value) {
      const further = corner(along(worst.at, middle, 3));
      corners[2] = further.value < mirrored.value ? further : mirrored;
    } else if (mirrored.value < next.value) {
      corners[2] = mirrored;
    } else {
      const nearer = corner(along(worst.at, middle, 0.5));
      if (nearer.value < worst.value) corners[2] = nearer;
      else corners = [best, corner(middle), corner(along(best.at, worst.at, 0.5))];
    }
  }
  return corners.sort((first, second) => first.value - second.value)[0].at;
}
