// Moving the start, from either plot.

import { roundest } from "./numbers.js";
import { hasValueAt, problemOf } from "./problem.js";
import { meanAndSpread } from "./scaling.js";
import { change, changeSetup, state } from "./state.js";

/** @import { DataProblem } from "./data_problem.js" */

/**
 * W and b for x as it is, in few digits. As W is rounded, the line turns about the middle of the points, however far
 * that is from x = 0.
 * @type {(problem: DataProblem, theta: number[], slack: number[]) => number[]}
 */
function roundedLine({ scaling, rawColumns, columns }, theta, [weightSlack, biasSlack]) {
  const [weight, bias] = scaling.toRaw(theta);
  const [middle] = meanAndSpread(rawColumns[0]);
  const [trainedMiddle, trainedSpread] = meanAndSpread(columns[0]);
  // Turning moves the trained bias too, which must also keep within its slack.
  const turn = Math.min(weightSlack, biasSlack / Math.abs(trainedMiddle)) / 2;
  const rounded = roundest(weight, turn / Math.abs(scaling.scale[0]));
  const shift = Math.min(biasSlack, weightSlack * trainedSpread) / 2;
  return [rounded, roundest(bias + (weight - rounded) * middle, shift)];
}

/**
 * The picture goes back to step 0, so that the line, its residuals and the cost are those of the start.
 * @param {number[]} theta As training sees it.
 * @param {number[]} slack How far each parameter may be rounded.
 */
export function moveStart(theta, slack) {
  const problem = problemOf(state.setup);
  const isLine = "scaling" in problem && problem.size > problem.weights;
  let start = theta.map((value, column) => roundest(value, slack[column]));
  if (isLine) start = roundedLine(problem, theta, slack);
  else if ("scaling" in problem) start = problem.scaling.toRaw(start).slice(0, problem.size);
  if (!hasValueAt(state.setup, start)) return;
  changeSetup({ start });
  change({ position: 0, playing: false });
}
