// A cost's contours, by marching squares on a grid that is finest where the cost is lowest.

import { clamp, roundest } from "./numbers.js";
import { padded, rangeOf } from "./ranges.js";
import { meanAndSpread } from "./scaling.js";
import { isTeachersModel } from "./suiting.js";

/** @import { Plot } from "./plot.js" */
/** @import { Problem } from "./problem.js" */
/** @import { Range, View } from "./settings.js" */
/** @typedef {{side: number, xs: Float64Array, ys: Float64Array, costs: Float64Array}} Grid In pixels. */
/** @typedef {{level: number, rings: number[][][]}} Contour Its rings enclose the lower costs. */

/** Lines on each side of a grid's middle. A function is cheap, and a point that is being dragged cannot wait. */
const HALF_SIDE = { function: 100, data: 40, dragging: 14 };
const MOST_EXTRA_LEVELS = 10;
/** Where Python chose none, this many levels lie at even distances round a bowl. */
const EVEN_LEVELS = 10;

/**
 * From the lowest up.
 * @type {(plot: Plot, problem: Problem, view: View, dragging: boolean) => Contour[]}
 */
export function contoursOf(plot, problem, { rises: chosen, heights: worthSeeing }, dragging) {
  const grid = gridOf(plot, problem, dragging);
  if (worthSeeing) grid.costs = grid.costs.map((cost) => clamp(cost, ...worthSeeing));
  const [lowest, top] = rangeOf(grid.costs);
  const floor = Math.min(lowest, ...problem.minima.map((minimum) => problem.cost(minimum)));
  const even = Array.from(
    { length: EVEN_LEVELS },
    (_, place) => (top - floor) * ((place + 1) / (EVEN_LEVELS + 1)) ** 2,
  );
  const rises = (isTeachersModel(problem) && chosen) || even;
  const ladder = [...rises];
  // The window may have grown since Python chose these.
  while (ladder.length < rises.length + MOST_EXTRA_LEVELS && floor + 2.5 * ladder[ladder.length - 1] < top) {
    ladder.push(2.2 * ladder[ladder.length - 1]);
  }
  // Round a minimum, the root of the rise is nearly a cone, so that straight interpolation is nearly exact.
  const heights = grid.costs.map((cost) => (Number.isFinite(cost) ? Math.sqrt(cost - floor) : Infinity));
  return ladder.map((rise, place) => {
    const level = roundest(floor + rise, (rise - (ladder[place - 1] ?? 0)) / 8);
    return { level, rings: ringsAt(grid, heights, Math.sqrt(level - floor)) };
  });
}

/**
 * On unscaled x the ravine can be thinner than a pixel, so the grid's rows run along it.
 * @type {(plot: Plot, problem: Problem, dragging: boolean) => Grid}
 */
function gridOf(plot, problem, dragging) {
  const [across, up] = [padded(plot.across, 0.03), padded(plot.up, 0.03)];
  let half = HALF_SIDE.function;
  let [columns, rows, tilt] = [crowded(across, null, half, 0), crowded(up, null, half, 0), 0];
  if ("columns" in problem) {
    const [mean, spread] = problem.weights === 1 ? meanAndSpread(problem.columns[0]) : [0, 1];
    const [w, b] = problem.minima[0] ?? [(across[0] + across[1]) / 2, (up[0] + up[1]) / 2];
    const slanted = rangeOf(across.flatMap((x) => up.map((y) => y + x * mean)));
    const narrowness = (slanted[1] - slanted[0]) / ((across[1] - across[0]) * spread);
    half = dragging ? HALF_SIDE.dragging : HALF_SIDE.data;
    columns = crowded(across, w, half, Math.asinh(4 * Math.max(1, 1 / narrowness)));
    rows = crowded(slanted, b + w * mean, half, Math.asinh(4 * Math.max(1, narrowness)));
    tilt = mean;
  }
  const side = 2 * half + 1;
  const [xs, ys, costs] = [0, 1, 2].map(() => new Float64Array(side * side));
  for (let node = 0; node < side * side; node++) {
    const first = columns[node % side];
    const second = rows[Math.floor(node / side)] - first * tilt;
    [xs[node], ys[node], costs[node]] = [plot.x(first), plot.y(second), problem.cost([first, second])];
  }
  return { side, xs, ys, costs };
}

/**
 * Lines that lie closer near `middle`, or evenly without one.
 * @type {(range: Range, middle: number | null, half: number, crowding: number) => number[]}
 */
function crowded([low, high], middle, half, crowding) {
  const centre = clamp(middle ?? (low + high) / 2, low, high);
  return Array.from({ length: 2 * half + 1 }, (_, line) => {
    const even = line / half - 1;
    const share = crowding ? Math.sinh(crowding * even) / Math.sinh(crowding) : even;
    return centre + share * (even < 0 ? centre - low : high - centre);
  });
}

/**
 * Beyond the grid everything counts as high, so that every ring closes.
 * @type {(grid: Omit<Grid, "costs">, heights: Float64Array, level: number) => number[][][]}
 */
export function ringsAt({ side, xs, ys }, heights, level) {
  /**
   * Nodes are numbered on a grid with a border. -1 stands for one of the border's.
   * @param {number} node
   */
  const inner = (node) => {
    const [column, row] = [(node % (side + 2)) - 1, Math.floor(node / (side + 2)) - 1];
    return column >= 0 && column < side && row >= 0 && row < side ? row * side + column : -1;
  };
  const total = (side + 2) ** 2;
  const isLow = new Uint8Array(total);
  for (let row = 0; row < side; row++) {
    for (let column = 0; column < side; column++) {
      if (heights[row * side + column] < level) isLow[(row + 1) * (side + 2) + column + 1] = 1;
    }
  }

  // A crossing is an edge from a low node to a high one. In each cell, the ring goes from one crossing to the next.
  const following = new Map();
  for (let cell = 0; cell < total - side - 3; cell++) {
    const lows = isLow[cell] + isLow[cell + 1] + isLow[cell + side + 3] + isLow[cell + side + 2];
    if (lows === 0 || lows === 4) continue;
    const corners = [cell, cell + 1, cell + side + 3, cell + side + 2];
    corners.forEach((corner, place) => {
      if (!isLow[corner] || isLow[corners[(place + 1) % 4]]) return;
      let back = place + 2;
      while (!isLow[corners[back % 4]]) back++;
      following.set(corner * total + corners[(place + 1) % 4], corners[back % 4] * total + corners[(back - 1) % 4]);
    });
  }

  /** @param {number} crossing */
  const placeOf = (crossing) => {
    const [low, high] = [inner(Math.floor(crossing / total)), inner(crossing % total)];
    if (high < 0) return [xs[low], ys[low]];
    const share = (level - heights[low]) / (heights[high] - heights[low]);
    return [xs[low] + share * (xs[high] - xs[low]), ys[low] + share * (ys[high] - ys[low])];
  };
  const rings = [];
  for (const first of following.keys()) {
    const ring = [];
    for (let crossing = first; following.has(crossing); ) {
      ring.push(placeOf(crossing));
      const next = following.get(crossing);
      following.delete(crossing);
      crossing = next;
    }
    rings.push(ring);
  }
  return rings;
}
