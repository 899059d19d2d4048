// Moving the start, from either plot.

import { hasValueAt } from "./address.js";
import { roundest } from "./numbers.js";
import { problemOf } from "./problem.js";
import { meanAndSpread } from "./scaling.js";
import { change, changeSetup, state } from "./state.js";

/**
 * The picture goes back to step 0, so that the line, its residuals and the cost are those of the start.
 * @param {number[]} theta As training sees it.
 * @param {number[]} slack How far each parameter may be rounded.
 */
export function moveStart(theta, slack) {
  const problem = problemOf(state.setup);
  let start = theta.map((value, column) => roundest(value, slack[column]));
  if ("scaling" in problem) {
    const { scale } = problem.scaling;
    const raw = problem.scaling.toRaw(theta);
    start = scale.map((each, column) => roundest(raw[column], slack[column] / Math.abs(each) / 2));
    if (theta.length > start.length) {
      // The line turns about the middle of the points as W is rounded, however far that is from x = 0.
      const [middle] = meanAndSpread(problem.rawColumns[0]);
      const [mean, spread] = meanAndSpread(problem.columns[0]);
      const room = Math.min(slack[1], slack[0] * spread);
      if (Math.abs(mean) * slack[0] > 2 * slack[1]) start[0] = roundest(raw[0], slack[1] / Math.abs(mean * scale[0]));
      start.push(roundest(raw[1] + (raw[0] - start[0]) * middle, room / 2));
    }
  }
  if (!hasValueAt(state.setup, start)) return;
  changeSetup({ start });
  change({ position: 0, playing: false });
}
